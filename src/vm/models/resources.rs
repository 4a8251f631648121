//! Resources: those of the job's class path, and the JDK's own data.

use super::Model::{Java, Rust};
use super::{Reply, Row, reply};
use crate::job::Assumption;
use crate::vm::{ObjId, Step, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/Class.getResource", Java("Resources.ofClass")),
    ("java/lang/Class.getResourceAsStream", Java("Resources.streamOfClass")),
    ("java/lang/Module.getResourceAsStream", Java("Resources.streamOfModule")),
    ("java/lang/ClassLoader.getResource", Java("Resources.first")),
    ("java/lang/ClassLoader.getResources", Java("Resources.all")),
    ("java/lang/ClassLoader.getResourceAsStream", Java("Resources.stream")),
    ("java/lang/ClassLoader.getSystemResource", super::BYTECODE),
    ("java/lang/ClassLoader.getSystemResources", super::BYTECODE),
    ("java/lang/ClassLoader.getSystemResourceAsStream", super::BYTECODE),
    ("java/lang/ClassLoader.getUnnamedModule", Java("Loaders.unnamedModule")),
    ("jdk/internal/loader/BootLoader.<clinit>", super::system::SKIPPED),
    ("jdk/internal/loader/BootLoader.findResource(Ljava/lang/String;)Ljava/net/URL;", Java("Resources.ofBootLoader")),
    ("jdk/internal/loader/BootLoader.loadClassOrNull", Java("Loaders.ofJdk")),
    ("java/lang/Class.getPackage", Java("Loaders.packageOf")),
    ("java/net/URL.openConnection()Ljava/net/URLConnection;", Java("Resources.open")),
    ("cupper/models/Resources.ofProgram", Rust(of_program)),
    ("cupper/models/Resources.ofJdk", Rust(|vm, args| bytes(vm, args[0], |vm, path| vm.program.jdk_resource(path)))),
    ("cupper/models/Resources.jdkFile", Rust(|vm, args| bytes(vm, args[0], |vm, path| vm.program.jdk_file(path)))),
];

/// A `byte[][]` of all that have the name.
fn of_program(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let files = vm.program.files().resources(&vm.concrete_str(args[0])?)?;
    if files.is_empty() {
        vm.rely_on(Assumption::OwnResources);
    }
    let contents = files.iter().map(|file| vm.new_bytes(&file.bytes).into()).collect();
    reply(vm.array_from(vm.program.load("[[B")?, contents))
}

fn bytes(vm: &mut Vm, path: Value, read: fn(&Vm, &str) -> Option<std::sync::Arc<[u8]>>) -> Step<Reply> {
    let path = vm.concrete_str(path)?;
    reply(read(vm, &path).map_or(ObjId::NULL, |bytes| vm.new_bytes(&bytes)))
}
