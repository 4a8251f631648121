//! Whether a driver can pass the entry everything that a client can. Only then is a proof about the driver a proof
//! about the entry. Every rule here errs on the side of "something is left out".

mod fields;
mod uses;
mod writers;

use std::fmt;

use rustc_hash::FxHashSet;

use super::api::{Api, is_concrete};
use super::plan::{Body, MANY, MakerId, Member, Plan, Planner, Purpose, Template, Way, is_complete_in_library};
use super::reach::{Effects, reads_resources};
use crate::job::{Assumption, Assumptions, Unknown};
use crate::program::descriptor::Storage;
use crate::program::{Class, ClassId, Flags, Method, Program, Relation, Shape, Type};

#[derive(Clone, Debug, PartialEq)]
pub enum Coverage {
    Complete,
    /// With the first thing that was found to be left out.
    Partial(Omission),
    /// It makes so many calls and no more, as the text says.
    Bounded(&'static str),
    /// There is no driver, for this reason.
    Uncalled(Unknown),
}

/// Each holds a name as Java has it.
#[derive(Clone, Debug, PartialEq)]
pub enum Omission {
    Values(String),
    Sharing(String),
    Calls(String),
    Changes(String),
    TypeArguments(String),
    /// Of a method of the JDK, in two versions.
    Effects(String),
    /// There is too much code, or reflection, to tell which state matters.
    UnscannedCode,
}

impl fmt::Display for Omission {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Values(ty) => write!(out, "not every {ty} was tried"),
            Self::Sharing(ty) => write!(out, "not every way to use one {ty} in several places was tried"),
            Self::Calls(method) => write!(out, "not every earlier call of {method} was tried"),
            Self::Changes(field) => write!(out, "not every way to change {field} was tried"),
            Self::TypeArguments(method) => write!(out, "not every type argument of {method} was tried"),
            Self::Effects(method) => write!(out, "what {method} does in each version was not compared"),
            Self::UnscannedCode => write!(out, "not every earlier call that may matter was tried"),
        }
    }
}

type Checked = Result<(), Omission>;

fn require(holds: bool, omission: impl FnOnce() -> Omission) -> Checked {
    if holds { Ok(()) } else { Err(omission()) }
}

/// Any failure ends the check, so what is being checked may count as checked.
struct Checker<'a, 'p> {
    program: &'p Program,
    api: &'a Api<'p>,
    planner: &'a Planner<'p>,
    plan: &'a Plan,
    effects: &'a Effects,
    makers: FxHashSet<MakerId>,
    immutable: FxHashSet<ClassId>,
    assumptions: Assumptions,
    /// Whether it is the old version's classes that are checked.
    is_former: bool,
}

/// The coverage of a plan for an entry that is no `main`, and what a proof about its driver assumes.
pub fn of(planner: &Planner) -> (Coverage, Assumptions) {
    let Planner { api, plan, reach, .. } = planner;
    let (program, effects, (makers, immutable, assumptions)) = (api.program, &reach.effects, Default::default());
    let mut checker =
        Checker { program, api, planner, plan, effects, makers, immutable, assumptions, is_former: false };
    let checked = checker.entry().and_then(|()| if api.is_paired { checker.former_entry() } else { Ok(()) });
    (checked.map_or_else(Coverage::Partial, |()| Coverage::Complete), checker.assumptions)
}

