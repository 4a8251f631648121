//! Calls of code that is not looked into: a client's implementation, which is well behaved, and in a survey whatever
//! cannot be followed, which is not.

use super::apart::Effect;
use super::fields::Writers;
use super::inputs::{Home, Input, Provenance};
use crate::job::Assumption;
use crate::program::descriptor::{self, Storage};
use crate::program::{ClassId, Method, Program};
use crate::prove::analysis::analyser::{Analyser, Exits, Step};
use crate::prove::analysis::domain::{AbstractState, Object, Target, Value};
use crate::prove::usage::Generic;

/// The JDK's methods whose contract allows any value of their type but null, and no unchecked exception.
const PLAIN_CONTRACTS: &[(&str, &str)] = &[
    ("java/lang/Runnable", "run"),
    ("java/lang/Comparable", "compareTo"),
    ("java/lang/Number", "byteValue shortValue intValue longValue floatValue doubleValue"),
    ("java/lang/AutoCloseable", "close"),
    ("java/io/Closeable", "close"),
    ("java/io/Flushable", "flush"),
    ("java/io/InputStream", "markSupported"),
    ("java/io/Reader", "ready markSupported"),
    ("java/time/Clock", "millis instant getZone"),
    ("java/util/Comparator", "compare"),
    ("java/util/Map$Entry", "getKey getValue"),
    ("java/util/concurrent/Callable", "call"),
];

/// Whether a method is `equals`, `hashCode` or `toString`.
pub fn is_of_object(method: &Method) -> bool {
    let signature = (method.name.as_str(), method.descriptor.as_str());
    matches!(
        signature,
        ("equals", "(Ljava/lang/Object;)Z") | ("hashCode", "()I") | ("toString", "()Ljava/lang/String;")
    )
}

pub fn has_plain_contract(program: &Program, method: &Method) -> bool {
    let class = program.class(method.id.class);
    let lists = |row: &(&str, &str)| row.0 == class.name && row.1.split(' ').any(|name| name == method.name);
    class.package() == "java/util/function" || PLAIN_CONTRACTS.iter().any(lists)
}

/// Whether the JDK may implement a method with one of the program's lambdas, as `Comparator.comparing` does.
pub fn may_be_lambda(program: &Program, method: &Method) -> bool {
    !matches!(program.class(method.id.class).name.as_str(), "java/lang/Number" | "java/lang/Comparable")
}

