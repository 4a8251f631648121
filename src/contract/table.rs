//! Which method has which contract.

use super::Bounds::{After, Below, Between, ClampedRange, Index, Range, Room, Slice};
use super::Demand::{self, AlikeArrays, NotNull, Within};
use super::Exception::{self, *};
use super::{Argument, CallsBack, Contract, Methods, Returns, Writes};
use crate::program::Method;
use crate::program::descriptor::{self, Storage};

const BOXES: &str = "Boolean Byte Character Short Integer Long Float Double";
const BUILDERS: &str = "StringBuilder StringBuffer AbstractStringBuilder";
const TEXTS: &str = "String StringBuilder StringBuffer AbstractStringBuilder";

/// Returns whatever its arguments are, and has no effect.
const PURE: Contract = Contract {
    demands: &[],
    throws: &[],
    writes: Writes::Nothing,
    calls_back: CallsBack::Never,
    returns: Returns::Value,
};
/// Makes an array or a text that may be too large.
const SIZED: Contract = PURE.throws(&[NullPointer, OutOfMemory]);
/// Changes only its receiver.
const STATEFUL: Contract = PURE.writes(Writes::Receiver);
/// Gives its receiver a text that may be too long.
const FILLS: Contract = PURE.writes(Writes::Text).throws(&[OutOfMemory]);
const EDITS: Contract = FILLS.returns(Returns::FirstArgument);

/// For a method of a class of values that has no row, and takes and returns only primitives and strings.
const CLOSED: Contract = PURE.throws(&[Runtime, OutOfMemory]).returns(Returns::ValueOrNull);

const INDEX: Demand = Within(Index { index: 1, of: 0 }, StringIndex);
const OFFSET: Demand = Within(Range { start: 1, end: 1, of: 0 }, StringIndex);
const RANGE: Demand = Within(Range { start: 1, end: 2, of: 0 }, StringIndex);
const CLAMPED_RANGE: Demand = Within(ClampedRange { start: 1, end: 2, of: 0 }, StringIndex);
const ROOM: super::Bounds = Room { at: 4, start: 1, end: 2, of: 3 };

const fn at_least(value: Argument, least: i32, exception: Exception) -> Demand {
    Within(Between { value, least, most: i32::MAX }, exception)
}

