package cupper.models;

/** The tree of files. Once this class is initialised, a run counts as one that uses files. */
final class Disk {
    static final String MISSING = "No such file or directory";
    static final String NOT_A_FOLDER = "Not a directory";
    static final String IS_A_FOLDER = "Is a directory";

    /** Where a path leads; or else why it leads nowhere, in the system's words. */
    record Place(Node node, String error) {
        boolean exists() {
            return node != null && node.exists();
        }

        boolean isFile() {
            return node != null && node.isFile();
        }

        boolean isFolder() {
            return node != null && node.isFolder();
        }

        boolean isFree() {
            return node != null && !node.exists();
        }

        /** For a place where nothing exists. */
        String why() {
            return error == null ? MISSING : error;
        }

        /** The JDK's own few files are found without the tree. */
        static Place of(String path) {
            if (Vm.isSymbolic(path) || !path.startsWith(Node.JDK + "/")) {
                return find(path);
            }
            Node node = new Node(null, path.substring(1));
            byte[] bytes = Resources.jdkFile(path.substring(Node.JDK.length() + 1));
            node.contents = bytes == null ? null : new Contents(bytes);
            return new Place(node, null);
        }
    }

    private static final Node ROOT = new Node(null, "").makeForeign("/");
    private static final Node OWN = ROOT.add("cupper").makeForeign("/cupper/");
    private static final Node WORKING = OWN.add("work").makeForeign("");
    private static int temporaries;

    static {
        OWN.add("tmp").makeForeign(Node.TEMPORARY + "/");
    }

    private Disk() {}

    private static Place find(String path) {
        Vm.relyOn("PlainFiles");
        if (path.isEmpty()) {
            return new Place(null, MISSING);
        }
        Node at = path.charAt(0) == '/' ? ROOT : WORKING;
        for (int start = 0, end; start < path.length(); start = end + 1) {
            end = path.indexOf('/', start);
            end = end < 0 ? path.length() : end;
            if (!at.isFolder()) {
                return new Place(null, at.isFile() ? NOT_A_FOLDER : MISSING);
            }
            String name = path.substring(start, end);
            at = name.isEmpty() || name.equals(".") ? at : name.equals("..") ? at.parent : at.child(name);
        }
        return new Place(at, null);
    }

    /** A name that is free in a folder, if that is one. */
    static String temporaryName(String folder, String prefix, String suffix) {
        Vm.relyOn("FixedFolders");
        String name = prefix + (8_191_000_000L + temporaries++) + suffix;
        Place place = find(folder);
        if (place.isFolder() && place.node.isForeign) {
            place.node.add(name);
        }
        return name;
    }
}
