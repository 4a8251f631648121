//! The natives of `cupper.models.Vm` and `Classes`, through which Java models reach the interpreter.

use super::Model::Rust;
use super::{Reply, Row, reply};
use crate::job::Reason;
use crate::program::ClassId;
use crate::program::descriptor::Storage;
use crate::term::Sort;
use crate::vm::{Init, ObjId, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("cupper/models/Vm.allocate", Rust(allocate)),
    ("cupper/models/Vm.hollow", Rust(hollow)),
    ("cupper/models/Vm.attachment", Rust(|vm, args| reply(vm.non_null(args[0]).and_then(|id| attachment(vm, id))?))),
    ("cupper/models/Vm.attach", Rust(attach)),
    ("cupper/models/Vm.caller", Rust(caller)),
    ("cupper/models/Vm.calledByProgram", Rust(|vm, _| reply(vm.mirror(vm.program_call().class)?))),
    ("cupper/models/Vm.isSymbolic", Rust(|vm, args| reply(super::maps::is_symbolic(vm, args[0])?))),
    ("cupper/models/Vm.anyInt", Rust(|vm, args| any(vm, args, Storage::Int))),
    ("cupper/models/Vm.anyLong", Rust(|vm, args| any(vm, args, Storage::Long))),
    ("cupper/models/Vm.anyString", Rust(|vm, args| any(vm, args, Storage::Ref))),
    ("cupper/models/Vm.either", Rust(either)),
    ("cupper/models/Vm.perhapsInterned", Rust(perhaps_interned)),
    ("cupper/models/Vm.relyOn", Rust(rely_on)),
    ("cupper/models/Vm.guess", Rust(|vm, args| guess(vm, args[0]))),
    ("cupper/models/Vm.initialise", Rust(initialise)),
    ("cupper/models/Vm.release", Rust(|vm, _| reply(i32::from(vm.program.release())))),
    ("cupper/models/Vm.get", Rust(get)),
    ("cupper/models/Vm.getInt", Rust(get)),
    ("cupper/models/Vm.getLong", Rust(get)),
    ("cupper/models/Vm.getBoolean", Rust(get)),
    ("cupper/models/Vm.set", Rust(set)),
    ("cupper/models/Vm.getStatic", Rust(get_static)),
    ("cupper/models/Vm.setStatic", Rust(set_static)),
    ("cupper/models/Vm.call", Rust(call)),
    ("cupper/models/Vm.callObject", Rust(call)),
    ("cupper/models/Vm.callInt", Rust(call)),
    ("cupper/models/Vm.isConcrete", Rust(|_, args| reply(args[0].is_concrete()))),
    ("cupper/models/Vm.pin", Rust(|vm, args| reply(vm.pin_int(args[0])?))),
    ("cupper/models/Vm.unsupported", Rust(|vm, args| Err(Stop::unsupported(vm.concrete_str(args[0])?)))),
    ("cupper/models/Vm.contextLoss", Rust(|vm, args| Err(Stop::gap(Reason::ContextLoss, vm.concrete_str(args[0])?)))),
    ("cupper/models/Classes.initialiseParents", Rust(initialise_parents)),
    ("cupper/models/Classes.runInitialiser", Rust(run_initialiser)),
    ("cupper/models/Classes.name", Rust(|vm, args| class_name(vm, args[0]))),
    ("cupper/models/Classes.markFailed", Rust(mark_failed)),
];

fn initialised_class(vm: &mut Vm, name: Value) -> Step<ClassId> {
    let class = vm.program.load(&vm.concrete_str(name)?)?;
    vm.initialised(class)?;
    Ok(class)
}

fn allocate(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = initialised_class(vm, args[0])?;
    reply(vm.allocate(class))
}

fn hollow(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = vm.program.load(&vm.concrete_str(args[0])?)?;
    let mut object = vm.blank(class);
    object.values_mut().fill(Value::Unset);
    reply(vm.state.heap.add(object))
}

crate::vm::attachment! {
    /// The object that a Java model keeps with another.
    struct OfJavaModel;
}

/// What a Java model keeps with an object, or null.
pub fn attachment(vm: &Vm, id: ObjId) -> Step<Value> {
    Ok(vm.attachment(id)?.map_or(Value::NULL, |OfJavaModel(kept)| kept))
}

pub fn attach(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let id = vm.non_null(args[0])?;
    if args[1] == Value::NULL {
        vm.detach(id)
    } else {
        vm.attach(id, &OfJavaModel(args[1]))
    }
    Ok(Reply::Void)
}

