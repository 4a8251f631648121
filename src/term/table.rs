//! The table that owns a job's terms, with their leaves and what is cached about each.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::compare::Probes;
use super::eval::Memo;
use super::{Const, Facts, Op, Sort, Var, scalar, text};
use crate::job::Features;
use crate::job::meter::{self, cost};

/// Equal ids mean equal structure. A term's id is greater than its arguments'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(u32);

impl Term {
    pub const FALSE: Term = Term(0);
    pub const TRUE: Term = Term(1);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub op: Op,
    pub sort: Sort,
    pub args: SmallVec<[Term; 4]>,
}

struct Entry {
    node: Node,
    facts: Facts,
    /// One bit for each variable below, by id modulo 64.
    variables: u64,
    depth: u32,
    size: u32,
    /// How many constants a tree of `ite` chooses among, saturating; 0 for any other term.
    leaves: u8,
    has_math: bool,
    /// Whether any path condition has had bounds for it.
    bounded: bool,
}

pub struct Terms {
    features: Features,
    entries: Vec<Entry>,
    ids: FxHashMap<Node, Term>,
    strings: Vec<Arc<[u16]>>,
    string_ids: FxHashMap<Arc<[u16]>, u32>,
    heap_bytes: usize,
    nesting: u8,
    pub(super) values: RefCell<Memo>,
    pub(super) probes: Probes,
    pub(super) text: text::Memory,
    pub(super) selects: FxHashMap<(Term, Term), Term>,
    /// The results of the last path condition's substitution, with its stamp.
    pub(super) pinned: (u64, FxHashMap<Term, Term>),
}

/// How deep rules that call other constructors may nest.
const MAX_NESTING: u8 = 24;

impl Terms {
    pub fn new(features: Features) -> Self {
        let mut terms = Self {
            features,
            entries: Vec::new(),
            ids: FxHashMap::default(),
            strings: Vec::new(),
            string_ids: FxHashMap::default(),
            heap_bytes: 0,
            nesting: 0,
            values: RefCell::default(),
            probes: Probes::default(),
            text: text::Memory::default(),
            selects: FxHashMap::default(),
            pinned: Default::default(),
        };
        terms.scalar(Sort::Bool, 0);
        terms.scalar(Sort::Bool, 1);
        terms
    }

    pub fn features(&self) -> Features {
        self.features
    }

    /// An estimate of the memory held.
    pub fn bytes(&self) -> usize {
        self.entries.capacity() * (size_of::<Entry>() + size_of::<(u64, u64)>())
            + self.ids.capacity() * size_of::<(Node, Term)>()
            + self.selects.capacity() * size_of::<[Term; 3]>()
            + self.probes.bytes()
            + self.text.bytes()
            + self.heap_bytes
    }

    pub fn node(&self, term: Term) -> &Node {
        &self.entries[term.index()].node
    }

    pub fn op(&self, term: Term) -> Op {
        self.node(term).op
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.node(term).sort
    }

    pub fn args(&self, term: Term) -> &[Term] {
        &self.node(term).args
    }

    /// The arguments, if the term applies `op` to `N` of them.
    pub fn matches<const N: usize>(&self, term: Term, op: Op) -> Option<[Term; N]> {
        let node = self.node(term);
        if node.op == op { node.args.as_slice().try_into().ok() } else { None }
    }

    pub fn depth(&self, term: Term) -> u32 {
        self.entries[term.index()].depth
    }

    /// The number of nodes with nothing shared, saturating.
    pub fn size(&self, term: Term) -> u32 {
        self.entries[term.index()].size
    }

    /// What holds of the term in every model. For an array, what holds of every element.
    pub fn facts(&self, term: Term) -> Facts {
        self.entries[term.index()].facts
    }

    /// Signed bounds that hold in every model.
    pub fn range(&self, term: Term) -> (i64, i64) {
        let facts = self.facts(term);
        (facts.lo, facts.hi)
    }

    /// Whether the evaluator's result rests on a guess at a `Math` function.
    pub fn has_math(&self, term: Term) -> bool {
        self.entries[term.index()].has_math
    }

    pub fn has_variables(&self, term: Term) -> bool {
        self.variable_bits(term) != 0
    }

