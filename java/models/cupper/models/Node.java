package cupper.models;

import java.util.ArrayList;
import java.util.List;

/** A name in a folder, and what it stands for: a file, a folder or nothing. */
final class Node {
    static final String WORKING = "/cupper/work";
    static final String TEMPORARY = "/cupper/tmp";
    static final String JDK = "/cupper/jdk";

    final Node parent;
    final String name;
    /** Null unless it is a file. */
    Contents contents;
    /** The names that have been asked for; null unless it is a folder. */
    List<Node> children;
    /** Whether it is a folder that was there before the program, and so may hold any other name. */
    boolean isForeign;
    /** For such a folder, the path by which inputs name what is in it. */
    String origin;

    Node(Node parent, String name) {
        this.parent = parent == null ? this : parent;
        this.name = name;
    }

    boolean isFile() {
        return contents != null;
    }

    boolean isFolder() {
        return children != null;
    }

    boolean exists() {
        return isFile() || isFolder();
    }

    void makeFile() {
        contents = new Contents(new byte[0]);
    }

    Node makeFolder() {
        children = new ArrayList<>();
        isForeign = false;
        return this;
    }

    Node makeForeign(String path) {
        makeFolder();
        isForeign = true;
        origin = path;
        return this;
    }

    void remove() {
        contents = null;
        children = null;
    }

    /** Adds a name that no input decides. */
    Node add(String childName) {
        Node child = new Node(this, childName);
        children.add(child);
        return child;
    }

    Node child(String childName) {
        for (Node child : children) {
            if (child.name.equals(childName)) {
                return child;
            }
        }
        Node child = add(childName);
        if (isForeign) {
            child.discover(origin.concat(childName));
        }
        return child;
    }

    private void discover(String path) {
        requireOpenWorld();
        String text = World.input(World.FILE, path);
        if (text != null) {
            contents = new Contents(text);
        } else if (World.input(World.FOLDER, path) != null) {
            makeForeign(path.concat("/"));
        }
    }

    private static void requireOpenWorld() {
        if (!World.isOpen()) {
            throw Vm.contextLoss("the program uses files that it has not made");
        }
    }

    /** A file system lists them in any order, so that of several is a guess. */
    List<String> list() {
        if (isForeign) {
            child("a");
            Vm.guess("what a folder holds");
        }
        List<String> names = new ArrayList<>();
        for (Node child : children) {
            if (child.exists()) {
                names.add(child.name);
            }
        }
        if (names.size() > 1) {
            Vm.guess("what a folder holds");
        }
        return names;
    }

    boolean isEmpty() {
        for (Node child : children) {
            if (child.exists()) {
                return false;
            }
        }
        return list().isEmpty();
    }

    boolean holds(Node other) {
        return other == this || other.parent != other && holds(other.parent);
    }

    /** Takes the place of {@code target}. */
    void moveTo(Node target) {
        target.remove();
        target.contents = contents;
        if (isFolder()) {
            target.makeFolder();
            target.isForeign = isForeign;
            target.origin = origin;
            for (Node child : children) {
                child.moveTo(target.add(child.name));
            }
        }
        remove();
    }

    String path() {
        return parent == this ? "/" + name : (parent.parent == parent ? "" : parent.path()) + "/" + name;
    }
}
