//! Classes whose initialisation no program can observe, so that a proof may do it first of all.
//!
//! Otherwise the first round of a loop differs in shape from the rest, and a recursive call has no summary.

use crate::program::ir::Insn;
use crate::program::{ClassId, Program};
use crate::strategy::Context;
use crate::vm::{Init, Mode, Rendezvous, State, Stop};

const FUEL: u64 = 100_000;

/// The inert classes that were initialised between two states.
pub fn begun(program: &Program, before: &State, after: &State) -> Vec<ClassId> {
    let is_new = |&class: &ClassId| before.init(class) == Init::NotBegun && after.init(class) != Init::NotBegun;
    let all = (0..after.classes.len() as u32).map(ClassId);
    let mut begun: Vec<_> = all.filter(is_new).filter(|&class| is_inert(program, class)).collect();
    // The ids of the JDK's classes depend on what earlier jobs loaded.
    begun.sort_by_key(|&class| &program.class(class).name);
    begun
}

/// Whether its initialiser and those before it touch only their own fields and new arrays.
fn is_inert(program: &Program, class: ClassId) -> bool {
    let is_private = |insn: &Insn| match insn {
        Insn::GetStatic { field, .. } | Insn::PutStatic { field, .. } => {
            program.resolve_field(class, field).is_ok_and(|(id, _)| id.class == class)
        }
        Insn::Invoke(call) => program
            .resolve_call(class, call)
            .is_ok_and(|callee| program.describe(callee) == "java.lang.Class.desiredAssertionStatus"),
        Insn::New { .. } | Insn::GetField { .. } | Insn::PutField { .. } | Insn::Monitor { .. } => false,
        _ => true,
    };
    let own = program.class(class).initialiser().map(|initialiser| program.code(initialiser));
    own.is_none_or(|code| code.is_ok_and(|code| code.insns.iter().all(is_private)))
        && program.initialised_before(class).into_iter().all(|parent| is_inert(program, parent))
}

/// Initialises a class in the state before the entry. False if that fails, and the state is then of no use.
pub fn initialise(cx: &mut Context, state: &mut State, class: ClassId) -> bool {
    let depth = state.thread.frames.len() + 1;
    match cx.machine.vm(state).initialised(class) {
        Ok(_) => true,
        Err(Stop::Redirected) => {
            state.rendezvous = Rendezvous { depth, pc: None };
            let stop = cx.machine.run(state, &mut Mode::default(), FUEL);
            state.rendezvous = Rendezvous::default();
            matches!(stop, Stop::Arrived) && state.init(class) != Init::Failed
        }
        Err(_) => false,
    }
}
