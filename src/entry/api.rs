//! The program as a client sees it: what the client can name and call, and how its classes are related.

use rustc_hash::FxHashSet;

use crate::program::descriptor::{self, Storage};
use crate::program::{Class, ClassId, Field, Flags, Method, Program, Shape, Type};

/// Where the code that calls the entry is.
#[derive(Clone, Debug, PartialEq)]
pub enum Client {
    Anywhere,
    /// The entry, or a type in its signature, is not public.
    InPackage(String),
}

impl Client {
    pub fn of(program: &Program, entry: &Method) -> Self {
        let (class, signature) = (program.class(entry.id.class), entry.signature());
        let named = signature.parameters.iter().chain(&signature.result);
        let named = named.filter_map(|ty| program.load(descriptor::class_name(ty.trim_start_matches('['))).ok());
        let is_public = |class| Self::Anywhere.can_name(program, program.class(class));
        let is_hidden = |ty: &Type| matches!(*ty, Type::Class(class, _) if !is_public(class));
        let generic = program.method_type(entry).map(|ty| ty.parameters).unwrap_or_default();
        let has_hidden_argument = generic.iter().any(|parameter| parameter.contains(&is_hidden));
        match entry.flags.has(Flags::PUBLIC) && named.chain([class.id]).all(is_public) && !has_hidden_argument {
            true => Self::Anywhere,
            false => Self::InPackage(class.package().into()),
        }
    }

    /// Whether it has access to a member of `class` with these flags.
    pub fn can_use(&self, class: &Class, flags: Flags) -> bool {
        let is_inside = class.id.is_user() && matches!(self, Self::InPackage(package) if package == class.package());
        !flags.has(Flags::SYNTHETIC) && (flags.has(Flags::PUBLIC) || is_inside && !flags.has(Flags::PRIVATE))
    }

    pub fn can_name(&self, program: &Program, class: &Class) -> bool {
        let is_exported = class.id.is_user() || class.shape != Shape::Object || class.name.starts_with("java");
        match class.nesting() {
            None => is_exported && self.can_use(class, class.flags),
            Some(nest) => {
                let outer = nest.outer.filter(|outer| outer.len() < class.name.len());
                let outer = outer.and_then(|outer| program.load(&outer).ok());
                self.can_use(class, nest.flags) && outer.is_some_and(|it| self.can_name(program, program.class(it)))
            }
        }
    }
}

pub struct Api<'p> {
    pub program: &'p Program,
    pub client: Client,
    /// The package that the driver is in.
    pub package: &'p str,
    /// Whether the client must work with both versions of the program.
    pub is_paired: bool,
}

impl<'p> Api<'p> {
    pub fn new(program: &'p Program, entry: &Method) -> Self {
        let (client, package) = (Client::of(program, entry), program.class(entry.id.class).package());
        Self { program, client, package, is_paired: false }
    }

