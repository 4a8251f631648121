//! Two versions in lockstep: each waits at a loop head for the other, so that one node holds the variables of both.
//!
//! `cupper.Versions.meet` takes the turns. A method that calls itself last is a loop too. Where the entry calls itself in
//! any other way, both versions must make the same calls, whose results are then the same by induction.

use super::unfold::{GaveUp, Segment, Unfolding};
use crate::job::BranchKind;
use crate::program::descriptor::Storage;
use crate::program::ir::{Arg, Check, Code, Insn, Pc};
use crate::program::{Method, Program};
use crate::strategy::Context;
use crate::strategy::fork::Manner;
use crate::term::Term;
use crate::vm::{Frame, OnReturn, State, Step, Stop, Value};

const VERSIONS: &str = "cupper/Versions";

/// A call that the new version's entry has made of itself, and the old one's has yet to make.
#[derive(Clone)]
pub struct OwnCall {
    arguments: Vec<Term>,
    result: Value,
}

/// Whether a state is at a cut where both versions have gone round a loop. Such cuts may recur without end.
pub fn have_both_advanced(program: &Program, state: &State) -> bool {
    let is_run = |frame: &&Frame| {
        program.class(frame.method.class).name == VERSIONS && program.method(frame.method).name == "run"
    };
    let is_old = state.user_site(program).is_some_and(|site| program.class(site.method.class).is_former());
    // The new version waits only at a loop head, and it has a frame of `run` until it ends.
    is_old && state.thread.frames.iter().filter(is_run).count() == 2
}

impl Unfolding {
    /// `None` if it is for the caller to deal with the loop as with any other.
    pub(super) fn at_own_loop(&mut self, cx: &mut Context, segment: Segment) -> Result<Option<Segment>, GaveUp> {
        let (program, frames) = (&cx.machine.program, &segment.path.state.thread.frames);
        let Some(method) = frames.last().map(|frame| program.method(frame.method)) else { return Ok(Some(segment)) };
        match (&*program.class(method.id.class).name, &*method.name) {
            (VERSIONS, "meet") if segment.own_calls.is_empty() => self.cut(cx, segment, &[])?,
            (VERSIONS, "meet") => return Err(GaveUp("a loop beside recursion")),
            (VERSIONS | "cupper/Shown", _) => self.segments.push(segment),
            _ => return Ok(Some(segment)),
        }
        Ok(None)
    }

    pub(super) fn meet(&mut self, cx: &mut Context, mut segment: Segment) -> Result<(), GaveUp> {
        let mut vm = cx.machine.vm(&mut segment.path.state);
        let pushed =
            vm.method_named("cupper/Versions.meet", 0).and_then(|meet| vm.push_frame(meet.id, &[], OnReturn::Retry));
        pushed.map(|()| self.segments.push(segment)).map_err(|_| GaveUp("a state that cannot wait"))
    }

    /// `None` if it has dealt with the call.
    pub(super) fn at_own_call(&mut self, cx: &mut Context, mut segment: Segment) -> Result<Option<Segment>, GaveUp> {
        let (program, thread) = (cx.machine.program.clone(), &mut segment.path.state.thread);
        let [.., caller, callee] = thread.frames[..] else { return Ok(Some(segment)) };
        let method = program.method(callee.method);
        let Ok(code) = program.code(method) else { return Ok(Some(segment)) };
        let own_calls = || (0..code.insns.len() as Pc).filter(|&pc| calls(&program, method, pc));
        if own_calls().next().is_none() {
            return Ok(Some(segment));
        }
        let is_entry = |method: &Method| method.id == cx.entry.target;
        let other = program.counterpart_of_method(method);
        let both = || [method].into_iter().chain(other);
        if both().any(is_entry) && both().all(|it| is_function(&program, it)) && both().all(|it| recurses(&program, it))
        {
            return if caller.method == callee.method {
                self.share_call(cx, segment, method).map(|()| None)
            } else {
                Ok(Some(segment))
            };
        }
        if !own_calls().all(|pc| is_last(code, pc)) {
            return Ok(Some(segment));
        }
        if caller.method == callee.method {
            thread.registers.drain(caller.base as usize..callee.base as usize);
            thread.frames.pop();
            thread.frames.last_mut().into_iter().for_each(|frame| frame.pc = 0);
        }
        self.meet(cx, segment).map(|()| None)
    }

