//! The static analysis as a strategy.

use super::{Conclusions, Goal, Tier};
use crate::job::{Proof, ProofMethod, Work};
use crate::strategy::{Background, Context, Progress, Steering, Strategy};

pub struct Analysis {
    tier: Tier,
    running: Option<Background<Conclusions>>,
}

impl Analysis {
    pub fn new(tier: Tier) -> Self {
        Self { tier, running: None }
    }

    fn spawn(&self, cx: &Context) -> std::io::Result<Background<Conclusions>> {
        let (program, entry, property) = (cx.machine.program.clone(), cx.entry.launcher, cx.spec.property);
        let (goal, tier) = (Goal { program, entry, property, intent: cx.entry.intent.clone() }, self.tier);
        let (is_covered, is_reached) = (cx.left_out().is_none(), cx.is_reached());
        Background::spawn(
            cx,
            move |deadline| super::analyse(&goal, tier, deadline),
            move |it| is_covered && it.proof.is_some() && (is_reached || !it.never_returns),
        )
    }
}

impl Strategy for Analysis {
    fn work(&mut self, cx: &mut Context, until: Work) -> Progress {
        let Some(running) = self.running.take().or_else(|| self.spawn(cx).ok()) else { return Progress::Exhausted };
        self.running.insert(running).advance(cx, until).map_or(Progress::Working, |found| conclude(cx, found))
    }

    fn poll(&mut self, cx: &mut Context) -> Progress {
        self.running.as_mut().and_then(Background::poll).map_or(Progress::Working, |found| conclude(cx, found))
    }
}

fn conclude(cx: &mut Context, found: Conclusions) -> Progress {
    let Conclusions { proof, assumptions, never_returns, distances } = found;
    let Some(invariants) = proof else {
        if let Some(distances) = distances {
            // The first that there are steer the searches to the end.
            let _ = cx
                .shared
                .steering
                .set(Steering { distances: Box::new(move |stack| distances.from(stack)), assumptions });
        }
        return Progress::Exhausted;
    };
    cx.machine.session.assumptions.extend(assumptions);
    Progress::Proved { proof: Proof { method: ProofMethod::StaticAnalysis, invariants }, may_return: !never_returns }
}
