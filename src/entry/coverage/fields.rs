//! Whether each field that the entry reads is constant, or is changed by the driver in every way that a client can.

use rustc_hash::FxHashSet;

use super::uses::{self, Origin};
use super::writers::{Place, Role};
use super::{Checked, Checker, Omission, require};
use crate::entry::api::{is_logger, is_value};
use crate::entry::plan::{MakerId, Member, Purpose, Step};
use crate::program::descriptor::Storage;
use crate::program::ir::Insn;
use crate::program::reliance::{self, Question};
use crate::program::{Class, Field, Flags, MemberName, Method, Shape, Type};

/// A program that reflects is looked at as a whole, if it has no more classes than this.
const MOST_CLASSES: usize = 100;

/// Code that names one of these can write a field without an instruction for it.
const INDIRECT_WRITERS: [&str; 6] = [
    "java/lang/invoke/VarHandle",
    "java/lang/reflect/Field",
    "java/util/concurrent/atomic/AtomicIntegerFieldUpdater",
    "java/util/concurrent/atomic/AtomicLongFieldUpdater",
    "java/util/concurrent/atomic/AtomicReferenceFieldUpdater",
    "sun/misc/Unsafe",
];

/// The instructions that read and write a field.
struct Accesses<'p> {
    reads: Vec<Place<'p>>,
    writes: Vec<Place<'p>>,
}

