//! Looks for facts that refute every forbidden path of a system, with ever costlier kinds of candidate.

use super::candidates::{self, Tier};
use super::houdini::{self, Houdini, Lemmas};
use super::ranking::Ranking;
use super::samples::{End, Samples};
use super::system::{PredicateId, System};
use super::{report, spacer};
use crate::job::Feature;
use crate::solver::{Answer, Effort};
use crate::strategy::Context;
use crate::term::{Model, Term};

const WALKS: u32 = 40;
/// A predicate with fewer samples gets more from the solver.
const FEW_SAMPLES: usize = 8;
const TIERS: [Tier; 8] = [
    Tier::Linear,
    Tier::Tests,
    Tier::Elements,
    Tier::Polynomial,
    Tier::Cases,
    Tier::PolynomialCases,
    Tier::Table,
    Tier::Horn,
];

enum Phase {
    Sampling(u32),
    /// Walks from the head of this clause, if walks from the start missed it.
    Seeding(usize),
    /// Holds the candidates of the first predicates.
    Guessing(Lemmas),
    Checking(Houdini),
    /// The position among the forbidden paths.
    Refuting(usize),
    Ranking,
}

pub enum Outcome {
    Proved,
    /// A forbidden path can be reached, so there is no proof from these clauses.
    Refuted,
    /// No candidates are left; with more effort the solver may keep some that it could not decide.
    Failed {
        undecided: bool,
    },
}

pub struct Prover {
    pub system: System,
    /// What has been checked.
    pub facts: Lemmas,
    samples: Samples,
    constants: Vec<i64>,
    /// The forbidden paths that are not yet refuted.
    open: Vec<usize>,
    /// `None` if runs need not end.
    ranking: Option<Ranking>,
    phase: Phase,
    tier: usize,
    tiers: usize,
    effort: Effort,
    undecided: bool,
}

impl Prover {
    pub fn new(cx: &mut Context, system: System) -> Self {
        let ranking = cx.spec.property.is_about_ending().then(|| Ranking::new(&system));
        Self { ranking, ..Self::of_safety(cx, system, TIERS.len()) }
    }

    /// One that only refutes the forbidden paths, with the first `tiers` kinds of candidate.
    pub fn of_safety(cx: &mut Context, system: System, tiers: usize) -> Self {
        let constants = candidates::constants(&cx.machine.terms, &system);
        for clause in &system.clauses {
            let show = |terms: &[_]| terms.iter().map(|&it| report::raw(&cx.machine.terms, it)).collect::<Vec<_>>();
            let head = || clause.head.as_ref().map(|head| (head.predicate.0, show(&head.arguments)));
            tracing::trace!(source = clause.source.0, guard = ?show(&clause.guard), head = ?head(), "clause");
        }
        // A method that no path returns from has no summary to guess.
        let (mut facts, concluded) = (vec![Vec::new(); system.predicates.len()], system.concluded());
        let never = (0..facts.len()).map(PredicateId).filter(|id| id.is_summary() && !concluded.contains(id));
        never.for_each(|id| facts[id.0].push(Term::FALSE));
        Self {
            facts,
            samples: Samples::new(&mut cx.machine.terms, &system, &constants),
            open: (0..system.clauses.len()).filter(|&clause| system.clauses[clause].head.is_none()).collect(),
            phase: Phase::Sampling(0),
            system,
            constants,
            ranking: None,
            tier: 0,
            tiers,
            effort: Effort(0),
            undecided: false,
        }
    }

    /// Goes through the tiers again, keeping what is known.
    pub fn try_harder(&mut self) {
        (self.tier, self.effort.0, self.undecided) = (0, self.effort.0 + 1, false);
        self.phase = Phase::Refuting(0);
    }

