//! Turns the inputs that `java/verifier/cupper/Parameters.java` has read back into a test's arguments.
//!
//! It reads them outside the program, so they have no place. Before the inputs of a value it notes what they are.

use std::iter::Peekable;

use crate::job::{Argument, InputValue, Witness, literal};
use crate::program::{Flags, MethodId, Program, descriptor};

/// The notes, as `Parameters` numbers them.
const ROW: i32 = 0;
const NULL: i32 = 1;
const PLAIN: i32 = 2;
const CONSTANT: i32 = 3;
const ELEMENTS: i32 = 4;
const ARGUMENTS: i32 = 5;

pub fn present(program: &Program, test: MethodId, mut witness: Witness) -> Witness {
    let (own, others) = witness.inputs.into_iter().partition::<Vec<_>, _>(|input| input.location.class.is_empty());
    witness.inputs = others;
    // JUnit times each test.
    witness.inputs.retain(|input| !input.location.class.starts_with("org.junit."));
    let (method, mut values) = (program.method(test), own.into_iter().map(|input| input.value).peekable());
    match (number(&mut values), number(&mut values)) {
        (Some(ROW), Some(row)) => witness.arguments.push(Argument { name: "row".into(), java: (row + 1).to_string() }),
        (Some(ARGUMENTS), Some(rows)) => {
            let code = program.code(method).ok();
            for (index, ty) in method.signature().parameters.into_iter().enumerate() {
                let variable = code.and_then(|code| code.variable(0, code.parameters[index + 1]));
                let name = variable.map_or(format!("arg{index}"), |variable| variable.name.clone());
                witness.arguments.extend(value(program, ty, &mut values).map(|java| Argument { name, java }));
            }
            witness.beyond_rows = rows > 0;
        }
        _ => {}
    }
    witness
}

fn number(values: &mut Peekable<impl Iterator<Item = InputValue>>) -> Option<i32> {
    if let InputValue::Int(number) = values.next()? { Some(number) } else { None }
}

/// `ty` is a field descriptor, which matters only for an enum.
fn value(program: &Program, ty: &str, values: &mut Peekable<impl Iterator<Item = InputValue>>) -> Option<String> {
    // What is nullable has an input that decides so.
    values.next_if(|value| matches!(value, InputValue::Boolean(_)));
    match number(values)? {
        NULL => Some("null".into()),
        PLAIN => values.next().map(|value| literal::java(&value)),
        CONSTANT => {
            let (index, class) = (number(values)?, program.load(descriptor::class_name(ty)).ok());
            let fields = class.into_iter().flat_map(|class| &program.class(class).fields);
            let constant = fields.filter(|field| field.flags.has(Flags::ENUM)).nth(index as usize);
            Some(constant.map_or(format!("values()[{index}]"), |field| field.name.clone()))
        }
        ELEMENTS => {
            let elements = (0..number(values)?).map(|_| value(program, ty.strip_prefix('[').unwrap_or("I"), values));
            Some(format!("{{{}}}", elements.collect::<Option<Vec<_>>>()?.join(", ")))
        }
        _ => None,
    }
}
