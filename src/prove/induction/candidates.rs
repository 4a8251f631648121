//! Guesses at what holds at a predicate. A guess costs time only: nothing counts until it has been checked.

use rustc_hash::FxHashSet;

use super::samples::Samples;
use super::system::{self, INDEX, Predicate, PredicateId, System};
use super::{elements, equalities};
use crate::term::{Const, Model, Op, Sort, Term, Terms};

const MOST_CANDIDATES: usize = 300;
/// The most terms that are compared with each parameter.
const MOST_TERMS: usize = 14;
const MOST_GUARDS: usize = 20;
const MOST_UNPROVED: usize = 24;
/// A parameter with no more values than this in the samples is a mode, and each value a case.
pub const FEW_VALUES: usize = 5;
/// A fact about elements is tried on this many of them.
const INDICES: i64 = 14;

/// The kinds of candidate, cheapest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// Bounds, comparisons and linear equalities.
    Linear,
    /// The program's own tests, congruences, and what keeps the next few steps safe.
    Tests,
    Elements,
    /// Equalities with products and powers of two.
    Polynomial,
    /// Linear facts that hold in one case only.
    Cases,
    PolynomialCases,
    /// A method's result for each argument seen.
    Table,
    /// What Z3's Spacer suggests, for all predicates at once.
    Horn,
}

pub struct Guesser<'a> {
    pub terms: &'a mut Terms,
    pub system: &'a System,
    pub id: PredicateId,
    pub predicate: &'a Predicate,
    pub samples: Vec<&'a Model>,
    pub constants: &'a [i64],
    /// What has been proved of the predicate.
    known: &'a [Term],
}

/// The constants that the program compares with or starts from, and their neighbours.
pub fn constants(terms: &Terms, system: &System) -> Vec<i64> {
    let roots: Vec<_> = system.clauses.iter().flat_map(|clause| clause.guard.iter().copied()).collect();
    let mut constants = vec![-1, 0, 1];
    for term in terms.post_order(&roots, |_| true) {
        if let (Op::Sle | Op::Eq, &[left, right]) = (terms.op(term), terms.args(term))
            && terms.sort(left).is_bv()
        {
            let bound = terms.as_i64(right).or(terms.as_i64(left));
            constants.extend(bound.into_iter().flat_map(|bound| [bound, bound.saturating_add(1)]));
        }
    }
    constants.sort_unstable();
    constants.dedup();
    constants
}

pub fn guess(
    terms: &mut Terms,
    system: &System,
    samples: &Samples,
    constants: &[i64],
    (id, known): (PredicateId, &[Term]),
    tier: Tier,
) -> Vec<Term> {
    let (predicate, samples) = (system.predicate(id), samples.of(id).iter().collect());
    let mut guesser = Guesser { terms, system, id, predicate, samples, constants, known };
    let all = guesser.samples.clone();
    let guesses = match tier {
        Tier::Linear => [vec![Term::FALSE], predicate.hunches.clone(), guesser.linear(&all, 3)].concat(),
        Tier::Tests => [guesser.tests(), guesser.congruences(), guesser.safe_steps(id, 3)].concat(),
        Tier::Elements => elements::guess(&mut guesser),
        Tier::Cases => guesser.by_cases(|guesser, samples| guesser.linear(samples, 1)),
        Tier::Polynomial => guesser.polynomial(&all),
        Tier::PolynomialCases => guesser.by_cases(Guesser::polynomial),
        Tier::Horn => Vec::new(),
        Tier::Table => guesser.table(),
    };
    guesser.weed(guesses)
}

pub fn is_number(terms: &Terms, term: Term) -> bool {
    matches!(terms.sort(term), Sort::INT | Sort::LONG)
}

impl<'a> Guesser<'a> {
    /// Keeps the guesses that the predicate may state and no sample refutes.
    pub fn weed(&mut self, mut guesses: Vec<Term>) -> Vec<Term> {
        let (terms, mut seen) = (&*self.terms, FxHashSet::default());
        guesses.retain(|&it| it != Term::TRUE && seen.insert(it) && self.predicate.may_mention(terms, it));
        let (mut quantified, mut plain): (Vec<_>, Vec<_>) =
            guesses.into_iter().partition(|&guess| system::is_quantified(terms, guess));
        for (count, &sample) in self.samples.iter().enumerate() {
            plain.retain(|&guess| terms.holds(sample, guess));
            for index in (0..INDICES).take_while(|_| count < 48 || count % 8 == 0) {
                if !quantified.is_empty() {
                    let mut sample = sample.clone();
                    sample.set(INDEX, Const::bv(32, index));
                    quantified.retain(|&guess| terms.holds(&sample, guess));
                }
            }
        }
        plain.into_iter().chain(quantified).take(MOST_CANDIDATES).collect()
    }

