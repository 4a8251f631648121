//! The natives of `java.lang.Class` that describe a class.

use super::Model::{GivesUp, Java, JavaIn, Rust};
use super::system::SKIPPED;
use super::{Reply, Row, reply, reply_term};
use crate::program::{Class, ClassId, Flags, LinkError, Shape};
use crate::vm::{ObjId, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/Class.getPrimitiveClass", Rust(primitive)),
    ("java/lang/Class.desiredAssertionStatus", Rust(assertion_status)),
    ("java/lang/Class.initClassName", Rust(name)),
    ("java/lang/Class.isInterface", Rust(|vm, args| reply(this(vm, args)?.is_interface()))),
    ("java/lang/Class.isArray", Rust(|vm, args| reply(matches!(this(vm, args)?.shape, Shape::Array { .. })))),
    ("java/lang/Class.isPrimitive", Rust(|vm, args| reply(this(vm, args)?.shape == Shape::Primitive))),
    ("java/lang/Class.getModifiers", Rust(modifiers)),
    ("java/lang/Class.getSuperclass", Rust(superclass)),
    ("java/lang/Class.isInstance", Rust(is_instance)),
    ("java/lang/Class.isAssignableFrom", Rust(is_assignable_from)),
    ("java/lang/Class.isHidden", Rust(|vm, args| reply(is_lambda(this(vm, args)?)))),
    ("java/lang/Class.isRecord0", Rust(|vm, args| reply(this(vm, args)?.file.attribute("Record").is_some()))),
    ("java/lang/Class.getInterfaces0", Rust(interfaces)),
    ("java/lang/Class.getDeclaringClass0", Rust(declaring_class)),
    ("java/lang/Class.getDeclaredClasses0", Rust(declared_classes)),
    ("java/lang/Class.getSimpleBinaryName0", Rust(simple_name)),
    ("java/lang/Class.getEnclosingMethod0", Rust(enclosing_method)),
    ("java/lang/Class.getGenericSignature0", Rust(generic_signature)),
    ("java/lang/Class.getNestHost0", Rust(|vm, args| nest_host(vm, args[0]).and_then(|host| reply(vm.mirror(host)?)))),
    ("java/lang/Class.getPermittedSubclasses0", Rust(permitted_subclasses)),
    ("java/lang/Class.getClassAccessFlagsRaw0", Rust(access_flags)),
    ("java/lang/Class.getClassFileVersion0", Rust(version)),
    ("java/lang/Class.getEnumConstantsShared", Rust(enum_constants)),
    ("java/lang/Class.forName(Ljava/lang/String;)Ljava/lang/Class;", Java("Loaders.forName")),
    ("java/lang/Class.forName(Ljava/lang/Module;Ljava/lang/String;)Ljava/lang/Class;", Java("Loaders.forName")),
    ("java/lang/Class.forName0", Java("Loaders.forName")),
    ("java/lang/Class.getClassLoader", Java("Loaders.of")),
    ("java/lang/Class.getClassLoader0", Java("Loaders.of")),
    ("java/lang/Class.getModule", Java("Loaders.moduleOf")),
    ("java/lang/Enum.valueOf", Java("Reflect.enumConstant")),
    ("java/lang/ClassLoader.<clinit>", SKIPPED),
    ("java/lang/ClassLoader.getClassLoader", super::BYTECODE),
    ("java/lang/ClassLoader.getSystemClassLoader", Java("Loaders.application")),
    ("java/lang/ClassLoader.loadClass(Ljava/lang/String;)Ljava/lang/Class;", Java("Loaders.load")),
    ("java/lang/ClassLoader.*", GivesUp(|vm| super::environment::lost(vm, "a class loader"))),
    ("java/lang/StackWalker.*", JavaIn("Frames")),
    ("cupper/models/Frames.classes", Rust(frame_classes)),
    ("java/lang/Module.<clinit>", SKIPPED),
    ("java/lang/Module.implIsExportedOrOpen", Java("Loaders.exposes")),
    ("jdk/internal/reflect/Reflection.<clinit>", SKIPPED),
    ("jdk/internal/reflect/Reflection.filterFields", Rust(unfiltered)),
    ("jdk/internal/reflect/Reflection.filterMethods", Java("Reflect.visibleMethods")),
    ("jdk/internal/reflect/Reflection.registerMethodsToFilter", super::NOTHING),
    ("jdk/internal/reflect/Reflection.registerFieldsToFilter", super::NOTHING),
    ("jdk/internal/reflect/Reflection.getCallerClass", Rust(caller_class)),
    ("jdk/internal/reflect/Reflection.getClassAccessFlags", Rust(access_flags)),
    (
        "jdk/internal/reflect/Reflection.areNestMates",
        Rust(|vm, args| reply(nest_host(vm, args[0])? == nest_host(vm, args[1])?)),
    ),
    ("cupper/models/Loaders.find", Rust(find)),
    ("cupper/models/Loaders.moduleName", Rust(module_name)),
    ("cupper/models/Loaders.initialise", Rust(super::memory::initialise)),
    ("java/lang/reflect/Array.newArray", Rust(new_array)),
    ("java/lang/reflect/Array.multiNewArray", Java("Reflect.newArrays")),
    ("java/lang/reflect/Array.getLength", Rust(array_length)),
    ("java/lang/reflect/Array.get", Java("Reflect.element")),
    ("java/lang/reflect/Array.set", Java("Reflect.setElement")),
];

