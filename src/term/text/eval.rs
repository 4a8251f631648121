//! The value of each string operation.

use super::{TextOp, float};
use crate::job::meter;
use crate::term::{ArrayValue, Const, Terms};

pub fn eval(terms: &Terms, op: TextOp, args: &[Const]) -> Const {
    let string = |i: usize| args[i].as_str();
    let text = |units: &[u16]| Const::Str(units.into());
    let index = |i: usize| usize::try_from(args[i].as_i64()).ok();
    let place = |found: Option<usize>| Const::bv(32, found.map_or(-1, |at| at as i64));
    let starts = |at: &usize| {
        let same = string(0)[*at..].iter().zip(string(1)).take_while(|(a, b)| a == b).count();
        meter::scan(same);
        same == string(1).len()
    };
    if !matches!(op, TextOp::Length | TextOp::CharAt) {
        // No result is longer than the arguments together, and it is built before it is shared.
        let units = args.iter().map(|arg| if let Const::Str(units) = arg { units.len() } else { 0 });
        meter::allocate::<[u16; 2]>(units.sum());
    }
    match op {
        TextOp::Length => place(Some(string(0).len())),
        // Out of range, SMT-LIB's code is -1.
        TextOp::CharAt => Const::bv(16, index(1).and_then(|at| string(0).get(at)).map_or(-1, |&unit| unit.into())),
        TextOp::Chars => {
            let mut array = ArrayValue::filled(Const::bv(32, 0xFFFF));
            (0..).zip(string(0)).for_each(|(at, &unit)| array.set(at, Const::bv(32, unit.into())));
            Const::Array(array.into())
        }
        TextOp::Unit => text(&[args[0].bits() as u16]),
        TextOp::Concat => Const::Str(args.iter().flat_map(|arg| arg.as_str().iter().copied()).collect()),
        TextOp::Substring => {
            let rest = index(1).and_then(|start| string(0).get(start..)).unwrap_or_default();
            text(&rest[..index(2).unwrap_or(0).min(rest.len())])
        }
        TextOp::Replace => {
            let (old, new) = (args[1].bits() as u16, args[2].bits() as u16);
            Const::Str(string(0).iter().map(|&unit| if unit == old { new } else { unit }).collect())
        }
        TextOp::IndexOf => place(index(2).and_then(|start| (start..=string(0).len()).find(starts))),
        TextOp::LastIndexOf => place((0..=string(0).len()).rfind(starts)),
        TextOp::Mismatch => place(Some(string(0).iter().zip(string(1)).take_while(|(a, b)| a == b).count())),
        TextOp::FirstVisible => place(string(0).iter().position(|&unit| unit > 0x20)),
        TextOp::LastVisible => place(string(0).iter().rposition(|&unit| unit > 0x20)),
        TextOp::Hash => {
            Const::bv(32, string(0).iter().fold(0i64, |hash, &unit| hash.wrapping_mul(31).wrapping_add(unit.into())))
        }
        TextOp::Matches => Const::bool(terms.regex(string(1)).is_some_and(|regex| regex.matches(string(0)))),
        TextOp::Number(notation) => text(&notation.format(notation.value(args[0].sort(), args[0].bits()))),
        TextOp::IsNumber(notation, width) => Const::bool(notation.parse(string(0), width).is_some()),
        TextOp::ParseNumber(notation, width) => Const::bv(width, notation.parse(string(0), width).unwrap_or(0) as i64),
        TextOp::Decimal => {
            let (sort, bits) = (args[0].sort(), args[0].bits());
            text(&float::decimal(terms, sort, bits).unwrap_or_else(|| float::shortest(sort, bits)))
        }
        TextOp::HexFloat => text(&float::hexadecimal(args[0].sort(), args[0].bits())),
        TextOp::ParseFloat(sort) => Const::scalar(sort, float::parse(sort, string(0)).unwrap_or(0)),
    }
}
