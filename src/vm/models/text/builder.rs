//! `StringBuilder` and `StringBuffer` in term form, modelled in the superclass that does their work.
//!
//! Such a builder keeps its capacity in a slot after the declared fields. A builder in cells has that slot only if
//! its capacity was lost on the way.

use super::form::bytes_of_unit;
use super::{numbers, operands, string};
use crate::program::descriptor::Storage;
use crate::term::{Sort, Term};
use crate::vm::models::Model::Rust;
use crate::vm::models::{Reply, Row, reply, reply_term};
use crate::vm::{Array, Frame, ObjId, Step, Stop, Value, Vm, attachment};

macro_rules! method {
    ($name:literal) => {
        concat!("java/lang/AbstractStringBuilder.", $name)
    };
}

macro_rules! chained {
    ($name:literal) => {
        concat!("java/lang/AbstractStringBuilder.", $name, "Ljava/lang/AbstractStringBuilder;")
    };
}

pub const MODELS: &[Row] = &[
    (method!("<init>(I)V"), Rust(with_capacity)),
    (method!("<init>(Ljava/lang/String;)V"), Rust(with_text)),
    (method!("<init>(Ljava/lang/CharSequence;)V"), Rust(with_text)),
    (chained!("append(Ljava/lang/String;)"), Rust(append)),
    (chained!("append(Ljava/lang/AbstractStringBuilder;)"), Rust(append)),
    (chained!("append(Z)"), Rust(append)),
    (chained!("append(C)"), Rust(append)),
    (chained!("append(I)"), Rust(append)),
    (chained!("append(J)"), Rust(append)),
    (chained!("append(F)"), Rust(append)),
    (chained!("append(D)"), Rust(append)),
    (chained!("append([C)"), Rust(append)),
    (chained!("append([CII)"), Rust(append)),
    (chained!("append(Ljava/lang/CharSequence;II)"), Rust(append)),
    (method!("appendNull"), Rust(append)),
    (method!("appendCodePoint"), Rust(append_code_point)),
    (chained!("insert(ILjava/lang/String;)"), Rust(insert)),
    (chained!("insert(IC)"), Rust(insert)),
    (chained!("insert(I[C)"), Rust(insert)),
    (chained!("insert(I[CII)"), Rust(insert)),
    (chained!("insert(ILjava/lang/CharSequence;II)"), Rust(insert)),
    (method!("delete"), Rust(replace)),
    (method!("replace"), Rust(replace)),
    (method!("deleteCharAt"), Rust(replace_unit)),
    (method!("setCharAt"), Rust(replace_unit)),
    (method!("setLength"), Rust(set_length)),
    (method!("capacity"), Rust(capacity)),
    (method!("trimToSize"), Rust(trim_to_size)),
    (method!("charAt"), Rust(string::char_at)),
    (method!("codePointAt"), Rust(|vm, args| string::code_point(vm, args, true))),
    (method!("codePointBefore"), Rust(|vm, args| string::code_point(vm, args, false))),
    (method!("substring(II)Ljava/lang/String;"), Rust(string::substring)),
    (method!("getChars"), Rust(string::get_chars)),
    (method!("indexOf"), Rust(string::find_first)),
    (method!("lastIndexOf"), Rust(string::find_last)),
    (method!("compareTo"), Rust(string::compare)),
    ("java/lang/StringBuilder.toString", Rust(to_string)),
    ("java/lang/StringBuffer.toString", Rust(to_string)),
];

/// A [`Capacity`] that is not known.
pub(super) const LOST: i32 = -1;

/// Above this, growth depends on compact strings and on overflow.
const GREATEST_CAPACITY: u32 = 1 << 28;

attachment! {
    /// The capacity of a builder whose array does not tell it.
    struct Capacity;
}

fn set_capacity(vm: &mut Vm, builder: ObjId, capacity: Option<Value>) {
    match capacity {
        Some(capacity) => vm.attach(builder, &Capacity(capacity)),
        None => vm.detach(builder),
    }
}

fn capacity_of(vm: &mut Vm, builder: ObjId) -> Step<Term> {
    if let Some(Capacity(capacity)) = vm.attachment(builder)? {
        return vm.term(capacity);
    }
    let bytes = vm.reference(vm.storage_of(builder)?.0)?;
    let (size, one) = (vm.term(vm.array(bytes)?.length)?, vm.terms.int(1));
    Ok(vm.terms.ashr(size, one))
}

