//! What the JDK's methods promise: what each may throw, write, call back and return.
//!
//! The interpreter's models and the static analysis both read this one table, and add only how a result is computed.
//! The conformance test holds it against the JVM.

mod methods;
mod table;

pub use self::methods::Methods;
#[cfg(test)]
pub use self::table::untried;
use crate::program::{MethodId, Program};

/// The position of an argument. A receiver is the first.
pub type Argument = usize;

pub struct Contract {
    /// What the arguments must meet, in the order in which the JDK checks it. The first that fails decides what is
    /// thrown, before anything is written.
    pub demands: &'static [Demand],
    /// What else it may throw, or a subclass of. `NullPointer` is thrown only for a null argument.
    pub throws: &'static [Exception],
    pub writes: Writes,
    pub calls_back: CallsBack,
    pub returns: Returns,
}

#[derive(Clone, Copy)]
pub enum Demand {
    NotNull(Argument),
    /// Both are arrays whose elements are stored alike, or else `ArrayStoreException`.
    AlikeArrays(Argument, Argument),
    Within(Bounds, Exception),
}

/// Bounds on `int` arguments, without overflow. `of` is an array or a text, of which null is the word `null`.
#[derive(Clone, Copy)]
pub enum Bounds {
    /// `least <= value <= most`
    Between { value: Argument, least: i32, most: i32 },
    /// `0 <= index < limit`
    Below { index: Argument, limit: Argument },
    /// `0 <= index < of.length`
    Index { index: Argument, of: Argument },
    /// `0 < index <= of.length`
    After { index: Argument, of: Argument },
    /// `0 <= start <= end <= of.length`; an offset is a range that ends where it starts.
    Range { start: Argument, end: Argument, of: Argument },
    /// `0 <= start <= min(end, of.length)`
    ClampedRange { start: Argument, end: Argument, of: Argument },
    /// `0 <= start <= start + count <= of.length`
    Slice { start: Argument, count: Argument, of: Argument },
    /// `0 <= at <= at + (end - start) <= of.length`, for a range that has been checked.
    Room { at: Argument, start: Argument, end: Argument, of: Argument },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
pub enum Exception {
    #[strum(serialize = "java/lang/ArrayIndexOutOfBoundsException")]
    ArrayIndex,
    #[strum(serialize = "java/lang/ArrayStoreException")]
    ArrayStore,
    #[strum(serialize = "java/lang/CloneNotSupportedException")]
    CloneNotSupported,
    #[strum(serialize = "java/lang/IllegalArgumentException")]
    IllegalArgument,
    #[strum(serialize = "java/lang/IllegalStateException")]
    IllegalState,
    #[strum(serialize = "java/lang/IndexOutOfBoundsException")]
    IndexOutOfBounds,
    #[strum(serialize = "java/io/IOException")]
    Io,
    #[strum(serialize = "java/lang/NegativeArraySizeException")]
    NegativeArraySize,
    #[strum(serialize = "java/security/NoSuchAlgorithmException")]
    NoSuchAlgorithm,
    #[strum(serialize = "java/lang/NullPointerException")]
    NullPointer,
    #[strum(serialize = "java/lang/NumberFormatException")]
    NumberFormat,
    /// For a result that is too large for any heap.
    #[strum(serialize = "java/lang/OutOfMemoryError")]
    OutOfMemory,
    #[strum(serialize = "java/lang/RuntimeException")]
    Runtime,
    #[strum(serialize = "java/lang/StringIndexOutOfBoundsException")]
    StringIndex,
    #[strum(serialize = "java/io/UnsupportedEncodingException")]
    UnsupportedEncoding,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writes {
    Nothing,
    /// What only the receiver's own methods can read.
    Receiver,
    /// The characters of the receiver, a builder or a new string, and so their number.
    Text,
    Elements(Argument),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CallsBack {
    Never,
    /// Methods of its arguments, which matters only where one is of the program's own classes.
    Arguments,
    /// Methods of objects that its arguments lead to, now or in a later call.
    Reachable,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returns {
    /// Any value of its type but null, or nothing from a `void` method.
    Value,
    ValueOrNull,
    /// The receiver of a method that has one.
    FirstArgument,
    Never,
}

impl Contract {
    #[inline]
    pub fn of(program: &Program, id: MethodId) -> Option<&'static Self> {
        let method = program.method(id);
        let find = || table::find(&program.class(id.class).name, method).filter(|_| !id.class.is_user());
        method.contract.get_or_init(find).map(table::contract)
    }
}

impl Demand {
    pub fn exception(self) -> Exception {
        match self {
            Self::NotNull(_) => Exception::NullPointer,
            Self::AlikeArrays(..) => Exception::ArrayStore,
            Self::Within(_, exception) => exception,
        }
    }
}

impl Exception {
    /// Its internal name.
    pub fn class(self) -> &'static str {
        self.into()
    }
}
