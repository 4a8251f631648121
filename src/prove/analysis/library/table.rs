//! Which JDK method has which summary.

use super::Summary::{self, Blind, Partial, Special, Total};
use super::{bytes, lang, reflection, text};
use crate::program::Method;

pub const OPAQUE: [&str; 17] = [
    "java/io/ByteArrayOutputStream",
    "java/nio/charset/Charset",
    "java/security/MessageDigest",
    "java/util/BitSet",
    "java/util/Locale",
    "java/util/StringJoiner",
    "java/lang/String",
    "java/lang/StringBuilder",
    "java/lang/StringBuffer",
    "java/lang/Class",
    "java/lang/Runtime",
    "java/io/PrintStream",
    "java/io/StringReader",
    "java/io/BufferedReader",
    "java/util/Random",
    "java/util/regex/Pattern",
    "java/util/regex/Matcher",
];

pub const CONSTANT_STATICS: [&str; 4] =
    ["java/lang/Boolean", "java/util/Optional", "java/util/OptionalInt", "java/util/ArrayList"];

const BYTECODE: Option<Summary> = None;
const BOXES: &str = "Boolean Byte Character Short Integer Long Float Double";
const BUILDERS: &str = "StringBuilder StringBuffer AbstractStringBuilder";

/// Classes by their simple names, then methods: a name, or a name and the start of a descriptor. The first match counts.
#[rustfmt::skip]
const ROWS: &[(&str, &str, Option<Summary>)] = &[
    ("Verifier", "assume", Some(Special(lang::assume))),
    ("Verifier", "nondetBoolean nondetByte nondetChar nondetShort nondetInt nondetLong nondetFloat nondetDouble \
        nondetString", Some(Blind)),
    ("Arbitrary", "string", Some(Blind)),
    ("Arbitrary", "fill", Some(Special(lang::fill))),

    ("Object", "hashCode", Some(Blind)),
    ("Object", "getClass", Some(Special(lang::get_class))),
    ("Object", "clone", Some(Special(lang::clone))),
    ("Class", "desiredAssertionStatus", Some(Special(lang::assertion_status))),
    ("Class", "getName getSimpleName toString getPrimitiveClass isInstance", Some(Blind)),
    ("Class", "isArray", Some(Special(reflection::is_array))),
    ("Class", "getComponentType", Some(Special(reflection::component_type))),
    ("Array", "newInstance(Ljava/lang/Class;I)", Some(Special(reflection::new_array))),
    ("Array", "getLength", Some(Special(reflection::array_length))),
    ("System", "currentTimeMillis nanoTime identityHashCode lineSeparator", Some(Blind)),
    ("System", "arraycopy", Some(Special(lang::array_copy))),
    ("System Runtime", "exit halt", Some(Special(|_, _| Ok(())))),
    ("Runtime", "getRuntime", Some(Blind)),
    ("Throwable", "fillInStackTrace()", Some(Special(lang::fill_in_stack_trace))),
    ("Throwable", "printStackTrace()", Some(Special(lang::print_stack_trace))),
    ("Throwable", "addSuppressed", Some(Special(lang::add_suppressed))),
    ("NullPointerException", "getExtendedNPEMessage", Some(Special(text::string_or_null))),
    ("Objects", "checkIndex(II)", Some(Special(lang::check_index))),
    ("Arrays", "copyOf([Ljava/lang/Object;I)", Some(Special(lang::copy_of))),
    ("Arrays", "toString([Z toString([B toString([C toString([S toString([I toString([J toString([F toString([D",
        Some(Total)),
    ("Arrays", "sort([B) sort([C) sort([S) sort([I) sort([J) sort([F) sort([D)", Some(Special(lang::permute))),
    ("Random", "<init>() <init>(J) nextInt() nextLong() nextBoolean() nextFloat() nextDouble() nextGaussian()",
        Some(Blind)),
    ("Random", "nextInt(I)", Some(Special(lang::random_below))),

    ("Math StrictMath", "abs(I abs(J min(I min(J max(I max(J floorMod floorDiv toIntExact", BYTECODE),
    ("Math StrictMath", "abs min max sin cos tan asin acos atan atan2 sinh cosh tanh exp expm1 log log10 log1p pow sqrt \
        cbrt hypot ceil floor rint round signum copySign ulp nextUp nextDown nextAfter scalb getExponent fma \
        IEEEremainder toRadians toDegrees random multiplyHigh", Some(Blind)),

    ("Boolean", "valueOf(Z", BYTECODE),
    (BOXES, "valueOf(B valueOf(C valueOf(S valueOf(I valueOf(J valueOf(F valueOf(D", Some(Special(lang::value_of))),
    (BOXES, "booleanValue byteValue charValue shortValue intValue longValue floatValue doubleValue", BYTECODE),
    ("Integer Long", "min max sum compare(", BYTECODE),
    ("Boolean", "parseBoolean getBoolean", Some(Blind)),
    ("Byte Short Integer Long", "parseByte(Ljava/lang/String;) parseShort(Ljava/lang/String;) parseInt(Ljava/lang/String; \
        parseLong(Ljava/lang/String; valueOf(Ljava/lang/String;", Some(Partial("java/lang/NumberFormatException"))),
    ("Float Double", "parseFloat parseDouble valueOf(Ljava/lang/String;", Some(Partial("java/lang/NumberFormatException"))),
    ("Character", "toString(I)", Some(Partial("java/lang/IllegalArgumentException"))),
    (BOXES, "toString hashCode compare compareUnsigned signum bitCount highestOneBit lowestOneBit numberOfLeadingZeros \
        numberOfTrailingZeros reverse reverseBytes rotateLeft rotateRight toBinaryString toOctalString toHexString \
        toUnsignedString toUnsignedInt toUnsignedLong isNaN isInfinite isFinite floatToIntBits floatToRawIntBits \
        intBitsToFloat doubleToLongBits doubleToRawLongBits longBitsToDouble min max sum", Some(Blind)),
    ("Character", "isDigit isLetter isLetterOrDigit isAlphabetic isLowerCase isUpperCase isTitleCase isWhitespace \
        isSpaceChar isDefined isISOControl isJavaIdentifierStart isJavaIdentifierPart isHighSurrogate isLowSurrogate \
        isSurrogate isSurrogatePair toLowerCase toUpperCase toTitleCase getNumericValue getType digit forDigit \
        charCount", Some(Blind)),

    ("String", "<init>() <init>(Ljava/lang/String;) <init>([C) <init>([CII) <init>(Ljava/lang/StringBu",
        Some(Special(text::new_string))),
    ("String", "<init>([B) <init>([BLjava", Some(Special(bytes::decode))),
    ("String", "getBytes()[ getBytes(Ljava", Some(Special(bytes::encode))),
    ("String", "equals(", Some(Special(text::equals))),
    ("String", "startsWith(Ljava/lang/String;) endsWith contains", Some(Special(text::includes))),
    ("String", "indexOf(I) indexOf(II) indexOf(Ljava/lang/String;) indexOf(Ljava/lang/String;I) lastIndexOf(I \
        lastIndexOf(Ljava", Some(Special(text::index_of))),
    ("String", "toString", Some(Special(|_, call| call.give_receiver()))),
    ("String", "concat", Some(Special(text::concat))),
    ("String", "trim strip stripLeading stripTrailing", Some(Special(text::trim))),
    ("String", "toCharArray", Some(Special(text::to_char_array))),
    ("String", "split(Ljava/lang/String;) split(Ljava/lang/String;I) matches replaceAll replaceFirst",
        Some(Special(text::with_regex))),
    ("String", "format(Ljava/lang/String;[", Some(Special(text::format))),
    ("String", "valueOf(Z valueOf(C valueOf(I valueOf(J valueOf(F valueOf(D hashCode isBlank intern equalsIgnoreCase",
        Some(Blind)),
    ("String", "valueOf([C) compareTo(Ljava/lang/String;) compareToIgnoreCase startsWith regionMatches toLowerCase \
        toUpperCase replace", Some(Total)),
    ("String StringBuilder StringBuffer AbstractStringBuilder", "length", Some(Special(text::length))),
    ("String StringBuilder StringBuffer AbstractStringBuilder", "charAt codePointAt setCharAt deleteCharAt",
        Some(Special(text::at_index))),
    ("String StringBuilder StringBuffer AbstractStringBuilder", "substring subSequence", Some(Special(text::substring))),
    ("String StringBuilder StringBuffer AbstractStringBuilder", "getChars(II[CI)", Some(Special(text::get_chars))),
    ("String", "isEmpty", Some(Special(text::is_empty))),

    (BUILDERS, "append(Ljava/lang/Object;)", BYTECODE),
    (BUILDERS, "<init>() <init>(I) <init>(Ljava/lang/String;)", Some(Special(text::new_builder))),
    (BUILDERS, "append(Z) append(C) append(I) append(J) append(F) append(D) append([C) append(Ljava/lang/String;) \
        append(Ljava/lang/CharSequence;) insert(IZ) insert(IC) insert(II) insert(IJ) insert(IF) insert(ID) insert(I[C) \
        insert(ILjava/lang/String;) insert(ILjava/lang/Object;)", Some(Special(text::insert))),
    (BUILDERS, "append([CII) insert(I[CII)", Some(Special(text::insert_slice))),
    (BUILDERS, "appendCodePoint", Some(Special(text::append_code_point))),
    (BUILDERS, "delete", Some(Special(text::delete))),
    (BUILDERS, "ensureCapacity", Some(Special(text::ensure_capacity))),
    (BUILDERS, "indexOf(Ljava/lang/String; lastIndexOf(Ljava/lang/String;", Some(Special(text::index_of))),
    (BUILDERS, "setLength", Some(Special(text::set_length))),
    (BUILDERS, "toString", Some(Special(text::substring))),
    (BUILDERS, "reverse", Some(Special(|_, call| call.give_receiver()))),
    (BUILDERS, "capacity", Some(Blind)),

    ("PrintStream", "print(Ljava/lang/Object;) println(Ljava/lang/Object;)", BYTECODE),
    ("PrintStream", "print([C) println([C) write(Ljava/lang/String;) writeln(Ljava/lang/String;)", Some(Total)),
    ("PrintStream", "print println flush write(I)", Some(Blind)),
    ("PrintStream", "printf(Ljava/lang/String;[ format(Ljava/lang/String;[", Some(Special(text::format))),
    ("StringReader", "<init>", Some(Total)),
    ("BufferedReader", "<init>(Ljava/io/Reader;)", Some(Special(text::new_reader))),
    ("StringReader BufferedReader", "read() readLine()", Some(Special(text::read))),
    ("StringReader BufferedReader", "close", Some(Blind)),
    ("StringJoiner", "<init> add toString length", Some(Total)),
    ("Locale", "getDefault()", Some(Blind)),
    ("Charset", "defaultCharset name", Some(Blind)),
    ("MessageDigest", "getInstance(Ljava/lang/String;)", Some(Special(bytes::new_digest))),
    ("MessageDigest", "update(B) update([B) reset", Some(Total)),
    ("MessageDigest", "digest() digest([B)", Some(Special(bytes::digest))),
    ("MessageDigest ByteArrayOutputStream", "update([BII) write([BII)", Some(Special(bytes::take_slice))),
    ("ByteArrayOutputStream", "write(I)", Some(Special(bytes::grow))),
    ("ByteArrayOutputStream", "<init>() toByteArray size reset close", Some(Total)),
    ("ByteArrayOutputStream BitSet", "<init>(I) set(I) clear(I) flip(I) get(I) nextSetBit nextClearBit",
        Some(Special(bytes::not_negative))),
    ("BitSet", "<init>() cardinality length isEmpty", Some(Blind)),
    ("Pattern", "compile(Ljava/lang/String;) matches", Some(Special(text::with_regex))),
    ("Pattern", "matcher", Some(Special(text::matcher))),
    ("Matcher", "find() matches() lookingAt()", Some(Special(text::find))),
    ("Matcher", "group() start() end()", Some(Special(text::group))),
];

