//! Which entries may start threads, and so are also checked for deadlocks and races.

use rustc_hash::FxHashSet;

use super::graph::Graph;
use crate::program::ir::Insn;
use crate::program::{Class, ClassId, Method, Program};

/// Whether a call of a method of the JDK may run code on another thread.
fn starts_thread(class: &str, method: &str) -> bool {
    let begins_with_any = |beginnings: &[&str]| beginnings.iter().any(|beginning| method.starts_with(beginning));
    match class {
        _ if class.starts_with("java/lang/Thread") => method.starts_with("start"),
        _ if class.starts_with("java/util/concurrent/") || class == "java/util/Timer" => {
            begins_with_any(&["execute", "fork", "invoke", "schedule", "submit"]) || method.ends_with("Async")
        }
        _ => class.starts_with("java/util/") && method.starts_with("parallel"),
    }
}

pub struct Starters<'p> {
    program: &'p Program,
    /// The classes from which one that may start a thread can be reached.
    classes: FxHashSet<ClassId>,
}

impl<'p> Starters<'p> {
    pub fn of(program: &'p Program, graph: &Graph) -> Self {
        let starts = |class: &&&Class| {
            class.file.named_members().any(|(_, it)| starts_thread(&it.class, &it.name) || it.name == "start")
        };
        Self {
            program,
            classes: graph.reaching(graph.classes.iter().filter(starts).map(|class| class.id)).into_iter().collect(),
        }
    }

    /// It follows the methods that calls name, and not those that override them.
    pub fn includes(&self, entry: &'p Method) -> bool {
        let (program, mut pending, mut seen) = (self.program, vec![entry], FxHashSet::default());
        while let Some(method) = pending.pop() {
            let is_new = self.classes.contains(&method.id.class) && seen.insert(method.id);
            for insn in is_new.then(|| program.code(method).ok()).flatten().iter().flat_map(|code| &code.insns) {
                let Insn::Invoke(call) = insn else { continue };
                match (!call.is_dynamic()).then(|| program.resolve_call(method.id.class, call).ok()).flatten() {
                    Some(callee) if callee.class.is_user() => pending.push(program.method(callee)),
                    Some(callee) if starts_thread(&program.class(callee.class).name, &call.name) => return true,
                    _ => {}
                }
            }
        }
        false
    }
}
