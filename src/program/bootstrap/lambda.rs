//! Lambdas and method references: a class with a field for each captured value.

use super::builder::Builder;
use super::{Made, Site, member};
use crate::program::classfile::{Constant, MemberName};
use crate::program::descriptor::{self, Signature};
use crate::program::ir::{Arg, Code, Cond, Dispatch, FieldRef, Insn, Ty};
use crate::program::{Flags, Parsed};

const SERIALIZABLE: i32 = 1;
const MISFIT: &str = "the arguments do not fit LambdaMetafactory";

pub fn make(site: &Site) -> Parsed<Made> {
    let [Constant::MethodType(erased), Constant::MethodHandle(kind, target), Constant::MethodType(exact), extra @ ..] =
        &site.arguments[..]
    else {
        return Err(MISFIT.into());
    };
    let mut made = Made::default();
    made.interfaces.push(descriptor::class_name(site.signature.result.ok_or(MISFIT)?).into());
    if matches!(extra.first(), Some(Constant::Int(flags)) if flags & SERIALIZABLE != 0) {
        made.interfaces.push("java/io/Serializable".into());
    }
    // After the flags come the marker interfaces and the bridges, which their types tell apart.
    let mut descriptors = vec![erased];
    for argument in extra {
        match argument {
            Constant::Class(marker) => made.interfaces.push(marker.clone()),
            Constant::MethodType(bridge) if !descriptors.contains(&bridge) => descriptors.push(bridge),
            _ => {}
        }
    }
    for descriptor in descriptors {
        let body = forward(site, descriptor, exact, *kind, target).ok_or(MISFIT)?;
        made.methods.push((member(Flags::PUBLIC, site.name, descriptor), body));
    }
    made.entry = capture(site, &mut made);
    Ok(made)
}

fn captured(index: usize) -> String {
    format!("arg${}", index + 1)
}

fn capture(site: &Site, made: &mut Made) -> Code {
    let (mut code, args) = Builder::new(site.signature.parameters.len());
    if args.is_empty() {
        // HotSpot hands out one instance for a site that captures nothing.
        let descriptor = descriptor::of_class(site.class);
        made.fields.push(member(Flags::PRIVATE | Flags::STATIC, "instance", &descriptor));
        let field = || FieldRef::new(site.class, "instance", &descriptor, true);
        let known = code.produce(|dst| Insn::GetStatic { dst, field: field() });
        let first_time = code.jump_if(known, Cond::Eq, Arg::Null, Ty::Ref);
        code.emit(Insn::Return(Some(known)));
        code.bind([first_time]);
        let value = code.allocate(site.class);
        code.emit(Insn::PutStatic { value, field: field() });
        return code.finish(Some(value));
    }
    let object = code.allocate(site.class);
    for (index, (value, descriptor)) in args.into_iter().zip(&site.signature.parameters).enumerate() {
        made.fields.push(member(Flags::PRIVATE | Flags::FINAL, &captured(index), descriptor));
        code.emit(Insn::PutField {
            object,
            value,
            field: FieldRef::new(site.class, &captured(index), descriptor, false),
        });
    }
    code.finish(Some(object))
}

/// The interface method: passes the captured values and its own arguments to `target`.
fn forward(site: &Site, erased: &str, exact: &str, kind: u8, target: &MemberName) -> Option<Code> {
    let (erased, exact) = (Signature::parse(erased)?, Signature::parse(exact)?);
    let (owner, mut callee) = (descriptor::of_class(&target.class), Signature::parse(&target.descriptor)?);
    let (dispatch, constructs) = match kind {
        5 | 9 => (Dispatch::Virtual, false),
        6 => (Dispatch::Static, false),
        7 | 8 => (Dispatch::Special, kind == 8),
        _ => return None,
    };
    if constructs {
        callee.result = Some(&owner);
    } else if dispatch != Dispatch::Static {
        callee.parameters.insert(0, &owner);
    }
    let (captures, own) = (&site.signature.parameters, erased.parameters.len());
    if exact.parameters.len() != own || captures.len() + own != callee.parameters.len() {
        return None;
    }

    let (mut code, parameters) = Builder::new(1 + own);
    let mut args = Vec::from_iter(constructs.then(|| code.allocate(&target.class)));
    for (index, descriptor) in captures.iter().enumerate() {
        args.push(code.get(parameters[0], site.class, &captured(index), descriptor));
    }
    for (index, wanted) in callee.parameters[captures.len()..].iter().enumerate() {
        let value = code.adapt(parameters[1 + index], erased.parameters[index], exact.parameters[index]);
        args.push(code.adapt(value, exact.parameters[index], wanted));
    }
    let returned = code.call(dispatch, &target.class, &target.name, &target.descriptor, &args);
    let result = match erased.result {
        Some(wanted) => Some(code.adapt(if constructs { args[0] } else { returned }, callee.result?, wanted)),
        None => None,
    };
    Some(code.finish(result))
}
