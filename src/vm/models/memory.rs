//! `Unsafe`: fields and array elements reached by offset. A block of memory outside the heap is a `byte[]`.

use super::Model::{Java, Rust};
use super::{NOTHING, Reply, Row, reply};
use crate::program::descriptor::Storage;
use crate::program::ir::{BinaryOp, Cond, Ty};
use crate::program::{Flags, Shape};
use crate::vm::{Body, Init, ObjId, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("jdk/internal/misc/UnsafeConstants.<clinit>", Java("Boot.describeMachine")),
    ("jdk/internal/misc/Unsafe.*", Rust(by_name)),
    ("jdk/internal/misc/Unsafe.arrayBaseOffset0", Rust(|_, _| reply(BASE as i32))),
    ("jdk/internal/misc/Unsafe.arrayIndexScale0", Rust(index_scale)),
    ("jdk/internal/misc/Unsafe.objectFieldOffset0", Rust(reflected_offset)),
    ("jdk/internal/misc/Unsafe.objectFieldOffset1", Rust(named_offset)),
    ("jdk/internal/misc/Unsafe.staticFieldOffset0", Rust(reflected_offset)),
    ("jdk/internal/misc/Unsafe.staticFieldBase0", Rust(static_base)),
    ("jdk/internal/misc/Unsafe.ensureClassInitialized0", Rust(|vm, args| initialise(vm, &args[1..]))),
    ("jdk/internal/misc/Unsafe.allocateInstance", Rust(allocate)),
    ("jdk/internal/misc/Unsafe.allocateUninitializedArray0", Rust(|vm, args| super::class::new_array(vm, &args[1..]))),
    ("jdk/internal/misc/Unsafe.copyMemory0", Rust(copy)),
    ("jdk/internal/misc/Unsafe.copySwapMemory0", Rust(copy)),
    ("jdk/internal/misc/Unsafe.fullFence", NOTHING),
    ("jdk/internal/misc/Unsafe.loadFence", NOTHING),
    ("jdk/internal/misc/Unsafe.storeFence", NOTHING),
    ("jdk/internal/access/SharedSecrets.ensureClassInitialized", Rust(initialise)),
    ("jdk/internal/util/ArraysSupport.vectorizedMismatch", Rust(mismatch)),
    ("jdk/internal/misc/Unsafe.allocateMemory0", Java("Memory.allocate")),
    ("jdk/internal/misc/Unsafe.freeMemory0", Java("Memory.free")),
    ("jdk/internal/misc/Unsafe.setMemory0", Java("Memory.fill")),
    ("java/nio/Bits.reserveMemory", NOTHING),
    ("sun/misc/Unsafe.beforeMemoryAccess", NOTHING),
];

/// The offset of an array's first element, and of an object's first slot.
const BASE: i64 = 16;
const SLOT_BYTES: i64 = 8;

/// Where a variable is.
#[derive(Clone, Copy)]
pub enum Place {
    Field(ObjId, usize),
    Element(ObjId, Value),
    /// Consecutive elements of a `byte[]`.
    Bytes {
        array: ObjId,
        first: Value,
        big_endian: bool,
    },
}

/// Every memory order but the plain one is taken as volatile, and a weak compare-and-set does not fail without cause.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Get,
    Set,
    CompareAndSet,
    CompareAndExchange,
    GetAndSet,
    GetAnd(BinaryOp),
}

impl Access {
    /// The access that a method of `Unsafe` or `VarHandle` makes, and the rest of its name.
    pub fn named(name: &str) -> Option<(Self, &str)> {
        const PREFIXES: [(&str, Access); 11] = [
            ("getAndSet", Access::GetAndSet),
            ("getAndAdd", Access::GetAnd(BinaryOp::Add)),
            ("getAndBitwiseOr", Access::GetAnd(BinaryOp::Or)),
            ("getAndBitwiseAnd", Access::GetAnd(BinaryOp::And)),
            ("getAndBitwiseXor", Access::GetAnd(BinaryOp::Xor)),
            ("get", Access::Get),
            ("put", Access::Set),
            ("set", Access::Set),
            ("compareAndSet", Access::CompareAndSet),
            ("weakCompareAndSet", Access::CompareAndSet),
            ("compareAndExchange", Access::CompareAndExchange),
        ];
        PREFIXES.iter().find_map(|&(prefix, access)| Some((access, name.strip_prefix(prefix)?)))
    }

