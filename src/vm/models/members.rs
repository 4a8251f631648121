//! Reflection on fields, methods and constructors. `Reflect.java` does the checks and the boxing.

use super::Model::{Java, Rust};
use super::annotations::raw;
use super::class::{interned, mirror_named, mirrors, text, this};
use super::memory::{Access, Place};
use super::{Model, Reply, Row, reply};
use crate::job::Assumption;
use crate::program::descriptor::{Storage, class_name};
use crate::program::{Attribute, Class, Field, Flags, Reader};
use crate::vm::{Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/Class.getDeclaredFields0", Rust(fields)),
    ("java/lang/Class.getDeclaredMethods0", Rust(|vm, args| executables(vm, args, "Method"))),
    ("java/lang/Class.getDeclaredConstructors0", Rust(|vm, args| executables(vm, args, "Constructor"))),
    ("java/lang/Class.getRecordComponents0", Rust(record_components)),
    ("java/lang/Class.getMethods", UNORDERED),
    ("java/lang/Class.getDeclaredMethods", UNORDERED),
    ("java/lang/Class.getConstructors", UNORDERED),
    ("java/lang/Class.getDeclaredConstructors", UNORDERED),
    ("jdk/internal/access/SharedSecrets.getJavaLangReflectAccess", Java("Reflect.access")),
    (
        "java/lang/reflect/Method.invoke(Ljava/lang/Object;[Ljava/lang/Object;)Ljava/lang/Object;",
        Java("Reflect.invoke"),
    ),
    ("java/lang/reflect/Constructor.newInstanceWithCaller", Java("Reflect.construct")),
    ("java/lang/reflect/Field.get", Java("Reflect.get")),
    ("java/lang/reflect/Field.getBoolean", Java("Reflect.getBoolean")),
    ("java/lang/reflect/Field.getByte", Java("Reflect.getByte")),
    ("java/lang/reflect/Field.getChar", Java("Reflect.getChar")),
    ("java/lang/reflect/Field.getShort", Java("Reflect.getShort")),
    ("java/lang/reflect/Field.getInt", Java("Reflect.getInt")),
    ("java/lang/reflect/Field.getLong", Java("Reflect.getLong")),
    ("java/lang/reflect/Field.getFloat", Java("Reflect.getFloat")),
    ("java/lang/reflect/Field.getDouble", Java("Reflect.getDouble")),
    ("java/lang/reflect/Field.set", Java("Reflect.set")),
    ("java/lang/reflect/Field.setBoolean", Java("Reflect.setBoolean")),
    ("java/lang/reflect/Field.setByte", Java("Reflect.setByte")),
    ("java/lang/reflect/Field.setChar", Java("Reflect.setChar")),
    ("java/lang/reflect/Field.setShort", Java("Reflect.setShort")),
    ("java/lang/reflect/Field.setInt", Java("Reflect.setInt")),
    ("java/lang/reflect/Field.setLong", Java("Reflect.setLong")),
    ("java/lang/reflect/Field.setFloat", Java("Reflect.setFloat")),
    ("java/lang/reflect/Field.setDouble", Java("Reflect.setDouble")),
    ("cupper/models/Members.allocate", Rust(super::memory::allocate)),
    ("cupper/models/Members.reach", super::BYTECODE),
    ("cupper/models/Members.*", Rust(reach)),
];

const UNORDERED: Model = Rust(|vm, _| {
    if vm.called_by_program() {
        vm.rely_on(Assumption::FixedMemberOrder);
    }
    Ok(Reply::Bytecode)
});

/// The flags that reflection shows (JVMS 4.5, 4.6).
const FIELD_FLAGS: u16 = 0x50DF;
const METHOD_FLAGS: u16 = 0x1DFF;

/// An object of a class in `java.lang.reflect`, with those of the given fields that this JDK declares.
fn reflected(vm: &mut Vm, kind: &str, class: &Class, attributes: &[Attribute], given: &[(&str, Value)]) -> Step<Value> {
    let attribute = |name| class.file.attribute_in(attributes, name);
    let signature = attribute("Signature").and_then(|mut index| class.file.name(index.u16().ok()?).ok());
    let common = [
        ("clazz", vm.mirror(class.id)?.into()),
        ("signature", text(vm, signature)),
        ("annotations", raw(vm, class, attributes, "RuntimeVisibleAnnotations")),
        ("typeAnnotations", raw(vm, class, attributes, "RuntimeVisibleTypeAnnotations")),
        ("parameterAnnotations", raw(vm, class, attributes, "RuntimeVisibleParameterAnnotations")),
        ("annotationDefault", raw(vm, class, attributes, "AnnotationDefault")),
    ];
    let mut object = vm.blank(vm.program.load(&format!("java/lang/reflect/{kind}"))?);
    for &(name, value) in common.iter().chain(given) {
        if let Ok(slot) = vm.slot_named(object.class, name) {
            object.values_mut()[slot] = value;
        }
    }
    Ok(vm.state.heap.add(object).into())
}

fn array_of(vm: &mut Vm, kind: &str, make: impl FnOnce(&mut Vm) -> Step<Vec<Value>>) -> Step<Reply> {
    let class = vm.program.load(&format!("java/lang/reflect/{kind}"))?;
    vm.initialised(class)?;
    let members = make(vm)?;
    reply(vm.array_from(vm.program.array_of(class)?, members))
}

/// The class whose members are asked for. Those of a made class are not the ones that a JVM would make.
fn holder<'a>(vm: &mut Vm<'a>, args: &[Value]) -> Step<&'a Class> {
    Some(this(vm, args)?)
        .filter(|class| !class.hidden)
        .ok_or_else(|| Stop::unsupported("reflection on a lambda, a proxy or a model"))
}

