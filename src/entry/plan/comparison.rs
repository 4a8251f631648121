//! Plans what a client can see of two versions after the call: its operands, later calls, getters and static state.

use super::planner::Purpose;
use super::{MakerId, Planner, Template};
use crate::entry::api::{is_concrete, is_identifier, is_value};
use crate::entry::getters;
use crate::entry::reach::{Effects, Extent, Reach};
use crate::program::descriptor::{self, Storage};
use crate::program::former::unmoved;
use crate::program::{Class, Field, Flags, Method, Type};

const MOST_PROBES: usize = 24;
const MOST_LOOKS: usize = 48;
/// The depth at which the arguments of later calls are planned.
const LATER: usize = 1;

#[derive(Default)]
pub struct Comparison {
    pub is_void: bool,
    pub prints: bool,
    /// The operands of the call that it may change, by their place.
    pub changed: Vec<usize>,
    /// The class and the name of each static field that it may change.
    pub statics: Vec<(String, String)>,
    /// Any number of these follow the call, in any order.
    pub probes: Vec<Probe>,
    /// The objects to which a client can do nothing but those.
    pub probed: Vec<Target>,
    pub looks: Vec<Look>,
    /// The type of the result, if there are probes of it.
    pub result: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Operand(usize),
    Result,
}

/// A later call on an object that the client has.
pub struct Probe {
    pub target: Target,
    pub name: String,
    pub call: Template,
    pub is_void: bool,
}

/// A getter or a field, which is read on every instance that the client has got, or is static.
pub struct Look {
    pub class: String,
    /// Such as `size()`.
    pub member: String,
    pub is_static: bool,
}

impl<'p> Planner<'p> {
    /// Follows [`Planner::plan_call`]. It adds nothing for a driver to do yet.
    pub fn plan_comparison(&mut self) {
        let (program, all) = (self.program, &self.reach.effects);
        let mut reach = Reach::of_both(program, Extent::Whole);
        all.instantiated.iter().for_each(|&class| reach.add_instance(class));
        reach.add_call(self.entry);
        let own = reach.effects;
        let is_unknown = own.is_partial || own.reflects;
        let changes_builder = own.changed.iter().any(|&class| !is_value(program.class(class)));
        let may_change =
            is_unknown || changes_builder || own.writes_arrays || own.passes_objects || !own.writes.is_empty();
        let can_change = |&(_, maker): &(usize, MakerId)| {
            may_change && self.draft(maker).purpose != Purpose::Unread && !is_value(self.draft(maker).class)
        };
        let changed = self.plan.call.makers().enumerate().filter(can_change).map(|(place, _)| place).collect();
        self.plan.comparison = Some(Comparison {
            is_void: self.entry.signature().result.is_none() && self.entry.name != "<init>",
            prints: is_unknown || self.prints(all),
            changed,
            statics: self.changed_statics(&own, may_change),
            ..Comparison::default()
        });
    }

    fn prints(&self, effects: &Effects) -> bool {
        let program = self.program;
        let mut calls = effects.external_calls.iter().map(|&it| program.describe(it));
        effects.reads.iter().any(|it| program.class(it.class).name == "java/lang/System")
            || calls.any(|it| {
                it.starts_with("java.lang.IO.") || it.ends_with("printStackTrace") || it.ends_with("dumpStack")
            })
    }

    /// What a static field holds can change only if there is a step that changes it, or else coverage is partial.
    fn changed_statics(&self, effects: &Effects, may_change: bool) -> Vec<(String, String)> {
        let program = self.program;
        let holds_object = |field: &&Field| {
            let held = program.load(descriptor::class_name(&field.descriptor));
            may_change && !self.plan.static_steps.is_empty() && !held.is_ok_and(|it| is_value(program.class(it)))
        };
        let read = effects.reads.iter().map(|&id| program.field(id)).filter(holds_object);
        let fields = effects.writes.iter().map(|&id| program.field(id)).chain(read);
        let fields = fields.filter(|it| it.is_static() && it.id.class.is_user() && !it.flags.has(Flags::SYNTHETIC));
        let mut names: Vec<_> = fields.map(|it| (unmoved(&program.class(it.id.class).name), it.name.clone())).collect();
        names.sort();
        names.dedup();
        names
    }

    /// Returns the targets whose every method has a probe.
    pub fn plan_later_calls(&mut self) -> Vec<Target> {
        let Some(mut comparison) = self.plan.comparison.take() else { return Vec::new() };
        let operands: Vec<_> = self.plan.call.makers().collect();
        let mut targets: Vec<_> =
            comparison.changed.iter().map(|&place| (Target::Operand(place), operands[place])).collect();
        let result = self.result_maker().filter(|_| !self.plan.is_reflective);
        comparison.result = result.map(|maker| self.plan[maker].name.clone());
        targets.extend(result.map(|maker| (Target::Result, maker)));
        targets.retain(|&(_, maker)| {
            self.draft(maker).class.id.is_user() && !self.draft(maker).class.name.starts_with('[')
        });
        targets.retain(|&(target, maker)| self.probe(target, maker, &mut comparison.probes));
        self.expand_waiting();

        let mut classes: Vec<_> = self.reach.effects.instantiated.iter().map(|&it| self.program.class(it)).collect();
        classes.retain(|class| !class.flags.has(Flags::ENUM));
        comparison.looks.extend(classes.into_iter().flat_map(|class| self.looks(class)));
        comparison.looks.truncate(MOST_LOOKS);
        comparison.looks.extend(self.static_looks(&comparison.statics));
        self.plan.comparison = Some(comparison);
        targets.into_iter().map(|(target, _)| target).collect()
    }

