//! Hash tables with symbolic keys. These rows pick out the calls that `Maps.java` must handle; the rest run as they are.

use super::Model::Rust;
use super::bridge::attachment;
use super::{Model, Reply, Row};
use crate::program::descriptor::Storage;
use crate::vm::{ObjId, Step, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/util/HashMap.hash", Rust(hash)),
    ("java/util/HashMap.treeifyBin", Rust(|vm, args| if_chained(vm, args[0], "Maps.crowd", &args[..1]))),
    ("java/util/HashMap.forEach", ORDERED),
    ("java/util/HashMap.replaceAll", ORDERED),
    ("java/util/HashMap.keysToArray", ORDERED),
    ("java/util/HashMap.valuesToArray", ORDERED),
    ("java/util/HashMap.internalWriteEntries", ORDERED),
    ("java/util/HashMap$KeySet.iterator", ORDERED),
    ("java/util/HashMap$KeySet.forEach", ORDERED),
    ("java/util/HashMap$Values.iterator", ORDERED),
    ("java/util/HashMap$Values.forEach", ORDERED),
    ("java/util/HashMap$EntrySet.iterator", ORDERED),
    ("java/util/HashMap$EntrySet.forEach", ORDERED),
    ("java/util/HashMap$HashMapSpliterator.getFence", ORDERED),
    ("java/util/HashMap$KeySpliterator.forEachRemaining", ORDERED),
    ("java/util/HashMap$ValueSpliterator.forEachRemaining", ORDERED),
    ("java/util/HashMap$EntrySpliterator.forEachRemaining", ORDERED),
    ("java/util/HashMap.reinitialize", Rust(unchain)),
    (
        "cupper/models/Maps.isPlain",
        Rust(|vm, args| super::reply(vm.reference(args[0]).and_then(|key| is_plain(vm, key))?)),
    ),
    ("cupper/models/Maps.guessOrder", Rust(guess_order)),
    ("java/util/Hashtable.get", BY_EQUALITY),
    ("java/util/Hashtable.containsKey", BY_EQUALITY),
    ("java/util/concurrent/ConcurrentHashMap.get", BY_EQUALITY),
    ("java/util/ImmutableCollections$SetN.contains", BY_EQUALITY),
    ("java/util/ImmutableCollections$MapN.get", BY_EQUALITY),
    ("java/util/ImmutableCollections$MapN.containsKey", BY_EQUALITY),
];

/// Whether `equals` and `hashCode` depend on the object's value alone, and agree: null, a string or a box.
fn is_plain(vm: &Vm, key: ObjId) -> Step<bool> {
    if key.is_null() {
        return Ok(true);
    }
    let class = vm.program.class(vm.class_of(key)?);
    Ok(class.id == vm.session.known.string || !class.id.is_user() && Storage::of_box(&class.name).is_some())
}

/// Whether this is a string or a box whose value is not concrete.
pub fn is_symbolic(vm: &mut Vm, value: Value) -> Step<bool> {
    let key = vm.reference(value)?;
    Ok(match key {
        ObjId::NULL => false,
        _ if vm.class_of(key)? == vm.session.known.string => vm.concrete_units(key).is_none(),
        _ => is_plain(vm, key)? && !vm.slot(key, 0)?.is_concrete(),
    })
}

/// The map of a `HashMap`, or of one of its views or spliterators.
fn owner(vm: &mut Vm, object: Value) -> Step<ObjId> {
    let object = vm.reference(object)?;
    let name = &vm.program.class(vm.class_of(object)?).name;
    if !name.starts_with("java/util/HashMap$") && !name.starts_with("java/util/LinkedHashMap$") {
        return Ok(object);
    }
    vm.reference(vm.field(object, if name.ends_with("Spliterator") { "map" } else { "this$0" })?)
}

fn if_chained(vm: &mut Vm, object: Value, model: &str, args: &[Value]) -> Step<Reply> {
    let map = owner(vm, object)?;
    if attachment(vm, map)? == Value::NULL { Ok(Reply::Bytecode) } else { vm.java_model(model, args) }
}

/// `HashMap.hash` is static, but each of its callers is a method of the map or of a view.
fn hash(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let frame = *vm.state.thread.frames.last().ok_or_else(|| vm.ill_typed())?;
    let (map, key) = (owner(vm, vm.state.thread.registers[frame.base as usize])?, vm.reference(args[0])?);
    if attachment(vm, map)? == Value::NULL && is_plain(vm, key)? && !is_symbolic(vm, key.into())? {
        return Ok(Reply::Bytecode);
    }
    let name = &vm.program.method(frame.method).name;
    let inserts = !matches!(&**name, "getNode" | "remove" | "computeIfPresent");
    vm.tail_call("cupper/models/Maps.hash", &[map.into(), key.into(), inserts.into()])
}

/// For a method that visits the entries: first puts a chained map into its real order.
const ORDERED: Model = Rust(|vm, args| {
    let map = owner(vm, args[0])?;
    let chain = vm.reference(attachment(vm, map)?)?;
    if chain.is_null() || vm.pin(vm.field(chain, "sorted")?)? != 0 {
        return Ok(Reply::Bytecode);
    }
    vm.call_first("cupper/models/Maps.sort", &[map.into()])
});

/// A clone starts empty, and must not share the chain of its original.
fn unchain(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    super::bridge::attach(vm, &[args[0], Value::NULL]).map(|_| Reply::Bytecode)
}

fn guess_order(vm: &mut Vm, _: &[Value]) -> Step<Reply> {
    vm.guess("the order of a HashMap with many symbolic keys");
    Ok(Reply::Void)
}

/// For a look-up in a table that is not a `HashMap`.
const BY_EQUALITY: Model = Rust(|vm, args| {
    let table = vm.reference(args[0])?;
    if vm.class_of(table)? != vm.callee.class
        || vm.caller().is_some_and(|caller| vm.program.class(caller.class).name == "cupper/models/Maps")
        || !is_symbolic(vm, args[1])?
    {
        return Ok(Reply::Bytecode);
    }
    let model = if vm.program.method(vm.callee).name == "get" { "Maps.get" } else { "Maps.contains" };
    vm.java_model(model, args)
});
