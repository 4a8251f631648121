//! Picks concrete types for type variables and wildcards, so that all the values of a run agree on them.

use super::Planner;
use crate::entry::api::is_concrete;
use crate::program::{Bindings, ClassId, Method, Type, TypeVariable};

/// What a bounded variable stands for if it can. An `Integer` is the cheapest for the solver.
const USUAL: [&str; 3] = ["java/lang/Integer", "java/lang/String", "java/time/DayOfWeek"];

/// The types of a call, without variables.
pub struct Instance {
    pub owner: Type,
    pub parameters: Vec<Type>,
    pub result: Option<Type>,
}

impl Planner<'_> {
    pub(super) fn named_type(&self, name: &str) -> Option<Type> {
        self.api.class(name).map(|class| self.program.raw_type(class.id))
    }

    /// A type without variables or wildcards that can stand for `ty`.
    pub(super) fn concrete(&self, ty: &Type) -> Option<Type> {
        match ty {
            Type::Class(class, arguments) if arguments.is_empty() => self.concrete_inside(&Type::Class(
                *class,
                vec![Type::Wildcard(None); self.program.type_variables(*class).len()],
            )),
            _ => self.concrete_inside(ty),
        }
    }

    /// Leaves raw types raw, or a variable that is its own bound's argument would grow without end.
    fn concrete_inside(&self, ty: &Type) -> Option<Type> {
        Some(match ty {
            Type::Class(class, arguments) => {
                let mut bindings = Bindings::new();
                for (variable, argument) in self.program.type_variables(*class).into_iter().zip(arguments) {
                    let given = Some(argument).filter(|it| !matches!(it, Type::Wildcard(None) | Type::Variable(_)));
                    let given = given.and_then(|it| self.concrete_inside(it));
                    let is_any = *argument == Type::Wildcard(None) && !self.api.is_a(*class, "java/lang/Comparable");
                    let unbounded = if is_any { self.named_type("java/lang/Object")? } else { self.unbounded.clone() };
                    let given = given.filter(|it| self.is_within(it, &variable, &bindings));
                    let chosen = given.or_else(|| self.choose(&variable, &bindings, unbounded))?;
                    bindings.push((variable.name, chosen));
                }
                Type::Class(*class, bindings.into_iter().map(|binding| binding.1).collect())
            }
            Type::Array(element) => Type::Array(self.concrete_inside(element)?.into()),
            Type::Wildcard(Some(bound)) | Type::Super(bound) => self.concrete_inside(bound)?,
            Type::Variable(_) | Type::Wildcard(None) => self.unbounded.clone(),
        })
    }

    fn bounds(&self, variable: &TypeVariable, bindings: &Bindings) -> Vec<ClassId> {
        let erased = variable.bounds.iter().filter_map(|bound| self.program.erasure(&bound.substitute(bindings)));
        erased.filter(|&bound| self.program.class(bound).superclass.is_some()).collect()
    }

    fn is_within(&self, ty: &Type, variable: &TypeVariable, bindings: &Bindings) -> bool {
        let is_within = |class| self.bounds(variable, bindings).iter().all(|&it| self.program.is_subtype(class, it));
        self.program.erasure(ty).is_some_and(is_within)
    }

    fn choose(&self, variable: &TypeVariable, bindings: &Bindings, unbounded: Type) -> Option<Type> {
        let bounds = self.bounds(variable, bindings);
        let Some(&first) = bounds.first() else { return Some(unbounded) };
        if let [only] = &variable.bounds[..]
            && let only = only.substitute(bindings)
            && !only.contains(&|it| matches!(it, Type::Variable(_) | Type::Wildcard(None)))
            && !matches!(&*self.program.class(first).name, "java/lang/Comparable" | "java/lang/Enum")
        {
            return Some(only);
        }
        let fits = |ty: &Type| self.is_within(ty, variable, bindings);
        let own = || {
            let subtypes =
                bounds.iter().find(|it| it.is_user()).map(|&it| self.program.subtypes(self.program.class(it)));
            let named = subtypes?.into_iter().filter(|it| is_concrete(it) && self.api.spell(it.id).is_some());
            named.map(|class| Type::raw(class.id)).find(fits)
        };
        let usual = USUAL.iter().filter_map(|name| self.named_type(name)).find(fits);
        usual.or_else(own).or(Some(Type::raw(first)))
    }

    /// Binds the variables of a method and its class: as `receiver` has them, so that its result is a `wanted`, and
    /// the rest freely. `None` if there is no such binding.
    pub(super) fn instance(&self, method: &Method, receiver: Option<&Type>, wanted: Option<&Type>) -> Option<Instance> {
        let (program, owner) = (self.program, method.id.class);
        let (declared, owner_type) = (program.method_type(method)?, program.declared_type(owner));
        let mut bindings = receiver.map(|receiver| program.bindings(receiver, owner)).unwrap_or_default();
        bindings.retain(|(name, ty)| {
            !matches!(ty, Type::Variable(_)) && declared.variables.iter().all(|it| it.name != *name)
        });
        let result = if method.name == "<init>" { Some(owner_type.clone()) } else { declared.result };
        if let Some(wanted) = wanted {
            self.unify_below(result.as_ref()?, wanted, &mut bindings)?;
        }
        let of_owner = if method.is_static() { Vec::new() } else { program.type_variables(owner) };
        self.bind_rest(of_owner.iter().chain(&declared.variables), &mut bindings)?;
        Some(Instance {
            owner: owner_type.substitute(&bindings),
            parameters: declared.parameters.iter().map(|ty| ty.substitute(&bindings)).collect(),
            result: result.map(|ty| ty.substitute(&bindings)),
        })
    }

    /// A class with the type arguments that make it a `wanted`.
    pub(super) fn specialise(&self, class: ClassId, wanted: &Type) -> Option<Type> {
        let (declared, mut bindings) = (self.program.declared_type(class), Bindings::new());
        self.unify_below(&declared, wanted, &mut bindings)?;
        self.bind_rest(self.program.type_variables(class).iter(), &mut bindings)?;
        Some(declared.substitute(&bindings))
    }

    fn bind_rest<'v>(&self, variables: impl Iterator<Item = &'v TypeVariable>, bindings: &mut Bindings) -> Option<()> {
        for variable in variables {
            match bindings.iter().find(|binding| binding.0 == variable.name) {
                Some((_, ty)) => self.is_within(ty, variable, bindings).then_some(())?,
                None => {
                    bindings.push((variable.name.clone(), self.choose(variable, bindings, self.unbounded.clone())?))
                }
            }
        }
        Some(())
    }

    /// Binds the variables in `pattern` so that it is a subtype of `wanted`.
    pub(super) fn unify_below(&self, pattern: &Type, wanted: &Type, bindings: &mut Bindings) -> Option<()> {
        let above = self.program.as_supertype(pattern, self.program.erasure(wanted)?)?;
        self.unify(&above, wanted, bindings).then_some(())
    }

    fn unify(&self, pattern: &Type, wanted: &Type, bindings: &mut Bindings) -> bool {
        match (pattern, wanted) {
            (Type::Variable(name), _) => match bindings.iter().find(|binding| binding.0 == *name) {
                Some((_, bound)) => bound == wanted,
                None => {
                    bindings.push((name.clone(), wanted.clone()));
                    true
                }
            },
            (Type::Wildcard(Some(bound)) | Type::Super(bound), _) => self.unify(bound, wanted, bindings),
            (Type::Wildcard(None), _) => Some(wanted) == self.named_type("java/lang/Object").as_ref(),
            (Type::Array(pattern), Type::Array(wanted)) => self.unify(pattern, wanted, bindings),
            (Type::Class(a, patterns), Type::Class(b, arguments)) => {
                a == b && patterns.iter().zip(arguments).all(|(pattern, wanted)| self.unify(pattern, wanted, bindings))
            }
            _ => false,
        }
    }
}

pub fn nesting(ty: &Type) -> usize {
    match ty {
        Type::Array(element) => nesting(element),
        _ => 1 + ty.arguments().iter().map(nesting).max().unwrap_or(0),
    }
}