/// The first row that names a method counts.
#[rustfmt::skip]
static ROWS: &[(Methods, Contract)] = &[
    (Methods("Verifier", "assume nondetBoolean nondetByte nondetChar nondetShort nondetInt nondetLong nondetFloat \
        nondetDouble nondetString"), PURE),
    (Methods("Arbitrary", "string"), PURE),
    (Methods("Arbitrary", "fill"), PURE.demands(&[NotNull(0)]).writes(Writes::Elements(0))),

    (Methods("Logging", "isEnabled name"), PURE),
    (Methods("Logger", "getLogger(Ljava/lang/String;)"), PURE.demands(&[NotNull(0)])),
    (Methods("Logger", "severe(Ljava/lang/S warning(Ljava/lang/S info(Ljava/lang/S config(Ljava/lang/S \
        fine(Ljava/lang/S finer(Ljava/lang/S finest(Ljava/lang/S"), PURE),
    (Methods("Logger", "isLoggable log(Ljava/util/logging/Level;Ljava/lang/String;"), PURE.demands(&[NotNull(1)])),

    (Methods("Object", "hashCode getClass"), PURE),
    (Methods("Object", "clone"), PURE.throws(&[CloneNotSupported])),
    (Methods("Class", "desiredAssertionStatus getName getSimpleName toString getPrimitiveClass isArray isInstance"), PURE),
    (Methods("Class", "getComponentType"), PURE.returns(Returns::ValueOrNull)),
    (Methods("Array", "newInstance(Ljava/lang/Class;I)"),
        PURE.demands(&[NotNull(0), at_least(1, 0, NegativeArraySize)]).throws(&[IllegalArgument])),
    (Methods("Array", "getLength"), PURE.demands(&[NotNull(0)]).throws(&[IllegalArgument])),
    (Methods("System", "currentTimeMillis nanoTime identityHashCode lineSeparator"), PURE),
    (Methods("System", "arraycopy"), PURE.writes(Writes::Elements(2)).throws(&[ArrayStore]).demands(&[
        NotNull(0), NotNull(2), AlikeArrays(0, 2),
        Within(Slice { start: 1, count: 4, of: 0 }, ArrayIndex), Within(Slice { start: 3, count: 4, of: 2 }, ArrayIndex),
    ])),
    (Methods("System Runtime", "exit halt"), PURE.returns(Returns::Never)),
    (Methods("Runtime", "getRuntime"), PURE),
    (Methods("Throwable", "fillInStackTrace()"), STATEFUL.returns(Returns::FirstArgument)),
    (Methods("Throwable", "printStackTrace()"), PURE.calls_back(CallsBack::Reachable)),
    (Methods("Throwable", "addSuppressed"), STATEFUL.demands(&[NotNull(1)]).throws(&[IllegalArgument])),
    (Methods("NullPointerException", "getExtendedNPEMessage"), PURE.returns(Returns::ValueOrNull)),
    (Methods("Objects", "checkIndex(II)"),
        PURE.demands(&[Within(Below { index: 0, limit: 1 }, IndexOutOfBounds)]).returns(Returns::FirstArgument)),
    (Methods("Arrays", "copyOf([Ljava/lang/Object;I)"), PURE.demands(&[NotNull(0), at_least(1, 0, NegativeArraySize)])),
    (Methods("Arrays", "toString([Z toString([B toString([C toString([S toString([I toString([J toString([F toString([D"),
        PURE.throws(&[OutOfMemory])),
    (Methods("Arrays", "sort([B) sort([C) sort([S) sort([I) sort([J) sort([F) sort([D)"),
        PURE.demands(&[NotNull(0)]).writes(Writes::Elements(0))),
    (Methods("Random", "<init>() <init>(J) nextInt() nextLong() nextBoolean() nextFloat() nextDouble() nextGaussian()"),
        STATEFUL),
    (Methods("Random", "nextInt(I)"), STATEFUL.demands(&[at_least(1, 1, IllegalArgument)])),

    (Methods("Math StrictMath", "abs min max sin cos tan asin acos atan atan2 sinh cosh tanh exp expm1 log log10 log1p \
        pow sqrt cbrt hypot ceil floor rint round signum copySign ulp nextUp nextDown nextAfter scalb getExponent fma \
        IEEEremainder toRadians toDegrees random multiplyHigh"), PURE),

    (Methods(BOXES, "valueOf(B valueOf(C valueOf(S valueOf(I valueOf(J valueOf(F valueOf(D"), PURE),
    (Methods("Boolean", "parseBoolean getBoolean"), PURE),
    (Methods("Byte Short Integer Long", "parseByte(Ljava/lang/String; parseShort(Ljava/lang/String; \
        parseInt(Ljava/lang/String; parseUnsignedInt(Ljava/lang/String; parseLong(Ljava/lang/String; \
        parseUnsignedLong(Ljava/lang/String; valueOf(Ljava/lang/String;"), PURE.throws(&[NumberFormat])),
    (Methods("Float Double", "parseFloat parseDouble valueOf(Ljava/lang/String;"),
        PURE.demands(&[NotNull(0)]).throws(&[NumberFormat])),
    (Methods("Character", "toString(I)"),
        PURE.demands(&[Within(Between { value: 0, least: 0, most: 0x10_FFFF }, IllegalArgument)])),
    (Methods(BOXES, "toString hashCode compare compareUnsigned signum bitCount highestOneBit lowestOneBit \
        numberOfLeadingZeros numberOfTrailingZeros reverse reverseBytes rotateLeft rotateRight toBinaryString \
        toOctalString toHexString toUnsignedString toUnsignedInt toUnsignedLong isNaN isInfinite isFinite \
        floatToIntBits floatToRawIntBits intBitsToFloat doubleToLongBits doubleToRawLongBits longBitsToDouble min max \
        sum"), PURE),
    (Methods("Character", "isDigit isLetter isLetterOrDigit isAlphabetic isLowerCase isUpperCase isTitleCase \
        isWhitespace isSpaceChar isDefined isISOControl isJavaIdentifierStart isJavaIdentifierPart isHighSurrogate \
        isLowSurrogate isSurrogate isSurrogatePair toLowerCase toUpperCase toTitleCase getNumericValue getType digit \
        forDigit charCount"), PURE),

    (Methods("String", "<init>()"), FILLS),
    (Methods("String", "<init>(Ljava/lang/String;) <init>([C) <init>(Ljava/lang/StringBu"), FILLS.demands(&[NotNull(1)])),
    (Methods("String", "<init>([CII)"),
        FILLS.demands(&[NotNull(1), Within(Slice { start: 2, count: 3, of: 1 }, StringIndex)])),
    (Methods("String", "<init>([B) <init>([BLjava"), FILLS.demands(&[NotNull(1)]).calls_back(CallsBack::Arguments)
        .throws(&[NullPointer, OutOfMemory, UnsupportedEncoding, Runtime])),
    (Methods("String", "getBytes()[ getBytes(Ljava"),
        PURE.calls_back(CallsBack::Arguments).throws(&[NullPointer, OutOfMemory, UnsupportedEncoding, Runtime])),
    (Methods("String", "equals( isEmpty isBlank hashCode intern equalsIgnoreCase trim strip stripLeading stripTrailing \
        toCharArray indexOf(I) indexOf(II) lastIndexOf(I valueOf(Z valueOf(C valueOf(I valueOf(J valueOf(F valueOf(D"),
        PURE),
    (Methods("String", "toString"), PURE.returns(Returns::FirstArgument)),
    (Methods("String", "startsWith(Ljava/lang/String;) endsWith compareTo(Ljava/lang/String;) compareToIgnoreCase"),
        PURE.demands(&[NotNull(1)])),
    (Methods("String", "contains"), PURE.demands(&[NotNull(1)]).calls_back(CallsBack::Arguments)),
    (Methods("String", "concat"), PURE.demands(&[NotNull(1)]).throws(&[OutOfMemory])),
    (Methods("String", "startsWith regionMatches"), PURE.throws(&[NullPointer])),
    (Methods("String", "valueOf([C) toLowerCase toUpperCase"), SIZED),
    (Methods("String", "replace"), SIZED.calls_back(CallsBack::Arguments)),
    (Methods("String", "split(Ljava/lang/String;) split(Ljava/lang/String;I) matches"),
        PURE.throws(&[Runtime, NullPointer])),
    (Methods("String", "replaceAll replaceFirst"), PURE.throws(&[Runtime, NullPointer, OutOfMemory])),
    (Methods("String", "format(Ljava/lang/String;["), PURE.throws(&[Runtime, OutOfMemory]).calls_back(CallsBack::Reachable)),
    (Methods("String", "getChars(II[CI)"),
        PURE.demands(&[RANGE, NotNull(3), Within(ROOM, StringIndex)]).writes(Writes::Elements(3))),

    (Methods(TEXTS, "length"), PURE),
    (Methods(TEXTS, "charAt codePointAt"), PURE.demands(&[INDEX])),
    (Methods(TEXTS, "codePointBefore"), PURE.demands(&[Within(After { index: 1, of: 0 }, StringIndex)])),
    (Methods(TEXTS, "substring(I)"), PURE.demands(&[OFFSET])),
    (Methods(TEXTS, "substring(II) subSequence"), PURE.demands(&[RANGE])),
    (Methods(TEXTS, "indexOf(Ljava/lang/String;) indexOf(Ljava/lang/String;I) lastIndexOf(Ljava"),
        PURE.demands(&[NotNull(1)])),

    (Methods(BUILDERS, "<init>()"), FILLS),
    (Methods(BUILDERS, "<init>(I)"), FILLS.demands(&[at_least(1, 0, NegativeArraySize)])),
    (Methods(BUILDERS, "<init>(Ljava/lang/String;)"), FILLS.demands(&[NotNull(1)])),
    (Methods(BUILDERS, "<init>(Ljava/lang/CharSequence;)"), FILLS.demands(&[NotNull(1)]).calls_back(CallsBack::Arguments)),
    (Methods(BUILDERS, "append(Z) append(C) append(I) append(J) append(F) append(D) append(Ljava/lang/String;) \
        append(Ljava/lang/AbstractStringBuilder;) appendNull"), EDITS),
    (Methods(BUILDERS, "append(Ljava/lang/CharSequence;)"), EDITS.calls_back(CallsBack::Arguments)),
    (Methods(BUILDERS, "append(Ljava/lang/CharSequence;II)"),
        EDITS.demands(&[Within(Range { start: 2, end: 3, of: 1 }, IndexOutOfBounds)]).calls_back(CallsBack::Arguments)),
    (Methods(BUILDERS, "append([C)"), EDITS.demands(&[NotNull(1)])),
    (Methods(BUILDERS, "append([CII)"),
        EDITS.demands(&[NotNull(1), Within(Slice { start: 2, count: 3, of: 1 }, IndexOutOfBounds)])),
    (Methods(BUILDERS, "appendCodePoint"),
        EDITS.demands(&[Within(Between { value: 1, least: 0, most: 0x10_FFFF }, IllegalArgument)])),
    (Methods(BUILDERS, "insert(IZ) insert(IC) insert(II) insert(IJ) insert(IF) insert(ID) insert(ILjava/lang/String;)"),
        EDITS.demands(&[OFFSET])),
    (Methods(BUILDERS, "insert(ILjava/lang/Object;)"), EDITS.demands(&[OFFSET]).calls_back(CallsBack::Arguments)),
    (Methods(BUILDERS, "insert(ILjava/lang/CharSequence;II)"), EDITS.calls_back(CallsBack::Arguments)
        .demands(&[OFFSET, Within(Range { start: 3, end: 4, of: 2 }, IndexOutOfBounds)])),
    (Methods(BUILDERS, "insert(I[C)"), EDITS.demands(&[OFFSET, NotNull(2)])),
    (Methods(BUILDERS, "insert(I[CII)"),
        EDITS.demands(&[OFFSET, NotNull(2), Within(Slice { start: 3, count: 4, of: 2 }, StringIndex)])),
    (Methods(BUILDERS, "delete"), EDITS.demands(&[CLAMPED_RANGE])),
    (Methods(BUILDERS, "replace"), EDITS.demands(&[CLAMPED_RANGE, NotNull(3)])),
    (Methods(BUILDERS, "deleteCharAt"), EDITS.demands(&[INDEX])),
    (Methods(BUILDERS, "reverse"), EDITS.throws(&[])),
    (Methods(BUILDERS, "setCharAt"), FILLS.demands(&[INDEX])),
    (Methods(BUILDERS, "setLength"), FILLS.throws(&[OutOfMemory, IllegalArgument]).demands(&[at_least(1, 0, StringIndex)])),
    (Methods(BUILDERS, "ensureCapacity"), STATEFUL.throws(&[OutOfMemory])),
    (Methods(BUILDERS, "getChars(II[CI)"),
        PURE.demands(&[RANGE, NotNull(3), Within(ROOM, IndexOutOfBounds)]).writes(Writes::Elements(3))),
    (Methods(BUILDERS, "toString capacity"), PURE),

    (Methods("PrintStream", "print([C) println([C) write(Ljava/lang/String;) writeln(Ljava/lang/String;)"),
        STATEFUL.throws(&[NullPointer])),
    (Methods("PrintStream", "print(Ljava/lang/Object;) println(Ljava/lang/Object;)"),
        STATEFUL.throws(&[Runtime]).calls_back(CallsBack::Arguments)),
    (Methods("PrintStream", "print println flush write(I)"), STATEFUL),
    (Methods("PrintStream", "printf(Ljava/lang/String;[ format(Ljava/lang/String;["),
        STATEFUL.throws(&[Runtime, OutOfMemory]).calls_back(CallsBack::Reachable).returns(Returns::FirstArgument)),
    (Methods("StringReader", "<init>"), STATEFUL.demands(&[NotNull(1)])),
    (Methods("BufferedReader", "<init>(Ljava/io/Reader;)"), STATEFUL.demands(&[NotNull(1)]).calls_back(CallsBack::Reachable)),
    (Methods("StringReader BufferedReader", "read()"), STATEFUL.throws(&[Io])),
    (Methods("BufferedReader", "readLine()"), STATEFUL.throws(&[Io]).returns(Returns::ValueOrNull)),
    (Methods("StringReader BufferedReader", "close"), STATEFUL),
    (Methods("StringJoiner", "<init>"), STATEFUL.throws(&[NullPointer]).calls_back(CallsBack::Arguments)),
    (Methods("StringJoiner", "add"),
        STATEFUL.throws(&[OutOfMemory]).calls_back(CallsBack::Arguments).returns(Returns::FirstArgument)),
    (Methods("StringJoiner", "toString length"), PURE.throws(&[OutOfMemory])),
    (Methods("URLDecoder", "decode(Ljava/lang/String;Ljava/nio/charset/Charset;)"),
        PURE.demands(&[NotNull(1), NotNull(0)]).throws(&[IllegalArgument, OutOfMemory]).calls_back(CallsBack::Arguments)),
    (Methods("Locale", "getDefault()"), PURE),
    (Methods("Charset", "defaultCharset name"), PURE),
    (Methods("MessageDigest", "getInstance(Ljava/lang/String;)"), PURE.demands(&[NotNull(0)]).throws(&[NoSuchAlgorithm])),
    (Methods("MessageDigest", "update(B) update([B) reset digest() digest([B)"), STATEFUL.throws(&[NullPointer])),
    (Methods("MessageDigest ByteArrayOutputStream", "update([BII) write([BII)"), STATEFUL.throws(&[Runtime, OutOfMemory])),
    (Methods("ByteArrayOutputStream", "write(I)"), STATEFUL.throws(&[OutOfMemory])),
    (Methods("ByteArrayOutputStream", "<init>() toByteArray size reset close"), STATEFUL),
    (Methods("ByteArrayOutputStream", "<init>(I)"), STATEFUL.demands(&[at_least(1, 0, IllegalArgument)])),
    (Methods("BitSet", "<init>(I)"), STATEFUL.demands(&[at_least(1, 0, NegativeArraySize)])),
    (Methods("BitSet", "set(I) clear(I) flip(I) get(I) nextSetBit nextClearBit"),
        STATEFUL.demands(&[at_least(1, 0, IndexOutOfBounds)])),
    (Methods("BitSet", "<init>() cardinality length isEmpty"), STATEFUL),
    (Methods("Pattern", "compile(Ljava/lang/String;) matches"),
        PURE.throws(&[Runtime, NullPointer]).calls_back(CallsBack::Arguments)),
    (Methods("Pattern", "matcher"), PURE.demands(&[NotNull(1)]).calls_back(CallsBack::Reachable)),
    (Methods("Matcher", "find() matches() lookingAt()"), STATEFUL),
    (Methods("Matcher", "group() start() end()"), PURE.throws(&[IllegalState])),
];

