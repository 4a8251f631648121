//! Lists the entries that a name or a pattern stands for, and says which of the program's code they leave out.

use std::collections::BTreeMap;

use super::{options, select};
use crate::job::{JarRole, Location};
use crate::program::{Class, Disuse, Flags, LinkError, Method, Program, Unused};

pub struct Listing {
    /// Each with its first line.
    pub entries: Vec<(String, Location)>,
    pub warnings: Vec<String>,
}

/// Without a pattern, the program's `main` or else every public method.
pub fn list(program: &Program, pattern: Option<&str>, stubs: &[String]) -> Result<Listing, String> {
    let mut lister = Lister { program, stubs, skipped: BTreeMap::new(), notes: Vec::new() };
    let methods = match pattern {
        Some(pattern) if pattern.contains('*') => lister.matching(pattern)?,
        Some(wanted) => lister.named(wanted)?,
        None => lister.by_default()?,
    };
    let entry = |method: &Method| (select::name(program, method), program.location(method.id, 0));
    Ok(Listing { entries: methods.into_iter().map(entry).collect(), warnings: lister.warnings() })
}

struct Lister<'p> {
    program: &'p Program,
    stubs: &'p [String],
    /// The classes and methods that are left out, by the reason.
    skipped: BTreeMap<String, Vec<String>>,
    notes: Vec<String>,
}

impl<'p> Lister<'p> {
    fn named(&mut self, wanted: &str) -> Result<Vec<&'p Method>, String> {
        let program = self.program;
        let methods = select::named(program, wanted)?;
        self.skip_unused(|name| methods.iter().any(|method| program.class(method.id.class).name == name));
        Ok(methods)
    }

    fn by_default(&mut self) -> Result<Vec<&'p Method>, String> {
        let program = self.program;
        let mains = match select::mains(program)? {
            _ if program.files().is_managed() => Vec::new(),
            // Each jar may be a program, but class files make up one.
            mains if mains.len() > 1 && !program.files().loose_classes().is_empty() => {
                vec![select::one(program, None)?]
            }
            mains => mains,
        };
        if mains.is_empty() {
            return self.matching("*");
        }
        let others = self.public_methods(&Pattern::new("*"));
        let others = others.iter().filter(|other| mains.iter().all(|main| main.id != other.id)).count();
        if others > 0 {
            let names = mains.iter().map(|main| select::name(program, main)).collect::<Vec<_>>().join(" and ");
            let rest = if others == 1 { "public method".into() } else { format!("{others} public methods") };
            self.notes.push(format!("checking only from {names}; --entry '*' also checks the other {rest}"));
        }
        Ok(mains)
    }

    fn matching(&mut self, text: &str) -> Result<Vec<&'p Method>, String> {
        let (program, mut found) = (self.program, Vec::new());
        for method in self.public_methods(&Pattern::new(text)) {
            match options::stub_of(self.stubs, &program.describe(method.id)) {
                Some(stub) => self.skip(select::name(program, method), format!("matched by --stub {stub}")),
                None => found.push(method),
            }
        }
        if found.is_empty() {
            let reasons: String = self.warnings().iter().map(|warning| format!("\n{warning}")).collect();
            let which = if self.skipped.is_empty() { "" } else { " that can be checked" };
            return Err(format!("no public method{which} matches {text}{reasons}"));
        }
        Ok(found)
    }

    /// Those of the program's own classes, or of its libraries if the pattern names nothing else.
    fn public_methods(&mut self, pattern: &Pattern) -> Vec<&'p Method> {
        let files = self.program.files();
        self.skip_unused(|name| pattern.may_match_in(name));
        let own = self.public_methods_of(&files.own_classes(), pattern);
        if own.is_empty() && !pattern.prefix.is_empty() {
            return self.public_methods_of(&files.all_classes(), pattern);
        }
        let left_out = files.libraries().filter(|jar| match pattern.prefix.is_empty() {
            true => jar.role == JarRole::Bundled,
            false => jar.class_names().iter().any(|name| pattern.may_match_in(name)),
        });
        let left_out: Vec<_> = left_out.map(|jar| jar.file.name.as_str()).collect();
        if !left_out.is_empty() {
            let advice = "to check one, name it as a PATH, or a package that only it has with --entry";
            self.notes.push(format!("taken as libraries, and not checked: {}; {advice}", left_out.join(", ")));
        }
        own
    }

    fn public_methods_of(&mut self, classes: &[String], pattern: &Pattern) -> Vec<&'p Method> {
        let (program, mut found) = (self.program, Vec::new());
        for name in classes.iter().filter(|name| pattern.may_match_in(name)) {
            match program.load(name).map(|id| program.class(id)) {
                Ok(class) if class.id.is_user() => found.extend(pattern.methods_of(program, class)),
                // Cupper brings its own `Verifier`.
                Ok(class) if class.hidden => {}
                Ok(class) => self.skip(class.binary_name(), "the JDK has a class of the same name".into()),
                Err(_) if is_local(name) => {}
                Err(error) => self.skip_unlinkable(name, *error),
            }
        }
        found
    }

    fn skip_unlinkable(&mut self, class: &str, error: LinkError) {
        let reason = match error {
            // Without the file's name, classes that fail alike share one warning.
            LinkError::Malformed { file, cause } if file.ends_with(&format!("{class}.class")) => cause,
            other => other.to_string(),
        };
        self.skip(class.replace('/', "."), reason);
    }

    fn skip_unused(&mut self, concerns: impl Fn(&str) -> bool) {
        let release = self.program.release();
        for Unused { class, file, why } in self.program.files().unused() {
            let reason = match why {
                Disuse::Hidden { by } => format!("given twice with different code, and the one in {by} is used"),
                Disuse::OtherRelease(version) => {
                    format!("in META-INF/versions/{version}, which JDK {release} does not read; choose one with --jdk")
                }
                Disuse::NotMultiRelease => "in META-INF/versions, but the manifest lacks Multi-Release: true".into(),
            };
            if concerns(&class) {
                self.skip(format!("{} of {file}", class.replace('/', ".")), reason);
            }
        }
    }

    fn skip(&mut self, what: String, reason: String) {
        let skipped = self.skipped.entry(reason).or_default();
        if !skipped.contains(&what) {
            skipped.push(what);
        }
    }

    fn warnings(&self) -> Vec<String> {
        let skipped = self.skipped.iter().map(|(reason, names)| format!("skipped {}: {reason}", names.join(", ")));
        skipped.chain(self.notes.iter().cloned()).collect()
    }
}

