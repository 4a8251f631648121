//! The fields that the program may write without naming them in an instruction.

use super::contents::Flow;
use super::{Contents, Generic, Kind, Usage};
use crate::program::ir::Insn;
use crate::program::{ClassId, Field, Flags, Mention, Site};

/// The members through which code can write a field without naming it in an instruction.
const REFLECTIVE_WRITES: &str = "getDeclaredField getDeclaredFields getField getFields findVarHandle findStaticVarHandle \
    findSetter findStaticSetter newUpdater";
/// In a program of no more classes, such code is taken to write any field, and not only those that it may know of.
const SMALL_PROGRAM: usize = 50;
const FIELD: &str = "java/lang/reflect/Field";
const SETTERS: &str = "set setBoolean setByte setChar setShort setInt setLong setFloat setDouble";
/// These turn a `Field` into a way to write it whose uses are not followed.
const CONVERSIONS: &str = "unreflectSetter unreflectVarHandle objectFieldOffset staticFieldOffset";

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
            || self.may_be_set(field)
    }

    /// Whether the program calls `Field.set` on an object that has the field. What a client passes as any `Object` is
    /// the client's own use of reflection.
    fn may_be_set(&self, field: &Field) -> bool {
        let (targets, program, owner) =
            (self.set_objects.get_or_init(|| self.find_set_objects()), self.program, field.id.class);
        let has_field = |kind: &Kind| match *kind {
            Kind::Exact(class) => program.is_subtype(class, owner),
            Kind::Given(Generic { class, .. }) if !class.is_user() => false,
            Kind::Given(Generic { class, .. }) | Kind::Below(class) => {
                let mut holders = self.subtypes(owner).iter().chain([&owner]);
                holders.any(|&holder| program.is_subtype(holder, class))
            }
            Kind::Unknown => true,
        };
        !self.is_dependency(owner) && (targets.kinds.iter().any(has_field) || field.is_static() && targets.null)
    }

    /// The objects that the program's own code passes to `Field.set`.
    fn find_set_objects(&self) -> Contents {
        let own_users = |names: &str| -> Vec<ClassId> {
            let users = names.split(' ').flat_map(|name| self.index.mentioning(&Mention::Member(name.into())));
            users.copied().filter(|&user| !self.is_dependency(user)).collect()
        };
        if own_users(REFLECTIVE_WRITES).is_empty() {
            return Contents::default();
        }
        let listing = own_users("getDeclaredFields getFields");
        if own_users(CONVERSIONS).iter().any(|user| listing.contains(user)) {
            return Contents::anything();
        }
        // The answer must not rest on itself, so meanwhile any field may be set.
        let wary = Usage::new(self.index, self.client);
        wary.set_objects.get_or_init(Contents::anything);
        let mut flow = Flow::new(&wary);
        let setters = own_users(SETTERS).into_iter().map(|user| self.program.class(user));
        for method in setters.filter(|class| class.may_refer_to(FIELD)).flat_map(|class| &class.methods) {
            for (insn, pc) in self.code(method.id).iter().flat_map(|code| code.insns.iter().zip(0..)) {
                if let Insn::Invoke(call) = insn
                    && call.class == FIELD
                    && SETTERS.split(' ').any(|name| name == call.name)
                    && !self.is_dead(method.id)
                {
                    flow.add_operand(Site { method: method.id, pc }, call.args[1], false);
                }
            }
        }
        let objects = flow.finish();
        self.spend(wary.take_work() as usize);
        objects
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
