//! A proof of `valid-assert` that needs no values: no method that may run has a `throw` of an `AssertionError`.
//!
//! The JDK is not looked into. It can run the program's code only through an object, a class or a name that it is
//! given. On an object it may call any method that it declares itself. A class may go only to the methods listed here,
//! which at most call `values` on an enum. Whatever takes the name of some code ends the proof.

use rustc_hash::FxHashSet;

use crate::job::{Assumption, Assumptions};
use crate::program::descriptor;
use crate::program::ir::{Arg, Check, Code, Insn, Pc, Reg};
use crate::program::{ClassId, Flags, Method, MethodId, Program};

/// The packages that the program may call, without their subpackages.
const PACKAGES: &str = "cupper org/sosy_lab/sv_benchmarks java/lang java/io java/math java/nio java/nio/charset \
    java/text java/time java/util java/util/concurrent java/util/concurrent/atomic java/util/concurrent/locks \
    java/util/function java/util/regex java/util/stream java/util/zip javax/crypto/spec";
/// Classes that it may call in other packages.
const CLASSES: &str = "java/lang/reflect/Array java/security/MessageDigest java/security/SecureRandom javax/crypto/Mac";
/// The beginnings of the names of methods in those packages that find code by a name, by a system property, or by
/// looking into a class, its package or its module.
const FINDING_CODE: &str = "java.lang.ClassLoader. java.lang.Module java.lang.Package. java.lang.SecurityManager. \
    java.lang.StackWalker java.lang.Runtime.load java.lang.System.load java.lang.System.getLogger \
    java.lang.System$Logger java.lang.System.setPropert java.lang.System.getProperties java.lang.System.setSecurity \
    java.io.ObjectInput java.io.ObjectOutput java.io.ObjectStream java.util.ResourceBundle java.util.ServiceLoader";
/// The methods of `Class` that run none of its code, and lead to no class but its supertypes and elements.
const ABOUT_CLASS: &str = "asSubclass cast componentType desiredAssertionStatus getCanonicalName getComponentType \
    getInterfaces getModifiers getName getPackageName getSimpleName getSuperclass getTypeName isAnnotation \
    isAnonymousClass isArray isAssignableFrom isEnum isInstance isInterface isLocalClass isMemberClass isPrimitive \
    isRecord isSynthetic toString";
/// The other classes whose methods may be given a `Class`.
const TAKING_CLASSES: &str = "java/lang/Enum java/lang/reflect/Array java/util/Arrays java/util/Collections \
    java/util/EnumMap java/util/EnumSet";

struct Reachability<'p> {
    program: &'p Program,
    error: ClassId,
    seen: FxHashSet<MethodId>,
    pending: Vec<MethodId>,
    /// The names that the program calls its own instance methods by.
    called: FxHashSet<&'p str>,
    /// The other instance methods of the objects that it makes.
    dormant: FxHashSet<MethodId>,
}

/// What the proof assumes, if there is one.
pub fn prove(program: &Program, entry: MethodId) -> Option<Assumptions> {
    let error = program.load("java/lang/AssertionError").ok()?;
    let (seen, called, dormant) = Default::default();
    let mut reachability = Reachability { program, error, seen, pending: vec![entry], called, dormant };
    while let Some(method) = reachability.pending.pop() {
        reachability.scan(program.method(method))?;
    }
    Some(Assumptions::from_iter(program.files().has_jars().then_some(Assumption::NoServiceProviders)))
}

impl Reachability<'_> {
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

    fn instantiate(&mut self, class: ClassId) -> Option<()> {
        let (program, mut types, mut next) = (self.program, vec![class], 0);
        // The JDK may be the one to throw it, as in `orElseThrow`.
        (!program.is_subtype(class, self.error)).then_some(())?;
        while let Some(&known) = types.get(next).filter(|_| class.is_user()) {
            let known = program.class(known);
            for &parent in known.superclass.iter().chain(&known.interfaces) {
                types.extend((!types.contains(&parent)).then_some(parent));
            }
            next += 1;
        }
        let methods = || types.iter().flat_map(|&it| &program.class(it).methods).filter(|method| !method.is_static());
        // A fork-join pool copies an exception by any of its constructors.
        let is_copied = program.is_subtype(class, program.load("java/lang/Throwable").ok()?);
        let of_jdk = methods().filter(|method| !method.id.class.is_user() && (is_copied || method.name != "<init>"));
        let of_jdk: FxHashSet<_> = of_jdk.map(|method| method.name.as_str()).collect();
        for method in methods().filter(|method| method.id.class.is_user()) {
            match of_jdk.contains(method.name.as_str()) || self.called.contains(method.name.as_str()) {
                true => self.add(method.id),
                false => drop(self.dormant.insert(method.id)),
            }
        }
        self.reach(class, |_| false);
        Some(())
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
                Insn::New { class, .. } => self.instantiate(program.resolve_class(from, class).ok()?)?,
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
            let (program, method) = (self.program, self.program.method(callee));
            if !method.is_static() && method.name != "<init>" && self.called.insert(&method.name) {
                let woken: Vec<_> = self.dormant.extract_if(|&it| program.method(it).name == method.name).collect();
                woken.into_iter().for_each(|method| self.add(method));
            }
            return Some(());
        }
        let (class, name) = (self.program.class(callee.class), self.program.describe(callee));
        let lists = |list: &str, name: &str| list.split(' ').any(|listed| listed == name);
        let method = self.program.method(callee);
        let takes_class =
            method.signature().parameters.iter().any(|parameter| parameter.ends_with("Ljava/lang/Class;"));
        let is_harmless = match &*class.name {
            "java/lang/Class" => lists(ABOUT_CLASS, &method.name),
            owner if takes_class => lists(TAKING_CLASSES, owner),
            _ if FINDING_CODE.split(' ').any(|start| name.starts_with(start)) => false,
            owner => lists(PACKAGES, class.package()) || lists(CLASSES, owner),
        };
        is_harmless.then_some(())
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
