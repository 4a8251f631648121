//! Summaries: where a method would pin a string's length for ever, any result that the method could give.
//!
//! They apply only in a state that asks for them, whose search can prove a job safe beside the exact one. Each
//! throws exactly when the method does, or also where that is not known.

use super::identity::Pooling;
use super::{builder, character, operands, string};
use crate::program::descriptor::Storage;
use crate::term::text::{TextOp, units};
use crate::term::{Sort, Term};
use crate::vm::models::Model::Rust;
use crate::vm::models::{Reply, Row, reply, reply_term};
use crate::vm::{Array, Body, Object, Step, Value, Vm, attachment};

pub const MODELS: &[Row] = &[
    ("java/lang/String.toLowerCase()Ljava/lang/String;", Rust(change_case)),
    ("java/lang/String.toUpperCase()Ljava/lang/String;", Rust(change_case)),
    ("java/lang/String.toLowerCase(Ljava/util/Locale;)Ljava/lang/String;", Rust(change_case)),
    ("java/lang/String.toUpperCase(Ljava/util/Locale;)Ljava/lang/String;", Rust(change_case)),
    ("java/lang/String.strip", Rust(strip)),
    ("java/lang/String.stripLeading", Rust(strip)),
    ("java/lang/String.stripTrailing", Rust(strip)),
    ("java/lang/String.isBlank", Rust(is_blank)),
    ("java/lang/String.regionMatches(ZILjava/lang/String;II)Z", Rust(matches_ignoring_case)),
    ("java/lang/String.replace(Ljava/lang/CharSequence;Ljava/lang/CharSequence;)Ljava/lang/String;", Rust(replace)),
    ("java/lang/String.replaceAll", Rust(replace_matches)),
    ("java/lang/String.replaceFirst", Rust(replace_matches)),
    ("java/lang/String.split(Ljava/lang/String;I)[Ljava/lang/String;", Rust(split)),
    ("java/lang/String.split(Ljava/lang/String;)[Ljava/lang/String;", Rust(split)),
    ("java/io/BufferedReader.readLine()Ljava/lang/String;", Rust(read_line)),
    ("java/util/regex/Matcher.find()Z", Rust(find)),
    ("java/lang/AbstractStringBuilder.reverse", Rust(reverse)),
    ("java/net/URLDecoder.decode(Ljava/lang/String;Ljava/nio/charset/Charset;)Ljava/lang/String;", Rust(url_decode)),
];

const SUMMARY: &str = "a summary of a string method";

/// The characters of a string of unknown length, if this run takes summaries.
fn subject(vm: &mut Vm, string: Value) -> Step<Option<Term>> {
    if vm.all_sized(&[string]) {
        return Ok(None);
    }
    let text = vm.text(string)?;
    let unbounded = vm.terms.known_length(text).is_none();
    vm.session.met_summary |= unbounded;
    Ok((unbounded && vm.session.mode.takes_summaries()).then_some(text))
}

/// As [`subject`], for a method whose result may be too long, which no summary tells.
fn growing_subject(vm: &mut Vm, string: Value) -> Step<Option<Term>> {
    let text = subject(vm, string)?;
    Ok(if text.is_some() && vm.program_catches_errors()? { None } else { text })
}

macro_rules! or_bytecode {
    ($option:expr) => {
        match $option {
            Some(value) => value,
            None => return Ok(Reply::Bytecode),
        }
    };
}

/// Replies with a string that may be the receiver or a literal, if its characters are theirs.
fn any_object(vm: &mut Vm, receiver: Value, before: Term, after: Term) -> Step<Reply> {
    let (equal, returned) = (vm.terms.eq(before, after), vm.fresh(Sort::Bool));
    let unchanged = vm.terms.and(equal, returned);
    vm.approximate(SUMMARY);
    vm.changed_string(receiver, unchanged, after)
}

/// Any string of a length that a condition allows.
fn any_text(vm: &mut Vm, allowed: impl FnOnce(&mut Vm, Term) -> Term) -> Step<Term> {
    let text = vm.fresh(Sort::Str);
    let length = vm.terms.length(text);
    let condition = allowed(vm, length);
    vm.require(condition).map(|()| text)
}