    pub fn operands(self) -> usize {
        match self {
            Self::Get => 0,
            Self::CompareAndSet | Self::CompareAndExchange => 2,
            _ => 1,
        }
    }

    /// Tells the other threads, if there are any.
    fn log(self, vm: &mut Vm, place: Place, is_write: bool) -> Step<()> {
        const ORDERS: [&str; 4] = ["Volatile", "Acquire", "Release", "Opaque"];
        const WEAK: [&str; 5] = ["Acquire", "Release", "Opaque", "Plain", "lazySet"];
        if !vm.has_threads() {
            return Ok(());
        }
        let ends_with_any =
            |method, words: &[&str]| words.iter().any(|it| vm.program.method(method).name.ends_with(it));
        let (call, is_atomic) = (vm.program_call(), !matches!(self, Self::Get | Self::Set));
        let is_declared_volatile = |object, slot| {
            let class = vm.class_of(object).ok()?;
            let is_static = vm.state.init(class) == Init::Begun(object);
            let field = vm.program.find_field(class, &|it| it.slot as usize == slot && it.is_static() == is_static)?;
            Some(field.flags.has(Flags::VOLATILE) && vm.program.class(call.class).name == "java/lang/reflect/Field")
        };
        let is_volatile = is_atomic
            || ends_with_any(vm.callee, &ORDERS)
            || matches!(place, Place::Field(object, slot) if is_declared_volatile(object, slot) == Some(true));
        if ends_with_any(call, &WEAK) && !vm.program.method(call).name.starts_with("try") {
            vm.guess("the effect of a memory order that is weaker than volatile");
        }
        match place {
            Place::Field(object, slot) => vm.access_for_caller(object, Value::Int(slot as i32), is_write, is_volatile),
            Place::Element(array, index) | Place::Bytes { array, first: index, .. } => {
                vm.access_for_caller(array, index, is_write, is_volatile)
            }
        }
    }

    pub fn apply(self, vm: &mut Vm, place: Place, storage: Storage, operands: &[Value]) -> Step<Reply> {
        self.log(vm, place, self == Self::Set)?;
        let old = if self == Self::Set { Value::Unset } else { read(vm, place, storage)? };
        let new = match self {
            Self::Get => None,
            Self::Set | Self::GetAndSet => Some(operands[0]),
            Self::GetAnd(op) => Some(vm.binary(op, storage.ty(), old, operands[0])?),
            Self::CompareAndSet | Self::CompareAndExchange => {
                let (found, expected) = (bits(vm, old, storage)?, bits(vm, operands[0], storage)?);
                vm.test(Cond::Eq, integral(storage).ty(), found, expected, false)?.then_some(operands[1])
            }
        };
        if let Some(new) = new {
            let new = vm.narrow(new, storage)?;
            (self != Self::Set).then(|| self.log(vm, place, true)).transpose()?;
            write(vm, place, storage, new)?;
        }
        match self {
            Self::Set => Ok(Reply::Void),
            Self::CompareAndSet => reply(new.is_some()),
            _ => reply(old),
        }
    }
}

pub fn size_of(storage: Storage) -> i32 {
    match storage {
        Storage::Boolean | Storage::Byte => 1,
        Storage::Char | Storage::Short => 2,
        Storage::Int | Storage::Float | Storage::Ref => 4,
        Storage::Long | Storage::Double => 8,
    }
}

fn integral(storage: Storage) -> Storage {
    match storage {
        Storage::Float => Storage::Int,
        Storage::Double => Storage::Long,
        other => other,
    }
}

/// A float as its raw bits; anything else as it is.
fn bits(vm: &mut Vm, value: Value, storage: Storage) -> Step<Value> {
    Ok(match value {
        Value::Float(value) => Value::Int(value.to_bits() as i32),
        Value::Double(value) => Value::Long(value.to_bits() as i64),
        Value::Sym(term) if integral(storage) != storage => {
            let (is_nan, bits) = (vm.terms.is_nan(term), vm.terms.float_to_bits(term));
            if vm.choose(is_nan)? {
                vm.guess("the raw bits of a NaN");
            }
            vm.value(bits)
        }
        other => other,
    })
}

