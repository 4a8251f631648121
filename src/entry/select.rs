//! Finds methods by the names and patterns that users write.

use crate::job::Location;
use crate::program::descriptor;
use crate::program::{Class, Flags, Method, Program};

const MAIN_DESCRIPTORS: [&str; 2] = ["([Ljava/lang/String;)V", "()V"];

fn load<'p>(program: &'p Program, name: &str) -> Result<&'p Class, String> {
    program.load(name).map(|id| program.class(id)).map_err(|error| error.to_string())
}

/// Since Java 25 a `main` need not be static or take arguments.
pub fn main_of<'p>(program: &Program, class: &'p Class) -> Option<&'p Method> {
    let mut mains = MAIN_DESCRIPTORS.iter().filter_map(|descriptor| class.method("main", descriptor));
    mains.find(|main| !main.flags.has(Flags::PRIVATE) && (main.is_static() || program.release() >= 25))
}

fn mains(program: &Program) -> Result<Vec<&Method>, String> {
    let loose = program.loose_classes();
    let found = |names: &[String]| {
        let classes = names.iter().map(|name| load(program, name)).collect::<Result<Vec<_>, _>>()?;
        Ok::<_, String>(classes.into_iter().filter_map(|class| main_of(program, class)).collect::<Vec<_>>())
    };
    let usual = found(&Vec::from_iter(loose.iter().find(|name| *name == "Main").cloned()))?;
    match loose {
        _ if !usual.is_empty() => Ok(usual),
        [] => found(&Vec::from_iter(program.manifest_main_class())),
        // A class that cannot be linked is reported when something needs it, or if it may be the one with the main.
        _ => match loose.chunks(1).filter_map(|name| found(name).ok()).flatten().collect::<Vec<_>>() {
            none if none.is_empty() => found(loose),
            some => Ok(some),
        },
    }
}

/// The one method that a job names, or without a name its `main`.
pub fn one<'p>(program: &'p Program, wanted: Option<&str>) -> Result<&'p Method, String> {
    match wanted.map_or_else(|| mains(program), |wanted| named(program, wanted))?[..] {
        [method] => Ok(method),
        [] => Err("no class has a main method; name the method to verify with --entry CLASS.METHOD".into()),
        ref several => {
            let names: Vec<_> = several.iter().map(|method| name(program, method)).collect();
            Err(format!("several methods could be the entry; choose one with --entry: {}", names.join(", ")))
        }
    }
}

/// The entries that a pattern stands for. Without one, the program's `main` or else every public method.
pub fn list(program: &Program, pattern: Option<&str>) -> Result<Vec<(String, Location)>, String> {
    let methods = match pattern {
        Some(pattern) if pattern.contains('*') => matching(program, pattern)?,
        Some(wanted) => named(program, wanted)?,
        None if mains(program)?.is_empty() => matching(program, "*")?,
        None => vec![one(program, None)?],
    };
    Ok(methods.into_iter().map(|method| (name(program, method), program.location(method.id, 0))).collect())
}

fn is_callable(method: &Method) -> bool {
    method.has_code() && !method.flags.has(Flags::SYNTHETIC) && !method.name.starts_with('<')
}

fn overloads<'p>(class: &'p Class, name: &str) -> Vec<&'p Method> {
    class.methods.iter().filter(|method| method.name == name && is_callable(method)).collect()
}

/// Parameter types with their packages, and with dots for nesting.
fn parameter_types(method: &Method) -> Vec<String> {
    let spell = |descriptor: &&str| {
        let element = descriptor.trim_start_matches('[');
        descriptor::class_name(element).replace(['/', '$'], ".") + &"[]".repeat(descriptor.len() - element.len())
    };
    method.signature().parameters.iter().map(spell).collect()
}

fn is_spelled(method: &Method, written: &[&str]) -> bool {
    let types = parameter_types(method);
    let fits = |(ty, written): (&String, &&str)| ty == written || ty.ends_with(&format!(".{written}"));
    types.len() == written.len() && types.iter().zip(written).all(fits)
}

/// `com.acme.Dates.parse`, with as much of the signature as tells it from its overloads.
pub fn name(program: &Program, method: &Method) -> String {
    let (class, full) = (program.class(method.id.class), parameter_types(method));
    let (others, name) = (overloads(class, &method.name), program.describe(method.id));
    let simple: Vec<_> = full.iter().map(|ty| ty.rsplit('.').next().unwrap_or(ty)).collect();
    match others.iter().filter(|other| is_spelled(other, &simple)).count() {
        _ if others.len() < 2 || main_of(program, class).is_some_and(|main| main.id == method.id) => name,
        1 => format!("{name}({})", simple.join(",")),
        _ => format!("{name}({})", full.join(",")),
    }
}

