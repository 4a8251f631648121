//! A second reading of a method's IR, for the interpreter's fast path.
//!
//! There is one [`Op`] for each instruction, so both have the same pcs. An op that stands for several instructions
//! leaves theirs in place, for whoever goes through them one by one.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::descriptor::Storage;
use super::ir::{Arg, BinaryOp, Check, Code, Cond, Insn, Pc, Reg, Ty};

/// The commonest instructions, with the kinds of their operands decided and their checks joined to them.
#[derive(Clone, Copy, Debug)]
pub enum Op {
    Move {
        dst: Reg,
        src: Reg,
    },
    Int {
        dst: Reg,
        value: i32,
    },
    AddConstant {
        dst: Reg,
        a: Reg,
        b: i32,
    },
    Binary {
        op: BinaryOp,
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    BinaryConstant {
        op: BinaryOp,
        dst: Reg,
        a: Reg,
        b: i32,
    },
    If {
        cond: Cond,
        a: Reg,
        b: Reg,
        target: Pc,
    },
    IfConstant {
        cond: Cond,
        a: Reg,
        b: i32,
        target: Pc,
    },
    IfNull {
        is_null: bool,
        a: Reg,
        target: Pc,
    },
    Goto(Pc),
    Meet {
        looping: bool,
    },
    /// A null check, and then an instruction that is left as it is.
    NotNull(Reg),
    /// These three follow a null check, and the last two a check of the bounds as well.
    GetField {
        dst: Reg,
        object: Reg,
    },
    Load {
        dst: Reg,
        array: Reg,
        index: Reg,
    },
    StoreInt {
        array: Reg,
        index: Reg,
        value: Reg,
    },
    /// A call or a return.
    Transfer,
    Other,
}

#[derive(Debug)]
pub struct Fused {
    pub ops: Box<[Op]>,
    /// Tells most methods apart, and unlike an id is the same in every job.
    pub salt: u32,
}

impl Fused {
    pub(super) fn of(code: &Code) -> Self {
        let mut hasher = FxHasher::default();
        (code.insns.len(), code.registers, &code.lines).hash(&mut hasher);
        Self { ops: (0..code.insns.len()).map(|pc| op(&code.insns[pc..])).collect(), salt: hasher.finish() as u32 }
    }
}

fn op(insns: &[Insn]) -> Op {
    use Arg::{Int, Null, Reg};
    match insns[0] {
        Insn::Move { dst, src: Reg(src) } => Op::Move { dst, src },
        Insn::Move { dst, src: Int(value) } => Op::Int { dst, value },
        Insn::Binary { op, ty: Ty::Int, dst, a: Reg(a), b } => match (op, b) {
            (BinaryOp::Add, Int(b)) => Op::AddConstant { dst, a, b },
            (BinaryOp::Sub, Int(b)) => Op::AddConstant { dst, a, b: b.wrapping_neg() },
            (_, Int(b)) => Op::BinaryConstant { op, dst, a, b },
            (_, Reg(b)) => Op::Binary { op, dst, a, b },
            (_, Null) => Op::Other,
        },
        Insn::If { cond, ty: Ty::Int, a: Reg(a), b: Reg(b), target, .. } => Op::If { cond, a, b, target },
        Insn::If { cond, ty: Ty::Int, a: Reg(a), b: Int(b), target, .. } => Op::IfConstant { cond, a, b, target },
        Insn::If { cond, ty: Ty::Ref, a: Reg(a), b: Null, target, .. } => {
            Op::IfNull { is_null: cond == Cond::Eq, a, target }
        }
        Insn::Goto(target) => Op::Goto(target),
        Insn::Meet { looping } => Op::Meet { looping },
        Insn::Check(Check::Null(Reg(checked))) => access(checked, &insns[1..]).unwrap_or(Op::NotNull(checked)),
        Insn::Invoke(_) | Insn::Return(_) => Op::Transfer,
        _ => Op::Other,
    }
}

/// The op for a null check of `checked` together with the access that follows it.
fn access(checked: Reg, following: &[Insn]) -> Option<Op> {
    let holder = Arg::Reg(checked);
    match *following {
        [Insn::GetField { dst, object, .. }, ..] if object == holder => Some(Op::GetField { dst, object: checked }),
        [Insn::Check(Check::Bounds { array, index: at @ Arg::Reg(index) }), ref next, ..] if array == holder => {
            match *next {
                Insn::Load { dst, array, index: used, .. } if (array, used) == (holder, at) => {
                    Some(Op::Load { dst, array: checked, index })
                }
                Insn::Store { storage: Storage::Int, array, index: used, value: Arg::Reg(value) }
                    if (array, used) == (holder, at) =>
                {
                    Some(Op::StoreInt { array: checked, index, value })
                }
                _ => None,
            }
        }
        _ => None,
    }
}