fn from_bits(vm: &mut Vm, value: Value, storage: Storage) -> Step<Value> {
    Ok(match (value, storage) {
        (Value::Int(bits), Storage::Float) => Value::Float(f32::from_bits(bits as u32)),
        (Value::Long(bits), Storage::Double) => Value::Double(f64::from_bits(bits as u64)),
        (Value::Sym(bits), Storage::Float | Storage::Double) => {
            let number = vm.terms.float_from_bits(bits);
            vm.value(number)
        }
        _ => vm.narrow(value, storage)?,
    })
}

/// The bytes of a primitive, lowest first.
fn split(vm: &mut Vm, value: Value, storage: Storage) -> Step<Vec<Value>> {
    let value = bits(vm, value, storage)?;
    let byte = |index: i32| match value {
        Value::Int(value) => Ok(Value::Int(((value >> (8 * index)) as i8).into())),
        Value::Long(value) => Ok(Value::Int(((value >> (8 * index)) as i8).into())),
        _ => {
            let whole = vm.term(value)?;
            let byte = vm.terms.extract(whole, 8 * index as u8, 8);
            let byte = vm.terms.sign_extend(byte, 32);
            Ok(vm.value(byte))
        }
    };
    (0..size_of(storage)).map(byte).collect()
}

fn join(vm: &mut Vm, bytes: &[Value], storage: Storage) -> Step<Value> {
    let concrete = bytes.iter().rev().try_fold(0_i64, |high, byte| match *byte {
        Value::Int(byte) => Some(high << 8 | i64::from(byte as u8)),
        _ => None,
    });
    let whole = match concrete {
        Some(whole) if bytes.len() == 8 => Value::Long(whole),
        Some(whole) => Value::Int(whole as i32),
        None => {
            let mut whole = None;
            for &byte in bytes {
                let byte = vm.term(byte)?;
                let byte = vm.terms.extract(byte, 0, 8);
                whole = Some(whole.map_or(byte, |low| vm.terms.concat(byte, low)));
            }
            let whole = whole.ok_or_else(|| vm.ill_typed())?;
            let whole = if bytes.len() < 4 { vm.terms.zero_extend(whole, 32) } else { whole };
            vm.value(whole)
        }
    };
    from_bits(vm, whole, storage)
}

/// The indices of a value's bytes, lowest byte first.
fn byte_indices(vm: &mut Vm, first: Value, storage: Storage, big_endian: bool) -> Step<Vec<Value>> {
    let size = size_of(storage);
    let offsets = (0..size).map(|index| if big_endian { size - 1 - index } else { index });
    offsets.map(|offset| vm.binary(BinaryOp::Add, Ty::Int, first, Value::Int(offset))).collect()
}

fn read(vm: &mut Vm, place: Place, storage: Storage) -> Step<Value> {
    match place {
        Place::Field(object, slot) => match vm.slot(object, slot)? {
            Value::Text(text) => super::reveal_text(vm, object, slot, text),
            value => Ok(value),
        },
        Place::Element(array, index) => match (vm.load(array, index)?, vm.storage(array)?) {
            (value, stored) if stored == storage => Ok(value),
            (value, stored) => bits(vm, value, stored).and_then(|bits| from_bits(vm, bits, storage)),
        },
        Place::Bytes { array, first, big_endian } => {
            let indices = byte_indices(vm, first, storage, big_endian)?;
            let bytes = indices.into_iter().map(|index| vm.load(array, index)).collect::<Step<Vec<_>>>()?;
            join(vm, &bytes, storage)
        }
    }
}

fn write(vm: &mut Vm, place: Place, storage: Storage, value: Value) -> Step<()> {
    match place {
        Place::Field(object, slot) => vm.set_slot(object, slot, value),
        Place::Element(array, index) if vm.storage(array)? == storage => vm.store(array, index, value),
        Place::Element(array, index) => {
            let (bits, stored) = (bits(vm, value, storage)?, vm.storage(array)?);
            let value = from_bits(vm, bits, stored)?;
            vm.store(array, index, value)
        }
        Place::Bytes { array, first, big_endian } => {
            let (indices, bytes) = (byte_indices(vm, first, storage, big_endian)?, split(vm, value, storage)?);
            indices.into_iter().zip(bytes).try_for_each(|(index, byte)| vm.store(array, index, byte))
        }
    }
}