    pub fn class(&self, name: &str) -> Option<&'p Class> {
        self.program.load(name).ok().map(|id| self.program.class(id))
    }

    pub fn is_a(&self, class: ClassId, parent: &str) -> bool {
        self.class(parent).is_some_and(|parent| self.program.is_subtype(class, parent.id))
    }

    /// A class in Java syntax, if the client can name it.
    pub fn spell(&self, class: ClassId) -> Option<String> {
        let class = self.program.class(class);
        let is_shadowed = || self.class(format!("{}/{}", self.package, class.simple_name()).trim_start_matches('/'));
        let name = match (class.shape, class.nesting()) {
            (Shape::Array { element, .. }, _) => return Some(self.spell(element)? + "[]"),
            _ if class.is_former() || !self.client.can_name(self.program, class) => return None,
            _ if self.is_paired && self.program.counterpart(class.id).is_none() => return None,
            (_, Some(nest)) => format!("{}.{}", self.spell(self.class(&nest.outer?)?.id)?, nest.simple_name?),
            _ if class.package() == "java/lang" && is_shadowed().is_none() => class.simple_name(),
            _ => class.binary_name(),
        };
        name.split('.').all(is_identifier).then_some(name)
    }

    pub fn spell_descriptor(&self, descriptor: &str) -> Option<String> {
        self.spell(self.class(descriptor::class_name(descriptor))?.id)
    }

    /// A method of the old version is called by calling its counterpart.
    pub fn can_call(&self, method: &Method) -> bool {
        let other = if self.is_paired { self.program.counterpart_of_method(method) } else { Some(method) };
        other.is_some_and(|other| self.has_access([(method.id.class, method.flags), (other.id.class, other.flags)]))
            && (method.name == "<init>" || is_identifier(&method.name))
    }

    pub fn can_use(&self, field: &Field) -> bool {
        let other = if self.is_paired { self.program.counterpart_of_field(field) } else { Some(field) };
        other.is_some_and(|other| self.has_access([(field.id.class, field.flags), (other.id.class, other.flags)]))
    }

    /// To a member in each version, given by its class and its flags.
    fn has_access(&self, members: [(ClassId, Flags); 2]) -> bool {
        members.into_iter().all(|(class, flags)| {
            let class = self.program.class(class);
            let newer = class.is_former().then(|| self.program.counterpart(class.id)).flatten();
            self.client.can_use(newer.unwrap_or(class), flags)
        })
    }

    /// The instance methods that a client can call on a class, but for those that only the JDK declares.
    pub fn instance_methods(&self, class: ClassId) -> Vec<&'p Method> {
        let mut seen = FxHashSet::default();
        let declared = self.supertypes(class).into_iter().filter(|it| it.id.is_user()).flat_map(|it| &it.methods);
        let callable = declared.filter(|it| !it.is_static() && it.name != "<init>" && self.can_call(it));
        callable.filter(|method| seen.insert((&method.name, method.signature().parameters))).collect()
    }

    /// A class and all above it, each before its own supertypes.
    pub fn supertypes(&self, class: ClassId) -> Vec<&'p Class> {
        let mut all: Vec<_> = self.program.class(class).supertypes.iter().map(|&id| self.program.class(id)).collect();
        all.sort_by_key(|class| (class.is_interface(), std::cmp::Reverse(class.supertypes.len()), &class.name));
        all
    }
}

/// A class file may name things with text that would be code in Java source.
pub fn is_identifier(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '$'))
}

pub fn is_concrete(class: &Class) -> bool {
    !class.flags.has(Flags::ABSTRACT | Flags::INTERFACE)
}

/// Whether two classes are one, or nested in one.
pub fn share_nest(a: &Class, b: &Class) -> bool {
    a.name.split('$').next() == b.name.split('$').next()
}

/// Whether a class belongs to a logging library, whose state no result depends on.
pub fn is_logger(class: &Class) -> bool {
    let packages =
        ["java/util/logging", "org/slf4j", "org/apache/log4j", "org/apache/logging", "org/apache/commons/logging"];
    class.name.starts_with("java/lang/System$Logger") || packages.iter().any(|package| class.name.starts_with(package))
}

/// The JDK's classes, beyond strings and boxes, whose instances no client can change.
const IMMUTABLE: &str = "java/lang/Class java/math/BigDecimal java/math/BigInteger java/math/MathContext java/net/URI \
    java/nio/charset/Charset java/util/Locale java/util/OptionalDouble java/util/OptionalInt java/util/OptionalLong \
    java/util/UUID java/util/regex/Pattern";

/// Whether a class is a primitive type, or one of the JDK whose instances cannot change and hold none that can.
pub fn is_value(class: &Class) -> bool {
    let is_plain = class.shape == Shape::Primitive || class.name == "java/lang/String";
    let is_time = class.name.starts_with("java/time/") && class.flags.has(Flags::FINAL);
    is_plain
        || Storage::of_box(&class.name).is_some()
        || !class.id.is_user() && class.flags.has(Flags::ENUM)
        || is_time && !class.name.ends_with("Builder")
        || IMMUTABLE.split(' ').any(|name| name == class.name)
}
