//! The calls by which a client can change what the entry reads: on an object, on its parts, and on static state.
//!
//! What is picked here only steers the search. `coverage` checks by itself that nothing was left out.

use super::planner::Purpose;
use super::{MakerId, Member, Planner, Step, Template};
use crate::entry::api::{is_concrete, is_value, share_nest};
use crate::entry::reach::{Effects, Extent, Reach, THIS};
use crate::program::ir::{Arg, Insn};
use crate::program::{Class, Field, Flags, Method, Relation, Shape, Type, descriptor};

/// How many methods a job may scan for their effects.
const MOST_SCANS: usize = 400;
const MOST_PARTS: usize = 4;
/// How many classes are searched for the writers of a static field.
const MOST_USERS: usize = 8;
/// The names of methods that keep their last argument, or pass it on to be kept.
const KEEPERS: [&str; 8] = ["add", "addFirst", "addLast", "checkNotNull", "offer", "push", "put", "requireNonNull"];
const MOST_IMPLEMENTATIONS: usize = 4;

/// A method that a client can call, with what it does.
struct Candidate<'p> {
    method: &'p Method,
    effects: Effects,
}

impl<'p> Planner<'p> {
    /// Gives a maker its steps, unless it has them.
    pub(super) fn plan_steps(&mut self, maker: MakerId, depth: usize) {
        if std::mem::replace(&mut self.draft_mut(maker).has_steps, true) {
            return;
        }
        let class = self.draft(maker).class;
        let mut inherited = self.program.lineage(class.id).filter(|it| !it.id.is_user() && it.superclass.is_some());
        if !class.id.is_user() || matches!(class.shape, Shape::Array { .. }) || inherited.any(is_concrete) {
            let steps = self.library_steps(maker).into_iter().map(Step::Statement).collect();
            self.offer(Some(maker), steps, depth);
            let on_elements = Vec::from_iter(self.step_on_element(maker, depth));
            self.offer(Some(maker), on_elements, depth);
        }
        let fields = self.fields_read(class);
        if fields.is_empty() {
            return;
        }
        let methods = self.api.instance_methods(class.id).into_iter().chain(self.takers(class, &fields)).collect();
        let candidates = self.candidates(class, methods);
        self.offer_writers(Some(maker), &fields, &candidates, depth);
        let kept = self.kept_operands(maker, &fields, depth);
        self.offer(Some(maker), kept, depth);
    }

    /// The methods elsewhere that take an instance as an argument, and have access to more of it than a client.
    fn takers(&self, class: &'p Class, fields: &[&Field]) -> Vec<&'p Method> {
        let is_closed = |flags: Flags| !flags.has(Flags::PUBLIC | Flags::PRIVATE);
        let opens_to_package = fields.iter().any(|it| is_closed(it.flags) && !it.flags.has(Flags::FINAL))
            || class.methods.iter().any(|it| is_closed(it.flags) && !it.is_static() && it.name != "<init>");
        let is_near = |user: &&Class| share_nest(user, class) || opens_to_package && user.package() == class.package();
        let users = self.program.related(Relation::Uses, class).filter(is_near).take(MOST_USERS);
        let own = descriptor::of_class(&class.name);
        let takes_one = |method: &&Method| {
            let is_own = !method.is_static() && self.program.is_subtype(class.id, method.id.class);
            !is_own
                && method.has_code()
                && method.name != "<init>"
                && method.signature().parameters.contains(&&*own)
                && self.api.can_call(method)
        };
        users.flat_map(|user| &user.methods).filter(takes_one).collect()
    }

    fn step_on_element(&mut self, maker: MakerId, depth: usize) -> Option<Step> {
        let ty = self.draft(maker).ty.clone();
        let element = self.want(&self.element_type(&ty)?, Purpose::Value)?;
        self.plan_steps(element, depth + 1);
        let getter = self.element_of(Template::new("#", vec![self.changed(maker)]), &ty)?;
        (!self.plan[element].steps.is_empty()).then_some(Step::Part(getter, element))
    }

    pub(super) fn plan_static_steps(&mut self) {
        let program = self.program;
        let read = self.reach.effects.own_reads(program).into_iter();
        let fields: Vec<_> =
            read.filter(|it| it.is_static() && !it.flags.has(Flags::SYNTHETIC) && self.may_change(it)).collect();
        let mut classes: Vec<&Class> = Vec::new();
        for field in &fields {
            let owner = program.class(field.id.class);
            let users = self.program.related(Relation::Uses, owner);
            let users = users.filter(|user| !field.flags.has(Flags::PRIVATE) || share_nest(user, owner));
            for user in [owner].into_iter().chain(users.take(MOST_USERS)) {
                classes.extend(classes.iter().all(|it| it.id != user.id).then_some(user));
            }
        }
        let mut candidates = Vec::new();
        for class in classes.into_iter().filter(|class| self.api.spell(class.id).is_some()).collect::<Vec<_>>() {
            let is_call =
                |it: &&Method| it.has_code() && (it.name != "<init>" || is_concrete(class)) && it.name != "main";
            let methods = class.methods.iter().filter(|it| is_call(it) && self.api.can_call(it)).collect();
            candidates.extend(self.candidates(class, methods));
        }
        self.offer_writers(None, &fields, &candidates, 0);
    }

    /// What a container does to a new instance. `None` if it cannot be done.
    pub(super) fn injections(&mut self, maker: MakerId) -> Option<Vec<Template>> {
        let (program, mut injections) = (self.program, Vec::new());
        for class in program.lineage(self.draft(maker).class.id).filter(|class| class.id.is_user()) {
            for field in class.fields.iter().filter(|it| !it.flags.has(Flags::STATIC | Flags::FINAL)) {
                if class.is_injected(&field.attributes) {
                    injections.push(self.assignment(Some(maker), field)?);
                }
            }
            for setter in class.methods.iter().filter(|it| !it.is_static() && it.name != "<init>") {
                if class.is_injected(&setter.attributes) {
                    self.api.can_call(setter).then_some(())?;
                    injections.push(self.call_on(maker, setter)?.0.into_statement());
                }
            }
        }
        Some(injections)
    }

    /// The instance fields of a class, or of one below it, that are read.
    fn fields_read(&self, class: &Class) -> Vec<&'p Field> {
        let program = self.program;
        let is_related = |owner| program.is_subtype(class.id, owner) || program.is_subtype(owner, class.id);
        let read = self
            .reach
            .effects
            .reads
            .iter()
            .filter(|it| class.id.is_user() && it.class.is_user() && is_related(it.class));
        read.map(|&id| program.field(id)).filter(|field| !field.is_static()).collect()
    }

