//! The factories of SLF4J, Log4j 2 and commons-logging get new code, and hand out loggers that write nothing.
//!
//! Only the factories are replaced, so a logger that the program implements itself runs as it is.

use rustc_hash::FxHashSet;

use super::builder::{Builder, OBJECT, STRING};
use super::{declare, member};
use crate::program::classfile::Declaration;
use crate::program::descriptor;
use crate::program::ir::{Arg, Code, Cond, Dispatch, Insn, Ty};
use crate::program::{Class, ClassId, Flags, LinkError, Linked, Method, Program};

const FACTORIES: [&str; 7] = [
    "org/slf4j/LoggerFactory",
    "org/slf4j/MDC",
    "org/slf4j/MarkerFactory",
    "org/apache/logging/log4j/LogManager",
    "org/apache/logging/log4j/MarkerManager",
    "org/apache/logging/log4j/ThreadContext",
    "org/apache/commons/logging/LogFactory",
];
/// The interfaces that get a silent implementation.
const SILENT: [&str; 7] = [
    "org/slf4j/Logger",
    "org/slf4j/Marker",
    "org/slf4j/spi/LoggingEventBuilder",
    "org/apache/logging/log4j/Logger",
    "org/apache/logging/log4j/LogBuilder",
    "org/apache/logging/log4j/Marker",
    "org/apache/commons/logging/Log",
];
/// A real logger may be an instance of one of these packages' classes, and a silent one is not.
const BACK_ENDS: [&str; 7] = [
    "ch/qos/logback/",
    "org/slf4j/impl/",
    "org/slf4j/simple/",
    "org/slf4j/spi/LocationAwareLogger",
    "org/apache/logging/log4j/core/",
    "org/apache/logging/log4j/spi/",
    "org/apache/commons/logging/impl/",
];
const LIBRARIES: [&str; 4] = ["org/slf4j/", "ch/qos/logback/", "org/apache/logging/", "org/apache/commons/logging/"];
/// In rising order, as `Logging.isEnabled` numbers them.
const LEVELS: [&str; 6] = ["trace", "debug", "info", "warn", "error", "fatal"];

const LOGGING: &str = "cupper/models/Logging";
const LOG4J_SUPPLIERS: &str = "[Lorg/apache/logging/log4j/util/Supplier;";
const UNMODELLED: &str = "this use of a logging library";

pub fn is_used_by(class: &Class) -> bool {
    class.file.has_any_name(&[&FACTORIES[..], &["java/util/logging/Logger", "java/lang/System$Logger"]].concat())
}

/// The new code of a factory's method. A logging library that is itself being verified keeps its own.
pub fn factory_code(program: &Program, class: &Class, method: &Method) -> Option<Linked<Code>> {
    let is_factory = class.id.is_user() && FACTORIES.contains(&&*class.name) && program.is_library(class);
    // That one only calls `put`.
    let is_replaced = method.name == "<clinit>" || method.flags.has(Flags::PUBLIC) && method.name != "putCloseable";
    (is_factory && is_replaced && method.is_static()).then(|| silent_code(program, class.id, method))
}

pub fn check_back_end(from: &Class, named: &str) -> Linked<()> {
    let is_in = |packages: &[&str], name: &str| packages.iter().any(|package| name.starts_with(package));
    if is_in(&BACK_ENDS, named) && !is_in(&LIBRARIES, &from.name) {
        return Err(Box::new(LinkError::Unsupported(format!("the logging back end {}", named.replace('/', ".")))));
    }
    Ok(())
}

fn silent_class(program: &Program, interface: &str) -> Linked<String> {
    let id = program.load(interface)?;
    let class = program.define_hidden(id, "Silent", |name| {
        let above = program.class(id).supertypes.iter().rev().map(|&above| program.class(above));
        let (mut seen, mut methods) = (FxHashSet::default(), Vec::new());
        for method in above.filter(|above| above.is_interface()).flat_map(|above| &above.methods) {
            let is_of_object = matches!(&*method.name, "equals" | "hashCode");
            if !method.is_static() && !is_of_object && seen.insert((&method.name, &method.descriptor)) {
                methods
                    .push((member(Flags::PUBLIC, &method.name, &method.descriptor), silent_code(program, id, method)?));
            }
        }
        let (declaration, bodies) = declare(name, methods);
        let flags = declaration.flags | Flags::PUBLIC;
        Ok((Declaration { flags, interfaces: vec![interface.into()], ..declaration }, bodies))
    })?;
    Ok(program.class(class).name.clone())
}

/// `owner` is the factory, or the interface that is being implemented.
fn silent_code(program: &Program, owner: ClassId, method: &Method) -> Linked<Code> {
    let (signature, receivers) = (method.signature(), usize::from(!method.is_static()));
    let (mut code, args) = Builder::new(receivers + signature.parameters.len());
    let level = LEVELS.iter().position(|level| method.name.to_lowercase().contains(level));
    let is_enabled = |code: &mut Builder| {
        let asked = [if receivers > 0 { args[0] } else { Arg::Null }, Arg::Int(level.map_or(-1, |level| level as i32))];
        code.call(Dispatch::Static, LOGGING, "isEnabled", &format!("({OBJECT}I)Z"), &asked)
    };
    // The libraries differ in what they throw for a null name or key.
    if method.is_static() && signature.parameters.first().is_some_and(|first| first.ends_with(';')) {
        let is_given = code.jump_if(args[0], Cond::Ne, Arg::Null, Ty::Ref);
        code.emit(Insn::Unsupported(UNMODELLED));
        code.bind([is_given]);
    }
    for (&arg, &parameter) in args[receivers..].iter().zip(&signature.parameters) {
        if parameter.ends_with("Supplier;") {
            let enabled = is_enabled(&mut code);
            let skipped = [code.jump_unless(enabled), code.jump_if(arg, Cond::Eq, Arg::Null, Ty::Ref)];
            call_supplier(&mut code, arg, parameter);
            code.bind(skipped);
        }
    }
    let result = match signature.result.map(descriptor::class_name) {
        None => None,
        Some("boolean") if method.name.contains("Enabled") => Some(is_enabled(&mut code)),
        Some(class) if class == program.class(owner).name && receivers > 0 => Some(args[0]),
        Some(class) if SILENT.contains(&class) => Some(code.allocate(&silent_class(program, class)?)),
        Some("java/lang/String") if method.name == "getName" => {
            Some(code.call(Dispatch::Static, LOGGING, "name", &format!("(){STRING}"), &[]))
        }
        // As `throwing` and `traceExit` do.
        Some(_) if receivers > 0 && signature.result == signature.parameters.last().copied() => args.last().copied(),
        Some(_) => {
            code.emit(Insn::Unsupported(UNMODELLED));
            None
        }
    };
    Ok(code.finish(result))
}

fn call_supplier(code: &mut Builder, supplier: Arg, ty: &str) {
    let class = descriptor::class_name(ty);
    if ty == LOG4J_SUPPLIERS {
        let call = format!("({ty})[{OBJECT}");
        code.call(Dispatch::Static, "org/apache/logging/log4j/util/LambdaUtil", "getAll", &call, &[supplier]);
    } else if class.ends_with("/MessageSupplier") {
        code.call(Dispatch::Virtual, class, "get", "()Lorg/apache/logging/log4j/message/Message;", &[supplier]);
    } else {
        code.call(Dispatch::Virtual, class, "get", &format!("(){OBJECT}"), &[supplier]);
    }
}
