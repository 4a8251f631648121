//! Finds the Java code in `java/models/cupper/summaries/` that stands for one of the JDK's methods in the open world.
//!
//! The summary of a method of `List` is the static method of `OfList` with the same name and parameters, after one
//! for the receiver. That of a constructor is called `init`.

use super::inputs::Provenance;
use crate::program::{ClassId, Method, MethodId, descriptor};
use crate::prove::analysis::analyser::Analyser;
use crate::prove::analysis::domain::Object;
use crate::prove::analysis::library;
use crate::prove::analysis::sites::Origin;
use crate::prove::usage::Container;

/// A type comes before those above it.
const SUMMARISED: &[&str] = &[
    "java/util/List",
    "java/util/Set",
    "java/util/Deque",
    "java/util/Queue",
    "java/util/Collection",
    "java/lang/Iterable",
    "java/util/Map",
    "java/util/Iterator",
    "java/util/Enumeration",
    "java/util/Collections",
    "java/util/Arrays",
    "java/lang/String",
    "java/lang/StringBuilder",
    "java/util/stream/Stream",
    "java/util/stream/IntStream",
    "java/util/stream/LongStream",
    "java/util/stream/DoubleStream",
    "java/util/stream/Collector",
    "java/util/stream/Collectors",
    "java/io/InputStream",
    "java/io/OutputStream",
    "java/io/Reader",
    "java/io/Writer",
    "java/lang/Appendable",
    "java/lang/CharSequence",
];

impl Analyser<'_> {
    /// Whether an object's cells are those of a summarised container, and not its fields.
    pub fn is_container(&self, object: Object) -> bool {
        let site = self.sites.of(object);
        self.is_open_world()
            && matches!(site.origin, Origin::Allocated(..) | Origin::Input(_))
            && self.provenance(object) == Provenance::Exact
            && (Container::of(&self.program.class(site.class).name).is_some() || self.is_stand_in(object))
    }

    /// The summary of a method, for a receiver of this class.
    pub(super) fn summary_for(&mut self, class: ClassId, method: &Method) -> Option<MethodId> {
        if let Some(&known) = self.world().summaries.get(&(class, method.id)) {
            return known;
        }
        let program = self.program;
        let is_made_well = |container: Container| container.is_made_by(&method.descriptor);
        let in_summary = |summarised: &&str| {
            let (applies, receiver) = match method.is_static() {
                true => (program.class(class).name == *summarised, None),
                false => (self.extends(class, summarised), Some(descriptor::of_class(summarised))),
            };
            let name = match method.name.as_str() {
                "<init>" => Container::of(&program.class(class).name).is_some_and(is_made_well).then_some("init")?,
                name => name,
            };
            let holder = format!("cupper/summaries/Of{}", summarised.rsplit('/').next().filter(|_| applies)?);
            let parameters: Vec<_> = receiver.as_deref().into_iter().chain(method.signature().parameters).collect();
            let mut candidates = program.class(program.load(&holder).ok()?).methods.iter();
            candidates.find(|it| it.name == name && it.signature().parameters == parameters).map(|it| it.id)
        };
        // The classes that the library summarises take none from the types above them.
        let name = &program.class(class).name;
        let found = SUMMARISED
            .iter()
            .filter(|summarised| !library::is_opaque(name) || name == *summarised)
            .find_map(in_summary);
        self.world_mut().summaries.insert((class, method.id), found);
        found
    }
}
