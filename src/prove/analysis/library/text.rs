//! Summaries for strings, builders, regular expressions and formatting. Only lengths are tracked.

use super::lang::give_between;
use super::{Invocation, OUT_OF_MEMORY, RUNTIME_EXCEPTION, STRING, syntax};
use crate::program::descriptor::Storage;
use crate::prove::analysis::analyser::{Analyser, Step};
use crate::prove::analysis::domain::{Key, LENGTH, Poly, Range, State, Target, Value};

/// The cell with a builder's length, or with whether a matcher holds a match.
const CONTENT: usize = 1;
/// A longer string may be too long for the JVM, whatever its heap.
pub const LONGEST: i128 = (1 << 29) - 1;
const OUT_OF_BOUNDS: &str = "java/lang/IndexOutOfBoundsException";

impl Analyser<'_> {
    fn is_all(&self, target: &Target, class: &str) -> bool {
        target.objects.iter().all(|&object| self.program.class(self.sites.of(object).class).name == class)
    }

    /// The length of the string or builder that is called.
    fn own_length(&self, call: &mut Invocation) -> Step<Poly> {
        if self.program.class(call.method.id.class).name == STRING {
            return self.length(&mut call.state, &call.arguments[0]);
        }
        let length = call.state.read(&call.arguments[0], CONTENT);
        self.as_integer(&mut call.state, length, Range::LENGTH)
    }

    /// The length of a plain argument as text.
    fn text_length(&self, state: &mut State, value: &Value) -> Step<Poly> {
        match state.target(value) {
            Some(target) if !target.null && (self.is_all(&target, STRING) || self.is_all(&target, "[C")) => {
                self.length(state, value)
            }
            _ => Ok(state.numbers.fresh(Range::LENGTH)),
        }
    }

    fn string(&mut self, state: &mut State, length: Poly) -> Step<Value> {
        let string = state.pick(Value::Refs(self.library_object(self.class(STRING)?)));
        if let (&Value::Ref(symbol), Some(length)) = (&string, length.tame()) {
            state.remember(Key::Cell(symbol, LENGTH), Value::Int(length));
        }
        Ok(string)
    }

    fn demand(&mut self, call: &mut Invocation, claims: &[Poly]) -> Step<bool> {
        // A builder promises only the general exception.
        let is_string = self.program.class(call.method.id.class).name == STRING;
        let exact = is_string && matches!(call.method.name.as_str(), "charAt" | "substring");
        let exception = if exact { "java/lang/StringIndexOutOfBoundsException" } else { OUT_OF_BOUNDS };
        self.require(&mut call.state, claims, exception, &mut call.exits.thrown)
    }

    fn demand_non_null(&mut self, call: &mut Invocation, index: usize) -> Step<bool> {
        self.require_non_null(&mut call.state, &call.arguments[index], &mut call.exits.thrown)
    }

    /// The length of a text that is made, if it can be.
    fn fit(&mut self, call: &mut Invocation, length: Poly) -> Step<Option<Poly>> {
        if call.state.numbers.range(&length).hi > LONGEST {
            self.fail(call, OUT_OF_MEMORY)?;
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
    if call.arguments.len() > 1 && !analyser.demand_non_null(&mut call, 1)? {
        return Ok(());
    }
    let mut length =
        call.arguments.get(1).map_or(Ok(Poly::of(0)), |source| analyser.text_length(&mut call.state, source))?;
    if call.arguments.len() == 4 {
        let (offset, count) = (analyser.argument(&mut call, 2)?, analyser.argument(&mut call, 3)?);
        if !analyser.demand(&mut call, &[&length - &(&offset + &count), offset, count.clone()])? {
            return Ok(());
        }
        length = count;
    }
    let Some(length) = analyser.fit(&mut call, length)? else { return Ok(()) };
    call.state.write(&call.arguments[0], LENGTH, Value::Int(length));
    call.give(Value::Unknown)
}

pub fn length(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let length = analyser.own_length(&mut call)?;
    call.give(Value::Int(length))
}

/// Returns true where `if_true` can be assumed, and false where `if_false` can.
fn split(
    call: Invocation,
    if_true: impl FnOnce(&mut State) -> bool,
    if_false: impl FnOnce(&mut State) -> bool,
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
    let if_true = |state: &mut State| {
        same != Some(false)
            && state.restrict(other, false, |object| analyser.sites.of(object).class == string)
            && analyser.length(state, other).ok().is_none_or(|theirs| state.numbers.assume_zero(&(&length - &theirs)))
    };
    split(call, if_true, |_| same != Some(true) || nullable)
}

/// `startsWith`, `endsWith` and `contains`.
pub fn includes(analyser: &mut Analyser, mut call: Invocation) -> Step {
    if !analyser.demand_non_null(&mut call, 1)? {
        return Ok(());
    }
    analyser.require_plain(&mut call)?;
    let spare = &analyser.own_length(&mut call)? - &analyser.text_length(&mut call.state, &call.arguments[1])?;
    split(call, |state| state.numbers.assume(spare), |_| true)
}

pub fn index_of(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let arguments = call.arguments;
    let sought = match arguments[1] {
        Value::Int(_) => Poly::of(1),
        _ if !analyser.demand_non_null(&mut call, 1)? => return Ok(()),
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

pub fn at_index(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let (length, index) = (analyser.own_length(&mut call)?, analyser.argument(&mut call, 1)?);
    if !analyser.demand(&mut call, &[&length - &index - 1, index])? {
        return Ok(());
    }
    match call.method.name.as_str() {
        "deleteCharAt" => resize(analyser, call, length - 1),
        "setCharAt" => {
            // One wide character doubles the size of the rest.
            analyser.fit(&mut call, length)?;
            call.give(Value::Unknown)
        }
        "codePointAt" => call.give(Value::Ints(Range::new(0, 0x10_FFFF))),
        _ => call.give(Value::any(Storage::Char)),
    }
}

/// With no bounds, the whole.
pub fn substring(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let length = analyser.own_length(&mut call)?;
    let begin = if call.arguments.len() > 1 { analyser.argument(&mut call, 1)? } else { Poly::of(0) };
    let end = if call.arguments.len() > 2 { analyser.argument(&mut call, 2)? } else { length.clone() };
    let taken = &end - &begin;
    if call.arguments.len() > 1 && !analyser.demand(&mut call, &[begin, &length - &end, taken.clone()])? {
        return Ok(());
    }
    let string = analyser.string(&mut call.state, taken)?;
    call.give(string)
}

pub fn get_chars(analyser: &mut Analyser, mut call: Invocation) -> Step {
    if analyser.target(&call.state, &call.arguments[3])?.null {
        // The bounds may be checked first.
        analyser.fail(&mut call, RUNTIME_EXCEPTION)?;
    }
    if !call.state.restrict(&call.arguments[3], false, |_| true) {
        return Ok(());
    }
    let [begin, end, to] = [1, 2, 4].map(|index| analyser.argument(&mut call, index));
    let (begin, end, to) = (begin?, end?, to?);
    let (count, room) = (&end - &begin, &analyser.length(&mut call.state, &call.arguments[3])? - &to);
    let claims = [&analyser.own_length(&mut call)? - &end, &room - &count, begin, count, to];
    if !analyser.demand(&mut call, &claims)? {
        return Ok(());
    }
    call.state.store(&call.arguments[3], None, Value::any(Storage::Char));
    call.give(Value::Unknown)
}

pub fn concat(analyser: &mut Analyser, mut call: Invocation) -> Step {
    if !analyser.demand_non_null(&mut call, 1)? {
        return Ok(());
    }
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
            let (claims, exception) = ([capacity.clone()], "java/lang/NegativeArraySizeException");
            if !analyser.require(&mut call.state, &claims, exception, &mut call.exits.thrown)? {
                return Ok(());
            }
            analyser.fit(&mut call, capacity.clone())?;
            Poly::of(0)
        }
        Some(_) if !analyser.demand_non_null(&mut call, 1)? => return Ok(()),
        Some(text) => analyser.length(&mut call.state, text)?,
    };
    resize(analyser, call, length)
}

fn resize(analyser: &mut Analyser, mut call: Invocation, length: Poly) -> Step {
    let Some(length) = analyser.fit(&mut call, length)? else { return Ok(()) };
    call.state.write(&call.arguments[0], CONTENT, Value::Int(length));
    call.give_receiver()
}

/// `append` and `insert`.
pub fn insert(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let (length, last) = (analyser.own_length(&mut call)?, call.arguments.len() - 1);
    if call.state.target(&call.arguments[last]).is_some_and(|target| !analyser.is_plain(&target)) {
        return analyser.decline("a builder may call the program back");
    }
    if last == 2 {
        let offset = analyser.argument(&mut call, 1)?;
        if !analyser.demand(&mut call, &[&length - &offset, offset])? {
            return Ok(());
        }
    }
    let added = match call.method.signature().parameters[last - 1] {
        "C" => Poly::of(1),
        "Z" | "I" | "J" | "F" | "D" => call.state.numbers.fresh(Range::new(1, 32)),
        "[C" if !analyser.demand_non_null(&mut call, last)? => return Ok(()),
        "Ljava/lang/Object;" => call.state.numbers.fresh(Range::LENGTH),
        _ => analyser.text_length(&mut call.state, &call.arguments[last])?,
    };
    resize(analyser, call, &length + &added)
}

pub fn append_code_point(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let (length, code) = (analyser.own_length(&mut call)?, analyser.argument(&mut call, 1)?);
    let claims = [-&code + 0x10_FFFF, code];
    if !analyser.require(&mut call.state, &claims, "java/lang/IllegalArgumentException", &mut call.exits.thrown)? {
        return Ok(());
    }
    let added = call.state.numbers.fresh(Range::new(1, 2));
    resize(analyser, call, &length + &added)
}

/// `append` and `insert` of part of an array.
pub fn insert_slice(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let (length, array) = (analyser.own_length(&mut call)?, call.arguments.len() - 3);
    if analyser.target(&call.state, &call.arguments[array])?.null {
        analyser.fail(&mut call, RUNTIME_EXCEPTION)?;
    }
    if !call.state.restrict(&call.arguments[array], false, |_| true) {
        return Ok(());
    }
    let offset = if array == 2 { analyser.argument(&mut call, 1)? } else { Poly::of(0) };
    let (from, count) = (analyser.argument(&mut call, array + 1)?, analyser.argument(&mut call, array + 2)?);
    let spare = &analyser.length(&mut call.state, &call.arguments[array])? - &(&from + &count);
    if !analyser.demand(&mut call, &[&length - &offset, offset, from, count.clone(), spare])? {
        return Ok(());
    }
    resize(analyser, call, &length + &count)
}

/// The end may lie past the last character.
pub fn delete(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let length = analyser.own_length(&mut call)?;
    let (start, end) = (analyser.argument(&mut call, 1)?, analyser.argument(&mut call, 2)?);
    if !analyser.demand(&mut call, &[&length - &start, &end - &start, start.clone()])? {
        return Ok(());
    }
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
    if analyser.demand(&mut call, std::slice::from_ref(&length))? { resize(analyser, call, length) } else { Ok(()) }
}

/// A method whose first parameter is a regular expression, and whose second may be a replacement.
pub fn with_regex(analyser: &mut Analyser, mut call: Invocation) -> Step {
    analyser.require_plain(&mut call)?;
    let parameters = &call.arguments[usize::from(!call.method.is_static())..];
    let text = |index| analyser.literal_text(&call.state, &parameters[index]).map(String::from_utf16_lossy);
    let replaces = call.method.name.starts_with("replace");
    let replacement_is_valid = !replaces || text(1).is_some_and(|replacement| !replacement.contains(['$', '\\']));
    if !(text(0).is_some_and(|regex| syntax::is_valid_regex(&regex)) && replacement_is_valid) {
        analyser.fail(&mut call, RUNTIME_EXCEPTION)?;
    }
    if replaces {
        analyser.fail(&mut call, OUT_OF_MEMORY)?;
    }
    if call.method.name != "split" {
        return analyser.give_any(call);
    }
    let (class, pieces) = (analyser.class("[Ljava/lang/String;")?, analyser.library_object(analyser.class(STRING)?));
    let array = analyser.allocate_array(&mut call.state, class, Value::Ints(Range::LENGTH), Value::Refs(pieces));
    call.give(array)
}

pub fn matcher(analyser: &mut Analyser, mut call: Invocation) -> Step {
    if !analyser.demand_non_null(&mut call, 1)? {
        return Ok(());
    }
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
        move |state: &mut State| {
            state.write(matcher, CONTENT, Value::int(found));
            true
        }
    };
    split(call, record(true), record(false))
}

