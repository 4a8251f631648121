//! From terms to SMT-LIB text.
//!
//! Every model of the terms extends to a model of the script, so `unsat` carries over. The reverse may fail, and the
//! evaluator judges each model. Names are numbered by first use, so problems that start alike give the same frames.

mod bits;
mod float;
mod integer;
mod order;

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::integer::{Int, fits_integers, stated_bounds};
use super::interval::Domain;
use super::text::{self, Alphabet};
use crate::job::Feature;
use crate::term::text::TextOp;
use crate::term::{Op, Sort, Term, Terms, Var};

pub struct Script {
    /// The declarations and assertions of each conjunct; a frame uses names from those before it.
    pub frames: Vec<String>,
    pub unknowns: Vec<Unknown>,
    /// False if the result of some operation was left partly free.
    pub exact: bool,
}

/// The expressions whose values make up a model.
pub struct Unknown {
    pub variable: Var,
    /// For an element of an array.
    pub index: Option<String>,
    pub value: String,
}

/// An expression for a term.
pub enum Lowered {
    /// In the SMT-LIB sort that matches the term's.
    Native(String),
    /// The signed value of a bit-vector as an `Int`, with bounds on it.
    Int(String, i64, i64),
}

pub struct Lowering<'a> {
    pub terms: &'a Terms,
    pub alphabet: Alphabet,
    /// A bound on every argument of `str.from_code` so far.
    pub greatest_code: i128,
    /// The strings that some pattern is matched against.
    pub matched: FxHashSet<Term>,
    /// Whether bit-vectors are integers where they can be.
    integers: bool,
    /// Whether floats are integers too, as in [`order`].
    ordinals: bool,
    rounded: FxHashMap<(Op, Sort, Sort), Vec<order::Rounded>>,
    exact: bool,
    /// Terms that something other than an addition reads.
    read: FxHashSet<Term>,
    /// The values of the others before they wrap around, so that a sum wraps once.
    unwrapped: FxHashMap<Term, Int>,
    /// Terms that feed an operation which needs bits.
    bitwise: FxHashSet<Term>,
    /// The intervals that conjuncts state.
    bounds: FxHashMap<Term, (i64, i64)>,
    natives: FxHashMap<Term, String>,
    ints: FxHashMap<Term, Int>,
    /// The unsigned values of character codes, which are known before their signed ones.
    codes: FxHashMap<Term, Int>,
    /// The terms that were integers first; others are in `ints` by conversion.
    lifted: FxHashSet<Term>,
    names: usize,
    frame: String,
    unknowns: Vec<Unknown>,
}

pub fn lower(terms: &Terms, conjuncts: &[Term], integers: bool) -> Script {
    if terms.features().has(Feature::NarrowRange) {
        let (script, greatest_code) = lower_over(terms, conjuncts, integers, None, Alphabet::Narrow);
        if script.frames.iter().all(|frame| text::holds_only_java_chars(frame, greatest_code)) {
            return script;
        }
    }
    lower_over(terms, conjuncts, integers, None, Alphabet::Full).0
}

/// Lowers floats to their order alone. The domains are those of float terms in every model.
pub fn lower_to_order(terms: &Terms, conjuncts: &[Term], domains: &[(Term, Domain)]) -> Script {
    lower_over(terms, conjuncts, true, Some(domains), Alphabet::Full).0
}

