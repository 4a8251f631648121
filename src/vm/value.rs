//! What a register, field or array element holds. Concrete values never touch the term table.

use super::{ObjId, Step, Vm};
use crate::program::descriptor::Storage;
use crate::program::ir::Ty;
use crate::term::{Sort, Term};

#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// A register that has not been written, or is dead.
    Unset,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Ref(ObjId),
    /// A number that is no constant. Booleans, bytes, chars and shorts are 32 bits wide, like ints.
    Sym(Term),
    /// One of several references, each under a guard: an index for [`super::Session::alternatives`].
    Either(u32),
    /// In the `value` field of a string or builder only: its characters, of unknown length.
    Text(Term),
}

impl Value {
    pub const NULL: Self = Self::Ref(ObjId::NULL);

    pub fn zero(storage: Storage) -> Self {
        match storage.ty() {
            Ty::Int => Self::Int(0),
            Ty::Long => Self::Long(0),
            Ty::Float => Self::Float(0.0),
            Ty::Double => Self::Double(0.0),
            Ty::Ref => Self::NULL,
        }
    }

    pub fn is_concrete(self) -> bool {
        !matches!(self, Self::Sym(_) | Self::Either(_) | Self::Text(_))
    }

    /// Equal exactly for the same value, so NaN equals itself and the zeros differ.
    pub fn key(self) -> (u8, u64) {
        match self {
            Self::Unset => (0, 0),
            Self::Int(value) => (1, value as u64),
            Self::Long(value) => (2, value as u64),
            Self::Float(value) => (3, value.to_bits().into()),
            Self::Double(value) => (4, value.to_bits()),
            Self::Ref(id) => (5, id.0.into()),
            Self::Sym(term) => (6, term.index() as u64),
            Self::Either(index) => (7, index.into()),
            Self::Text(term) => (8, term.index() as u64),
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Int(value.into())
    }
}

impl From<i32> for Value {
    fn from(value: i32) -> Self {
        Self::Int(value)
    }
}

impl From<i64> for Value {
    fn from(value: i64) -> Self {
        Self::Long(value)
    }
}

impl From<ObjId> for Value {
    fn from(id: ObjId) -> Self {
        Self::Ref(id)
    }
}

/// The sort of a numeric type.
pub fn sort_of(ty: Ty) -> Sort {
    match ty {
        Ty::Int | Ty::Ref => Sort::INT,
        Ty::Long => Sort::LONG,
        Ty::Float => Sort::F32,
        Ty::Double => Sort::F64,
    }
}

impl Vm<'_> {
    /// A number as a term.
    pub fn term(&mut self, value: Value) -> Step<Term> {
        Ok(match value {
            Value::Sym(term) => term,
            Value::Int(value) => self.terms.int(value),
            Value::Long(value) => self.terms.long(value),
            Value::Float(value) => self.terms.float(value),
            Value::Double(value) => self.terms.double(value),
            _ => return Err(self.ill_typed()),
        })
    }

    /// A numeric term as a value, which is concrete if the term is constant. A condition becomes 0 or 1.
    pub fn value(&mut self, term: Term) -> Value {
        match (self.terms.sort(term), self.terms.as_bits(term)) {
            (Sort::Bool, _) => {
                let (one, zero) = (self.terms.int(1), self.terms.int(0));
                let number = self.terms.ite(term, one, zero);
                self.value(number)
            }
            (Sort::INT, Some(bits)) => Value::Int(bits as i32),
            (Sort::LONG, Some(bits)) => Value::Long(bits as i64),
            (Sort::F32, Some(bits)) => Value::Float(f32::from_bits(bits as u32)),
            (Sort::F64, Some(bits)) => Value::Double(f64::from_bits(bits)),
            _ => Value::Sym(term),
        }
    }

    /// The condition that a Java boolean is true.
    pub fn condition(&mut self, value: Value) -> Step<Term> {
        let (term, zero) = (self.term(value)?, self.terms.int(0));
        Ok(self.terms.ne(term, zero))
    }

    /// A new variable. It is the same one again if the instruction is run again after a branch.
    pub fn fresh(&mut self, sort: Sort) -> Term {
        self.state.variables += 1;
        self.terms.var(self.state.variables - 1, sort)
    }

    /// Any value of a primitive type.
    pub fn arbitrary(&mut self, storage: Storage) -> Value {
        let variable = self.fresh(match storage {
            Storage::Boolean => Sort::Bool,
            Storage::Byte => Sort::Bv(8),
            Storage::Char | Storage::Short => Sort::Bv(16),
            _ => sort_of(storage.ty()),
        });
        let term = match storage {
            Storage::Char => self.terms.zero_extend(variable, 32),
            Storage::Byte | Storage::Short => self.terms.sign_extend(variable, 32),
            _ => variable,
        };
        self.value(term)
    }
}
