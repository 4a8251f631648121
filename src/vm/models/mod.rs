//! Natives, and models of methods whose bytecode would be slow or would fork needlessly.
//!
//! To add one, put a row in the `MODELS` of its topic and write one function:
//!
//! - The row names the method as `java/lang/Math.abs(D)D`, or as `java/lang/Math.abs` for all its overloads. A row
//!   with a descriptor wins over one without. After those come `*.initIDs()V` for that method of any class,
//!   `java/net/Socket.*` for any method of a class, and `sun/nio/fs/*.*` for any method in a package.
//! - A `Rust` model gets the arguments, the receiver first; `vm.callee` is the method it stands for. It may call
//!   `vm.decide`, `choose`, `pin`, `require`, `reference` and `initialised`, any of which can stop the instruction and
//!   run it again, so it changes the state only after the last of them. It throws what its method's row in
//!   `contract/table.rs` says with `vm.check_demands`, and anything else with `Err(vm.throw(..))`.
//! - A `Java` model is a static method in `java/models/cupper/models`, with the receiver as its first parameter.
//!   Write one when Java must be called and the work goes on afterwards. It reaches private members through `Vm`.
//! - Add a line that calls it to `tests/conformance/`, or the test in `src/conformance/` fails. Only a row that
//!   is `GivesUp` or `Unusable` claims nothing, and needs none.
//!
//! A native method without a row ends its path as a context loss that names it.

mod boxes;
mod bridge;
mod class;
mod contracts;
mod environment;
mod handles;
mod lang;
mod locale;
mod maps;
mod math;
mod members;
mod memory;
mod printing;
mod random;
mod strict;
mod system;
mod text;
mod threads;
#[cfg(test)]
pub mod usage;
mod verifier;

use std::sync::LazyLock;

pub use lang::check_thrown;
use rustc_hash::FxHashMap;
pub use text::{Concrete, Pooling, reveal as reveal_text};

use super::{ObjId, Step, Stop, Value, Vm};
use crate::program::{Method, MethodId, Program};
use crate::term::Term;

const TOPICS: &[&[Row]] = &[
    boxes::MODELS,
    bridge::MODELS,
    class::MODELS,
    environment::MODELS,
    handles::MODELS,
    lang::MODELS,
    locale::MODELS,
    maps::MODELS,
    math::MODELS,
    members::MODELS,
    memory::MODELS,
    printing::MODELS,
    random::MODELS,
    strict::MODELS,
    system::MODELS,
    text::builder::MODELS,
    text::character::MODELS,
    text::compact::MODELS,
    text::form::MODELS,
    text::identity::MODELS,
    text::numbers::MODELS,
    text::string::MODELS,
    text::summaries::MODELS,
    threads::MODELS,
    verifier::MODELS,
];

pub type Row = (&'static str, Model);

#[derive(Clone, Copy)]
pub enum Model {
    Rust(fn(&mut Vm, &[Value]) -> Step<Reply>),
    /// `Class.method` in the package `cupper.models`.
    Java(&'static str),
    /// Ends the path, naming what has no model.
    GivesUp(fn(&Vm) -> Stop),
    /// Gives a result that may be stored, but ends the path that uses it.
    Unusable,
}

pub enum Reply {
    Value(Value),
    Void,
    /// Run the method's own bytecode.
    Bytecode,
    /// Run this method in its place; see `Vm::tail_call`.
    Call(MethodId, Vec<Value>),
}

pub fn reply(value: impl Into<Value>) -> Step<Reply> {
    Ok(Reply::Value(value.into()))
}

/// Replies with a numeric term or a condition.
pub fn reply_term(vm: &mut Vm, term: Term) -> Step<Reply> {
    reply(vm.value(term))
}

const NOTHING: Model = Model::Rust(|_, _| Ok(Reply::Void));
const FALSE: Model = Model::Rust(|_, _| reply(false));
const NULL: Model = Model::Rust(|_, _| reply(Value::NULL));
const TRUE: Model = Model::Rust(|_, _| reply(true));
/// Exempts a method from a wider row.
const BYTECODE: Model = Model::Rust(|_, _| Ok(Reply::Bytecode));

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| TOPICS.concat());

static INDEX: LazyLock<FxHashMap<(&str, &str, &str), u32>> = LazyLock::new(|| {
    let index: FxHashMap<_, _> = ROWS.iter().zip(0..).map(|(row, index)| (split_path(row.0), index)).collect();
    debug_assert_eq!(index.len(), ROWS.len(), "a method has two rows");
    index
});

/// The class, name and descriptor, which may be empty, of `java/lang/String.length()I`.
pub fn split_path(path: &str) -> (&str, &str, &str) {
    let (member, descriptor) = path.split_at(path.find('(').unwrap_or(path.len()));
    let (class, name) = member.rsplit_once('.').unwrap_or((member, ""));
    (class, name, descriptor)
}

#[inline]
pub fn model_of(program: &Program, method: &Method) -> Option<Model> {
    let find = || {
        let class = program.class(method.id.class);
        let keys = [(&*class.name, &*method.name, &*method.descriptor), (&class.name, &method.name, "")];
        let package = format!("{}/*", class.package());
        let wider = [("*", &*method.name, &*method.descriptor), (&class.name, "*", ""), (&package, "*", "")];
        let keys = keys.into_iter().chain(wider);
        keys.filter(|_| !class.id.is_user()).find_map(|key| INDEX.get(&key).copied())
    };
    let index = (*method.model.get_or_init(find))?;
    #[cfg(test)]
    usage::note(index);
    Some(ROWS[index as usize].1)
}

/// The condition that two objects of one class, with different ids, are one object on a real JVM.
pub fn same_object(vm: &mut Vm, a: ObjId, b: ObjId) -> Step<Term> {
    if vm.class_of(a)? == vm.session.known.string { text::same_string(vm, a, b) } else { boxes::same_box(vm, a, b) }
}
