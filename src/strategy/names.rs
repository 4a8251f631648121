//! Names for inputs, taken from where the program puts them.

use crate::program::Program;
use crate::program::ir::{Arg, Insn, Pc};
use crate::term::Term;
use crate::vm::{Machine, Read, Site, State, Value};

const LONGEST_CONDITION: usize = 160;
/// How many instructions after a call its result is followed.
const REACH: Pc = 6;
/// Conditions name only the most recent inputs, so that describing one takes bounded time.
const RECENT: usize = 64;

/// The variable, field or parameter that receives the input, or else the call that reads it.
pub fn of_input(program: &Program, read: &Read) -> String {
    read.site.and_then(|site| at_site(program, site)).unwrap_or_else(|| "input".into())
}

fn at_site(program: &Program, site: Site) -> Option<String> {
    let code = program.code(program.method(site.method)).ok()?;
    let Insn::Invoke(call) = &code.insns[site.pc as usize] else { return None };
    let variable = |pc, reg| code.variable(pc, reg).map(|variable| variable.name.clone());
    let receiver = || {
        let mut reg = call.dst?;
        for (insn, pc) in code.insns[site.pc as usize..].iter().zip(site.pc..site.pc + REACH) {
            let holds = |arg: &Arg| *arg == Arg::Reg(reg);
            match insn {
                Insn::Move { dst, src } if holds(src) => reg = *dst,
                Insn::PutField { value, field, .. } | Insn::PutStatic { value, field } if holds(value) => {
                    return Some(field.name.clone());
                }
                Insn::Store { array: Arg::Reg(array), value, .. } if holds(value) => {
                    return Some(format!("{}[]", variable(pc, *array)?));
                }
                Insn::Invoke(next) if pc > site.pc && next.args.iter().any(holds) => {
                    let callee = program.resolve_call(site.method.class, next).ok().filter(|id| id.class.is_user())?;
                    let callee = program.code(program.method(callee)).ok()?;
                    let parameter = callee.parameters[next.args.iter().position(holds)?];
                    return Some(callee.variable(0, parameter)?.name.clone());
                }
                _ if pc > site.pc && (insn.dst() == Some(reg) || !insn.falls_through()) => return None,
                _ => {}
            }
            if let Some(name) = variable(pc + 1, reg) {
                return Some(name);
            }
        }
        None
    };
    receiver().or_else(|| Some(format!("{}()", call.name)))
}

/// A condition in Java syntax.
pub fn describe(machine: &Machine, state: &State, condition: Term) -> String {
    let name = |id: u32| {
        let is_it = |read: &&Read| match read.value {
            Value::Sym(term) | Value::Text(term) => machine.terms.variables(&[term]).iter().any(|var| var.id == id),
            _ => false,
        };
        let read = state.inputs.iter().rev().take(RECENT).find(is_it);
        read.map_or_else(|| format!("value{id}"), |read| of_input(&machine.program, read))
    };
    machine.terms.display(condition, &name, LONGEST_CONDITION)
}