fn fields(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (class, all) = (holder(vm, args)?, vm.pin(args[1])? == 0);
    let is_record = class.file.attribute("Record").is_some();
    let make = |vm: &mut Vm, field: &Field| {
        let given = [
            ("slot", Value::Int(field.id.index as i32)),
            ("name", interned(vm, &field.name)?),
            ("type", mirror_named(vm, class, class_name(&field.descriptor))?),
            ("modifiers", Value::Int((field.flags.0 & FIELD_FLAGS).into())),
            ("trustedFinal", (field.flags.has(Flags::FINAL) && (field.is_static() || is_record)).into()),
        ];
        reflected(vm, "Field", class, &field.attributes, &given)
    };
    let shown = class.fields.iter().filter(|field| all || field.flags.has(Flags::PUBLIC));
    array_of(vm, "Field", |vm| shown.map(|field| make(vm, field)).collect())
}

pub fn executable(vm: &mut Vm, kind: &str, class: &Class, index: usize) -> Step<Value> {
    let method = &class.methods[index];
    let signature = method.signature();
    let thrown = class.file.attribute_in(&method.attributes, "Exceptions");
    let thrown = thrown.and_then(|mut list| list.list(|item| class.file.class(item.u16()?)).ok());
    let given = [
        ("slot", Value::Int(index as i32)),
        ("name", interned(vm, &method.name)?),
        ("parameterTypes", mirrors(vm, class, signature.parameters.into_iter().map(class_name))?),
        ("returnType", mirror_named(vm, class, signature.result.map_or("void", class_name))?),
        ("exceptionTypes", mirrors(vm, class, thrown.unwrap_or_default())?),
        ("modifiers", Value::Int((method.flags.0 & METHOD_FLAGS).into())),
    ];
    reflected(vm, kind, class, &method.attributes, &given)
}

fn executables(vm: &mut Vm, args: &[Value], kind: &str) -> Step<Reply> {
    let (class, all) = (holder(vm, args)?, vm.pin(args[1])? == 0);
    let wanted = |name: &str| if kind == "Method" { !name.starts_with('<') } else { name == "<init>" };
    let shown = class.methods.iter().filter(|method| wanted(&method.name) && (all || method.flags.has(Flags::PUBLIC)));
    array_of(vm, kind, |vm| shown.map(|method| executable(vm, kind, class, method.id.index as usize)).collect())
}

/// A record's instance fields are its components, in order.
fn record_components(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = holder(vm, args)?;
    vm.initialised(vm.program.load("java/lang/reflect/Method")?)?;
    let component = |row: &mut Reader| Ok((row.u32()?, row.attributes()?).1);
    let attributes = class.file.attribute("Record").and_then(|mut rows| rows.list(component).ok()).unwrap_or_default();
    let make = |vm: &mut Vm, field: &Field, attributes: &[Attribute]| {
        let accessor = class.method(&field.name, &format!("(){}", field.descriptor)).ok_or_else(|| vm.ill_typed())?;
        let given = [
            ("name", interned(vm, &field.name)?),
            ("type", mirror_named(vm, class, class_name(&field.descriptor))?),
            ("accessor", executable(vm, "Method", class, accessor.id.index as usize)?),
        ];
        reflected(vm, "RecordComponent", class, attributes, &given)
    };
    let components = class.fields.iter().filter(|field| !field.is_static()).zip(&attributes);
    array_of(vm, "RecordComponent", |vm| components.map(|(field, attributes)| make(vm, field, attributes)).collect())
}

/// The class that declares a reflected member, and the member's index in it.
pub fn declared<'a>(vm: &mut Vm<'a>, member: Value) -> Step<(&'a Class, usize)> {
    let member = vm.non_null(member)?;
    Ok((vm.program.class(vm.mirrored(vm.field(member, "clazz")?)?), vm.pin(vm.field(member, "slot")?)? as usize))
}

pub fn field_of<'a>(vm: &mut Vm<'a>, field: Value) -> Step<&'a Field> {
    declared(vm, field).map(|(class, index)| &class.fields[index])
}

fn unboxed(vm: &mut Vm, value: Value, storage: Storage) -> Step<Value> {
    if storage == Storage::Ref { Ok(value) } else { vm.non_null(value).and_then(|boxed| vm.field(boxed, "value")) }
}

/// The natives of `Members`, which differ only in the type of their result. They take a member, a receiver, and
/// arguments that fit: a field is written if there is one, and read if there is none.
fn reach(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let ((class, index), member, boxes) = (declared(vm, args[0])?, vm.non_null(args[0])?, vm.non_null(args[2])?);
    let mut given = vm.elements(boxes)?;
    if vm.program.class(vm.class_of(member)?).name == "java/lang/reflect/Field" {
        let field = &class.fields[index];
        let holder = if field.is_static() { vm.initialised(class.id)? } else { vm.non_null(args[1])? };
        let place = Place::Field(holder, field.slot as usize);
        let value = given.pop().map(|value| unboxed(vm, value, field.storage)).transpose()?;
        return if value.is_some() { Access::Set } else { Access::Get }.apply(
            vm,
            place,
            field.storage,
            value.as_slice(),
        );
    }
    let method = &class.methods[index];
    for (value, parameter) in given.iter_mut().zip(method.signature().parameters) {
        *value = unboxed(vm, *value, Storage::of(parameter))?;
    }
    if method.is_static() {
        return Ok(Reply::Call(method.id, given));
    }
    given.insert(0, args[1]);
    Ok(Reply::Call(if method.name == "<init>" { method.id } else { vm.select(args[1], method.id)? }, given))
}