const PACKAGES: &str = "cupper java/lang java/lang/reflect java/io java/nio/charset java/security java/util \
    java/util/regex org/sosy_lab/sv_benchmarks";

fn fits(pattern: &str, method: &Method) -> bool {
    let rest = pattern.strip_prefix(method.name.as_str());
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('(') && method.descriptor.starts_with(rest))
}

/// The index of a method's row, and the pattern that it fits there.
fn row_of(class: &str, method: &Method) -> Option<(usize, &'static str)> {
    let (_, class) = class.rsplit_once('/').filter(|(package, _)| PACKAGES.split(' ').any(|it| it == *package))?;
    let mut rows = ROWS.iter().enumerate().filter(|(_, row)| row.0.split(' ').any(|name| name == class));
    rows.find_map(|(index, row)| Some((index, row.1.split(' ').find(|pattern| fits(pattern, method))?)))
}

/// The row of a method, if it has one.
pub fn find(class: &str, method: &Method) -> Option<Option<Summary>> {
    row_of(class, method).map(|(index, _)| ROWS[index].2)
}

/// The patterns with a summary that none of these methods fits.
#[cfg(test)]
pub fn untried(
    program: &crate::program::Program,
    tried: &std::collections::BTreeSet<crate::program::MethodId>,
) -> Vec<String> {
    let tried: Vec<_> =
        tried.iter().flat_map(|&id| row_of(&program.class(id.class).name, program.method(id))).collect();
    let rows = ROWS.iter().enumerate().filter(|(_, row)| row.2.is_some());
    let patterns = rows.flat_map(|(index, row)| row.1.split(' ').map(move |pattern| (index, pattern)));
    patterns
        .filter(|pattern| !tried.contains(pattern))
        .map(|(index, name)| format!("{} {name}", ROWS[index].0))
        .collect()
}