fn change_case(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let text = or_bytecode!(growing_subject(vm, args[0])?);
    args[1..].iter().try_for_each(|&locale| vm.non_null(locale).map(drop))?;
    let before = vm.terms.length(text);
    let changed = any_text(vm, |vm, after| {
        let [was, is] = [before, after].map(|length| vm.terms.at_most(length, 0));
        vm.terms.eq(was, is)
    })?;
    any_object(vm, args[0], text, changed)
}

fn strip(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let text = or_bytecode!(subject(vm, args[0])?);
    let (start, end, length) = (vm.fresh(Sort::INT), vm.fresh(Sort::INT), vm.terms.length(text));
    let inside = vm.terms.is_span(start, end, length);
    vm.require(inside)?;
    let part = vm.terms.slice(text, start, end);
    any_object(vm, args[0], text, part)
}

/// Any condition that is true where `surely` holds and false where `possibly` does not.
fn any_between(vm: &mut Vm, surely: Term, possibly: Term) -> Step<Reply> {
    let free = vm.fresh(Sort::Bool);
    let chosen = vm.terms.and(possibly, free);
    let result = vm.terms.or(surely, chosen);
    vm.approximate(SUMMARY);
    reply_term(vm, result)
}

fn is_blank(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let text = or_bytecode!(subject(vm, args[0])?);
    let length = vm.terms.length(text);
    let empty = vm.terms.at_most(length, 0);
    any_between(vm, empty, Term::TRUE)
}

/// This is exact where one region is concrete.
fn matches_ignoring_case(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (other, regions) = (vm.reference(args[3])?, [args[0], args[2], args[3], args[4], args[5]]);
    if args[1] != true.into() || other.is_null() || vm.all_concrete(&regions) {
        return Ok(Reply::Bytecode);
    }
    let regions @ [a, a_start, b, b_start, count] = operands(vm, &regions)?;
    let (fits, equal) = string::regions(vm.terms, regions);
    let [left, right] =
        [(a, a_start), (b, b_start)].map(|(text, start)| vm.terms.text(TextOp::Substring, &[text, start, count]));
    for (symbolic, constant) in [(left, right), (right, left)] {
        if let Some(alike) = character::equal_ignoring_case(vm, symbolic, constant)? {
            let result = vm.terms.and(fits, alike);
            return reply_term(vm, result);
        }
    }
    or_bytecode!(subject(vm, args[0])?.or(subject(vm, other.into())?));
    let surely = vm.terms.and(fits, equal);
    any_between(vm, surely, fits)
}

fn replace(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let text = or_bytecode!(growing_subject(vm, args[0])?);
    let [old, new] = [vm.reference(args[1])?, vm.reference(args[2])?];
    let [_, old] = operands(vm, or_bytecode!((vm.is_string(old) && vm.is_string(new)).then_some(args)))?;
    let (zero, other) = (vm.terms.int(0), vm.fresh(Sort::Str));
    let at = vm.terms.text(TextOp::IndexOf, &[text, old, zero]);
    let absent = vm.terms.at_most(at, -1);
    let result = vm.terms.ite(absent, text, other);
    any_object(vm, args[0], text, result)
}

/// A concrete pattern that is known to be well formed.
fn valid_pattern(vm: &mut Vm, pattern: Value) -> Step<Option<Vec<u16>>> {
    let pattern = vm.reference(pattern)?;
    let anchors = [r"\A", r"\b", r"\z", r"\Z"].map(units);
    Ok(vm.concrete_units(pattern).filter(|pattern| anchors.contains(pattern) || vm.terms.regex(pattern).is_some()))
}

fn replace_matches(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let text = or_bytecode!(growing_subject(vm, args[0])?);
    let (pattern, replacement) = (or_bytecode!(valid_pattern(vm, args[1])?), vm.reference(args[2])?);
    // A reference to a group, or an escape, can be malformed.
    let is_plain = |units: &Vec<u16>| !units.iter().any(|&unit| matches!(u8::try_from(unit), Ok(b'$' | b'\\')));
    let replacement = or_bytecode!(vm.concrete_units(replacement).filter(is_plain));
    let result = if pattern == units(r"\A") {
        let prefix = vm.terms.string(&replacement);
        vm.joined(&[prefix, text])?
    } else {
        vm.fresh(Sort::Str)
    };
    any_object(vm, args[0], text, result)
}