    /// The integer parameters that facts are about: in a summary, what the call leaves behind.
    pub fn subjects(&self) -> Vec<Term> {
        let parameters = self.predicate.parameters.iter().filter(|it| it.is_output == self.id.is_summary());
        parameters
            .map(|parameter| parameter.variable)
            .chain(self.predicate.lengths.iter().copied())
            .filter(|&it| is_number(self.terms, it))
            .collect()
    }

    /// The conditions without connectives that the paths from here test.
    pub fn atoms(&self) -> Vec<Term> {
        let clauses = self.system.from(PredicateId::at(self.id.node()));
        let guards: Vec<_> = clauses.flat_map(|clause| clause.guard.iter().copied()).collect();
        let is_connective = |term| matches!(self.terms.op(term), Op::Not | Op::And);
        self.terms.post_order(&guards, is_connective).into_iter().filter(|&term| !is_connective(term)).collect()
    }

    /// The integer terms that subjects are compared with, the likeliest first.
    pub fn others(&self) -> Vec<Term> {
        let (terms, predicate) = (&*self.terms, self.predicate);
        let inputs = predicate.parameters.iter().filter(|it| self.id.is_summary() && !it.is_output);
        let initials = predicate.parameters.iter().filter(|it| it.is_output == self.id.is_summary());
        let compared = self.atoms().into_iter().flat_map(|atom| terms.args(atom).to_vec());
        let is_constant_here = |&term: &Term| {
            !self.id.is_summary() && predicate.may_mention(terms, term) && !predicate.depends_on_parameters(terms, term)
        };
        let mut seen = FxHashSet::default();
        let all = inputs
            .map(|input| input.variable)
            .chain(compared.filter(is_constant_here))
            .chain(predicate.fixed.iter().rev().copied())
            .chain(initials.filter_map(|parameter| parameter.initial));
        all.filter(|&it| is_number(terms, it) && terms.has_variables(it) && seen.insert(it)).take(MOST_TERMS).collect()
    }

    /// Bounds on a term that lies within `lo..=hi` in the samples: the nearest constants, and some far ones.
    pub fn bounds(&mut self, term: Term, (lo, hi): (i64, i64), nearest: usize) -> Vec<Term> {
        let below: Vec<_> = self.constants.iter().copied().filter(|&constant| constant <= lo).rev().collect();
        let above: Vec<_> = self.constants.iter().copied().filter(|&constant| constant >= hi).collect();
        let pick = |all: &[i64]| -> Vec<i64> {
            let is_picked =
                |&(at, it): &(usize, &i64)| at < nearest || at + nearest > all.len() || (0..=1).contains(it);
            all.iter().enumerate().filter(is_picked).map(|(_, &constant)| constant).collect()
        };
        let mut bounds: Vec<_> = pick(&below).into_iter().map(|it| self.terms.at_least(term, it.into())).collect();
        bounds.extend(pick(&above).into_iter().map(|it| self.terms.at_most(term, it.into())));
        bounds
    }

    fn values(&self, term: Term, samples: &[&Model]) -> Vec<i64> {
        let mut values: Vec<_> = samples.iter().map(|sample| self.terms.eval(sample, term).as_i64()).collect();
        values.sort_unstable();
        values.dedup();
        values
    }

    fn linear(&mut self, samples: &[&Model], nearest: usize) -> Vec<Term> {
        let (subjects, others) = (self.subjects(), self.others());
        let mut facts = Vec::new();
        for (position, &subject) in subjects.iter().enumerate() {
            let values = self.values(subject, samples);
            let (lo, hi) = (values.first().copied().unwrap_or(i64::MAX), values.last().copied().unwrap_or(i64::MIN));
            facts.extend(self.bounds(subject, (lo, hi), nearest));
            facts.extend((!values.is_empty()).then(|| self.terms.at_least(subject, lo.into())));
            facts.extend((values.len() <= FEW_VALUES && lo <= hi).then(|| self.terms.at_most(subject, hi.into())));
            let initial = self.predicate.parameters.iter().find(|it| it.variable == subject).and_then(|it| it.initial);
            for &other in subjects[..position].iter().chain(&others).chain(&initial) {
                facts.extend(self.orders(subject, other, samples));
            }
        }
        let columns = [others, subjects].concat();
        facts.extend(self.equalities(&columns, samples));
        facts
    }

    fn equalities(&mut self, columns: &[Term], samples: &[&Model]) -> Vec<Term> {
        let subjects = self.subjects();
        let mut found = equalities::fit(self.terms, columns, samples);
        found.retain(|&it| self.terms.post_order(&[it], |_| true).iter().any(|part| subjects.contains(part)));
        found
    }

