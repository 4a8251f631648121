//! Where the references that one method's instructions use may come from.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use crate::program::ir::{Arg, Check, Code, Cond, Insn, Pc, Reg, Ty};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Source {
    Null,
    /// The receiver, if there is one, has index zero.
    Parameter(usize),
    /// The result of an instruction.
    Made(Pc),
    Caught,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub source: Source,
    /// Whether it has passed a test for null on the way.
    pub tested: bool,
}

type Operands = SmallVec<[Operand; 2]>;
type Registers = Rc<Vec<Operands>>;

const NULL: [Operand; 1] = [Operand { source: Source::Null, tested: false }];

pub struct Sources {
    operands: BTreeMap<(Pc, Reg), Operands>,
}

impl Sources {
    pub fn of(code: &Code) -> Self {
        let mut first = vec![Operands::new(); code.registers as usize];
        for (index, register) in code.parameters.iter().enumerate() {
            first[register.0 as usize] = only(Source::Parameter(index));
        }
        let mut before: Vec<Option<Registers>> = vec![None; code.insns.len()];
        before[0] = Some(Rc::new(first));
        let mut pending = BTreeSet::from([0]);
        while let Some(pc) = pending.pop_first() {
            let Some(registers) = before[pc as usize].clone() else { continue };
            for (next, after) in successors(code, pc, &registers) {
                if merge(&mut before[next as usize], after) {
                    pending.insert(next);
                }
            }
        }
        let mut operands = BTreeMap::new();
        for ((insn, registers), pc) in code.insns.iter().zip(&before).zip(0..) {
            let Some(registers) = registers else { continue };
            insn.for_each_use(|register| drop(operands.insert((pc, register), registers[register.0 as usize].clone())));
        }
        Self { operands }
    }

    pub fn at(&self, pc: Pc, operand: Arg) -> &[Operand] {
        match operand {
            Arg::Reg(register) => self.operands.get(&(pc, register)).map_or(&[], |operands| operands),
            Arg::Null => &NULL,
            Arg::Int(_) => &[],
        }
    }

    pub fn may_be(&self, pc: Pc, operand: Arg, source: Source) -> bool {
        self.at(pc, operand).iter().any(|operand| operand.source == source)
    }

    pub fn must_be(&self, pc: Pc, operand: Arg, source: Source) -> bool {
        matches!(self.at(pc, operand), [only] if only.source == source)
    }

    /// The instructions that may use a value, each with the operand that holds it.
    pub fn uses(&self, source: Source) -> impl Iterator<Item = (Pc, Arg)> {
        let holding = self.operands.iter().filter(move |entry| entry.1.iter().any(|operand| operand.source == source));
        holding.map(|(&(pc, register), _)| (pc, Arg::Reg(register)))
    }
}

fn only(source: Source) -> Operands {
    smallvec![Operand { source, tested: false }]
}

fn with(registers: &Registers, register: Reg, operands: Operands) -> Registers {
    let mut changed = registers.clone();
    Rc::make_mut(&mut changed)[register.0 as usize] = operands;
    changed
}

fn tested(registers: &Registers, register: Reg) -> Registers {
    let possible = registers[register.0 as usize].iter().filter(|operand| operand.source != Source::Null);
    with(registers, register, possible.map(|operand| Operand { tested: true, ..*operand }).collect())
}

fn successors(code: &Code, pc: Pc, registers: &Registers) -> Vec<(Pc, Registers)> {
    let insn = &code.insns[pc as usize];
    let after = match (insn, insn.dst()) {
        (&Insn::Move { src: Arg::Reg(source), dst }, _) => with(registers, dst, registers[source.0 as usize].clone()),
        (&Insn::Move { src: Arg::Null, dst }, _) => with(registers, dst, only(Source::Null)),
        (&Insn::Check(Check::Null(Arg::Reg(checked))), _) => tested(registers, checked),
        (_, Some(dst)) => with(registers, dst, only(Source::Made(pc))),
        (_, None) => registers.clone(),
    };
    let mut next = match *insn {
        Insn::If { cond, ty: Ty::Ref, a: Arg::Reg(compared), b: Arg::Null, target, .. } => {
            let (if_null, otherwise) = if cond == Cond::Eq { (target, pc + 1) } else { (pc + 1, target) };
            vec![(otherwise, tested(&after, compared)), (if_null, after)]
        }
        _ => code.successors(pc).map(|next| (next, after.clone())).collect(),
    };
    let handlers = code.handlers_at(pc);
    next.extend(handlers.map(|handler| (handler.target, with(registers, handler.dst, only(Source::Caught)))));
    next
}

/// False if `known` covers `new` already.
fn merge(known: &mut Option<Registers>, new: Registers) -> bool {
    let Some(known) = known else {
        *known = Some(new);
        return true;
    };
    let mut grew = false;
    for (register, operand) in new.iter().enumerate().flat_map(|(index, all)| all.iter().map(move |one| (index, one))) {
        match known[register].iter().position(|old| old.source == operand.source) {
            Some(index) if operand.tested || !known[register][index].tested => continue,
            Some(index) => Rc::make_mut(known)[register][index].tested = false,
            None => Rc::make_mut(known)[register].push(*operand),
        }
        grew = true;
    }
    grew
}