    /// Terms whose results share no bit share no variable.
    pub(super) fn variable_bits(&self, term: Term) -> u64 {
        self.entries[term.index()].variables
    }

    pub(super) fn was_bounded(&self, term: Term) -> bool {
        self.entries[term.index()].bounded
    }

    pub(super) fn note_bounded(&mut self, term: Term) {
        self.entries[term.index()].bounded = true;
    }

    pub(super) fn leaves(&self, term: Term) -> u8 {
        self.entries[term.index()].leaves
    }

    pub fn var(&mut self, id: u32, sort: Sort) -> Term {
        self.intern(Op::Var(id), sort, &[])
    }

    pub fn as_var(&self, term: Term) -> Option<Var> {
        match *self.node(term) {
            Node { op: Op::Var(id), sort, .. } => Some(Var { id, sort }),
            _ => None,
        }
    }

    pub fn scalar(&mut self, sort: Sort, bits: u64) -> Term {
        self.intern(Op::Const(scalar::canonical(sort, bits)), sort, &[])
    }

    pub fn bool(&self, value: bool) -> Term {
        if value { Term::TRUE } else { Term::FALSE }
    }

    /// The low `width` bits of `value`.
    pub fn bv(&mut self, width: u8, value: i64) -> Term {
        self.scalar(Sort::Bv(width), value as u64)
    }

    pub fn int(&mut self, value: i32) -> Term {
        self.bv(32, value.into())
    }

    pub fn long(&mut self, value: i64) -> Term {
        self.bv(64, value)
    }

    pub fn float(&mut self, value: f32) -> Term {
        self.scalar(Sort::F32, value.to_bits().into())
    }

    pub fn double(&mut self, value: f64) -> Term {
        self.scalar(Sort::F64, value.to_bits())
    }

    pub fn string(&mut self, units: &[u16]) -> Term {
        meter::scan(units.len());
        let index = self.string_ids.get(units).copied().unwrap_or_else(|| {
            meter::allocate::<u16>(units.len());
            let (index, units) = (self.strings.len() as u32, Arc::<[u16]>::from(units));
            self.heap_bytes += 2 * units.len() + 64;
            self.strings.push(units.clone());
            self.string_ids.insert(units, index);
            index
        });
        self.intern(Op::Str(index), Sort::Str, &[])
    }

    pub fn constant(&mut self, value: &Const) -> Term {
        match value {
            Const::Scalar(sort, bits) => self.scalar(*sort, *bits),
            Const::Str(units) => self.string(units),
            Const::Array(array) => self.array_constant(array),
        }
    }

    /// The bits of a scalar constant, zero-extended.
    pub fn as_bits(&self, term: Term) -> Option<u64> {
        if let Op::Const(bits) = self.op(term) { Some(bits) } else { None }
    }

    pub fn as_bool(&self, term: Term) -> Option<bool> {
        (term <= Term::TRUE).then_some(term == Term::TRUE)
    }

    /// A bit-vector constant, sign-extended.
    pub fn as_i64(&self, term: Term) -> Option<i64> {
        self.as_bits(term).map(|bits| self.sort(term).signed(bits))
    }

    /// A float constant of either size.
    pub fn as_f64(&self, term: Term) -> Option<f64> {
        self.as_bits(term).map(|bits| scalar::to_f64(self.sort(term), bits))
    }

    pub fn as_string(&self, term: Term) -> Option<&Arc<[u16]>> {
        if let Op::Str(index) = self.op(term) { Some(&self.strings[index as usize]) } else { None }
    }

    /// A scalar or string constant.
    pub fn as_const(&self, term: Term) -> Option<Const> {
        let scalar = self.as_bits(term).map(|bits| Const::Scalar(self.sort(term), bits));
        scalar.or_else(|| self.as_string(term).cloned().map(Const::Str))
    }

    pub fn is_const(&self, term: Term) -> bool {
        matches!(self.op(term), Op::Const(_) | Op::Str(_))
    }

    /// Every term below the roots once, arguments first and left to right, leaving out what is below a term that
    /// `enter` refuses. The order depends on structure alone.
    pub fn post_order(&self, roots: &[Term], enter: impl Fn(Term) -> bool) -> Vec<Term> {
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        let mut stack: Vec<_> = roots.iter().rev().map(|&root| (root, false)).collect();
        while let Some((term, expanded)) = stack.pop() {
            if expanded {
                meter::charge(cost::TERM_VISIT + cost::ELEMENT * self.args(term).len() as u64);
                order.push(term);
            } else if seen.insert(term) {
                stack.push((term, true));
                if enter(term) {
                    stack.extend(self.args(term).iter().rev().map(|&arg| (arg, false)));
                }
            }
        }
        order
    }

