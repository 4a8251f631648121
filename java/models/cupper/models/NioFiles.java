package cupper.models;

import cupper.models.Disk.Place;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.SeekableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessMode;
import java.nio.file.CopyOption;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileAttribute;
import java.util.List;
import java.util.Set;

/** The default file system's provider, which is the first parameter of most methods. Paths are the JDK's own. */
final class NioFiles {
    private NioFiles() {}

    static byte[] workingFolder() {
        return Node.WORKING.getBytes(StandardCharsets.US_ASCII);
    }

    private static Place of(Path path) {
        String text = Vm.callObject("sun/nio/fs/UnixPath.toUnixPath", path).toString();
        return Place.of(text.isEmpty() ? "." : text);
    }

    /** For a place where nothing exists. JDKs differ in what they throw where a file stands in for a folder. */
    private static IOException missing(Path path, Place place) {
        IOException absent = new NoSuchFileException(path.toString());
        return place.why() == Disk.MISSING ? absent : Vm.either(absent, failure(path, place.why()));
    }

    private static IOException failure(Path path, String why) {
        return new FileSystemException(path.toString(), null, why);
    }

    private static Node existing(Path path) throws IOException {
        Place place = of(path);
        if (!place.exists()) {
            throw missing(path, place);
        }
        return place.node();
    }

    private static Node free(Path path) throws IOException {
        Place place = of(path);
        if (!place.isFree()) {
            throw place.exists() ? new FileAlreadyExistsException(path.toString()) : missing(path, place);
        }
        return place.node();
    }

    static SeekableByteChannel newByteChannel(Object provider, Path path, Set<OpenOption> options, FileAttribute<?>[] unused)
            throws IOException {
        return newFileChannel(provider, path, options, unused);
    }

    static FileChannel newFileChannel(Object provider, Path path, Set<OpenOption> options, FileAttribute<?>[] unused)
            throws IOException {
        for (OpenOption option : options) {
            if (!(option instanceof StandardOpenOption || option instanceof LinkOption) || option == StandardOpenOption.DELETE_ON_CLOSE) {
                throw Vm.unsupported("this option for opening a file");
            }
        }
        boolean appends = options.contains(StandardOpenOption.APPEND);
        boolean truncates = options.contains(StandardOpenOption.TRUNCATE_EXISTING);
        boolean writes = appends || options.contains(StandardOpenOption.WRITE);
        boolean reads = !writes || options.contains(StandardOpenOption.READ);
        if (appends && (reads || truncates)) {
            throw new IllegalArgumentException(reads ? "READ + APPEND not allowed" : "APPEND + TRUNCATE_EXISTING not allowed");
        }
        boolean creates = options.contains(StandardOpenOption.CREATE) && of(path).isFree();
        if (writes && (creates || options.contains(StandardOpenOption.CREATE_NEW))) {
            free(path).makeFile();
        }
        Node node = existing(path);
        if (writes && node.isFolder()) {
            throw failure(path, Disk.IS_A_FOLDER);
        }
        if (writes && truncates) {
            node.contents.resize(0);
        }
        return new OpenFile(node.contents, reads, writes, appends);
    }

    static void createDirectory(Object provider, Path path, FileAttribute<?>[] unused) throws IOException {
        free(path).makeFolder();
    }

    static boolean implDelete(Object provider, Path path, boolean mustExist) throws IOException {
        Place place = of(path);
        if (!mustExist && !place.exists() && place.why() == Disk.MISSING) {
            return false;
        }
        Node node = existing(path);
        checkRemovable(path);
        if (node.isFolder() && !node.isEmpty()) {
            throw new DirectoryNotEmptyException(path.toString());
        }
        node.remove();
        return true;
    }

    private static void checkRemovable(Path path) throws IOException {
        if (path.getFileName() == null || !IoFiles.isRemovable(path.getFileName().toString())) {
            throw Vm.either(failure(path, Vm.anyString()), new DirectoryNotEmptyException(path.toString()));
        }
    }

