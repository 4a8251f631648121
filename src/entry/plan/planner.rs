//! Makes a plan: starts from the entry's parameters, and gives the makers nearest to them the most ways and steps.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Body, Maker, MakerId, Member, Plan, Step, Template, Way, types};
use crate::entry::api::{Api, is_concrete, is_identifier, is_value};
use crate::entry::reach::{Extent, Reach};
use crate::program::ir::{Check, Insn, Reg};
use crate::program::{Class, Flags, Method, Program, Shape, Type};

/// How many ways and steps a maker gets, by the number of calls between its value and the entry.
const WAYS: [usize; 5] = [12, 8, 4, 2, 1];
const STEPS: [usize; 5] = [16, 12, 4, 2, 0];
/// The calls in a driver after which each maker gets only one way. It bounds the time that javac takes.
const MOST_CALLS: usize = 96;
/// The depth at which a value is planned that the entry never looks at.
const UNREAD: usize = 3;
/// How many calls deep the simplest way to make a value may be, and how many types are tried to find it.
const DEEPEST: usize = 7;
const MOST_TRIED: usize = 48;
const DEEPEST_TYPE: usize = 4;

pub struct Options<'a> {
    pub all_nullable: bool,
    /// Tells by its binary name whether only a stranger stands for an interface.
    pub is_stubbed: &'a dyn Fn(&str) -> bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Purpose {
    Value,
    Nullable,
    /// A list of such values.
    Elements,
    /// Any one value will do.
    Unread,
    /// A string that is no literal.
    Copy,
}

/// What is known of a maker while the plan is made.
pub struct Draft<'p> {
    pub ty: Type,
    pub class: &'p Class,
    pub purpose: Purpose,
    /// All that a client has. If the maker can make a value at all, the first is its simplest.
    pub all_ways: Option<Vec<Way>>,
    /// How many of those are worth having.
    pub(super) most_ways: usize,
    pub(super) can_make: Option<bool>,
    pub(super) has_steps: bool,
}

pub struct Planner<'p> {
    pub(super) program: &'p Program,
    pub api: Api<'p>,
    pub entry: &'p Method,
    pub plan: Plan,
    /// What the entry and the calls of the plan may do.
    pub reach: Reach<'p>,
    options: Options<'p>,
    pub receiver: Option<MakerId>,
    /// What a type variable without a bound stands for.
    pub(super) unbounded: Type,
    /// Whether strangers must not change, so that each of their methods keeps its answer.
    pub(super) has_steady_strangers: bool,
    /// How many methods were scanned for their effects.
    pub(super) scans: usize,
    drafts: Vec<Draft<'p>>,
    makers: FxHashMap<(Type, Purpose), MakerId>,
    /// The makers that are used and have no ways yet, each with its depth; the least deep first.
    waiting: VecDeque<(MakerId, usize)>,
    calls: usize,
}

impl<'p> Planner<'p> {
    pub fn new(api: Api<'p>, entry: &'p Method, options: Options<'p>) -> Result<Self, String> {
        let program = api.program;
        let code = program.code(entry).map_err(|error| error.to_string())?;
        let mut reach = if api.is_paired { Reach::of_both } else { Reach::new }(program, Extent::Whole);
        reach.add_call(entry);
        let casts = code.insns.iter().filter_map(|insn| match insn {
            Insn::Check(Check::Cast(_, class)) => program.resolve_class(entry.id.class, class).ok(),
            _ => None,
        });
        reach.effects.tested.splice(0..0, casts);
        // Code that asks what its arguments are needs several kinds of them.
        let tests_types =
            code.insns.iter().any(|insn| matches!(insn, Insn::InstanceOf { .. })) && entry.name != "equals";
        let unbounded = program.load(if tests_types { "java/lang/Object" } else { "java/lang/Integer" });
        let unbounded = Type::raw(unbounded.map_err(|error| error.to_string())?);
        let (plan, drafts, makers, waiting) = Default::default();
        Ok(Self {
            program,
            api,
            entry,
            plan,
            reach,
            options,
            receiver: None,
            unbounded,
            has_steady_strangers: false,
            scans: 0,
            drafts,
            makers,
            waiting,
            calls: 0,
        })
    }

    /// Plans a call of a method or constructor, on any state that earlier calls can leave.
    pub fn plan_call(&mut self) -> Result<(), String> {
        self.plan_entry().map(|()| self.complete())
    }

    /// Plans all that the operands of the call need.
    pub(super) fn complete(&mut self) {
        self.expand_waiting();
        self.plan_static_steps();
        self.expand_waiting();
        for maker in (0..self.drafts.len()).map(MakerId) {
            let is_used = !self.plan[maker].ways.is_empty();
            self.plan[maker].is_shared |= is_used && self.sharing_matters(maker) && self.plan.most_values(maker) > 1;
        }
    }

