//! The moves of local search on strings. All are guesses, which the evaluator then judges.

use fastrand::Rng;

use crate::term::text::regex::Tree;
use crate::term::text::{TextOp, float};
use crate::term::{Const, Op, Sort};

/// The longest string that search makes.
const LONGEST: usize = 1 << 16;

pub(super) const FILLER: u16 = b'a' as u16;

/// A string like `old`. The constants are those of the problem, of every sort.
pub fn mutate(old: &[u16], constants: &[Const], rng: &mut Rng) -> Const {
    let piece = match rng.choice(constants).filter(|_| rng.u8(..4) > 0) {
        Some(Const::Str(units)) => units.to_vec(),
        Some(&Const::Scalar(Sort::Bv(_), bits)) => vec![(bits as u16).wrapping_add(rng.u16(..2))],
        _ if rng.u8(..4) > 0 => vec![rng.u16(0x20..0x7F)],
        _ => vec![[0, 0x0A, 0xFF, 0xD800, 0xDC00, 0xFFFF, rng.u16(..)][rng.usize(..7)]],
    };
    let (mut units, at) = (old.to_vec(), rng.usize(..=old.len()));
    match rng.u8(..8) {
        0 => units = piece,
        1 => units.truncate(at),
        2 => units = piece.repeat(1 << rng.u8(..9)),
        3 => units.extend_from_slice(&old[at..]),
        4 => drop(units.drain(at..old.len().min(at + 1))),
        5 => drop(units.splice(at..at, piece)),
        _ => overwrite(&mut units, at, &piece),
    }
    units.truncate(LONGEST);
    Const::Str(units.into())
}

fn overwrite(units: &mut Vec<u16>, at: usize, piece: &[u16]) {
    units.resize(units.len().max(at + piece.len()), FILLER);
    units[at..at + piece.len()].copy_from_slice(piece);
}

/// A value of `args[side]` that may make `op` give `wanted`. `op` is `Eq` or a string operation.
pub fn invert(op: Op, args: &[Const], side: usize, wanted: &Const, rng: &mut Rng) -> Option<Const> {
    let size = |value: &Const| usize::try_from(value.as_i64()).ok().filter(|&size| size <= LONGEST);
    let (sort, op) = (
        args[side].sort(),
        match op {
            Op::Text(op) => op,
            _ if wanted.as_bool() => return Some(args[1 - side].clone()),
            _ => return Some(mutate(args[side].as_str(), &[], rng)),
        },
    );
    if sort != Sort::Str {
        let bits = match (op, side) {
            (TextOp::CharAt, _) => args[0].as_str().iter().position(|&unit| u64::from(unit) == wanted.bits())? as u64,
            (TextOp::Unit, _) => (*wanted.as_str().first()?).into(),
            (TextOp::Substring, 2) => wanted.as_str().len() as u64,
            (TextOp::Number(notation), _) => notation.parse(wanted.as_str(), sort.width())? as u64,
            (TextOp::Decimal | TextOp::HexFloat, _) => float::parse(sort, wanted.as_str())?,
            _ => return None,
        };
        return Some(Const::scalar(sort, bits));
    }
    let mut units = args[side].as_str().to_vec();
    match (op, side) {
        (TextOp::Length, _) => units.resize(size(wanted)?, units.last().copied().unwrap_or(FILLER)),
        (TextOp::CharAt, _) => overwrite(&mut units, size(&args[1])?, &[wanted.bits() as u16]),
        (TextOp::Substring, _) => overwrite(&mut units, size(&args[1])?, wanted.as_str()),
        (TextOp::Replace, _) => units = wanted.as_str().to_vec(),
        (TextOp::Concat, _) => {
            let length = |parts: &[Const]| parts.iter().map(|part| part.as_str().len()).sum::<usize>();
            let end = wanted.as_str().len().checked_sub(length(&args[side + 1..]))?;
            units = wanted.as_str().get(length(&args[..side])..end)?.to_vec();
        }
        (TextOp::IndexOf | TextOp::LastIndexOf, 0) => overwrite(&mut units, size(wanted)?, args[1].as_str()),
        (TextOp::Mismatch, _) => overwrite(&mut units, 0, args[1 - side].as_str().get(..size(wanted)?)?),
        (TextOp::FirstVisible, _) => overwrite(&mut units, 0, &[vec![0x20; size(wanted)?], vec![FILLER]].concat()),
        // Seven digits in base 31 reach every hash.
        (TextOp::Hash, _) => {
            let rest = (wanted.bits() as u32)
                .wrapping_sub((0..7).fold(0u32, |hash, _| hash.wrapping_mul(31).wrapping_add(65)));
            units = (0..7).rev().map(|place| 65 + (rest / 31u32.pow(place) % 31) as u16).collect();
        }
        (TextOp::Matches, 0) if wanted.as_bool() => {
            units.clear();
            sample(&crate::term::text::regex::Regex::parse(args[1].as_str())?.tree, rng, &mut units);
        }
        (TextOp::IsNumber(notation, _), _) if wanted.as_bool() => {
            units = notation.format(rng.i128(..100).rem_euclid(100))
        }
        (TextOp::ParseNumber(notation, _), _) => units = notation.format(notation.value(wanted.sort(), wanted.bits())),
        (TextOp::ParseFloat(sort), _) => units = float::shortest(sort, wanted.bits()),
        _ => return None,
    }
    Some(Const::Str(units.into()))
}

fn sample(tree: &Tree, rng: &mut Rng, units: &mut Vec<u16>) {
    match tree {
        Tree::Class(runs) => {
            let Some(&(lo, hi)) = rng.choice(runs) else { return };
            units.push(rng.u16(0x20.clamp(lo, hi)..=0x7E.clamp(lo, hi)));
        }
        Tree::Sequence(items) => items.iter().for_each(|item| sample(item, rng, units)),
        Tree::Choice(items) => sample(&items[rng.usize(..items.len())], rng, units),
        Tree::Repeat(item, min, max) => {
            let most = if units.len() > 64 { *min } else { max.unwrap_or(min + 2) };
            (0..rng.u32(*min..=most)).for_each(|_| sample(item, rng, units));
        }
    }
}

/// How far a condition on strings that is now `value` is from flipping, from 0 to about 64.
pub fn distance(op: Op, args: &[Const], value: bool) -> f64 {
    let (Op::Eq, [Const::Str(a), Const::Str(b)], false) = (op, args, value) else { return 0.0 };
    let different = a.iter().zip(b.iter()).filter(|(x, y)| x != y).count();
    4.0 * ((1 + different + a.len().abs_diff(b.len())) as f64).log2()
}