fn undefined() -> Stop {
    Stop::unsupported("an access through Unsafe that leaves its field, array or block")
}

/// The object and offset that an access means. The upper half of an address is the place of its block in `Memory`.
fn address(vm: &mut Vm, base: Value, offset: Value) -> Step<(ObjId, Value)> {
    let base = vm.reference(base)?;
    if !base.is_null() {
        return Ok((base, offset));
    }
    let (statics, slot) = vm.static_field("cupper/models/Memory", "blocks")?;
    let blocks = vm.reference(vm.slot(statics, slot)?)?;
    let place = vm.binary(BinaryOp::Ushr, Ty::Long, offset, Value::Int(32))?;
    let place = vm.pin(place)?;
    let block = vm.elements(blocks)?.get(place as usize).copied().ok_or_else(undefined)?;
    let block = Some(vm.reference(block)?).filter(|block| !block.is_null()).ok_or_else(undefined)?;
    Ok((block, vm.binary(BinaryOp::Add, Ty::Long, offset, Value::Long(BASE - (place << 32)))?))
}

/// The JDK checks its own accesses, but not those that it makes for the program.
fn is_unchecked(vm: &Vm) -> bool {
    vm.state
        .thread
        .frames
        .iter()
        .rev()
        .take(4)
        .any(|frame| vm.program.class(frame.method.class).name == "sun/misc/Unsafe")
}

fn check_access(vm: &mut Vm, base: ObjId, offset: Value, storage: Storage) -> Step<()> {
    let fits = if let Body::Fields(fields) = &vm.object(base)?.body {
        let (class, count) = (vm.program.class(vm.class_of(base)?), fields.len());
        let slots =
            if vm.state.init(class.id) == Init::Begun(base) { &class.static_slots } else { &class.instance_slots };
        let at = vm.pin(offset)? - BASE;
        at % SLOT_BYTES == 0 && slots[..count.min(slots.len())].get((at / SLOT_BYTES) as usize) == Some(&storage)
    } else {
        let (stored, length) = (vm.storage(base)?, vm.convert(vm.array(base)?.length, Storage::Long)?);
        let (at, unit) = (vm.pin(offset)? - BASE, i64::from(size_of(stored)));
        let needed = Value::Long((at + i64::from(size_of(storage)) + unit - 1) / unit);
        let is_aligned = at >= 0 && at % unit == 0 && (stored == Storage::Ref) == (storage == Storage::Ref);
        is_aligned && vm.test(Cond::Le, Ty::Long, needed, length, false)?
    };
    if fits { Ok(()) } else { Err(undefined()) }
}

fn locate(vm: &mut Vm, base: Value, offset: Value, storage: Storage, big_endian: bool) -> Step<Place> {
    let (base, offset) = address(vm, base, offset)?;
    if is_unchecked(vm) {
        check_access(vm, base, offset, storage)?;
    }
    if let Body::Fields(_) = vm.object(base)?.body {
        return Ok(Place::Field(base, ((vm.pin(offset)? - BASE) / SLOT_BYTES) as usize));
    }
    let stored = vm.storage(base)?;
    let index = vm.binary(BinaryOp::Sub, Ty::Long, offset, Value::Long(BASE))?;
    let index = vm.binary(BinaryOp::Shr, Ty::Long, index, Value::Int(size_of(stored).ilog2() as i32))?;
    let index = vm.convert(index, Storage::Int)?;
    match stored {
        _ if size_of(stored) == size_of(storage) && !big_endian => Ok(Place::Element(base, index)),
        Storage::Byte => Ok(Place::Bytes { array: base, first: index, big_endian }),
        _ => Err(Stop::unsupported("reading an array as one of another type")),
    }
}