    fn result_maker(&mut self) -> Option<MakerId> {
        let class = match self.entry.signature().result {
            None if self.entry.name == "<init>" => self.entry.id.class,
            result => self.api.class(descriptor::class_name(result?))?.id,
        };
        let ty: Type = self.receiver_type(self.program.class(class));
        class.is_user().then(|| self.want(&ty, Purpose::Value))?
    }

    /// False if it leaves out something that a client can do to the object.
    fn probe(&mut self, target: Target, maker: MakerId, probes: &mut Vec<Probe>) -> bool {
        let (program, class) = (self.program, self.draft(maker).class);
        let mut is_complete =
            self.is_closed(class) && program.counterpart(class.id).is_some_and(|it| self.is_closed(it));
        let mut methods = self.api.instance_methods(class.id);
        methods.sort_by_key(|method| method.signature().parameters.len());
        for method in methods {
            let call = self.call_on(maker, method).map(|call| call.0).filter(|_| probes.len() < MOST_PROBES);
            let Some(call) = call.filter(|call| call.makers().all(|it| self.can_make(it))) else {
                is_complete = false;
                continue;
            };
            self.use_makers(call.makers(), LATER);
            self.reach.add_call(method);
            let name = format!("{}({})", method.name, if call.operands.len() > 1 { "..." } else { "" });
            probes.push(Probe { target, name, call, is_void: method.signature().result.is_none() });
        }
        is_complete
    }

    /// Whether the methods of a class that both versions have are all that a client can use of its instances.
    fn is_closed(&self, class: &'p Class) -> bool {
        let program = self.program;
        let own: Vec<_> = self.api.supertypes(class.id).into_iter().filter(|it| it.superclass.is_some()).collect();
        let is_hidden = |field: &Field| field.is_static() || field.flags.has(Flags::PRIVATE);
        let is_new_override =
            |method: &Method| program.counterpart_of_method(method).is_some_and(|it| !it.id.class.is_user());
        is_concrete(class)
            && program.subtypes(class).is_empty()
            && own.iter().all(|it| it.id.is_user() || it.methods.iter().all(|method| !method.has_code()))
            && own.iter().all(|it| it.fields.iter().all(is_hidden))
            && own.iter().filter(|it| it.id.is_user()).all(|it| !it.methods.iter().any(is_new_override))
    }

    fn looks(&self, class: &'p Class) -> Vec<Look> {
        let Some(name) = self.api.spell(class.id) else { return Vec::new() };
        let pure = getters(self.program, &class.binary_name());
        let is_getter = |method: &&Method| method.descriptor.starts_with("()") && pure.contains(&method.name);
        let calls =
            self.api.instance_methods(class.id).into_iter().filter(is_getter).map(|it| format!("{}()", it.name));
        let fields =
            self.program.lineage(class.id).flat_map(|it| &it.fields).filter(|it| !it.is_static() && self.can_read(it));
        calls
            .chain(fields.map(|it| it.name.clone()))
            .map(|member| Look { class: name.clone(), member, is_static: false })
            .collect()
    }

    fn can_read(&self, field: &Field) -> bool {
        field.id.class.is_user() && is_identifier(&field.name) && self.api.can_use(field)
    }

    fn static_looks(&self, statics: &[(String, String)]) -> Vec<Look> {
        let mut classes: Vec<_> = statics.iter().filter_map(|(class, _)| self.api.class(class)).collect();
        classes.dedup_by_key(|class| class.id);
        let mut looks = Vec::new();
        for (class, name) in classes.into_iter().filter_map(|class| Some((class, self.api.spell(class.id)?))) {
            let is_getter = |method: &&Method| {
                let gives_value = method
                    .signature()
                    .result
                    .is_some_and(|it| Storage::of(it) != Storage::Ref || it.starts_with("Ljava/"));
                method.is_static() && method.descriptor.starts_with("()") && gives_value && self.api.can_call(method)
            };
            let calls = class.methods.iter().filter(is_getter).map(|it| format!("{}()", it.name));
            let is_changed =
                |field: &&Field| statics.contains(&(class.name.clone(), field.name.clone())) && self.can_read(field);
            let fields = class.fields.iter().filter(is_changed).map(|it| it.name.clone());
            looks.extend(fields.chain(calls).map(|member| Look { class: name.clone(), member, is_static: true }));
        }
        looks
    }
}
