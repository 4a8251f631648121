//! Makes up input values: near the program's own constants, near the limits of their types, and of every size.

use std::sync::Arc;

use fastrand::Rng;

use crate::job::{InputValue, meter};
use crate::program::descriptor::Storage;
use crate::program::ir::{Arg, Insn, Number};
use crate::program::{Program, reliance};
use crate::term::Const;
use crate::vm::InputType;

const LONGEST_STRING: usize = 4096;
const SPECIAL_FLOATS: [f64; 8] = [0.0, -0.0, 1.0, -1.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MIN_POSITIVE];

/// The constants in the program's own code.
#[derive(Default)]
pub struct Dictionary {
    integers: Vec<i64>,
    floats: Vec<f64>,
    strings: Vec<Arc<[u16]>>,
}

impl Dictionary {
    /// The constants only suggest inputs, so no verdict relies on the code that they come from.
    pub fn of(program: &Program) -> Self {
        reliance::record(None, || Self::read(program))
    }

    fn read(program: &Program) -> Self {
        let mut found = Self::default();
        let methods = program.user_classes().flat_map(|class| &class.methods).filter(|method| method.has_code());
        for insn in methods.filter_map(|method| program.code(method).ok()).flat_map(|code| &code.insns) {
            let args: &[Arg] = match insn {
                Insn::If { a, b, .. } | Insn::Binary { a, b, .. } => &[*a, *b],
                Insn::Move { src: a, .. } | Insn::Store { value: a, .. } | Insn::PutField { value: a, .. } => &[*a],
                Insn::NewArray { lengths, .. } => lengths,
                Insn::Invoke(call) => &call.args,
                _ => &[],
            };
            found
                .integers
                .extend(args.iter().filter_map(|arg| if let Arg::Int(n) = *arg { Some(i64::from(n)) } else { None }));
            match insn {
                Insn::Switch(_, switch) => found.integers.extend(switch.cases.iter().map(|case| i64::from(case.0))),
                Insn::Number { value: Number::Long(value), .. } => found.integers.push(*value),
                Insn::Number { value: Number::Float(value), .. } => found.floats.push((*value).into()),
                Insn::Number { value: Number::Double(value), .. } => found.floats.push(*value),
                Insn::Text { units, .. } => found.strings.push(units.clone()),
                _ => {}
            }
        }
        found.integers.sort_unstable();
        found.integers.dedup();
        found
    }

    fn integer(&self, rng: &mut Rng, style: Style, width: u8) -> i64 {
        let near = [0, 0, 0, 1, -1][rng.usize(..5)];
        match style {
            Style::Tiny => rng.i64(-1..=4),
            Style::Small => rng.i64(0..=40),
            Style::Constant => rng.choice(&self.integers).map_or(0, |constant| constant.wrapping_add(near)),
            Style::Limit => {
                ((1_i64 << [width - 1, rng.u8(..width)][rng.usize(..2)]).wrapping_add(near)).wrapping_mul(sign(rng))
            }
            Style::Moderate => {
                let bits = rng.u8(1..=14);
                rng.i64(..) & ((1 << bits) - 1)
            }
            Style::Any => rng.i64(..) >> (64 - rng.u8(1..=width)),
        }
    }

    fn float(&self, rng: &mut Rng, style: Style) -> f64 {
        match style {
            Style::Tiny => rng.f64(),
            Style::Small => self.integer(rng, Style::Small, 32) as f64,
            Style::Constant => match rng.choice(&self.floats) {
                Some(&constant) => match rng.u8(..8) {
                    0 | 1 => constant,
                    2 => constant.next_up(),
                    3 => constant.next_down(),
                    4 => (constant as f32).next_up().into(),
                    5 => (constant as f32).next_down().into(),
                    _ => constant * 4_f64.powf(2.0 * rng.f64() - 1.0),
                },
                None => self.integer(rng, style, 32) as f64,
            },
            Style::Limit => SPECIAL_FLOATS[rng.usize(..SPECIAL_FLOATS.len())],
            Style::Moderate => (rng.f64() - 0.5) * 10_f64.powi(rng.i32(0..5)),
            Style::Any => f64::from_bits(rng.u64(..)),
        }
    }

    fn character(&self, rng: &mut Rng, style: Style) -> u16 {
        match (style, rng.choice(&self.strings).filter(|text| !text.is_empty())) {
            (Style::Tiny, _) => rng.choice(*b"0123456789 -.,\n\r\t").map_or(0, u16::from),
            (Style::Small, Some(text)) => text[rng.usize(..text.len())],
            (Style::Small | Style::Moderate, _) => rng.u16(0x20..0x7F),
            _ => self.integer(rng, style, 16) as u16,
        }
    }