    /// `a < b`, `a <= b` and `a - 1 <= b`, both ways round, as far as the samples agree.
    fn orders(&mut self, a: Term, b: Term, samples: &[&Model]) -> Vec<Term> {
        let width = self.terms.sort(a).width().max(self.terms.sort(b).width());
        let (a, b, one) = (self.terms.sign_extend(a, width), self.terms.sign_extend(b, width), self.terms.bv(width, 1));
        let mut orders = Vec::new();
        for (a, b) in [(a, b), (b, a)] {
            let holds = |terms: &Terms, order| samples.iter().all(|sample| terms.holds(sample, order));
            let (below, at_most, before) = (self.terms.slt(a, b), self.terms.sle(a, b), self.terms.sub(a, one));
            let nearly = self.terms.sle(before, b);
            if holds(self.terms, at_most) {
                orders.extend([below, at_most]);
            } else if holds(self.terms, nearly) {
                orders.push(nearly);
            }
        }
        orders
    }

    /// The tests on the paths from here that speak of this state alone, each both ways.
    fn tests(&mut self) -> Vec<Term> {
        let mut atoms = self.atoms();
        let here = self.system.predicate(PredicateId::at(self.id.node()));
        atoms.retain(|&atom| here.may_mention(self.terms, atom) && here.depends_on_parameters(self.terms, atom));
        atoms.into_iter().flat_map(|atom| [atom, self.terms.not(atom)]).collect()
    }

    fn congruences(&mut self) -> Vec<Term> {
        let mut facts = Vec::new();
        let subjects = self.subjects();
        for parameter in self.predicate.parameters.iter().filter(|it| subjects.contains(&it.variable)) {
            let (subject, width) = (parameter.variable, self.terms.sort(parameter.variable).width());
            let moved = parameter.initial.map(|initial| self.terms.sub(subject, initial));
            for term in [subject].into_iter().chain(moved) {
                let values = self.values(term, &self.samples);
                let step = values.windows(2).fold(0, |step, pair| gcd(step, pair[1].abs_diff(pair[0])));
                if !(2..1 << 30).contains(&step) || values.len() < 3 {
                    continue;
                }
                // Only the power of two survives an overflow.
                let (mask, modulus) = ((1 << step.trailing_zeros()) - 1, self.terms.bv(width, step as i64));
                let (mask, first) =
                    (self.terms.bv(width, mask), self.terms.bv(width, values[0].rem_euclid(step as i64)));
                let (low, expected) = (self.terms.bit_and(term, mask), self.terms.bit_and(first, mask));
                facts.push(self.terms.eq(low, expected));
                if !step.is_power_of_two() {
                    let (shifted, zero) = (self.terms.sub(term, first), self.terms.bv(width, 0));
                    let remainder = self.terms.srem(shifted, modulus);
                    facts.push(self.terms.eq(remainder, zero));
                }
            }
        }
        facts
    }

    /// That no forbidden path is fewer than `k` steps away. Keeping these is k-induction, as far as the steps read no
    /// input.
    fn safe_steps(&mut self, from: PredicateId, k: u32) -> Vec<Term> {
        const MOST: usize = 12;
        let (system, mut facts) = (self.system, Vec::new());
        for clause in system.from(from).filter(|_| k > 0) {
            let mut guard = clause.guard.clone();
            guard.retain(|&conjunct| system.predicate(from).may_mention(self.terms, conjunct));
            let guard = self.terms.all(&guard);
            let Some(head) = &clause.head else {
                facts.insert(0, self.terms.not(guard));
                continue;
            };
            let mut binding = system.binding(head);
            for later in self.safe_steps(head.predicate, k - 1) {
                let later = self.terms.substitute(later, &mut binding);
                if facts.len() < MOST && system.predicate(from).may_mention(self.terms, later) {
                    facts.push(self.terms.implies(guard, later));
                }
            }
            if facts.len() >= MOST {
                break;
            }
        }
        facts
    }