impl<'p> Checker<'_, 'p> {
    /// The fields of a class's instances that are read.
    pub(super) fn instance_fields(&self, class: &Class) -> Vec<&'p Field> {
        let fields = self.program.lineage(class.id).filter(|it| it.id.is_user()).flat_map(|it| &it.fields);
        fields.filter(|field| !field.is_static() && self.effects.reads.contains(&field.id)).collect()
    }

    fn changes(&self, field: &Field) -> Omission {
        Omission::Changes(format!("{}.{}", self.program.class(field.id.class).binary_name(), field.name))
    }

    fn is_open(&self, field: &Field) -> bool {
        self.api.can_use(field)
    }

    fn accesses(&self, field: &Field) -> Result<Accesses<'p>, Omission> {
        let (program, class) = (self.program, self.program.class(field.id.class));
        require(field.flags.has(Flags::FINAL) || !class.file.has_any_name(&INDIRECT_WRITERS), || self.changes(field))?;
        let is_access = |from: &Method, insn: &Insn| match insn {
            Insn::GetField { field: named, .. }
            | Insn::PutField { field: named, .. }
            | Insn::GetStatic { field: named, .. }
            | Insn::PutStatic { field: named, .. } => {
                named.name == field.name && program.resolve_field(from.id.class, named).is_ok_and(|it| it.0 == field.id)
            }
            _ => false,
        };
        // Only its own class writes a final field, and who reads a value does not matter.
        let is_local = field.flags.has(Flags::FINAL) && (self.is_open(field) || !self.holds_container(field));
        let places = self.places(class, if is_local { Flags(Flags::PRIVATE) } else { field.flags }, is_access)?;
        let (reads, writes) = places.into_iter().partition(|place| place.insn().dst().is_some());
        Ok(Accesses { reads, writes })
    }

    fn holds_container(&self, field: &Field) -> bool {
        field.descriptor.starts_with('[') || field.descriptor.starts_with("Ljava/util/")
    }

    /// If a client can assign the field, so must one of the steps.
    fn assignment(&mut self, field: &Field, steps: &[Step]) -> Checked {
        if field.flags.has(Flags::FINAL) || !self.is_open(field) {
            return Ok(());
        }
        let step =
            steps.iter().filter_map(Step::statement).find(|it| it.member == self.member(Member::Field(field.id)));
        self.operands(step.ok_or_else(|| self.changes(field))?)
    }

    pub(super) fn instance_field(&mut self, id: MakerId, field: &'p Field) -> Checked {
        let accesses = self.accesses(field)?;
        self.assignment(field, &self.plan[id].steps)?;
        let (stores, mut seen) = (self.contents(field, &accesses)?, FxHashSet::default());
        // One part that two objects share, or that is also an argument, is beyond the driver.
        let holds_own =
            self.program.field_type(field).and_then(|ty| self.program.erasure(&ty)).map(|it| self.program.class(it));
        let holds_own = holds_own.is_some_and(|class| class.id.is_user() && !class.flags.has(Flags::ENUM));
        require(!holds_own || !self.effects.compares_references, || Omission::Sharing(self.plan[id].name.clone()))?;
        accesses.writes.into_iter().chain(stores).try_for_each(|place| self.writer(id, place, &mut seen))
    }

    pub(super) fn static_fields(&mut self) -> Checked {
        self.statics(self.effects.own_reads(self.program), true)
    }

    /// Reflection may read any state of the program. So the entry must get none, and no static field may ever change.
    pub(super) fn fixed_statics(&mut self) -> Checked {
        let (program, names) = (self.program, self.program.files().all_classes());
        let is_own = |&maker: &MakerId| self.class_of(maker).id.is_user();
        require(names.len() <= MOST_CLASSES && !self.makers.iter().any(is_own), || Omission::UnscannedCode)?;
        let load = |name: &String| program.load(name).map(|id| program.class(id)).map_err(|_| Omission::UnscannedCode);
        let classes = names.iter().map(load).collect::<Result<Vec<_>, _>>()?;
        let fields: Vec<_> = classes.iter().filter(|it| it.id.is_user()).flat_map(|class| &class.fields).collect();
        let reads_fields = |class: &&Class| {
            let reaches_field = |member: MemberName| match &*member.class {
                "java/lang/reflect/Field" => member.name == "get" || member.name.starts_with("set"),
                "java/lang/invoke/MethodHandles$Lookup" => {
                    member.name.ends_with("etter") || member.name.contains("Var")
                }
                class => class == "sun/misc/Unsafe",
            };
            reliance::note(|| Question::Members(class.name.clone()));
            class.file.named_members().any(|(_, member)| reaches_field(member))
        };
        let is_constant = |field: &&Field| {
            let is_plain = field.storage != Storage::Ref || field.descriptor == "Ljava/lang/String;";
            !field.is_static() || field.flags.has(Flags::FINAL) && is_plain
        };
        require(fields.iter().all(is_constant) || !classes.iter().any(reads_fields), || Omission::UnscannedCode)?;
        // What objects hold is checked only as far as it is seen to be read.
        let holds_own = |field: &&Field| {
            let is_own = |ty: &Type| program.erasure(ty).is_none_or(|class| class.is_user());
            field.is_static() && program.field_type(field).is_none_or(|ty| ty.contains(&is_own))
        };
        require(!fields.iter().any(holds_own), || Omission::UnscannedCode)?;
        self.statics(fields, false)
    }

    fn statics(&mut self, fields: Vec<&'p Field>, may_change: bool) -> Checked {
        let (program, steps) = (self.program, &self.plan.static_steps);
        for field in fields.into_iter().filter(|field| field.is_static()) {
            let (class, changes) = (program.class(field.id.class), self.changes(field));
            let is_constant =
                field.flags.has(Flags::FINAL) && !field.descriptor.ends_with(';') && !self.holds_container(field);
            if field.flags.has(Flags::SYNTHETIC | Flags::ENUM) || is_constant {
                // The compiler's own tables are of numbers, or of an enum's constants.
                if class.flags.has(Flags::ENUM) {
                    self.immutable(class, &|| changes.clone())?;
                }
                continue;
            }
            let accesses = self.accesses(field)?;
            self.assignment(field, steps)?;
            let (stores, mut seen) = (self.contents(field, &accesses)?, FxHashSet::default());
            let writes: Vec<_> = accesses.writes.into_iter().chain(stores).collect();
            let is_initial = |place: &Place| place.method.name == "<clinit>" && place.method.id.class == class.id;
            if !writes.iter().all(is_initial) || !field.flags.has(Flags::FINAL) && self.is_open(field) {
                // The static steps all come first, but a client can make objects and initialise classes in between.
                let is_own = |&it: &MakerId| {
                    let draft = self.planner.draft(it);
                    draft.class.id.is_user() && draft.purpose == Purpose::Value && !draft.class.flags.has(Flags::ENUM)
                };
                let is_captured =
                    self.makers.iter().any(is_own) || self.effects.read_by_initialisers.contains(&field.id);
                require(may_change && !is_captured, || changes.clone())?;
            }
            writes.into_iter().try_for_each(|it| self.covered(it.method, Role::ChangesStatic(class.id), &mut seen))?;
        }
        Ok(())
    }

    /// Checks that nobody else can change what a field holds. Returns the accesses that lead to a change of it.
    fn contents(&mut self, field: &'p Field, accesses: &Accesses<'p>) -> Result<Vec<Place<'p>>, Omission> {
        let changes = self.changes(field);
        let ty = self.program.field_type(field).ok_or_else(|| changes.clone())?;
        let origins: Vec<_> = accesses.writes.iter().map(|&write| uses::origin(self.program, write)).collect();
        let are_all = |wanted: Origin| {
            origins.iter().all(|it| it.0 == wanted) && (field.flags.has(Flags::FINAL) || !self.is_open(field))
        };
        let inside = match &ty {
            _ if are_all(Origin::Stateless) && !origins.is_empty() => return Ok(Vec::new()),
            Type::Array(element) => std::slice::from_ref(&**element),
            Type::Class(class, elements) if self.is_collection(self.program.class(*class)) && !elements.is_empty() => {
                elements
            }
            _ => return self.immutable_type(&ty, &changes).map(|()| Vec::new()),
        };
        let (is_unmodifiable, is_new) = (are_all(Origin::Unmodifiable), are_all(Origin::New) && !self.is_open(field));
        let mut rows = 0;
        for mut element in inside {
            while let (Type::Array(row), Type::Array(_), true) = (element, &ty, field.is_static()) {
                (element, rows) = (row, rows + 1);
            }
            match element {
                Type::Class(class, nested)
                    if field.is_static()
                        && !is_unmodifiable
                        && !matches!(ty, Type::Array(_))
                        && std::ptr::eq(element, &inside[inside.len() - 1])
                        && self.is_collection(self.program.class(*class))
                        && !nested.is_empty() =>
                {
                    rows += 1;
                    nested.iter().try_for_each(|it| self.immutable_type(it, &changes))?;
                }
                _ => self.immutable_type(element, &changes)?,
            }
        }
        if is_unmodifiable {
            return Ok(Vec::new());
        }
        require(is_new, || changes.clone())?;
        let made = accesses.writes.iter().zip(&origins).filter_map(|(&write, origin)| Some((write, origin.1?)));
        let mut stores = Vec::new();
        for (access, start) in accesses.reads.iter().map(|&read| (read, read)).chain(made) {
            let is_changed = uses::is_changed(self.program, start, field.id, rows).ok_or_else(|| changes.clone())?;
            stores.extend(is_changed.then_some(access));
        }
        Ok(stores)
    }

    fn is_collection(&self, class: &Class) -> bool {
        !class.id.is_user()
            && (self.api.is_a(class.id, "java/util/Collection") || self.api.is_a(class.id, "java/util/Map"))
    }

    fn immutable_type(&mut self, ty: &Type, changes: &Omission) -> Checked {
        match ty {
            Type::Class(class, inside)
                if self.program.class(*class).name == "java/util/Optional" && !inside.is_empty() =>
            {
                self.immutable_type(&inside[0], changes)
            }
            Type::Class(class, _) => self.immutable(self.program.class(*class), &|| changes.clone()),
            _ => Err(changes.clone()),
        }
    }

    /// Whether nothing that is read of a class's instances can change once they are made.
    pub(super) fn immutable(&mut self, class: &'p Class, omission: &dyn Fn() -> Omission) -> Checked {
        if is_value(class) || is_logger(class) || !self.immutable.insert(class.id) {
            return Ok(());
        }
        require(
            class.shape == Shape::Object && (class.id.is_user() || class.package() == "java/util/function"),
            omission,
        )?;
        let program = self.program;
        for &made in self.effects.instantiated.iter().filter(|&&made| program.is_subtype(made, class.id)) {
            let is_stateless =
                |it: &Class| it.id.is_user() || it.instance_slots.is_empty() || it.name == "java/lang/Enum";
            require(program.lineage(made).all(is_stateless), omission)?;
            for field in self.instance_fields(program.class(made)) {
                let accesses = self.accesses(field)?;
                let stores = self.contents(field, &accesses)?;
                let is_initial = |place: &Place| place.method.name == "<init>" && place.is_on_this();
                let is_closed = field.flags.has(Flags::FINAL) || !self.is_open(field);
                require(is_closed && accesses.writes.iter().chain(&stores).all(is_initial), || self.changes(field))?;
            }
        }
        Ok(())
    }
}