    fn string(&self, rng: &mut Rng, style: Style) -> Vec<u16> {
        match style {
            // So few that two are often equal, or one begins the other.
            Style::Tiny => (0..rng.u8(..4)).filter_map(|_| rng.choice(*b"01129aaA .-")).map(u16::from).collect(),
            Style::Small => self.tokens(rng),
            _ => self.pieces(rng),
        }
    }

    /// What a parser may expect: a few numbers, words and constants, with one separator between them.
    fn tokens(&self, rng: &mut Rng) -> Vec<u16> {
        let separator = if rng.bool() { vec![u16::from(b' ')] } else { self.fragment(rng) };
        let token = |rng: &mut Rng| match (rng.u8(..4), Style::any(rng)) {
            (0, _) => self.fragment(rng),
            (1, style) => self.integer(rng, style, 64).to_string().encode_utf16().collect(),
            _ => self.integer(rng, Style::Tiny, 8).to_string().encode_utf16().collect(),
        };
        let mut units = (0..rng.u8(1..5)).map(|_| token(rng)).collect::<Vec<_>>().join(&separator[..]);
        units.truncate(LONGEST_STRING);
        units
    }

    /// Pieces, each a constant or a run of one character or of one kind of characters.
    fn pieces(&self, rng: &mut Rng) -> Vec<u16> {
        let mut units = Vec::new();
        for _ in 0..[1, 1, 2, 3, 6][rng.usize(..5)] {
            let (style, size) =
                (Style::any(rng), [Style::Tiny, Style::Tiny, Style::Small, Style::Constant, Style::Moderate]);
            let size = size[rng.usize(..size.len())];
            let length = self.integer(rng, size, 16).unsigned_abs() as usize % LONGEST_STRING;
            match (rng.u8(..3), rng.choice(&self.strings)) {
                (0, Some(text)) => units.extend(text.iter()),
                (1, _) => units.extend((0..length).map(|_| self.character(rng, style))),
                _ => units.extend(std::iter::repeat_n(self.character(rng, style), length)),
            }
        }
        units.truncate(LONGEST_STRING);
        units
    }

    /// A short piece of a string: nothing, a character, or a constant.
    pub fn fragment(&self, rng: &mut Rng) -> Vec<u16> {
        let style = Style::any(rng);
        match (rng.u8(..8), rng.choice(&self.strings)) {
            (0, _) => Vec::new(),
            (1 | 2, Some(text)) => text.to_vec(),
            _ => vec![self.character(rng, style)],
        }
    }

    fn value(&self, rng: &mut Rng, style: Style, ty: InputType) -> InputValue {
        match ty {
            InputType::String => InputValue::String(self.string(rng, style)),
            InputType::Primitive(Storage::Boolean) => InputValue::Boolean(rng.bool()),
            InputType::Primitive(Storage::Byte) => InputValue::Byte(self.integer(rng, style, 8) as i8),
            InputType::Primitive(Storage::Char) => InputValue::Char(self.character(rng, style)),
            InputType::Primitive(Storage::Short) => InputValue::Short(self.integer(rng, style, 16) as i16),
            InputType::Primitive(Storage::Long) => InputValue::Long(self.integer(rng, style, 64)),
            InputType::Primitive(Storage::Float) => InputValue::Float(self.float(rng, style) as f32),
            InputType::Primitive(Storage::Double) => InputValue::Double(self.float(rng, style)),
            InputType::Primitive(_) => InputValue::Int(self.integer(rng, style, 32) as i32),
        }
    }

    /// Another value for one of a run's inputs: a neighbour, a copy of another input, or a new one.
    pub fn mutate(&self, rng: &mut Rng, inputs: &[InputValue], index: usize) -> InputValue {
        let (ty, style, other) = (InputType::of(&inputs[index]), Style::any(rng), &inputs[rng.usize(..inputs.len())]);
        match (rng.u8(..4), &inputs[index]) {
            (0, _) if InputType::of(other) == ty => other.clone(),
            (1, InputValue::Int(value)) => InputValue::Int(value.wrapping_add(rng.i32(-3..=3))),
            (1, InputValue::Double(value)) => InputValue::Double(value * (0.5 + rng.f64())),
            (1, InputValue::Float(value)) => InputValue::Float(value * (0.5 + rng.f32())),
            (0..=2, InputValue::String(units)) => {
                let (mut units, at) = (units.clone(), rng.usize(..=units.len()));
                let added = match rng.u8(..4) {
                    0 => self.string(rng, style),
                    // What stands before, again and again: a longer number, a deeper nesting.
                    1 => units[at.saturating_sub(rng.usize(1..4))..at].repeat(1 << rng.u8(..5)),
                    _ => self.fragment(rng),
                };
                units.splice(at..units.len().min(at + rng.usize(..2)), added);
                units.truncate(LONGEST_STRING);
                InputValue::String(units)
            }
            _ => self.value(rng, style, ty),
        }
    }
}

