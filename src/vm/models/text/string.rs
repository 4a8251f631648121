//! The methods of `String` that keep the term form. Builders share those that only read.

use super::{identity, operands, query};
use crate::program::descriptor::Storage;
use crate::term::text::TextOp;
use crate::term::{Op, Term, Terms};
use crate::vm::models::Model::Rust;
use crate::vm::models::{Reply, Row, reply, reply_term};
use crate::vm::{Array, Body, ObjId, Object, Step, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/String.<init>(Ljava/lang/String;)V", Rust(copy)),
    ("java/lang/String.<init>(Ljava/lang/StringBuilder;)V", Rust(copy)),
    ("java/lang/String.<init>([C)V", Rust(from_chars)),
    ("java/lang/String.length", Rust(|vm, args| reply(length_of(vm, args[0])?))),
    ("java/lang/String.isEmpty", Rust(is_empty)),
    ("java/lang/String.charAt", Rust(char_at)),
    ("java/lang/String.codePointAt", Rust(|vm, args| code_point(vm, args, true))),
    ("java/lang/String.codePointBefore", Rust(|vm, args| code_point(vm, args, false))),
    ("java/lang/String.equals", Rust(equals)),
    ("java/lang/String.nonSyncContentEquals", Rust(|vm, args| query(vm, args, |terms, [a, b]| terms.eq(a, b)))),
    ("java/lang/String.hashCode", Rust(hash_code)),
    ("java/lang/String.compareTo(Ljava/lang/String;)I", Rust(compare)),
    ("java/lang/String.startsWith(Ljava/lang/String;I)Z", Rust(|vm, args| unless_null(vm, args, 1, starts_with))),
    (
        "java/lang/String.regionMatches(ILjava/lang/String;II)Z",
        Rust(|vm, args| unless_null(vm, args, 2, region_matches)),
    ),
    ("java/lang/String.indexOf(I)I", Rust(|vm, args| find_code_point(vm, args, index_of, 0))),
    ("java/lang/String.indexOf(II)I", Rust(|vm, args| find_code_point(vm, args, index_of, 0))),
    ("java/lang/String.lastIndexOf(I)I", Rust(|vm, args| find_code_point(vm, args, last_index_of, i32::MAX))),
    ("java/lang/String.lastIndexOf(II)I", Rust(|vm, args| find_code_point(vm, args, last_index_of, i32::MAX))),
    ("java/lang/String.indexOf(Ljava/lang/String;)I", Rust(find_first)),
    ("java/lang/String.indexOf(Ljava/lang/String;I)I", Rust(find_first)),
    ("java/lang/String.lastIndexOf(Ljava/lang/String;)I", Rust(find_last)),
    ("java/lang/String.lastIndexOf(Ljava/lang/String;I)I", Rust(find_last)),
    ("java/lang/String.substring(II)Ljava/lang/String;", Rust(substring)),
    ("java/lang/String.toCharArray", Rust(to_char_array)),
    ("java/lang/String.getChars(II[CI)V", Rust(get_chars)),
    ("java/lang/String.concat", Rust(concat)),
    ("java/lang/String.replace(CC)Ljava/lang/String;", Rust(replace)),
    ("java/lang/String.trim", Rust(trim)),
    ("java/util/regex/Pattern.matches", Rust(pattern_matches)),
    ("java/util/regex/Matcher.matches", Rust(matcher_matches)),
];

pub fn length_of(vm: &mut Vm, string: Value) -> Step<Value> {
    if let Value::Ref(id) = string
        && let (Value::Ref(bytes), None) = vm.storage_of(id)?
    {
        let size = vm.array(bytes)?.length;
        let Value::Sym(size) = size else { return Ok(Value::Int(vm.pin_int(size)? / 2)) };
        let one = vm.terms.int(1);
        let length = vm.terms.ashr(size, one);
        return Ok(vm.value(length));
    }
    let text = vm.text(string)?;
    let length = vm.terms.length(text);
    Ok(vm.value(length))
}

fn is_empty(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let length = length_of(vm, args[0])?;
    let length = vm.term(length)?;
    let empty = vm.terms.at_most(length, 0);
    reply_term(vm, empty)
}

fn copy(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let text = if vm.all_sized(&args[1..]) { None } else { Some(vm.text(args[1])?) };
    construct(vm, args, text)
}

/// An array that `toCharArray` made and nothing has changed still holds its term.
fn from_chars(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let array = vm.non_null(args[1])?;
    let Array { length, ref known, rest } = *vm.array(array)?;
    let text = rest.filter(|_| known.is_empty()).and_then(|rest| vm.terms.matches(rest, Op::Text(TextOp::Chars)));
    let whole = text.filter(|&[text]| Value::Sym(vm.terms.length(text)) == length);
    construct(vm, args, whole.map(|[text]| text))
}

