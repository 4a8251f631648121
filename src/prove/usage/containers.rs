//! The JDK's collections and maps that proofs summarise by a size and the values of their elements.

use super::Generic;
use crate::program::{ClassId, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Container {
    pub accepts_null: bool,
    /// Whether it compares its elements, in their natural order.
    pub sorted: bool,
    pub modifiable: bool,
}

/// What a container holds: the elements of a collection are its keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Keys = 0,
    Values = 1,
}

impl Container {
    pub fn of(class: &str) -> Option<Self> {
        let plain = Self { accepts_null: true, sorted: false, modifiable: true };
        Some(match class.strip_prefix("java/util/")? {
            "ArrayList" | "LinkedList" | "HashSet" | "LinkedHashSet" | "HashMap" | "LinkedHashMap" => plain,
            "ArrayDeque" | "concurrent/ConcurrentHashMap" => Self { accepts_null: false, ..plain },
            "TreeSet" | "TreeMap" | "PriorityQueue" => Self { accepts_null: false, sorted: true, ..plain },
            // No object has exactly one of these classes; they stand for what `of` and `copyOf` return.
            "ImmutableCollections$AbstractImmutableList"
            | "ImmutableCollections$AbstractImmutableSet"
            | "ImmutableCollections$AbstractImmutableMap" => Self { accepts_null: false, modifiable: false, ..plain },
            _ => return None,
        })
    }

    /// Whether the summary holds of an instance from this constructor, which brings no comparator or access order.
    pub fn is_made_by(self, constructor: &str) -> bool {
        matches!(constructor, "()V" | "(I)V")
            || !self.sorted && matches!(constructor, "(Ljava/util/Collection;)V" | "(Ljava/util/Map;)V")
    }

    /// The class that stands for the result of a static method of the JDK, if that is an unmodifiable container.
    pub fn returned_by(class: &str, method: &str) -> Option<&'static str> {
        match (class, method) {
            ("java/util/List", "of" | "copyOf") | ("java/util/Collections", "emptyList") => {
                Some("java/util/ImmutableCollections$AbstractImmutableList")
            }
            ("java/util/Set", "of" | "copyOf") | ("java/util/Collections", "emptySet") => {
                Some("java/util/ImmutableCollections$AbstractImmutableSet")
            }
            ("java/util/Map", "of" | "copyOf") | ("java/util/Collections", "emptyMap") => {
                Some("java/util/ImmutableCollections$AbstractImmutableMap")
            }
            _ => None,
        }
    }
}

impl Part {
    pub const BOTH: [Self; 2] = [Self::Keys, Self::Values];

    /// The declared type of this part of a map, an iterable or an iterator.
    pub fn type_in(self, program: &Program, container: &Generic) -> Option<Generic> {
        let generic = ["java/util/Map", "java/lang/Iterable", "java/util/Iterator", "java/util/Enumeration"];
        let mut generic = generic.into_iter().filter_map(|name| program.load(name).ok());
        let parent = generic.find(|&parent: &ClassId| program.is_subtype(container.class, parent))?;
        container.as_supertype(program, parent).arguments.into_iter().nth(self as usize)
    }
}
