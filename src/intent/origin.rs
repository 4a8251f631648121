//! Where an exception comes from.

use crate::job::Location;
use crate::program::ir::{Insn, Pc};
use crate::program::{ClassId, Program, Site};

#[derive(Clone)]
pub struct Origin {
    pub class: ClassId,
    /// Whether a `new` in the innermost frame made it. Otherwise the JVM, a model or a summary raised it there.
    pub is_constructed: bool,
    /// Innermost first, hidden frames too.
    pub stack: Vec<Site>,
    /// What its cause may be.
    pub causes: Vec<Origin>,
}

impl Origin {
    /// Chains of causes are followed this far, which also ends circular ones.
    pub const LONGEST_CHAIN: usize = 8;

    /// The fields of the JDK that hold a cause; the second is that of an `InvocationTargetException`.
    pub const CAUSE_FIELDS: [&str; 2] = ["cause", "target"];

    /// Whether the JDK made it for reasons of its own. Any other `AssertionError` is the program's, whoever throws it.
    pub fn is_jdks(&self) -> bool {
        self.is_constructed && self.stack.first().is_some_and(|site| !site.method.class.is_user())
    }

    /// From what a real JVM reports. A trace has only lines, so a line that constructs the class is taken to have.
    pub fn of_trace(program: &Program, exception: &str, trace: &[Location]) -> Option<Self> {
        let class = program.load(&exception.replace('.', "/")).ok()?;
        let constructs = |site: &Site| {
            let is_constructor =
                |class_name: &str, name: &str| name == "<init>" && class_name == program.class(class).name;
            matches!(program.instruction(*site), Some(Insn::Invoke(call)) if is_constructor(&call.class, &call.name))
        };
        let mut stack: Vec<Site> = Vec::new();
        for at in trace {
            let calls = |site: &Site| match (program.instruction(*site), stack.last()) {
                (Some(Insn::Invoke(call)), Some(callee)) => call.name == program.method(callee.method).name,
                _ => constructs(site),
            };
            let sites = sites_at(program, at);
            stack.extend(sites.iter().copied().find(calls).or(sites.first().copied()));
        }
        Some(Self { class, is_constructed: stack.first().is_some_and(constructs), stack, causes: Vec::new() })
    }
}

/// The instructions of a line; for a native method, its start.
fn sites_at(program: &Program, at: &Location) -> Vec<Site> {
    let Ok(class) = program.load(&at.class.replace('.', "/")) else { return Vec::new() };
    let mut sites = Vec::new();
    for method in program.class(class).methods.iter().filter(|method| method.name == at.method) {
        let pcs: Vec<Pc> = match program.code(method) {
            Ok(code) => (0..code.insns.len() as Pc).filter(|&pc| code.line(pc) == at.line).collect(),
            Err(_) => vec![0],
        };
        sites.extend(pcs.into_iter().map(|pc| Site { method: method.id, pc }));
    }
    sites
}
