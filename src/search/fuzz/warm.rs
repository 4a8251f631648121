//! A start state in which the JDK has already set itself up.
//!
//! The first use of a locale, a calendar or a `Scanner` takes millions of instructions, and a later one thousands. So a
//! run may begin with the JDK's static state as an earlier run left it. The program's own classes begin anew. Such a
//! run only suggests inputs: one that fails is run again from the true start.

use crate::program::{ClassId, Program};
use crate::strategy::Context;
use crate::vm::{Init, State};

/// A shorter run has too little to pass on.
pub const WORTHWHILE: u64 = 100_000;

fn is_jdks(program: &Program, class: ClassId) -> bool {
    !class.is_user() && !program.class(class).name.starts_with("cupper/")
}

fn begun(state: &State) -> impl Iterator<Item = ClassId> {
    (0..).map(ClassId).zip(state.classes.iter()).filter(|(_, init)| **init != Init::NotBegun).map(|(class, _)| class)
}

/// How many of the JDK's classes a state has begun to initialise.
pub fn jdk_classes(program: &Program, state: &State) -> usize {
    begun(state).filter(|&class| is_jdks(program, class)).count()
}

/// Whether the JDK has set up a class between two pauses of a run, or is still at work on the same call.
pub fn is_setting_up(program: &Program, earlier: &State, now: &State) -> bool {
    let is_in_jdk = now.thread.frames.last().is_some_and(|frame| !frame.method.class.is_user());
    let is_same_call = is_in_jdk && now.user_site(program) == earlier.user_site(program);
    is_same_call || jdk_classes(program, now) > jdk_classes(program, earlier)
}

/// The job's start, with the JDK of a run that has left the entry.
pub fn start_after(cx: &Context, ended: &State) -> State {
    let (heap, classes, hashes) = (ended.heap.clone(), ended.classes.clone(), ended.hashes);
    let mut start = State { heap, classes, hashes, ..cx.start.clone() };
    for class in begun(ended).filter(|&class| !is_jdks(&cx.machine.program, class)) {
        start.set_init(class, cx.start.init(class));
    }
    start
}