/// Sets the fields of a builder that is becoming cells, and returns the capacity for its array.
pub(super) fn leave_term_form(vm: &mut Vm, builder: ObjId, length: i32) -> Step<i32> {
    let capacity = capacity_of(vm, builder)?;
    let capacity = vm.value(capacity);
    let known = match vm.range(capacity)? {
        (lo, hi) if lo == hi && (length.into()..=GREATEST_CAPACITY.into()).contains(&lo) => Some(lo as i32),
        _ => None,
    };
    set_capacity(vm, builder, known.is_none().then_some(LOST.into()));
    vm.set_field(builder, "count", length)?;
    Ok(known.unwrap_or(length))
}

/// Gives a builder new characters, growing it as the JDK does.
pub(super) fn assign(vm: &mut Vm, builder: ObjId, text: Term, capacity: Term) -> Step<Reply> {
    let terms = &mut *vm.terms;
    let (length, doubled, lost) = (terms.length(text), terms.add(capacity, capacity), terms.int(LOST));
    let doubled = terms.plus(doubled, 2);
    let modest = [capacity, length].map(|size| terms.is_within(size, 0, GREATEST_CAPACITY));
    let (modest, grown, fits) = (terms.all(&modest), terms.larger(length, doubled), terms.sle(length, capacity));
    let grown = terms.ite(modest, grown, lost);
    let capacity = terms.ite(fits, capacity, grown);
    let (capacity, length) = (vm.value(capacity), vm.value(length));
    set_capacity(vm, builder, Some(capacity));
    vm.set_field(builder, "coder", 1)?;
    vm.set_field(builder, "count", length)?;
    vm.set_field(builder, "value", Value::Text(text))?;
    reply(builder)
}

pub(super) fn update(vm: &mut Vm, builder: ObjId, parts: &[Term]) -> Step<Reply> {
    let (text, capacity) = (vm.joined(parts)?, capacity_of(vm, builder)?);
    assign(vm, builder, text, capacity)
}

fn with_capacity(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if matches!(args[1], Value::Int(capacity) if (0..=GREATEST_CAPACITY as i32).contains(&capacity)) {
        return Ok(Reply::Bytecode);
    }
    let (builder, capacity, empty) = (vm.non_null(args[0])?, vm.term(args[1])?, vm.terms.string(&[]));
    vm.check_demands(args)?;
    assign(vm, builder, empty, capacity)
}

fn with_text(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    vm.check_demands(args)?;
    let (builder, source) = (vm.non_null(args[0])?, vm.reference(args[1])?);
    if vm.may_call_back(args)? || vm.all_sized(&[source.into()]) {
        return Ok(Reply::Bytecode);
    }
    let text = vm.text(source.into())?;
    let length = vm.terms.length(text);
    let capacity = vm.terms.plus(length, 16);
    assign(vm, builder, text, capacity)
}

pub fn is_text(vm: &Vm, id: ObjId) -> Step<bool> {
    Ok(vm.is_string(id) || vm.program.is_subtype(vm.class_of(id)?, vm.session.known.builder))
}

/// The descriptor of what `append` or `insert` adds, which is given as its last arguments.
fn type_of<'a>(vm: &Vm<'a>, added: &[Value]) -> &'a str {
    let parameters = vm.program.method(vm.callee).signature().parameters;
    parameters[parameters.len() - added.len()]
}

/// Whether the JDK's code can add this to a builder in cells without a fork.
fn fits_in_cells(vm: &Vm, added: &[Value]) -> bool {
    let Some(&value) = added.first() else { return true };
    let is_term = matches!(value, Value::Ref(id) if vm.storage_of(id).is_ok() && !vm.all_sized(&[value]));
    added.iter().all(|arg| arg.is_concrete()) && !is_term || type_of(vm, added) == "C"
}

/// The text that `append` or `insert` adds, once its bounds have been checked.
fn addition(vm: &mut Vm, added: &[Value]) -> Step<Term> {
    let Some(&value) = added.first() else { return Ok(vm.terms.literal_text("null")) };
    let descriptor = type_of(vm, added);
    let whole = match Storage::of(descriptor) {
        Storage::Char => {
            let unit = vm.term(value)?;
            let unit = vm.terms.extract(unit, 0, 16);
            vm.terms.string_of(&[unit])
        }
        Storage::Boolean => {
            let (condition, [yes, no]) =
                (vm.condition(value)?, ["true", "false"].map(|word| vm.terms.literal_text(word)));
            vm.terms.ite(condition, yes, no)
        }
        Storage::Ref if descriptor == "[C" => {
            let (array, mut cells) = (vm.non_null(value)?, Vec::new());
            for element in vm.elements(array)? {
                let unit = vm.term(element)?;
                cells.push(vm.terms.extract(unit, 0, 16));
            }
            vm.terms.string_of(&cells)
        }
        Storage::Ref => {
            let null = vm.same_reference(value, Value::NULL)?;
            if vm.decide(null)? { vm.terms.literal_text("null") } else { vm.text(value)? }
        }
        _ => numbers::decimal(vm, value)?,
    };
    if added.len() == 1 {
        return Ok(whole);
    }
    let [start, limit] = operands(vm, &added[1..])?;
    let end = if descriptor == "[C" { vm.terms.add(start, limit) } else { limit };
    Ok(vm.terms.slice(whole, start, end))
}