    pub fn step(&mut self, cx: &mut Context) -> Option<Outcome> {
        if self.open.is_empty() && self.ranking.as_ref().is_none_or(Ranking::is_done) {
            return Some(Outcome::Proved);
        }
        let system = &self.system;
        match &mut self.phase {
            Phase::Sampling(WALKS) => self.phase = Phase::Seeding(0),
            Phase::Sampling(walks) => {
                *walks += 1;
                if let End::Forbidden =
                    self.samples.walk(&cx.machine.terms, system, PredicateId::START, Model::default())
                {
                    return Some(Outcome::Refuted);
                }
            }
            Phase::Seeding(clause) if *clause == system.clauses.len() => self.phase = Phase::Guessing(Vec::new()),
            Phase::Seeding(clause) => {
                let seeded = *clause;
                *clause += 1;
                self.seed(cx, seeded);
            }
            Phase::Guessing(_) if self.tier == self.tiers => {
                return Some(Outcome::Failed { undecided: self.undecided });
            }
            Phase::Guessing(_) if TIERS[self.tier] == Tier::Horn => {
                // The next round has other arithmetic and more time.
                self.undecided |= cx.has(Feature::Horn);
                let guesses =
                    (!self.open.is_empty()).then(|| spacer::guess(cx, system, &self.facts, &self.open, self.effort));
                match guesses.flatten() {
                    Some(guesses) => self.phase = Phase::Checking(Houdini::new(system, guesses, self.effort)),
                    None => self.tier += 1,
                }
            }
            Phase::Guessing(guesses) if guesses.len() == system.predicates.len() => {
                // Simple guesses may hold together with the new ones, or come from samples that are new.
                let is_idle = self.tier > 1 && guesses.iter().all(Vec::is_empty);
                for id in system.concluded().into_iter().filter(|_| self.tier > 0 && !is_idle) {
                    let simple = candidates::guess(
                        &mut cx.machine.terms,
                        system,
                        &self.samples,
                        &self.constants,
                        (id, &self.facts[id.0]),
                        Tier::Linear,
                    );
                    guesses[id.0].extend(simple.into_iter().filter(|guess| !self.facts[id.0].contains(guess)));
                }
                self.phase = Phase::Checking(Houdini::new(system, std::mem::take(guesses), self.effort));
            }
            Phase::Guessing(guesses) => {
                let (id, terms) = (PredicateId(guesses.len()), &mut cx.machine.terms);
                let mut new = Vec::new();
                if system.concluded().contains(&id) && !self.facts[id.0].contains(&Term::FALSE) {
                    new = candidates::guess(
                        terms,
                        system,
                        &self.samples,
                        &self.constants,
                        (id, &self.facts[id.0]),
                        TIERS[self.tier],
                    );
                }
                new.retain(|guess| !self.facts[id.0].contains(guess));
                guesses.push(new);
            }
            Phase::Checking(houdini) => {
                let kept = houdini.step(cx, system, &self.facts)?;
                self.undecided |= houdini.undecided;
                let learned = kept.iter().any(|facts| !facts.is_empty());
                for (id, facts) in kept.into_iter().enumerate() {
                    let show = || facts.iter().map(|&it| report::raw(&cx.machine.terms, it)).collect::<Vec<_>>();
                    tracing::trace!(id, tier = self.tier, facts = ?show(), "kept");
                    self.facts[id].extend(facts);
                }
                self.tier += 1;
                self.phase = if learned || self.tier == 1 { Phase::Refuting(0) } else { Phase::Guessing(Vec::new()) };
            }
            Phase::Refuting(_) if self.open.is_empty() => {
                self.ranking.iter_mut().for_each(|ranking| ranking.renew(system));
                self.phase = Phase::Ranking;
            }
            Phase::Ranking => {
                let ranking = self.ranking.as_mut()?;
                if !ranking.step(cx, system, &self.facts, self.effort) {
                    self.undecided |= std::mem::take(&mut ranking.undecided);
                    self.phase = Phase::Seeding(0);
                }
            }
            Phase::Refuting(position) if *position == self.open.len() => self.phase = Phase::Seeding(0),
            Phase::Refuting(position) => {
                let clause = &system.clauses[self.open[*position]];
                let premises = houdini::premises(&mut cx.machine.terms, system, clause, &[&self.facts], &[]);
                let truth = cx.machine.terms.bool(true);
                let effort = Effort(self.effort.0 + 1);
                match premises.map_or(Answer::Unsat, |premises| cx.refute(&premises, truth, &clause.hint, effort)) {
                    Answer::Unsat => drop(self.open.remove(*position)),
                    answer => {
                        tracing::trace!(clause = self.open[*position], sat = matches!(answer, Answer::Sat(_)), "open");
                        self.undecided |= matches!(answer, Answer::Unknown);
                        // One open path is enough to need the next tier.
                        self.phase = Phase::Seeding(0);
                    }
                }
            }
        }
        None
    }

    /// Samples a predicate that lies behind a long loop or a narrow test, from a state that the facts allow.
    fn seed(&mut self, cx: &mut Context, clause: usize) {
        let clause = &self.system.clauses[clause];
        let is_new = |head: &&super::system::Atom| {
            self.samples.of(head.predicate).len() < FEW_SAMPLES && head.predicate.node() > clause.source.node()
        };
        // Before anything is known, only a path from the start tells of real states.
        let Some(head) = clause.head.as_ref().filter(is_new).filter(|_| self.tier > 0 || clause.premises.len() == 1)
        else {
            return;
        };
        let Some(path) = houdini::premises(&mut cx.machine.terms, &self.system, clause, &[&self.facts], &[]) else {
            return;
        };
        if let Answer::Sat(model) = cx.settle(&path, &clause.hint, Effort(0)) {
            let terms = &cx.machine.terms;
            self.samples.walk(terms, &self.system, head.predicate, self.system.bind(terms, head, &model));
        }
    }
}
