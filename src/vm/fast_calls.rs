//! Takes the [fast path](super::fast_path) from frame to frame, through the calls and returns that need nothing but a
//! frame: no class to initialise, no model, no stub, and nobody who waits for the state.

use super::fast_path::copy;
use super::{Frame, Init, OnReturn, Value, Vm, models};
use crate::job::meter::{self, cost};
use crate::program::ir::{Arg, Call, Code, Dispatch, Insn};

impl<'a> Vm<'a> {
    /// Whether nothing but the rendezvous and the fuel can need a state back between its frames.
    pub(super) fn has_plain_calls(&self) -> bool {
        let session = &self.session;
        !self.has_threads() && !session.mode.is_proof() && session.coverage.is_none() && session.stubs.is_none()
    }

    /// Goes on from the innermost frame, whose code is given, and returns the innermost one at the first instruction
    /// that it has not run.
    #[inline(never)]
    pub(super) fn fast_calls(&mut self, mut frame: Frame, mut code: &'a Code) -> (Frame, &'a Code) {
        let (limit, mut transfers) = (self.fast_limit(), 0);
        loop {
            frame.pc = self.fast_frame::<true>(code, frame, limit);
            let next = match code.insns[frame.pc as usize] {
                _ if self.session.instructions >= limit => None,
                Insn::Invoke(ref call) => self.fast_call(frame, call),
                Insn::Return(result) => self.fast_return(frame, result),
                _ => None,
            };
            let Some(next) = next else { break };
            (frame, code) = next;
            self.session.instructions += 1;
            transfers += 1;
        }
        meter::charge(cost::TRANSFER * transfers);
        (frame, code)
    }

    #[inline(always)]
    fn fast_call(&mut self, caller: Frame, call: &Call) -> Option<(Frame, &'a Code)> {
        let (program, base) = (self.program, caller.base as usize);
        let mut target = program.resolve_call(caller.method.class, call).ok()?;
        match call.dispatch {
            Dispatch::Static => matches!(self.state.init(target.class), Init::Begun(_)).then_some(())?,
            Dispatch::Special => {}
            Dispatch::Virtual => {
                let Value::Ref(receiver) = self.argument(base, call.args[0]) else { return None };
                let class = self.state.heap.get(receiver)?.class;
                if class != target.class {
                    target = self.session.select(program, class, target).ok()?;
                }
            }
        }
        let method = program.method(target);
        if !method.has_code() || models::model_of(program, method).is_some() {
            return None;
        }
        let code = program.code(method).ok()?;
        self.state.thread.frames.last_mut()?.pc = caller.pc;
        let own = self.open_frame(target, code, OnReturn::Deliver);
        for (parameter, &arg) in code.parameters.iter().zip(&call.args) {
            self.state.thread.registers[own + parameter.0 as usize] = self.argument(base, arg);
        }
        Some((Frame { method: target, pc: 0, base: own as u32, on_return: OnReturn::Deliver }, code))
    }

    #[inline(always)]
    fn fast_return(&mut self, frame: Frame, result: Option<Arg>) -> Option<(Frame, &'a Code)> {
        let frames = &self.state.thread.frames;
        let [.., mut caller, _] = frames[..] else { return None };
        if !matches!(frame.on_return, OnReturn::Deliver) || frames.len() <= self.state.rendezvous.depth {
            return None;
        }
        let code = self.program.code(self.program.method(caller.method)).ok()?;
        if let Insn::Invoke(call) = &code.insns[caller.pc as usize]
            && let Some(dst) = call.dst
        {
            let result = result.map_or(Value::Unset, |result| self.argument(frame.base as usize, result));
            self.state.thread.registers[(caller.base + dst.0) as usize] = result;
        }
        self.pop_frame();
        caller.pc += 1;
        Some((caller, code))
    }

    /// As [`Vm::get`], and quicker for a value that has just been written.
    #[inline(always)]
    pub(super) fn argument(&self, base: usize, arg: Arg) -> Value {
        let Arg::Reg(reg) = arg else { return self.get(base, arg) };
        let value = &self.state.thread.registers[base + reg.0 as usize];
        if let Some(copied) = copy(value) { copied } else { *value }
    }
}
