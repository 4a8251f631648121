//! Exceptions: the checks that raise them, and the search for a handler.

use super::{Body, Frame, ObjId, OnReturn, Site, Step, Stop, Value, Vm, models};
use crate::job::{Assumption, Property};
use crate::program::ir::{Check, Cond, Ty};
use crate::program::{ClassId, Program};
use crate::term::Sort;

/// HotSpot refuses a longer array, however large its heap.
pub const LONGEST_ARRAY: i32 = i32::MAX - 2;
/// A longer array may not fit a default heap.
pub const LARGE_ARRAY: i32 = 1 << 20;

/// What the driver of a class throws for results that no order of its calls gives.
const NOT_LINEARIZABLE: &str = "cupper/NotLinearizable";
const BROKEN_LAW: &str = "cupper/Laws$Broken";

/// Whether the JVM's checks throw this class or a subclass. Where one fails often, the JIT throws a single instance
/// with no message or trace.
pub fn is_implicit(program: &Program, class: ClassId) -> bool {
    let implicit = ["NullPointer", "Arithmetic", "ArrayIndexOutOfBounds", "ArrayStore", "ClassCast"];
    let mut implicit = implicit.iter().filter_map(|name| program.load(&format!("java/lang/{name}Exception")).ok());
    implicit.any(|implicit| program.is_subtype(implicit, class))
}