/// Completes a constructor with a term, or without one leaves it to the JDK.
fn construct(vm: &mut Vm, args: &[Value], text: Option<Term>) -> Step<Reply> {
    identity::constructed(vm, args)?;
    let (Some(text), string) = (text, vm.non_null(args[0])?) else { return Ok(Reply::Bytecode) };
    vm.set_field(string, "coder", 1)?;
    vm.set_field(string, "value", Value::Text(text)).map(|()| Reply::Void)
}

pub(super) fn char_at(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.all_sized(args) {
        if vm.callee.class != vm.session.known.string {
            return Ok(Reply::Bytecode);
        }
        // Out of bounds it is not left to the JDK, whose wording depends on whether the string is compact.
        if let (Value::Ref(id), Value::Int(index), Value::Int(length)) = (args[0], args[1], length_of(vm, args[0])?)
            && (0..length).contains(&index)
        {
            return super::form::get_char(vm, &[vm.storage_of(id)?.0, args[1]]);
        }
    }
    vm.check_demands(args)?;
    let [text, index] = operands(vm, args)?;
    let unit = vm.terms.char_at(text, index);
    let unit = vm.terms.zero_extend(unit, 32);
    reply_term(vm, unit)
}

/// The code point that begins at an index, or that ends before it.
pub(super) fn code_point(vm: &mut Vm, args: &[Value], forwards: bool) -> Step<Reply> {
    if vm.all_concrete(args) {
        return Ok(Reply::Bytecode);
    }
    vm.check_demands(args)?;
    let [text, index] = operands(vm, args)?;
    let [own, other] = if forwards { [0, 1] } else { [-1, -2] }.map(|offset| vm.terms.plus(index, offset));
    let (unit, terms) = (vm.terms.char_at(text, own), &mut *vm.terms);
    let (length, partner) = (terms.length(text), terms.char_at(text, other));
    let (high, low) = if forwards { (unit, partner) } else { (partner, unit) };
    let paired = [terms.at_least(other, 0), terms.slt(other, length), terms.is_surrogate_pair(high, low)];
    let [single, high, low] = [unit, high, low].map(|unit| terms.zero_extend(unit, 32));
    let (paired, scale) = (terms.all(&paired), terms.int(0x400));
    let scaled = terms.mul(high, scale);
    let sum = terms.add(scaled, low);
    let joined = terms.plus(sum, 0x10000 - 0xD800 * 0x400 - 0xDC00);
    let result = terms.ite(paired, joined, single);
    reply_term(vm, result)
}

fn equals(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if let [Value::Ref(a), Value::Ref(b)] = *args
        && let (Some(a), Some(b)) = (vm.concrete_units(a), vm.concrete_units(b))
    {
        return reply(a == b);
    }
    let is_string = vm.is_instance(args[1], vm.session.known.string, false)?;
    if !vm.decide(is_string)? {
        return reply(false);
    }
    let [a, b] = operands(vm, args)?;
    let equal = vm.terms.eq(a, b);
    reply_term(vm, equal)
}

/// The JDK would keep the result in the string, which makes states differ that could be merged.
fn hash_code(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if let Value::Ref(id) = args[0]
        && let Some(units) = vm.concrete_units(id)
    {
        return reply(units.iter().fold(0i32, |hash, &unit| hash.wrapping_mul(31).wrapping_add(unit.into())));
    }
    let text = vm.text(args[0])?;
    let hash = vm.terms.text(TextOp::Hash, &[text]);
    reply_term(vm, hash)
}

pub(super) fn compare(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    query(vm, args, |terms, [a, b]| terms.compare_strings(a, b))
}

/// For methods in which a bad offset gives false before a null string is noticed.
fn unless_null<const N: usize>(
    vm: &mut Vm,
    args: &[Value],
    other: usize,
    compute: fn(&mut Terms, [Term; N]) -> Term,
) -> Step<Reply> {
    let null = vm.same_reference(args[other], Value::NULL)?;
    if vm.decide(null)? { Ok(Reply::Bytecode) } else { query(vm, args, compute) }
}

fn starts_with(terms: &mut Terms, [string, prefix, offset]: [Term; 3]) -> Term {
    terms.occurs_at(string, prefix, offset)
}

fn region_matches(terms: &mut Terms, operands: [Term; 5]) -> Term {
    let (fits, equal) = regions(terms, operands);
    terms.and(fits, equal)
}

