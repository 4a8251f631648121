//! Summaries for strings, builders, regular expressions and formatting. Only lengths are tracked.

use super::lang::give_between;
use super::{Invocation, STRING, syntax};
use crate::contract::Exception;
use crate::program::descriptor::Storage;
use crate::prove::analysis::analyser::{Analyser, Step};
use crate::prove::analysis::domain::{AbstractState, Key, LENGTH, Poly, Range, Target, Value};

/// The cell with a builder's length, or with whether a matcher holds a match.
const CONTENT: usize = 1;
/// A longer string may be too long for the JVM, whatever its heap.
pub const LONGEST: i128 = (1 << 29) - 1;

impl Analyser<'_> {
    fn is_all(&self, target: &Target, class: &str) -> bool {
        target.objects.iter().all(|&object| self.program.class(self.sites.of(object).class).name == class)
    }

    /// The length of the string or builder that is called.
    pub(super) fn own_length(&self, call: &mut Invocation) -> Step<Poly> {
        if self.program.class(call.method.id.class).name == STRING {
            return self.length(&mut call.state, &call.arguments[0]);
        }
        let length = call.state.read(&call.arguments[0], CONTENT);
        self.as_integer(&mut call.state, length, Range::LENGTH)
    }

    pub(super) fn set_own_length(&self, call: &mut Invocation, length: Poly) {
        let cell = if self.program.class(call.method.id.class).name == STRING { LENGTH } else { CONTENT };
        call.state.write(&call.arguments[0], cell, Value::Int(length));
    }

    /// The length of a plain argument as text.
    pub(super) fn text_length(&self, state: &mut AbstractState, value: &Value) -> Step<Poly> {
        match state.target(value) {
            Some(target) if !target.null && (self.is_all(&target, STRING) || self.is_all(&target, "[C")) => {
                self.length(state, value)
            }
            _ => Ok(state.numbers.fresh(Range::LENGTH)),
        }
    }

    fn string(&mut self, state: &mut AbstractState, length: Poly) -> Step<Value> {
        let string = state.pick(Value::Refs(self.library_object(self.class(STRING)?)));
        if let (&Value::Ref(symbol), Some(length)) = (&string, length.tame()) {
            state.remember(Key::Cell(symbol, LENGTH), Value::Int(length));
        }
        Ok(string)
    }

    /// The length of a text that is made, if it can be.
    fn fit(&mut self, call: &mut Invocation, length: Poly) -> Step<Option<Poly>> {
        if call.state.numbers.range(&length).hi > LONGEST {
            self.fail(call, Exception::OutOfMemory)?;
        }
        let numbers = &mut call.state.numbers;
        let range = numbers.range(&length).meet(Range::LENGTH);
        let exact = length.tame().filter(|length| length.terms.len() <= 2);
        Ok((range.lo <= range.hi).then(|| exact.unwrap_or_else(|| numbers.fresh(range))))
    }
}

pub fn string_or_null(analyser: &mut Analyser, call: Invocation) -> Step {
    call.give(Value::Refs(Target { null: true, ..analyser.library_object(analyser.class(STRING)?) }))
}

pub fn new_string(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let length = match call.arguments {
        [_, source] => analyser.text_length(&mut call.state, source)?,
        [_, _, _, _] => analyser.argument(&mut call, 3)?,
        _ => Poly::of(0),
    };
    resize(analyser, call, length)
}

pub fn length(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let length = analyser.own_length(&mut call)?;
    call.give(Value::Int(length))
}

/// Returns true where `if_true` can be assumed, and false where `if_false` can.
fn split(
    call: Invocation,
    if_true: impl FnOnce(&mut AbstractState) -> bool,
    if_false: impl FnOnce(&mut AbstractState) -> bool,
) -> Step {
    let (mut yes, mut no) = (call.state.fork(), call.state);
    if if_true(&mut yes) {
        call.exits.give_truth(yes, true);
    }
    if if_false(&mut no) {
        call.exits.give_truth(no, false);
    }
    Ok(())
}

pub fn is_empty(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let length = analyser.own_length(&mut call)?;
    split(call, |state| state.numbers.assume_zero(&length), |state| state.numbers.assume_nonzero(&length))
}

pub fn equals(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let (own, other) = (&call.arguments[0], &call.arguments[1]);
    let (length, string) = (analyser.own_length(&mut call)?, analyser.class(STRING)?);
    let nullable = analyser.target(&call.state, other)?.null;
    let texts = analyser.literal_text(&call.state, own).zip(analyser.literal_text(&call.state, other));
    let same = texts.map(|(a, b)| a == b).or((own == other).then_some(true));
    let if_true = |state: &mut AbstractState| {
        same != Some(false)
            && state.restrict(other, false, |object| analyser.sites.of(object).class == string)
            && analyser.length(state, other).ok().is_none_or(|theirs| state.numbers.assume_zero(&(&length - &theirs)))
    };
    split(call, if_true, |_| same != Some(true) || nullable)
}