    /// Conditions that split the samples.
    pub fn guards(&mut self) -> Vec<Term> {
        let mut guards = Vec::new();
        for parameter in
            self.predicate.parameters.iter().filter(|it| self.terms.sort(it.variable) == Sort::INT).collect::<Vec<_>>()
        {
            let values = self.values(parameter.variable, &self.samples);
            let few = if (2..=FEW_VALUES).contains(&values.len()) { &values[..] } else { &[] };
            for &value in few {
                let value = self.terms.int(value as i32);
                guards.push(self.terms.eq(parameter.variable, value));
            }
        }
        guards.extend(self.tests());
        let subjects = self.subjects();
        for parameter in self.predicate.parameters.iter().filter(|it| !it.is_output && subjects.contains(&it.variable))
        {
            let unmoved = parameter.initial.map(|initial| self.terms.eq(parameter.variable, initial));
            guards.extend(unmoved.into_iter().flat_map(|unmoved| [unmoved, self.terms.not(unmoved)]));
        }
        let mut seen = FxHashSet::default();
        guards.retain(|&guard| seen.insert(guard) && self.samples.iter().any(|it| !self.terms.holds(it, guard)));
        guards.truncate(MOST_GUARDS);
        guards
    }

    /// What `facts` finds in the samples under each guard, but not in all of them. Last come the bounds that all samples
    /// keep and that could not be proved, as one may hold in one case and be lost to an overflow in another.
    fn by_cases(&mut self, facts: impl Fn(&mut Self, &[&'a Model]) -> Vec<Term>) -> Vec<Term> {
        let (mut found, mut unproved) = (Vec::new(), Vec::new());
        for guard in self.guards() {
            let (inside, outside): (Vec<_>, Vec<_>) = self.samples.iter().partition(|it| self.terms.holds(it, guard));
            if inside.is_empty() {
                found.push(self.terms.not(guard));
                continue;
            }
            let tested = self.terms.variables(&[guard]);
            for fact in facts(self, &inside) {
                // One that says nothing of other variables mostly follows from the guard.
                let variables = self.terms.variables(&[fact]);
                if variables.iter().all(|variable| tested.contains(variable)) {
                    continue;
                }
                if outside.iter().any(|sample| !self.terms.holds(sample, fact)) {
                    found.push(self.terms.implies(guard, fact));
                } else if variables.len() == 1 && self.terms.op(guard) == Op::Eq && !self.known.contains(&fact) {
                    unproved.push(self.terms.implies(guard, fact));
                }
            }
        }
        found.into_iter().chain(unproved.into_iter().take(MOST_UNPROVED)).collect()
    }

    fn polynomial(&mut self, samples: &[&'a Model]) -> Vec<Term> {
        let (subjects, others) = (self.subjects(), self.others());
        let linear = [&others[..], &subjects].concat();
        let mut factors = if self.id.is_summary() { others.clone() } else { [&subjects[..], &others].concat() };
        // Some polynomial fits any few values.
        factors.retain(|&factor| self.values(factor, samples).len() > 3);
        factors.truncate(5);
        let mut families = [Vec::new(), Vec::new(), Vec::new()];
        let width = subjects.iter().map(|&it| self.terms.sort(it).width()).max().unwrap_or(32);
        for (position, &factor) in factors.iter().enumerate() {
            let wide =
                if self.terms.sort(factor).width() < width { self.terms.sign_extend(factor, width) } else { factor };
            let sort = self.terms.sort(wide);
            for &other in &factors[..=position] {
                if self.terms.sort(other).width() <= sort.width() {
                    let other = self.terms.sign_extend(other, sort.width());
                    families[0].push(self.terms.mul(wide, other));
                }
            }
            let [one, two, mask] = [1, 2, sort.width() - 1].map(|it| self.terms.bv(sort.width(), it.into()));
            let count = self.terms.bit_and(wide, mask);
            families[1].push(self.terms.shl(one, count));
            families[2].push(self.terms.srem(wide, two));
        }
        let known = self.equalities(&linear, samples);
        let mut facts = Vec::new();
        // A power grows so fast that each is fitted alone, or no sample would be small enough.
        let [products, powers, remainders] = families;
        for extra in [products, remainders].into_iter().chain(powers.into_iter().map(|power| vec![power])) {
            facts.extend(self.equalities(&[&linear[..], &extra].concat(), samples));
        }
        facts.retain(|fact| !known.contains(fact));
        facts
    }

    fn table(&mut self) -> Vec<Term> {
        let (outputs, inputs): (Vec<_>, Vec<_>) = self.predicate.parameters.iter().partition(|it| it.is_output);
        if outputs.is_empty() || self.predicate.parameters.iter().any(|it| !is_number(self.terms, it.variable)) {
            return Vec::new();
        }
        let mut rows = Vec::new();
        for sample in &self.samples {
            let [arguments, results] = [&inputs, &outputs].map(|parameters| {
                let mut equalities = Vec::new();
                for parameter in parameters {
                    let value = self.terms.constant(&self.terms.eval(sample, parameter.variable));
                    equalities.push(self.terms.eq(parameter.variable, value));
                }
                self.terms.all(&equalities)
            });
            rows.push(self.terms.implies(arguments, results));
        }
        rows
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
