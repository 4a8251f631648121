//! `Object`, `Throwable` and `System.arraycopy`.

use super::Model::Rust;
use super::{NOTHING, Reply, Row, reply};
use crate::job::meter;
use crate::job::{Assumption, Reason};
use crate::program::descriptor::Storage;
use crate::program::reliance::{self, MethodName, Question};
use crate::program::{Flags, Shape};
use crate::vm::{Body, ObjId, Object, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("*.registerNatives()V", NOTHING),
    ("java/lang/Object.<init>", NOTHING),
    ("java/lang/Object.getClass", Rust(get_class)),
    ("java/lang/Object.hashCode", Rust(identity_hash)),
    ("java/lang/Object.clone", Rust(clone)),
    ("java/lang/System.identityHashCode", Rust(identity_hash)),
    ("java/lang/System.arraycopy", Rust(array_copy)),
    ("java/lang/Throwable.fillInStackTrace(I)Ljava/lang/Throwable;", Rust(fill_in_stack_trace)),
    ("java/lang/NullPointerException.getExtendedNPEMessage", Rust(helpful_message)),
    ("java/lang/StackTraceElement.initStackTraceElements", Rust(describe_trace)),
    ("java/lang/StackTraceElement.computeFormat", NOTHING),
];

/// HotSpot's default for `MaxJavaStackTraceDepth`.
const DEEPEST_TRACE: usize = 1024;

/// The flags of `StackTraceElement.format`.
const BUILTIN_CLASS_LOADER: i32 = 1;
const JDK_NON_UPGRADEABLE_MODULE: i32 = 2;

/// A model's own object stands for one of another class.
fn get_class(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let object = vm.non_null(args[0])?;
    let class = vm.program.class(vm.class_of(object)?);
    let real = match class.superclass {
        Some(stream) if class.hidden && class.name == "cupper/models/Console" => stream,
        _ if class.shape == Shape::Object && class.flags.has(Flags::ABSTRACT) && !class.id.is_user() => {
            return Err(Stop::unsupported(format!("the exact class of a {}", class.binary_name())));
        }
        _ => class.id,
    };
    reply(vm.mirror(real)?)
}

fn identity_hash(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let id = vm.reference(args[0])?;
    if id.is_null() {
        return reply(0);
    }
    let id = super::identity(vm, id)?;
    if !initialising_jdk(vm) {
        vm.rely_on(Assumption::FixedIdentityHashes);
    }
    if vm.object(id)?.hash == 0 {
        vm.state.hashes += 1;
        let hash = (vm.state.hashes.wrapping_mul(0x9E37_79B1) >> 1).max(1) as i32;
        vm.state.heap.get_mut(id).into_iter().for_each(|object| object.hash = hash);
    }
    reply(vm.object(id)?.hash)
}

/// Whether one of the JDK's class initialisers is running, and has not called the program.
pub fn initialising_jdk(vm: &Vm) -> bool {
    let mut inside = vm.state.thread.frames.iter().rev().take_while(|frame| !frame.method.class.is_user());
    inside.any(|frame| vm.program.method(frame.method).name == "<clinit>")
}

fn clone(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let id = vm.non_null(args[0])?;
    let size = vm.array(id).map_or(Value::Int(vm.object(id)?.values().len() as i32), |array| array.length);
    vm.access_range(id, Value::Int(0), size, false)?;
    meter::allocate::<u8>(vm.object(id)?.bytes());
    let copy = Object { hash: 0, ..vm.object(id)?.clone() };
    if !vm.program.is_subtype(copy.class, vm.program.load("java/lang/Cloneable")?) {
        let name = vm.program.class(copy.class).binary_name();
        return Err(vm.throw("java/lang/CloneNotSupportedException", Some(&name)));
    }
    reply(vm.state.heap.add(copy))
}

fn array_copy(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    vm.check_demands(args)?;
    let (from, to) = (vm.reference(args[0])?, vm.reference(args[2])?);
    let (from_at, to_at, count) = (args[1], args[3], args[4]);
    vm.access_range(from, from_at, count, false)?;
    vm.access_range(to, to_at, count, true)?;
    let ((source, storage), (target, _)) = (vm.element_type(vm.class_of(from)?)?, vm.element_type(vm.class_of(to)?)?);
    if storage == Storage::Ref && !vm.program.is_subtype(source, target) {
        // The elements before the first one that does not fit are copied.
        let (first, count, _) = (vm.pin_int(from_at)?, vm.pin_int(count)?, vm.pin(to_at)?);
        for copied in 0..count {
            let element = vm.load(from, Value::Int(first + copied))?;
            if !vm.fits(element, target)? {
                vm.copy((from, from_at), (to, to_at), Value::Int(copied))?;
                return Err(vm.throw_unworded("java/lang/ArrayStoreException"));
            }
        }
    }
    vm.copy((from, from_at), (to, to_at), count).map(|()| Reply::Void)
}