fn append(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let builder = vm.non_null(args[0])?;
    if append_in_place(vm, builder, &args[1..]).is_some() {
        return reply(builder);
    }
    if vm.all_sized(&[builder.into()]) && fits_in_cells(vm, &args[1..]) || vm.may_call_back(args)? {
        return Ok(Reply::Bytecode);
    }
    vm.check_demands(args)?;
    let (added, text) = (addition(vm, &args[1..])?, vm.text(builder.into())?);
    append_text(vm, builder, text, added)
}

/// Adds a concrete string, character or integer to a builder in cells that has room for it. The JDK's code does the
/// same in some twenty calls, between which only another thread could see anything.
fn append_in_place(vm: &mut Vm, builder: ObjId, added: &[Value]) -> Option<()> {
    let (Value::Ref(bytes), Some(Value::Int(count @ 0..))) = vm.storage_of(builder).ok()? else { return None };
    let units = match (added, &vm.program.method(vm.callee).descriptor.as_bytes()[..3]) {
        _ if vm.has_threads() => return None,
        (&[Value::Int(unit)], b"(C)") => vec![unit as u16],
        (&[Value::Int(number)], b"(I)") => number.to_string().encode_utf16().collect(),
        (&[Value::Long(number)], b"(J)") => number.to_string().encode_utf16().collect(),
        (&[Value::Ref(string)], b"(Lj") => vm.concrete_units(string)?,
        _ => return None,
    };
    let (start, end) = (count as usize, count as usize + units.len());
    let Array { length: Value::Int(size), known, .. } = vm.array_mut(bytes).ok()? else { return None };
    let room = known.get_mut(2 * start..2 * end).filter(|_| 2 * end <= *size as usize)?;
    for (place, unit) in room.chunks_exact_mut(2).zip(units) {
        place.copy_from_slice(&bytes_of_unit(unit));
    }
    vm.set_slot(builder, vm.session.known.builder_count, Value::Int(end as i32)).ok()
}

/// Later JDKs first make room for the longest text that a float could have.
fn append_text(vm: &mut Vm, builder: ObjId, text: Term, added: Term) -> Step<Reply> {
    let is_float = matches!(vm.program.method(vm.callee).signature().parameters[..], ["F" | "D"]);
    if !is_float || vm.program.release() == 17 {
        return update(vm, builder, &[text, added]);
    }
    let (text, lost) = (vm.joined(&[text, added])?, vm.terms.int(LOST));
    assign(vm, builder, text, lost)
}

fn append_code_point(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.all_sized(args) {
        return Ok(Reply::Bytecode);
    }
    vm.check_demands(args)?;
    let (builder, [text, code]) = (vm.non_null(args[0])?, operands(vm, args)?);
    // What is left of the path if it is no code point has just been ruled out.
    let added = string::spell(vm, code)?.ok_or(Stop::AssumptionFailed)?;
    update(vm, builder, &[text, added])
}

/// Puts `middle` in place of the units from `start` to `end`, which have been checked.
fn splice(vm: &mut Vm, builder: ObjId, text: Term, [start, end]: [Term; 2], middle: Term) -> Step<Reply> {
    let (zero, length) = (vm.terms.int(0), vm.terms.length(text));
    let (before, after) = (vm.terms.slice(text, zero, start), vm.terms.slice(text, end, length));
    update(vm, builder, &[before, middle, after])
}

fn insert(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let builder = vm.non_null(args[0])?;
    if vm.all_sized(&[builder.into(), args[1]]) && fits_in_cells(vm, &args[2..]) || vm.may_call_back(args)? {
        return Ok(Reply::Bytecode);
    }
    // The JDK makes room first, so a builder that is inserted into itself is read after its tail has moved.
    if args.len() > 3 && vm.reference(args[2])? == builder {
        return Ok(Reply::Bytecode);
    }
    vm.check_demands(args)?;
    let (offset, added, text) = (vm.settled(args[1])?, addition(vm, &args[2..])?, vm.text(builder.into())?);
    splice(vm, builder, text, [offset; 2], added)
}

