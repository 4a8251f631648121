//! Which class of the new version each class of the old one is.

use std::collections::{BTreeMap, BTreeSet};

use crate::program::{ClassFile, Program};

/// For each class of `old`, the name that it has in `new`, or would have.
pub fn paired(
    old: &Program,
    new: &Program,
    renames: &BTreeMap<String, String>,
) -> Result<BTreeMap<String, String>, String> {
    // The JDK's classes and Cupper's hide a program's of the same name.
    let mut classes = old.files().all_classes();
    classes.retain(|name| old.load(name).map_or(true, |id| id.is_user()));
    let internal = |name: &String| name.replace('.', "/");
    let mut renames: Vec<_> = renames.iter().map(|(from, to)| (internal(from), internal(to))).collect();
    if let Some((unused, _)) =
        renames.iter().find(|rename| classes.iter().all(|class| renamed(class, rename).is_none()))
    {
        return Err(format!("--rename: the old version has no class or package {}", unused.replace('/', ".")));
    }
    renames.sort_by_key(|(from, _)| std::cmp::Reverse(from.len()));
    if let Some((older, newer)) = of_one_source(old).zip(of_one_source(new)).filter(|_| renames.is_empty()) {
        renames = by_simple_name(&older, &newer);
    }
    let name = |class: String| {
        let name = renames.iter().find_map(|rename| renamed(&class, rename)).unwrap_or(class.clone());
        (class, name)
    };
    let names: BTreeMap<_, _> = classes.into_iter().map(name).collect();
    let mut seen = BTreeSet::new();
    match names.values().find(|name| !seen.insert(*name)) {
        Some(twice) => Err(format!("--rename: two classes of the old version would be {}", twice.replace('/', "."))),
        None => Ok(names),
    }
}

/// A rename covers the classes inside a class or a package.
fn renamed(class: &str, (from, to): &(String, String)) -> Option<String> {
    let rest = class.strip_prefix(from).filter(|rest| rest.is_empty() || rest.starts_with(['$', '/']))?;
    Some(format!("{to}{rest}"))
}

/// The top-level classes of a program whose own classes all come from one source file.
fn of_one_source(program: &Program) -> Option<Vec<String>> {
    let source = |name: &String| {
        let (file, _) = ClassFile::parse(program.files().class(name).ok()??.bytes).ok()?;
        file.name(file.attribute("SourceFile")?.u16().ok()?).ok()
    };
    let mut classes = program.files().own_classes();
    let first = source(classes.first()?);
    classes.iter().all(|class| source(class) == first).then_some(())?;
    classes.retain(|class| !class.contains('$'));
    Some(classes)
}

/// Classes of the same simple name are paired, and then the only two that are left.
fn by_simple_name(older: &[String], newer: &[String]) -> Vec<(String, String)> {
    let is_same = |one: &str, other: &str| one.rsplit('/').next() == other.rsplit('/').next();
    let partner = |class: &String, others: &[String]| others.iter().find(|other| is_same(class, other)).cloned();
    let mut pairs: Vec<_> = older.iter().filter_map(|class| Some((class.clone(), partner(class, newer)?))).collect();
    let single = |own: &[String], others: &[String]| -> Vec<_> {
        own.iter().filter(|class| partner(class, others).is_none()).cloned().collect()
    };
    if let ([old], [new]) = (&single(older, newer)[..], &single(newer, older)[..]) {
        pairs.push((old.clone(), new.clone()));
    }
    pairs
}
