package cupper.models;

import cupper.models.Disk.Place;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;

/** The natives behind {@code java.io.File}. The first parameter of each is the file system. */
final class IoFiles {
    private static final int EXISTS = 1;
    private static final int REGULAR = 2;
    private static final int DIRECTORY = 4;
    private static final int EXECUTE = 1;
    /** From this release on, the empty path is the working folder. */
    private static final int EMPTY_IS_WORKING = 25;

    private IoFiles() {}

    static String workingFolder() {
        return Node.WORKING;
    }

    private static Place of(File file) {
        String path = (String) Vm.get(file, "path");
        return Place.of(path.isEmpty() && Vm.release() >= EMPTY_IS_WORKING ? "." : path);
    }

    static int getBooleanAttributes0(Object system, File file) {
        Place place = of(file);
        return place.isFile() ? EXISTS | REGULAR : place.isFolder() ? EXISTS | DIRECTORY : 0;
    }

    static boolean checkAccess(Object system, File file, int access) {
        Place place = of(file);
        return place.isFolder() || place.isFile() && (access != EXECUTE || Vm.anyInt() != 0);
    }

    static long getLastModifiedTime(Object system, File file) {
        return of(file).exists() ? Vm.anyLong() : 0;
    }

    static long getLength(Object system, File file) {
        Place place = of(file);
        return place.isFile() ? place.node().contents.size() : place.isFolder() ? Vm.anyLong() >>> 1 : 0;
    }

    static boolean createFileExclusively(Object system, String path) throws IOException {
        Place place = Place.of(path);
        if (place.node() == null) {
            throw new IOException(Vm.perhapsInterned(place.why()));
        }
        boolean isFree = place.isFree();
        if (isFree) {
            place.node().makeFile();
        }
        return isFree;
    }

    static boolean createDirectory(Object system, File file) {
        Place place = of(file);
        return place.isFree() && place.node().makeFolder() != null;
    }

    static boolean delete0(Object system, File file) {
        Place place = of(file);
        if (!place.isFile() && !(place.isFolder() && isRemovable(file.getName()) && place.node().isEmpty())) {
            return false;
        }
        place.node().remove();
        return true;
    }

    static boolean isRemovable(String name) {
        return !name.isEmpty() && !name.equals(".") && !name.equals("..");
    }

    static String[] list(Object system, File file) {
        Place place = of(file);
        return place.isFolder() ? place.node().list().toArray(new String[0]) : null;
    }

    static boolean rename0(Object system, File from, File to) {
        Place source = of(from);
        Place target = of(to);
        if (!source.exists() || target.node() == null || !isRemovable(from.getName()) || !isRemovable(to.getName())) {
            return false;
        }
        if (source.node() == target.node()) {
            return true;
        }
        boolean isReplaceable = source.isFile() ? target.isFile() : target.isFolder() && target.node().isEmpty();
        if (target.exists() && !isReplaceable || source.node().holds(target.node())) {
            return false;
        }
        source.node().moveTo(target.node());
        return true;
    }

    /** Without links, only dots are left to resolve. */
    static String canonicalize0(Object system, String path) {
        Vm.relyOn("PlainFiles");
        return Path.of(path).normalize().toString();
    }

    static File temporary(String prefix, String suffix, File folder) throws IOException {
        if (prefix.length() < 3) {
            throw new IllegalArgumentException("Prefix string \"" + prefix + "\" too short: length must be at least 3");
        }
        File parent = folder == null ? new File(Node.TEMPORARY) : folder;
        String name = Disk.temporaryName(parent.getPath(), new File(prefix).getName(), suffix == null ? ".tmp" : suffix);
        File file = new File(parent, name);
        if (!name.equals(file.getName()) || !file.createNewFile()) {
            throw new IOException(Vm.anyString());
        }
        return file;
    }
}
