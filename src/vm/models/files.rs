//! Files, through `java.io` and `java.nio`. They are a tree in the heap, which `Disk.java` keeps.

use super::Model::{GivesUp, Java, JavaIn, Rust};
use super::environment::lost;
use super::system::SKIPPED;
use super::{BYTECODE, Model, NOTHING, Reply, Row};
use crate::job::Assumption;

pub const MODELS: &[Row] = &[
    ("java/io/UnixFileSystem.*", JavaIn("IoFiles")),
    (
        "java/io/File.createTempFile(Ljava/lang/String;Ljava/lang/String;Ljava/io/File;)Ljava/io/File;",
        Java("IoFiles.temporary"),
    ),
    ("java/io/File.deleteOnExit", NOTHING),
    ("java/io/File.getAbsolutePath", WORKING_FOLDER),
    ("java/io/FileInputStream.*", JavaIn("IoStreams")),
    ("java/io/FileOutputStream.*", JavaIn("IoStreams")),
    ("java/io/RandomAccessFile.*", JavaIn("IoStreams")),
    ("java/io/FileDescriptor.*", JavaIn("IoStreams")),
    ("java/io/FileCleanable.register", NOTHING),
    ("java/nio/file/TempFileHelper.<clinit>", SKIPPED),
    ("java/nio/file/TempFileHelper.create", Java("NioFiles.temporary")),
    ("sun/nio/fs/UnixFileSystemProvider.*", JavaIn("NioFiles")),
    ("sun/nio/fs/UnixPath.toAbsolutePath", WORKING_FOLDER),
    ("sun/nio/fs/UnixPath.toRealPath", Java("NioFiles.real")),
    ("sun/nio/fs/UnixNativeDispatcher.<clinit>", SKIPPED),
    ("sun/nio/fs/UnixNativeDispatcher.getcwd", Java("NioFiles.workingFolder")),
    ("sun/nio/fs/UnixNativeDispatcher.*", GivesUp(|vm| lost(vm, "more of a file than its name and contents"))),
    ("jdk/internal/util/StaticProperty.userDir", Java("IoFiles.workingFolder")),
    ("sun/nio/ch/ChannelInputStream.*", BYTECODE),
    ("sun/nio/ch/ChannelOutputStream.*", BYTECODE),
    ("sun/nio/ch/Streams.*", BYTECODE),
];

const WORKING_FOLDER: Model = Rust(|vm, _| {
    vm.rely_on(Assumption::FixedFolders);
    Ok(Reply::Bytecode)
});
