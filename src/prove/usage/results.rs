//! What is known of the result of one of the JDK's methods without looking at its code.

use super::{Container, MOST_CHECKED, Usage, is_virtual};
use crate::contract::{Contract, Returns};
use crate::job::Assumption;
use crate::program::descriptor::{self, Storage};
use crate::program::ir::{Call, Dispatch};
use crate::program::{Flags, Method, MethodId, Shape};

/// The methods of collections and maps that return another view of them.
const VIEWS: &str = "iterator listIterator descendingIterator subList subSet headSet tailSet descendingSet subMap \
    headMap tailMap descendingMap keySet navigableKeySet descendingKeySet values entrySet stream toArray";
/// The classes whose static methods do not return null, but for `min` and `max`.
const FACTORIES: &str = "java/util/Collections java/util/Arrays java/util/Optional java/util/regex/Pattern \
    java/util/EnumSet java/util/Comparator java/util/UUID java/math/BigInteger java/math/BigDecimal \
    java/nio/ByteBuffer java/nio/charset/Charset java/time/Duration java/time/Instant java/util/concurrent/Executors";

pub enum LibraryResult<'p> {
    /// An instance of the class of this name.
    Exact(&'p str),
    /// The first argument, or a copy that has its class.
    LikeFirstArgument,
    NotNull,
    /// Not null, unless one of the program's own methods returns that.
    View,
    Any,
}

impl<'p> Usage<'p> {
    /// `None` if it has no result.
    pub(super) fn library_result(&self, call: &Call, callee: &Method) -> Option<LibraryResult<'p>> {
        let (program, class) = (self.program, self.program.class(callee.id.class));
        let lists = |names: &str, name: &str| names.split(' ').any(|listed| listed == name);
        let is_array = || program.load(&call.class).is_ok_and(|it| program.class(it).shape != Shape::Object);
        let is_text = matches!(class.name.as_str(), "java/lang/String" | "java/lang/StringBuilder")
            && descriptor::class_name(callee.signature().result?) == "java/lang/String";
        let is_fixed = !is_virtual(callee) || callee.flags.has(Flags::FINAL) || class.flags.has(Flags::FINAL);
        let is_container = || {
            let mut types = ["java/lang/Iterable", "java/util/Map"].into_iter().filter_map(|it| program.load(it).ok());
            types.any(|ty| program.is_subtype(class.id, ty))
        };
        Some(match (class.name.as_str(), callee.name.as_str()) {
            (class, name) if let Some(container) = Container::returned_by(class, name) => {
                LibraryResult::Exact(container)
            }
            ("java/util/Objects", "requireNonNull") => LibraryResult::LikeFirstArgument,
            ("java/lang/Object", "clone") if call.dispatch != Dispatch::Virtual || is_array() => {
                LibraryResult::LikeFirstArgument
            }
            ("java/util/Arrays", "copyOf" | "copyOfRange") if !callee.descriptor.contains("Class") => {
                LibraryResult::LikeFirstArgument
            }
            (name, "valueOf") if Storage::of_box(name).is_some() => LibraryResult::Exact(name),
            // `String.valueOf` passes on the null of a `toString`.
            _ if is_text && !callee.descriptor.contains("(Ljava/lang/Object;)") => {
                LibraryResult::Exact("java/lang/String")
            }
            (class, name) if callee.is_static() && lists(FACTORIES, class) && !matches!(name, "min" | "max") => {
                LibraryResult::NotNull
            }
            _ if is_fixed && Contract::of(program, callee.id).is_some_and(|it| it.returns == Returns::Value) => {
                LibraryResult::NotNull
            }
            (_, name) if !callee.is_static() && lists(VIEWS, name) && is_container() => LibraryResult::View,
            (_, "clone") if !callee.is_static() => LibraryResult::View,
            _ => LibraryResult::Any,
        })
    }

    /// The program's implementations of one of the JDK's methods, unless they are taken to keep its contract.
    pub(super) fn checked_overriders(&self, method: &Method) -> Option<Vec<MethodId>> {
        let mut own = self.overriders(method)?;
        own.retain(|it| it.class.is_user());
        self.rely_on(Assumption::WellBehavedImplementations);
        if own.len() > MOST_CHECKED || !self.knows_subtypes(method.id.class) {
            self.rely_on(Assumption::OwnClassesKeepContracts);
        }
        Some(if own.len() > MOST_CHECKED { Vec::new() } else { own })
    }
}
