//! `VarHandle`. The JDK's own implementation of `java.lang.invoke` is never booted.

use super::Model::{GivesUp, Java, Rust};
use super::memory::{self, Access, Place};
use super::system::SKIPPED;
use super::{NOTHING, Reply, Row};
use crate::program::descriptor::{self, Signature, Storage};
use crate::program::ir::{BinaryOp, Cond, Insn, Ty};
use crate::program::{ClassId, Flags};
use crate::vm::{ObjId, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/invoke/*.*", GivesUp(unusual)),
    ("java/lang/invoke/MethodHandles.<clinit>", SKIPPED),
    ("java/lang/invoke/MethodHandles$Lookup.<clinit>", SKIPPED),
    ("java/lang/invoke/VarHandle.<clinit>", SKIPPED),
    ("java/lang/invoke/MethodHandles.lookup()Ljava/lang/invoke/MethodHandles$Lookup;", Java("Handles.lookup")),
    ("java/lang/invoke/MethodHandles.privateLookupIn", Java("Handles.privateLookupIn")),
    ("java/lang/invoke/MethodHandles.arrayElementVarHandle", Java("Handles.ofElements")),
    ("java/lang/invoke/MethodHandles.byteArrayViewVarHandle", Java("Handles.ofBytes")),
    ("java/lang/invoke/MethodHandles$Lookup.lookupClass", super::BYTECODE),
    ("java/lang/invoke/MethodHandles$Lookup.findVarHandle", Java("Handles.ofField")),
    ("java/lang/invoke/MethodHandles$Lookup.findStaticVarHandle", Java("Handles.ofStaticField")),
    ("java/lang/invoke/MethodHandles$Lookup.ensureInitialized", Java("Handles.ensureInitialized")),
    ("java/lang/invoke/VarHandle.fullFence", NOTHING),
    ("java/lang/invoke/VarHandle.acquireFence", NOTHING),
    ("java/lang/invoke/VarHandle.releaseFence", NOTHING),
    ("java/lang/invoke/VarHandle.loadLoadFence", NOTHING),
    ("java/lang/invoke/VarHandle.storeStoreFence", NOTHING),
    ("java/lang/invoke/VarHandle.withInvokeExactBehavior", Rust(exact)),
    ("java/lang/invoke/VarHandle.*", Rust(access)),
    ("cupper/models/Handles.fieldIndex", Rust(field_index)),
];

/// As in `Handles.Target`.
const ELEMENTS: i32 = -1;
const BIG_ENDIAN_BYTES: i32 = -2;

pub fn unusual(vm: &Vm) -> Stop {
    Stop::unsupported(format!("this use of {}", vm.program.describe(vm.callee)))
}

/// The JDK's own calls have exact types.
fn exact(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.called_by_program() { Err(unusual(vm)) } else { super::reply(args[0]) }
}

/// The index of a class's own field of that name, type and kind, or -1.
fn field_index(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (class, name, ty) = (vm.mirrored(args[0])?, vm.concrete_str(args[1])?, vm.mirrored(args[2])?);
    let (ty, is_static) = (descriptor::of_class(&vm.program.class(ty).name), args[3] != Value::Int(0));
    let mut fields = vm.program.class(class).fields.iter();
    let index = fields.position(|field| field.name == name && field.descriptor == ty && field.is_static() == is_static);
    super::reply(index.map_or(-1, |index| index as i32))
}

/// The signature that the running call gave to its signature-polymorphic method.
fn site_signature<'a>(vm: &Vm<'a>) -> Option<Signature<'a>> {
    let frame = vm.state.thread.frames.last()?;
    match &vm.program.code(vm.program.method(frame.method)).ok()?.insns[frame.pc as usize] {
        Insn::Invoke(call) => Signature::parse(&call.descriptor),
        _ => None,
    }
}

/// Calls that would need boxing, or would fail for their types, are not followed.
fn access(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let method = vm.program.method(vm.callee);
    let access = Access::named(&method.name).filter(|_| !method.has_code());
    let (Some((access, order)), Some(site)) = (access, site_signature(vm)) else { return Err(unusual(vm)) };
    let handle = vm.non_null(args[0])?;
    let target = vm.non_null(super::bridge::attachment(vm, handle)?)?;
    let (holder, ty) = (vm.mirrored(vm.field(target, "holder")?)?, vm.mirrored(vm.field(target, "type")?)?);
    let storage = Storage::of_keyword(&vm.program.class(ty).name).unwrap_or(Storage::Ref);
    let index = vm.pin_int(vm.field(target, "index")?)?;
    let field = usize::try_from(index).ok().map(|index| &vm.program.class(holder).fields[index]);

    let coordinates = field.map_or(2, |field| usize::from(!field.is_static()));
    let result = if access == Access::CompareAndSet { Storage::Boolean } else { storage };
    let arithmetic = matches!(storage, Storage::Int | Storage::Long);
    let plain = matches!(access, Access::Get | Access::Set) && order.is_empty();
    if site.parameters.len() != coordinates + access.operands()
        || site.result.is_some_and(|wanted| access == Access::Set || Storage::of(wanted) != result)
        || site.parameters.iter().zip([Storage::Ref, Storage::Int]).take(coordinates).any(|(a, b)| Storage::of(a) != b)
        || matches!(access, Access::GetAnd(_)) && !arithmetic
        || access != Access::Get && field.is_some_and(|field| field.flags.has(Flags::FINAL))
        || index <= BIG_ENDIAN_BYTES && !plain
    {
        return Err(unusual(vm));
    }

    // The arguments are converted before anything is accessed.
    let mut operands = args[1 + coordinates..].to_vec();
    for (operand, given) in operands.iter_mut().zip(&site.parameters[coordinates..]) {
        match (Storage::of(given), storage) {
            (Storage::Ref, Storage::Ref) if vm.fits(*operand, ty)? => {}
            (Storage::Int, Storage::Long) => *operand = vm.convert(*operand, storage)?,
            (Storage::Byte | Storage::Char | Storage::Short, Storage::Int) => {}
            (given, _) if given == storage && given != Storage::Ref => {}
            _ => return Err(unusual(vm)),
        }
    }
    let (place, ty) = match field {
        Some(field) if field.is_static() => (Place::Field(vm.initialised(holder)?, field.slot as usize), ty),
        Some(field) => (Place::Field(instance(vm, args[1], holder)?, field.slot as usize), ty),
        None => element(vm, holder, index, storage, args[1], args[2])?,
    };
    // An array may hold less than the handle's type.
    for &operand in operands.iter().filter(|_| storage == Storage::Ref) {
        if !vm.fits(operand, ty)? {
            return Err(unusual(vm));
        }
    }
    // The site casts a reference that it gets back; the JDK's own casts do not fail.
    if let (Some(wanted), Storage::Ref, true) = (site.result, result, vm.called_by_program())
        && let Reply::Value(old) = Access::Get.apply(vm, place, storage, &[])?
        && !vm.fits(old, vm.program.load(descriptor::class_name(wanted))?)?
    {
        return Err(unusual(vm));
    }
    access.apply(vm, place, storage, &operands)
}

fn instance(vm: &mut Vm, value: Value, class: ClassId) -> Step<ObjId> {
    let object = vm.non_null(value)?;
    if vm.fits(object.into(), class)? { Ok(object) } else { Err(vm.throw_unworded("java/lang/ClassCastException")) }
}

/// A place in an array, and the class of that array's elements.
fn element(
    vm: &mut Vm,
    holder: ClassId,
    kind: i32,
    storage: Storage,
    array: Value,
    index: Value,
) -> Step<(Place, ClassId)> {
    let array = instance(vm, array, holder)?;
    let size = if kind == ELEMENTS { 1 } else { memory::size_of(storage) };
    let last = vm.binary(BinaryOp::Sub, Ty::Int, vm.array(array)?.length, Value::Int(size))?;
    if !(vm.test(Cond::Ge, Ty::Int, index, Value::Int(0), false)? && vm.test(Cond::Le, Ty::Int, index, last, false)?) {
        // A view of bytes throws its superclass, unless this JDK's code for views names a maker of exceptions.
        let views = vm.program.class(vm.program.load("java/lang/invoke/VarHandleByteArrayAsInts$ArrayHandle")?);
        let exact = kind == ELEMENTS || views.file.has_any_name(&["OOBEF", "AIOOBE_FORMATTER"]);
        let class = if exact { "ArrayIndexOutOfBoundsException" } else { "IndexOutOfBoundsException" };
        return Err(vm.throw_unworded(&format!("java/lang/{class}")));
    }
    let place = match kind {
        ELEMENTS => Place::Element(array, index),
        _ => Place::Bytes { array, first: index, big_endian: kind == BIG_ENDIAN_BYTES },
    };
    Ok((place, vm.element_type(vm.class_of(array)?)?.0))
}
