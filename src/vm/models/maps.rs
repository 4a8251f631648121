//! Hash tables with symbolic keys. These rows pick out the calls that `Maps.java` must handle; the rest run as they are.

use super::Model::Rust;
use super::bridge::attachment;
use super::{Model, Reply, Row};
use crate::program::descriptor::Storage;
use crate::vm::{Frame, ObjId, Step, Stop, Value, Vm};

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
    ("java/util/HashMap.containsValue", Rust(contains_value)),
    ("java/util/HashMap$HashMapSpliterator.getFence", Rust(traverse)),
    ("java/util/HashMap$KeySpliterator.forEachRemaining", Rust(traverse)),
    ("java/util/HashMap$ValueSpliterator.forEachRemaining", Rust(traverse)),
    ("java/util/HashMap$EntrySpliterator.forEachRemaining", Rust(traverse)),
    ("java/util/HashMap$KeySpliterator.trySplit", Rust(split)),
    ("java/util/HashMap$ValueSpliterator.trySplit", Rust(split)),
    ("java/util/HashMap$EntrySpliterator.trySplit", Rust(split)),
    ("java/util/HashMap.newNode", Rust(|vm, args| change(vm, args[0], Order::Lost))),
    ("java/util/HashMap.resize", Rust(|vm, args| change(vm, args[0], Order::Lost))),
    ("java/util/HashMap.removeNode", Rust(|vm, args| change(vm, args[0], Order::Kept))),
    ("java/util/HashMap.clear", Rust(|vm, args| change(vm, args[0], Order::Kept))),
    ("java/util/HashMap.reinitialize", Rust(forget_chain)),
    (
        "cupper/models/Maps.isPlain",
        Rust(|vm, args| super::reply(vm.reference(args[0]).and_then(|key| is_plain(vm, key))?)),
    ),
    ("cupper/models/Maps.isReentered", Rust(|vm, args| super::reply(is_reentered(vm, args[0])?))),
    ("cupper/models/Maps.guess", Rust(guess)),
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

const ORDERED: Model = Rust(ordered);

/// For a method that visits the entries: first puts a chained map into its real order.
fn ordered(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let map = owner(vm, args[0])?;
    let chain = vm.reference(attachment(vm, map)?)?;
    if chain.is_null() || vm.pin(vm.field(chain, "sorted")?)? != 0 {
        return Ok(Reply::Bytecode);
    }
    vm.call_first("cupper/models/Maps.sort", &[map.into()])
}

/// Only a value with an `equals` of its own can tell the order.
fn contains_value(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let map = vm.reference(args[0])?;
    if attachment(vm, map)? == Value::NULL {
        return Ok(Reply::Bytecode);
    }
    let value = vm.reference(args[1])?;
    if is_plain(vm, value)? { Ok(Reply::Bytecode) } else { ordered(vm, args) }
}

/// A spliterator's position is a bucket. It keeps the chain that it began in, and cannot go on in other buckets.
fn traverse(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (spliterator, map) = (vm.reference(args[0])?, owner(vm, args[0])?);
    let (chain, began_in) = (attachment(vm, map)?, attachment(vm, spliterator)?);
    if chain == Value::NULL && began_in == Value::NULL {
        return Ok(Reply::Bytecode);
    }
    let table = vm.reference(vm.field(map, "table")?)?;
    let buckets = if table.is_null() { 0.into() } else { vm.array(table)?.length };
    let is_unmoved = vm.field(spliterator, "index")? == 0.into()
        && vm.field(spliterator, "current")? == Value::NULL
        && [(-1).into(), buckets].contains(&vm.field(spliterator, "fence")?);
    let reply = ordered(vm, args)?;
    if is_unmoved {
        super::bridge::attach(vm, &[args[0], chain])?;
    } else if chain != began_in || vm.field(spliterator, "expectedModCount")? != vm.field(map, "modCount")? {
        vm.guess(BUCKETS);
    }
    Ok(reply)
}

/// The halves of a spliterator are halves of the buckets.
fn split(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let map = owner(vm, args[0])?;
    if attachment(vm, map)? == Value::NULL {
        return Ok(Reply::Bytecode);
    }
    vm.call_first("cupper/models/Maps.unchain", &[map.into()])
}

/// Whether a change leaves a chain in the order of its real buckets.
#[derive(PartialEq)]
enum Order {
    Kept,
    Lost,
}

/// What a traversal sees of a change that its own callback makes depends on the buckets.
fn change(vm: &mut Vm, map: Value, order: Order) -> Step<Reply> {
    let id = vm.reference(map)?;
    let chain = vm.reference(attachment(vm, id)?)?;
    if !chain.is_null() {
        if is_reentered(vm, map)? {
            vm.guess(BUCKETS);
        }
        if order == Order::Lost {
            vm.set_field(chain, "sorted", false)?;
        }
    }
    Ok(Reply::Bytecode)
}

/// Whether, beneath the running call of a map, there is another call of it that is waiting for a callback.
fn is_reentered(vm: &mut Vm, map: Value) -> Step<bool> {
    vm.session.need_whole_stack()?;
    let (program, map) = (vm.program, vm.reference(map)?);
    let is_in = |frame: &Frame, prefix: &str| program.class(frame.method.class).name.starts_with(prefix);
    let frames = vm.state.thread.frames.iter().rev().skip_while(|frame| {
        ["cupper/models/Maps", "java/util/HashMap", "java/util/LinkedHashMap"].iter().any(|prefix| is_in(frame, prefix))
    });
    let waiting = frames.filter(|frame| is_in(frame, "java/util/HashMap") && !program.method(frame.method).is_static());
    let receivers: Vec<_> = waiting.map(|frame| vm.state.thread.registers[frame.base as usize]).collect();
    for receiver in receivers {
        match receiver {
            // A merge forgets a receiver that is of no more use.
            Value::Unset => return Ok(true),
            _ => match owner(vm, receiver) {
                Ok(owner) if owner == map => return Ok(true),
                // A node does not know its map, but was called by it.
                Ok(_) | Err(Stop::Gap(_)) => {}
                Err(stop) => return Err(stop),
            },
        }
    }
    Ok(false)
}

/// A clone starts empty, and must not share the chain of its original.
fn forget_chain(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    super::bridge::attach(vm, &[args[0], Value::NULL]).map(|_| Reply::Bytecode)
}

const BUCKETS: &str = "the order of the buckets of a HashMap with symbolic keys";

fn guess(vm: &mut Vm, _: &[Value]) -> Step<Reply> {
    vm.guess(BUCKETS);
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
