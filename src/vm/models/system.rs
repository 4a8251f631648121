//! What the JDK asks of the VM while it boots, and the streams and properties of `System`.

use super::Model::{GivesUp, Java, Rust, Unusable};
use super::{FALSE, Model, NOTHING, Reply, Row, reply};
use crate::vm::{Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("*.initIDs()V", NOTHING),
    ("*.initNative()V", NOTHING),
    ("java/lang/System.exit", EXIT),
    ("java/lang/Runtime.exit", EXIT),
    ("java/lang/Runtime.halt", Rust(|vm, _| Err(exit(vm)))),
    ("java/lang/System.setIn0", Rust(|vm, args| set_stream(vm, "in", args[0]))),
    ("java/lang/System.setOut0", Rust(|vm, args| set_stream(vm, "out", args[0]))),
    ("java/lang/System.setErr0", Rust(|vm, args| set_stream(vm, "err", args[0]))),
    ("java/lang/System.setSecurityManager", GivesUp(|_| Stop::unsupported("a security manager"))),
    ("java/lang/System.getProperty", Java("Settings.get")),
    ("java/lang/System.setProperty", Java("Settings.set")),
    ("java/lang/System.clearProperty", Java("Settings.clear")),
    ("java/lang/System.getProperties", Java("Settings.all")),
    ("java/lang/System.setProperties", GivesUp(|_| Stop::unsupported("replacing the system properties"))),
    ("java/lang/System.getenv", Java("Settings.variable")),
    ("jdk/internal/util/StaticProperty.getProperty", Java("Settings.atStart")),
    ("jdk/internal/util/StaticProperty.userHome", Unusable),
    ("jdk/internal/util/StaticProperty.userName", Unusable),
    ("jdk/internal/util/StaticProperty.javaIoTmpDir", Unusable),
    ("jdk/internal/util/StaticProperty.osArch", Unusable),
    ("jdk/internal/util/StaticProperty.osName", Unusable),
    ("jdk/internal/util/StaticProperty.osVersion", Unusable),
    ("jdk/internal/access/SharedSecrets.<clinit>", NOTHING),
    ("jdk/internal/access/SharedSecrets.getJavaLangRefAccess", Unusable),
    ("jdk/internal/access/SharedSecrets.getJavaLangInvokeAccess", Unusable),
    ("jdk/internal/misc/CDS.<clinit>", NOTHING),
    ("jdk/internal/misc/CDS.initializeFromArchive", NOTHING),
    ("jdk/internal/misc/CDS.getRandomSeedForDumping", Rust(|_, _| reply(1_i64))),
    ("jdk/internal/misc/VM.getSavedProperty", Java("Settings.saved")),
    ("jdk/internal/misc/VM.initialize", NOTHING),
    ("jdk/internal/misc/PreviewFeatures.isPreviewEnabled", FALSE),
    ("jdk/internal/vm/ContinuationSupport.isSupported0", FALSE),
    ("java/util/concurrent/atomic/AtomicLong.VMSupportsCS8", super::TRUE),
    ("java/lang/StringUTF16.isBigEndian", FALSE),
];

const EXIT: Model = Rust(|vm, _| super::run_shutdown_hook(vm, "runAndHalt").and(Err(exit(vm))));

/// The other version would not get to run.
fn exit(vm: &Vm) -> Stop {
    let compares = vm.session.property == crate::job::Property::SameBehaviour;
    if compares { Stop::unsupported("comparing code that exits the JVM") } else { Stop::Exited }
}

/// For a class initialiser that is not run. A path that uses one of the class's static fields ends.
pub const SKIPPED: Model = Rust(|vm, _| {
    let (class, statics) = (vm.program.class(vm.callee.class), vm.initialised(vm.callee.class)?);
    for field in class.fields.iter().filter(|field| field.is_static() && class.constant_value(field).is_none()) {
        let value = if field.name == "$assertionsDisabled" { true.into() } else { Value::Unset };
        vm.set_slot(statics, field.slot as usize, value)?;
    }
    Ok(Reply::Void)
});

fn set_stream(vm: &mut Vm, name: &str, stream: Value) -> Step<Reply> {
    let (statics, slot) = vm.static_field("java/lang/System", name)?;
    vm.set_slot(statics, slot, stream).map(|()| Reply::Void)
}