    static void copy(Object provider, Path from, Path to, CopyOption[] options) throws IOException {
        Node source = existing(from);
        if (source == of(to).node()) {
            return;
        }
        Node target = cleared(to, List.of(options).contains(StandardCopyOption.REPLACE_EXISTING));
        if (source.isFile()) {
            target.contents = new Contents(source.contents.bytes());
        } else {
            target.makeFolder();
        }
    }

    static void move(Object provider, Path from, Path to, CopyOption[] options) throws IOException {
        boolean isAtomic = List.of(options).contains(StandardCopyOption.ATOMIC_MOVE);
        if (isAtomic && (!of(from).isFile() || of(to).isFolder()) || of(from).isFolder() && of(to).node() == null) {
            throw Vm.unsupported("this move of a file");
        }
        Node source = existing(from);
        if (source == of(to).node()) {
            return;
        }
        checkRemovable(from);
        Node target = cleared(to, isAtomic || List.of(options).contains(StandardCopyOption.REPLACE_EXISTING));
        if (source.holds(target)) {
            throw new FileSystemException(from.toString(), to.toString(), "Invalid argument");
        }
        source.moveTo(target);
    }

    private static Node cleared(Path path, boolean replaces) throws IOException {
        if (replaces && of(path).exists()) {
            Files.delete(path);
        }
        return free(path);
    }

    static void checkAccess(Object provider, Path path, AccessMode[] modes) throws IOException {
        if (existing(path).isFile() && List.of(modes).contains(AccessMode.EXECUTE)) {
            throw Vm.contextLoss("java.nio.file.Files.isExecutable uses more of a file than its name and contents");
        }
    }

    static boolean exists(Object provider, Path path) {
        return of(path).exists();
    }

    static boolean exists(Object provider, Path path, LinkOption[] options) {
        return of(path).exists();
    }

    static boolean isReadable(Object provider, Path path) {
        return of(path).exists();
    }

    static boolean isWritable(Object provider, Path path) {
        return of(path).exists();
    }

    static boolean isDirectory(Object provider, Path path) {
        return of(path).isFolder();
    }

    static boolean isRegularFile(Object provider, Path path) {
        return of(path).isFile();
    }

    static boolean isSameFile(Object provider, Path first, Path second) throws IOException {
        return first.equals(second) || existing(first) == existing(second);
    }

    static Object readAttributes(Object provider, Path path, Class<?> type, LinkOption[] options) throws IOException {
        if (type != BasicFileAttributes.class) {
            throw Vm.contextLoss("java.nio.file.Files.readAttributes uses more of a file than its name and contents");
        }
        return new FileFacts(existing(path));
    }

    static Object readAttributesIfExists(Object provider, Path path, Class<?> type, LinkOption[] options) throws IOException {
        return of(path).exists() ? readAttributes(provider, path, type, options) : null;
    }

    static DirectoryStream<Path> newDirectoryStream(Object provider, Path path, DirectoryStream.Filter<Path> filter)
            throws IOException {
        Place place = of(path);
        if (place.isFile() || place.why() == Disk.NOT_A_FOLDER) {
            throw new NotDirectoryException(path.toString());
        }
        return new Listing(path, existing(path).list().iterator(), java.util.Objects.requireNonNull(filter));
    }

    static Path real(Path path, LinkOption[] options) throws IOException {
        Vm.relyOn("FixedFolders");
        return Path.of(existing(path).path());
    }

    static Path temporary(Path folder, String prefix, String suffix, boolean isFolder, FileAttribute<?>[] attributes)
            throws IOException {
        Path parent = folder == null ? Path.of(Node.TEMPORARY) : folder;
        String ending = suffix != null ? suffix : isFolder ? "" : ".tmp";
        Path name = Path.of(Disk.temporaryName(parent.toString(), prefix == null ? "" : prefix, ending));
        if (name.getParent() != null) {
            throw new IllegalArgumentException("Invalid prefix or suffix");
        }
        return isFolder ? Files.createDirectory(parent.resolve(name)) : Files.createFile(parent.resolve(name));
    }
}
