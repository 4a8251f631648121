//! Boxing a symbolic value: one object with symbolic identity, not a choice among the cached ones.

use super::Model::Rust;
use super::{Reply, Row, reply};
use crate::program::ClassId;
use crate::program::descriptor::Storage;
use crate::term::Term;
use crate::vm::{Attachment, ObjId, Step, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/Byte.valueOf(B)Ljava/lang/Byte;", Rust(value_of)),
    ("java/lang/Character.valueOf(C)Ljava/lang/Character;", Rust(value_of)),
    ("java/lang/Short.valueOf(S)Ljava/lang/Short;", Rust(value_of)),
    ("java/lang/Integer.valueOf(I)Ljava/lang/Integer;", Rust(value_of)),
    ("java/lang/Long.valueOf(J)Ljava/lang/Long;", Rust(value_of)),
];

/// With default flags, the JDK caches the boxes of these values.
const CACHED: std::ops::RangeInclusive<i64> = -128..=127;

/// Marks a result of `valueOf`, each of which is a new object. Marked boxes of one cached value count as the same
/// object, so the JDK's caches are never needed.
struct FromValueOf;

impl Attachment for FromValueOf {
    fn to_values(&self) -> impl IntoIterator<Item = Value> {
        [Value::Int(0)]
    }

    fn from_values(values: &[Value]) -> Option<Self> {
        values.first().map(|_| Self)
    }
}

fn value_of(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let mut boxed = vm.blank(vm.callee.class);
    boxed.values_mut()[0] = args[0];
    boxed.attach(vm.program, &FromValueOf);
    reply(vm.state.heap.add(boxed))
}

/// The value of a box that `valueOf` made.
fn marked(vm: &Vm, id: ObjId) -> Step<Option<Value>> {
    let object = vm.object(id)?;
    let is_marked = object.attachment::<FromValueOf>(vm.program).is_some() && is_box(vm, object.class);
    Ok(is_marked.then(|| object.values()[0]))
}

fn is_box(vm: &Vm, class: ClassId) -> bool {
    !class.is_user() && Storage::of_box(&vm.program.class(class).name).is_some()
}

fn is_cached(vm: &mut Vm, value: Term) -> Term {
    let low = vm.terms.at_least(value, (*CACHED.start()).into());
    let high = vm.terms.at_most(value, (*CACHED.end()).into());
    vm.terms.and(low, high)
}

pub fn same_box(vm: &mut Vm, a: ObjId, b: ObjId) -> Step<Term> {
    let (Some(a), Some(b)) = (marked(vm, a)?, marked(vm, b)?) else { return Ok(vm.terms.bool(false)) };
    if let (Value::Int(a), Value::Int(b)) = (a, b) {
        return Ok(vm.terms.bool(a == b && CACHED.contains(&a.into())));
    }
    let (a, b) = (vm.term(a)?, vm.term(b)?);
    let (equal, cached) = (vm.terms.eq(a, b), is_cached(vm, a));
    Ok(vm.terms.and(equal, cached))
}

/// The object that holds the identity hash for all that count as the same as `id`.
pub fn representative(vm: &mut Vm, id: ObjId) -> Step<ObjId> {
    let Some(value) = marked(vm, id)? else { return Ok(id) };
    let term = vm.term(value)?;
    let cached = is_cached(vm, term);
    if !vm.choose(cached)? {
        return Ok(id);
    }
    let name = format!("\0{} {}", vm.program.class(vm.class_of(id)?).name, vm.pin(value)?);
    vm.literal(&name.encode_utf16().collect())
}