fn caller(vm: &mut Vm, _: &[Value]) -> Step<Reply> {
    let class = super::class::callers(vm).next().ok_or_else(|| vm.ill_typed())?;
    reply(vm.mirror(class)?)
}

/// Any value of the type; a string for a reference.
fn any(vm: &mut Vm, _: &[Value], storage: Storage) -> Step<Reply> {
    vm.approximate(super::environment::NOT_REPLAYED);
    reply(if storage == Storage::Ref { vm.any_message().into() } else { vm.arbitrary(storage) })
}

/// One of two references, without a fork.
fn either(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (first, second, is_first) = (vm.reference(args[0])?, vm.reference(args[1])?, vm.fresh(Sort::Bool));
    vm.approximate("a detail in which JVMs differ");
    let alternatives = [(is_first, first), (vm.terms.not(is_first), second)];
    reply(vm.session.either(alternatives.into()))
}

fn perhaps_interned(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let text = vm.concrete_str(args[0])?;
    reply(vm.perhaps_interned(&text))
}

fn rely_on(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let assumption = vm.concrete_str(args[0])?.parse().map_err(|_| vm.ill_typed())?;
    vm.rely_on(assumption);
    Ok(Reply::Void)
}

/// The state keeps only fixed texts, so they stand here.
fn guess(vm: &mut Vm, what: Value) -> Step<Reply> {
    let what = vm.concrete_str(what)?;
    let known = ["what a folder holds"].into_iter().find(|known| *known == what);
    vm.guess(known.ok_or_else(|| vm.ill_typed())?);
    Ok(Reply::Void)
}

fn initialise(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    initialised_class(vm, args[0]).map(|_| Reply::Void)
}

fn get(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (object, name) = (vm.non_null(args[0])?, vm.concrete_str(args[1])?);
    let slot = vm.slot_named(vm.class_of(object)?, &name)?;
    match vm.slot(object, slot)? {
        Value::Text(text) => reply(super::reveal_text(vm, object, slot, text)?),
        value => reply(value),
    }
}

fn set(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (object, name) = (vm.non_null(args[0])?, vm.concrete_str(args[1])?);
    vm.set_field(object, &name, args[2]).map(|()| Reply::Void)
}

fn get_static(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (class, name) = (vm.concrete_str(args[0])?, vm.concrete_str(args[1])?);
    let (statics, slot) = vm.static_field(&class, &name)?;
    reply(vm.slot(statics, slot)?)
}

fn set_static(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (class, name) = (vm.concrete_str(args[0])?, vm.concrete_str(args[1])?);
    let (statics, slot) = vm.static_field(&class, &name)?;
    vm.set_slot(statics, slot, args[2]).map(|()| Reply::Void)
}

fn call(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (path, boxed) = (vm.concrete_str(args[0])?, vm.non_null(args[1])?);
    let mut args = vm.elements(boxed)?;
    let method = vm.method_named(&path, args.len())?;
    let parameters = method.signature().parameters;
    for (arg, parameter) in args.iter_mut().rev().zip(parameters.into_iter().rev()) {
        if Storage::of(parameter) != Storage::Ref {
            let boxed = vm.non_null(*arg)?;
            *arg = vm.field(boxed, "value")?;
        }
    }
    vm.tail_call(&path, &args)
}

fn class_id(vm: &mut Vm, id: Value) -> Step<ClassId> {
    Ok(ClassId(vm.pin(id)? as u32))
}

fn class_name(vm: &mut Vm, id: Value) -> Step<Reply> {
    let class = class_id(vm, id)?;
    reply(vm.new_str(&vm.program.class(class).binary_name()))
}

fn initialise_parents(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    for parent in vm.program.initialised_before(class_id(vm, args[0])?) {
        vm.initialised(parent)?;
    }
    Ok(Reply::Void)
}

fn run_initialiser(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let initialiser = vm.program.class(class_id(vm, args[0])?).initialiser();
    Ok(initialiser.map_or(Reply::Void, |method| Reply::Call(method.id, Vec::new())))
}

fn mark_failed(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = class_id(vm, args[0])?;
    if !class.is_user() {
        // The JDK's initialisers do not fail on a real JVM, so the model of something they use is wrong.
        let name = vm.program.class(class).binary_name();
        return Err(Stop::gap(Reason::ContextLoss, format!("the JDK's class {name} could not be initialised")));
    }
    vm.state.set_init(class, Init::Failed);
    Ok(Reply::Void)
}
