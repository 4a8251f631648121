//! Facts about one method's control flow: live registers, loops and post-dominators.

use std::ops::Range;

use super::ir::{Code, Insn, Pc, Reg};

/// Where all the ways out of a branch meet again, leaving aside those that throw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Join {
    At(Pc),
    /// Only once the method has returned.
    Exit,
    Never,
}

#[derive(Debug)]
pub struct Flow {
    /// A row of `words` words for each instruction: the registers live on entry to it.
    live: Vec<u64>,
    words: usize,
    joins: Vec<Join>,
    /// Each loop, from its head to its last jump back; sorted by head.
    pub loops: Vec<Range<Pc>>,
}

impl Flow {
    pub(super) fn of(code: &Code) -> Self {
        let words = (code.registers as usize).div_ceil(64);
        Self { live: liveness(code, words), words, joins: post_dominators(code), loops: loops(code) }
    }

    /// Whether `reg` may be read, from `pc` on, before it is written.
    pub fn is_live(&self, pc: Pc, reg: Reg) -> bool {
        self.live[pc as usize * self.words + reg.0 as usize / 64] >> (reg.0 % 64) & 1 == 1
    }

    /// The immediate post-dominator of `pc`.
    pub fn join(&self, pc: Pc) -> Join {
        self.joins[pc as usize]
    }

    pub fn innermost_loop(&self, pc: Pc) -> Option<&Range<Pc>> {
        self.loops.iter().rfind(|range| range.contains(&pc))
    }
}

fn liveness(code: &Code, words: usize) -> Vec<u64> {
    let mut live = vec![0; code.insns.len() * words];
    let mut row = vec![0_u64; words];
    let span = |pc: Pc| pc as usize * words..(pc as usize + 1) * words;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (insn, pc) in code.insns.iter().zip(0..code.insns.len() as Pc).rev() {
            row.fill(0);
            let mut include = |next: Pc, written: Option<Reg>| {
                for (index, word) in live[span(next)].iter().enumerate() {
                    let killed = written.filter(|reg| reg.0 as usize / 64 == index).map_or(0, |reg| 1 << (reg.0 % 64));
                    row[index] |= word & !killed;
                }
            };
            code.successors(pc).for_each(|next| include(next, insn.dst()));
            if insn.may_throw() {
                code.handlers_at(pc).for_each(|handler| include(handler.target, Some(handler.dst)));
            }
            insn.for_each_use(|reg| row[reg.0 as usize / 64] |= 1 << (reg.0 % 64));
            changed |= live[span(pc)] != row;
            live[span(pc)].copy_from_slice(&row);
        }
    }
    live
}

fn loops(code: &Code) -> Vec<Range<Pc>> {
    let mut ends = std::collections::BTreeMap::new();
    for pc in 0..code.insns.len() as Pc {
        ends.extend(code.successors(pc).filter(|&head| head <= pc).map(|head| (head, pc + 1)));
    }
    ends.into_iter().map(|(head, end)| head..end).collect()
}

/// The iterative dominator algorithm of Cooper, Harvey and Kennedy, on the reversed graph.
fn post_dominators(code: &Code) -> Vec<Join> {
    const UNSEEN: usize = usize::MAX;
    let exit = code.insns.len();
    let mut sources = vec![Vec::new(); exit];
    for pc in 0..exit {
        code.successors(pc as Pc).for_each(|next| sources[next as usize].push(pc));
    }
    // Returns leave; so does the head of a loop that no return follows, which gives its body post-dominators.
    let returns = (0..exit).filter(|&pc| matches!(code.insns[pc], Insn::Return(_)));
    let heads = (0..exit).filter(|&pc| matches!(code.insns[pc], Insn::Meet { looping: true }));
    let (mut leaves, mut seen, mut order) = (vec![false; exit], vec![false; exit], Vec::new());
    for root in returns.chain(heads) {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        leaves[root] = true;
        let mut stack = vec![(root, sources[root].iter())];
        while let Some((pc, rest)) = stack.last_mut() {
            match rest.find(|&&source| !std::mem::replace(&mut seen[source], true)) {
                Some(&source) => stack.push((source, sources[source].iter())),
                None => {
                    order.push(*pc);
                    stack.pop();
                }
            }
        }
    }
    let mut rank = vec![exit; exit + 1];
    order.iter().enumerate().for_each(|(index, &pc)| rank[pc] = index);
    let mut parent = vec![UNSEEN; exit + 1];
    parent[exit] = exit;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &pc in order.iter().rev() {
            let next = code.successors(pc as Pc).map(|next| next as usize).chain(leaves[pc].then_some(exit));
            let common = next.filter(|&next| parent[next] != UNSEEN).reduce(|mut a, mut b| {
                while a != b {
                    if rank[a] < rank[b] { a = parent[a] } else { b = parent[b] }
                }
                a
            });
            let common = common.unwrap_or(UNSEEN);
            changed |= std::mem::replace(&mut parent[pc], common) != common;
        }
    }
    let join = |&parent: &usize| match parent {
        UNSEEN => Join::Never,
        parent if parent == exit => Join::Exit,
        parent => Join::At(parent as Pc),
    };
    parent[..exit].iter().map(join).collect()
}