impl Vm<'_> {
    /// Comes before an array of these dimensions is made.
    #[inline]
    pub(super) fn check_lengths(&mut self, lengths: &[Value]) -> Step<()> {
        const ERROR: &str = "java/lang/OutOfMemoryError";
        if matches!(lengths[0], Value::Int(length) if length > LONGEST_ARRAY) {
            return Err(self.throw(ERROR, Some("Requested array size exceeds VM limit")));
        }
        let are_small = lengths.iter().all(|length| matches!(length, Value::Int(..=LARGE_ARRAY)));
        let stack = self.state.thread.frames.iter().map(Frame::site);
        if !are_small && self.program.catches(stack, self.program.load(ERROR)?) {
            self.rely_on(Assumption::UnlimitedMemory);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn check(&mut self, from: ClassId, check: &Check, base: usize) -> Step<()> {
        let passes = match *check {
            Check::Null(object) => self.test(Cond::Ne, Ty::Ref, self.get(base, object), Value::NULL, false)?,
            Check::Bounds { array, index } => {
                let array = self.reference(self.get(base, array))?;
                match (self.get(base, index), self.array(array)?.length) {
                    (Value::Int(index), Value::Int(length)) => (index as u32) < length as u32,
                    (index, length) => self.within(index, length)?,
                }
            }
            Check::Zero(ty, divisor) => {
                let zero = if ty == Ty::Int { Value::Int(0) } else { Value::Long(0) };
                self.test(Cond::Ne, ty, self.get(base, divisor), zero, false)?
            }
            Check::Size(length) => self.test(Cond::Ge, Ty::Int, self.get(base, length), Value::Int(0), false)?,
            Check::Cast(object, ref class) => match self.get(base, object) {
                Value::Ref(ObjId::NULL) => true,
                object => self.fits(object, self.program.resolve_class(from, class)?)?,
            },
            Check::Store { array, value } => {
                let array = self.reference(self.get(base, array))?;
                self.fits(self.get(base, value), self.element_type(self.class_of(array)?)?.0)?
            }
        };
        if passes { Ok(()) } else { Err(self.fail(check, base)) }
    }

    #[inline(never)]
    fn within(&mut self, index: Value, length: Value) -> Step<bool> {
        let not_negative = self.comparison(Cond::Ge, Ty::Int, index, Value::Int(0), false)?;
        let below = self.comparison(Cond::Lt, Ty::Int, index, length, false)?;
        let within = self.terms.and(not_negative, below);
        self.decide(within)
    }

    /// Whether a reference is null or names an instance of `class`.
    pub fn fits(&mut self, value: Value, class: ClassId) -> Step<bool> {
        if let Value::Ref(id) = value {
            return Ok(id.is_null() || self.program.is_subtype(self.class_of(id)?, class));
        }
        let fits = self.is_instance(value, class, true)?;
        self.decide(fits)
    }

    #[cold]
    fn fail(&mut self, check: &Check, base: usize) -> Stop {
        let number = |arg| if let Value::Int(value) = self.get(base, arg) { Some(value) } else { None };
        let object = |arg| if let Value::Ref(id) = self.get(base, arg) { Some(id) } else { None };
        let (class, message) = match *check {
            Check::Null(_) => ("NullPointerException", None),
            Check::Zero(..) => ("ArithmeticException", Some("/ by zero".into())),
            Check::Size(length) => ("NegativeArraySizeException", number(length).map(|length| length.to_string())),
            Check::Cast(..) => ("ClassCastException", None),
            Check::Store { value, .. } => {
                let class = object(value).and_then(|id| self.class_of(id).ok());
                ("ArrayStoreException", class.map(|class| self.program.class(class).binary_name()))
            }
            Check::Bounds { array, index } => {
                let message = match (number(index), object(array).and_then(|id| Some(self.array(id).ok()?.length))) {
                    (Some(index), Some(Value::Int(length))) => {
                        Some(format!("Index {index} out of bounds for length {length}"))
                    }
                    _ => None,
                };
                ("ArrayIndexOutOfBoundsException", message)
            }
        };
        let class = format!("java/lang/{class}");
        match (message, check) {
            (None, Check::Null(_)) => self.throw(&class, None),
            (None, _) => self.throw_unworded(&class),
            (Some(message), _) => self.throw(&class, Some(&message)),
        }
    }

    /// Constructs a throwable and throws it. Return the result as the instruction's or model's error.
    pub fn throw(&mut self, class: &str, message: Option<&str>) -> Stop {
        self.raise(class, |vm| message.map_or(ObjId::NULL, |message| vm.new_str(message)))
    }

    /// Throws with any message, for where HotSpot's wording is not modelled.
    pub fn throw_unworded(&mut self, class: &str) -> Stop {
        self.raise(class, Self::any_message)
    }

    pub fn any_message(&mut self) -> ObjId {
        let text = self.fresh(Sort::Str);
        let message = self.string_around(Value::Text(text));
        self.set_pooling(message, models::Pooling::Maybe);
        message
    }

    fn raise(&mut self, class: &str, message: impl FnOnce(&mut Self) -> ObjId) -> Stop {
        let begin = || {
            let constructor = self.method_named(&format!("{class}.<init>(Ljava/lang/String;)V"), 2)?.id;
            self.initialised(constructor.class)?;
            let (throwable, message) = (self.allocate(constructor.class), message(self));
            self.push_frame(constructor, &[throwable.into(), message.into()], OnReturn::Throw(throwable))
        };
        begin().err().unwrap_or(Stop::Redirected)
    }

    /// The `athrow` of a method of `from`.
    pub(super) fn throw_from(&mut self, from: ClassId, throwable: ObjId) -> Step<()> {
        let asserts = self.program.is_subtype(self.class_of(throwable)?, self.session.known.assertion_error);
        if asserts
            && self.session.property == Property::ValidAssert
            && (from.is_user() || !self.origin(throwable)?.is_jdks())
        {
            return Err(Stop::Violation(throwable));
        }
        if !from.is_user() {
            models::check_thrown(self, throwable)?;
        }
        self.unwind(throwable)
    }

    /// Goes to the nearest handler. If there is none, the frames are left as they are.
    pub fn unwind(&mut self, throwable: ObjId) -> Step<()> {
        let (program, thrown) = (self.program, self.class_of(throwable)?);
        for depth in (0..self.state.thread.frames.len()).rev() {
            let frame = self.state.thread.frames[depth];
            self.session.instructions += 1;
            let code = program.code(program.method(frame.method))?;
            for handler in code.handlers_at(frame.pc) {
                let caught = handler.class.as_ref().map(|class| program.resolve_class(frame.method.class, class));
                if caught.transpose()?.is_none_or(|caught| program.is_subtype(thrown, caught)) {
                    let is_read = frame.method.class.is_user() && code.reads_caught(handler);
                    if is_read && is_implicit(program, thrown) && self.construction(throwable)?.is_none() {
                        self.rely_on(Assumption::ExceptionsKeepMessages);
                    }
                    while self.state.thread.frames.len() > depth + 1 {
                        self.pop_frame();
                    }
                    self.state.thread.frames[depth].pc = handler.target;
                    self.state.thread.registers[(frame.base + handler.dst.0) as usize] = throwable.into();
                    return Ok(());
                }
            }
        }
        let breaks = match self.session.property {
            Property::ValidAssert | Property::NoDeadlock | Property::NoDataRace | Property::Termination => {
                models::check_no_handler(self)?;
                models::run_shutdown_hook(self, "runAndHalt").map(|()| false)?
            }
            Property::ThreadSafe => program.class(thrown).name == NOT_LINEARIZABLE,
            Property::ObjectLaws => program.class(thrown).name.starts_with(BROKEN_LAW),
            Property::SameBehaviour => return Err(Stop::unsupported("a failure while the versions are compared")),
            Property::NoRuntimeException => {
                program.is_subtype(thrown, self.session.known.runtime_exception) && !self.excuse(throwable)?
            }
            Property::TestPasses => true,
        };
        Err(if breaks { Stop::Violation(throwable) } else { Stop::Uncaught })
    }

    /// Whether a runtime exception that leaves the entry is intended; if so that is listed.
    pub(super) fn excuse(&mut self, throwable: ObjId) -> Step<bool> {
        let origin = self.origin(throwable)?;
        Ok(self.session.intent.excuse(self.program, &origin).map(|intended| self.rely_on(intended)).is_some())
    }

    /// Where a throwable was made, innermost first; empty if it records no trace.
    pub fn trace_of(&self, throwable: ObjId) -> &[Site] {
        let Ok(Value::Ref(trace)) = self.field(throwable, "backtrace") else { return &[] };
        match self.state.heap.get(trace).map(|trace| &trace.body) {
            Some(Body::Trace(sites)) => sites,
            _ => &[],
        }
    }
}
