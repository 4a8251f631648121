//! Annotations and dynamic proxies. The JDK's own parser reads the bytes of the class file, and makes a proxy of each.

use super::Model::{GivesUp, Java, JavaIn, Rust};
use super::class::{text, this};
use super::system::SKIPPED;
use super::{Reply, Row, members, reply};
use crate::program::{Attribute, Class, Constant};
use crate::vm::{ObjId, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/Class.getRawAnnotations", Rust(|vm, args| of_class(vm, args, "RuntimeVisibleAnnotations"))),
    ("java/lang/Class.getRawTypeAnnotations", Rust(|vm, args| of_class(vm, args, TYPE_ANNOTATIONS))),
    ("java/lang/reflect/Executable.getTypeAnnotationBytes0", Rust(of_types)),
    ("java/lang/reflect/Field.getTypeAnnotationBytes0", Rust(of_types)),
    ("java/lang/reflect/Executable.getParameters0", Rust(parameters)),
    ("java/lang/Class.getConstantPool", Java("Proxies.constantPool")),
    ("jdk/internal/reflect/ConstantPool.getUTF8At0", Rust(utf8)),
    ("jdk/internal/reflect/ConstantPool.getIntAt0", Rust(number)),
    ("jdk/internal/reflect/ConstantPool.getLongAt0", Rust(number)),
    ("jdk/internal/reflect/ConstantPool.getFloatAt0", Rust(number)),
    ("jdk/internal/reflect/ConstantPool.getDoubleAt0", Rust(number)),
    ("java/lang/reflect/Proxy.<clinit>", SKIPPED),
    ("java/lang/reflect/Proxy.*", JavaIn("Proxies")),
    ("java/lang/reflect/Proxy.invokeDefault", GivesUp(|_| Stop::unsupported("InvocationHandler.invokeDefault"))),
    ("java/lang/reflect/Proxy.getProxyClass", GivesUp(|_| Stop::unsupported("Proxy.getProxyClass"))),
    ("cupper/models/Proxies.allocate", Rust(allocate_proxy)),
    ("cupper/models/Proxies.method", Rust(method)),
    ("cupper/models/Proxies.isMade", Rust(|vm, args| reply(this(vm, args)?.hidden))),
];

const TYPE_ANNOTATIONS: &str = "RuntimeVisibleTypeAnnotations";

/// The content of an attribute as a `byte[]`, or null.
pub fn raw(vm: &mut Vm, class: &Class, attributes: &[Attribute], name: &str) -> Value {
    class.file.attribute_in(attributes, name).map_or(ObjId::NULL, |content| vm.new_bytes(content.rest())).into()
}

fn of_class(vm: &mut Vm, args: &[Value], name: &str) -> Step<Reply> {
    let content = this(vm, args)?.file.attribute(name);
    reply(content.map_or(ObjId::NULL, |content| vm.new_bytes(content.rest())))
}

fn of_types(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (class, index) = members::declared(vm, args[0])?;
    let is_field = vm.program.class(vm.callee.class).name == "java/lang/reflect/Field";
    let attributes = if is_field { &class.fields[index].attributes } else { &class.methods[index].attributes };
    reply(raw(vm, class, attributes, TYPE_ANNOTATIONS))
}

/// From the `MethodParameters` attribute, or null.
fn parameters(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let parameter = vm.program.load("java/lang/reflect/Parameter")?;
    vm.initialised(parameter)?;
    let (class, index) = members::declared(vm, args[0])?;
    let content = class.file.attribute_in(&class.methods[index].attributes, "MethodParameters");
    let Some((_count, rows)) = content.and_then(|content| content.rest().split_first()) else {
        return reply(Value::NULL);
    };
    let make = |(row, index): (&[u8], i32)| {
        let name = text(vm, class.file.name(u16::from_be_bytes([row[0], row[1]])).ok());
        let (modifiers, made) = (i32::from(u16::from_be_bytes([row[2], row[3]])), vm.allocate(parameter));
        let fields =
            [("name", name), ("modifiers", modifiers.into()), ("executable", args[0]), ("index", index.into())];
        fields.into_iter().try_for_each(|(field, value)| vm.set_field(made, field, value)).map(|()| made.into())
    };
    let made = rows.chunks_exact(4).zip(0..).map(make).collect::<Step<_>>()?;
    reply(vm.array_from(vm.program.array_of(parameter)?, made))
}

fn utf8(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (class, index) = (this(vm, &args[1..])?, vm.pin(args[2])? as u16);
    let units = class.file.units(index).map_err(|_| vm.ill_typed())?;
    let string = vm.new_string(&units);
    vm.set_pooling(string, super::Pooling::Maybe);
    reply(string)
}

fn number(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (class, index) = (this(vm, &args[1..])?, vm.pin(args[2])? as u16);
    reply(match class.file.constant(index) {
        Ok(Constant::Int(value)) => Value::Int(value),
        Ok(Constant::Long(value)) => Value::Long(value),
        Ok(Constant::Float(value)) => Value::Float(value),
        Ok(Constant::Double(value)) => Value::Double(value),
        _ => return Err(vm.ill_typed()),
    })
}

fn allocate_proxy(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let mirrors = vm.non_null(args[0]).and_then(|array| vm.elements(array))?;
    let interfaces = mirrors.into_iter().map(|mirror| vm.mirrored(mirror)).collect::<Step<Vec<_>>>()?;
    let class = vm.program.proxy(&interfaces)?;
    vm.initialised(class)?;
    reply(vm.allocate(class))
}

fn method(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    vm.initialised(vm.program.load("java/lang/reflect/Method")?)?;
    let (class, index) = (this(vm, args)?, vm.pin(args[1])? as usize);
    reply(members::executable(vm, "Method", class, index)?)
}
