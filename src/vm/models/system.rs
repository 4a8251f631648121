//! The VM's services: exit, clocks, and what the JDK asks while it boots.

use super::Model::Rust;
use super::{FALSE, NOTHING, NULL, Reply, Row, reply};
use crate::job::InputSource;
use crate::program::descriptor::Storage;
use crate::vm::{InputType, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/System.exit", Rust(|_, _| Err(Stop::Exited))),
    ("java/lang/Runtime.exit", Rust(|_, _| Err(Stop::Exited))),
    ("java/lang/Runtime.halt", Rust(|_, _| Err(Stop::Exited))),
    ("java/lang/System.currentTimeMillis", Rust(clock)),
    ("java/lang/System.nanoTime", Rust(clock)),
    ("jdk/internal/misc/CDS.<clinit>", NOTHING),
    ("jdk/internal/misc/CDS.initializeFromArchive", NOTHING),
    ("jdk/internal/misc/CDS.getRandomSeedForDumping", Rust(|_, _| reply(1_i64))),
    ("jdk/internal/misc/VM.getSavedProperty", NULL),
    ("jdk/internal/misc/VM.initialize", NOTHING),
    ("java/lang/StringUTF16.isBigEndian", FALSE),
];

fn clock(vm: &mut Vm, _: &[Value]) -> Step<Reply> {
    reply(vm.input(InputType::Primitive(Storage::Long), InputSource::Clock)?)
}