fn lower_over(
    terms: &Terms,
    conjuncts: &[Term],
    integers: bool,
    domains: Option<&[(Term, Domain)]>,
    alphabet: Alphabet,
) -> (Script, i128) {
    let order = terms.post_order(conjuncts, |_| true);
    let mut cx = Lowering {
        terms,
        alphabet,
        greatest_code: 0,
        matched: order
            .iter()
            .filter_map(|&term| Some(terms.matches::<2>(term, Op::Text(TextOp::Matches))?[0]))
            .collect(),
        integers,
        ordinals: domains.is_some(),
        rounded: FxHashMap::default(),
        exact: true,
        read: order
            .iter()
            .filter(|&&term| terms.op(term) != Op::Add)
            .flat_map(|&term| terms.args(term))
            .copied()
            .collect(),
        unwrapped: FxHashMap::default(),
        bitwise: if integers { integer::bitwise(terms, &order, domains.is_some()) } else { FxHashSet::default() },
        bounds: integer::stated_bounds(terms, conjuncts),
        natives: FxHashMap::default(),
        ints: FxHashMap::default(),
        codes: FxHashMap::default(),
        lifted: FxHashSet::default(),
        names: 0,
        frame: String::new(),
        unknowns: Vec::new(),
    };
    let (mut order, mut frames) = (order.into_iter(), Vec::new());
    for &conjunct in conjuncts {
        while !cx.natives.contains_key(&conjunct) {
            cx.visit(order.next().expect("the order holds every conjunct"));
        }
        let condition = cx.native(conjunct);
        cx.assert(&condition);
        frames.push(std::mem::take(&mut cx.frame));
    }
    for &(term, domain) in domains.into_iter().flatten() {
        let value = cx.native(term);
        cx.assert(&order::within(&value, terms.sort(term), domain));
    }
    frames.extend(Some(cx.frame).filter(|frame| !frame.is_empty()));
    (Script { frames, unknowns: cx.unknowns, exact: cx.exact }, cx.greatest_code)
}

fn is_float_operation(terms: &Terms, term: Term) -> bool {
    let floats = terms.args(term).iter().take(1).chain([&term]).any(|&term| terms.sort(term).is_float());
    floats && !matches!(terms.op(term), Op::Ite | Op::Eq | Op::Select | Op::Text(_))
}

pub fn sort_name(sort: Sort) -> String {
    match sort.element() {
        Sort::Bool => "Bool".into(),
        Sort::Bv(width) => format!("(_ BitVec {width})"),
        Sort::F32 => "Float32".into(),
        Sort::F64 => "Float64".into(),
        Sort::Str | Sort::Array(_) => "String".into(),
    }
}

