//! Pattern switches: the index of the first label, from a given one on, that the target matches.

use super::builder::{Builder, Label, OBJECT};
use super::{Made, Site};
use crate::program::Parsed;
use crate::program::classfile::{ClassFile, Constant};
use crate::program::descriptor::{self, Storage};
use crate::program::ir::{Arg, Cond, Dispatch, FieldRef, Insn, Ty};

const MISFIT: &str = "the arguments do not fit SwitchBootstraps";

pub fn make(site: &Site) -> Parsed<Made> {
    let &[selector, "I"] = &site.signature.parameters[..] else { return Err(MISFIT.into()) };
    let (mut code, args) = Builder::new(2);
    let (target, restart) = (args[0], args[1]);
    let is_primitive = |label: &Constant| matches!(label, Constant::Long(_) | Constant::Float(_) | Constant::Double(_));
    if Storage::of(selector) != Storage::Ref || site.arguments.iter().any(is_primitive) {
        code.emit(Insn::Unsupported("primitive types in patterns, a preview feature"));
        return Ok(Made { entry: code.finish(Some(restart)), ..Made::default() });
    }
    let present = code.jump_if(target, Cond::Ne, Arg::Null, Ty::Ref);
    code.emit(Insn::Return(Some(Arg::Int(-1))));
    code.bind([present]);
    for (label, index) in site.arguments.iter().zip(0..) {
        let mut misses = vec![code.jump_if(restart, Cond::Gt, Arg::Int(index), Ty::Int)];
        misses.push(match label {
            Constant::Class(class) => {
                let matches = code.instance_of(target, class);
                code.jump_unless(matches)
            }
            Constant::Text(name) if site.name == "enumSwitch" => {
                unless_constant(&mut code, target, descriptor::class_name(selector), &String::from_utf16_lossy(name))
            }
            Constant::Text(text) => {
                let args = [code.text(text), target];
                let same = code.call(Dispatch::Virtual, "java/lang/String", "equals", &format!("({OBJECT})Z"), &args);
                code.jump_unless(same)
            }
            Constant::Int(value) => {
                let (args, descriptor) = ([target, Arg::Int(*value)], format!("({OBJECT}I)Z"));
                let same = code.call(Dispatch::Static, "cupper/models/Patterns", "isNumber", &descriptor, &args);
                code.jump_unless(same)
            }
            Constant::Dynamic(bootstrap) => match enum_constant(&site.host.file, *bootstrap) {
                Some((class, name)) => unless_constant(&mut code, target, &class, &name),
                None => {
                    code.emit(Insn::Unsupported("a dynamic constant as a switch label"));
                    break;
                }
            },
            _ => return Err(MISFIT.into()),
        });
        code.emit(Insn::Return(Some(Arg::Int(index))));
        code.bind(misses);
    }
    Ok(Made { entry: code.finish(Some(Arg::Int(site.arguments.len() as i32))), ..Made::default() })
}

fn unless_constant(code: &mut Builder, target: Arg, class: &str, name: &str) -> Label {
    let Arg::Reg(constant) = code.produce(|dst| Insn::Move { dst, src: Arg::Null }) else { unreachable!() };
    // Only an instance can match, and its class is initialised already; reading the field must not do that.
    let is_instance = code.instance_of(target, class);
    let other = code.jump_unless(is_instance);
    code.emit(Insn::GetStatic { dst: constant, field: FieldRef::new(class, name, &descriptor::of_class(class), true) });
    code.bind([other]);
    code.jump_if(target, Cond::Ne, Arg::Reg(constant), Ty::Ref)
}

/// Reads the label `EnumDesc.of(ClassDesc.of(class), name)`.
fn enum_constant(file: &ClassFile, bootstrap: u16) -> Option<(String, String)> {
    let [_, Constant::Dynamic(class), Constant::Text(name)] = &file.bootstrap(bootstrap).ok()?.1[..] else {
        return None;
    };
    let [_, Constant::Text(class)] = &file.bootstrap(*class).ok()?.1[..] else { return None };
    Some((String::from_utf16_lossy(class).replace('.', "/"), String::from_utf16_lossy(name)))
}
