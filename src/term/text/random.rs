//! Random string terms for tests, each with the value that it should have, worked out without the simplifier.

use fastrand::Rng;

use super::{Notation, TextOp, eval, units};
use crate::job::{Feature, Features};
use crate::term::{Const, Model, Sort, Term, Terms};

const WORDS: [&str; 12] = ["", "a", "ab", "b", "aab", " a ", "-", "12", "-7", "+0", "\u{ffff}\u{8000}", "\u{10400}"];
const PATTERNS: [&str; 6] = ["a*b?", r"-?\d+", ".", "..", r"[^a]+|a\s", "(ab|a){1,2}b*"];

pub struct Generator {
    pub terms: Terms,
    pub model: Model,
    rng: Rng,
}

pub type Sample = (Term, Const);

impl Generator {
    /// Variables 0 and 1 are strings, and 2 is an int.
    pub fn new(seed: u64, features: Features) -> Self {
        let (mut rng, mut model) = (Rng::with_seed(seed), Model::default());
        for id in 0..2 {
            model.set(id, Const::Str(units(&[(); 2].map(|()| WORDS[rng.usize(..WORDS.len())]).concat()).into()));
        }
        model
            .set(2, Const::bv(32, [0, -7, 12, i32::MIN, i32::MAX, rng.i32(..) >> rng.u8(..32)][rng.usize(..6)].into()));
        Self { terms: Terms::new(features), model, rng }
    }

    fn variable(&mut self, id: u32, sort: Sort) -> Sample {
        (self.terms.var(id, sort), self.model.get(id, sort))
    }

    fn constant(&mut self, value: Const) -> Sample {
        (self.terms.constant(&value), value)
    }

    fn apply(&mut self, op: TextOp, args: &[&Sample]) -> Sample {
        let (terms, values): (Vec<_>, Vec<_>) = args.iter().map(|&arg| arg.clone()).unzip();
        (self.terms.text(op, &terms), eval(&self.terms, op, &values))
    }

    fn notation(&mut self) -> Notation {
        Notation { radix: [2, 7, 10, 10, 16, 36][self.rng.usize(..6)], signed: self.rng.u8(..4) > 0 }
    }

    /// An int with this value, counted from the start of the string or from its end.
    fn position(&mut self, string: &Sample, value: usize) -> Sample {
        let (length, known) = self.apply(TextOp::Length, &[string]);
        let from_end = self.terms.plus(length, value as i64 - known.as_i64());
        let (constant, value) = self.constant(Const::bv(32, value as i64));
        (if self.rng.bool() { constant } else { from_end }, value)
    }

    fn unit(&mut self, depth: u32) -> Sample {
        let string = self.string(depth);
        let Some(at) = self.rng.choice(0..string.1.as_str().len()) else { return self.constant(Const::bv(16, 0x61)) };
        let index = self.position(&string, at);
        self.apply(TextOp::CharAt, &[&string, &index])
    }

    pub fn string(&mut self, depth: u32) -> Sample {
        let below = depth.saturating_sub(1);
        match self.rng.u8(..if depth == 0 { 4 } else { 11 }) {
            id @ 0..2 => self.variable(id.into(), Sort::Str),
            2 => {
                let word = WORDS[self.rng.usize(..WORDS.len())];
                self.constant(Const::Str(units(word).into()))
            }
            3 => {
                let (notation, number) = (self.notation(), self.variable(2, Sort::INT));
                self.apply(TextOp::Number(notation), &[&number])
            }
            4..7 => {
                let (a, b) = (self.string(below), self.string(below));
                self.apply(TextOp::Concat, &[&a, &b])
            }
            7 => {
                let string = self.string(below);
                let end = self.rng.usize(..=string.1.as_str().len());
                let start = self.rng.usize(..=end);
                let (from, to) = (self.position(&string, start), self.position(&string, end));
                (self.terms.slice(string.0, from.0, to.0), Const::Str(string.1.as_str()[start..end].into()))
            }
            8 => {
                let unit = self.unit(below);
                self.apply(TextOp::Unit, &[&unit])
            }
            9 => {
                let (string, old, new) = (self.string(below), self.unit(0), self.unit(0));
                self.apply(TextOp::Replace, &[&string, &old, &new])
            }
            _ => {
                let (condition, a, b) = (self.condition(below), self.string(below), self.string(below));
                (self.terms.ite(condition.0, a.0, b.0), if condition.1.as_bool() { a.1 } else { b.1 })
            }
        }
    }

    pub fn condition(&mut self, depth: u32) -> Sample {
        let (string, other, notation) = (self.string(depth), self.string(depth.saturating_sub(1)), self.notation());
        let number = match self.rng.u8(..13) {
            0 | 1 => return (self.terms.eq(string.0, other.0), Const::bool(string.1 == other.1)),
            2 => {
                let same = self.terms.constant(&string.1);
                return (self.terms.eq(string.0, same), Const::bool(true));
            }
            3 => {
                let pattern = PATTERNS[self.rng.usize(..PATTERNS.len())];
                let pattern = self.constant(Const::Str(units(pattern).into()));
                return self.apply(TextOp::Matches, &[&string, &pattern]);
            }
            4 => match self.apply(TextOp::IsNumber(notation, 32), &[&string]) {
                parses if self.rng.bool() || !parses.1.as_bool() => return parses,
                _ => self.apply(TextOp::ParseNumber(notation, 32), &[&string]),
            },
            5 => self.apply(TextOp::Length, &[&string]),
            6 => self.unit(depth),
            7 => {
                let start = self.rng.usize(..=string.1.as_str().len());
                let start = self.position(&string, start);
                self.apply(TextOp::IndexOf, &[&string, &other, &start])
            }
            8 => self.apply(TextOp::LastIndexOf, &[&string, &other]),
            9 => self.apply(TextOp::Mismatch, &[&string, &other]),
            10 => self.apply(TextOp::FirstVisible, &[&string]),
            11 => self.apply(TextOp::LastVisible, &[&string]),
            _ => self.apply(TextOp::Hash, &[&string]),
        };
        let near = Const::bv(number.1.sort().width(), number.1.as_i64() + self.rng.i64(-1..=1));
        let limit = self.terms.constant(&near);
        match self.rng.bool() {
            true => (self.terms.eq(number.0, limit), Const::bool(number.1 == near)),
            false => (self.terms.sle(number.0, limit), Const::bool(number.1.as_i64() <= near.as_i64())),
        }
    }
}

#[test]
fn simplifying_keeps_the_value() {
    let plain = Features::default().without(Feature::Inversion).without(Feature::Cells);
    for seed in 0..6000 {
        let mut random = Generator::new(seed, if seed % 4 == 0 { plain } else { Features::default() });
        for (term, value) in [random.string(3), random.condition(3)] {
            let shown = || random.terms.display(term, &|id| format!("v{id}"), 400);
            assert_eq!(random.terms.eval(&random.model, term), value, "seed {seed}: {}", shown());
        }
    }
}
