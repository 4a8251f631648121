//! The one rule for which exceptions a job takes as intended; `docs/exceptions.md` states it for users.
//!
//! The interpreter, the provers and the replay each describe an exception as an [`Origin`], and ask [`Intent`].

mod documented;
mod javadoc;
mod origin;
mod refusal;

pub use documented::is_enum_lookup;
pub use javadoc::thrown as documented_exceptions;
pub use origin::Origin;

use crate::job::{Assumption, Property, Spec};
use crate::program::ir::Insn;
use crate::program::{Class, ClassId, Flags, Method, MethodId, Program, Site};

/// Part of the name of every class that Cupper writes to call the entry.
const DRIVER: &str = "CupperDriver";
/// Classes whose methods check a value for their caller.
const CHECKERS: [&str; 6] = [
    "java/util/Objects",
    "jdk/internal/util/Preconditions",
    "com/google/common/base/Preconditions",
    "org/apache/commons/lang/Validate",
    "org/apache/commons/lang3/Validate",
    "org/springframework/util/Assert",
];
/// Kotlin's compiler calls this class for `!!`, casts and `lateinit`, which nobody means to fail.
const KOTLIN: &str = "kotlin/jvm/internal/Intrinsics";
/// It calls these to check a parameter.
const KOTLIN_CHECKS: [&str; 2] = ["checkNotNullParameter", "checkParameterIsNotNull"];

/// Which of the exceptions that the program's own code constructs are intended.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Own {
    #[default]
    None,
    ArgumentChecks,
    All,
}

#[derive(Clone, Default)]
pub struct Intent {
    /// Intended wherever they come from, with their subclasses.
    allowed: Vec<ClassId>,
    own: Own,
    /// `None` for a `main`, which has no caller to blame.
    entry: Option<MethodId>,
}

impl Intent {
    /// `entry` is the method that is called on a client's behalf, and `None` for a `main`.
    pub fn new(program: &Program, spec: &Spec, entry: Option<&Method>) -> Result<Self, String> {
        let mut allowed =
            spec.allow.iter().map(|name| exception_class(program, name)).collect::<Result<Vec<_>, _>>()?;
        if let Some(method) = entry {
            let mut names = program.class(method.id.class).thrown(method);
            if spec.allow_own {
                names.extend(documented::by_overridden(program, method));
                names.extend(javadoc::thrown(program, method, &spec.sources));
            }
            let declared = names.iter().filter_map(|name| program.load(name).ok());
            allowed.extend(declared.filter(|&class| is_specific(program, class)));
        }
        let own = match (spec.property, spec.allow_own, entry) {
            (Property::NoRuntimeException, true, _) => Own::All,
            (Property::NoRuntimeException, false, Some(_)) => Own::ArgumentChecks,
            _ => Own::None,
        };
        Ok(Self { allowed, own, entry: entry.map(|method| method.id) })
    }

    /// What a safe verdict assumes if this runtime exception leaves the entry; `None` if that is a violation.
    pub fn excuse(&self, program: &Program, thrown: &Origin) -> Option<Assumption> {
        let is_allowed = self.allowed.iter().any(|&allowed| program.is_subtype(thrown.class, allowed));
        let is_intended = is_allowed || self.is_deliberate(program, thrown) && !self.is_refusal(program, thrown);
        is_intended.then(|| {
            let is_shown = |site: &&Site| site.method.class.is_user() && !program.class(site.method.class).hidden;
            let site = self.author(program, thrown).filter(is_shown).or_else(|| thrown.stack.iter().find(is_shown));
            let place = site.map(|site| program.location(site.method, site.pc)).map(|at| (at.file, at.line));
            Assumption::Intended { exception: program.class(thrown.class).binary_name(), place }
        })
    }

    /// Whether the entry computed a value that another public method refuses on purpose: a finding of low rank.
    pub fn is_refusal(&self, program: &Program, thrown: &Origin) -> bool {
        let is_about_argument = is(program, thrown.class, "java/lang/IllegalArgumentException")
            || is(program, thrown.class, "java/lang/IndexOutOfBoundsException");
        let at_entry = thrown.stack.iter().position(|site| Some(site.method) == self.entry);
        let Some(&[callee, call]) = at_entry.and_then(|at| thrown.stack.get(at.checked_sub(1)?..=at)) else {
            return false;
        };
        self.own == Own::All
            && is_about_argument
            && self.is_own(program, program.class(callee.method.class))
            && program.method(callee.method).flags.has(Flags::PUBLIC)
            && self.is_deliberate(program, thrown)
            && refusal::tests_computed_value(program, call, callee)
    }

