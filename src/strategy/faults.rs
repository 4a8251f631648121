//! The findings that need no specification: a run that never ends, a broken law, and a difference between versions.

use super::Context;
use super::witness::Observed;
use crate::entry::law_methods;
use crate::jdk::{Divergence, Replay, Replayed};
use crate::job::{
    Confirmation, Difference, Fault, Finding, InputSource, Location, Rank, Reason, SeenIn, Unknown, Witness,
};
use crate::program::Site;
use crate::solver::{Answer, Effort};
use crate::term::Model;
use crate::vm::{Read, State, Value};

const MOST_SUSPECTS: usize = 4;
/// How often the new version is compared with itself, if a run has drawn identity hashes.
const CONTROLS: usize = 4;

/// A run that is proved never to end.
pub struct Endless {
    pub fault: Fault,
    /// Innermost first.
    pub stack: Vec<Site>,
    pub code: Vec<String>,
    /// Of two versions, whether it is the old one that does not end.
    pub is_old: Option<bool>,
}

impl Context {
    /// Notes the inputs of a run that may never end.
    pub fn suspect(&mut self, state: &State, model: &Model, is_likely: bool) {
        let has_room = self.suspects.len() < MOST_SUSPECTS || is_likely;
        if self.spec.property.is_about_ending() && has_room && self.check_length(state, model).is_ok() {
            let inputs = self.values(state, model);
            let digest = blake3::hash(format!("{inputs:?}").as_bytes());
            self.suspects.extend(self.suspected.insert(digest).then_some(inputs));
        }
    }

    pub fn confirm_endless(
        &mut self,
        state: &State,
        Endless { fault, stack, code, is_old }: Endless,
    ) -> Result<(), Unknown> {
        let (program, model) = (&self.machine.program, Model::default());
        let mut stack: Vec<Location> = stack.into_iter().map(|site| program.location(site.method, site.pc)).collect();
        let (witness, place) = (self.witness(state, &model), self.place_in(&stack));
        let confirmation = match self.run_replay(Replay { awaited: place.as_ref(), ..self.replay_of(&witness) }) {
            Replayed::Failed { .. } | Replayed::Diverged(Divergence::OutOfMemory(_)) => Confirmation::Jvm,
            Replayed::Unavailable => Confirmation::Interpreter,
            Replayed::Diverged(how) => return Err(self.diverged(state, &how)),
        };
        let endless = match fault {
            Fault::EndlessRecursion => "recurses until the stack overflows",
            _ => "never ends",
        };
        let difference = is_old.map(|is_old| {
            let (old, new) = if is_old { (endless, "ends") } else { ("ends", endless) };
            Difference { old: old.into(), new: new.into(), seen_in: SeenIn::Other }
        });
        if is_old == Some(true) {
            stack = vec![program.location(self.entry.target, 0)];
        }
        let observed = match &difference {
            Some(difference) => {
                Observed { exception: Fault::Difference.to_string(), message: Some(difference.to_string()), stack }
            }
            None => {
                Observed { exception: fault.to_string(), message: Some(format!("on these inputs it {endless}")), stack }
            }
        };
        let finding = self.finding(state, &model, observed, witness, Rank::Normal);
        self.add_finding(Finding { confirmation, code, difference, ..finding });
        Ok(())
    }

    /// What `cupper.Laws` or `cupper.Versions` throws stands for a fault of the method that it is about.
    pub(super) fn restate(&self, observed: Observed) -> Observed {
        let simple =
            ["cupper.Laws$", "cupper.Versions$"].iter().find_map(|outer| observed.exception.strip_prefix(outer));
        let Some(fault) = simple.and_then(|name| name.parse::<Fault>().ok()) else { return observed };
        let (program, target) = (&self.machine.program, self.entry.target);
        let names: &[&str] = match fault {
            Fault::BrokenEquals => &["equals"],
            Fault::BrokenHashCode => &["hashCode", "equals"],
            Fault::BrokenOrder => &["compare", "compareTo"],
            _ => &[],
        };
        let method = law_methods(program, program.class(target.class), names).first().map_or(target, |it| it.id);
        Observed { exception: fault.to_string(), stack: vec![program.location(method, 0)], ..observed }
    }