    /// The variables below the roots, each once.
    pub fn variables(&self, roots: &[Term]) -> Vec<Var> {
        let order = self.post_order(roots, |term| self.has_variables(term));
        order.into_iter().filter_map(|term| self.as_var(term)).collect()
    }

    /// Applies a rule that calls other constructors, unless too many such rules are under way.
    pub(super) fn nested(&mut self, rule: impl FnOnce(&mut Self) -> Option<Term>) -> Option<Term> {
        if self.nesting == MAX_NESTING {
            return None;
        }
        self.nesting += 1;
        let result = rule(self);
        self.nesting -= 1;
        result
    }

    /// The node as given, or the constant that it always equals.
    pub(super) fn make(&mut self, op: Op, sort: Sort, args: &[Term]) -> Term {
        if let Some(term) = self.find(op, sort, args) {
            return self.facts(term).constant(sort).map_or(term, |bits| self.scalar(sort, bits));
        }
        let facts = self.derive_facts(op, sort, args);
        match facts.constant(sort) {
            Some(bits) => self.scalar(sort, bits),
            None => self.insert(op, sort, args, facts),
        }
    }

    /// The node exactly as given.
    pub(super) fn intern(&mut self, op: Op, sort: Sort, args: &[Term]) -> Term {
        self.find(op, sort, args).unwrap_or_else(|| self.insert(op, sort, args, self.derive_facts(op, sort, args)))
    }

    pub(super) fn find(&self, op: Op, sort: Sort, args: &[Term]) -> Option<Term> {
        meter::charge(cost::TERM_LOOKUP + cost::ELEMENT * args.len() as u64);
        self.ids.get(&Node { op, sort, args: args.into() }).copied()
    }

    fn derive_facts(&self, op: Op, sort: Sort, args: &[Term]) -> Facts {
        if let (Op::Text(op), Sort::Bv(_)) = (op, sort) {
            let (lo, hi) = text::range(self, op, args);
            return Facts::between(sort, lo, hi);
        }
        let from = args.first().map_or(sort, |&arg| self.sort(arg));
        let facts: SmallVec<[Facts; 4]> = args.iter().map(|&arg| self.facts(arg)).collect();
        Facts::of(op, sort, from, &facts)
    }

    fn insert(&mut self, op: Op, sort: Sort, args: &[Term], facts: Facts) -> Term {
        meter::charge(cost::NEW_TERM);
        // A table that is full doubles.
        if self.entries.len() == self.entries.capacity() {
            meter::allocate::<Entry>(2 * self.entries.len());
        }
        if self.ids.len() == self.ids.capacity() {
            meter::allocate::<(Node, Term)>(2 * self.ids.len());
        }
        let node = Node { op, sort, args: args.into() };
        if node.args.spilled() {
            self.heap_bytes += 2 * size_of_val(args);
        }
        let below = || args.iter().map(|arg| &self.entries[arg.index()]);
        let leaves = match (op, args) {
            (Op::Const(_) | Op::Str(_), _) => 1,
            (Op::Ite, &[_, a, b]) if self.leaves(a) > 0 && self.leaves(b) > 0 => {
                self.leaves(a).saturating_add(self.leaves(b))
            }
            _ => 0,
        };
        let own_bit = if let Op::Var(id) = op { 1 << (id % 64) } else { 0 };
        let entry = Entry {
            node: node.clone(),
            facts,
            variables: below().fold(own_bit, |bits, entry| bits | entry.variables),
            depth: 1 + below().map(|entry| entry.depth).max().unwrap_or(0),
            size: below().fold(1, |size, entry| entry.size.saturating_add(size)),
            leaves,
            has_math: matches!(op, Op::Math(_)) || below().any(|entry| entry.has_math),
            bounded: false,
        };
        let term = Term(self.entries.len() as u32);
        self.entries.push(entry);
        self.ids.insert(node, term);
        term
    }
}