/// Compilers number local and anonymous classes, which have no entries.
fn is_local(class: &str) -> bool {
    class.split('$').skip(1).any(|part| part.starts_with(|c: char| c.is_ascii_digit()))
}

/// A pattern for methods, or if it ends in `<init>` for constructors.
pub struct Pattern {
    /// What comes before the first `*`.
    prefix: String,
    matches: Box<dyn Fn(&str) -> bool>,
    constructors: bool,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        let prefix = text.split('*').next().unwrap_or_default().replace('$', ".");
        Self { prefix, matches: Box::new(select::wildcard(text)), constructors: text.ends_with(select::CONSTRUCTOR) }
    }

    /// Rules out most classes by their names, so that they need not be loaded.
    pub fn may_match_in(&self, class: &str) -> bool {
        let name = class.replace(['/', '$'], ".") + ".";
        name.starts_with(&self.prefix) || self.prefix.starts_with(&name)
    }

    fn methods_of<'p>(&self, program: &Program, class: &'p Class) -> Vec<&'p Method> {
        let has_name = class.nesting().is_none_or(|nest| nest.outer.is_some() && !nest.flags.has(Flags::PRIVATE));
        let is_wanted = |method: &Method| match &*method.name {
            select::CONSTRUCTOR => self.constructors && !class.flags.has(Flags::ABSTRACT),
            "values" | "valueOf" => !(class.flags.has(Flags::ENUM) && method.is_static()),
            _ => true,
        };
        let is_entry = |method: &&Method| {
            let is_public = method.flags.has(Flags::PUBLIC) && select::is_callable(method);
            has_name && is_public && is_wanted(method) && (self.matches)(&program.describe(method.id))
        };
        class.methods.iter().filter(is_entry).collect()
    }
}
