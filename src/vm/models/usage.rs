//! Which models have run on this thread, for the conformance test.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::{Model, ROWS, Row, counterpart, split_path};
use crate::program::{MethodId, Program};

thread_local! {
    static USED: RefCell<BTreeSet<(u32, MethodId)>> = RefCell::default();
    static CONTRACTS_READ: RefCell<BTreeSet<MethodId>> = RefCell::default();
}

pub(super) fn note(row: u32, method: MethodId) {
    USED.with_borrow_mut(|used| used.insert((row, method)));
}

pub(super) fn note_contract(method: MethodId) {
    CONTRACTS_READ.with_borrow_mut(|read| read.insert(method));
}

/// The methods whose contracts a model has read.
pub fn contracts_read() -> BTreeSet<MethodId> {
    CONTRACTS_READ.take()
}

/// The rows that make a claim about this JDK and have not run. One that only gives up claims nothing.
pub fn unused(program: &Program) -> Vec<String> {
    let (used, methods): (BTreeSet<u32>, BTreeSet<MethodId>) = USED.take().into_iter().unzip();
    let exists = |path| {
        let (class, name, descriptor) = split_path(path);
        let is_meant = |method: &crate::program::Method| {
            name == "*" || method.name == name && (descriptor.is_empty() || method.descriptor == descriptor)
        };
        class.ends_with('*') || program.load(class).is_ok_and(|class| program.class(class).methods.iter().any(is_meant))
    };
    // Generated pairs of versions test the models that compare two.
    let compares = |row: &Row| super::versions::MODELS.iter().any(|it| it.0 == row.0);
    let claims =
        ROWS.iter().zip(0..).filter(|(row, _)| !matches!(row.1, Model::GivesUp(_) | Model::Unusable) && !compares(row));
    let rows = claims.filter(|(row, index)| !used.contains(index) && exists(row.0)).map(|(row, _)| row.0.into());
    let counterparts = ROWS.iter().filter_map(|&(path, model)| {
        let (Model::JavaIn(models), Ok(class)) = (model, program.load(split_path(path).0)) else { return None };
        Some(program.class(class).methods.iter().filter(move |it| counterpart(program, models, it).is_some()))
    });
    let counterparts = counterparts.flatten().filter(|method| !methods.contains(&method.id));
    rows.chain(counterparts.map(|method| program.describe(method.id) + &method.descriptor)).collect()
}
