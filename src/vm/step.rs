//! The interpreter's loop, and what each IR instruction does.

use smallvec::SmallVec;

use super::{Frame, Rendezvous, Step, Stop, Value, Vm, models};
use crate::job::meter::{self, Work, cost};
use crate::program::descriptor::Storage;
use crate::program::ir::{Arg, Cond, Insn, Number, Pc, Switch, Ty};
use crate::program::{ClassId, Flags};

/// Some instructions cost far more than others, so a run also pauses after this much work for each unit of its fuel,
/// or after the least, whichever is more.
const WORK_PER_FUEL: Work = Work(200);
const LEAST_WORK: Work = Work::millis(20);
/// The most instructions of one [`Vm::advance`].
const ADVANCE: u64 = 100_000;

/// Where an instruction sends control.
pub(super) enum Next {
    Following,
    Jump(Pc),
    /// The frames have changed, and each has its pc.
    Frame,
}

/// How far the interpreter goes before it looks at the stack again.
#[derive(Clone, Copy, PartialEq)]
enum Pace {
    Instruction,
    Frame,
    /// Also through the calls and returns of the fast path.
    Calls,
}

impl Vm<'_> {
    pub fn run(&mut self, fuel: u64) -> Stop {
        self.metered(fuel, Self::run_frames)
    }

    pub(super) fn metered(&mut self, fuel: u64, run: impl FnOnce(&mut Self) -> Stop) -> Stop {
        let before = self.session.instructions;
        self.limit = before.saturating_add(fuel);
        self.pause_at = meter::reading() + (WORK_PER_FUEL * fuel).max(LEAST_WORK);
        let mut stop = run(self);
        if let Stop::Gap(gap) = &mut stop {
            gap.1.extend(self.way_past(gap.0));
        }
        meter::charge(cost::INSTRUCTION * (self.session.instructions - before));
        stop
    }

    /// Runs the next instruction if `is_single`, and else goes on for a while within its frame.
    pub fn advance(&mut self, is_single: bool) -> Step<()> {
        let &frame = self.state.thread.frames.last().ok_or(Stop::Returned)?;
        self.limit = self.session.instructions + ADVANCE;
        self.housekeeping()?;
        match self.run_frame(frame, if is_single { Pace::Instruction } else { Pace::Frame }) {
            Err(Stop::Redirected | Stop::Paused) => Ok(()),
            other => other,
        }
    }

    fn run_frames(&mut self) -> Stop {
        loop {
            let Some(&frame) = self.state.thread.frames.last() else { return Stop::Returned };
            if self.state.thread.frames.len() < self.state.rendezvous.depth {
                return Stop::Arrived;
            }
            let pace = if self.has_plain_calls() { Pace::Calls } else { Pace::Frame };
            match self.housekeeping().and_then(|()| self.run_frame(frame, pace)) {
                Ok(()) | Err(Stop::Redirected) => {}
                Err(stop) => return stop,
            }
        }
    }

    /// Runs between frames and once in each round of a loop.
    #[inline]
    pub(super) fn housekeeping(&mut self) -> Step<()> {
        if self.state.heap.headroom < 0 {
            self.collect_garbage()?;
        }
        if self.session.instructions >= self.limit || meter::reading() >= self.pause_at {
            Err(Stop::Paused)
        } else {
            Ok(())
        }
    }

    #[inline(always)]
    fn run_frame(&mut self, mut frame: Frame, pace: Pace) -> Step<()> {
        let mut code = self.program.code(self.program.method(frame.method))?;
        loop {
            match pace {
                Pace::Instruction => {}
                Pace::Calls => (frame, code) = self.fast_calls(frame, code),
                Pace::Frame if self.session.coverage.is_some() && frame.method.class.is_user() => {
                    self.cover(frame.site(), &code.insns[frame.pc as usize], frame.base as usize);
                }
                Pace::Frame => frame.pc = self.fast_path::<true>(code, frame),
            }
            self.session.instructions += 1;
            meter::charge(cost::GENERAL_STEP);
            let (depth, pc) = (self.state.thread.frames.len(), frame.pc);
            match self.step(&code.insns[pc as usize], frame.method.class, frame.base as usize, pc) {
                Ok(Next::Following) => frame.pc += 1,
                Ok(Next::Jump(target)) => frame.pc = target,
                Ok(Next::Frame) => return Ok(()),
                Err(stop) => {
                    // The frame is gone if it returned in order to throw.
                    if let Some(frame) = self.state.thread.frames.get_mut(depth - 1) {
                        frame.pc = pc + Pc::from(matches!(stop, Stop::Loop));
                    }
                    return Err(stop);
                }
            }
            if pace == Pace::Instruction {
                self.publish(frame.pc);
                return Ok(());
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, base: usize, arg: Arg) -> Value {
        match arg {
            Arg::Reg(reg) => self.state.thread.registers[base + reg.0 as usize],
            Arg::Int(value) => Value::Int(value),
            Arg::Null => Value::NULL,
        }
    }

    /// Stores the pc in its frame, for an instruction that looks at the stack or leaves the frame.
    #[inline(always)]
    fn publish(&mut self, pc: Pc) {
        if let Some(frame) = self.state.thread.frames.last_mut() {
            frame.pc = pc;
        }
    }

    #[inline(always)]
    pub(super) fn step(&mut self, insn: &Insn, class: ClassId, base: usize, pc: Pc) -> Step<Next> {
        let program = self.program;
        let (dst, value) = match *insn {
            Insn::Move { dst, src } => (dst, self.get(base, src)),
            Insn::Number { dst, value: Number::Long(value) } => (dst, Value::Long(value)),
            Insn::Number { dst, value: Number::Float(value) } => (dst, Value::Float(value)),
            Insn::Number { dst, value: Number::Double(value) } => (dst, Value::Double(value)),
            Insn::Text { dst, ref units } => (dst, self.literal(units)?.into()),
            Insn::Mirror { dst, class: ref named } => (dst, self.mirror(program.resolve_class(class, named)?)?.into()),
            Insn::Neg { ty, dst, a } => (dst, self.negate(ty, self.get(base, a))?),
            Insn::Convert { to, dst, a, .. } => (dst, self.convert(self.get(base, a), to)?),
            Insn::Binary { op, ty, dst, a, b } => (dst, self.binary(op, ty, self.get(base, a), self.get(base, b))?),
            Insn::Compare { ty, dst, a, b, unordered } => {
                (dst, self.compare(ty, self.get(base, a), self.get(base, b), unordered)?)
            }
            Insn::If { cond, ty, a, b, unordered, target } => {
                let taken = self.test(cond, ty, self.get(base, a), self.get(base, b), unordered)?;
                return Ok(if taken { Next::Jump(target) } else { Next::Following });
            }
            Insn::Goto(target) => return Ok(Next::Jump(target)),
            Insn::Switch(key, ref switch) => return self.switch(self.get(base, key), switch).map(Next::Jump),
            Insn::Meet { looping } => {
                if self.state.rendezvous == (Rendezvous { depth: self.state.thread.frames.len(), pc: Some(pc) }) {
                    return Err(Stop::Arrived);
                }
                if looping {
                    self.housekeeping()?;
                    if self.session.mode.stops_at_loops(class) {
                        return Err(Stop::Loop);
                    }
                }
                return Ok(Next::Following);
            }
            Insn::Check(ref check) => return self.check(class, check, base).map(|()| Next::Following),
            Insn::New { dst, class: ref named } => {
                let named = program.resolve_class(class, named)?;
                if program.class(named).flags.has(Flags::ABSTRACT | Flags::INTERFACE) {
                    return Err(self.throw("java/lang/InstantiationError", Some(&program.class(named).binary_name())));
                }
                if !self.is_stubbed(class, named) {
                    self.initialised(named)?;
                }
                let object = self.allocate(named);
                if program.is_subtype(named, self.session.known.throwable) {
                    self.publish(pc);
                    self.note_construction(object);
                }
                (dst, object.into())
            }
            Insn::NewArray { dst, class: ref named, ref lengths } => {
                let lengths: SmallVec<[Value; 2]> = lengths.iter().map(|&length| self.get(base, length)).collect();
                self.publish(pc);
                self.check_lengths(&lengths)?;
                (dst, self.new_array(program.resolve_class(class, named)?, &lengths)?.into())
            }
            Insn::Length { dst, array } => {
                let array = self.reference(self.get(base, array))?;
                (dst, self.array(array)?.length)
            }
            Insn::Load { dst, array, index, .. } => {
                let array = self.reference(self.get(base, array))?;
                (dst, self.load(array, self.get(base, index))?)
            }
            Insn::Store { storage, array, index, value } => {
                let array = self.reference(self.get(base, array))?;
                let storage = if storage == Storage::Byte { self.storage(array)? } else { storage };
                let value = self.narrow(self.get(base, value), storage)?;
                return self.store(array, self.get(base, index), value).map(|()| Next::Following);
            }
            Insn::GetField { dst, object, ref field } => {
                let slot = program.resolve_field(class, field)?.1 as usize;
                let object = self.reference(self.get(base, object))?;
                match self.slot(object, slot)? {
                    Value::Text(text) => (dst, models::reveal_text(self, object, slot, text)?),
                    value => (dst, value),
                }
            }
            Insn::PutField { object, value, ref field } => {
                let slot = program.resolve_field(class, field)?.1 as usize;
                let object = self.reference(self.get(base, object))?;
                let value = self.narrow(self.get(base, value), field.storage)?;
                return self.set_slot(object, slot, value).map(|()| Next::Following);
            }
            Insn::GetStatic { dst, ref field } => {
                let (id, slot) = program.resolve_field(class, field)?;
                let statics = self.initialised(id.class)?;
                (dst, self.slot(statics, slot as usize)?)
            }
            Insn::PutStatic { value, ref field } => {
                let (id, slot) = program.resolve_field(class, field)?;
                let (statics, value) =
                    (self.initialised(id.class)?, self.narrow(self.get(base, value), field.storage)?);
                return self.set_slot(statics, slot as usize, value).map(|()| Next::Following);
            }
            Insn::InstanceOf { dst, object, class: ref named } => match self.get(base, object) {
                Value::Ref(id) if id.is_null() => (dst, false.into()),
                Value::Ref(id) => {
                    (dst, program.is_subtype(self.class_of(id)?, program.resolve_class(class, named)?).into())
                }
                guarded => {
                    let is_instance = self.is_instance(guarded, program.resolve_class(class, named)?, false)?;
                    (dst, self.value(is_instance))
                }
            },
            Insn::Monitor { enter, object } => {
                return self.monitor(enter, self.get(base, object)).map(|()| Next::Following);
            }
            Insn::Invoke(ref call) => {
                self.publish(pc);
                return self.invoke(class, call, base);
            }
            Insn::Return(result) => {
                self.publish(pc);
                return self.leave(result.map_or(Value::Unset, |result| self.get(base, result))).map(|()| Next::Frame);
            }
            Insn::Throw(throwable) => {
                let throwable = self.reference(self.get(base, throwable))?;
                self.publish(pc);
                return self.throw_from(class, throwable).map(|()| Next::Frame);
            }
            Insn::Unsupported(what) => return Err(Stop::unsupported(what)),
        };
        self.state.thread.registers[base + dst.0 as usize] = value;
        Ok(Next::Following)
    }

    fn switch(&mut self, key: Value, switch: &Switch) -> Step<Pc> {
        if let Value::Int(key) = key {
            return Ok(switch.target(key));
        }
        // One branch for each target, however many keys lead to it.
        let mut cases = switch.cases.clone();
        cases.sort_by_key(|case| case.1);
        for group in cases.chunk_by(|a, b| a.1 == b.1) {
            let tests = group.iter().map(|case| self.comparison(Cond::Eq, Ty::Int, key, Value::Int(case.0), false));
            let tests = tests.collect::<Step<Vec<_>>>()?;
            let any = self.terms.any(&tests);
            if self.decide(any)? {
                return Ok(group[0].1);
            }
        }
        Ok(switch.default)
    }

    /// Records a monitor for `wait`, `notify` and `holdsLock`. Waiting for it is up to `threads/`.
    fn monitor(&mut self, enter: bool, object: Value) -> Step<()> {
        let object = Value::Ref(self.reference(object)?);
        if enter {
            self.state.thread.monitors.push(object);
        } else {
            let held = self.state.thread.monitors.iter().rposition(|&held| held == object);
            self.state.thread.monitors.remove(held.ok_or_else(|| Stop::unsupported("unbalanced monitors"))?);
        }
        Ok(())
    }
}
