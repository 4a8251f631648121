//! Concrete values as a debugger shows them. No code of the program runs for that.

use crate::job::{InputValue, literal};
use crate::program::descriptor::Storage;
use crate::program::{Class, Flags};
use crate::vm::{Body, Frame, ObjId, Value, Vm};

const LONGEST: usize = 160;
const MOST_PARTS: usize = 12;
/// How many references are followed from a variable.
const DEPTH: u32 = 2;

/// The variables in scope. Without a table of them, the class file names none.
pub fn variables(vm: &Vm, frame: Frame) -> Vec<(String, String)> {
    let code = vm.program.code(vm.program.method(frame.method)).ok();
    let mut in_scope: Vec<_> =
        code.iter().flat_map(|code| &code.variables).filter(|variable| variable.scope.contains(&frame.pc)).collect();
    in_scope.sort_by_key(|variable| variable.reg);
    let shown = in_scope.into_iter().filter_map(|variable| {
        let value = vm.state.thread.registers[(frame.base + variable.reg.0) as usize];
        Some((variable.name.clone(), show(vm, value, Storage::of(&variable.descriptor))?))
    });
    shown.collect()
}

/// `None` for a value that the interpreter has dropped because nothing reads it again.
pub fn show(vm: &Vm, value: Value, storage: Storage) -> Option<String> {
    Some(console::truncate_str(&nested(vm, value, storage, DEPTH)?, LONGEST, "…").into_owned())
}

fn nested(vm: &Vm, value: Value, storage: Storage, depth: u32) -> Option<String> {
    Some(literal::java(&match (value, storage) {
        (Value::Int(value), Storage::Boolean) => InputValue::Boolean(value != 0),
        (Value::Int(value), Storage::Char) => InputValue::Char(value as u16),
        (Value::Int(value), _) => InputValue::Int(value),
        (Value::Long(value), _) => return Some(value.to_string()),
        (Value::Float(value), _) => InputValue::Float(value),
        (Value::Double(value), _) => InputValue::Double(value),
        (Value::Ref(ObjId::NULL), _) => return Some("null".into()),
        (Value::Ref(id), _) => return object(vm, id, depth),
        (Value::Unset | Value::Sym(_) | Value::Either(_) | Value::Text(_), _) => return None,
    }))
}

fn object(vm: &Vm, id: ObjId, depth: u32) -> Option<String> {
    let object = vm.state.heap.get(id)?;
    let class = vm.program.class(object.class);
    if let Body::Array(array) = &object.body {
        let Value::Int(length) = array.length else { return None };
        return Some(format!("{{{}}}", elements(vm, id, length, depth)?));
    }
    let known = match class.name.as_str() {
        "java/lang/String" => text(vm, id),
        "java/util/ArrayList" => list(vm, id, depth),
        "java/math/BigDecimal" => decimal(vm, id),
        "java/time/LocalDate" => date(vm, id),
        name if Storage::of_box(name).is_some() => field(vm, id, class, "value", depth),
        _ if class.flags.has(Flags::ENUM) => constant(vm, id),
        _ => None,
    };
    Some(known.unwrap_or_else(|| fields(vm, id, class, depth)))
}

fn text(vm: &Vm, string: ObjId) -> Option<String> {
    let units = vm.concrete_units(string)?.into_iter().take(LONGEST).collect();
    Some(literal::java(&InputValue::String(units)))
}

/// The name of an enum's constant.
pub fn constant(vm: &Vm, id: ObjId) -> Option<String> {
    let slot = vm.slot_named(vm.program.load("java/lang/Enum").ok()?, "name").ok()?;
    let Value::Ref(name) = vm.slot(id, slot).ok()? else { return None };
    Some(String::from_utf16_lossy(&vm.concrete_units(name)?))
}

fn int(vm: &Vm, id: ObjId, name: &str) -> Option<i32> {
    if let Ok(Value::Int(value)) = vm.field(id, name) { Some(value) } else { None }
}

fn list(vm: &Vm, id: ObjId, depth: u32) -> Option<String> {
    let Value::Ref(array) = vm.field(id, "elementData").ok()? else { return None };
    Some(format!("[{}]", elements(vm, array, int(vm, id, "size")?, depth)?))
}

fn decimal(vm: &Vm, id: ObjId) -> Option<String> {
    // That value marks a number that is too large for the field.
    let unscaled = if let Ok(Value::Long(it)) = vm.field(id, "intCompact") { it } else { i64::MIN };
    let scale = int(vm, id, "scale").filter(|_| unscaled != i64::MIN)?;
    Some(match u32::try_from(scale).ok().and_then(|scale| 10_u64.checked_pow(scale)) {
        Some(1) => unscaled.to_string(),
        Some(unit) => {
            let (sign, size, digits) = (if unscaled < 0 { "-" } else { "" }, unscaled.unsigned_abs(), scale as usize);
            format!("{sign}{}.{:0digits$}", size / unit, size % unit)
        }
        None => format!("{unscaled}E{}", -i64::from(scale)),
    })
}

fn date(vm: &Vm, id: ObjId) -> Option<String> {
    Some(format!("{:04}-{:02}-{:02}", int(vm, id, "year")?, int(vm, id, "month")?, int(vm, id, "day")?))
}

/// The first `count` of an array.
fn elements(vm: &Vm, id: ObjId, count: i32, depth: u32) -> Option<String> {
    let (array, storage) = (vm.array(id).ok()?, vm.storage(id).ok()?);
    let count = usize::try_from(count).ok()?;
    let shown = if depth == 0 { 0 } else { count.min(MOST_PARTS) };
    let element = |index| {
        let unused = array.rest.is_none().then(|| Value::zero(storage));
        nested(vm, array.known.get(index).copied().or(unused)?, storage, depth - 1)
    };
    let mut parts: Vec<_> = (0..shown).map(element).collect::<Option<_>>()?;
    parts.extend((shown < count).then(|| format!("… {count} in all")));
    Some(parts.join(", "))
}

fn field(vm: &Vm, id: ObjId, class: &Class, name: &str, depth: u32) -> Option<String> {
    let field = vm.program.find_field(class.id, &|field| field.name == name && !field.is_static())?;
    nested(vm, vm.slot(id, field.slot as usize).ok()?, field.storage, depth)
}

/// The fields that the program declares. Of the JDK's own objects, only a size is shown.
fn fields(vm: &Vm, id: ObjId, class: &Class, depth: u32) -> String {
    let name = class.simple_name();
    if class.hidden || name.is_empty() || class.name.contains(crate::entry::DRIVER) {
        let above = class.interfaces.first().or(class.superclass.as_ref());
        return format!("some {}", above.map_or(name, |&above| vm.program.class(above).simple_name()));
    }
    let own = vm.program.lineage(class.id).filter(|class| class.id.is_user()).flat_map(|class| &class.fields);
    let own = own.filter(|field| !field.is_static() && !field.flags.has(Flags::SYNTHETIC) && depth > 0);
    let shown = own.filter_map(|field| {
        let value = nested(vm, vm.slot(id, field.slot as usize).ok()?, field.storage, depth - 1)?;
        Some(format!("{} = {value}", field.name))
    });
    let mut parts: Vec<_> = shown.take(MOST_PARTS + 1).collect();
    if let Some(more) = parts.get_mut(MOST_PARTS) {
        *more = "…".into();
    }
    parts.extend(int(vm, id, "size").filter(|_| !class.id.is_user()).map(|size| format!("size = {size}")));
    if parts.is_empty() { name } else { format!("{name} {{{}}}", parts.join(", ")) }
}
