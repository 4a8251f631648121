//! Calls into the JDK. A method has a summary in the table, or is closed, or else its own bytecode is analysed.
//!
//! A closed method belongs to a class of values and takes and returns only primitives and strings, so it can neither
//! call the program back nor change what the program sees; it may return anything or throw. Bytecode is given up on
//! as soon as it needs a native method, the JDK's static state or a field of a summarised object.

mod bytes;
mod lang;
mod reflection;
mod syntax;
mod table;
mod text;

#[cfg(test)]
pub use self::table::untried;
use super::analyser::{Analyser, Exits, Step};
use super::domain::{Poly, Range, State, Target, Value};
use super::sites::Origin;
use crate::program::descriptor::{self, Storage};
use crate::program::{ClassId, FieldId, Flags, Method, MethodId};

const STRING: &str = "java/lang/String";
const CHARSET: &str = "java/nio/charset/Charset";
const LOCALE: &str = "java/util/Locale";
const RUNTIME_EXCEPTION: &str = "java/lang/RuntimeException";
const OUT_OF_MEMORY: &str = "java/lang/OutOfMemoryError";

#[derive(Clone, Copy)]
pub enum Summary {
    /// Returns some value of its type, never null. It throws only for a null argument or an oversized result.
    Total,
    /// Returns some value of its type, never null, whatever the arguments, which it does not call.
    Blind,
    /// Returns some value of its type or throws this runtime exception.
    Partial(&'static str),
    Special(fn(&mut Analyser, Invocation) -> Step),
}

pub struct Invocation<'a> {
    state: State,
    method: &'a Method,
    /// The receiver comes first.
    arguments: &'a [Value],
    exits: &'a mut Exits,
}

impl Invocation<'_> {
    fn give(self, result: Value) -> Step {
        self.exits.give(self.state, result);
        Ok(())
    }

    fn give_receiver(self) -> Step {
        let receiver = self.arguments[0].clone();
        self.give(receiver)
    }
}

/// Classes whose instances only summaries may look into.
pub fn is_opaque(class: &str) -> bool {
    table::OPAQUE.contains(&class)
}

fn is_closed(class: &str, method: &Method) -> bool {
    let signature = method.signature();
    let is_value =
        |descriptor: &&str| Storage::of(descriptor) != Storage::Ref || descriptor::class_name(descriptor) == STRING;
    (matches!(class, STRING | "java/lang/Math" | "java/lang/StrictMath") || Storage::of_box(class).is_some())
        && method.name != "<init>"
        && signature.parameters.iter().chain(&signature.result).all(is_value)
}