/// `getInt`, `putLongUnaligned`, `compareAndSetReference` and the rest of their family.
fn by_name(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let method = vm.program.method(vm.callee);
    let access = Access::named(&method.name)
        .filter(|(_, rest)| !["Address", "Memory", "Parts"].iter().any(|word| rest.contains(word)));
    let (Some((access, _)), Some(rest)) = (access, method.descriptor.strip_prefix("(Ljava/lang/Object;J")) else {
        return Ok(Reply::Bytecode);
    };
    let storage = Storage::of(if access == Access::Get { &rest[rest.len() - 1..] } else { &rest[..1] });
    let big_endian = match args.get(3 + access.operands()) {
        Some(&flag) => vm.pin(flag)? != 0,
        None => false,
    };
    let place = locate(vm, args[1], args[2], storage, big_endian)?;
    access.apply(vm, place, storage, &args[3..])
}

fn index_scale(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = vm.mirrored(args[1])?;
    reply(size_of(vm.element_type(class)?.1))
}

fn reflected_offset(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    reply(BASE + SLOT_BYTES * i64::from(super::members::field_of(vm, args[1])?.slot))
}

fn named_offset(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (class, name) = (vm.mirrored(args[1])?, vm.concrete_str(args[2])?);
    reply(BASE + SLOT_BYTES * vm.slot_named(class, &name)? as i64)
}

fn static_base(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = super::members::field_of(vm, args[1])?.id.class;
    reply(vm.initialised(class)?)
}

pub fn initialise(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = vm.mirrored(args[0])?;
    vm.initialised(class).map(|_| Reply::Void)
}

/// The class is the last argument.
pub fn allocate(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = vm.mirrored(args[args.len() - 1])?;
    vm.initialised(class)?;
    reply(vm.allocate(class))
}

/// An array, how its elements are stored, and the index of the one at an offset.
fn element_at(vm: &mut Vm, base: Value, offset: Value) -> Step<(ObjId, Storage, i32)> {
    let (array, offset) = address(vm, base, offset)?;
    let storage = vm.storage(array)?;
    Ok((array, storage, ((vm.pin(offset)? - BASE) / i64::from(size_of(storage))) as i32))
}

/// A last argument, if there is one, is the size of the units whose bytes are reversed.
fn copy(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if is_unchecked(vm) {
        return Err(Stop::unsupported("sun.misc.Unsafe.copyMemory"));
    }
    let ((from, source, from_at), (to, target, to_at)) =
        (element_at(vm, args[1], args[2])?, element_at(vm, args[3], args[4])?);
    let (count, unit) = (vm.pin(args[5])? as i32 / size_of(source), args.get(6).map_or(Ok(1), |&unit| vm.pin(unit))?);
    if source == target && unit == 1 {
        return vm.copy((from, from_at.into()), (to, to_at.into()), count.into()).map(|()| Reply::Void);
    }
    let mut bytes = Vec::new();
    for index in from_at..from_at + count {
        let element = vm.load(from, index.into())?;
        bytes.extend(split(vm, element, source)?);
    }
    bytes.chunks_mut(unit as usize).for_each(<[Value]>::reverse);
    for (bytes, index) in bytes.chunks(size_of(target) as usize).zip(to_at..) {
        let element = join(vm, bytes, target)?;
        vm.store(to, index.into(), element)?;
    }
    Ok(Reply::Void)
}

/// The index of the first difference, or the complement of how many elements at the end the caller must still compare.
/// Callers expect none to be left of eight-byte elements; the bytecode compares those one at a time.
fn mismatch(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let &[a, a_offset, b, b_offset, length, Value::Int(scale)] = args else { return Err(vm.ill_typed()) };
    let mut same = 0;
    if let (Value::Ref(a), Value::Ref(b), Value::Long(a_at), Value::Long(b_at), Value::Int(length)) =
        (a, b, a_offset, b_offset, length)
        && vm.class_of(a)? == vm.class_of(b)?
        && matches!(vm.program.class(vm.class_of(a)?).shape, Shape::Array { storage, .. } if size_of(storage) == 1 << scale)
    {
        let tail =
            |array, at: i64| vm.array(array).map(|array| array.known.iter().skip(((at - BASE) >> scale) as usize));
        same = tail(a, a_at)?.zip(tail(b, b_at)?).take(length as usize).take_while(|(a, b)| a == b).count() as i32;
    }
    if scale == 3 && length != Value::Int(same) {
        return Ok(Reply::Bytecode);
    }
    reply(vm.binary(BinaryOp::Sub, Ty::Int, Value::Int(same - 1), length)?)
}