/// An array of any strings. It is empty only if trailing empty strings are dropped and the text is all separators.
fn split(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let text = or_bytecode!(subject(vm, args[0])?);
    let pattern = or_bytecode!(valid_pattern(vm, args[1])?);
    let (limit, count) = (vm.settled(args.get(2).copied().unwrap_or(0.into()))?, vm.fresh(Sort::INT));
    let (regex, terms) = (vm.terms.regex(&pattern), &mut *vm.terms);
    let (length, zero) = (terms.length(text), terms.int(0));
    let first = terms.char_at(text, zero);
    let consumes = terms.bool(regex.as_ref().is_some_and(|regex| regex.tree.length_range().0 > 0));
    let separates = regex.map_or(Term::FALSE, |regex| regex.mentions(terms, first));
    let vanishes = [terms.eq(limit, zero), terms.at_least(length, 1), separates];
    let (vanishes, some, limited, within) =
        (terms.all(&vanishes), terms.at_least(count, 1), terms.at_least(limit, 1), terms.sle(count, limit));
    let gaps = terms.plus(count, -1);
    let few = terms.sle(gaps, length);
    let laws = [
        terms.at_least(count, 0),
        terms.or(some, vanishes),
        terms.implies(limited, within),
        terms.implies(consumes, few),
    ];
    let laws = terms.all(&laws);
    vm.require(laws)?;
    vm.approximate(SUMMARY);
    let (class, rest) = (vm.program.load("[Ljava/lang/String;")?, Some(text));
    let body = Body::Array(Array { length: vm.value(count), known: Vec::new(), rest });
    reply(vm.state.heap.add(Object { class, hash: 0, body }))
}

impl Vm<'_> {
    /// An element of the array that [`split`] made. Such an array has the text as its `rest`.
    pub fn any_piece(&mut self) -> Value {
        let text = self.terms.var(self.state.heap.next.variable(), Sort::Str);
        let string = self.string_from(text);
        self.set_pooling(string, Pooling::Unknown);
        string.into()
    }
}

fn reverse(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let text = or_bytecode!(subject(vm, args[0])?);
    let (builder, before) = (vm.non_null(args[0])?, vm.terms.length(text));
    let reversed = any_text(vm, |vm, after| vm.terms.eq(after, before))?;
    let result = builder::update(vm, builder, &[reversed])?;
    vm.approximate(SUMMARY);
    Ok(result)
}

/// What comes before the first `%` or `+` is kept, and only a `%` can be malformed.
fn url_decode(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let text = or_bytecode!(subject(vm, args[0])?);
    vm.check_demands(args)?;
    // A charset of the program's own would be called.
    let charset = vm.reference(args[1])?;
    if vm.class_of(charset)?.is_user() {
        return Ok(Reply::Bytecode);
    }
    let (rest, malformed, terms) = (vm.fresh(Sort::Str), vm.fresh(Sort::Bool), &mut *vm.terms);
    let (zero, length) = (terms.int(0), terms.length(text));
    let [percent, plus] = ["%", "+"].map(|special| {
        let special = terms.literal_text(special);
        let at = terms.text(TextOp::IndexOf, &[text, special, zero]);
        let absent = terms.at_most(at, -1);
        terms.ite(absent, length, at)
    });
    let (escaped, end) = (terms.slt(percent, length), terms.smaller(percent, plus));
    let (throws, changes, kept) = (terms.and(escaped, malformed), terms.slt(end, length), terms.slice(text, zero, end));
    vm.approximate(SUMMARY);
    let well_formed = vm.terms.not(throws);
    vm.fail_unless(well_formed)?;
    let decoded = if vm.decide(changes)? { vm.joined(&[kept, rest])? } else { text };
    any_object(vm, args[0], text, decoded)
}

attachment! {
    /// How many characters a summarised `BufferedReader` has left.
    struct Unread;
}

