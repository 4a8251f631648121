//! Calls into the JDK. A method that has a contract is summarised by it, and a row in the table may know more of its
//! result. Any other has its own bytecode analysed.
//!
//! Bytecode is given up on as soon as it needs a native method, the JDK's static state or a field of a summarised
//! object.

mod bytes;
mod contracts;
mod lang;
mod reflection;
mod syntax;
mod table;
mod text;

use super::analyser::{Analyser, Exits, Step};
use super::domain::{AbstractState, Poly, Range, Target, Value};
use super::open::Effect;
use super::sites::Origin;
use crate::contract::{Contract, Exception, Writes};
use crate::program::descriptor::{self, Storage};
use crate::program::{ClassId, FieldId, Flags, Method, MethodId};

const STRING: &str = "java/lang/String";
const CHARSET: &str = "java/nio/charset/Charset";
const LOCALE: &str = "java/util/Locale";

/// Finishes a call that meets the demands of its contract, and throws only what the contract lists.
type Refinement = fn(&mut Analyser, Invocation) -> Step;

#[derive(Clone, Copy)]
enum Treatment {
    /// The method's own code tells more than its contract.
    Bytecode,
    Refined(Refinement),
}

#[derive(Clone, Copy)]
pub struct Summary {
    contract: &'static Contract,
    refinement: Refinement,
}

pub struct Invocation<'a> {
    state: AbstractState,
    method: &'a Method,
    contract: &'static Contract,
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

impl Analyser<'_> {
    pub fn summary(&mut self, id: MethodId) -> Option<Summary> {
        if id.class.is_user() {
            return None;
        }
        let program = self.program;
        *self.summaries.entry(id).or_insert_with(|| {
            let contract = Contract::of(program, id)?;
            match table::find(&program.class(id.class).name, program.method(id)) {
                Treatment::Bytecode => None,
                Treatment::Refined(refinement) => Some(Summary { contract, refinement }),
            }
        })
    }

    pub fn apply(
        &mut self,
        summary: Summary,
        state: AbstractState,
        id: MethodId,
        arguments: &[Value],
        exits: &mut Exits,
    ) -> Step {
        self.supply.spend(8);
        let Summary { contract, refinement } = summary;
        let mut call = Invocation { state, method: self.program.method(id), contract, arguments, exits };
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
        if matches!(contract.writes, Writes::Text | Writes::Receiver)
            && arguments.first().is_some_and(|receiver| self.is_input(&call.state, receiver))
        {
            self.note_effect(Effect::Counts);
        }
        if self.admit(&mut call)? { refinement(self, call) } else { Ok(()) }
    }

    fn fail(&mut self, call: &mut Invocation, exception: Exception) -> Step {
        debug_assert!(call.contract.throws.contains(&exception), "{} may not throw {exception:?}", call.method.name);
        self.raise(&call.state, exception.class(), &mut call.exits.thrown)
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

    pub fn library_static(&mut self, state: &mut AbstractState, id: FieldId) -> Step<Value> {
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
            ("java/util/logging/Level", _) => Ok(Value::Refs(self.library_object(class.id))),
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
    pub fn call_on_raised(
        &mut self,
        state: AbstractState,
        resolved: MethodId,
        arguments: &[Value],
        exits: &mut Exits,
    ) -> Step {
        let (method, string) = (self.program.method(resolved), self.library_object(self.class(STRING)?));
        let text = match (method.name.as_str(), method.descriptor.as_str(), self.summary(resolved)) {
            ("getMessage" | "getLocalizedMessage", "()Ljava/lang/String;", _) => Target { null: true, ..string },
            ("toString", "()Ljava/lang/String;", _) => string,
            ("printStackTrace" | "addSuppressed", _, Some(summary)) => {
                return self.apply(summary, state, resolved, arguments, exits);
            }
            _ => return self.decline(format_args!("{} is called on an exception of the JVM's", method.name)),
        };
        exits.give(state, Value::Refs(text));
        Ok(())
    }
}