pub fn this<'a>(vm: &mut Vm<'a>, args: &[Value]) -> Step<&'a Class> {
    Ok(vm.program.class(vm.mirrored(args[0])?))
}

fn primitive(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = vm.program.load(&vm.concrete_str(args[0])?)?;
    reply(vm.mirror(class)?)
}

fn assertion_status(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = this(vm, args)?;
    reply(class.id.is_user() && class.shape == Shape::Object)
}

fn name(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (class, mirror) = (this(vm, args)?, vm.non_null(args[0])?);
    let name = if is_generated(class) {
        vm.approximate("the name of a generated class");
        vm.any_message().into()
    } else {
        interned(vm, &class.binary_name())?
    };
    vm.set_field(mirror, "name", name)?;
    reply(name)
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

pub fn new_array(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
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

fn array_length(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let array = vm.non_null(args[0])?;
    match vm.program.class(vm.class_of(array)?).shape {
        Shape::Array { .. } => reply(vm.array(array)?.length),
        _ => Err(vm.throw("java/lang/IllegalArgumentException", Some("Argument is not an array"))),
    }
}

/// The JDK hides some fields of the classes that implement reflection and loading.
fn unfiltered(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    const FILTERED: [&str; 6] =
        ["java/lang/Class", "java/lang/Module", "java/lang/System", "java/lang/reflect/", "java/lang/invoke/", "jdk/"];
    let class = this(vm, args)?;
    if !class.id.is_user() && FILTERED.iter().any(|prefix| class.name.starts_with(prefix)) {
        return Err(Stop::unsupported(format!("reflection on the fields of {}", class.binary_name())));
    }
    reply(args[1])
}

fn is_generated(class: &Class) -> bool {
    class.hidden && class.name.contains("$$")
}

fn is_lambda(class: &Class) -> bool {
    class.hidden && class.name.contains("$$Lambda")
}

/// The JVM interns the names of classes and members.
pub fn interned(vm: &mut Vm, name: &str) -> Step<Value> {
    Ok(vm.literal(&name.encode_utf16().collect())?.into())
}

/// Any other text from a class file, or null.
pub fn text(vm: &mut Vm, text: Option<String>) -> Value {
    text.map_or(Value::NULL, |text| vm.perhaps_interned(&text).into())
}

/// The `Class` object for a name that `from` uses.
pub fn mirror_named(vm: &mut Vm, from: &Class, name: &str) -> Step<Value> {
    Ok(vm.mirror(vm.program.load_from(from.id, name)?)?.into())
}

/// A `Class[]` for names that `from` uses.
pub fn mirrors(vm: &mut Vm, from: &Class, names: impl IntoIterator<Item = impl AsRef<str>>) -> Step<Value> {
    let mirrors = names.into_iter().map(|name| mirror_named(vm, from, name.as_ref())).collect::<Step<_>>()?;
    Ok(vm.array_from(vm.program.load("[Ljava/lang/Class;")?, mirrors).into())
}

fn interfaces(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (class, program) = (this(vm, args)?, vm.program);
    reply(mirrors(vm, class, class.interfaces.iter().map(|&id| &program.class(id).name))?)
}

fn declaring_class(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = this(vm, args)?;
    let outer = class.nesting().and_then(|nesting| nesting.outer);
    reply(outer.map_or(Ok(Value::NULL), |outer| mirror_named(vm, class, &outer))?)
}

fn declared_classes(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = this(vm, args)?;
    let file = &class.file;
    let rows = file
        .attribute("InnerClasses")
        .map(|mut rows| rows.list(|row| Ok([row.u16()?, row.u16()?, row.u16()?, row.u16()?])));
    let own =
        rows.into_iter().flatten().flatten().filter(|row| file.class(row[1]).is_ok_and(|outer| outer == class.name));
    reply(mirrors(vm, class, own.flat_map(|row| file.class(row[0])))?)
}

fn simple_name(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let name = this(vm, args)?.nesting().and_then(|nesting| nesting.simple_name);
    reply(text(vm, name))
}

/// The class, and the name and descriptor of the method, which are null in an initialiser.
fn enclosing_method(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = this(vm, args)?;
    let read = || {
        let mut attribute = class.file.attribute("EnclosingMethod")?;
        Some((class.file.class(attribute.u16().ok()?).ok()?, class.file.name_and_type(attribute.u16().ok()?).ok()))
    };
    let Some((outer, method)) = read() else { return reply(Value::NULL) };
    let (name, descriptor) = method.unzip();
    let parts = vec![mirror_named(vm, class, &outer)?, text(vm, name), text(vm, descriptor)];
    reply(vm.array_from(vm.program.load("[Ljava/lang/Object;")?, parts))
}

fn generic_signature(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let file = &this(vm, args)?.file;
    reply(text(vm, file.attribute("Signature").and_then(|mut index| file.name(index.u16().ok()?).ok())))
}

fn nest_host(vm: &mut Vm, mirror: Value) -> Step<ClassId> {
    let mut class = vm.program.class(vm.mirrored(mirror)?);
    if let Some((host, _)) = class.name.split_once("$$Lambda").filter(|_| class.hidden) {
        class = vm.program.class(vm.program.load_from(class.id, host)?);
    }
    let host = class.file.attribute("NestHost").and_then(|mut index| class.file.class(index.u16().ok()?).ok());
    Ok(host.map_or(Ok(class.id), |host| vm.program.load_from(class.id, &host))?)
}

fn permitted_subclasses(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = this(vm, args)?;
    let names =
        class.file.attribute("PermittedSubclasses").map(|mut list| list.list(|item| class.file.class(item.u16()?)));
    reply(names.map_or(Ok(Value::NULL), |names| mirrors(vm, class, names.into_iter().flatten()))?)
}

/// A primitive type has the JDK's.
fn version(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = this(vm, args)?;
    let class = if class.shape == Shape::Primitive { vm.program.class(vm.session.known.object) } else { class };
    reply(i32::from(class.file.major_version()))
}

fn access_flags(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    reply(i32::from(this(vm, args)?.flags.0))
}

/// Its callers neither change the array nor compare it, so it need not be shared.
fn enum_constants(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let class = this(vm, args)?;
    let is_enum = class.superclass == Some(vm.program.load("java/lang/Enum")?);
    let array = format!("[L{};", class.name);
    let Some(values) = class.method("values", &format!("(){array}")).filter(|_| is_enum) else {
        return reply(Value::NULL);
    };
    // While the constants are being made `values` throws, which the JDK takes to mean that there are none.
    let statics = vm.initialised(class.id)?;
    let store = class.fields.iter().find(|field| field.flags.has(Flags::SYNTHETIC) && field.descriptor == array);
    match store.map(|field| vm.slot(statics, field.slot as usize)).transpose()? {
        Some(Value::Ref(ObjId::NULL)) => reply(Value::NULL),
        _ => Ok(Reply::Call(values.id, Vec::new())),
    }
}

/// The classes of the frames, innermost first, without Cupper's models.
pub fn callers<'a>(vm: &'a Vm) -> impl Iterator<Item = ClassId> + 'a {
    let classes = vm.state.thread.frames.iter().rev().map(|frame| frame.method.class);
    classes.filter(|&class| class.is_user() || !vm.program.class(class).name.starts_with("cupper/"))
}