    fn share_call(&mut self, cx: &mut Context, mut segment: Segment, method: &Method) -> Result<(), GaveUp> {
        self.has_shared_calls = true;
        match share(cx, &mut segment, method) {
            Ok(()) => self.segments.push(segment),
            // The call is entered again on each side.
            Err(Stop::Branch(condition, _)) => {
                for path in
                    segment.path.clone().fork(cx, condition, BranchKind::Program, Manner::Checked).into_iter().flatten()
                {
                    segment.path = path;
                    self.share_call(cx, segment.clone(), method)?;
                }
            }
            Err(stop) => self.forbid(segment, &stop),
        }
        Ok(())
    }
}

/// Returns from a call of the entry at once.
fn share(cx: &mut Context, segment: &mut Segment, method: &Method) -> Step<()> {
    let (program, mut vm) = (cx.machine.program.clone(), cx.machine.vm(&mut segment.path.state));
    let base = vm.state.thread.frames.last().map_or(0, |frame| frame.base as usize);
    let parameters = program.code(method)?.parameters.iter().skip(usize::from(!method.is_static()));
    let arguments = parameters.map(|&it| vm.term(vm.get(base, Arg::Reg(it)))).collect::<Step<Vec<_>>>()?;
    if !program.class(method.id.class).is_former() {
        let result = method.signature().result.map_or(Value::Unset, |ty| vm.arbitrary(Storage::of(ty)));
        segment.own_calls.push(OwnCall { arguments, result });
        return vm.leave(result);
    }
    let differs = || Stop::unsupported("recursive calls that differ");
    let call = segment.own_calls.first().ok_or_else(differs)?;
    let equalities: Vec<_> =
        arguments.iter().zip(&call.arguments).map(|(&one, &other)| vm.terms.eq(one, other)).collect();
    let same = vm.terms.all(&equalities);
    if vm.decide(same)? { vm.leave(segment.own_calls.remove(0).result) } else { Err(differs()) }
}

fn calls(program: &Program, method: &Method, pc: Pc) -> bool {
    let insn = program.code(method).ok().map(|code| &code.insns[pc as usize]);
    matches!(insn, Some(Insn::Invoke(call)) if call.name == method.name && program.resolve_call(method.id.class, call).is_ok_and(|it| it == method.id))
}

fn recurses(program: &Program, method: &Method) -> bool {
    program.code(method).is_ok_and(|code| (0..code.insns.len() as Pc).any(|pc| calls(program, method, pc)))
}

/// Whether it computes on numbers alone, and catches nothing. What a call of itself throws then ends both versions alike.
fn is_function(program: &Program, method: &Method) -> bool {
    let (signature, Ok(code)) = (method.signature(), program.code(method)) else { return false };
    let is_pure = |(insn, pc): (&Insn, Pc)| match insn {
        Insn::Invoke(call) => calls(program, method, pc) || call.class == "java/lang/Math" && call.name != "random",
        Insn::Check(_) | Insn::Move { .. } | Insn::Number { .. } | Insn::Neg { .. } | Insn::Convert { .. } => true,
        Insn::Binary { .. } | Insn::Compare { .. } | Insn::If { .. } | Insn::Goto(_) | Insn::Switch(..) => true,
        Insn::Meet { looping } => !looping,
        insn => matches!(insn, Insn::Return(_)),
    };
    // Whatever else throws must do so in both versions before the same calls.
    let cannot_throw = code.insns.iter().all(|insn| !matches!(insn, Insn::Check(Check::Zero(_, Arg::Reg(_)))));
    signature.parameters.iter().chain(&signature.result).all(|ty| Storage::of(ty) != Storage::Ref)
        && code.handlers.is_empty()
        && cannot_throw
        && code.insns.iter().zip(0..).all(is_pure)
}

/// Whether a method returns the result of the call at `pc`, and does nothing else after it.
fn is_last(code: &Code, pc: Pc) -> bool {
    let (mut result, mut at) = (code.insns[pc as usize].dst().map(Arg::Reg), pc + 1);
    for _ in 0..code.insns.len() {
        match code.insns[at as usize] {
            Insn::Return(returned) => return returned == result && code.handlers_at(pc).next().is_none(),
            Insn::Move { dst, src } if Some(src) == result => (result, at) = (Some(Arg::Reg(dst)), at + 1),
            Insn::Meet { .. } => at += 1,
            Insn::Goto(target) => at = target,
            _ => break,
        }
    }
    false
}