impl Analyser<'_> {
    /// The natural order, and most others, refuse null and what is not of their type.
    fn check_comparable(
        &mut self,
        state: &AbstractState,
        method: &Method,
        arguments: &[Value],
        exits: &mut Exits,
    ) -> Step {
        for receiver in self.target(state, &arguments[0])?.objects {
            let order = self.given_type(receiver).map(|ty| ty.as_supertype(self.program, method.id.class));
            let compared = order.and_then(|order| order.arguments.first().map(|it| it.class));
            for argument in &arguments[1..] {
                let target = self.target(state, argument)?;
                if target.null {
                    self.raise(state, "java/lang/NullPointerException", &mut exits.thrown)?;
                }
                if !compared
                    .is_some_and(|class| target.objects.iter().all(|&it| self.is_instance(it, class) == Some(true)))
                {
                    self.raise(state, "java/lang/ClassCastException", &mut exits.thrown)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn throw_checked(&mut self, state: &AbstractState, method: &Method, exits: &mut Exits) -> Step {
        for name in self.program.class(method.id.class).thrown(method) {
            let checked = self.class(&name)?;
            if !self.extends(checked, "java/lang/RuntimeException") && !self.extends(checked, "java/lang/Error") {
                self.throw_permitted(state.fork(), checked, &mut exits.thrown)?;
            }
        }
        Ok(())
    }

    pub(super) fn call_stranger(
        &mut self,
        mut state: AbstractState,
        method: &Method,
        arguments: &[Value],
        exits: &mut Exits,
    ) -> Step {
        let (program, class) = (self.program, self.program.class(method.id.class));
        self.rely_on(Assumption::WellBehavedImplementations);
        if !is_of_object(method) {
            if !class.id.is_user() && !has_plain_contract(program, method) {
                return self.decline(format_args!("{} has no summary", program.describe(method.id)));
            }
            if matches!(method.name.as_str(), "compare" | "compareTo") && !class.id.is_user() {
                self.check_comparable(&state, method, arguments, exits)?;
            }
            self.hand_to_stranger(&mut state, &arguments[1..])?;
        }
        self.throw_checked(&state, method, exits)?;
        let Some(result) = method.signature().result else {
            exits.give(state, Value::Unknown);
            return Ok(());
        };
        if Storage::of(result) != Storage::Ref {
            exits.give(state, Value::any(Storage::of(result)));
            return Ok(());
        }
        let mut results = Target { null: self.usage().stranger_returns_null(method), ..Target::default() };
        for receiver in self.target(&state, &arguments[0])?.objects {
            let Some(ty) = Generic::of_result(program, method, self.given_type(receiver).as_ref()) else {
                return self.decline(format_args!("the result of {} has a missing class", program.describe(method.id)));
            };
            results = results.union(&self.given(&mut state, &ty, Home::Client)?);
        }
        exits.give(state, Value::Refs(results));
        Ok(())
    }

    /// A stranger may keep its arguments, and change the arrays, collections and public fields among them.
    fn hand_to_stranger(&mut self, state: &mut AbstractState, arguments: &[Value]) -> Step {
        const CHANGEABLE: [&str; 4] =
            ["java/lang/Iterable", "java/util/Map", "java/util/Iterator", "java/lang/Appendable"];
        for argument in arguments {
            self.publish(state, argument, None)?;
            let classes =
                state.target(argument).unwrap_or_default().objects.into_iter().map(|it| self.sites.of(it).class);
            let classes: Vec<_> = classes.collect();
            if classes
                .iter()
                .any(|&it| self.element(it).is_some() || CHANGEABLE.iter().any(|name| self.extends(it, name)))
            {
                self.forget_shared_contents(state);
            }
            if classes.iter().any(|class| class.is_user()) {
                let is_public = |cell: &usize| Writers::of_cell(*cell) == Some(Writers::Clients);
                let cells: Vec<_> = self.world().cells.values().copied().filter(is_public).collect();
                cells.into_iter().for_each(|cell| self.note_effect(Effect::Field(cell)));
                state.forget_about(|_| true, |cell| is_public(&cell), false);
            }
        }
        if self.is_surveying() { self.require_invariants(state) } else { Ok(()) }
    }

    pub(super) fn throw_permitted(
        &mut self,
        mut state: AbstractState,
        class: ClassId,
        thrown: &mut Vec<AbstractState>,
    ) -> Step {
        let throwable = self.input(&mut state, class, Input::new(Provenance::Permitted))?;
        let throwable = state.reference(throwable);
        self.throw(state, throwable, thrown)
    }

    pub fn is_permitted(&self, object: Object) -> bool {
        self.provenance(object) == Provenance::Permitted
    }

    /// Whether a throwable's class and site tell if it was meant. They do not for one that has been published.
    pub fn is_known_cause(&self, object: Object) -> bool {
        !object.is_foreign() || matches!(self.provenance(object), Provenance::Given | Provenance::Permitted)
    }

    /// In a survey, a call that is not followed.
    pub(super) fn call_unseen(
        &mut self,
        mut state: AbstractState,
        method: &Method,
        arguments: &[Value],
        exits: &mut Exits,
    ) -> Step {
        let is_value = |object: Object| {
            let (class, name) = (self.sites.of(object).class, &self.program.class(self.sites.of(object).class).name);
            name == "java/lang/String"
                || name == "java/lang/Class"
                || Storage::of_box(name).is_some()
                || self.element(class).is_some_and(|element| element.1 != Storage::Ref)
        };
        let skipped = usize::from(method.name == "<init>");
        let targets: Vec<_> = arguments.iter().map(|argument| state.target(argument).unwrap_or_default()).collect();
        let is_own = |target: &Target| target.objects.iter().any(|&it| self.sites.of(it).class.is_user());
        let is_self_contained = !method.id.class.is_user()
            && !targets[..skipped].iter().any(is_own)
            && targets[skipped..].iter().all(|target| target.objects.iter().all(|&object| is_value(object)));
        for argument in arguments.iter().filter(|argument| matches!(argument, Value::Ref(_))) {
            self.unsettle_owner(&mut state, argument)?;
        }
        if is_self_contained {
            for argument in arguments {
                self.publish(&mut state, argument, None)?;
            }
            let is_argument = |known: &Target| targets.iter().any(|target| target.overlaps(known));
            state.forget_about(is_argument, |_| false, true);
            for created in &arguments[..skipped] {
                let created = self.target(&state, created)?;
                state.forget_about(|known| known.objects == created.objects, |cell| cell > 0, true);
            }
        } else {
            self.call_out(&mut state, arguments)?;
            // A constructor writes final fields too.
            if skipped > 0 {
                state.forget_about(|_| true, |cell| Writers::of_cell(cell).is_some(), false);
            }
        }
        let mut thrown = state.fork();
        let throwable = self.unknown(&mut thrown, self.class("java/lang/Throwable")?)?;
        let throwable = thrown.pick(Value::Refs(throwable));
        self.throw(thrown, throwable, &mut exits.thrown)?;
        let result = match method.signature().result {
            None => Value::Unknown,
            Some(result) if Storage::of(result) != Storage::Ref => Value::any(Storage::of(result)),
            Some(result) => {
                let class = self.class(descriptor::class_name(result))?;
                Value::Refs(Target { null: true, ..self.unknown(&mut state, class)? })
            }
        };
        exits.give(state, result);
        Ok(())
    }
}