/// The class of each element of a throwable's stack trace.
fn frame_classes(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let throwable = vm.non_null(args[0])?;
    let classes: Vec<_> = vm.trace_of(throwable).iter().map(|site| site.method.class).collect();
    let mirrors = classes.into_iter().map(|class| Ok(vm.mirror(class)?.into())).collect::<Step<_>>()?;
    reply(vm.array_from(vm.program.load("[Ljava/lang/Class;")?, mirrors))
}

fn caller_class(vm: &mut Vm, _: &[Value]) -> Step<Reply> {
    // While booting, the JDK has no caller.
    let class = callers(vm).nth(1).unwrap_or(vm.session.known.object);
    reply(vm.mirror(class)?)
}

/// The class with a binary name, or null. The second argument says whether to look among the program's classes.
fn find(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let name = vm.concrete_str(args[0])?;
    let found = match vm.program.load(&name.replace('.', "/")) {
        Ok(id) => Some(vm.program.class(id)),
        Err(error) if matches!(*error, LinkError::MissingClass(_)) => None,
        Err(error) => return Err(error.into()),
    };
    let is_model = |class: &Class| is_generated(class) || !class.id.is_user() && class.name.starts_with("cupper/");
    let visible = found.filter(|class| class.shape != Shape::Primitive && !is_model(class) && !name.contains('/'));
    let visible = visible.filter(|class| !class.id.is_user() || args[1] != Value::Int(0));
    reply(visible.map_or(Ok(ObjId::NULL), |class| vm.mirror(class.id))?)
}

fn module_name(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let name = vm.program.module_of(this(vm, args)?.id);
    reply(name.map_or(Ok(Value::NULL), |name| interned(vm, name))?)
}
