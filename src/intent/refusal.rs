//! Tells a value that the entry only passes on, for which its caller is to blame, from one that it computes.

use rustc_hash::FxHashSet;

use crate::program::ir::{Arg, Code, Insn, Pc, Reg};
use crate::program::{Program, Site};

/// Whether the check before `refusal` tests an argument that the method of `call` has computed for it.
pub fn tests_computed_value(program: &Program, call: Site, refusal: Site) -> bool {
    let code = |site: Site| program.code(program.method(site.method));
    let (Ok(caller), Ok(callee), Some(Insn::Invoke(invoke))) = (code(call), code(refusal), program.instruction(call))
    else {
        return false;
    };
    let computes = |insn: &Insn| match insn {
        Insn::Binary { .. } | Insn::Neg { .. } | Insn::Convert { .. } => true,
        // Such as `indexOf`. The program's own getters pass a value on.
        Insn::Invoke(inner) => {
            inner.descriptor.ends_with(['I', 'J'])
                && program.resolve_call(call.method.class, inner).is_ok_and(|it| !it.class.is_user())
        }
        _ => false,
    };
    let tested = tested_parameters(callee, refusal.pc);
    callee.parameters.iter().zip(&invoke.args).any(|(parameter, argument)| match *argument {
        Arg::Reg(register) if tested.contains(parameter) => {
            let sources = sources(caller, vec![(call.pc, register)], |insn| matches!(insn, Insn::Move { .. }));
            sources.parameters.is_empty() && sources.instructions.into_iter().any(computes)
        }
        _ => false,
    })
}

/// The parameters that the last condition before `pc` reads, or that a call there passes to a checking method.
fn tested_parameters(code: &Code, pc: Pc) -> FxHashSet<Reg> {
    let is_test = |at: &Pc| matches!(code.insns[*at as usize], Insn::If { .. });
    let is_call = matches!(&code.insns[pc as usize], Insn::Invoke(call) if call.name != "<init>");
    let line = if is_call { Some(code.line(pc)) } else { (0..pc).rfind(is_test).map(|at| code.line(at)) };
    let mut uses = Vec::new();
    for at in (0..pc).filter(|at| is_test(at) && Some(code.line(*at)) == line).chain(is_call.then_some(pc)) {
        code.insns[at as usize].for_each_use(|register| uses.push((at, register)));
    }
    sources(code, uses, |_| true).parameters
}

#[derive(Default)]
struct Sources<'a> {
    parameters: FxHashSet<Reg>,
    instructions: Vec<&'a Insn>,
}

/// Where the values of registers before instructions come from, looking through the instructions that `passes` accepts.
fn sources(code: &Code, mut pending: Vec<(Pc, Reg)>, passes: fn(&Insn) -> bool) -> Sources<'_> {
    let mut predecessors = vec![Vec::new(); code.insns.len()];
    for pc in 0..code.insns.len() as Pc {
        code.successors(pc).for_each(|next| predecessors[next as usize].push(pc));
    }
    let (mut found, mut seen) = (Sources::default(), FxHashSet::default());
    while let Some((pc, register)) = pending.pop() {
        if !seen.insert((pc, register)) {
            continue;
        }
        found.parameters.extend((pc == 0).then_some(register));
        for &before in &predecessors[pc as usize] {
            match &code.insns[before as usize] {
                insn if insn.dst() != Some(register) => pending.push((before, register)),
                insn if passes(insn) => insn.for_each_use(|used| pending.push((before, used))),
                insn => found.instructions.push(insn),
            }
        }
    }
    found
}