    fn is_deliberate(&self, program: &Program, thrown: &Origin) -> bool {
        let Some(&author) = self.author(program, thrown) else {
            return self.own == Own::All && self.is_from_client(program, thrown);
        };
        let is_of_its_kind = match self.own {
            Own::None => false,
            Own::ArgumentChecks => ["java/lang/IllegalArgumentException", "java/lang/NullPointerException"]
                .iter()
                .any(|check| is(program, thrown.class, check)),
            // The compiler throws this one for a `switch` that has no case for its value.
            Own::All => program.class(thrown.class).name != "java/lang/MatchException",
        };
        let is_foreseen = |cause: &Origin| {
            let Ok(code) = program.code(program.method(author.method)) else { return false };
            let named = code.handlers.iter().filter_map(|handler| handler.class.as_ref());
            named
                .filter_map(|caught| program.resolve_class(author.method.class, caught).ok())
                .any(|caught| is_specific(program, caught) && program.is_subtype(cause.class, caught))
        };
        is_of_its_kind && thrown.causes.iter().all(|cause| !self.is_fault(program, cause) || is_foreseen(cause))
    }

    /// Whether a cause is, or wraps, something that nobody meant.
    fn is_fault(&self, program: &Program, cause: &Origin) -> bool {
        match is(program, cause.class, "java/lang/RuntimeException") {
            true => self.excuse(program, cause).is_none() && !self.is_from_client(program, cause),
            false if is(program, cause.class, "java/lang/AssertionError") => !self.is_from_client(program, cause),
            false => cause.causes.iter().any(|inner| self.is_fault(program, inner)),
        }
    }

    /// The place in the program's own code that constructs the exception, or has a checker do so.
    fn author<'a>(&self, program: &Program, thrown: &'a Origin) -> Option<&'a Site> {
        let class_of = |site: &Site| program.class(site.method.class);
        // A checker's lambdas and nested classes are part of it.
        let is_checker = |site: &Site| {
            let outermost = class_of(site).name.split('$').next().unwrap_or_default();
            (CHECKERS.contains(&outermost) || outermost == KOTLIN) && Some(site.method) != self.entry
        };
        let at = thrown.stack.iter().position(|site| !is_checker(site)).filter(|_| thrown.is_constructed)?;
        let (author, checker) = (&thrown.stack[at], thrown.stack[..at].last());
        let is_inserted = checker.is_some_and(|checker| match &*class_of(checker).name {
            KOTLIN => !KOTLIN_CHECKS.contains(&&*program.method(checker.method).name),
            _ => matches!(program.instruction(*author), Some(Insn::Invoke(call)) if call.is_inserted_check),
        });
        (!is_inserted && self.is_own(program, class_of(author))).then_some(author)
    }

    /// Whether the driver made the exception as an argument, outside any of the program's code.
    fn is_from_client(&self, program: &Program, thrown: &Origin) -> bool {
        let classes = || thrown.stack.iter().map(|site| program.class(site.method.class));
        thrown.is_constructed && classes().all(|class| class.name.contains(DRIVER))
    }

    /// Whether a class is the program's, and neither a library's nor the driver's.
    fn is_own(&self, program: &Program, class: &Class) -> bool {
        let holds_entry = self.entry.is_some_and(|entry| program.class(entry.class).jar() == class.jar());
        class.id.is_user() && !class.name.contains(DRIVER) && (!program.is_library(class) || holds_entry)
    }
}

fn is(program: &Program, class: ClassId, parent: &str) -> bool {
    program.load(parent).is_ok_and(|parent| program.is_subtype(class, parent))
}

/// Whether naming the class says what goes wrong, which `Exception` and `RuntimeException` do not.
fn is_specific(program: &Program, class: ClassId) -> bool {
    program.class(class).superclass.is_some_and(|parent| is(program, parent, "java/lang/RuntimeException"))
}

/// The class that an `--allow` names. The common packages may be left out.
pub fn exception_class(program: &Program, name: &str) -> Result<ClassId, String> {
    let packages = ["", "java/lang/", "java/util/", "java/io/"];
    let found = packages.iter().find_map(|package| program.load(&format!("{package}{}", name.replace('.', "/"))).ok());
    found.ok_or(format!("there is no exception class {name}"))
}