/// `startsWith`, `endsWith` and `contains`.
pub fn includes(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let spare = &analyser.own_length(&mut call)? - &analyser.text_length(&mut call.state, &call.arguments[1])?;
    split(call, |state| state.numbers.assume(spare), |_| true)
}

pub fn index_of(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let arguments = call.arguments;
    let sought = match arguments[1] {
        Value::Int(_) => Poly::of(1),
        _ => analyser.length(&mut call.state, &call.arguments[1])?,
    };
    let last = &analyser.own_length(&mut call)? - &sought;
    // A search forwards from within the text finds nothing before its start.
    let own = analyser.own_length(&mut call)?;
    let found = match arguments.get(2).filter(|_| call.method.name == "indexOf") {
        Some(Value::Int(from)) if [from, &(&own - from)].iter().all(|it| call.state.numbers.proves(it)) => from.clone(),
        _ => Poly::of(0),
    };
    let mut absent = call.state.fork();
    // The flags keep the two outcomes apart until the program tests for -1.
    (absent.flag, call.state.flag) = (Some(false), Some(true));
    call.exits.give(absent, Value::int(-1));
    give_between(call, &found, &last)
}

pub fn code_point(_: &mut Analyser, call: Invocation) -> Step {
    call.give(Value::Ints(Range::new(0, 0x10_FFFF)))
}

pub fn delete_unit(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let length = analyser.own_length(&mut call)?;
    resize(analyser, call, length - 1)
}

/// One wide character doubles the size of the rest.
pub fn set_unit(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let length = analyser.own_length(&mut call)?;
    analyser.fit(&mut call, length)?;
    call.give(Value::Unknown)
}

/// With no bounds, the whole.
pub fn substring(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let length = analyser.own_length(&mut call)?;
    let begin = if call.arguments.len() > 1 { analyser.argument(&mut call, 1)? } else { Poly::of(0) };
    let end = if call.arguments.len() > 2 { analyser.argument(&mut call, 2)? } else { length };
    let string = analyser.string(&mut call.state, &end - &begin)?;
    call.give(string)
}

pub fn concat(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let length = &analyser.own_length(&mut call)? + &analyser.length(&mut call.state, &call.arguments[1])?;
    let Some(length) = analyser.fit(&mut call, length)? else { return Ok(()) };
    let string = analyser.string(&mut call.state, length)?;
    call.give(string)
}

pub fn trim(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let (length, trimmed) = (analyser.own_length(&mut call)?, call.state.numbers.fresh(Range::LENGTH));
    let string = analyser.string(&mut call.state, trimmed.clone())?;
    if call.state.numbers.assume(&length - &trimmed) { call.give(string) } else { Ok(()) }
}

pub fn to_char_array(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let length = Value::Int(analyser.own_length(&mut call)?);
    let array = analyser.allocate_array(&mut call.state, analyser.class("[C")?, length, Value::any(Storage::Char));
    call.give(array)
}

pub fn new_builder(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let length = match call.arguments.get(1) {
        None => Poly::of(0),
        Some(Value::Int(capacity)) => {
            analyser.fit(&mut call, capacity.clone())?;
            Poly::of(0)
        }
        Some(text) => analyser.text_length(&mut call.state, text)?,
    };
    resize(analyser, call, length)
}

fn resize(analyser: &mut Analyser, mut call: Invocation, length: Poly) -> Step {
    let Some(length) = analyser.fit(&mut call, length)? else { return Ok(()) };
    analyser.set_own_length(&mut call, length);
    call.give_receiver()
}

fn grow(analyser: &mut Analyser, mut call: Invocation, added: &Poly) -> Step {
    let length = analyser.own_length(&mut call)?;
    resize(analyser, call, &length + added)
}

/// `append` and `insert`.
pub fn insert(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let last = call.arguments.len() - 1;
    let added = match call.method.signature().parameters[last - 1] {
        "C" => Poly::of(1),
        "Z" | "I" | "J" | "F" | "D" => call.state.numbers.fresh(Range::new(1, 32)),
        "Ljava/lang/Object;" => call.state.numbers.fresh(Range::LENGTH),
        _ => analyser.text_length(&mut call.state, &call.arguments[last])?,
    };
    grow(analyser, call, &added)
}

pub fn append_code_point(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let added = call.state.numbers.fresh(Range::new(1, 2));
    grow(analyser, call, &added)
}

/// `append` and `insert` of part of an array, up to a count, or of a text, up to an end.
pub fn insert_part(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let last = call.arguments.len() - 1;
    let (start, limit) = (analyser.argument(&mut call, last - 1)?, analyser.argument(&mut call, last)?);
    let added = if call.method.signature().parameters.contains(&"[C") { limit } else { &limit - &start };
    grow(analyser, call, &added)
}

