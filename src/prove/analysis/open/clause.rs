//! The clauses of a class invariant. They hold of every object of the class whenever a client has control.

use crate::program::FieldId;

/// A number that an object has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Value(FieldId),
    /// Of the array or string in a field; zero while that is null.
    Length(FieldId),
    /// Of the collection that the object owns through a field; zero while that is null.
    Size(FieldId),
}

/// The claim that a weighted sum of terms and a constant is not negative.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Linear {
    pub terms: Vec<(Term, i64)>,
    pub constant: i128,
}

/// All its fields are declared by one class, and either all or none are static.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clause {
    Holds(Linear),
    NonNull { field: FieldId, when: Option<Linear> },
}

impl Term {
    pub fn field(self) -> FieldId {
        let (Self::Value(field) | Self::Length(field) | Self::Size(field)) = self;
        field
    }
}

impl Clause {
    pub fn terms(&self) -> impl Iterator<Item = Term> {
        let linear = match self {
            Self::Holds(linear) => Some(linear),
            Self::NonNull { when, .. } => when.as_ref(),
        };
        linear.into_iter().flat_map(|linear| linear.terms.iter().map(|term| term.0))
    }

    pub fn fields(&self) -> impl Iterator<Item = FieldId> {
        let own = if let Self::NonNull { field, .. } = self { Some(*field) } else { None };
        own.into_iter().chain(self.terms().map(Term::field))
    }

    pub fn mentions(&self, field: FieldId) -> bool {
        self.fields().any(|mentioned| mentioned == field)
    }
}
