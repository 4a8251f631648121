//! Concrete values and models.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rpds::RedBlackTreeMapSync;
use serde::{Deserialize, Serialize};

use super::{Sort, scalar};
use crate::job::meter;

/// To find a place in an array and change it takes as long as to move this many of its runs.
const FILL_COST: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Const {
    /// A Boolean, bit-vector or float, as [`super::Op::Const`] holds it.
    Scalar(Sort, u64),
    Str(Arc<[u16]>),
    Array(Arc<ArrayValue>),
}

impl Const {
    pub fn scalar(sort: Sort, bits: u64) -> Self {
        Const::Scalar(sort, scalar::canonical(sort, bits))
    }

    pub fn bool(value: bool) -> Self {
        Const::Scalar(Sort::Bool, value.into())
    }

    pub fn bv(width: u8, value: i64) -> Self {
        Const::scalar(Sort::Bv(width), value as u64)
    }

    pub fn float(value: f32) -> Self {
        Const::scalar(Sort::F32, value.to_bits().into())
    }

    pub fn double(value: f64) -> Self {
        Const::scalar(Sort::F64, value.to_bits())
    }

    /// False, zero, the empty string, or an array of those.
    pub fn zero(sort: Sort) -> Self {
        match sort {
            Sort::Str => Const::Str(Arc::default()),
            Sort::Array(_) => Const::Array(Arc::new(ArrayValue::filled(Const::zero(sort.element())))),
            _ => Const::Scalar(sort, 0),
        }
    }

    pub fn sort(&self) -> Sort {
        match self {
            Const::Scalar(sort, _) => *sort,
            Const::Str(_) => Sort::Str,
            Const::Array(array) => Sort::array_of(array.get(0).sort()),
        }
    }

    /// The bits of a scalar, zero-extended.
    pub fn bits(&self) -> u64 {
        match self {
            Const::Scalar(_, bits) => *bits,
            _ => unreachable!("not a scalar: {self:?}"),
        }
    }

    pub fn as_bool(&self) -> bool {
        self.bits() != 0
    }

    /// A bit-vector, sign-extended.
    pub fn as_i64(&self) -> i64 {
        self.sort().signed(self.bits())
    }

    /// A float of either size; widening is exact.
    pub fn as_f64(&self) -> f64 {
        scalar::to_f64(self.sort(), self.bits())
    }

    pub fn as_str(&self) -> &[u16] {
        match self {
            Const::Str(units) => units,
            _ => unreachable!("not a string: {self:?}"),
        }
    }

    pub fn as_array(&self) -> &ArrayValue {
        match self {
            Const::Array(array) => array,
            _ => unreachable!("not an array: {self:?}"),
        }
    }
}

/// An array as runs of equal elements, each given by its first index. The first starts at 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayValue {
    runs: Vec<(u32, Const)>,
}

impl ArrayValue {
    pub fn filled(element: Const) -> Self {
        Self { runs: vec![(0, element)] }
    }

    pub fn runs(&self) -> &[(u32, Const)] {
        &self.runs
    }

    pub fn get(&self, index: u32) -> &Const {
        &self.runs[self.runs.partition_point(|run| run.0 <= index) - 1].1
    }

    pub fn set(&mut self, index: u32, element: Const) {
        self.fill(index, index, element);
    }

    /// Sets every index in `first..=last`.
    pub fn fill(&mut self, first: u32, last: u32, element: Const) {
        let after = last.checked_add(1).map(|next| (next, self.get(next).clone()));
        let from = self.runs.partition_point(|run| run.0 < first);
        let to = self.runs.partition_point(|run| run.0 <= last.saturating_add(1));
        meter::scan(FILL_COST + self.runs.len() - from);
        let after = after.filter(|(_, next)| *next != element);
        let continues = self.runs[..from].last().is_some_and(|(_, before)| *before == element);
        self.runs.splice(from..to, (!continues).then_some((first, element)).into_iter().chain(after));
    }

    /// Copies `len` elements of `source`; indices wrap around.
    pub fn copy(&mut self, position: u32, source: &ArrayValue, source_position: u32, len: u32) {
        let mut done = 0;
        while done < len {
            let (from, to) = (source_position.wrapping_add(done), position.wrapping_add(done));
            let next = source.runs.partition_point(|run| run.0 <= from);
            let run_end = source.runs.get(next).map_or(u32::MAX, |run| run.0 - 1);
            let more = (run_end - from).min(u32::MAX - to).min(len - done - 1);
            self.fill(to, to + more, source.get(from).clone());
            done += more + 1;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Var {
    pub id: u32,
    pub sort: Sort,
}

/// A value for every variable: [`Const::zero`] unless set. Cloning is O(1).
#[derive(Clone, Debug, Default)]
pub struct Model {
    values: RedBlackTreeMapSync<Var, Const>,
    /// Models with one stamp have the same values, which lets the evaluator keep its results.
    stamp: u64,
}

impl Model {
    pub fn get(&self, id: u32, sort: Sort) -> Const {
        self.values.get(&Var { id, sort }).cloned().unwrap_or_else(|| Const::zero(sort))
    }

    /// Sets the variable with this id and the value's sort.
    pub fn set(&mut self, id: u32, value: Const) {
        self.values.insert_mut(Var { id, sort: value.sort() }, value);
        self.stamp = fresh_stamp();
    }

    pub(super) fn stamp(&self) -> u64 {
        self.stamp
    }
}

/// A positive number that no earlier call returned.
pub(super) fn fresh_stamp() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
