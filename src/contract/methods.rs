//! A short way to name many of the JDK's methods in a table.

use crate::program::Method;

/// The packages in which a simple name is looked up.
const PACKAGES: &str = "cupper cupper/models java/util/logging java/io java/lang java/lang/reflect java/net java/nio/charset java/security java/util \
    java/util/regex org/sosy_lab/sv_benchmarks";

/// Classes by their simple names, and then patterns: a method's name, or its name and the start of its descriptor.
/// Spaces separate the items of each.
#[derive(Clone, Copy)]
pub struct Methods(pub &'static str, pub &'static str);

impl Methods {
    pub fn patterns(self) -> impl Iterator<Item = &'static str> {
        self.1.split(' ')
    }

    /// The pattern that a method of the class with this internal name fits.
    pub fn pattern_for(self, class: &str, method: &Method) -> Option<&'static str> {
        let (package, class) = class.rsplit_once('/')?;
        let lists = |list: &str, item| list.split(' ').any(|listed| listed == item);
        let fits = |pattern: &&str| {
            let rest = pattern.strip_prefix(method.name.as_str());
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('(') && method.descriptor.starts_with(rest))
        };
        (lists(self.0, class) && lists(PACKAGES, package)).then(|| self.patterns().find(fits))?
    }
}
