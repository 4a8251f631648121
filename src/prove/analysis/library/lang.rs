//! Summaries for objects, throwables, boxes and arrays.

use super::Invocation;
use crate::contract::Exception;
use crate::program::descriptor::Storage;
use crate::program::{ClassId, Field};
use crate::prove::analysis::analyser::{Analyser, Step};
use crate::prove::analysis::domain::{AbstractState, Poly, Range, Target, Value};
use crate::prove::analysis::sites::Origin;

pub fn assume(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let condition = analyser.argument(&mut call, 0)?;
    if call.state.numbers.assume_nonzero(&condition) { call.give(Value::Unknown) } else { Ok(()) }
}

impl Analyser<'_> {
    pub(super) fn boxed(&mut self, state: &mut AbstractState, storage: Storage, value: Value) -> Step<Value> {
        let class = self.class(storage.box_class())?;
        let (object, value) = (self.allocate(state, class), state.pick(value));
        state.write(&object, self.named_cell(class, "value")?, value);
        Ok(object)
    }

    fn named_cell(&self, class: ClassId, name: &str) -> Step<usize> {
        match self.program.find_field(class, &|field: &Field| field.name == name && !field.is_static()) {
            Some(field) => Ok(field.slot as usize + 1),
            None => self.decline(format_args!("the JDK has no field {name}")),
        }
    }

    /// The class of a reference's objects, if they were allocated in sight and all have the same.
    pub(super) fn class_of(&self, state: &AbstractState, value: &Value) -> Step<ClassId> {
        let sites: Vec<_> = self.target(state, value)?.objects.iter().map(|&object| self.sites.of(object)).collect();
        match sites.first().map(|site| site.class) {
            Some(class)
                if sites.iter().all(|site| site.class == class && matches!(site.origin, Origin::Allocated(..)))
                    || self.element(class).is_some_and(|it| it.1 != Storage::Ref)
                        && sites.iter().all(|site| site.class == class) =>
            {
                Ok(class)
            }
            _ => self.decline("an array's type is unclear"),
        }
    }
}

pub fn value_of(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let storage = Storage::of(call.method.signature().parameters[0]);
    let object = analyser.boxed(&mut call.state, storage, call.arguments[0].clone())?;
    call.give(object)
}

pub fn get_class(analyser: &mut Analyser, call: Invocation) -> Step {
    let (class, mut mirrors) = (analyser.class("java/lang/Class")?, Target::default());
    for object in analyser.target(&call.state, &call.arguments[0])?.objects {
        if analyser.is_open(object) {
            return analyser.decline("an object's class is unclear");
        }
        let mirror = Origin::Mirror(analyser.sites.of(object).class);
        mirrors = mirrors.union(&Target::of(analyser.sites.object(class, mirror)));
    }
    call.give(Value::Refs(mirrors))
}

pub fn assertion_status(analyser: &mut Analyser, call: Invocation) -> Step {
    let mirror = analyser.target(&call.state, &call.arguments[0])?.single();
    match mirror.map(|mirror| &analyser.sites.of(mirror).origin) {
        Some(&Origin::Mirror(class)) if class.is_user() && analyser.element(class).is_none() => {
            call.give(Value::int(1))
        }
        _ => call.give(Value::any(Storage::Boolean)),
    }
}

pub fn clone(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let original = &call.arguments[0];
    let class = analyser.class_of(&call.state, original)?;
    if !analyser.program.is_subtype(class, analyser.class("java/lang/Cloneable")?) {
        return analyser.fail(&mut call, Exception::CloneNotSupported);
    }
    let copy = call.state.duplicate(original, analyser.here(class));
    call.give(copy)
}

pub fn copy_of(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let (original, length) = (&call.arguments[0], analyser.argument(&mut call, 1)?);
    let state = &mut call.state;
    let class = analyser.class_of(state, original)?;
    let elements = state.mix(&state.elements(original, None), &Value::Null);
    let copy = analyser.allocate_array(state, class, Value::Int(length), elements);
    call.give(copy)
}

pub fn permute(_: &mut Analyser, mut call: Invocation) -> Step {
    let array = &call.arguments[0];
    call.state.store(array, None, call.state.elements(array, None));
    call.give(Value::Unknown)
}

pub fn array_copy(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let (source, destination, state) = (&call.arguments[0], &call.arguments[2], &mut call.state);
    let elements = state.elements(source, None);
    let misfit = state
        .target(&elements)
        .zip(state.target(destination))
        .is_some_and(|(values, arrays)| !analyser.can_hold(&arrays, &values));
    state.store(destination, None, elements);
    if misfit {
        return analyser.decline("arraycopy may meet an element of the wrong type");
    }
    call.give(Value::Unknown)
}

pub fn random_below(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let most = analyser.argument(&mut call, 1)? - 1;
    give_between(call, &Poly::of(0), &most)
}

/// Returns some int from `least` to `most`.
pub fn give_between(mut call: Invocation, least: &Poly, most: &Poly) -> Step {
    let numbers = &mut call.state.numbers;
    let result = numbers.fresh(Range::INT);
    if numbers.assume(&result - least) && numbers.assume(most - &result) {
        call.give(Value::Int(result))
    } else {
        Ok(())
    }
}

pub fn fill_in_stack_trace(analyser: &mut Analyser, mut call: Invocation) -> Step {
    for field in ["backtrace", "depth"] {
        call.state.write(&call.arguments[0], analyser.named_cell(call.method.id.class, field)?, Value::Unknown);
    }
    call.give_receiver()
}

/// The list of suppressed exceptions is not kept; code that reads it is given up on.
pub fn add_suppressed(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let (own, other) =
        (analyser.target(&call.state, &call.arguments[0])?, analyser.target(&call.state, &call.arguments[1])?);
    let raised =
        |target: &Target| target.objects.iter().any(|&object| analyser.sites.of(object).origin == Origin::Raised);
    if own.overlaps(&other) || raised(&own) && raised(&other) {
        analyser.fail(&mut call, Exception::IllegalArgument)?;
    }
    call.give(Value::Unknown)
}

/// It describes the causes and suppressed exceptions too, which may be any throwable made so far.
pub fn print_stack_trace(analyser: &mut Analyser, call: Invocation) -> Step {
    let (program, throwable) = (analyser.program, analyser.class("java/lang/Throwable")?);
    analyser.supply.spend(analyser.sites.all().len());
    let made = analyser.sites.all().iter().filter(|site| program.is_subtype(site.class, throwable));
    let classes = made.flat_map(|site| program.lineage(site.class));
    let mut below = classes.filter(|class| {
        !matches!(class.name.as_str(), "java/lang/Throwable" | "java/lang/Object" | "java/lang/NullPointerException")
    });
    let used = ["toString", "getMessage", "getLocalizedMessage", "getCause", "printStackTrace"];
    if below.any(|class| class.methods.iter().any(|method| used.contains(&method.name.as_str()))) {
        return analyser.decline("printStackTrace may call an overriding method");
    }
    call.give(Value::Unknown)
}
