//! Finds methods by the names and patterns that users write.

use crate::program::descriptor;
use crate::program::{Class, Flags, Method, Program};

pub const CONSTRUCTOR: &str = "<init>";
const MAIN_DESCRIPTORS: [&str; 2] = ["([Ljava/lang/String;)V", "()V"];

fn load<'p>(program: &'p Program, name: &str) -> Result<&'p Class, String> {
    program.load(name).map(|id| program.class(id)).map_err(|error| error.to_string())
}

/// Since Java 25 a `main` need not be static or take arguments.
pub fn main_of<'p>(program: &Program, class: &'p Class) -> Option<&'p Method> {
    let mut mains = MAIN_DESCRIPTORS.iter().filter_map(|descriptor| class.method("main", descriptor));
    mains.find(|main| !main.flags.has(Flags::PRIVATE) && (main.is_static() || program.release() >= 25))
}

/// That of a class `Main`, or else those of the class files, or else those that the jars' manifests name. A class
/// that cannot be linked offers none, but `Main` is surely the one that the user means.
pub fn mains(program: &Program) -> Result<Vec<&Method>, String> {
    let loose = program.files().loose_classes();
    if loose.iter().any(|name| name == "Main")
        && let Some(main) = main_of(program, load(program, "Main")?)
    {
        return Ok(vec![main]);
    }
    let mains_of = |names: &[String]| -> Vec<&Method> {
        names.iter().filter_map(|name| main_of(program, load(program, name).ok()?)).collect()
    };
    let mains = mains_of(&loose);
    Ok(if mains.is_empty() { mains_of(&program.files().main_classes()) } else { mains })
}

/// The one method that a job names, or without a name its `main`.
pub fn one<'p>(program: &'p Program, wanted: Option<&str>) -> Result<&'p Method, String> {
    match wanted.map_or_else(|| mains(program), |wanted| named(program, wanted))?[..] {
        [method] => Ok(method),
        [] => Err(why_no_main(program)),
        ref several => {
            let names: Vec<_> = several.iter().map(|method| name(program, method)).collect();
            Err(format!("several methods could be the entry; choose one with --entry: {}", names.join(", ")))
        }
    }
}

/// A class that cannot be linked may be the one with the `main`.
fn why_no_main(program: &Program) -> String {
    let classes = [program.files().main_classes(), program.files().own_classes()].concat();
    let unlinkable = classes.iter().find_map(|name| load(program, name).err());
    unlinkable.unwrap_or("no class has a main method; name the method to verify with --entry CLASS.METHOD".into())
}

pub fn is_callable(method: &Method) -> bool {
    method.has_code() && !method.flags.has(Flags::SYNTHETIC) && method.name != "<clinit>"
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

pub fn named<'p>(program: &'p Program, wanted: &str) -> Result<Vec<&'p Method>, String> {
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
pub fn class_named<'p>(program: &'p Program, name: &str) -> Result<&'p Class, String> {
    let nest = |name: &String| name.rsplit_once('/').map(|(outer, inner)| format!("{outer}${inner}"));
    let mut spellings = std::iter::successors(Some(name.replace('.', "/")), nest);
    match spellings.find_map(|name| load(program, &name).ok()) {
        Some(class) if class.id.is_user() => Ok(class),
        Some(_) => Err(format!("{name} is a class of the JDK; the entry must be in the program's own code")),
        None => load(program, &name.replace('.', "/")),
    }
}

/// Tests names against a pattern in which `*` is any text and `$` is the same as a dot.
pub fn wildcard(pattern: &str) -> impl Fn(&str) -> bool + Send + Sync + use<> {
    let pieces: Vec<_> = pattern.replace('$', ".").split('*').map(glob::Pattern::escape).collect();
    let pieces =
        pieces.iter().enumerate().filter(|(at, piece)| !piece.is_empty() || *at == 0 || at + 1 == pieces.len());
    let glob = glob::Pattern::new(&pieces.map(|(_, piece)| &**piece).collect::<Vec<_>>().join("*")).unwrap_or_default();
    move |name| glob.matches(&name.replace('$', "."))
}