fn fill_in_stack_trace(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (program, throwable) = (vm.program, vm.non_null(args[0])?);
    let class = vm.class_of(throwable)?;
    let is_own = |site: &crate::vm::Site, name| {
        program.method(site.method).name == name && program.is_subtype(class, site.method.class)
    };
    let sites = vm.state.thread.visible_sites(program).skip_while(|site| is_own(site, "fillInStackTrace"));
    let sites: Vec<_> = sites.skip_while(|site| is_own(site, "<init>")).take(DEEPEST_TRACE).collect();
    vm.set_field(throwable, "depth", sites.len() as i32)?;
    let trace = vm.state.heap.add(Object { class: vm.session.known.object, hash: 0, body: Body::Trace(sites) });
    vm.set_field(throwable, "backtrace", trace)?;
    reply(throwable)
}

/// HotSpot words a message only for an exception that it raised itself.
fn helpful_message(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    use crate::program::ir::Insn;
    let throwable = vm.non_null(args[0])?;
    let Some(&site) = vm.trace_of(throwable).first() else { return reply(Value::NULL) };
    let (program, class) = (vm.program, vm.class_of(throwable)?);
    let is_own = |name: &str| program.class(class).name == name;
    match &program.code(program.method(site.method))?.insns[site.pc as usize] {
        Insn::Invoke(call) if call.name == "<init>" && is_own(&call.class) => reply(Value::NULL),
        Insn::Check(_) => {
            vm.approximate("the message of a NullPointerException");
            reply(vm.any_message())
        }
        // A model raised it, where the real code may or may not have been bytecode.
        _ => {
            let worded = vm.fresh(crate::term::Sort::Bool);
            let worded = vm.choose(worded)?;
            vm.approximate("the message of a NullPointerException");
            reply(if worded { vm.any_message() } else { ObjId::NULL })
        }
    }
}

/// The JDK 17 passes the throwable, and later ones its trace.
fn describe_trace(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    vm.session.need_whole_stack()?;
    let (elements, source) = (vm.non_null(args[0])?, vm.non_null(args[1])?);
    let sites = match &vm.object(source)?.body {
        Body::Trace(sites) => sites.clone(),
        _ => vm.trace_of(source).to_vec(),
    };
    vm.rely_on(Assumption::NoModelFrames);
    for (element, site) in vm.elements(elements)?.into_iter().zip(sites) {
        let (element, at) = (vm.non_null(element)?, vm.program.location(site.method, site.pc));
        let (class, method) = (vm.program.class(site.method.class), vm.program.method(site.method));
        reliance::note(|| Question::Lines(MethodName::of(class, method)));
        let module = vm.program.module_of(site.method.class).unwrap_or_default();
        let texts = [
            ("declaringClass", &*at.class),
            ("methodName", &at.method),
            ("fileName", &at.file),
            ("moduleName", module),
        ];
        for (field, text) in texts.into_iter().filter(|(_, text)| !text.is_empty()) {
            let text = vm.literal(&text.encode_utf16().collect())?;
            vm.set_field(element, field, text)?;
        }
        // `toString` leaves out what names the application's loader and the JDK's version.
        let (field, text, format) = match module {
            "" => ("classLoaderName", vm.perhaps_interned("app"), BUILTIN_CLASS_LOADER),
            _ => ("moduleVersion", vm.any_message(), JDK_NON_UPGRADEABLE_MODULE),
        };
        vm.set_field(element, field, text)?;
        vm.set_field(element, "format", format)?;
        vm.set_field(element, "lineNumber", if at.line == 0 { -1 } else { at.line as i32 })?;
    }
    Ok(Reply::Void)
}

/// Ends the path if the JDK is throwing what, on a real JVM, means that the JDK itself is broken. Here it means that
/// a model is missing, and a program that caught or ignored it could wrongly be called safe.
pub fn check_thrown(vm: &Vm, throwable: ObjId) -> Step<()> {
    const BROKEN: [&str; 4] = [
        "java/lang/InternalError",
        "java/lang/Error",
        "java/lang/UnsatisfiedLinkError",
        "java/util/ServiceConfigurationError",
    ];
    let class = vm.program.class(vm.class_of(throwable)?);
    if !BROKEN.contains(&&*class.name) {
        return Ok(());
    }
    match vm.trace_of(throwable).first().map(|site| site.method) {
        Some(maker) if !maker.class.is_user() => {
            let detail = format!("{} fails with {}", vm.program.describe(maker), class.binary_name());
            Err(Stop::gap(Reason::ContextLoss, detail))
        }
        _ => Ok(()),
    }
}
