//! The natives of `java.lang.Class` that describe a class.

use super::Model::Rust;
use super::{Reply, Row, reply, reply_term};
use crate::program::{Class, Shape};
use crate::vm::{ObjId, Step, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/Class.getPrimitiveClass", Rust(primitive)),
    ("java/lang/Class.desiredAssertionStatus", Rust(|vm, args| reply(this(vm, args)?.id.is_user()))),
    ("java/lang/Class.initClassName", Rust(name)),
    ("java/lang/Class.isInterface", Rust(|vm, args| reply(this(vm, args)?.is_interface()))),
    ("java/lang/Class.isArray", Rust(|vm, args| reply(matches!(this(vm, args)?.shape, Shape::Array { .. })))),
    ("java/lang/Class.isPrimitive", Rust(|vm, args| reply(this(vm, args)?.shape == Shape::Primitive))),
    ("java/lang/Class.getModifiers", Rust(modifiers)),
    ("java/lang/Class.getSuperclass", Rust(superclass)),
    ("java/lang/Class.isInstance", Rust(is_instance)),
    ("java/lang/Class.isAssignableFrom", Rust(is_assignable_from)),
    ("java/lang/reflect/Array.newArray", Rust(new_array)),
];

fn this<'a>(vm: &mut Vm<'a>, args: &[Value]) -> Step<&'a Class> {
    Ok(vm.program.class(vm.mirrored(args[0])?))
}

fn primitive(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = vm.program.load(&vm.concrete_str(args[0])?)?;
    reply(vm.mirror(class)?)
}

fn name(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let name = this(vm, args)?.binary_name();
    reply(vm.literal(&name.encode_utf16().collect())?)
}

fn modifiers(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = this(vm, args)?;
    reply(vm.modifiers(class.id))
}

fn superclass(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = this(vm, args)?;
    reply(class.superclass.filter(|_| !class.is_interface()).map_or(Ok(ObjId::NULL), |parent| vm.mirror(parent))?)
}

fn is_instance(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = this(vm, args)?;
    let is_instance = vm.is_instance(args[1], class.id, false)?;
    reply_term(vm, is_instance)
}

fn is_assignable_from(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (parent, class) = (vm.mirrored(args[0])?, vm.mirrored(args[1])?);
    reply(vm.program.is_subtype(class, parent))
}

fn new_array(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    use crate::program::ir::{Cond, Ty};
    let element = this(vm, args)?;
    if vm.test(Cond::Lt, Ty::Int, args[1], Value::Int(0), false)? {
        return Err(vm.throw_unworded("java/lang/NegativeArraySizeException"));
    }
    if element.name == "void" {
        return Err(vm.throw("java/lang/IllegalArgumentException", None));
    }
    reply(vm.new_array(vm.program.array_of(element.id)?, &args[1..])?)
}
