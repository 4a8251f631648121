//! One run of the program on concrete inputs, in the interpreter.

use super::Context;
use crate::job::InputValue;
use crate::program::descriptor::Storage;
use crate::vm::{Feed, InputType, State, Stop};

const FUEL: u64 = 100_000;

pub fn zero(ty: InputType) -> InputValue {
    match ty {
        InputType::String => InputValue::String(Vec::new()),
        InputType::Primitive(Storage::Boolean) => InputValue::Boolean(false),
        InputType::Primitive(Storage::Byte) => InputValue::Byte(0),
        InputType::Primitive(Storage::Char) => InputValue::Char(0),
        InputType::Primitive(Storage::Short) => InputValue::Short(0),
        InputType::Primitive(Storage::Long) => InputValue::Long(0),
        InputType::Primitive(Storage::Float) => InputValue::Float(0.0),
        InputType::Primitive(Storage::Double) => InputValue::Double(0.0),
        InputType::Primitive(_) => InputValue::Int(0),
    }
}

/// Whether a value is of that type.
pub fn fits(value: &InputValue, ty: InputType) -> bool {
    std::mem::discriminant(value) == std::mem::discriminant(&zero(ty))
}

impl Context {
    /// Runs `state` on the feed's inputs, for about `fuel` instructions at most.
    pub fn run_fed(&mut self, state: &mut State, feed: &mut Option<Feed>, fuel: u64) -> Stop {
        std::mem::swap(&mut self.machine.session.feed, feed);
        let stop = self.machine.run(state, fuel);
        std::mem::swap(&mut self.machine.session.feed, feed);
        stop
    }

    /// Whether these inputs break the property with nothing approximated on the way.
    pub fn fails_exactly(&mut self, inputs: Vec<InputValue>) -> bool {
        let mut inputs = inputs.into_iter();
        let next = move |ty| inputs.next().filter(|value| fits(value, ty)).unwrap_or_else(|| zero(ty));
        let (mut state, mut feed) = (self.start.clone(), Some(Box::new(next) as Feed));
        loop {
            match self.run_fed(&mut state, &mut feed, FUEL) {
                Stop::Paused | Stop::Loop if !self.deadline.passed() => {}
                stop => return matches!(stop, Stop::Violation(_)) && state.approximated.is_none(),
            }
        }
    }
}
