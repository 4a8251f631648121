//! The proof for all receivers and arguments, as a strategy.

use std::sync::Arc;

use super::Proved;
use super::shared::Studied;
use crate::engine::Engine;
use crate::entry;
use crate::intent::Intent;
use crate::job::{Assumption, Deadline, Spec, Work};
use crate::program::{Flags, MethodId};
use crate::prove::analysis::{Failure, Goal};
use crate::prove::usage::Client;
use crate::strategy::{Background, Context, Progress, Strategy};

#[derive(Default)]
pub struct Objects {
    running: Option<Background<Result<Proved, Failure>>>,
}

/// What a proof needs of its job. It has a program of its own, so the entry goes by the name of its class.
struct Task {
    engine: Arc<Engine>,
    spec: Arc<Spec>,
    class: String,
    index: u32,
    package: Option<String>,
    /// Whether the entry is a whole program, which has no client.
    is_main: bool,
}

impl Task {
    fn of(cx: &Context) -> Self {
        let target = cx.entry.target;
        let package =
            if let Some(entry::Client::InPackage(package)) = &cx.entry.client { Some(package.clone()) } else { None };
        let class = cx.machine.program.class(target.class).name.clone();
        Self {
            engine: cx.engine.clone(),
            spec: cx.spec.clone(),
            class,
            index: target.index,
            package,
            is_main: !cx.entry.is_driven(),
        }
    }

    fn run(self, deadline: &Deadline) -> Result<Proved, Failure> {
        let declined = |error: &dyn ToString| Failure::Declined(error.to_string());
        let mut classpath = self.spec.classpath.clone();
        classpath.classes.retain(|file| !file.name.contains(entry::DRIVER));
        let studied = Studied::of(&self.engine, &classpath).map_err(|it| declined(&it))?;
        let program = studied.index.program.clone();
        let entry = MethodId { class: program.load(&self.class).map_err(|it| declined(&it))?, index: self.index };
        let private_entry =
            Some(entry).filter(|&entry| self.is_main || program.method(entry).flags.has(Flags::PRIVATE));
        let client = Client { package: self.package, private_entry, passes_null: self.spec.nullable_parameters };
        let method = (!self.is_main).then(|| program.method(entry));
        let intent = Intent::new(&program, &self.spec, method).map_err(Failure::Declined)?;
        let goal = Goal { program, entry, property: self.spec.property, intent };
        let proved = super::prove(&studied, &client, &goal, deadline)?;
        if self.is_main { without_client(proved) } else { Ok(proved) }
    }
}

/// In a whole program, what is asked of a client is either true or asked of the program itself, where it may be false.
fn without_client(mut proved: Proved) -> Result<Proved, Failure> {
    use Assumption::*;
    proved.assumptions.retain(|it| !matches!(it, NonNullParameters | NoOtherSubclasses));
    let is_of_jvm = |it: &&Assumption| {
        matches!(it, Intended { .. } | NoReflectiveWrites | SmallCollections | UnlimitedMemory | PrintingSucceeds)
    };
    match proved.assumptions.iter().find(|it| !is_of_jvm(it)) {
        Some(other) => Err(Failure::Declined(format!("a whole program may not assume that {other}"))),
        None => Ok(proved),
    }
}

impl Strategy for Objects {
    fn work(&mut self, cx: &mut Context, until: Work) -> Progress {
        let spawn = || {
            let task = Task::of(cx);
            Background::spawn(cx, move |deadline| task.run(deadline), Result::is_ok).ok()
        };
        let Some(running) = self.running.take().or_else(spawn) else { return Progress::Exhausted };
        self.running.insert(running).advance(cx, until).map_or(Progress::Working, |found| conclude(cx, found))
    }

    fn poll(&mut self, cx: &mut Context) -> Progress {
        self.running.as_mut().and_then(Background::poll).map_or(Progress::Working, |found| conclude(cx, found))
    }
}

fn conclude(cx: &mut Context, found: Result<Proved, Failure>) -> Progress {
    match found {
        Ok(Proved { proof, assumptions, may_return }) => {
            cx.machine.session.assumptions.extend(assumptions);
            Progress::Proved { proof, may_return }
        }
        Err(failure) => {
            tracing::debug!(entry = cx.entry.name, "there is no proof for all objects: {failure}");
            Progress::Exhausted
        }
    }
}
