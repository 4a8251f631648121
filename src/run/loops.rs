//! Which entries may not end, and so are also checked for termination. It only chooses jobs, and proves nothing.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::ir::{Arg, BinaryOp, Code, Cond, Insn, Pc, Ty};
use crate::program::{Flags, Method, MethodId, Program};

pub struct Loops<'p> {
    program: &'p Program,
    /// For each method, whether it has a loop that is not plainly counted, and the program's methods that it calls.
    known: FxHashMap<MethodId, (bool, Vec<MethodId>)>,
}

impl<'p> Loops<'p> {
    pub fn of(program: &'p Program) -> Self {
        Self { program, known: FxHashMap::default() }
    }

    /// Whether the entry, or a helper that is no entry itself, has such a loop or recurses.
    pub fn includes(&mut self, entry: &Method) -> bool {
        self.prints_own_objects(entry) || self.search(entry.id, &mut Vec::new(), &mut FxHashSet::default())
    }

    /// Objects that name each other recurse through the JDK.
    fn prints_own_objects(&self, method: &Method) -> bool {
        let is_own = |name: &str| {
            self.program
                .load(name)
                .is_ok_and(|class| class.is_user() && !self.program.class(class).flags.has(Flags::ENUM))
        };
        let reads_own = |insn: &Insn| matches!(insn, Insn::GetField { field, .. } if is_own(crate::program::descriptor::class_name(&field.descriptor)));
        matches!(&*method.name, "toString" | "hashCode")
            && self.program.code(method).is_ok_and(|code| code.insns.iter().any(reads_own))
    }

    fn search(&mut self, method: MethodId, stack: &mut Vec<MethodId>, seen: &mut FxHashSet<MethodId>) -> bool {
        let is_other_entry = !stack.is_empty() && self.program.method(method).flags.has(Flags::PUBLIC);
        if stack.contains(&method) || is_other_entry || !seen.insert(method) {
            return stack.contains(&method);
        }
        let program = self.program;
        let (loops, callees) =
            self.known.entry(method).or_insert_with(|| scan(program, program.method(method))).clone();
        stack.push(method);
        let found = loops || callees.into_iter().any(|callee| self.search(callee, stack, seen));
        stack.pop();
        found
    }
}

fn scan(program: &Program, method: &Method) -> (bool, Vec<MethodId>) {
    let Some(code) = method.has_code().then(|| program.code(method).ok()).flatten() else { return (false, Vec::new()) };
    let callee = |insn: &Insn| match insn {
        Insn::Invoke(call) if !call.is_dynamic() => program.resolve_call(method.id.class, call).ok(),
        _ => None,
    };
    let is_own = |callee: &MethodId| callee.class.is_user() && !program.is_library(program.class(callee.class));
    (
        code.flow().loops.iter().any(|body| !is_plain(code, body)),
        code.insns.iter().filter_map(callee).filter(is_own).collect(),
    )
}

/// Whether a loop begins by asking an iterator, or by comparing with a bound an int that it only steps towards that by one.
fn is_plain(code: &Code, body: &Range<Pc>) -> bool {
    let insns = &code.insns[body.start as usize..body.end as usize];
    let mut head = insns.iter().take_while(|insn| !matches!(insn, Insn::If { .. }));
    let is_iterating =
        head.any(|insn| matches!(insn, Insn::Invoke(call) if matches!(&*call.name, "hasNext" | "hasMoreElements")));
    let calls_next = insns.iter().any(|insn| matches!(insn, Insn::Invoke(call) if call.name.starts_with("next")));
    let (counter, step) = match insns.iter().find(|insn| matches!(insn, Insn::If { .. })) {
        Some(&Insn::If { ty: Ty::Int, a: Arg::Reg(counter), cond, b, target, .. })
            if !body.contains(&target) && !is_iterating =>
        {
            match cond {
                Cond::Ge => (counter, 1),
                Cond::Le => (counter, -1),
                Cond::Lt if matches!(b, Arg::Int(_)) => (counter, -1),
                Cond::Gt if matches!(b, Arg::Int(_)) => (counter, 1),
                _ => return false,
            }
        }
        _ => return is_iterating && calls_next,
    };
    let mut writes = insns.iter().enumerate().filter(|(_, insn)| insn.dst() == Some(counter)).peekable();
    let steps = |insn: &Insn| matches!(*insn, Insn::Binary { op: BinaryOp::Add, a, b: Arg::Int(by), .. } if a == Arg::Reg(counter) && by == step);
    // The last thing that each round does is to step.
    writes.clone().any(|(at, _)| at + 2 == insns.len()) && writes.all(|(_, insn)| steps(insn))
}
