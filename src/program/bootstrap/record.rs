//! The `equals`, `hashCode` and `toString` of records.

use super::builder::{Builder, OBJECT};
use super::concat::Text;
use super::{Made, Site};
use crate::program::Parsed;
use crate::program::classfile::{Constant, MemberName};
use crate::program::descriptor::Storage;
use crate::program::ir::{Arg, BinaryOp, Cond, Dispatch, Insn, Ty};

pub fn make(site: &Site) -> Parsed<Made> {
    let components = site.arguments.iter().filter_map(|argument| match argument {
        Constant::MethodHandle(_, field) => Some(field),
        _ => None,
    });
    let components: Vec<_> = components.collect();
    let (mut code, args) = Builder::new(site.signature.parameters.len());
    let result = match (site.name, &args[..]) {
        ("equals", &[this, other]) => equals(&mut code, &site.host.name, &components, this, other),
        ("hashCode", &[this]) => hash_code(&mut code, &components, this),
        ("toString", &[this]) => to_string(&mut code, &site.host.simple_name(), &components, this),
        _ => return Err("the arguments do not fit ObjectMethods".into()),
    };
    Ok(Made { entry: code.finish(Some(result)), ..Made::default() })
}

fn read(code: &mut Builder, object: Arg, field: &MemberName) -> Arg {
    code.get(object, &field.class, &field.name, &field.descriptor)
}

fn equals(code: &mut Builder, record: &str, components: &[&MemberName], this: Arg, other: Arg) -> Arg {
    let distinct = code.jump_if(this, Cond::Ne, other, Ty::Ref);
    code.emit(Insn::Return(Some(Arg::Int(1))));
    code.bind([distinct]);
    let comparable = code.instance_of(other, record);
    let mut unequal = vec![code.jump_unless(comparable)];
    code.cast(other, record);
    // The JDK compares the last component first, which shows if a component's `equals` throws.
    for field in components.iter().rev() {
        let pair = [read(code, this, field), read(code, other, field)];
        unequal.push(match Storage::of(&field.descriptor) {
            Storage::Ref => {
                let descriptor = format!("({OBJECT}{OBJECT})Z");
                let same = code.call(Dispatch::Static, "java/util/Objects", "equals", &descriptor, &pair);
                code.jump_unless(same)
            }
            float @ (Storage::Float | Storage::Double) => {
                let descriptor = format!("({0}{0})I", field.descriptor);
                let order = code.call(Dispatch::Static, float.box_class(), "compare", &descriptor, &pair);
                code.jump_if(order, Cond::Ne, Arg::Int(0), Ty::Int)
            }
            integer => code.jump_if(pair[0], Cond::Ne, pair[1], integer.ty()),
        });
    }
    code.emit(Insn::Return(Some(Arg::Int(1))));
    code.bind(unequal);
    Arg::Int(0)
}

fn hash_code(code: &mut Builder, components: &[&MemberName], this: Arg) -> Arg {
    components.iter().fold(Arg::Int(0), |sum, field| {
        let (value, storage) = (read(code, this, field), Storage::of(&field.descriptor));
        let class = if storage == Storage::Ref { "java/util/Objects" } else { storage.box_class() };
        let b = code.call(Dispatch::Static, class, "hashCode", &format!("({})I", storage.descriptor()), &[value]);
        let a = code.produce(|dst| Insn::Binary { op: BinaryOp::Mul, ty: Ty::Int, dst, a: sum, b: Arg::Int(31) });
        code.produce(|dst| Insn::Binary { op: BinaryOp::Add, ty: Ty::Int, dst, a, b })
    })
}

fn to_string(code: &mut Builder, record: &str, components: &[&MemberName], this: Arg) -> Arg {
    let text = Text::begin(code);
    let literal = |code: &mut Builder, literal: &str| text.literal(code, &literal.encode_utf16().collect::<Vec<_>>());
    literal(code, &format!("{record}["));
    for (index, field) in components.iter().enumerate() {
        literal(code, &format!("{}{}=", if index == 0 { "" } else { ", " }, field.name));
        let value = read(code, this, field);
        text.value(code, value, &field.descriptor);
    }
    literal(code, "]");
    text.end(code)
}
