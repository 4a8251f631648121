//! `java.util.logging` and `System.Logger`, without handlers. Other libraries are in `program/bootstrap/logging.rs`.

use super::Model::{GivesUp, Java, JavaIn, Rust};
use super::{Model, NOTHING, Reply, Row, reply};
use crate::vm::{Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/System.getLogger(Ljava/lang/String;)Ljava/lang/System$Logger;", Java("Logging.ofSystem")),
    ("java/lang/System$LoggerFinder.*", CONFIGURATION),
    ("java/util/logging/Logger.*", JavaIn("Logging")),
    ("java/util/logging/Logger.isLoggable", Rust(is_loggable)),
    ("java/util/logging/Logger.doLog", NOTHING),
    ("java/util/logging/Logger.addHandler", CONFIGURATION),
    ("java/util/logging/Logger.getHandlers", CONFIGURATION),
    ("java/util/logging/Logger.getParent", CONFIGURATION),
    ("java/util/logging/Logger.setFilter", CONFIGURATION),
    ("java/util/logging/LogManager.*", CONFIGURATION),
    ("java/util/logging/Level$KnownLevel.add", NOTHING),
    ("java/util/logging/Level.parse", CONFIGURATION),
];

const CONFIGURATION: Model =
    GivesUp(|vm| Stop::unsupported(format!("configuring loggers, as {} does", vm.program.describe(vm.program_call()))));

/// A logger asks itself before it makes a record. Unless that calls a supplier, nobody can tell the answer.
fn is_loggable(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    vm.non_null(args[1])?;
    let caller = vm.caller().map(|caller| vm.program.method(caller));
    if caller.is_some_and(|caller| caller.id.class == vm.callee.class && !caller.descriptor.contains("Supplier")) {
        return reply(false);
    }
    vm.java_model("Logging.wouldLog", args)
}