/// Whether two regions of one length lie within their strings, and if so whether they are equal.
pub(super) fn regions(terms: &mut Terms, [a, a_start, b, b_start, count]: [Term; 5]) -> (Term, Term) {
    let mut checks = Vec::new();
    let [left, right] = [(a, a_start), (b, b_start)].map(|(string, start)| {
        // With a start that is not negative, the room left cannot wrap around.
        let length = terms.length(string);
        let room = terms.sub(length, start);
        checks.extend([terms.at_least(start, 0), terms.sle(count, room)]);
        terms.text(TextOp::Substring, &[string, start, count])
    });
    let (some, equal) = (terms.at_least(count, 1), terms.eq(left, right));
    (terms.all(&checks), terms.implies(some, equal))
}

type Finder = fn(&mut Terms, [Term; 3]) -> Term;

fn index_of(terms: &mut Terms, [string, part, from]: [Term; 3]) -> Term {
    let (zero, length) = (terms.int(0), terms.length(string));
    let from = terms.larger(from, zero);
    let from = if from == zero { zero } else { terms.smaller(from, length) };
    terms.text(TextOp::IndexOf, &[string, part, from])
}

fn last_index_of(terms: &mut Terms, [string, part, from]: [Term; 3]) -> Term {
    let (zero, none, length, count) = (terms.int(0), terms.int(-1), terms.length(string), terms.length(part));
    let (room, reach) = (terms.sub(length, count), terms.add(from, count));
    let whole = if from == length { Term::TRUE } else { terms.sle(room, from) };
    let end = terms.ite(whole, length, reach);
    let prefix = terms.slice(string, zero, end);
    let (found, before) = (terms.text(TextOp::LastIndexOf, &[prefix, part]), terms.at_most(from, -1));
    terms.ite(before, none, found)
}

pub(super) fn find_first(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    find(vm, args, index_of, 0)
}

pub(super) fn find_last(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    find(vm, args, last_index_of, i32::MAX)
}

fn find(vm: &mut Vm, args: &[Value], finder: Finder, from: i32) -> Step<Reply> {
    query(vm, &[args[0], args[1], args.get(2).copied().unwrap_or(from.into())], finder)
}

fn find_code_point(vm: &mut Vm, args: &[Value], finder: Finder, from: i32) -> Step<Reply> {
    if vm.all_concrete(args) {
        return Ok(Reply::Bytecode);
    }
    let [string, code, from] = operands(vm, &[args[0], args[1], args.get(2).copied().unwrap_or(from.into())])?;
    let Some(part) = spell(vm, code)? else { return reply(-1) };
    let found = finder(vm.terms, [string, part, from]);
    reply_term(vm, found)
}

/// The one or two units of an int, if it is a code point.
pub(super) fn spell(vm: &mut Vm, code: Term) -> Step<Option<Term>> {
    let (single, double) = (vm.terms.is_within(code, 0, 0xFFFF), vm.terms.is_within(code, 0x10000, 0x10FFFF));
    let units = if vm.decide(single)? {
        vec![code]
    } else if vm.decide(double)? {
        let (ten, mask) = (vm.terms.int(10), vm.terms.int(0x3FF));
        let (high, low) = (vm.terms.ashr(code, ten), vm.terms.bit_and(code, mask));
        vec![vm.terms.plus(high, 0xD800 - 0x40), vm.terms.plus(low, 0xDC00)]
    } else {
        return Ok(None);
    };
    let cells: Vec<Term> = units.into_iter().map(|unit| vm.terms.extract(unit, 0, 16)).collect();
    Ok(Some(vm.terms.string_of(&cells)))
}

pub(super) fn substring(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.all_sized(args) {
        return Ok(Reply::Bytecode);
    }
    vm.check_demands(args)?;
    let [text, start, end] = operands(vm, args)?;
    let length = vm.terms.length(text);
    let whole = [
        vm.terms.bool(vm.callee.class == vm.session.known.string),
        vm.terms.at_most(start, 0),
        vm.terms.eq(end, length),
    ];
    let (whole, part) = (vm.terms.all(&whole), vm.terms.slice(text, start, end));
    vm.changed_string(args[0], whole, part)
}

/// A `char[]` of the string's length, which stays symbolic.
fn chars(vm: &mut Vm, text: Term) -> Step<ObjId> {
    let (length, contents) = (vm.terms.length(text), vm.terms.text(TextOp::Chars, &[text]));
    let array = Array { length: vm.value(length), known: Vec::new(), rest: Some(contents) };
    Ok(vm.state.heap.add(Object { class: vm.program.load("[C")?, hash: 0, body: Body::Array(array) }))
}

fn to_char_array(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.all_sized(args) {
        return Ok(Reply::Bytecode);
    }
    let text = vm.text(args[0])?;
    reply(chars(vm, text)?)
}