    pub(super) fn is_read(&self, parameter: Reg) -> bool {
        let former = self.api.is_paired.then(|| self.program.counterpart_of_method(self.entry)).flatten();
        let mut is_read = former.is_some_and(|former| !former.id.class.is_user() || !former.has_code());
        let codes = [self.entry].into_iter().chain(former).filter_map(|method| self.program.code(method).ok());
        codes.flat_map(|code| &code.insns).for_each(|insn| insn.for_each_use(|used| is_read |= used == parameter));
        is_read
    }

    pub fn is_stubbed(&self, class: &Class) -> bool {
        (self.options.is_stubbed)(&class.binary_name())
    }

    pub(super) fn plan_entry(&mut self) -> Result<(), String> {
        let (entry, class) = (self.entry, self.program.class(self.entry.id.class));
        let code = self.program.code(entry).map_err(|error| error.to_string())?;
        let unnamed = |name: &str| format!("{} cannot be named from outside its own class", name.replace('/', "."));
        let owner = self.api.spell(class.id).ok_or_else(|| unnamed(&class.name))?;
        let is_constructor = entry.name == "<init>";
        if is_constructor && (!is_concrete(class) || class.flags.has(Flags::ENUM)) {
            return Err("it constructs an abstract class or an enum".into());
        }
        if !is_constructor && !is_identifier(&entry.name) {
            return Err(format!("{:?} is not a name in Java", entry.name));
        }
        let mut registers = code.parameters.iter().copied();
        let this = if entry.is_static() { None } else { registers.next().filter(|_| !is_constructor) };
        if let Some(this) = this {
            let overrides = |it: &&Class| self.program.select(it.id, entry.id).is_ok_and(|it| it != entry.id);
            self.plan.overriders =
                self.program.subtypes(class).into_iter().filter(overrides).map(Class::binary_name).collect();
            let purpose =
                if self.is_read(this) || !self.plan.overriders.is_empty() { Purpose::Value } else { Purpose::Unread };
            self.receiver = self.want(&self.receiver_type(class), purpose);
            self.plan.names.push("this".into());
        }
        let receiver_type = self.receiver.map(|receiver| &self.draft(receiver).ty);
        let instance = self.instance(entry, receiver_type, None).ok_or("a class in its signature is missing")?;
        let mut arguments = Vec::new();
        for (index, (register, is_nullable)) in registers.zip(class.nullable_parameters(entry)).enumerate() {
            let (ty, name) = (&instance.parameters[index], entry.signature().parameters[index]);
            let maker = match self.is_read(register) {
                true => self.want_or_null(ty, is_nullable || self.options.all_nullable),
                false => self
                    .want(ty, Purpose::Unread)
                    .filter(|&it| self.can_make(it))
                    .or_else(|| self.want_or_null(ty, true)),
            };
            arguments.push(maker.ok_or_else(|| unnamed(crate::program::descriptor::class_name(name)))?);
            self.plan.names.push(code.variable(0, register).map_or(format!("arg{index}"), |it| it.name.clone()));
        }
        for maker in self.receiver.into_iter().chain(arguments.clone()) {
            if !self.can_make(maker) {
                return Err(format!("a client has no way to make a {}", self.plan[maker].name));
            }
            self.waiting.push_back((maker, if self.draft(maker).purpose == Purpose::Unread { UNREAD } else { 0 }));
        }
        self.waiting.make_contiguous().sort_by_key(|waiting| waiting.1);
        self.plan.call = self.invocation(entry, self.receiver, arguments).ok_or_else(|| unnamed(&class.name))?;
        if entry.flags.has(Flags::PRIVATE) {
            self.call_by_reflection(&owner).ok_or("a class in its signature cannot be named")?;
        }
        Ok(())
    }

    /// Where every subclass fixes the type arguments of an abstract class, the first one's are taken.
    pub(super) fn receiver_type(&self, class: &'p Class) -> Type {
        let own = self.program.declared_type(class.id);
        let subtypes =
            if is_concrete(class) || own.arguments().is_empty() { Vec::new() } else { self.program.subtypes(class) };
        let mut types =
            subtypes.iter().filter_map(|it| self.program.as_supertype(&self.program.declared_type(it.id), class.id));
        let are_fixed = types.clone().all(|ty| !ty.contains(&|it| matches!(it, Type::Variable(_))));
        types.next().filter(|_| are_fixed).unwrap_or(own)
    }

