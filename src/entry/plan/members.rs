//! The constants and methods that give a client a value of a class.

use super::planner::Purpose;
use super::{Operand, Planner, Template, Way};
use crate::entry::api::share_nest;
use crate::entry::reach::THIS;
use crate::program::ir::Insn;
use crate::program::{Bindings, Class, Flags, Method, Relation, Type, descriptor};

/// How many classes are searched for members that give a type.
const MOST_HOLDERS: usize = 24;

#[derive(Default)]
pub struct Members {
    pub constants: Vec<Way>,
    pub factories: Vec<Way>,
    /// Of instance methods.
    pub results: Vec<Way>,
    /// Of classes that can only make what a client can make too, often at great cost, as a parser does.
    pub foreign: Vec<Way>,
}

impl<'p> Planner<'p> {
    /// `hidden` are the classes below `class` that have no name.
    pub(super) fn giving_members(&mut self, class: &'p Class, hidden: &[&'p Class], ty: &Type) -> Members {
        let given: Vec<_> = [class].into_iter().chain(hidden.iter().copied()).collect();
        let is_closed = |it: &Method| it.name == "<init>" && !self.api.can_call(it);
        let has_closed_constructor = class.id.is_user() && class.methods.iter().any(is_closed);
        let (mut holders, program) = (vec![class], self.program);
        let yielding = given.iter().filter(|it| it.id.is_user()).flat_map(|it| program.related(Relation::Yields, it));
        let using = has_closed_constructor.then(|| program.related(Relation::Uses, class)).into_iter().flatten();
        for holder in yielding.chain(using) {
            if !holders.iter().any(|it| it.id == holder.id) && self.api.spell(holder.id).is_some() {
                holders.push(holder);
            }
        }
        holders.sort_by_key(|holder| (!share_nest(holder, class), holder.package() != class.package()));

        let mut members = Members::default();
        for holder in holders.into_iter().take(MOST_HOLDERS) {
            let is_inside = holder.package() == class.package() && (has_closed_constructor || !hidden.is_empty());
            let is_foreign = !is_inside && !share_nest(holder, class);
            let constants = self.constants(holder, ty, Flags::FINAL);
            if is_foreign { &mut members.foreign } else { &mut members.constants }.extend(constants);
            for method in holder.methods.iter().filter(|it| it.has_code() && it.name != "<init>") {
                let Some(result) = method.signature().result.filter(|_| self.api.can_call(method)) else { continue };
                let template = match given.iter().any(|given| given.name == descriptor::class_name(result)) {
                    true if self.returns_receiver(method) => None,
                    true => self.call(method, Some(ty)).map(|call| call.0),
                    false if has_closed_constructor => {
                        self.as_supertype(method, class, ty).or_else(|| self.inside_result(method, ty))
                    }
                    false => None,
                };
                let ways = match (is_foreign, method.is_static()) {
                    (true, _) => &mut members.foreign,
                    (false, true) => &mut members.factories,
                    (false, false) => &mut members.results,
                };
                ways.extend(template.map(Way::Expression));
            }
        }
        members
    }

    /// The constants of `holder` that have these flags and are of the type.
    pub(super) fn constants(&self, holder: &Class, ty: &Type, flags: u16) -> Vec<Way> {
        let fields = holder.fields.iter().filter(|it| it.is_static() && it.flags.has(flags));
        let usable = fields.filter(|field| self.api.can_use(field));
        let constant = |(template, declared): (Template, Type)| {
            if self.unify_below(&declared, ty, &mut Bindings::new()).is_some() {
                return Some(template);
            }
            // A singleton is often declared as the interface that it implements.
            let above = self.program.erasure(&declared).filter(|it| it.is_user())?;
            let is_own = self.program.erasure(ty) == Some(holder.id) && self.program.is_subtype(holder.id, above);
            (is_own && above != holder.id).then_some(Template { result: None, ..template })
        };
        usable.filter_map(|field| constant(self.field(None, field)?)).map(Way::Expression).collect()
    }

    /// A method that makes an instance, or has its class's own, and declares a type above it.
    fn as_supertype(&mut self, method: &Method, class: &Class, ty: &Type) -> Option<Template> {
        let above =
            self.program.as_supertype(ty, self.api.class(descriptor::class_name(method.signature().result?))?.id)?;
        let gets_one = |insn: &Insn| match insn {
            Insn::New { class: made, .. } => made.name == class.name,
            Insn::GetStatic { field, .. } => field.class == class.name && method.is_static(),
            _ => false,
        };
        let is_object = self.program.class(self.program.erasure(&above)?).superclass.is_none();
        (!is_object && self.program.code(method).ok()?.insns.iter().any(gets_one)).then_some(())?;
        Some(Template { result: None, ..self.call(method, Some(&above))?.0 })
    }

    /// A method that gives instances in an array, a collection or an `Optional`.
    fn inside_result(&mut self, method: &Method, ty: &Type) -> Option<Template> {
        let result = self.program.method_type(method)?.result?;
        self.element_type(&result).filter(|element| element == ty)?;
        let call = self.call(method, None)?.0;
        self.element_of(call, &result)
    }

    /// The type of what an array, a collection or an `Optional` holds, or of a map's values.
    pub(super) fn element_type(&self, container: &Type) -> Option<Type> {
        if let Type::Array(element) = container {
            return Some((**element).clone());
        }
        let seen_as = |name: &&str| self.program.as_supertype(container, self.api.class(name)?.id);
        let above = ["java/lang/Iterable", "java/util/Map", "java/util/Optional"].iter().find_map(seen_as)?;
        match above.arguments().last()? {
            Type::Wildcard(bound) => bound.as_deref().cloned(),
            element => Some(element.clone()),
        }
    }

    /// An expression for an element of what `container` gives. It throws if there is none.
    pub(super) fn element_of(&mut self, mut container: Template, ty: &Type) -> Option<Template> {
        let class = self.program.erasure(ty)?;
        let selection = match ty {
            Type::Array(_) => "[#]",
            _ if self.api.is_a(class, "java/util/List") => ".get(#)",
            _ if self.api.is_a(class, "java/lang/Iterable") => ".iterator().next()",
            _ if self.api.is_a(class, "java/util/Map") => ".values().iterator().next()",
            _ => ".get()",
        };
        if selection.contains('#') {
            container.operands.push(Operand::of(self.want(&self.named_type("int")?, Purpose::Value)?));
        }
        Some(Template { text: container.text + selection, result: None, ..container })
    }

    /// As a builder's setters do, which are steps and make nothing new.
    pub(super) fn returns_receiver(&self, method: &Method) -> bool {
        let Ok(code) = self.program.code(method) else { return false };
        !method.is_static() && code.insns.iter().all(|insn| !matches!(insn, Insn::Return(it) if *it != Some(THIS)))
    }
}
