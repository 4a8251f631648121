//! Java's arithmetic, conversions and comparisons, concrete and symbolic.

use super::value::sort_of;
use super::{Step, Value, Vm};
use crate::program::descriptor::Storage;
use crate::program::ir::{BinaryOp, Cond, Ty};
use crate::term::{Term, Terms};

macro_rules! integer {
    ($op:expr, $a:expr, $b:expr, $unsigned:ty) => {
        match $op {
            BinaryOp::Add => $a.wrapping_add($b),
            BinaryOp::Sub => $a.wrapping_sub($b),
            BinaryOp::Mul => $a.wrapping_mul($b),
            // A check has excluded zero, so only MIN / -1 has no result.
            BinaryOp::Div => $a.checked_div($b).unwrap_or($a),
            BinaryOp::Rem => $a.checked_rem($b).unwrap_or(0),
            BinaryOp::Shl => $a.wrapping_shl($b as u32),
            BinaryOp::Shr => $a.wrapping_shr($b as u32),
            BinaryOp::Ushr => ($a as $unsigned).wrapping_shr($b as u32) as _,
            BinaryOp::And => $a & $b,
            BinaryOp::Or => $a | $b,
            BinaryOp::Xor => $a ^ $b,
        }
    };
}

macro_rules! floating {
    ($op:expr, $a:expr, $b:expr) => {
        match $op {
            BinaryOp::Add => $a + $b,
            BinaryOp::Sub => $a - $b,
            BinaryOp::Mul => $a * $b,
            BinaryOp::Div => $a / $b,
            _ => $a % $b,
        }
    };
}

/// Rust's `as` rounds, saturates and treats NaN exactly as Java's casts do.
macro_rules! cast {
    ($value:expr, $to:expr) => {
        match $to {
            Storage::Long => Value::Long($value as _),
            Storage::Float => Value::Float($value as _),
            Storage::Double => Value::Double($value as _),
            _ => Value::Int(narrow_int($value as _, $to)),
        }
    };
}

#[inline]
fn narrow_int(value: i32, storage: Storage) -> i32 {
    match storage {
        Storage::Boolean => value & 1,
        Storage::Byte => (value as i8).into(),
        Storage::Char => (value as u16).into(),
        Storage::Short => (value as i16).into(),
        _ => value,
    }
}

#[inline(always)]
pub(super) fn int_binary(op: BinaryOp, a: i32, b: i32) -> i32 {
    integer!(op, a, b, u32)
}

#[inline(always)]
pub(super) fn concrete_binary(op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    Some(match (a, b) {
        (Value::Int(a), Value::Int(b)) => Value::Int(int_binary(op, a, b)),
        (Value::Long(a), Value::Long(b)) => Value::Long(integer!(op, a, b, u64)),
        (Value::Long(a), Value::Int(distance)) => Value::Long(integer!(op, a, i64::from(distance), u64)),
        (Value::Double(a), Value::Double(b)) => Value::Double(floating!(op, a, b)),
        (Value::Float(a), Value::Float(b)) => Value::Float(floating!(op, a, b)),
        _ => return None,
    })
}

#[inline(always)]
pub(super) fn concrete_convert(a: Value, to: Storage) -> Option<Value> {
    Some(match a {
        Value::Int(a) => cast!(a, to),
        Value::Long(a) => cast!(a, to),
        Value::Float(a) => cast!(a, to),
        Value::Double(a) => cast!(a, to),
        _ => return None,
    })
}

/// Two objects are left undecided, since boxes and strings with different ids may be one on a JVM.
#[inline(always)]
pub(super) fn concrete_test(cond: Cond, a: Value, b: Value, unordered: bool) -> Option<bool> {
    let floats = |a: f64, b: f64| if a.is_nan() || b.is_nan() { unordered } else { cond.holds(a, b) };
    Some(match (a, b) {
        (Value::Int(a), Value::Int(b)) => cond.holds(a, b),
        (Value::Ref(a), Value::Ref(b)) if a == b || a.is_null() || b.is_null() => cond.holds(a, b),
        (Value::Long(a), Value::Long(b)) => cond.holds(a, b),
        (Value::Double(a), Value::Double(b)) => floats(a, b),
        (Value::Float(a), Value::Float(b)) => floats(a.into(), b.into()),
        _ => return None,
    })
}