impl Analyser<'_> {
    pub fn summary(&mut self, id: MethodId) -> Option<Summary> {
        if id.class.is_user() {
            return None;
        }
        let program = self.program;
        *self.summaries.entry(id).or_insert_with(|| {
            let (class, method) = (&program.class(id.class).name, program.method(id));
            table::find(class, method)
                .unwrap_or_else(|| is_closed(class, method).then_some(Summary::Partial(RUNTIME_EXCEPTION)))
        })
    }

    pub fn apply(
        &mut self,
        summary: Summary,
        state: State,
        id: MethodId,
        arguments: &[Value],
        exits: &mut Exits,
    ) -> Step {
        self.supply.spend(8);
        let mut call = Invocation { state, method: self.program.method(id), arguments, exits };
        if !call.method.is_static()
            && is_opaque(&self.program.class(id.class).name)
            && self
                .target(&call.state, &arguments[0])?
                .objects
                .iter()
                .any(|&object| !is_opaque(&self.program.class(self.sites.of(object).class).name))
        {
            return self.decline("a summarised class is extended");
        }
        match summary {
            Summary::Special(model) => return model(self, call),
            Summary::Blind => return self.give_any(call),
            Summary::Total => {}
            Summary::Partial(exception) => self.fail(&mut call, exception)?,
        }
        self.require_plain(&mut call)?;
        if call.method.descriptor.ends_with([';', 'B']) {
            self.fail(&mut call, OUT_OF_MEMORY)?;
        }
        match summary {
            Summary::Partial(_) if call.method.descriptor.ends_with(")Ljava/lang/String;") => {
                text::string_or_null(self, call)
            }
            _ => self.give_any(call),
        }
    }

    fn fail(&mut self, call: &mut Invocation, exception: &str) -> Step {
        self.raise(&call.state, exception, &mut call.exits.thrown)
    }

    /// Requires that no argument could call the program back. A null one may throw.
    fn require_plain(&mut self, call: &mut Invocation) -> Step {
        for argument in &call.arguments[usize::from(!call.method.is_static())..] {
            let Some(target) = call.state.target(argument) else { continue };
            if !self.is_plain(&target) {
                return self
                    .decline(format_args!("{} may call the program back", self.program.describe(call.method.id)));
            }
            if target.null {
                self.fail(call, RUNTIME_EXCEPTION)?;
            }
        }
        Ok(())
    }

    /// Whether the objects are strings, builders, boxes, charsets, locales and arrays of primitives.
    fn is_plain(&self, target: &Target) -> bool {
        target.objects.iter().all(|&object| {
            let class = self.sites.of(object).class;
            let name = self.program.class(class).name.as_str();
            matches!(name, STRING | "java/lang/StringBuilder" | "java/lang/StringBuffer" | CHARSET | LOCALE)
                || Storage::of_box(name).is_some()
                || self.is_well_behaved(object)
                || self.element(class).is_some_and(|element| element.1 != Storage::Ref)
        })
    }

    fn give_any(&mut self, mut call: Invocation) -> Step {
        let Some(descriptor) = call.method.signature().result else { return call.give(Value::Unknown) };
        let name = descriptor::class_name(descriptor);
        let result = match (Storage::of(descriptor), Storage::of_box(name)) {
            (Storage::Ref, Some(held)) => self.boxed(&mut call.state, held, Value::any(held))?,
            (Storage::Ref, None) => match self.class(name)? {
                class if is_opaque(name) => Value::Refs(self.library_object(class)),
                class => {
                    let elements = self.element(class).map_or(Value::Unknown, |element| Value::any(element.1));
                    self.allocate_array(&mut call.state, class, Value::Ints(Range::LENGTH), elements)
                }
            },
            (primitive, _) => Value::any(primitive),
        };
        call.give(result)
    }

    pub fn library_object(&mut self, class: ClassId) -> Target {
        Target::of(self.sites.object(class, Origin::Library).older())
    }

    fn argument(&self, call: &mut Invocation, index: usize) -> Step<Poly> {
        self.as_integer(&mut call.state, call.arguments[index].clone(), Range::INT)
    }

    /// Whether the class's initialiser is analysed. The JDK's classes here hold only immutable objects.
    pub fn tracks_statics(&self, class: ClassId) -> bool {
        class.is_user() || table::CONSTANT_STATICS.contains(&self.program.class(class).name.as_str())
    }

    pub fn library_static(&mut self, state: &mut State, id: FieldId) -> Step<Value> {
        let (class, field) = (self.program.class(id.class), self.program.field(id));
        if let Some(value) = self.constant_value(state, field)?.filter(|_| field.flags.has(Flags::FINAL)) {
            return Ok(value);
        }
        match (class.name.as_str(), field.name.as_str()) {
            (_, "$assertionsDisabled") => Ok(Value::int(1)),
            ("java/lang/Throwable", "jfrTracing") => Ok(Value::int(0)),
            (name, "TYPE") if Storage::of_box(name).is_some() => {
                self.mirror(state, self.class(Storage::of_box(name).map_or("void", Storage::keyword))?)
            }
            ("java/nio/charset/StandardCharsets", _) => Ok(Value::Refs(self.library_object(self.class(CHARSET)?))),
            (LOCALE, "ROOT" | "ENGLISH" | "US") => Ok(Value::Refs(self.library_object(class.id))),
            // `System.setOut` is native, so a program that calls it is given up on.
            ("java/lang/System", "out" | "err") => {
                Ok(Value::Refs(self.library_object(self.class("java/io/PrintStream")?)))
            }
            ("java/lang/Throwable", "UNASSIGNED_STACK" | "SUPPRESSED_SENTINEL") => {
                Ok(Value::Refs(self.library_object(self.class("java/lang/Object")?)))
            }
            _ if let Some(value) = self.library_constant(state, field)? => Ok(value),
            _ => self.decline(format_args!("{}.{} is read", class.binary_name(), field.name)),
        }
    }

    /// A virtual call on a throwable whose exact class is unknown.
    pub fn call_on_raised(&mut self, state: State, resolved: MethodId, arguments: &[Value], exits: &mut Exits) -> Step {
        let call = Invocation { state, method: self.program.method(resolved), arguments, exits };
        match (call.method.name.as_str(), call.method.descriptor.as_str()) {
            ("getMessage" | "getLocalizedMessage", "()Ljava/lang/String;") => text::string_or_null(self, call),
            ("toString", "()Ljava/lang/String;") => self.give_any(call),
            ("printStackTrace", "()V") => lang::print_stack_trace(self, call),
            ("addSuppressed", _) => lang::add_suppressed(self, call),
            _ => self.decline(format_args!("{} is called on an exception of the JVM's", call.method.name)),
        }
    }
}
