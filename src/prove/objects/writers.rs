//! The methods that must be surveyed to know that an invariant is established and kept.
//!
//! They are those that write its fields, resize its collections, or construct its objects. A helper that only the
//! program can call may rely on its callers, and is surveyed as part of each of them.

use rustc_hash::FxHashSet;

use crate::program::{FieldId, Flags, Method, MethodId};
use crate::prove::analysis::{Clause, Term};
use crate::prove::usage::{Usage, is_virtual};

/// A helper with more calls than this, or further from its root, is surveyed alone.
const MOST_CALLS: usize = 12;
const DEEPEST: usize = 3;

pub struct Root {
    pub method: MethodId,
    /// The fields whose clauses it answers for.
    pub fields: Vec<FieldId>,
}

#[derive(Default)]
pub struct Writers {
    /// Those that construct come first.
    pub roots: Vec<Root>,
    pub inlined: FxHashSet<MethodId>,
}

impl Writers {
    /// The helpers in `alone` are roots.
    pub fn of<'c>(usage: &Usage, clauses: impl Iterator<Item = &'c Clause>, alone: &[MethodId]) -> Self {
        let (program, mut writers) = (usage.program, Self::default());
        let (mut constructing, mut writing) = (Vec::new(), Vec::new());
        for clause in clauses {
            for field in clause.fields().map(|field| program.field(field)) {
                let name = if field.is_static() { "<clinit>" } else { "<init>" };
                let constructors = program.class(field.id.class).methods.iter().filter(|method| method.name == name);
                constructing.extend(constructors.map(|method| (method.id, field.id)));
                writing.extend(usage.writes(field).into_iter().flatten().map(|site| (site.method, field.id)));
            }
            for term in clause.terms().filter(|term| matches!(term, Term::Size(_))) {
                let keeping = usage.keeping(program.field(term.field()));
                writing.extend(keeping.resizers.iter().flatten().map(|&method| (method, term.field())));
            }
        }
        let mut seen = FxHashSet::default();
        for (method, field) in constructing.into_iter().chain(writing).filter(|pair| seen.insert(*pair)) {
            writers.add(usage, program.method(method), field, alone, DEEPEST);
        }
        writers
    }

    fn add(&mut self, usage: &Usage, method: &Method, field: FieldId, alone: &[MethodId], depth: usize) {
        let is_helper = !usage.client_calls(method)
            && !is_virtual_with_overrides(usage, method)
            && method.name != "<clinit>"
            && !usage.has_unseen_callers(method)
            && !alone.contains(&method.id);
        let callers = (is_helper && depth > 0).then(|| usage.callers(method)).flatten();
        if let Some(callers) = callers.filter(|callers| callers.len() <= MOST_CALLS) {
            self.inlined.insert(method.id);
            for call in callers.iter() {
                self.add(usage, usage.program.method(call.method), field, alone, depth - 1);
            }
            return;
        }
        match self.roots.iter_mut().find(|root| root.method == method.id) {
            Some(root) => root.fields.push(field),
            None => self.roots.push(Root { method: method.id, fields: vec![field] }),
        }
    }
}

/// Whether a call that names another method may run this one, or the reverse.
fn is_virtual_with_overrides(usage: &Usage, method: &Method) -> bool {
    let (program, class) = (usage.program, usage.program.class(method.id.class));
    let mut related = class.supertypes.iter().chain(usage.subtypes(class.id)).filter(|&&other| other != class.id);
    is_virtual(method)
        && (method.flags.has(Flags::PUBLIC | Flags::PROTECTED)
            || related.any(|&other| program.class(other).method(&method.name, &method.descriptor).is_some()))
}