/// Where an input, or a character of one, was compared with another number, makes it that number or a neighbour.
pub fn substitute<'a>(
    rng: &mut Rng,
    values: impl Iterator<Item = &'a mut InputValue>,
    compared: &[(i64, i64)],
) -> Option<()> {
    let mut values: Vec<_> = values.collect();
    rng.shuffle(&mut values);
    let offset = [0, 0, 1, -1][rng.usize(..4)];
    let other = |rng: &mut Rng, own: i64| {
        meter::scan(compared.len());
        let others = compared.iter().filter_map(|&(a, b)| (a == own).then_some(b).or((b == own).then_some(a)));
        rng.choice(others.collect::<Vec<_>>()).map(|other| other.wrapping_add(offset))
    };
    values.into_iter().find_map(|value| {
        match value {
            InputValue::Byte(own) => *own = other(rng, (*own).into())? as i8,
            InputValue::Char(own) => *own = other(rng, (*own).into())? as u16,
            InputValue::Short(own) => *own = other(rng, (*own).into())? as i16,
            InputValue::Int(own) => *own = other(rng, (*own).into())? as i32,
            InputValue::Long(own) => *own = other(rng, *own)?,
            InputValue::String(units) => {
                let at = rng.choice(0..units.len())?;
                let unit = other(rng, units[at].into())? as u16;
                // What one character is compared with may be what the text needs beside it.
                match rng.u8(..4) {
                    0 => units.push(unit),
                    1 => units.insert(rng.usize(..units.len()), unit),
                    _ => units[at] = unit,
                }
            }
            _ => return None,
        }
        Some(())
    })
}

/// One of so few values that objects which are made of them are often equal, or nearly.
pub fn alike(rng: &mut Rng, ty: InputType) -> InputValue {
    match ty {
        InputType::String => InputValue::String(["", "a", "a", "A", "1"][rng.usize(..5)].encode_utf16().collect()),
        InputType::Primitive(Storage::Float | Storage::Double) => {
            ty.value(&Const::double([0.0, -0.0, 1.0, 1.0, f64::NAN][rng.usize(..5)]))
        }
        InputType::Primitive(_) => ty.value(&Const::bv(64, rng.i64(0..=1))),
    }
}

fn sign(rng: &mut Rng) -> i64 {
    if rng.u8(..4) == 0 { -1 } else { 1 }
}

#[derive(Clone, Copy)]
enum Style {
    Tiny,
    Small,
    Constant,
    Limit,
    Moderate,
    Any,
}

impl Style {
    fn any(rng: &mut Rng) -> Self {
        use Style::*;
        [Tiny, Tiny, Small, Small, Constant, Constant, Constant, Limit, Moderate, Moderate, Any][rng.usize(..11)]
    }
}

/// How one call site answers during one run. A site in a loop gets far only if it keeps answering alike.
#[derive(Clone)]
pub struct Habit {
    /// `None` for a new style each time.
    style: Option<Style>,
    /// If set, each answer is the last one plus this.
    step: Option<i32>,
    pub last: Option<InputValue>,
}

impl Habit {
    pub fn any(rng: &mut Rng) -> Self {
        let step = [None, None, None, None, Some(0), Some(0), Some(1), Some(-1)][rng.usize(..8)];
        Self { style: (rng.u8(..4) != 0).then(|| Style::any(rng)), step, last: None }
    }

    pub fn next(&self, rng: &mut Rng, dictionary: &Dictionary, ty: InputType) -> InputValue {
        match (self.step, &self.last) {
            (Some(step), Some(InputValue::Int(last))) if ty == InputType::Primitive(Storage::Int) => {
                InputValue::Int(last.wrapping_add(step))
            }
            (Some(0), Some(last)) if InputType::of(last) == ty => last.clone(),
            _ => {
                let style = self.style.unwrap_or_else(|| Style::any(rng));
                dictionary.value(rng, style, ty)
            }
        }
    }
}