impl<'p> Checker<'_, 'p> {
    fn class_of(&self, maker: MakerId) -> &'p Class {
        let class = self.planner.draft(maker).class;
        self.is_former.then(|| self.program.counterpart(class.id)).flatten().unwrap_or(class)
    }

    /// The member that a template names, to use this one of either version.
    fn member(&self, member: Member) -> Option<Member> {
        let program = self.program;
        match member {
            Member::Method(id) if program.class(id.class).is_former() => {
                program.counterpart_of_method(program.method(id)).map(|it| Member::Method(it.id))
            }
            Member::Field(id) if program.class(id.class).is_former() => {
                program.counterpart_of_field(program.field(id)).map(|it| Member::Field(it.id))
            }
            _ => Some(member),
        }
    }

    /// The two versions run in one JVM, so neither may change its settings or find code by name.
    fn former_entry(&mut self) -> Checked {
        let program = self.program;
        for method in self.effects.external_calls.iter().map(|&id| program.method(id)) {
            let (class, name) = (program.class(method.id.class), &*method.name);
            let sets = method.is_static() && name.starts_with("set") && !matches!(name, "set" | "setAll")
                || name == "clearProperty";
            let reads_other = reads_resources(class, method) && program.resources_differ();
            require(!sets && !reads_other, || Omission::Effects(program.describe(method.id)))?;
        }
        require(!self.effects.reflects, || Omission::UnscannedCode)?;
        (self.is_former, self.makers) = (true, FxHashSet::default());
        self.entry()
    }

    fn entry(&mut self) -> Checked {
        self.operands(&self.plan.call)?;
        self.plan.comparison.iter().flat_map(|it| &it.probes).try_for_each(|probe| self.operands(&probe.call))?;
        let arguments = self.plan.call.makers().skip(self.planner.receiver.iter().count()).collect::<Vec<_>>();
        if self.planner.receiver.is_some_and(|receiver| arguments.contains(&receiver)) {
            self.assumptions.insert(Assumption::NonNullParameters);
        }
        let receiver = || Omission::Values(self.program.class(self.planner.entry.id.class).binary_name());
        require(self.plan.overriders.is_empty(), receiver)?;
        require(!self.effects.is_partial, || Omission::UnscannedCode)?;
        if self.effects.reflects { self.fixed_statics() } else { self.static_fields() }
    }

    /// Whether a call or an expression gets every operand that a client can give it.
    fn operands(&mut self, template: &Template) -> Checked {
        template.makers().try_for_each(|maker| self.part(maker))?;
        let Some(Member::Method(method)) = template.member else { return Ok(()) };
        let declared =
            self.program.method_type(self.program.method(method)).map(|it| it.parameters).unwrap_or_default();
        let is_read = |maker: Option<MakerId>| maker.is_none_or(|it| self.planner.draft(it).purpose != Purpose::Unread);
        let mut read = declared.iter().rev().zip(template.operands.iter().rev()).filter(|it| is_read(it.1.maker));
        let is_open = |ty: &Type| matches!(ty, Type::Variable(_) | Type::Wildcard(_) | Type::Super(_));
        require(!read.any(|it| it.0.contains(&is_open)), || Omission::TypeArguments(self.program.describe(method)))
    }

    /// A value that the client passes, or puts in one.
    fn part(&mut self, id: MakerId) -> Checked {
        let draft = self.planner.draft(id);
        if draft.purpose == Purpose::Value && draft.class.shape != Shape::Primitive && Some(id) != self.planner.receiver
        {
            self.assumptions.insert(Assumption::NonNullParameters);
        }
        self.maker(id)
    }

    fn maker(&mut self, id: MakerId) -> Checked {
        let (maker, draft) = (&self.plan[id], self.planner.draft(id));
        if draft.purpose == Purpose::Unread || !self.makers.insert(id) {
            return Ok(());
        }
        let (class, values) = (self.class_of(id), || Omission::Values(maker.name.clone()));
        require(!maker.ways.iter().any(|way| matches!(way, Way::Rejected)), values)?;
        let is_plain = class.name == "java/lang/String" || Storage::of_box(&class.name).is_some();
        match (draft.purpose, class.shape) {
            (Purpose::Nullable, _) => self.all_ways(id),
            (_, Shape::Primitive) => Ok(()),
            (_, Shape::Array { element, .. }) => {
                let element = self.program.class(element);
                let is_exact = element.flags.has(Flags::FINAL | Flags::ENUM) && !self.has_narrower_rows(element);
                // Only a store, or reflection on its class, can tell an array from one of a subclass.
                let asks = self.effects.stores_references || self.effects.passes_objects || self.asks_for_classes();
                require(is_exact || !asks, values)?;
                self.all_ways(id)
            }
            _ if class.flags.has(Flags::ENUM) => self.all_ways(id).and_then(|()| self.immutable(class, &values)),
            _ if is_plain || is_complete_in_library(class) => self.all_ways(id),
            _ if class.id.is_user() || class.package() == "java/util/function" => self.class(id),
            _ => Err(values()),
        }?;
        let shares_all = self.plan.most_values(id) < MANY && !self.has_stranger_that_gives(id);
        require(shares_all || !self.planner.sharing_matters(id), || Omission::Sharing(maker.name.clone()))
    }

    fn has_narrower_rows(&self, class: &Class) -> bool {
        let Shape::Array { element, .. } = class.shape else { return false };
        let element = self.program.class(element);
        !element.flags.has(Flags::FINAL | Flags::ENUM) || self.has_narrower_rows(element)
    }

    fn asks_for_classes(&self) -> bool {
        self.effects.tested.iter().any(|&class| self.program.class(class).shape != Shape::Object)
            || self.effects.external_calls.iter().any(|&method| self.program.method(method).name == "getClass")
    }

    fn has_stranger_that_gives(&self, id: MakerId) -> bool {
        let ways = self.makers.iter().flat_map(|&maker| &self.plan[maker].ways);
        ways.filter(|way| matches!(way, Way::Stranger(_))).any(|way| way.repeats().contains(&id))
    }

    fn has_all_ways(&self, id: MakerId) -> bool {
        self.planner.draft(id).all_ways.as_ref().is_some_and(|all| all.len() == self.plan[id].ways.len())
    }

    fn all_ways(&mut self, id: MakerId) -> Checked {
        let values = || Omission::Values(self.plan[id].name.clone());
        require(self.has_all_ways(id), values)?;
        self.plan[id].ways.iter().try_for_each(|way| match way {
            Way::Input(_) => Ok(()),
            Way::Expression(template) if let Some(same) = template.as_same() => self.maker(same),
            Way::Expression(template) => self.operands(template),
            Way::Array(Some(element)) => self.part(*element),
            _ => Err(Omission::Values(self.plan[id].name.clone())),
        })
    }

    /// A class of the program, or an interface: itself, and all that the program has below it.
    fn class(&mut self, id: MakerId) -> Checked {
        let (maker, class) = (&self.plan[id], self.class_of(id));
        let values = || Omission::Values(maker.name.clone());
        let is_stubbed = class.is_interface() && self.planner.is_stubbed(class);
        let subtypes = if is_stubbed { Vec::new() } else { self.program.subtypes(class) };
        for subtype in subtypes.into_iter().filter(|it| !it.is_sealed() || is_concrete(it) || it.flags.has(Flags::ENUM))
        {
            let mut same = maker.ways.iter().filter_map(|way| way.template()?.as_same());
            let enclosing = subtype.superclass.filter(|&it| it.is_user() && subtype.flags.has(Flags::ENUM));
            let wanted = enclosing.unwrap_or(subtype.id);
            self.maker(same.find(|&it| self.class_of(it).id == wanted).ok_or_else(values)?)?;
        }
        if is_concrete(class) {
            let can_extend = |it: &Method| it.name == "<init>" && !it.flags.has(Flags::PRIVATE);
            if !class.flags.has(Flags::FINAL) && !class.is_sealed() && class.methods.iter().any(can_extend) {
                self.assumptions.insert(Assumption::NoOtherSubclasses);
            }
            return self.instances(id);
        }
        if class.is_sealed() {
            return Ok(());
        }
        // A stranger leaves the methods alone that have code, `equals` too, where a client's class need not.
        let has_code = |method: &Method| !method.flags.has(Flags::ABSTRACT | Flags::FINAL);
        let mut calls = self.effects.virtual_calls.iter().map(|&method| self.program.method(method));
        let may_override = calls.any(|it| has_code(it) && self.program.is_subtype(class.id, it.id.class));
        let mut external = self.effects.external_calls.iter().map(|&method| self.program.method(method));
        let takes_object = |it: &Method| it.signature().parameters.contains(&"Ljava/lang/Object;");
        let may_override = may_override || external.any(|it| takes_object(it) && it.name != "requireNonNull");
        let has_lambdas = self.program.related(Relation::HasLambda, class).next().is_some();
        require(class.is_interface() && !may_override && (is_stubbed || !has_lambdas), values)?;
        let Some(Way::Stranger(stranger)) = maker.ways.iter().find(|way| matches!(way, Way::Stranger(_))) else {
            return Err(values());
        };
        self.assumptions.insert(Assumption::WellBehavedImplementations);
        let is_called = |name: &str| {
            self.effects.passes_objects
                || self.effects.virtual_calls.iter().any(|&it| self.program.method(it).name == name)
        };
        let called: Vec<_> = stranger.methods.iter().filter(|method| is_called(&method.name)).collect();
        called.into_iter().try_for_each(|method| match &method.body {
            Body::Answer(answer) => self.operands(answer),
            Body::Code(code, _) => require(code.is_empty(), values),
            Body::Unanswered => Err(values()),
        })
    }
}