    fn class_of(&self, field: &Field) -> Option<&'p Class> {
        self.api.class(descriptor::class_name(&field.descriptor))
    }

    fn holds_object(&self, field: &Field) -> bool {
        self.class_of(field).is_some_and(|class| !is_value(class))
    }

    fn may_change(&self, field: &Field) -> bool {
        let changes_itself = |field: &Field| {
            !field.flags.has(Flags::FINAL)
                || self.holds_object(field) && self.class_of(field).is_some_and(|it| !it.id.is_user())
        };
        changes_itself(field)
            || self.class_of(field).is_some_and(|it| self.fields_read(it).into_iter().any(changes_itself))
    }

    fn candidates(&mut self, class: &Class, methods: Vec<&'p Method>) -> Vec<Candidate<'p>> {
        let (program, room) = (self.program, MOST_SCANS.saturating_sub(self.scans));
        self.scans += methods.len();
        let made = self.reach.effects.instantiated.iter().copied().filter(|&it| program.is_subtype(it, class.id));
        let receivers: Vec<_> = made.take(MOST_IMPLEMENTATIONS).chain(is_concrete(class).then_some(class.id)).collect();
        let candidate = |method| {
            let mut reach = Reach::new(program, Extent::Nearby);
            receivers.iter().for_each(|&receiver| reach.add_instance(receiver));
            reach.add_call(method);
            Candidate { method, effects: reach.effects }
        };
        methods.into_iter().take(room).map(candidate).collect()
    }

    /// Offers what writes the fields. What those calls read matters too, so that may bring in more.
    fn offer_writers(&mut self, maker: Option<MakerId>, fields: &[&'p Field], candidates: &[Candidate], depth: usize) {
        let mut fields = fields.to_vec();
        let (mut left, mut seen) = (candidates.iter().collect::<Vec<_>>(), 0);
        while seen < fields.len() {
            let mut steps = Vec::new();
            for field in &fields[std::mem::replace(&mut seen, fields.len())..] {
                if !field.flags.has(Flags::FINAL) && self.api.can_use(field) {
                    steps.extend(self.assignment(maker, field).map(Step::Statement));
                }
            }
            let writers: Vec<_> = left.extract_if(.., |it| self.writes(&it.effects, &fields)).collect();
            for writer in writers {
                steps.extend(self.call_step(maker, writer.method).map(|call| Step::Statement(call.0.into_statement())));
            }
            steps.sort_by_cached_key(|step| step.template().map(|it| it.makers().map(|it| self.weight_of(it)).max()));
            self.offer(maker, steps, depth);
            let now = maker.map(|maker| self.fields_read(self.draft(maker).class)).unwrap_or_default();
            fields.extend(now.into_iter().filter(|new| fields.iter().all(|it| it.id != new.id)).collect::<Vec<_>>());
        }
        fields.retain(|field| self.holds_object(field));
        let parts = self.parts(maker, &fields, &left, depth);
        self.offer(maker, parts, depth);
    }

    fn call_step(&mut self, maker: Option<MakerId>, method: &Method) -> Option<(Template, Option<Type>)> {
        let call = match maker {
            Some(maker)
                if method.is_static() || !self.program.is_subtype(self.draft(maker).class.id, method.id.class) =>
            {
                self.call(method, None).and_then(|(mut template, instance)| {
                    template.operands.iter_mut().find(|operand| operand.maker == Some(maker))?.maker = None;
                    Some((template, instance))
                })
            }
            Some(maker) => self.call_on(maker, method),
            None => self.call(method, None),
        };
        call.map(|(template, instance)| (template, instance.result))
    }

    fn writes(&self, effects: &Effects, fields: &[&Field]) -> bool {
        let program = self.program;
        let changes_contents = |class: &Class| match class.shape {
            Shape::Array { .. } => effects.writes_arrays,
            _ => {
                let is_related = |&other| program.is_subtype(class.id, other) || program.is_subtype(other, class.id);
                let writes_inside = class.id.is_user() && !effects.writes.is_disjoint(&self.reach.effects.reads);
                let uses_view =
                    self.api.is_a(class.id, "java/lang/Iterable") || self.api.is_a(class.id, "java/util/Map");
                let changes_view =
                    |&it| self.api.is_a(it, "java/util/Collection") || self.api.is_a(it, "java/util/Iterator");
                writes_inside || effects.changed.iter().any(|it| is_related(it) || uses_view && changes_view(it))
            }
        };
        fields.iter().any(|field| {
            let uses_object = effects.reads.contains(&field.id) && self.holds_object(field);
            effects.writes.contains(&field.id) || uses_object && self.class_of(field).is_some_and(changes_contents)
        })
    }

    /// Steps on what the fields hold, where the client can get at it.
    fn parts(&mut self, maker: Option<MakerId>, fields: &[&Field], getters: &[&Candidate], depth: usize) -> Vec<Step> {
        let open = fields.iter().filter(|it| self.api.can_use(it));
        let mut parts: Vec<_> = open.filter_map(|field| self.field(maker, field)).collect();
        for Candidate { method, effects } in getters {
            let result = method.signature().result.and_then(|it| self.api.class(descriptor::class_name(it)));
            let Some(result) = result.filter(|it| !is_value(it) && !self.returns_receiver(method)) else { continue };
            let is_array = |class: &Class| matches!(class.shape, Shape::Array { .. });
            let gives = |field: &&Field| {
                effects.reads.contains(&field.id) && (!is_array(result) || self.class_of(field).is_some_and(is_array))
            };
            if fields.iter().any(gives) || maker.is_some() && self.api.is_a(result.id, "java/util/Iterator") {
                parts.extend(self.call_step(maker, method).and_then(|(template, ty)| Some((template, ty?))));
            }
        }
        parts.sort_by_key(|(template, _)| template.operands.len());
        let mut steps = Vec::new();
        for (template, ty) in parts {
            if let Some(part) = self.want(&ty, Purpose::Value).filter(|_| steps.len() < MOST_PARTS) {
                self.plan_steps(part, depth + 1);
                steps.extend((!self.plan[part].steps.is_empty()).then_some(Step::Part(template, part)));
            }
        }
        steps
    }

    /// Steps on the arguments that a constructor or setter has stored as they are.
    fn kept_operands(&mut self, maker: MakerId, fields: &[&Field], depth: usize) -> Vec<Step> {
        let ways = self.plan[maker].ways.iter().filter_map(|way| way.template());
        let mut kept = Vec::new();
        for template in ways.chain(self.plan[maker].steps.iter().filter_map(Step::template)) {
            let Some(Member::Method(method)) = template.member else { continue };
            let Ok(code) = self.program.code(self.program.method(method)) else { continue };
            for (operand, &parameter) in template.operands.iter().rev().zip(code.parameters.iter().rev()) {
                let stores = |insn: &Insn| match insn {
                    Insn::PutField { object: THIS, value, field } => {
                        *value == Arg::Reg(parameter) && fields.iter().any(|it| it.name == field.name)
                    }
                    Insn::Store { value, .. } => *value == Arg::Reg(parameter),
                    Insn::Invoke(call) => {
                        KEEPERS.contains(&&*call.name) && call.args.last() == Some(&Arg::Reg(parameter))
                    }
                    _ => false,
                };
                kept.extend(
                    operand.maker.filter(|it| *it != maker && !kept.contains(it) && code.insns.iter().any(stores)),
                );
            }
        }
        kept.retain(|&operand| {
            self.draft(operand).purpose == Purpose::Value && {
                self.plan_steps(operand, depth + 1);
                !self.plan[operand].steps.is_empty()
            }
        });
        kept.into_iter().map(Step::Kept).collect()
    }
}
