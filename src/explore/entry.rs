//! Finds the method that a job verifies.

use crate::program::{Class, Flags, Method, MethodId, Program};

const MAIN_DESCRIPTORS: [&str; 2] = ["([Ljava/lang/String;)V", "()V"];

pub struct Entry {
    /// `CLASS.METHOD`.
    pub name: String,
    /// The binary name of the class that a replay starts from.
    pub class: String,
    pub method: String,
    /// A static method without parameters that runs the entry.
    pub launcher: MethodId,
}

pub fn find(program: &Program, wanted: Option<&str>) -> Result<Entry, String> {
    let method = match wanted {
        Some(wanted) => named(program, wanted)?,
        None => default_main(program)?,
    };
    Ok(Entry {
        name: program.describe(method.id),
        class: program.class(method.id.class).binary_name(),
        method: method.name.clone(),
        launcher: program.launcher(method.id).map_err(|error| error.to_string())?,
    })
}

fn load<'p>(program: &'p Program, name: &str) -> Result<&'p Class, String> {
    program.load(name).map(|id| program.class(id)).map_err(|error| error.to_string())
}

/// Since Java 25 a `main` need not be static or take arguments.
fn main_of<'p>(program: &Program, class: &'p Class) -> Option<&'p Method> {
    let mut mains = MAIN_DESCRIPTORS.iter().filter_map(|descriptor| class.method("main", descriptor));
    mains.find(|main| !main.flags.has(Flags::PRIVATE) && (main.is_static() || program.release() >= 25))
}

fn named<'p>(program: &'p Program, wanted: &str) -> Result<&'p Method, String> {
    let (class, name) = wanted.rsplit_once('.').ok_or(format!("the entry {wanted} is not of the form CLASS.METHOD"))?;
    let class = load(program, &class.replace('.', "/"))?;
    let plain = || class.methods.iter().find(|m| m.name == name && m.is_static() && m.descriptor.starts_with("()"));
    let found = main_of(program, class).filter(|_| name == "main").or_else(plain);
    found.ok_or_else(|| format!("{}: class {} has no static method {name}()", class.path, class.binary_name()))
}

fn default_main(program: &Program) -> Result<&Method, String> {
    let loose = program.loose_classes();
    let mut names = Vec::from_iter(loose.iter().find(|name| *name == "Main").cloned());
    if names.is_empty() {
        names = if loose.is_empty() { Vec::from_iter(program.manifest_main_class()) } else { loose.to_vec() };
    }
    let classes = names.iter().map(|name| load(program, name)).collect::<Result<Vec<_>, _>>()?;
    match classes.into_iter().filter_map(|class| main_of(program, class)).collect::<Vec<_>>()[..] {
        [main] => Ok(main),
        [] => Err("no class has a main method; name the method to verify with --entry CLASS.METHOD".into()),
        ref several => {
            let names: Vec<_> = several.iter().map(|main| program.describe(main.id)).collect();
            Err(format!("several classes have a main method; choose one with --entry: {}", names.join(", ")))
        }
    }
}
