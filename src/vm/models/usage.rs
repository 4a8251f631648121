//! Which models have run on this thread, for the conformance test.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::{Model, ROWS, split_path};
use crate::program::{MethodId, Program};

thread_local! {
    static USED: RefCell<BTreeSet<u32>> = RefCell::default();
    static CONTRACTS_READ: RefCell<BTreeSet<MethodId>> = RefCell::default();
}

pub(super) fn note(row: u32) {
    USED.with_borrow_mut(|used| used.insert(row));
}

pub(super) fn note_contract(method: MethodId) {
    CONTRACTS_READ.with_borrow_mut(|read| read.insert(method));
}

/// The methods whose contracts a model has read.
pub fn contracts_read() -> BTreeSet<MethodId> {
    CONTRACTS_READ.take()
}

/// The rows that make a claim about this JDK and have not run. One that only gives up claims nothing.
pub fn unused(program: &Program) -> Vec<&'static str> {
    let used = USED.take();
    let exists = |path| {
        let (class, name, descriptor) = split_path(path);
        let is_meant = |method: &crate::program::Method| {
            name == "*" || method.name == name && (descriptor.is_empty() || method.descriptor == descriptor)
        };
        class.ends_with('*') || program.load(class).is_ok_and(|class| program.class(class).methods.iter().any(is_meant))
    };
    let claims = ROWS.iter().zip(0..).filter(|(row, _)| !matches!(row.1, Model::GivesUp(_) | Model::Unusable));
    claims.filter(|(row, index)| !used.contains(index) && exists(row.0)).map(|(row, _)| row.0).collect()
}