    /// Fails unless what was observed is such a fault, and one of the change's making.
    pub(super) fn finding_of_fault(
        &mut self,
        state: &State,
        model: &Model,
        observed: Observed,
        witness: Witness,
    ) -> Result<Finding, Unknown> {
        let mut observed = self.restate(observed);
        let mut difference = None;
        match observed.exception.parse() {
            Ok(Fault::Difference) => {
                self.check_repeatable(state, &witness)?;
                difference = observed.message.as_deref().and_then(read_difference);
                observed.message = difference.as_ref().map(Difference::to_string);
            }
            Ok(_) => {}
            Err(_) => {
                return Err(
                    self.diverged(state, &Divergence::Other(format!("the program threw {}", observed.exception)))
                );
            }
        }
        Ok(Finding { difference, ..self.finding(state, model, observed, witness, Rank::Normal) })
    }

    /// The new version may differ from itself: by identity hashes, the names of its classes or the state of a library.
    fn check_repeatable(&mut self, state: &State, witness: &Witness) -> Result<(), Unknown> {
        let unknown = |detail| Unknown { reason: Reason::PrecisionLoss, detail, location: None };
        let classpath = self.engine.pair_with_itself(&self.spec.classpath).map_err(unknown)?;
        let has_hashes = self.machine.session.assumptions.contains(&crate::job::Assumption::FixedIdentityHashes);
        for _ in 0..if has_hashes { CONTROLS } else { 1 } {
            match self.run_replay(Replay { classpath: &classpath, ..self.replay_of(witness) }) {
                Replayed::Failed { .. } => return Err(unknown("two runs of the new version differ too, as when a result has an identity hash or the name of a class".into())),
                Replayed::Unavailable if has_hashes => return Err(unknown("a difference may be one of identity hashes".into())),
                _ if self.deadline.passed() => return Err(self.diverged(state, &Divergence::Other(String::new()))),
                _ => {}
            }
        }
        Ok(())
    }

    /// The path on which both versions read the same times and random numbers; `None` if they cannot on this one.
    pub(super) fn with_same_chance(&mut self, state: &State, model: &Model) -> Result<Option<(State, Model)>, Unknown> {
        let (program, mut state) = (self.machine.program.clone(), state.clone());
        let is_chance = |read: &&Read| match read.source {
            InputSource::Nondet => {
                read.site.is_some_and(|it| !self.entry.is_driver(&program.location(it.method, it.pc)))
            }
            source => matches!(source, InputSource::Clock | InputSource::Random),
        };
        let is_old = |read: &Read| read.site.is_some_and(|site| program.class(site.method.class).is_former());
        let (older, newer): (Vec<Read>, _) = state.inputs.iter().filter(is_chance).copied().partition(is_old);
        if older.is_empty() && newer.is_empty() {
            return Ok(Some((state, model.clone())));
        }
        let detail = "the versions do not read the clock or draw random numbers in the same way".into();
        let unknown = Unknown { reason: Reason::PrecisionLoss, detail, location: None };
        let kind = |read: &Read| (read.source, read.ty, read.guard, read.count);
        if !older.iter().map(kind).eq(newer.iter().map(kind)) {
            return Err(unknown);
        }
        let mut vm = self.machine.vm(&mut state);
        let mut term =
            |read: &Read| if let Value::Text(text) = read.value { Some(text) } else { vm.term(read.value).ok() };
        let pairs: Option<Vec<_>> = older.iter().zip(&newer).map(|(one, other)| term(one).zip(term(other))).collect();
        let terms = &mut self.machine.terms;
        let equalities: Vec<_> =
            pairs.ok_or(unknown.clone())?.into_iter().map(|(one, other)| terms.eq(one, other)).collect();
        let same = terms.all(&equalities);
        match self.check(&state.path, same, model, true, Effort(1)) {
            Answer::Sat(model) => Ok(state.path.assume(&mut self.machine.terms, same).then_some((state, model))),
            Answer::Unsat => Ok(None),
            Answer::Unknown => Err(unknown),
        }
    }
}

/// From the message of a `cupper.Versions.Difference`.
fn read_difference(message: &str) -> Option<Difference> {
    let mut lines = message.split('\n');
    Some(Difference { old: lines.next()?.into(), new: lines.next()?.into(), seen_in: lines.next()?.parse().ok()? })
}
