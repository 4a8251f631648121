//! Summaries for the reflection that only concerns arrays.

use super::Invocation;
use crate::contract::Exception;
use crate::program::ClassId;
use crate::prove::analysis::analyser::{Analyser, Step};
use crate::prove::analysis::domain::Value;
use crate::prove::analysis::sites::Origin;

impl Analyser<'_> {
    /// The class that the first argument stands for, unless that is null.
    fn reflected(&self, call: &Invocation) -> Step<ClassId> {
        let target = self.target(&call.state, &call.arguments[0])?;
        match target.single().filter(|_| !target.null).map(|mirror| &self.sites.of(mirror).origin) {
            Some(&Origin::Mirror(class)) => Ok(class),
            _ => self.decline("a class is unclear"),
        }
    }
}

pub fn is_array(analyser: &mut Analyser, call: Invocation) -> Step {
    let class = analyser.reflected(&call)?;
    call.give(Value::int(analyser.element(class).is_some()))
}

pub fn component_type(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let element = analyser.element(analyser.reflected(&call)?);
    let mirror = element.map_or(Ok(Value::Null), |element| analyser.mirror(&mut call.state, element.0))?;
    call.give(mirror)
}

pub fn new_array(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let (element, length) = (analyser.reflected(&call)?, [analyser.argument(&mut call, 1)?]);
    let name = &analyser.program.class(element).name;
    if name == "void" || name.rfind('[').is_some_and(|dimensions| dimensions >= 254) {
        return analyser.decline("there is no such array type");
    }
    let array = analyser.allocate_arrays(&mut call.state, analyser.program.array_of(element)?, &length);
    call.give(array)
}

pub fn array_length(analyser: &mut Analyser, mut call: Invocation) -> Step {
    let array = &call.arguments[0];
    let objects = analyser.target(&call.state, array)?.objects;
    if objects.iter().any(|&object| analyser.element(analyser.sites.of(object).class).is_none()) {
        analyser.fail(&mut call, Exception::IllegalArgument)?;
    }
    if !call.state.restrict(array, false, |object| analyser.element(analyser.sites.of(object).class).is_some()) {
        return Ok(());
    }
    let length = analyser.length(&mut call.state, array)?;
    call.give(Value::Int(length))
}
