//! Where the analysis knows more of a JDK method than its contract says.

use super::Treatment::{self, Bytecode, Refined};
use super::{bytes, lang, reflection, text};
use crate::contract::Methods;
use crate::program::Method;

pub const OPAQUE: [&str; 18] = [
    "java/util/logging/Logger",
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

const BOXES: &str = "Boolean Byte Character Short Integer Long Float Double";
const BUILDERS: &str = "StringBuilder StringBuffer AbstractStringBuilder";
const TEXTS: &str = "String StringBuilder StringBuffer AbstractStringBuilder";

/// The first row that names a method counts.
#[rustfmt::skip]
const ROWS: &[(Methods, Treatment)] = &[
    (Methods("Verifier", "assume"), Refined(lang::assume)),

    (Methods("Object", "getClass"), Refined(lang::get_class)),
    (Methods("Object", "clone"), Refined(lang::clone)),
    (Methods("Class", "desiredAssertionStatus"), Refined(lang::assertion_status)),
    (Methods("Class", "isArray"), Refined(reflection::is_array)),
    (Methods("Class", "getComponentType"), Refined(reflection::component_type)),
    (Methods("Array", "newInstance"), Refined(reflection::new_array)),
    (Methods("Array", "getLength"), Refined(reflection::array_length)),
    (Methods("System", "arraycopy"), Refined(lang::array_copy)),
    (Methods("Throwable", "fillInStackTrace"), Refined(lang::fill_in_stack_trace)),
    (Methods("Throwable", "printStackTrace"), Refined(lang::print_stack_trace)),
    (Methods("Throwable", "addSuppressed"), Refined(lang::add_suppressed)),
    (Methods("Arrays", "copyOf"), Refined(lang::copy_of)),
    (Methods("Arrays", "sort"), Refined(lang::permute)),
    (Methods("Random", "nextInt(I)"), Refined(lang::random_below)),

    (Methods("Math StrictMath", "abs(I abs(J min(I min(J max(I max(J floorMod floorDiv toIntExact"), Bytecode),
    (Methods(BOXES, "booleanValue byteValue charValue shortValue intValue longValue floatValue doubleValue"), Bytecode),
    (Methods("Integer Long", "min max sum compare("), Bytecode),
    (Methods(BOXES, "valueOf(B valueOf(C valueOf(S valueOf(I valueOf(J valueOf(F valueOf(D"), Refined(lang::value_of)),

    (Methods("String", "<init>([B"), Refined(bytes::decode)),
    (Methods("String", "<init>"), Refined(text::new_string)),
    (Methods("String", "getBytes"), Refined(bytes::encode)),
    (Methods("String", "equals("), Refined(text::equals)),
    (Methods("String", "startsWith(Ljava/lang/String;) endsWith contains"), Refined(text::includes)),
    (Methods("String", "indexOf(I) indexOf(II) lastIndexOf(I"), Refined(text::index_of)),
    (Methods("String", "concat"), Refined(text::concat)),
    (Methods("String", "trim strip stripLeading stripTrailing"), Refined(text::trim)),
    (Methods("String", "toCharArray"), Refined(text::to_char_array)),
    (Methods("String", "split matches replaceAll replaceFirst"), Refined(text::with_regex)),
    (Methods("String PrintStream", "format printf"), Refined(text::format)),
    (Methods("String", "isEmpty"), Refined(text::is_empty)),
    (Methods(TEXTS, "length"), Refined(text::length)),
    (Methods(TEXTS, "codePointAt codePointBefore"), Refined(text::code_point)),
    (Methods(TEXTS, "substring subSequence"), Refined(text::substring)),
    (Methods(TEXTS, "indexOf(Ljava/lang/String;) indexOf(Ljava/lang/String;I) lastIndexOf(Ljava"), Refined(text::index_of)),

    (Methods(BUILDERS, "<init>"), Refined(text::new_builder)),
    (Methods(BUILDERS, "append([CII) insert(I[CII) append(Ljava/lang/CharSequence;II) insert(ILjava/lang/CharSequence;II)"),
        Refined(text::insert_part)),
    (Methods(BUILDERS, "append insert"), Refined(text::insert)),
    (Methods(BUILDERS, "appendCodePoint"), Refined(text::append_code_point)),
    (Methods(BUILDERS, "delete"), Refined(text::delete)),
    (Methods(BUILDERS, "deleteCharAt"), Refined(text::delete_unit)),
    (Methods(BUILDERS, "setCharAt"), Refined(text::set_unit)),
    (Methods(BUILDERS, "ensureCapacity"), Refined(text::ensure_capacity)),
    (Methods(BUILDERS, "setLength"), Refined(text::set_length)),
    (Methods(BUILDERS, "toString"), Refined(text::substring)),
    (Methods(BUILDERS, "reverse"), Refined(|_, call| call.give_receiver())),

    (Methods("PrintStream", "print(Ljava/lang/Object;) println(Ljava/lang/Object;)"), Bytecode),
    (Methods("BufferedReader", "<init>"), Refined(text::new_reader)),
    (Methods("StringReader BufferedReader", "read"), Refined(text::read)),
    (Methods("MessageDigest", "digest"), Refined(bytes::digest)),
    (Methods("MessageDigest ByteArrayOutputStream", "update([BII) write([BII)"), Refined(bytes::take_slice)),
    (Methods("Pattern", "compile matches"), Refined(text::with_regex)),
    (Methods("Pattern", "matcher"), Refined(text::matcher)),
    (Methods("Matcher", "find matches lookingAt"), Refined(text::find)),
    (Methods("Matcher", "group start end"), Refined(text::group)),
];

/// How a method that has a contract is treated.
pub fn find(class: &str, method: &Method) -> Treatment {
    let row = ROWS.iter().find(|(methods, _)| methods.pattern_for(class, method).is_some());
    row.map_or(Refined(|analyser, call| analyser.do_anything(call)), |&(_, treatment)| treatment)
}
