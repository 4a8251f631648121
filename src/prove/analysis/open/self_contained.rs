//! The JDK's methods that run none of the program's code, keep none of its objects, and change nothing that the
//! analysis tracks. One returns any value of its type, and throws only its checked exceptions, or for a null argument.

use super::inputs::Home;
use crate::job::Assumption;
use crate::program::descriptor::{self, Storage};
use crate::program::{ClassId, Method};
use crate::prove::analysis::analyser::{Analyser, Exits, Step};
use crate::prove::analysis::domain::{AbstractState, Target, Value};
use crate::prove::usage::Generic;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    NotNull,
    MayBeNull,
    /// Not null, and read from a signature or an annotation, whose classes are loaded then.
    Parsed,
}

use Outcome::{MayBeNull, NotNull, Parsed};

/// The classes whose state the rows change without a note, so that their fields must not be read.
const UNTRACKED: [&str; 6] = [
    "java/util/concurrent/atomic/AtomicBoolean",
    "java/util/concurrent/atomic/AtomicInteger",
    "java/util/concurrent/atomic/AtomicLong",
    "java/util/concurrent/atomic/LongAdder",
    "java/util/concurrent/CountDownLatch",
    "java/util/concurrent/locks/ReentrantLock",
];
const ATOMIC: &str = "<init> get set lazySet getAndSet compareAndSet weakCompareAndSetVolatile getAndIncrement \
    getAndDecrement getAndAdd incrementAndGet decrementAndGet addAndGet";
const MEMBER: &str = "getName getModifiers getDeclaringClass isSynthetic";

/// The class that declares them, and the methods. A method is a name, or a name and the start of its descriptor.
#[rustfmt::skip]
const ROWS: &[(&str, &str, Outcome)] = &[
    ("java/util/concurrent/atomic/AtomicBoolean", ATOMIC, NotNull),
    ("java/util/concurrent/atomic/AtomicInteger", ATOMIC, NotNull),
    ("java/util/concurrent/atomic/AtomicLong", ATOMIC, NotNull),
    ("java/util/concurrent/atomic/LongAdder", "<init> add increment decrement sum reset sumThenReset", NotNull),
    ("java/util/concurrent/CountDownLatch", "await countDown getCount", NotNull),
    ("java/util/concurrent/locks/ReentrantLock", "<init> lock lockInterruptibly tryLock newCondition isLocked isFair \
        isHeldByCurrentThread getHoldCount getQueueLength hasQueuedThreads hasQueuedThread", NotNull),
    ("java/util/concurrent/TimeUnit", "convert(J toNanos toMicros toMillis toSeconds toMinutes toHours toDays sleep \
        timedJoin", NotNull),
    ("java/lang/Thread", "currentThread interrupted isInterrupted interrupt isAlive isDaemon getName join()", NotNull),

    ("java/io/File", "getName getPath", NotNull),
    ("java/io/File", "getParent getParentFile", MayBeNull),
    ("java/nio/charset/Charset", "equals hashCode toString", NotNull),
    ("java/text/NumberFormat", "getInstance() getNumberInstance() getIntegerInstance() parse(Ljava/lang/String;)", NotNull),
    ("org/w3c/dom/NodeList", "getLength", NotNull),
    ("org/w3c/dom/NodeList", "item", MayBeNull),

    ("java/lang/reflect/Member", MEMBER, NotNull),
    ("java/lang/reflect/Field", MEMBER, NotNull),
    ("java/lang/reflect/Field", "getType isEnumConstant", NotNull),
    ("java/lang/reflect/Field", "getGenericType", Parsed),
    ("java/lang/reflect/Method", MEMBER, NotNull),
    ("java/lang/reflect/Method", "getReturnType getParameterTypes isVarArgs isBridge", NotNull),
    ("java/lang/reflect/Method", "getGenericReturnType getGenericParameterTypes", Parsed),
    ("java/lang/reflect/AccessibleObject", "getAnnotations getDeclaredAnnotations", Parsed),
    ("java/lang/reflect/ParameterizedType", "getRawType getActualTypeArguments", Parsed),
    ("java/lang/reflect/ParameterizedType", "getOwnerType", MayBeNull),
    ("java/lang/reflect/GenericArrayType", "getGenericComponentType", Parsed),
    ("java/lang/reflect/WildcardType", "getUpperBounds getLowerBounds", Parsed),
    ("java/lang/reflect/TypeVariable", "getName getBounds getGenericDeclaration", Parsed),
];

impl Analyser<'_> {
    fn outcome_of(&self, method: &Method) -> Option<Outcome> {
        let class = &self.program.class(method.id.class).name;
        let is_listed = |listed: &str| {
            let rest = listed.strip_prefix(method.name.as_str());
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('(') && method.descriptor.starts_with(rest))
        };
        ROWS.iter().find(|row| row.0 == class && row.1.split(' ').any(is_listed)).map(|row| row.2)
    }

    pub(super) fn is_self_contained(&self, method: &Method) -> bool {
        self.outcome_of(method).is_some()
    }

    pub(super) fn has_untracked_state(&self, class: ClassId) -> bool {
        UNTRACKED.contains(&self.program.class(class).name.as_str())
    }

    pub(super) fn call_self_contained(
        &mut self,
        mut state: AbstractState,
        method: &Method,
        arguments: &[Value],
        exits: &mut Exits,
    ) -> Step {
        let outcome = self.outcome_of(method);
        if outcome == Some(Parsed) {
            self.rely_on(Assumption::ClassesPresent);
        }
        let parameters = &arguments[usize::from(!method.is_static())..];
        if method.name != "equals" && parameters.iter().any(|it| state.target(it).is_some_and(|it| it.null)) {
            self.raise(&state, "java/lang/NullPointerException", &mut exits.thrown)?;
        }
        self.throw_checked(&state, method, exits)?;
        let result = match method.signature().result {
            None => Value::Unknown,
            Some(result) if Storage::of(result) != Storage::Ref => Value::any(Storage::of(result)),
            // It is as well behaved as what a client gives, and an array holds no null.
            Some(result) => {
                let ty = Generic::raw(self.class(descriptor::class_name(result))?);
                Value::Refs(Target { null: outcome == Some(MayBeNull), ..self.given(&mut state, &ty, Home::Client)? })
            }
        };
        exits.give(state, result);
        Ok(())
    }
}
