//! Summaries for what turns text or data into bytes: charsets, digests and streams in memory.

use super::text::LONGEST;
use super::{Invocation, STRING};
use crate::contract::Exception;
use crate::job::Assumption;
use crate::program::descriptor::{self, Storage};
use crate::prove::analysis::analyser::{Analyser, Note, Step};
use crate::prove::analysis::domain::{LENGTH, Poly, Range, Value};

/// Every JVM has these, and can encode with them.
const CHARSETS: [&str; 6] = ["US-ASCII", "ISO-8859-1", "UTF-8", "UTF-16BE", "UTF-16LE", "UTF-16"];
/// In bytes. The JDK's have 16 to 64.
const SHORTEST_DIGEST: i128 = 16;
const LONGEST_DIGEST: i128 = 1024;

impl Analyser<'_> {
    /// Checks the arguments of a conversion of so many characters or bytes.
    fn convert(&mut self, call: &mut Invocation, length: &Poly) -> Step {
        self.fail(call, Exception::OutOfMemory)?;
        // Past that, some releases overflow the size of their buffer.
        if call.state.numbers.range(length).hi > LONGEST {
            self.notes.push(Note::Assumed(Assumption::ShortEncodedText));
        }
        if call.method.signature().parameters.last().is_some_and(|last| descriptor::class_name(last) == STRING) {
            let name = call.arguments.last().and_then(|name| self.literal_text(&call.state, name));
            if !name.is_some_and(|name| CHARSETS.contains(&String::from_utf16_lossy(name).as_str())) {
                self.fail(call, Exception::UnsupportedEncoding)?;
                self.fail(call, Exception::Runtime)?;
            }
        }
        Ok(())
    }
}

pub fn encode(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let length = analyser.length(&mut call.state, &call.arguments[0])?;
    analyser.convert(&mut call, &length)?;
    analyser.give_any(call)
}

/// A constructor of `String` from a whole array.
pub fn decode(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let size = analyser.length(&mut call.state, &call.arguments[1])?;
    analyser.convert(&mut call, &size)?;
    let length = call.state.numbers.fresh(Range::LENGTH);
    call.state.write(&call.arguments[0], LENGTH, Value::Int(length));
    call.give(Value::Unknown)
}

/// A program that installs a provider is given up on, so the digest is the JDK's own.
pub fn digest(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let (class, length) = (analyser.class("[B")?, Value::Ints(Range::new(SHORTEST_DIGEST, LONGEST_DIGEST)));
    let array = analyser.allocate_array(&mut call.state, class, length, Value::any(Storage::Byte));
    call.give(array)
}

/// A method that reads part of an array, given by an offset and a count, and returns nothing.
pub fn take_slice(analyser: &mut Analyser, mut call: Invocation) -> Step {
    if analyser.target(&call.state, &call.arguments[1])?.null {
        analyser.fail(&mut call, Exception::Runtime)?;
    }
    if !call.state.restrict(&call.arguments[1], false, |_| true) {
        return Ok(());
    }
    let (from, count) = (analyser.argument(&mut call, 2)?, analyser.argument(&mut call, 3)?);
    let spare = &analyser.length(&mut call.state, &call.arguments[1])? - &(&from + &count);
    // A digest lets some bad slices pass, so nothing is learned from a return.
    if ![from, count, spare].iter().all(|claim| call.state.numbers.proves(claim)) {
        analyser.fail(&mut call, Exception::Runtime)?;
    }
    analyser.fail(&mut call, Exception::OutOfMemory)?;
    call.give(Value::Unknown)
}
