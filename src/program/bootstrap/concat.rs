//! String concatenation, through a `StringBuilder`, so that both share one conversion of each type.

use super::builder::{Builder, OBJECT, STRING};
use super::{Made, Site};
use crate::program::Parsed;
use crate::program::classfile::Constant;
use crate::program::descriptor::Storage;
use crate::program::ir::{Arg, Dispatch};

const BUILDER: &str = "java/lang/StringBuilder";
const ARGUMENT: u16 = 1;
const CONSTANT: u16 = 2;

pub fn make(site: &Site) -> Parsed<Made> {
    let parameters = &site.signature.parameters;
    let (mut code, args) = Builder::new(parameters.len());
    let mut constants = site.arguments.iter().map(|constant| match constant {
        Constant::Text(units) => Ok(units.clone()),
        _ => Err("a constant of a concatenation is no string"),
    });
    let recipe = constants.next().unwrap_or_else(|| Ok(vec![ARGUMENT; args.len()]))?;
    // For one such value alone the JVM returns what `valueOf` does, which may be a literal.
    if let ([ARGUMENT], &[descriptor @ ("Z" | "F" | "D")]) = (&recipe[..], &parameters[..]) {
        let result =
            code.call(Dispatch::Static, "java/lang/String", "valueOf", &format!("({descriptor}){STRING}"), &args);
        return Ok(Made { entry: code.finish(Some(result)), ..Made::default() });
    }
    let mut args = args.into_iter().zip(parameters);
    let text = Text::begin(&mut code);
    for piece in recipe.chunk_by(|a, b| ![a, b].iter().any(|unit| matches!(**unit, ARGUMENT | CONSTANT))) {
        match piece {
            [ARGUMENT] => {
                let (arg, descriptor) = args.next().ok_or("the recipe lacks an argument")?;
                text.value(&mut code, arg, descriptor);
            }
            [CONSTANT] => text.literal(&mut code, &constants.next().ok_or("the recipe lacks a constant")??),
            literal => text.literal(&mut code, literal),
        }
    }
    let result = text.end(&mut code);
    Ok(Made { entry: code.finish(Some(result)), ..Made::default() })
}

/// A string being built by made code.
pub struct Text(Arg);

impl Text {
    pub fn begin(code: &mut Builder) -> Self {
        let builder = code.allocate(BUILDER);
        code.call(Dispatch::Special, BUILDER, "<init>", "()V", &[builder]);
        Self(builder)
    }

    pub fn literal(&self, code: &mut Builder, units: &[u16]) {
        let text = code.text(units);
        self.value(code, text, STRING);
    }

    pub fn value(&self, code: &mut Builder, value: Arg, descriptor: &str) {
        let parameter = match Storage::of(descriptor) {
            Storage::Byte | Storage::Short => "I",
            Storage::Ref if descriptor != STRING => OBJECT,
            _ => descriptor,
        };
        code.call(Dispatch::Virtual, BUILDER, "append", &format!("({parameter})L{BUILDER};"), &[self.0, value]);
    }

    pub fn end(self, code: &mut Builder) -> Arg {
        code.call(Dispatch::Virtual, BUILDER, "toString", &format!("(){STRING}"), &[self.0])
    }
}