pub fn group(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let matched = call.state.read(&call.arguments[0], CONTENT);
    if !call.state.numbers.proves(&(analyser.as_integer(&mut call.state.fork(), matched, Range::INT)? - 1)) {
        analyser.fail(&mut call, "java/lang/IllegalStateException")?;
    }
    analyser.give_any(call)
}

pub fn new_reader(analyser: &mut Analyser, mut call: Invocation) -> Step {
    if !analyser.is_all(&analyser.target(&call.state, &call.arguments[1])?, "java/io/StringReader") {
        return analyser.decline("a reader may call the program back");
    }
    if analyser.demand_non_null(&mut call, 1)? { call.give(Value::Unknown) } else { Ok(()) }
}

pub fn read(analyser: &mut Analyser, mut call: Invocation) -> Step {
    // The reader may have been closed.
    analyser.fail(&mut call, "java/io/IOException")?;
    if call.method.name == "read" {
        call.give(Value::Ints(Range::new(-1, 0xFFFF)))
    } else {
        string_or_null(analyser, call)
    }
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
        analyser.fail(&mut call, RUNTIME_EXCEPTION)?;
    }
    analyser.fail(&mut call, OUT_OF_MEMORY)?;
    if call.method.is_static() { analyser.give_any(call) } else { call.give_receiver() }
}
