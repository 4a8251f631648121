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
//! - A `JavaIn` row, for all methods of a class, makes a Java model of each one that the named class has a counterpart
//!   for: a static method that is not private, with the same name, `construct` for a constructor, and the same
//!   parameters or `Object` in their place. Other methods go on to the wider rows.
//! - Add a line that calls it to `tests/conformance/`, or the test in `src/conformance/` fails. Only a row that
//!   is `GivesUp` or `Unusable` claims nothing, and needs none.
//!
//! A native method without a row ends its path as a context loss that names it.

mod annotations;
mod boxes;
mod bridge;
mod class;
mod compression;
mod contracts;
mod decimals;
mod environment;
mod files;
mod handles;
mod invokers;
mod lang;
mod locale;
mod locks;
mod logging;
mod maps;
mod math;
mod members;
mod memory;
mod printing;
mod random;
mod references;
mod resources;
mod security;
mod serial;
mod strict;
mod system;
mod text;
mod threads;
#[cfg(test)]
pub mod usage;
mod verifier;
mod versions;
mod world;

use std::sync::LazyLock;

pub use lang::check_thrown;
use rustc_hash::FxHashMap;
pub use text::{Concrete, Pooling, reveal as reveal_text};
pub use threads::{check_no_handler, run_shutdown_hook};

use super::{ObjId, Step, Stop, Value, Vm};
use crate::program::{Flags, Method, MethodId, Program, descriptor};
use crate::term::Term;

const TOPICS: &[&[Row]] = &[
    annotations::MODELS,
    boxes::MODELS,
    bridge::MODELS,
    class::MODELS,
    compression::MODELS,
    decimals::MODELS,
    environment::MODELS,
    files::MODELS,
    handles::MODELS,
    invokers::MODELS,
    lang::MODELS,
    locale::MODELS,
    locks::MODELS,
    logging::MODELS,
    maps::MODELS,
    math::MODELS,
    members::MODELS,
    memory::MODELS,
    printing::MODELS,
    random::MODELS,
    references::MODELS,
    resources::MODELS,
    security::MODELS,
    serial::MODELS,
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
    versions::MODELS,
    world::MODELS,
];

pub type Row = (&'static str, Model);

#[derive(Clone, Copy)]
pub enum Model {
    Rust(fn(&mut Vm, &[Value]) -> Step<Reply>),
    /// `Class.method` in the package `cupper.models`.
    Java(&'static str),
    /// A class in that package, with a counterpart for some methods of the JDK's class.
    JavaIn(&'static str),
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
        let applies = |&index: &u32| match ROWS[index as usize].1 {
            Model::JavaIn(models) => counterpart(program, models, method).is_some(),
            _ => true,
        };
        keys.filter(|_| !class.id.is_user()).find_map(|key| INDEX.get(&key).copied().filter(applies))
    };
    let index = (*method.model.get_or_init(find))?;
    #[cfg(test)]
    usage::note(index, method.id);
    Some(ROWS[index as usize].1)
}

/// What stands for `method` in the class of a `JavaIn` row.
pub fn counterpart(program: &Program, models: &str, method: &Method) -> Option<MethodId> {
    const OBJECT: &str = "Ljava/lang/Object;";
    let name = if method.name == "<init>" { "construct" } else { &method.name };
    let receiver = descriptor::of_class(&program.class(method.id.class).name);
    let wanted = [Vec::from_iter((!method.is_static()).then_some(&*receiver)), method.signature().parameters].concat();
    let fits = |(own, wanted): (&&str, &&str)| own == wanted || *own == OBJECT && wanted.ends_with(';');
    let is_counterpart = |model: &&Method| {
        let own = model.signature().parameters;
        own.len() == wanted.len() && own.iter().zip(&wanted).all(fits)
    };
    let class = program.class(program.load(&format!("cupper/models/{models}")).ok()?);
    let named = class.methods.iter().filter(|model| model.name == name && !model.flags.has(Flags::PRIVATE));
    named.filter(|model| model.is_static() && name != "<clinit>").find(is_counterpart).map(|model| model.id)
}

/// The object that stands for all that are one with `id` on a real JVM, and has their identity hash and monitor.
pub fn identity(vm: &mut Vm, id: ObjId) -> Step<ObjId> {
    if vm.is_string(id) { text::identity::representative(vm, id) } else { boxes::representative(vm, id) }
}

/// The condition that two objects of one class, with different ids, are one object on a real JVM.
pub fn same_object(vm: &mut Vm, a: ObjId, b: ObjId) -> Step<Term> {
    match vm.class_of(a)? {
        class if class == vm.session.known.string => text::same_string(vm, a, b),
        class => decimals::may_be_same(vm, class).map_or_else(|| boxes::same_box(vm, a, b), Ok),
    }
}
