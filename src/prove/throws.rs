//! A proof of `valid-assert` that needs no values: no method that may run has a `throw` of an `AssertionError`.
//!
//! The JDK is not looked into. It may call any instance method of an object that the program makes, and `values`
//! of an enum that it has the class of. Its ways to reach other code by name end the proof.

use rustc_hash::FxHashSet;

use crate::program::descriptor;
use crate::program::ir::{Arg, Check, Code, Insn, Pc, Reg};
use crate::program::{ClassId, Flags, Method, MethodId, Program};

/// The packages that the program may call, without their subpackages.
const PACKAGES: &str = "cupper org/sosy_lab/sv_benchmarks java/lang java/io java/math java/nio java/nio/charset \
    java/text java/time java/util java/util/concurrent java/util/concurrent/atomic java/util/concurrent/locks \
    java/util/function java/util/regex java/util/stream java/util/zip javax/crypto/spec";
/// Classes that it may call in other packages.
const CLASSES: &str = "java/lang/reflect/Array java/security/MessageDigest java/security/SecureRandom javax/crypto/Mac";
/// The beginnings of the names of methods in those packages that load or run code by its name.
const BY_NAME: &str = "java.lang.Class.forName java.lang.Class.newInstance java.lang.Class.getEnumConstants \
    java.lang.ClassLoader. java.lang.Module java.lang.Runtime.load java.lang.System.load java.lang.System.getLogger \
    java.io.ObjectInput java.io.ObjectStream java.util.ResourceBundle java.util.ServiceLoader";
/// The methods of `Class` that return another class, whose static methods the JDK could then call as an enum's.
const TO_OTHER_CLASSES: &str = "getClasses getDeclaredClasses getDeclaringClass getEnclosingClass getNestHost \
    getNestMembers getPermittedSubclasses";

struct Search<'p> {
    program: &'p Program,
    error: ClassId,
    seen: FxHashSet<MethodId>,
    pending: Vec<MethodId>,
}

pub fn never_asserts(program: &Program, entry: MethodId) -> bool {
    let run = || {
        let error = program.load("java/lang/AssertionError").ok()?;
        let mut search = Search { program, error, seen: FxHashSet::from_iter([entry]), pending: vec![entry] };
        while let Some(method) = search.pending.pop() {
            search.scan(program.method(method))?;
        }
        Some(())
    };
    run().is_some()
}

impl Search<'_> {
    /// Adds the chosen methods of a class and of all its supertypes, and their initialisers.
    fn reach(&mut self, class: ClassId, chosen: fn(&Method) -> bool) {
        let class = self.program.class(class);
        if let crate::program::Shape::Array { element, .. } = class.shape {
            return self.reach(element, chosen);
        }
        if class.id.is_user() {
            // The JDK calls `values` of an enum that it has a constant of.
            let is_wanted = |it: &&Method| chosen(it) || it.name == "<clinit>" || class.flags.has(Flags::ENUM);
            class.methods.iter().filter(is_wanted).for_each(|method| self.add(method.id));
            class.superclass.iter().chain(&class.interfaces).for_each(|&parent| self.reach(parent, chosen));
        }
    }

    fn add(&mut self, method: MethodId) {
        self.pending.extend(self.seen.insert(method).then_some(method));
    }

    fn scan(&mut self, method: &Method) -> Option<()> {
        let (program, from) = (self.program, method.id.class);
        if method.flags.has(Flags::ABSTRACT) {
            return Some(());
        }
        let code = method.has_code().then(|| program.code(method))?.ok()?;
        for (insn, pc) in code.insns.iter().zip(0..) {
            match insn {
                Insn::New { class, .. } => self.reach(program.resolve_class(from, class).ok()?, |it| !it.is_static()),
                Insn::Mirror { class, .. } | Insn::NewArray { class, .. } => {
                    let class = program.resolve_class(from, class).ok()?;
                    self.reach(class, |method| method.name == "values");
                }
                Insn::InstanceOf { class, .. } | Insn::Check(Check::Cast(_, class)) => {
                    program.resolve_class(from, class).ok()?;
                }
                Insn::GetField { field, .. }
                | Insn::PutField { field, .. }
                | Insn::GetStatic { field, .. }
                | Insn::PutStatic { field, .. } => {
                    self.reach(program.resolve_field(from, field).ok()?.0.class, |_| false)
                }
                Insn::Invoke(call) => self.call(program.resolve_call(from, call).ok()?)?,
                Insn::Throw(Arg::Reg(thrown)) => self.is_harmless(from, code, pc, *thrown)?,
                Insn::Unsupported(_) => return None,
                _ => {}
            }
        }
        Some(())
    }

    fn call(&mut self, callee: MethodId) -> Option<()> {
        if callee.class.is_user() {
            self.reach(callee.class, |_| false);
            self.add(callee);
            return Some(());
        }
        let (class, name) = (self.program.class(callee.class), self.program.describe(callee));
        let lists = |list: &str, name: &str| list.split(' ').any(|listed| listed == name);
        let by_name = BY_NAME.split(' ').any(|start| name.starts_with(start))
            || class.name == "java/lang/Class" && lists(TO_OTHER_CLASSES, &self.program.method(callee).name);
        (!by_name && (lists(PACKAGES, class.package()) || lists(CLASSES, &class.name))).then_some(())
    }

    /// Whether every value that a register may have before an instruction comes with a type that rules the error out.
    fn is_harmless(&self, from: ClassId, code: &Code, pc: Pc, register: Reg) -> Option<()> {
        let program = self.program;
        let excludes = |class| {
            let related = program.is_subtype(class, self.error) || program.is_subtype(self.error, class);
            (!related && !program.class(class).is_interface()).then_some(())
        };
        let mut sources = vec![Vec::new(); code.insns.len()];
        for source in 0..code.insns.len() as Pc {
            code.successors(source).for_each(|next| sources[next as usize].push((source, None)));
            code.handlers_at(source).for_each(|handler| sources[handler.target as usize].push((source, Some(handler))));
        }
        let (mut pending, mut seen) = (vec![(pc, register)], FxHashSet::default());
        while let Some((pc, register)) = pending.pop() {
            (pc != 0).then_some(())?;
            for &(source, handler) in sources[pc as usize].iter().filter(|_| !seen.contains(&(pc, register))) {
                match (handler, &code.insns[source as usize]) {
                    (Some(handler), _) if handler.dst == register => {
                        excludes(program.resolve_class(from, handler.class.as_ref()?).ok()?)?;
                    }
                    (_, insn) if handler.is_some() || insn.dst() != Some(register) => pending.push((source, register)),
                    (_, Insn::Move { src: Arg::Reg(moved), .. }) => pending.push((source, *moved)),
                    (_, Insn::New { class, .. }) => excludes(program.resolve_class(from, class).ok()?)?,
                    (_, Insn::Invoke(call)) => {
                        let result = descriptor::class_name(call.descriptor.rsplit(')').next()?);
                        excludes(program.load_from(from, result).ok()?)?;
                    }
                    _ => return None,
                }
            }
            seen.insert((pc, register));
        }
        Some(())
    }
}