/// Any line of what is left of a string.
/// The fields that any other use of the two readers begins with are unset, which ends such a path as a gap.
fn read_line(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let reader = vm.non_null(args[0])?;
    let source = vm.reference(vm.field(reader, "in")?)?;
    let is = |vm: &Vm, id, name: &str| vm.class_of(id).is_ok_and(|class| &*vm.program.class(class).name == name);
    let plain = is(vm, reader, "java/io/BufferedReader") && is(vm, source, "java/io/StringReader");
    // Newer JDKs keep the string in a reader of its own, which has a flag where the older set it to null.
    let (source, holder) = match or_bytecode!(plain.then(|| vm.field(source, "r"))) {
        Ok(inner) => (vm.reference(inner)?, "val$cs"),
        Err(_) => (source, "str"),
    };
    let open = vm.field(source, "isClosed").ok().is_none_or(|closed| closed == false.into());
    let string = or_bytecode!(vm.field(source, holder).ok().filter(|&string| open && string != Value::NULL));
    let left = match vm.attachment(reader)? {
        Some(Unread(left)) => vm.term(left)?,
        None => {
            let untouched = vm.field(source, "next")? == 0.into() && vm.field(reader, "nChars")? == 0.into();
            let text = or_bytecode!(if untouched && string != Value::Unset { subject(vm, string)? } else { None });
            vm.terms.length(text)
        }
    };
    let (ended, rest) = (vm.terms.at_most(left, 0), vm.fresh(Sort::INT));
    if vm.decide(ended)? {
        return reply(Value::NULL);
    }
    let line = any_text(vm, |vm, length| {
        let room = vm.terms.sub(left, length);
        let laws = [vm.terms.at_least(rest, 0), vm.terms.slt(rest, left), vm.terms.sle(rest, room)];
        vm.terms.all(&laws)
    })?;
    vm.approximate(SUMMARY);
    vm.set_field(source, holder, Value::Unset)?;
    vm.set_field(reader, "nChars", Value::Unset)?;
    vm.attach(reader, &Unread(Value::Sym(rest)));
    reply(vm.string_from(line))
}

/// Any match, with any groups, or none.
fn find(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let matcher = vm.non_null(args[0])?;
    let (input, groups) = (vm.reference(vm.field(matcher, "text")?)?, vm.reference(vm.field(matcher, "groups")?)?);
    let text = or_bytecode!(if vm.is_string(input) { subject(vm, input.into())? } else { None });
    let pattern = vm.reference(vm.field(matcher, "parentPattern")?)?;
    let count = vm.pin(vm.field(pattern, "capturingGroupCount")?)? as usize;
    let (found, length, none) = (vm.fresh(Sort::Bool), vm.terms.length(text), vm.terms.int(-1));
    let mut bounds = vec![Value::Int(-1); vm.elements(groups)?.len()];
    let (found, mut laws) = (vm.decide(found)?, Vec::new());
    for (group, span) in bounds.chunks_mut(2).take(if found { count } else { 0 }).enumerate() {
        let (ends, took_part) =
            ([(); 2].map(|()| vm.fresh(Sort::INT)), if group == 0 { Term::TRUE } else { vm.fresh(Sort::Bool) });
        laws.push(vm.terms.is_span(ends[0], ends[1], length));
        span.copy_from_slice(&ends.map(|end| Value::Sym(vm.terms.ite(took_part, end, none))));
    }
    let laws = vm.terms.all(&laws);
    vm.require(laws)?;
    vm.approximate(SUMMARY);
    // A search that begins past the end leaves the last match's bounds in place.
    let (stale, old) = (vm.fresh(Sort::Bool), vm.term(vm.field(matcher, "first")?)?);
    let unmatched = vm.terms.ite(stale, old, none);
    let (first, last) = if found { (bounds[0], bounds[1]) } else { (vm.value(unmatched), vm.field(matcher, "last")?) };
    vm.array_mut(groups)?.known = bounds;
    for (name, value) in [("first", first), ("last", last), ("oldLast", last)] {
        vm.set_field(matcher, name, value)?;
    }
    for (name, storage) in [("modCount", Storage::Int), ("hitEnd", Storage::Boolean), ("requireEnd", Storage::Boolean)]
    {
        let value = vm.arbitrary(storage);
        vm.set_field(matcher, name, value)?;
    }
    reply(found)
}
