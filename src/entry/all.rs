//! The entries of a run: every public method and constructor that its patterns let through.

use super::list;
use super::options::stub_of;
use super::select;
use crate::program::{Method, Program};

/// Patterns for classes and methods, as for stubs.
pub struct Selection<'a> {
    /// Without any, everything is included.
    pub include: &'a [String],
    pub exclude: &'a [String],
    pub stubs: &'a [String],
}

pub struct Entries<'p> {
    /// Each with the name that a job calls it by, sorted by that.
    pub methods: Vec<(String, &'p Method)>,
    pub warnings: Vec<String>,
}

impl Selection<'_> {
    /// Fails, with a message for the user, if the program has no public method at all.
    pub fn entries<'p>(&self, program: &'p Program) -> Result<Entries<'p>, String> {
        let listing = list::list(program, Some(&format!("*{}", select::CONSTRUCTOR)), self.stubs);
        let (mut listed, mut warnings) = listing.map_or_else(|_| Default::default(), |it| (it.entries, it.warnings));
        match list::list(program, Some("*"), self.stubs) {
            Ok(methods) => {
                listed.extend(methods.entries);
                warnings.retain(|warning| !methods.warnings.contains(warning));
                warnings.extend(methods.warnings);
            }
            Err(message) if listed.is_empty() => return Err(message),
            Err(_) => {}
        }
        let resolve = |(name, _): (String, _)| select::one(program, Some(&name)).ok().map(|method| (name, method));
        let mut methods: Vec<_> = listed.into_iter().filter_map(resolve).collect();
        methods.sort_by(|a, b| a.0.cmp(&b.0));

        let is_among = |patterns: &[String], (name, method): &(String, &Method)| {
            stub_of(patterns, name).is_some() || stub_of(patterns, &program.describe(method.id)).is_some()
        };
        for pattern in self.include.iter().chain(self.exclude) {
            if !methods.iter().any(|entry| is_among(std::slice::from_ref(pattern), entry)) {
                warnings.push(format!("the pattern {pattern} matches no public method or constructor"));
            }
        }
        methods.retain(|entry| {
            (self.include.is_empty() || is_among(self.include, entry)) && !is_among(self.exclude, entry)
        });
        Ok(Entries { methods, warnings })
    }
}
