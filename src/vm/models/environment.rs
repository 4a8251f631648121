//! What differs from run to run. Each source is an input that the replay supplies, an arbitrary value, a listed
//! assumption or a context loss; none is a silent constant.

use super::Model::{GivesUp, Java, Rust};
use super::{Model, Reply, Row, reply};
use crate::job::{Assumption, InputSource, Reason};
use crate::program::descriptor::Storage;
use crate::program::ir::{BinaryOp, Ty};
use crate::vm::{InputType, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/System.currentTimeMillis", Rust(clock)),
    ("java/lang/System.nanoTime", Rust(clock)),
    ("java/time/Clock.currentInstant", Java("Chance.now")),
    ("java/lang/Math.random", Rust(random)),
    ("java/lang/StrictMath.random", Rust(random)),
    ("java/util/Random.<init>()V", Rust(seed)),
    ("java/util/UUID.randomUUID", Java("Chance.uuid")),
    ("java/lang/Runtime.availableProcessors", Rust(processors)),
    ("java/lang/Runtime.freeMemory", Java("Chance.memory")),
    ("java/lang/Runtime.totalMemory", Java("Chance.memory")),
    ("java/lang/Runtime.maxMemory", Java("Chance.memory")),
    ("java/util/ImmutableCollections$Set12.iterator", SALTED),
    ("java/util/ImmutableCollections$Set12.toArray", SALTED),
    ("java/util/ImmutableCollections$Set12.forEach", SALTED),
    ("java/util/ImmutableCollections$SetN.iterator", SALTED),
    ("java/util/ImmutableCollections$MapN$MapNIterator.<init>", SALTED),
    ("java/net/Socket.*", NETWORK),
    ("java/net/ServerSocket.*", NETWORK),
    ("java/net/DatagramSocket.*", NETWORK),
    ("java/net/InetAddress.*", NETWORK),
    ("java/net/URL.openConnection", NETWORK),
    ("sun/nio/ch/*.*", NETWORK),
    ("java/lang/ProcessBuilder.start", GivesUp(|vm| lost(vm, "another process"))),
    ("java/lang/ProcessEnvironment.*", GivesUp(|vm| lost(vm, "the whole environment"))),
    ("java/lang/System.console", GivesUp(|vm| lost(vm, "the terminal"))),
    ("java/lang/Runtime.load0", NATIVE_CODE),
    ("java/lang/Runtime.loadLibrary0", NATIVE_CODE),
    ("jdk/internal/loader/BootLoader.*", GivesUp(|vm| lost(vm, "the JVM's class loaders"))),
];

pub const NOT_REPLAYED: &str = "a clock, random number or setting that the replay does not supply";

pub const START_OF_2026: i64 = 1_767_225_600_000;

const NETWORK: Model = GivesUp(|vm| lost(vm, "the network"));
const NATIVE_CODE: Model = GivesUp(|vm| lost(vm, "a native library"));

const SALTED: Model = Rust(|vm, _| {
    if !super::lang::initialising_jdk(vm) {
        vm.rely_on(Assumption::FixedImmutableOrder);
    }
    Ok(Reply::Bytecode)
});

pub fn lost(vm: &Vm, what: &str) -> Stop {
    let call = vm.program.describe(vm.program_call());
    let call = call.strip_suffix(".<clinit>").or(call.strip_suffix(".<init>")).unwrap_or(&call);
    Stop::gap(Reason::ContextLoss, format!("{call} uses {what}"))
}

/// A long that is an input if the replay will supply it, and otherwise arbitrary.
fn long_from(vm: &mut Vm, source: InputSource, replayed: bool) -> Step<Value> {
    if replayed {
        return vm.input(InputType::Primitive(Storage::Long), source);
    }
    vm.approximate(NOT_REPLAYED);
    Ok(vm.arbitrary(Storage::Long))
}

/// Whether a class of the JDK reads the clock only to know how long to wait.
fn times_waits(class: &str) -> bool {
    let waits = ["java/util/concurrent/", "java/util/Timer", "java/lang/Thread"].iter().any(|it| class.starts_with(it));
    waits && !class.ends_with("/ThreadLocalRandom")
}

/// Code that makes threads gets a fixed number. The rest of the JDK asks only in order to spread contention.
fn processors(vm: &mut Vm, _: &[Value]) -> Step<Reply> {
    const POOLS: [&str; 4] = [
        "java/lang/Thread",
        "java/util/concurrent/Executors",
        "java/util/concurrent/ForkJoinPool",
        "java/util/concurrent/ThreadPoolExecutor",
    ];
    let caller = vm.program.class(vm.caller().ok_or_else(|| vm.ill_typed())?.class);
    if POOLS.contains(&&*caller.name) || caller.id.is_user() && caller.file.has_any_name(&POOLS) {
        vm.rely_on(Assumption::TwoProcessors);
        return reply(2);
    }
    if caller.id.is_user() { vm.java_model("Chance.processors", &[]) } else { reply(1) }
}

fn clock(vm: &mut Vm, _: &[Value]) -> Step<Reply> {
    const DATED: [&str; 6] = ["Instant", "LocalDate", "LocalTime", "LocalDateTime", "OffsetDateTime", "ZonedDateTime"];
    if vm.caller().is_some_and(|caller| times_waits(&vm.program.class(caller.class).name)) {
        vm.need_threads()?;
        let (nanos, is_nanos) = (vm.time(), vm.program.method(vm.callee).name == "nanoTime");
        return reply(if is_nanos { nanos } else { START_OF_2026 + nanos / 1_000_000 });
    }
    let call = vm.program.method(vm.program_call());
    let class = &*vm.program.class(call.id.class).name;
    // It reads the clock to pick the century of two-digit years, and a symbolic date would fork thousands of times.
    if class == "java/text/SimpleDateFormat" && call.name == "<init>" {
        vm.rely_on(Assumption::FixedCentury);
        return reply(START_OF_2026);
    }
    let is_now = class.strip_prefix("java/time/").is_some_and(|name| DATED.contains(&name)) && call.name == "now";
    let is_date = class == "java/util/Date" && call.name == "<init>";
    let replayed = vm.called_by_program() || (is_now || is_date) && call.descriptor.starts_with("()");
    reply(long_from(vm, InputSource::Clock, replayed)?)
}

fn seed(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let random = vm.non_null(args[0])?;
    if vm.called_by_program() && vm.class_of(random)? == vm.callee.class {
        return super::random::construct_unseeded(vm, random);
    }
    let seed = long_from(vm, InputSource::Random, false)?;
    vm.tail_call("java/util/Random.<init>(J)V", &[random.into(), seed])
}

/// A multiple of 2^-53 below one.
fn random(vm: &mut Vm, _: &[Value]) -> Step<Reply> {
    const STEPS: i64 = 1 << 53;
    let ty = InputType::Primitive(Storage::Double);
    let steps = match vm.session.mode.is_concrete().then(|| vm.draw(ty)) {
        Some(Value::Double(fed)) => Value::Long((fed.abs().fract() * STEPS as f64) as i64),
        _ => vm.arbitrary(Storage::Long),
    };
    let steps = vm.binary(BinaryOp::And, Ty::Long, steps, Value::Long(STEPS - 1))?;
    let steps = vm.convert(steps, Storage::Double)?;
    let value = vm.binary(BinaryOp::Mul, Ty::Double, steps, Value::Double(1.0 / STEPS as f64))?;
    if vm.called_by_program() {
        return reply(vm.record(value, ty, InputSource::Random));
    }
    vm.approximate(NOT_REPLAYED);
    reply(value)
}
