//! Whether a parameterised test takes its expected result as a parameter. Other values of that would only be wrong.

use crate::program::ir::{Arg, Call, Code, Insn, Pc, Reg};
use crate::program::{Method, Program};

const NAMES: [&str; 4] = ["expect", "want", "result", "output"];
/// The beginnings of the names of methods that compare a result with what they are given.
const COMPARING: [&str; 10] = [
    "assert",
    "isEqualTo",
    "isSameAs",
    "isCloseTo",
    "isInstanceOf",
    "hasSize",
    "hasMessage",
    "contains",
    "equalTo",
    "is",
];
/// The packages of JUnit, AssertJ, Hamcrest and Truth.
const LIBRARIES: [&str; 5] = ["org/junit/", "junit/", "org/assertj/", "org/hamcrest/", "com/google/common/truth/"];

pub fn is_a_parameter(program: &Program, test: &Method) -> bool {
    let Ok(code) = program.code(test) else { return false };
    code.parameters.iter().skip(1).any(|&parameter| {
        let name = code.variable(0, parameter).map(|variable| variable.name.to_lowercase()).unwrap_or_default();
        NAMES.iter().any(|start| name.starts_with(start)) || is_only_compared(code, parameter, 0) == Some(true)
    })
}

/// `None` if the value that a register holds at `from` is never used.
fn is_only_compared(code: &Code, register: Reg, from: Pc) -> Option<bool> {
    let mut answer = None;
    for (insn, pc) in code.insns.iter().zip(0..).skip(from as usize) {
        let mut is_used = false;
        insn.for_each_use(|used| is_used |= used == register);
        let this_use = match insn {
            _ if !is_used => None,
            Insn::Check(_) => None,
            Insn::Move { dst, .. } | Insn::Convert { dst, .. } => is_only_compared(code, *dst, pc + 1),
            Insn::Invoke(call) if is_conversion(call) => call.dst.and_then(|dst| is_only_compared(code, dst, pc + 1)),
            Insn::Invoke(call) => Some(compares(call, Arg::Reg(register))),
            _ => Some(false),
        };
        answer = this_use.map(|is_compared| is_compared && answer != Some(false)).or(answer);
        if insn.dst() == Some(register) {
            break;
        }
    }
    answer
}

fn is_conversion(call: &Call) -> bool {
    let is_boxing = call.name == "valueOf" || call.name.ends_with("Value");
    call.class.starts_with("java/lang/") && is_boxing || call.class.starts_with("java/math/") && call.name == "<init>"
}

fn compares(call: &Call, value: Arg) -> bool {
    let is_subject = call.name == "assertThat" && call.args.first() == Some(&value);
    let is_library = LIBRARIES.iter().any(|package| call.class.starts_with(package));
    is_library && !is_subject && COMPARING.iter().any(|start| call.name.starts_with(start))
}