impl Lowering<'_> {
    pub fn assert(&mut self, condition: &str) {
        self.line(format_args!("(assert {condition})"));
    }

    /// Declares a constant of an SMT-LIB sort.
    pub fn fresh(&mut self, sort: &str) -> String {
        let name = self.name();
        self.line(format_args!("(declare-const {name} {sort})"));
        name
    }

    /// Names an expression of an SMT-LIB sort, so that it can be repeated.
    pub fn define(&mut self, sort: &str, expression: &str) -> String {
        if !expression.starts_with('(') {
            return expression.into();
        }
        let name = self.name();
        self.line(format_args!("(define-const {name} {sort} {expression})"));
        name
    }

    /// An argument, in the SMT-LIB sort that matches its own.
    pub fn native(&mut self, term: Term) -> String {
        if let Some(name) = self.natives.get(&term) {
            return name.clone();
        }
        let sort = self.terms.sort(term);
        let name = self.define(&sort_name(sort), &format!("((_ int2bv {}) {})", sort.width(), self.ints[&term]));
        self.natives.insert(term, name.clone());
        name
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("t{}", self.names)
    }

    fn line(&mut self, command: std::fmt::Arguments) {
        writeln!(self.frame, "{command}").expect("a string takes any text");
    }

    fn visit(&mut self, term: Term) {
        let node = self.terms.node(term);
        let lowered = match node.op {
            Op::Const(bits) if self.ordinals && node.sort.is_float() => {
                Lowered::Native(order::constant(node.sort, bits))
            }
            Op::Const(bits) => return drop(self.natives.insert(term, bits::constant(node.sort, bits))),
            Op::Str(_) => Lowered::Native(text::literal(self.terms.as_string(term).expect("a string constant"))),
            _ if matches!(node.sort, Sort::Array(_)) => return,
            Op::Var(id) => {
                let name = self.fresh(&self.representation(term));
                self.unknown(term, Var { id, sort: node.sort }, None, name)
            }
            Op::Select => self.select(term, node.args[0], node.args[1]),
            Op::Text(op) => text::lower(self, term, op, &node.args),
            _ if self.ordinals && is_float_operation(self.terms, term) => self.order(term),
            _ if self.lifts(term) => self.integer(term),
            _ => {
                let args: Vec<String> = node.args.iter().map(|&arg| self.native(arg)).collect();
                Lowered::Native(if is_float_operation(self.terms, term) {
                    self.float(term, &args)
                } else {
                    self.bits(term, &args)
                })
            }
        };
        match lowered {
            Lowered::Native(expression) => {
                let name = self.define(&self.native_sort(node.sort), &expression);
                self.natives.insert(term, name);
            }
            Lowered::Int(expression, lo, hi) => {
                self.set_int(term, &expression, lo, hi);
                self.lifted.insert(term);
            }
        }
    }

    fn is_integer(&self, term: Term) -> bool {
        self.integers && self.terms.sort(term).element().is_bv() && !self.bitwise.contains(&term)
    }

    fn representation(&self, term: Term) -> String {
        if self.is_integer(term) { "Int".into() } else { self.native_sort(self.terms.sort(term)) }
    }

    fn native_sort(&self, sort: Sort) -> String {
        if self.ordinals && sort.element().is_float() { "Int".into() } else { sort_name(sort) }
    }

    /// Gives a free value its type's range, and asks for it in models. `leaf` is its variable's term.
    fn unknown(&mut self, leaf: Term, variable: Var, index: Option<String>, value: String) -> Lowered {
        self.unknowns.push(Unknown { variable, index, value: value.clone() });
        if variable.sort.element() == Sort::Str {
            text::declare(self, &value);
        }
        if self.ordinals && variable.sort.element().is_float() {
            self.assert(&order::within(&value, variable.sort.element(), Domain::any(variable.sort.element())));
        }
        if !self.is_integer(leaf) {
            return Lowered::Native(value);
        }
        let (min, max) = variable.sort.element().limits();
        self.assert_within(&value, min, max);
        Lowered::Int(value, min, max)
    }

    /// An array variable is an uninterpreted function, and a table is a search tree over its runs of equal elements.
    fn select(&mut self, term: Term, array: Term, index: Term) -> Lowered {
        let position = if self.integers { self.unsigned(index).text } else { self.native(index) };
        let index_sort = if self.integers { "Int".into() } else { sort_name(Sort::INT) };
        let position = self.define(&index_sort, &position);
        if let Some(variable) = self.terms.as_var(array) {
            if !self.natives.contains_key(&array) {
                let (name, element) = (self.name(), self.representation(array));
                self.line(format_args!("(declare-fun {name} ({index_sort}) {element})"));
                self.natives.insert(array, name);
            }
            let value = format!("({} {position})", self.natives[&array]);
            return self.unknown(array, variable, Some(position), value);
        }
        let elements = self.terms.args(array);
        let (lo, hi) = self.range(index);
        let last = elements.len() - 1;
        let (lo, hi) = if lo < 0 { (0, last) } else { ((lo as usize).min(last), (hi as usize).min(last)) };
        let starts = (lo..=hi).filter(|&i| i == lo || elements[i] != elements[i - 1]);
        let runs: Vec<(usize, Term)> = starts.map(|i| (i, elements[i])).collect();
        let tree = self.tree(&position, &runs, self.is_integer(term));
        let (lo, hi) = self.terms.range(term);
        if self.is_integer(term) { Lowered::Int(tree, lo, hi) } else { Lowered::Native(tree) }
    }

    fn tree(&mut self, position: &str, runs: &[(usize, Term)], as_integers: bool) -> String {
        if let [(_, element)] = *runs {
            return if as_integers { self.int(element).text } else { self.native(element) };
        }
        let (below, above) = runs.split_at(runs.len() / 2);
        let test = match above[0].0 {
            split if self.integers => format!("(< {position} {split})"),
            split => format!("(bvult {position} (_ bv{split} 32))"),
        };
        format!("(ite {test} {} {})", self.tree(position, below, as_integers), self.tree(position, above, as_integers))
    }
}
