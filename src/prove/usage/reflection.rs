//! The fields that the program may write without naming them in an instruction.

use super::Usage;
use crate::program::{ClassId, Field, Flags, Mention};

/// The members through which code can write a field without naming it in an instruction.
const REFLECTIVE_WRITES: &str = "getDeclaredField getDeclaredFields getField getFields findVarHandle findStaticVarHandle \
    findSetter findStaticSetter newUpdater";
/// In a program of no more classes, such code is taken to write any field, and not only those that it may know of.
const SMALL_PROGRAM: usize = 50;

impl Usage<'_> {
    /// Whether the program may write a field by reflection, a handle or an atomic updater.
    pub fn is_written_by_name(&self, field: &Field) -> bool {
        if field.is_static() && field.flags.has(Flags::FINAL) {
            return false;
        }
        let users = REFLECTIVE_WRITES.split(' ').flat_map(|name| self.index.mentioning(&Mention::Member(name.into())));
        let is_named = !self.index.mentioning(&Mention::Text(field.name.clone())).is_empty();
        let is_small = self.index.has_at_most(SMALL_PROGRAM) && !self.is_dependency(field.id.class);
        let mut users = users.filter(|&&user| !self.is_dependency(user) || self.is_dependency(field.id.class));
        users.any(|user| {
            is_named && field.flags.has(Flags::VOLATILE) || is_small || self.nest(field.id.class).contains(user)
        }) || is_named && self.is_named_for_reflection(field)
    }

    /// Whether a class that has the field's name as a string also looks fields up. It is enough that it uses one
    /// that does, if it may know of the field's class.
    fn is_named_for_reflection(&self, field: &Field) -> bool {
        let naming = self.index.mentioning(&Mention::Text(field.name.clone()));
        let package = |class: ClassId| self.program.class(class).package();
        let uses =
            |class: ClassId, other: ClassId| self.program.class(class).may_refer_to(&self.program.class(other).name);
        let may_know = |class: ClassId| {
            let mut holders = self.subtypes(field.id.class).iter().chain([&field.id.class]);
            package(class) == package(field.id.class) || holders.any(|&holder| uses(class, holder))
        };
        let users = REFLECTIVE_WRITES.split(' ').flat_map(|name| self.index.mentioning(&Mention::Member(name.into())));
        let users: Vec<_> = users.copied().collect();
        let has_helper = |class: ClassId| users.iter().any(|&user| uses(class, user));
        naming.iter().any(|&class| users.contains(&class) || may_know(class) && has_helper(class))
    }
}