pub(super) fn get_chars(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.all_sized(&args[..3]) {
        return Ok(Reply::Bytecode);
    }
    vm.check_demands(args)?;
    let ([text, start, end], target) = (operands(vm, args)?, vm.reference(args[3])?);
    let (part, count) = (vm.terms.slice(text, start, end), vm.terms.sub(end, start));
    let (source, count) = (chars(vm, part)?, vm.value(count));
    vm.copy((source, 0.into()), (target, args[4]), count).map(|()| Reply::Void)
}

fn concat(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.all_sized(args) {
        return Ok(Reply::Bytecode);
    }
    let [a, b] = operands(vm, args)?;
    let (joined, added) = (vm.joined(&[a, b])?, vm.terms.length(b));
    let unchanged = vm.terms.at_most(added, 0);
    vm.changed_string(args[0], unchanged, joined)
}

fn replace(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.all_concrete(args) {
        return Ok(Reply::Bytecode);
    }
    let ([text, old, new], terms) = (operands(vm, args)?, &mut *vm.terms);
    let [old, new] = [old, new].map(|unit| terms.extract(unit, 0, 16));
    let (part, zero) = (terms.string_of(&[old]), terms.int(0));
    let at = terms.text(TextOp::IndexOf, &[text, part, zero]);
    let unchanged = [terms.at_most(at, -1), terms.eq(old, new)];
    let (unchanged, replaced) = (terms.any(&unchanged), terms.text(TextOp::Replace, &[text, old, new]));
    vm.changed_string(args[0], unchanged, replaced)
}

fn trim(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.all_concrete(args) {
        return Ok(Reply::Bytecode);
    }
    let text = vm.text(args[0])?;
    let trimmed = vm.terms.trim(text);
    let (before, after) = (vm.terms.length(text), vm.terms.length(trimmed));
    let unchanged = vm.terms.eq(before, after);
    vm.changed_string(args[0], unchanged, trimmed)
}

/// The condition that all of a symbolic string matches, if the pattern is concrete and in the subset.
fn whole_match(vm: &mut Vm, pattern: Value, input: Value) -> Step<Option<Term>> {
    let (pattern, input) = (vm.reference(pattern)?, vm.reference(input)?);
    let symbolic = vm.is_string(input) && !vm.all_concrete(&[input.into()]);
    let Some(pattern) = vm.concrete_units(pattern).filter(|units| symbolic && vm.terms.regex(units).is_some()) else {
        return Ok(None);
    };
    let (text, pattern) = (vm.text(input.into())?, vm.terms.string(&pattern));
    Ok(Some(vm.terms.text(TextOp::Matches, &[text, pattern])))
}

fn pattern_matches(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    whole_match(vm, args[0], args[1])?.map_or(Ok(Reply::Bytecode), |matches| reply_term(vm, matches))
}

/// Only the JDK's code knows what groups capture, so a match that has some is left to it.
fn matcher_matches(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let matcher = vm.non_null(args[0])?;
    let (pattern, input) = (vm.reference(vm.field(matcher, "parentPattern")?)?, vm.field(matcher, "text")?);
    let plain = vm.field(pattern, "flags")? == 0.into() && vm.field(matcher, "from")? == 0.into();
    let Some(matches) = whole_match(vm, vm.field(pattern, "pattern")?, input)?.filter(|_| plain) else {
        return Ok(Reply::Bytecode);
    };
    let (length, end) = (length_of(vm, input)?, vm.field(matcher, "to")?);
    if vm.settled(length)? != vm.settled(end)? {
        return Ok(Reply::Bytecode);
    }
    let (found, groups) = (vm.decide(matches)?, vm.reference(vm.field(matcher, "groups")?)?);
    if found && vm.field(pattern, "capturingGroupCount")? != 1.into() {
        return Ok(Reply::Bytecode);
    }
    let changes = vm.pin_int(vm.field(matcher, "modCount")?)?;
    let last = if found { end } else { vm.field(matcher, "last")? };
    let mut bounds = vec![Value::Int(-1); vm.elements(groups)?.len()];
    if found {
        bounds[..2].copy_from_slice(&[0.into(), end]);
    }
    vm.array_mut(groups)?.known = bounds;
    let [hit_end, require_end] = [(); 2].map(|()| vm.arbitrary(Storage::Boolean));
    let first = if found { 0 } else { -1 };
    let fields =
        [("first", first.into()), ("last", last), ("oldLast", last), ("modCount", changes.wrapping_add(1).into())];
    for (name, value) in fields.into_iter().chain([("hitEnd", hit_end), ("requireEnd", require_end)]) {
        vm.set_field(matcher, name, value)?;
    }
    reply(found)
}
