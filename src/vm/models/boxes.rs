//! Boxing a symbolic value: one object with symbolic identity, not a choice among the cached ones.

use super::Model::Rust;
use super::{Reply, Row, reply};
use crate::program::ClassId;
use crate::program::descriptor::Storage;
use crate::term::Term;
use crate::vm::session::Fixed;
use crate::vm::{ObjId, Object, Step, Value, Vm, attachment};

pub const MODELS: &[Row] = &[
    ("java/lang/Byte.valueOf(B)Ljava/lang/Byte;", Rust(value_of)),
    ("java/lang/Character.valueOf(C)Ljava/lang/Character;", Rust(value_of)),
    ("java/lang/Short.valueOf(S)Ljava/lang/Short;", Rust(value_of)),
    ("java/lang/Integer.valueOf(I)Ljava/lang/Integer;", Rust(value_of)),
    ("java/lang/Long.valueOf(J)Ljava/lang/Long;", Rust(value_of)),
    ("java/lang/Boolean.<init>(Z)V", Rust(mark_constant)),
    ("cupper/models/Reflect.perhapsCached", Rust(perhaps_cached)),
];

/// With default flags, the JDK caches the boxes of these values.
const CACHED: std::ops::RangeInclusive<i64> = -128..=127;

attachment! {
    /// Marks a result of `valueOf`, which is mostly a new object. Marked boxes of one cached value count as the same
    /// object, so the JDK's caches are never needed. It holds a boolean, which is open where the JVM may have made a
    /// new box instead.
    struct FromValueOf;
}

fn value_of(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let fixed = cached(vm, args[0]).map(|value| vm.session.fixed.id(Fixed::Box(vm.callee.class, value))).transpose()?;
    if let Some(id) = fixed.filter(|&id| vm.state.heap.get(id).is_some()) {
        return reply(id);
    }
    let mut boxed = vm.blank(vm.callee.class);
    boxed.values_mut()[0] = args[0];
    boxed.attach(vm.program, &FromValueOf(true.into()));
    let Some(id) = fixed else { return reply(vm.state.heap.add(boxed)) };
    vm.state.heap.put(id, boxed);
    reply(id)
}

/// A cached value whose box may as well be shared, since this state will not be joined with another. New boxes line up
/// in a merge or at a proof's cut, where shared ones would become a choice among objects.
fn cached(vm: &Vm, value: Value) -> Option<i8> {
    let is_alone = vm.session.mode.is_concrete() || vm.state.variables == 0 && !vm.session.mode.is_proof();
    match value {
        _ if !is_alone || vm.has_threads() => None,
        Value::Int(value) => value.try_into().ok(),
        Value::Long(value) => value.try_into().ok(),
        _ => None,
    }
}

/// `Boolean.TRUE` and `FALSE` are what `valueOf` returns.
fn mark_constant(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.caller().is_some_and(|caller| caller.class == vm.callee.class && vm.program.method(caller).name == "<clinit>")
    {
        let constant = vm.non_null(args[0])?;
        vm.attach(constant, &FromValueOf(true.into()));
    }
    Ok(Reply::Bytecode)
}

/// A box of the same value, which is either new or what `valueOf` returns.
fn perhaps_cached(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let original = vm.non_null(args[0])?;
    let mut boxed = Object { hash: 0, ..vm.object(original)?.clone() };
    if boxed.attachment::<FromValueOf>(vm.program).is_some() {
        let is_cached = if vm.session.mode.is_concrete() { false.into() } else { vm.arbitrary(Storage::Boolean) };
        boxed.attach(vm.program, &FromValueOf(is_cached));
    }
    reply(vm.state.heap.add(boxed))
}

/// The value of a marked box, and its mark.
fn marked(vm: &Vm, id: ObjId) -> Step<Option<(Value, Value)>> {
    let object = vm.object(id)?;
    let mark = object.attachment(vm.program).filter(|_| is_box(vm, object.class));
    Ok(mark.map(|FromValueOf(mark)| (object.values()[0], mark)))
}

fn is_box(vm: &Vm, class: ClassId) -> bool {
    !class.is_user() && Storage::of_box(&vm.program.class(class).name).is_some()
}

fn is_cached(vm: &mut Vm, (value, mark): (Value, Value)) -> Step<Term> {
    let value = vm.term(value)?;
    let low = vm.terms.at_least(value, (*CACHED.start()).into());
    let high = vm.terms.at_most(value, (*CACHED.end()).into());
    let mark = vm.condition(mark)?;
    Ok(vm.terms.all(&[low, high, mark]))
}

pub fn same_box(vm: &mut Vm, a: ObjId, b: ObjId) -> Step<Term> {
    let (Some(a), Some(b)) = (marked(vm, a)?, marked(vm, b)?) else { return Ok(vm.terms.bool(false)) };
    if let ((Value::Int(a), Value::Int(1)), (Value::Int(b), Value::Int(1))) = (a, b) {
        return Ok(vm.terms.bool(a == b && CACHED.contains(&a.into())));
    }
    let (left, right) = (vm.term(a.0)?, vm.term(b.0)?);
    let conditions = [vm.terms.eq(left, right), is_cached(vm, a)?, vm.condition(b.1)?];
    Ok(vm.terms.all(&conditions))
}

/// The object that holds the identity hash for all that count as the same as `id`.
pub fn representative(vm: &mut Vm, id: ObjId) -> Step<ObjId> {
    let Some((value, mark)) = marked(vm, id)? else { return Ok(id) };
    let cached = is_cached(vm, (value, mark))?;
    if !vm.choose(cached)? {
        return Ok(id);
    }
    let name = format!("\0{} {}", vm.program.class(vm.class_of(id)?).name, vm.pin(value)?);
    vm.literal(&name.encode_utf16().collect())
}