impl Contract {
    const fn demands(self, demands: &'static [Demand]) -> Self {
        Self { demands, ..self }
    }

    const fn throws(self, throws: &'static [Exception]) -> Self {
        Self { throws, ..self }
    }

    const fn writes(self, writes: Writes) -> Self {
        Self { writes, ..self }
    }

    const fn calls_back(self, calls_back: CallsBack) -> Self {
        Self { calls_back, ..self }
    }

    const fn returns(self, returns: Returns) -> Self {
        Self { returns, ..self }
    }
}

/// Such a method can neither call the program back nor change what the program sees.
fn is_closed(class: &str, method: &Method) -> bool {
    const STRING: &str = "java/lang/String";
    let signature = method.signature();
    let is_value =
        |descriptor: &&str| Storage::of(descriptor) != Storage::Ref || descriptor::class_name(descriptor) == STRING;
    (matches!(class, STRING | "java/lang/Math" | "java/lang/StrictMath") || Storage::of_box(class).is_some())
        && method.name != "<init>"
        && signature.parameters.iter().chain(&signature.result).all(is_value)
}

/// The number of a method's contract. The one after the rows is that of closed methods.
pub fn find(class: &str, method: &Method) -> Option<u32> {
    let row = ROWS.iter().position(|(methods, _)| methods.pattern_for(class, method).is_some());
    row.or(is_closed(class, method).then_some(ROWS.len())).map(|number| number as u32)
}

pub fn contract(number: u32) -> &'static Contract {
    ROWS.get(number as usize).map_or(&CLOSED, |(_, contract)| contract)
}

/// The patterns by which none of these methods gets its contract.
#[cfg(test)]
pub fn untried(
    program: &crate::program::Program,
    tried: impl IntoIterator<Item = crate::program::MethodId>,
) -> Vec<String> {
    let pattern_of = |id: crate::program::MethodId| {
        let (class, method) = (&program.class(id.class).name, program.method(id));
        ROWS.iter().find_map(|(methods, _)| Some((methods.0, methods.pattern_for(class, method)?)))
    };
    let tried: Vec<_> = tried.into_iter().filter_map(pattern_of).collect();
    let all = ROWS.iter().flat_map(|(methods, _)| methods.patterns().map(|pattern| (methods.0, pattern)));
    // `Logging` is a model that may give any value, and no JVM has it.
    all.filter(|pattern| !tried.contains(pattern) && pattern.0 != "Logging")
        .map(|(classes, pattern)| format!("{classes} {pattern}"))
        .collect()
}