/// `replace`, and `delete`, which has no replacement.
fn replace(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.all_sized(args) {
        return Ok(Reply::Bytecode);
    }
    vm.check_demands(args)?;
    let (builder, [text, start, end]) = (vm.non_null(args[0])?, operands(vm, args)?);
    let length = vm.terms.length(text);
    let end = clamped(vm, end, length)?;
    let middle = if let Some(&string) = args.get(3) { vm.text(string)? } else { vm.terms.string(&[]) };
    splice(vm, builder, text, [start, end], middle)
}

fn clamped(vm: &mut Vm, value: Term, limit: Term) -> Step<Term> {
    let within = vm.terms.sle(value, limit);
    Ok(if vm.decide(within)? { value } else { limit })
}

/// `setCharAt`, and `deleteCharAt`, which has no new unit.
fn replace_unit(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.all_sized(&args[..2]) {
        return Ok(Reply::Bytecode);
    }
    vm.check_demands(args)?;
    let (builder, [text, index]) = (vm.non_null(args[0])?, operands(vm, args)?);
    let unit = args.get(2).map(|&unit| vm.term(unit)).transpose()?.map(|unit| vm.terms.extract(unit, 0, 16));
    let (end, middle) = (vm.terms.plus(index, 1), vm.terms.string_of(unit.as_slice()));
    splice(vm, builder, text, [index, end], middle)
}

fn set_length(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.all_sized(args) {
        return Ok(Reply::Bytecode);
    }
    vm.check_demands(args)?;
    let (builder, [text, wanted]) = (vm.non_null(args[0])?, operands(vm, args)?);
    let (zero, length) = (vm.terms.int(0), vm.terms.length(text));
    if clamped(vm, wanted, length)? == wanted {
        let kept = vm.terms.slice(text, zero, wanted);
        return update(vm, builder, &[kept]);
    }
    let missing = vm.terms.sub(wanted, length);
    let missing = vm.value(missing);
    let (count, most) = vm.narrow_range(missing, |_, least, _| least > MOST_PADDING)?;
    if most > MOST_PADDING {
        return Ok(Reply::Bytecode);
    }
    let padding = vm.terms.string(&vec![0; count.max(0) as usize]);
    update(vm, builder, &[text, padding])
}

/// The most zeros that `setLength` adds to a term.
const MOST_PADDING: i64 = 1 << 16;

fn capacity(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let builder = vm.non_null(args[0])?;
    let (capacity, length) = (capacity_of(vm, builder)?, vm.term(vm.field(builder, "count")?)?);
    let known = vm.terms.at_least(capacity, 0);
    if known == Term::TRUE {
        return reply_term(vm, capacity);
    }
    let any = vm.fresh(Sort::INT);
    let any = vm.terms.larger(any, length);
    let result = vm.terms.ite(known, capacity, any);
    reply_term(vm, result)
}

fn trim_to_size(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let builder = vm.non_null(args[0])?;
    let (value, count) = vm.storage_of(builder)?;
    let symbolic = matches!(value, Value::Text(_));
    set_capacity(vm, builder, count.filter(|_| symbolic));
    Ok(if symbolic { Reply::Void } else { Reply::Bytecode })
}

/// The JDK returns the literal for an empty builder, but an empty concatenation, which comes here too, is a new string.
fn to_string(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let builder = vm.non_null(args[0])?;
    if is_being_changed(vm, builder) {
        return Err(Stop::unsupported("the text of a StringBuffer that is being changed"));
    }
    if vm.all_sized(args) && vm.storage_of(builder)?.1 != Some(0.into()) {
        return Ok(Reply::Bytecode);
    }
    let text = vm.text(builder.into())?;
    reply(vm.string_from(text))
}

/// A `StringBuffer` caches its text, and goes on giving one that was asked for during a change. A term has no cache.
fn is_being_changed(vm: &Vm, builder: ObjId) -> bool {
    let (thread, class) = (&vm.state.thread, vm.callee.class);
    let changes_it = |frame: &Frame| {
        frame.method.class == class && thread.registers.get(frame.base as usize) == Some(&builder.into())
    };
    vm.program.class(class).name == "java/lang/StringBuffer" && thread.frames.iter().any(changes_it)
}
