//! Which methods of a class have laws, and which laws apply.

use super::select;
use crate::job::File;
use crate::program::ir::Insn;
use crate::program::{Class, Method, Program};

/// How Javadoc says that an order is not consistent with `equals`, with all but letters left out.
const DISCLAIMERS: [&str; 4] =
    ["inconsistentwith", "notconsistentwith", "notbeconsistentwith", "notnecessarilyconsistentwith"];

/// Whether a method is an `equals`, or part of an order, that somebody has written.
pub fn is_law_method(program: &Program, method: &Method) -> bool {
    let class = program.class(method.id.class);
    let is_a = |parent: &str| program.load(parent).is_ok_and(|parent| program.is_subtype(class.id, parent));
    let is_of_record = |insn: &Insn| matches!(insn, Insn::Invoke(call) if call.is_dynamic() && call.name == "equals");
    !method.is_static()
        && select::is_callable(method)
        && match (&*method.name, method.signature().parameters.len()) {
            ("equals", _) => {
                method.descriptor == "(Ljava/lang/Object;)Z"
                    && program.code(method).is_ok_and(|it| !it.insns.iter().any(is_of_record))
            }
            ("compareTo", 1) => is_a("java/lang/Comparable"),
            ("compare", 2) => is_a("java/util/Comparator"),
            _ => false,
        }
}

/// The methods of these names that a class has or inherits from the program, the nearest first.
pub fn law_methods<'p>(program: &'p Program, class: &Class, names: &[&str]) -> Vec<&'p Method> {
    let methods = || program.lineage(class.id).filter(|it| it.id.is_user()).flat_map(|it| &it.methods);
    names.iter().flat_map(|name| methods().filter(move |it| it.name == *name && select::is_callable(it))).collect()
}

/// The method that stands for the class that a job names.
pub fn entry<'p>(program: &'p Program, name: Option<&str>) -> Result<&'p Method, String> {
    let name = name.ok_or("object-laws is about a class; name one with --entry CLASS")?;
    let methods = &select::class_named(program, name)?.methods;
    let any = || {
        methods.iter().filter(|it| select::is_callable(it)).max_by_key(|it| it.flags.has(crate::program::Flags::PUBLIC))
    };
    methods.iter().find(|it| is_law_method(program, it)).or_else(any).ok_or(format!("{name} has no code"))
}

/// `Comparable` asks a class to say so if its order is inconsistent with `equals`. Without its source, it may have.
pub fn must_agree_with_equals(program: &Program, class: &Class, sources: &[File]) -> bool {
    let is_silent = |class: &Class| {
        let name = format!("/{}", class.source_file().unwrap_or_default());
        let mut own = sources.iter().filter(|source| format!("/{}", source.name).ends_with(&name)).peekable();
        own.peek().is_some()
            && own.all(|source| {
                let letters: String = source
                    .bytes
                    .iter()
                    .filter(|it| it.is_ascii_alphabetic())
                    .map(|it| it.to_ascii_lowercase() as char)
                    .collect();
                !DISCLAIMERS.iter().any(|disclaimer| letters.contains(disclaimer))
            })
    };
    program.lineage(class.id).filter(|it| it.id.is_user()).all(is_silent)
}
