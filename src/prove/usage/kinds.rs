//! The classes that a reference may have, and how many are told apart.

use super::Generic;
use crate::program::{ClassId, Flags, Program};

const MOST_KINDS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// An instance of this very class.
    Exact(ClassId),
    /// A value of this type that a client has provided.
    Given(Generic),
    /// Any instance of this type.
    Below(ClassId),
    /// Any instance of the declared type.
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Contents {
    pub kinds: Vec<Kind>,
    pub null: bool,
}

impl Contents {
    pub fn anything() -> Self {
        Self { kinds: vec![Kind::Unknown], null: true }
    }
}

/// Contents that are being collected.
pub(super) struct Found<'p> {
    program: &'p Program,
    kinds: Vec<Kind>,
    /// The same values, by their declared types alone.
    declared: Vec<Kind>,
    pub null: bool,
}

impl<'p> Found<'p> {
    pub fn new(program: &'p Program) -> Self {
        Self { program, kinds: Vec::new(), declared: Vec::new(), null: false }
    }

    /// Adds the values of a kind that are instances of `bound`.
    pub fn add(&mut self, kind: Kind, bound: Option<ClassId>) {
        let (program, any) = (self.program, bound.map_or(Kind::Unknown, Kind::Below));
        let kind = match (kind, bound) {
            // An abstract class stands for the JDK's private ones, which may have more interfaces.
            (Kind::Exact(class), Some(bound))
                if !program.is_subtype(class, bound) && !program.class(class).flags.has(Flags::ABSTRACT) =>
            {
                return;
            }
            (Kind::Given(ty), Some(bound)) if !program.is_subtype(ty.class, bound) => Kind::Given(Generic::raw(bound)),
            (Kind::Unknown, _) => any.clone(),
            (kind, _) => kind,
        };
        include(program, &mut self.kinds, kind);
        include(program, &mut self.declared, any);
    }

    /// Whether no instance of `bound` would add anything.
    pub fn has_all_of(&self, bound: Option<ClassId>) -> bool {
        self.kinds.iter().any(|kind| covers(self.program, kind, &bound.map_or(Kind::Unknown, Kind::Below)))
    }

    pub fn finish(self) -> Contents {
        let few = [self.kinds, self.declared].into_iter().find(|kinds| kinds.len() <= MOST_KINDS);
        Contents { kinds: few.unwrap_or(vec![Kind::Unknown]), null: self.null }
    }
}

fn include(program: &Program, kinds: &mut Vec<Kind>, new: Kind) {
    if !kinds.iter().any(|known| covers(program, known, &new)) {
        kinds.retain(|known| !covers(program, &new, known));
        kinds.push(new);
    }
}

fn covers(program: &Program, wider: &Kind, narrower: &Kind) -> bool {
    match (wider, narrower) {
        (Kind::Unknown, _) => true,
        (&Kind::Below(bound), &(Kind::Exact(class) | Kind::Below(class) | Kind::Given(Generic { class, .. }))) => {
            program.is_subtype(class, bound)
        }
        _ => wider == narrower,
    }
}