/// The end may lie past the last character.
pub fn delete(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let length = analyser.own_length(&mut call)?;
    let (start, end) = (analyser.argument(&mut call, 1)?, analyser.argument(&mut call, 2)?);
    let numbers = &mut call.state.numbers;
    let (left, least) = (numbers.fresh(Range::LENGTH), &length - &(&end - &start));
    let possible = numbers.assume(&left - &least) && numbers.assume(&left - &start) && numbers.assume(&length - &left);
    if possible { resize(analyser, call, left) } else { Ok(()) }
}

pub fn ensure_capacity(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let capacity = analyser.argument(&mut call, 1)?;
    analyser.fit(&mut call, capacity)?;
    call.give(Value::Unknown)
}

pub fn set_length(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let length = analyser.argument(&mut call, 1)?;
    // With two bytes for each character, the JDK's own arithmetic overflows.
    if call.state.numbers.range(&length).hi >= 1 << 30 {
        analyser.fail(&mut call, Exception::IllegalArgument)?;
    }
    resize(analyser, call, length)
}

/// A method whose first parameter is a regular expression, and whose second may be a replacement.
pub fn with_regex(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let parameters = &call.arguments[usize::from(!call.method.is_static())..];
    let text = |index| analyser.literal_text(&call.state, &parameters[index]).map(String::from_utf16_lossy);
    let replaces = call.method.name.starts_with("replace");
    let replacement_is_valid = !replaces || text(1).is_some_and(|replacement| !replacement.contains(['$', '\\']));
    if !(text(0).is_some_and(|regex| syntax::is_valid_regex(&regex)) && replacement_is_valid) {
        analyser.fail(&mut call, Exception::Runtime)?;
    }
    if replaces {
        analyser.fail(&mut call, Exception::OutOfMemory)?;
    }
    if call.method.name != "split" {
        return analyser.give_any(call);
    }
    let (class, pieces) = (analyser.class("[Ljava/lang/String;")?, analyser.library_object(analyser.class(STRING)?));
    let array = analyser.allocate_array(&mut call.state, class, Value::Ints(Range::LENGTH), Value::Refs(pieces));
    call.give(array)
}

pub fn matcher(analyser: &mut Analyser, mut call: Invocation) -> Step {
    if !analyser.is_all(&analyser.target(&call.state, &call.arguments[1])?, STRING) {
        return analyser.decline("a matcher's text may change");
    }
    let matcher = analyser.allocate(&mut call.state, analyser.class("java/util/regex/Matcher")?);
    call.state.write(&matcher, CONTENT, Value::int(0));
    call.give(matcher)
}

pub fn find(_: &mut Analyser, call: Invocation) -> Step {
    let matcher = &call.arguments[0];
    let record = |found: bool| {
        move |state: &mut AbstractState| {
            state.write(matcher, CONTENT, Value::int(found));
            true
        }
    };
    split(call, record(true), record(false))
}

pub fn group(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let matched = call.state.read(&call.arguments[0], CONTENT);
    if !call.state.numbers.proves(&(analyser.as_integer(&mut call.state.fork(), matched, Range::INT)? - 1)) {
        analyser.fail(&mut call, Exception::IllegalState)?;
    }
    analyser.give_any(call)
}

pub fn new_reader(analyser: &mut Analyser, call: Invocation) -> Step {
    if !analyser.is_all(&analyser.target(&call.state, &call.arguments[1])?, "java/io/StringReader") {
        return analyser.decline("a reader may call the program back");
    }
    call.give(Value::Unknown)
}

pub fn read(analyser: &mut Analyser, mut call: Invocation) -> Step {
    // The reader may have been closed.
    analyser.fail(&mut call, Exception::Io)?;
    call.give(Value::Ints(Range::new(-1, 0xFFFF)))
}

/// `String.format` and `PrintStream.printf`.
pub fn format(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let [.., format, values] = call.arguments else { return analyser.decline("a format is missing") };
    if analyser.target(&call.state, values)?.null {
        return analyser.decline("the values to format may be null");
    }
    let all = call.state.elements(values, None);
    if all != Value::Empty && !analyser.is_plain(&analyser.target(&call.state, &all)?) {
        return analyser.decline("formatting may call the program back");
    }
    let text = analyser
        .literal_text(&call.state, format)
        .filter(|_| call.state.target(format).is_some_and(|target| !target.null));
    let wanted = text.and_then(|text| syntax::format_arguments(&String::from_utf16_lossy(text)));
    let count = analyser.length(&mut call.state, values)?;
    let fits = wanted.is_some_and(|wanted| {
        call.state.numbers.proves(&(count - wanted.len() as i128))
            && wanted.iter().zip(0_u32..).all(|(classes, index)| {
                let value = call.state.load(values, &Poly::of(index));
                let is_wanted = |target: Target| {
                    classes.is_empty() || classes.iter().any(|class| analyser.is_all(&target, class.box_class()))
                };
                call.state.target(&value).is_some_and(is_wanted)
            })
    });
    if !fits {
        analyser.fail(&mut call, Exception::Runtime)?;
    }
    analyser.fail(&mut call, Exception::OutOfMemory)?;
    if call.method.is_static() { analyser.give_any(call) } else { call.give_receiver() }
}