    fn call_by_reflection(&mut self, owner: &str) -> Option<()> {
        let types =
            self.entry.signature().parameters.into_iter().map(|ty| Some(self.api.spell_descriptor(ty)? + ".class"));
        let types = types.collect::<Option<Vec<_>>>()?;
        let (classes, holes) = (format!("new Class[] {{{}}}", types.join(", ")), vec!["#"; types.len()].join(", "));
        let (member, call) = match (&*self.entry.name, self.receiver) {
            ("<init>", _) => (format!("Constructor({classes})"), "newInstance("),
            (name, None) => (format!("Method(\"{name}\", {classes})"), "invoke(null, "),
            (name, Some(_)) => (format!("Method(\"{name}\", {classes})"), "invoke(#, "),
        };
        let keyword = if self.api.is_paired { "return " } else { "" };
        self.plan.call.text = format!(
            "{{ var member = {owner}.class.getDeclared{member}; member.setAccessible(true); \
             {keyword}member.{call}new Object[] {{{holes}}}); }}"
        );
        self.plan.is_reflective = true;
        Some(())
    }

    pub fn draft(&self, maker: MakerId) -> &Draft<'p> {
        &self.drafts[maker.0]
    }

    pub(super) fn draft_mut(&mut self, maker: MakerId) -> &mut Draft<'p> {
        &mut self.drafts[maker.0]
    }

    /// The maker of a type, if a client can name the type.
    pub(super) fn want(&mut self, ty: &Type, purpose: Purpose) -> Option<MakerId> {
        if let Some(&maker) = self.makers.get(&(ty.clone(), purpose)) {
            return Some(maker);
        }
        let concrete = self.concrete(ty).filter(|ty| types::nesting(ty) <= DEEPEST_TYPE)?;
        let class = self.program.class(self.program.erasure(&concrete)?);
        let name = self.api.spell(class.id)?;
        let maker = *self.makers.entry((concrete.clone(), purpose)).or_insert_with(|| {
            let name = if purpose == Purpose::Elements { "java.util.List".into() } else { name };
            self.plan.makers.push(Maker { name, is_nullable: purpose == Purpose::Nullable, ..Maker::default() });
            self.drafts.push(Draft {
                ty: concrete,
                class,
                purpose,
                all_ways: None,
                most_ways: usize::MAX,
                can_make: None,
                has_steps: false,
            });
            MakerId(self.drafts.len() - 1)
        });
        self.makers.insert((ty.clone(), purpose), maker);
        Some(maker)
    }

    /// A maker of objects that has these ways and no others.
    pub(super) fn any_of(&mut self, ways: Vec<Way>) -> MakerId {
        let object = self.program.lineage(self.entry.id.class).last().expect("a class is in its own lineage");
        self.plan.makers.push(Maker { name: "java.lang.Object".into(), is_nullable: true, ..Maker::default() });
        self.drafts.push(Draft {
            ty: Type::raw(object.id),
            class: object,
            purpose: Purpose::Nullable,
            all_ways: Some(ways),
            most_ways: usize::MAX,
            can_make: Some(true),
            has_steps: false,
        });
        MakerId(self.drafts.len() - 1)
    }

    pub(super) fn want_or_null(&mut self, ty: &Type, is_nullable: bool) -> Option<MakerId> {
        let is_primitive = self.program.erasure(ty).is_some_and(|it| self.program.class(it).shape == Shape::Primitive);
        self.want(ty, if is_nullable && !is_primitive { Purpose::Nullable } else { Purpose::Value })
    }

    pub(super) fn can_make(&mut self, maker: MakerId) -> bool {
        let can_make = self.find_simplest(maker, 0, &mut FxHashSet::default());
        *self.draft_mut(maker).can_make.get_or_insert(can_make)
    }

    /// Moves to the front a way whose needs are met without this maker. A failure may be due to the makers that are
    /// being tried, so it is not remembered.
    fn find_simplest(&mut self, maker: MakerId, depth: usize, tried: &mut FxHashSet<MakerId>) -> bool {
        if let Some(known) = self.draft(maker).can_make {
            return known;
        }
        let is_cheap = !self.draft(maker).class.id.is_user();
        if !is_cheap && (depth > DEEPEST || tried.len() > MOST_TRIED) || !tried.insert(maker) {
            return false;
        }
        let Some(injections) = self.injections(maker) else { return false };
        let mut ways = self.draft_mut(maker).all_ways.take().unwrap_or_else(|| self.all_ways(maker));
        let mut are_met =
            |needs: Vec<MakerId>| needs.into_iter().all(|need| self.find_simplest(need, depth + 1, tried));
        let can_inject = are_met(injections.iter().flat_map(Template::makers).collect());
        let simplest = ways.iter().position(|way| can_inject && are_met(way.needs()));
        if let Some(simplest) = simplest {
            ways[..=simplest].rotate_right(1);
            (self.draft_mut(maker).can_make, self.plan[maker].injections) = (Some(true), injections);
        }
        self.draft_mut(maker).all_ways = Some(ways);
        simplest.is_some()
    }

    pub(super) fn expand_waiting(&mut self) {
        while let Some((maker, depth)) = self.waiting.pop_front() {
            if self.plan[maker].ways.is_empty() {
                self.expand(maker, depth);
            }
        }
    }

    fn limit(&self, limits: &[usize; 5], depth: usize) -> usize {
        limits[if self.calls > MOST_CALLS { limits.len() - 1 } else { depth.min(limits.len() - 1) }]
    }

    fn expand(&mut self, maker: MakerId, depth: usize) {
        let Draft { class, purpose, .. } = *self.draft(maker);
        let is_finite =
            class.flags.has(Flags::ENUM) || purpose == Purpose::Nullable || is_value(class) && depth < UNREAD;
        let limit = if is_finite { usize::MAX } else { self.limit(&WAYS, depth).min(self.draft(maker).most_ways) };
        for way in self.draft(maker).all_ways.clone().unwrap_or_default() {
            if self.plan[maker].ways.len() < limit && way.needs().into_iter().all(|need| self.can_make(need)) {
                let way = self.without_impossible_parts(way);
                let is_call = way.template().is_some_and(|template| template.member.is_some() || class.id.is_user());
                self.use_makers(way.needs().into_iter().chain(way.repeats()), depth + usize::from(is_call));
                way.template().inspect(|template| self.note_call(template, class));
                self.plan[maker].ways.push(way);
            }
        }
        for injection in self.plan[maker].injections.clone() {
            self.use_makers(injection.makers(), depth + 1);
            self.note_call(&injection, class);
        }
        // A value of a subclass has had the steps of that class.
        let makes_own = self.plan[maker].ways.iter().any(|way| way.template().is_some_and(|it| it.as_same().is_none()));
        if purpose == Purpose::Value && class.id.is_user() && makes_own {
            self.plan_steps(maker, depth);
            self.plan[maker].takes_steps = !self.plan[maker].steps.is_empty();
        }
    }

    fn without_impossible_parts(&mut self, mut way: Way) -> Way {
        match &mut way {
            Way::Array(element) | Way::Elements(element) => _ = element.take_if(|element| !self.can_make(*element)),
            Way::Entries(_, entry) => _ = entry.take_if(|entry| !entry.iter().all(|&part| self.can_make(part))),
            Way::Stranger(stranger) => {
                for method in &mut stranger.methods {
                    if matches!(&method.body, Body::Answer(answer) if !answer.makers().all(|it| self.can_make(it))) {
                        method.body = Body::Unanswered;
                    }
                }
            }
            _ => {}
        }
        way
    }

    pub(super) fn use_makers(&mut self, makers: impl Iterator<Item = MakerId>, depth: usize) {
        for maker in makers {
            self.waiting.insert(self.waiting.partition_point(|waiting| waiting.1 <= depth), (maker, depth));
        }
    }

    fn note_call(&mut self, template: &Template, on: &Class) {
        match template.member {
            Some(Member::Method(method)) => self.reach.add_call(self.program.method(method)),
            Some(Member::Field(field)) if template.operands.is_empty() => self.reach.add_constant(field),
            _ => return,
        }
        self.calls += usize::from(!on.flags.has(Flags::ENUM));
    }

    /// Adds steps to those of a maker, or to the static ones, as far as there is room.
    pub(super) fn offer(&mut self, maker: Option<MakerId>, steps: Vec<Step>, depth: usize) {
        let class = maker.map_or(self.program.class(self.entry.id.class), |maker| self.draft(maker).class);
        let limit = self.limit(&STEPS, depth);
        for step in steps {
            let needs: Vec<_> = step.template().into_iter().flat_map(Template::makers).collect();
            if self.plan.steps(maker).len() >= limit || !needs.iter().all(|&need| self.can_make(need)) {
                continue;
            }
            self.use_makers(needs.into_iter(), depth + 1);
            step.template().inspect(|template| self.note_call(template, class));
            if let Step::Kept(kept) = step {
                self.plan[kept].is_shared = true;
            }
            self.plan.steps_mut(maker).push(step);
        }
    }

    /// Whether the code can tell one value of a maker that is used twice from two equal ones.
    pub fn sharing_matters(&self, maker: MakerId) -> bool {
        let (Draft { class, purpose, .. }, effects) = (self.draft(maker), &self.reach.effects);
        let has_identity =
            class.shape != Shape::Primitive && class.name != "java/lang/String" && !class.flags.has(Flags::ENUM);
        let only_passes_on =
            self.plan[maker].ways.iter().all(|way| way.template().and_then(Template::as_same).is_some());
        let changes = match class.shape {
            _ if is_value(class) || class.name == "java/util/Optional" => false,
            Shape::Array { .. } => effects.writes_arrays || effects.passes_objects,
            _ => effects.writes_arrays || effects.passes_objects || !effects.writes.is_empty(),
        };
        *purpose == Purpose::Value && has_identity && !only_passes_on && (changes || effects.compares_references)
    }
}