impl Vm<'_> {
    pub fn binary(&mut self, op: BinaryOp, ty: Ty, a: Value, b: Value) -> Step<Value> {
        concrete_binary(op, a, b).map_or_else(|| self.symbolic_binary(op, ty, a, b), Ok)
    }

    #[inline(never)]
    fn symbolic_binary(&mut self, op: BinaryOp, ty: Ty, a: Value, b: Value) -> Step<Value> {
        let (a, mut b) = (self.settled(a)?, self.settled(b)?);
        if matches!(op, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr) {
            let width = sort_of(ty).width();
            let mask = self.terms.int(i32::from(width) - 1);
            b = self.terms.bit_and(b, mask);
            b = self.terms.zero_extend(b, width);
        }
        let build = match (op, sort_of(ty).is_float()) {
            (BinaryOp::Add, true) => Terms::fadd,
            (BinaryOp::Sub, true) => Terms::fsub,
            (BinaryOp::Mul, true) => Terms::fmul,
            (BinaryOp::Div, true) => Terms::fdiv,
            (_, true) => Terms::frem,
            (BinaryOp::Add, _) => Terms::add,
            (BinaryOp::Sub, _) => Terms::sub,
            (BinaryOp::Mul, _) => Terms::mul,
            (BinaryOp::Div, _) => Terms::sdiv,
            (BinaryOp::Rem, _) => Terms::srem,
            (BinaryOp::Shl, _) => Terms::shl,
            (BinaryOp::Shr, _) => Terms::ashr,
            (BinaryOp::Ushr, _) => Terms::lshr,
            (BinaryOp::And, _) => Terms::bit_and,
            (BinaryOp::Or, _) => Terms::bit_or,
            (BinaryOp::Xor, _) => Terms::bit_xor,
        };
        let result = build(self.terms, a, b);
        Ok(self.value(result))
    }

    /// A number as a term, which is a constant if the path leaves an integer only one value.
    pub fn settled(&mut self, value: Value) -> Step<Term> {
        let term = self.term(value)?;
        let sort = self.terms.sort(term);
        if let (Value::Sym(_), true) = (value, sort.is_bv()) {
            let (lo, hi) = self.state.path.range(self.terms, term);
            if lo == hi {
                return Ok(self.terms.bv(sort.width(), lo));
            }
        }
        Ok(term)
    }

    pub fn negate(&mut self, ty: Ty, a: Value) -> Step<Value> {
        Ok(match a {
            Value::Int(a) => Value::Int(a.wrapping_neg()),
            Value::Long(a) => Value::Long(a.wrapping_neg()),
            Value::Float(a) => Value::Float(-a),
            Value::Double(a) => Value::Double(-a),
            _ => {
                let a = self.term(a)?;
                let negated = if sort_of(ty).is_float() { self.terms.fneg(a) } else { self.terms.neg(a) };
                self.value(negated)
            }
        })
    }

    #[inline]
    pub fn convert(&mut self, a: Value, to: Storage) -> Step<Value> {
        concrete_convert(a, to).map_or_else(|| self.symbolic_convert(a, to), Ok)
    }

    #[inline(never)]
    fn symbolic_convert(&mut self, a: Value, to: Storage) -> Step<Value> {
        let a = self.settled(a)?;
        let (from, sort) = (self.terms.sort(a), sort_of(to.ty()));
        let converted = match (from.is_float(), sort.is_float()) {
            _ if from == sort => a,
            (true, true) => self.terms.float_to_float(a, sort),
            (true, false) => self.terms.float_to_int(a, sort.width()),
            (false, true) => self.terms.int_to_float(a, sort),
            (false, false) if to == Storage::Long => self.terms.sign_extend(a, 64),
            (false, false) => self.terms.extract(a, 0, 32),
        };
        let (width, fitting) = match to {
            Storage::Boolean => (1, 0..=1),
            Storage::Byte => (8, -128..=127),
            Storage::Char => (16, 0..=0xFFFF),
            Storage::Short => (16, -0x8000..=0x7FFF),
            _ => return Ok(self.value(converted)),
        };
        let (lo, hi) = self.state.path.range(self.terms, converted);
        if fitting.contains(&lo) && fitting.contains(&hi) {
            return Ok(self.value(converted));
        }
        let low = self.terms.extract(converted, 0, width);
        let narrowed =
            if *fitting.start() < 0 { self.terms.sign_extend(low, 32) } else { self.terms.zero_extend(low, 32) };
        Ok(self.value(narrowed))
    }

    /// What a field or element of that type keeps of a value.
    #[inline]
    pub fn narrow(&mut self, value: Value, storage: Storage) -> Step<Value> {
        if storage.is_narrow() { self.convert(value, storage) } else { Ok(value) }
    }

    /// Whether `a cond b`; with a NaN, `unordered`.
    pub fn test(&mut self, cond: Cond, ty: Ty, a: Value, b: Value, unordered: bool) -> Step<bool> {
        if let Some(holds) = concrete_test(cond, a, b, unordered) {
            return Ok(holds);
        }
        let condition = self.comparison(cond, ty, a, b, unordered)?;
        self.terms.as_bool(condition).map_or_else(|| self.decide(condition), Ok)
    }

    /// [`Vm::test`] as a condition.
    #[inline(never)]
    pub fn comparison(&mut self, cond: Cond, ty: Ty, a: Value, b: Value, unordered: bool) -> Step<Term> {
        if ty == Ty::Ref {
            let same = self.same_reference(a, b)?;
            return Ok(if cond == Cond::Eq { same } else { self.terms.not(same) });
        }
        let (a, b) = (self.settled(a)?, self.settled(b)?);
        let terms = &mut *self.terms;
        if !sort_of(ty).is_float() {
            return Ok(match cond {
                Cond::Eq => terms.eq(a, b),
                Cond::Ne => terms.ne(a, b),
                Cond::Lt => terms.slt(a, b),
                Cond::Le => terms.sle(a, b),
                Cond::Gt => terms.slt(b, a),
                Cond::Ge => terms.sle(b, a),
            });
        }
        // Each of these is false for NaN; a test that is true for NaN is the negation of the opposite one.
        let ordered = match (cond, unordered) {
            (Cond::Eq, false) | (Cond::Ne, true) => terms.feq(a, b),
            (Cond::Lt, false) | (Cond::Ge, true) => terms.flt(a, b),
            (Cond::Le, false) | (Cond::Gt, true) => terms.fle(a, b),
            (Cond::Gt, false) | (Cond::Le, true) => terms.flt(b, a),
            (Cond::Ge, false) | (Cond::Lt, true) => terms.fle(b, a),
            (Cond::Ne, false) | (Cond::Eq, true) => {
                let (below, above) = (terms.flt(a, b), terms.flt(b, a));
                terms.or(below, above)
            }
        };
        Ok(if unordered { terms.not(ordered) } else { ordered })
    }

    /// -1, 0 or 1; with a NaN, `unordered`.
    pub fn compare(&mut self, ty: Ty, a: Value, b: Value, unordered: i8) -> Step<Value> {
        if a.is_concrete() && b.is_concrete() {
            let above = self.test(Cond::Gt, ty, a, b, unordered > 0)?;
            return Ok(Value::Int(i32::from(above) - i32::from(self.test(Cond::Lt, ty, a, b, unordered < 0)?)));
        }
        let above = self.comparison(Cond::Gt, ty, a, b, unordered > 0)?;
        let below = self.comparison(Cond::Lt, ty, a, b, unordered < 0)?;
        let [less, equal, greater] = [-1, 0, 1].map(|sign| self.terms.int(sign));
        let otherwise = self.terms.ite(above, greater, equal);
        let sign = self.terms.ite(below, less, otherwise);
        Ok(self.value(sign))
    }
}
