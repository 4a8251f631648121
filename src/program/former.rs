//! A program that holds two versions. The classes of the old one are in a name space of their own.

use super::{Class, ClassId, Field, Method, Program};

/// Comes before the name of each class of the old version.
pub const FORMER: &str = "cupper/old/";
/// The folder of resources that say what the change can affect. A class has one with a line for each such method.
pub const AFFECTED: &str = "cupper/affected/";
/// A resource that every such program has.
pub const PAIRED: &str = "cupper/paired";
/// A resource that is there if the two versions' own resources differ.
pub const RESOURCES_DIFFER: &str = "cupper/resources-differ";

/// A name or a descriptor as its own version has it.
pub fn unmoved(name: &str) -> String {
    name.replace(FORMER, "")
}

impl Class {
    pub fn is_former(&self) -> bool {
        self.name.trim_start_matches(['[', 'L']).starts_with(FORMER)
    }
}

impl Program {
    /// What a class is in the other version. The JDK's classes and a shared library's are in both.
    pub fn counterpart(&self, class: ClassId) -> Option<&Class> {
        let own = self.class(class);
        let name = match own.shape {
            _ if !class.is_user() => return Some(own),
            super::Shape::Array { element, .. } => {
                return self.array_of(self.counterpart(element)?.id).ok().map(|id| self.class(id));
            }
            _ if own.is_former() => unmoved(&own.name),
            _ => format!("{FORMER}{}", own.name),
        };
        let is_shared = !own.is_former() && self.is_library(own);
        self.load(&name).ok().map(|id| self.class(id)).or(is_shared.then_some(own))
    }

    /// What a call of a method runs in the other version, which may inherit it.
    pub fn counterpart_of_method(&self, method: &Method) -> Option<&Method> {
        let (class, descriptor) = (self.counterpart(method.id.class)?, unmoved(&method.descriptor));
        let interfaces = class.supertypes.iter().map(|&id| self.class(id)).filter(|it| it.is_interface());
        let owners =
            self.lineage(class.id).chain(interfaces).take(if method.name == "<init>" { 1 } else { usize::MAX });
        let mut methods = owners.flat_map(|owner| &owner.methods);
        let found = methods.find(|other| other.name == method.name && unmoved(&other.descriptor) == descriptor);
        found.filter(|other| other.is_static() == method.is_static())
    }

    pub fn counterpart_of_field(&self, field: &Field) -> Option<&Field> {
        let is_same = |other: &Field| {
            other.name == field.name
                && other.is_static() == field.is_static()
                && unmoved(&other.descriptor) == unmoved(&field.descriptor)
        };
        self.find_field(self.counterpart(field.id.class)?.id, &is_same)
    }

    /// The methods of a class of the new version that the change can affect, each as its name and descriptor.
    pub fn affected_methods(&self, class: &Class) -> Vec<String> {
        let files = self.files().resources(&format!("{AFFECTED}{}", class.name)).unwrap_or_default();
        files
            .iter()
            .flat_map(|it| String::from_utf8_lossy(&it.bytes).lines().map(String::from).collect::<Vec<_>>())
            .collect()
    }

    pub fn is_affected(&self, method: &Method) -> bool {
        self.affected_methods(self.class(method.id.class)).contains(&format!("{}{}", method.name, method.descriptor))
    }

    pub fn has_two_versions(&self) -> bool {
        self.files().resources(PAIRED).is_ok_and(|files| !files.is_empty())
    }

    pub fn resources_differ(&self) -> bool {
        self.files().resources(RESOURCES_DIFFER).is_ok_and(|files| !files.is_empty())
    }
}
