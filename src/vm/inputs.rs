//! A path's inputs: an ordered log in which each entry may have a guard.

use super::value::sort_of;
use super::{Mode, ObjId, Site, Step, Value, Vm};
use crate::job::{InputSource, InputValue};
use crate::program::descriptor::Storage;
use crate::term::{Const, Model, Sort, Term, Terms};

/// The longest array that a witness can hold.
const MOST_ELEMENTS: i64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputType {
    Primitive(Storage),
    String,
}

/// Gives the next concrete input, of the type that a call in the program asks for.
pub type Feed = Box<dyn FnMut(InputType, Option<Site>) -> InputValue + Send>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Read {
    /// After a merge, the condition under which the input was read.
    pub guard: Option<Term>,
    /// A number, or [`Value::Text`] for a string.
    pub value: Value,
    pub ty: InputType,
    /// If set, this stands for so many inputs: the first elements of the array term in `value`.
    pub count: Option<Value>,
    pub source: InputSource,
    /// The program's call that read it.
    pub site: Option<Site>,
}

impl Read {
    /// How many inputs it stands for.
    pub fn length(&self, terms: &Terms, model: &Model) -> i64 {
        match self.count {
            Some(Value::Sym(count)) => terms.eval(model, count).as_i64(),
            Some(count) => count.key().1 as i64,
            None => 1,
        }
    }

    /// The length of an array that the model's path reads, if `evaluate` cannot give all its elements.
    pub fn excessive_length(&self, terms: &Terms, model: &Model) -> Option<i64> {
        let length = self.length(terms, model);
        (length > MOST_ELEMENTS && self.guard.is_none_or(|guard| terms.holds(model, guard))).then_some(length)
    }

    /// The values under a model: none if the model's path does not read them, and at most `MOST_ELEMENTS`.
    pub fn evaluate(&self, terms: &Terms, model: &Model) -> Vec<InputValue> {
        let evaluate = |value| match value {
            Value::Sym(term) | Value::Text(term) => terms.eval(model, term),
            Value::Float(value) => Const::float(value),
            Value::Double(value) => Const::double(value),
            integer => Const::bv(64, integer.key().1 as i64),
        };
        match (self.count, evaluate(self.value)) {
            _ if self.guard.is_some_and(|guard| !terms.holds(model, guard)) => Vec::new(),
            (None, value) => vec![self.ty.value(&value)],
            (Some(count), array) => {
                let indices = 0..evaluate(count).as_i64().min(MOST_ELEMENTS) as u32;
                indices.map(|index| self.ty.value(array.as_array().get(index))).collect()
            }
        }
    }
}

impl InputType {
    pub fn of(value: &InputValue) -> Self {
        match value {
            InputValue::String(_) => Self::String,
            InputValue::Boolean(_) => Self::Primitive(Storage::Boolean),
            InputValue::Byte(_) => Self::Primitive(Storage::Byte),
            InputValue::Char(_) => Self::Primitive(Storage::Char),
            InputValue::Short(_) => Self::Primitive(Storage::Short),
            InputValue::Int(_) => Self::Primitive(Storage::Int),
            InputValue::Long(_) => Self::Primitive(Storage::Long),
            InputValue::Float(_) => Self::Primitive(Storage::Float),
            InputValue::Double(_) => Self::Primitive(Storage::Double),
        }
    }

    pub fn zero(self) -> InputValue {
        self.value(&match self {
            Self::String => Const::Str([].into()),
            Self::Primitive(Storage::Float | Storage::Double) => Const::double(0.0),
            Self::Primitive(_) => Const::bv(64, 0),
        })
    }

    /// An integer of any width stands for an input of any integer type.
    pub fn value(self, value: &Const) -> InputValue {
        match self {
            Self::String => InputValue::String(value.as_str().to_vec()),
            Self::Primitive(Storage::Boolean) => InputValue::Boolean(value.as_i64() & 1 == 1),
            Self::Primitive(Storage::Byte) => InputValue::Byte(value.as_i64() as i8),
            Self::Primitive(Storage::Char) => InputValue::Char(value.as_i64() as u16),
            Self::Primitive(Storage::Short) => InputValue::Short(value.as_i64() as i16),
            Self::Primitive(Storage::Long) => InputValue::Long(value.as_i64()),
            Self::Primitive(Storage::Float) => InputValue::Float(value.as_f64() as f32),
            Self::Primitive(Storage::Double) => InputValue::Double(value.as_f64()),
            Self::Primitive(_) => InputValue::Int(value.as_i64() as i32),
        }
    }
}

impl Vm<'_> {
    /// The next input: a new variable, or the feed's value in a concrete run.
    pub fn draw(&mut self, ty: InputType) -> Value {
        let fed = match &mut self.session.mode {
            Mode::Concrete(feed) => Some(feed(ty, self.state.user_site(self.program))),
            _ => None,
        };
        match (fed, ty) {
            (None, InputType::Primitive(storage)) => self.arbitrary(storage),
            (None, InputType::String) => Value::Text(self.fresh(Sort::Str)),
            (Some(InputValue::Boolean(value)), _) => value.into(),
            (Some(InputValue::Byte(value)), _) => Value::Int(value.into()),
            (Some(InputValue::Char(value)), _) => Value::Int(value.into()),
            (Some(InputValue::Short(value)), _) => Value::Int(value.into()),
            (Some(InputValue::Int(value)), _) => Value::Int(value),
            (Some(InputValue::Long(value)), _) => Value::Long(value),
            (Some(InputValue::Float(value)), _) => Value::Float(value),
            (Some(InputValue::Double(value)), _) => Value::Double(value),
            (Some(InputValue::String(units)), _) => Value::Text(self.terms.string(&units)),
        }
    }

    /// Logs a drawn value and returns it as the program sees it. Constrain it in between, if at all.
    pub fn record(&mut self, value: Value, ty: InputType, source: InputSource) -> Value {
        let site = self.state.user_site(self.program);
        self.state.inputs.push_back_mut(Read { guard: None, value, ty, count: None, source, site });
        self.state.heap.grown += 2 * size_of::<Read>();
        match value {
            Value::Text(text) => {
                let string = self.string_from(text);
                self.set_pooling(string, super::models::Pooling::Never);
                string.into()
            }
            number => number,
        }
    }

    /// Makes every element of a primitive array an input, whatever its length.
    pub fn input_elements(&mut self, array: ObjId) -> Step<()> {
        let (storage, count) = (self.storage(array)?, Some(self.array(array)?.length));
        let (elements, site) = (self.fresh(Sort::array_of(sort_of(storage.ty()))), self.state.user_site(self.program));
        let (value, ty, source) = (Value::Sym(elements), InputType::Primitive(storage), InputSource::Nondet);
        self.state.inputs.push_back_mut(Read { guard: None, value, ty, count, source, site });
        self.set_contents(array, elements)
    }

    pub fn input(&mut self, ty: InputType, source: InputSource) -> Step<Value> {
        let value = self.draw(ty);
        Ok(self.record(value, ty, source))
    }
}