fn named<'p>(program: &'p Program, wanted: &str) -> Result<Vec<&'p Method>, String> {
    let (path, signature) = wanted.split_at(wanted.find('(').unwrap_or(wanted.len()));
    let split = path.trim().rsplit_once("::").or_else(|| path.trim().rsplit_once(['.', '#']));
    let (class, method) = split.ok_or(format!("the entry {wanted} is not of the form CLASS.METHOD"))?;
    let class = class_named(program, class)?;
    if let (Some(main), "main", "") = (main_of(program, class), method, signature) {
        return Ok(vec![main]);
    }
    let spelled = signature.replace("...", "[]").replace('$', ".").replace(['(', ')', ' '], "");
    let written: Vec<_> = spelled.split(',').filter(|ty| !ty.is_empty()).collect();
    let all = overloads(class, method);
    let fits = |it: &&Method| signature.is_empty() || it.descriptor == signature || is_spelled(it, &written);
    let found: Vec<_> = all.iter().copied().filter(fits).collect();
    let others: Vec<_> = all.iter().map(|method| name(program, method)).collect();
    let hint = if others.is_empty() { String::new() } else { format!("; it has {}", others.join(", ")) };
    match found.is_empty() {
        true => Err(format!("{}: class {} has no method {method}{signature}{hint}", class.path, class.binary_name())),
        false => Ok(found),
    }
}

/// Accepts `Outer.Inner` for `Outer$Inner`.
fn class_named<'p>(program: &'p Program, name: &str) -> Result<&'p Class, String> {
    let nest = |name: &String| name.rsplit_once('/').map(|(outer, inner)| format!("{outer}${inner}"));
    let mut spellings = std::iter::successors(Some(name.replace('.', "/")), nest);
    match spellings.find_map(|name| load(program, &name).ok()) {
        Some(class) if class.id.is_user() => Ok(class),
        Some(_) => Err(format!("{name} is a class of the JDK; the entry must be in the program's own code")),
        None => load(program, &name.replace('.', "/")),
    }
}

/// The public methods of the program's own classes, leaving out its dependencies unless the pattern names them.
fn matching<'p>(program: &'p Program, pattern: &str) -> Result<Vec<&'p Method>, String> {
    let glob = wildcard(pattern);
    let prefix = pattern.split('*').next().unwrap_or_default().replace('$', ".");
    let methods_of = |mut names: Vec<String>| {
        names.sort();
        names.dedup();
        let could_match = |name: &&String| {
            let name = name.replace(['/', '$'], ".") + ".";
            name.starts_with(&prefix) || prefix.starts_with(&name)
        };
        let mut found = Vec::new();
        for name in names.iter().filter(could_match) {
            let class = load(program, name)?;
            let has_name = class.nesting().is_none_or(|nest| nest.outer.is_some() && !nest.flags.has(Flags::PRIVATE));
            let generated = |method: &Method| {
                class.flags.has(Flags::ENUM) && matches!(&*method.name, "values" | "valueOf") && method.is_static()
            };
            found.extend(class.methods.iter().filter(|method| {
                let is_public = method.flags.has(Flags::PUBLIC) && is_callable(method) && !generated(method);
                has_name && class.id.is_user() && is_public && glob(&program.describe(method.id))
            }));
        }
        Ok::<_, String>(found)
    };
    let loose = program.loose_classes();
    let own = methods_of(if loose.is_empty() { program.jar_classes(1) } else { loose.to_vec() })?;
    let found = if own.is_empty() && !prefix.is_empty() { methods_of(program.jar_classes(usize::MAX))? } else { own };
    if found.is_empty() { Err(format!("no public method matches {pattern}")) } else { Ok(found) }
}

/// Tests names against a pattern in which `*` is any text and `$` is the same as a dot.
pub fn wildcard(pattern: &str) -> impl Fn(&str) -> bool + Send + Sync + use<> {
    let pieces: Vec<_> = pattern.replace('$', ".").split('*').map(glob::Pattern::escape).collect();
    let pieces =
        pieces.iter().enumerate().filter(|(at, piece)| !piece.is_empty() || *at == 0 || at + 1 == pieces.len());
    let glob = glob::Pattern::new(&pieces.map(|(_, piece)| &**piece).collect::<Vec<_>>().join("*")).unwrap_or_default();
    move |name| glob.matches(&name.replace('$', "."))
}
