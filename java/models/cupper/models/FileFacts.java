package cupper.models;

import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;

/** What a file was like when it was asked about. Its times may be any. */
final class FileFacts implements BasicFileAttributes {
    private final Node key;
    private final boolean isFile;
    private final int size;

    FileFacts(Node node) {
        key = node;
        isFile = node.isFile();
        size = isFile ? node.contents.size() : 0;
    }

    @Override
    public FileTime lastModifiedTime() {
        return anyTime();
    }

    @Override
    public FileTime lastAccessTime() {
        return anyTime();
    }

    @Override
    public FileTime creationTime() {
        return anyTime();
    }

    private static FileTime anyTime() {
        return FileTime.fromMillis(Vm.anyLong());
    }

    @Override
    public boolean isRegularFile() {
        return isFile;
    }

    @Override
    public boolean isDirectory() {
        return !isFile;
    }

    @Override
    public boolean isSymbolicLink() {
        return false;
    }

    @Override
    public boolean isOther() {
        return false;
    }

    @Override
    public long size() {
        return isFile ? size : Vm.anyLong() >>> 1;
    }

    @Override
    public Object fileKey() {
        return key;
    }
}
