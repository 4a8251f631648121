//! Turns the inputs on which a search has seen a run go on and on into findings, once it is proved that the run never ends.

use super::induction::never_leaves;
use crate::entry::{DRIVER, DRIVER_CALL};
use crate::job::{Fault, InputValue, Location, Property, Reason, Unknown, Work, meter};
use crate::program::ir::Insn;
use crate::program::{Flags, Program, Site};
use crate::strategy::{Context, Endless, Progress, Strategy, script};
use crate::vm::{State, Stop};

/// The instructions after which a run is first looked at, and those for which it must go on from there.
const EARLY: u64 = 20_000;
const LATE: u64 = 200_000;
/// The instructions that are watched one by one, to learn where the run is and whether it waits.
const WATCHED: usize = 5_000;
/// A run that has more frames by then is recursing. Each call of it may take a few hundred instructions.
const DEEP: usize = 60;

#[derive(Default)]
pub struct EndlessRuns {
    /// The first loop that was seen to go on, and may be waiting for another thread.
    waiting: Option<Location>,
}

impl Strategy for EndlessRuns {
    fn work(&mut self, cx: &mut Context, until: Work) -> Progress {
        while meter::reading() < until && !cx.is_over() {
            let Some(inputs) = cx.suspects.pop_front() else { break };
            examine(cx, inputs, &mut self.waiting);
        }
        Progress::Working
    }

    fn obstacle(&self, _: &mut Context) -> Option<Unknown> {
        let detail = "a loop goes on until another thread changes something".into();
        Some(Unknown { reason: Reason::Bounded, detail, location: Some(self.waiting.clone()?) })
    }
}

fn examine(cx: &mut Context, inputs: Vec<InputValue>, waiting: &mut Option<Location>) -> Option<()> {
    let (mut state, mut mode) = (cx.start.clone(), script(inputs));
    let mut go_on = |cx: &mut Context, state: &mut State, fuel: u64| {
        let limit = cx.machine.session.instructions + fuel;
        while let Some(left @ 1..) = limit.checked_sub(cx.machine.session.instructions) {
            (matches!(cx.machine.run(state, &mut mode, left), Stop::Paused) && !cx.is_over()).then_some(())?;
        }
        Some(())
    };
    let (read, code) = cx.with_code(|cx| go_on(cx, &mut state, EARLY).map(|()| state.inputs.len()));
    let read = read?;
    let (program, recurses) = (cx.machine.program.clone(), state.thread.frames.len() > DEEP);
    go_on(cx, &mut state, if recurses { 0 } else { LATE })?;
    (state.inputs.len() == read && !cx.is_preparing(&state) && state.approximated.is_none()).then_some(())?;
    let stack = if recurses { recursion(&program, &state) } else { watch(cx, state.clone(), waiting) }?;
    let depth = match cx.entry.has_driver() {
        true => 1 + state.thread.frames.iter().rposition(|frame| is_call(&program, frame.site()))?,
        false => 0,
    };
    never_leaves(cx, state.clone(), depth).then_some(())?;
    let fault = if recurses { Fault::EndlessRecursion } else { Fault::EndlessLoop };
    let other = match cx.spec.property {
        Property::SameBehaviour => Some(other_version_ends(cx, state.clone(), depth)?),
        _ => None,
    };
    cx.confirm_endless(&state, Endless { fault, stack, code, is_old: other }).ok()
}

fn is_call(program: &Program, site: Site) -> bool {
    program.class(site.method.class).name.ends_with(DRIVER) && program.method(site.method).name == DRIVER_CALL
}

/// The stack up to the first call of a method of the program that is in it many times; innermost first.
fn recursion(program: &Program, state: &State) -> Option<Vec<Site>> {
    let mut sites: Vec<_> = state.thread.visible_sites(program).collect();
    let inner = &sites[..sites.len() / 2];
    let first = sites.iter().rposition(|site| site.method.class.is_user() && inner.contains(site))?;
    Some(sites.split_off(first))
}

/// The stack at the head of the outermost loop that a run goes round. `None` if it may be waiting for another thread.
fn watch(cx: &mut Context, mut state: State, waiting: &mut Option<Location>) -> Option<Vec<Site>> {
    let (program, mut outermost) = (cx.machine.program.clone(), None::<((usize, u32), Vec<Site>)>);
    for _ in 0..WATCHED {
        let site = state.thread.frames.last()?.site();
        let (insn, rank) = (program.instruction(site)?, (state.thread.frames.len(), site.pc));
        if site.method.class.is_user() && may_wait(&program, site, insn) {
            *waiting = waiting.take().or(cx.location(&state));
            return None;
        }
        if matches!(insn, Insn::Meet { looping: true }) && outermost.as_ref().is_none_or(|known| rank < known.0) {
            outermost = Some((rank, state.thread.visible_sites(&program).collect()));
        }
        meter::charge(meter::cost::GENERAL_STEP);
        cx.machine.vm(&mut state).advance(true).ok()?;
    }
    Some(outermost.map_or_else(|| state.thread.visible_sites(&program).collect(), |it| it.1))
}

/// Whether an instruction sleeps, synchronises, or reads a flag that its method does not set.
fn may_wait(program: &Program, site: Site, insn: &Insn) -> bool {
    let method = program.method(site.method);
    match insn {
        Insn::Monitor { .. } => true,
        Insn::Invoke(call) => program.resolve_call(site.method.class, call).is_ok_and(|callee| {
            let class = &program.class(callee.class).name;
            class == "java/lang/Thread"
                || class.starts_with("java/util/concurrent/")
                || callee.class.is_user() && program.method(callee).flags.has(Flags::SYNCHRONIZED)
        }),
        Insn::GetField { field, .. } | Insn::GetStatic { field, .. } => {
            let sets = |insn: &Insn| insn.dst().is_none() && insn.field().is_some_and(|it| it.name == field.name);
            program.resolve_field(site.method.class, field).is_ok_and(|(id, _)| {
                let flags = program.field(id).flags;
                let is_flag = field.descriptor == "Z" && !flags.has(Flags::FINAL);
                flags.has(Flags::VOLATILE)
                    || is_flag && program.code(method).is_ok_and(|code| !code.insns.iter().any(sets))
            })
        }
        _ => false,
    }
}

/// Whether it is the old version that never ends; `None` unless the other one does end.
fn other_version_ends(cx: &mut Context, mut state: State, depth: usize) -> Option<bool> {
    let program = cx.machine.program.clone();
    let is_old = |state: &State| {
        state.thread.frames.iter().any(|it| is_call(&program, it.site()) && program.class(it.method.class).is_former())
    };
    // The new version runs first.
    if is_old(&state) {
        return Some(true);
    }
    let mut vm = cx.machine.vm(&mut state);
    let base = vm.state.thread.frames.get(depth).map(|frame| frame.base as usize)?;
    vm.state.thread.frames.truncate(depth);
    vm.state.thread.registers.truncate(base);
    // No call of the program gives this, so the old version differs from it as soon as it ends.
    let marker = vm.new_str("\u{0}the new version does not end");
    vm.leave(marker.into()).ok()?;
    let stop = cx.machine.run(&mut state, &mut script(Vec::new()), LATE);
    (matches!(stop, Stop::Violation(_)) && !is_old(&state)).then_some(false)
}
