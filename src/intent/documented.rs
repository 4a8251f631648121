//! The runtime exceptions that the JDK's overridable methods document.
//!
//! `NullPointerException` is left out: it is documented for null arguments, and would excuse every null dereference.

use crate::program::{Flags, Method, Program};

const NO_ELEMENT: &str = "java/util/NoSuchElementException";
const STATE: &str = "java/lang/IllegalStateException";
const UNSUPPORTED: &str = "java/lang/UnsupportedOperationException";
const INDEX: &str = "java/lang/IndexOutOfBoundsException";
const ARGUMENT: &str = "java/lang/IllegalArgumentException";
const CAST: &str = "java/lang/ClassCastException";
const STORE: &str = "java/lang/ArrayStoreException";

/// A type, its methods, and what they throw. A method is a name, or a name and the start of its descriptor.
const DOCUMENTED: &[(&str, &str, &[&str])] = &[
    ("java/lang/Appendable", "append(Ljava/lang/CharSequence;II", &[INDEX]),
    ("java/lang/CharSequence", "charAt subSequence", &[INDEX]),
    ("java/lang/Comparable", "compareTo", &[CAST]),
    ("java/io/InputStream", "read([BII readNBytes([BII", &[INDEX]),
    ("java/io/OutputStream", "write([BII", &[INDEX]),
    ("java/io/Reader", "read([CII", &[INDEX]),
    ("java/io/Reader", "skip", &[ARGUMENT]),
    ("java/io/Writer", "write([CII write(Ljava/lang/String;II", &[INDEX]),
    ("java/util/Comparator", "compare", &[CAST]),
    ("java/util/Enumeration", "nextElement", &[NO_ELEMENT]),
    ("java/util/Iterator", "next", &[NO_ELEMENT]),
    ("java/util/Iterator", "remove", &[STATE, UNSUPPORTED]),
    ("java/util/ListIterator", "previous", &[NO_ELEMENT]),
    ("java/util/ListIterator", "set", &[STATE, UNSUPPORTED, CAST, ARGUMENT]),
    ("java/util/ListIterator", "add", &[UNSUPPORTED, CAST, ARGUMENT]),
    ("java/util/Collection", "add addAll", &[UNSUPPORTED, CAST, ARGUMENT, STATE]),
    ("java/util/Collection", "remove removeAll retainAll", &[UNSUPPORTED, CAST]),
    ("java/util/Collection", "clear removeIf", &[UNSUPPORTED]),
    ("java/util/Collection", "contains containsAll", &[CAST]),
    ("java/util/Collection", "toArray([ toArray(Ljava/util/function/IntFunction;", &[STORE]),
    ("java/util/List", "get listIterator(I subList add(I addAll(I remove(I", &[INDEX]),
    ("java/util/List", "add(I addAll(I", &[UNSUPPORTED, CAST, ARGUMENT]),
    ("java/util/List", "remove(I", &[UNSUPPORTED]),
    ("java/util/List", "set", &[INDEX, UNSUPPORTED, CAST, ARGUMENT]),
    ("java/util/List", "indexOf lastIndexOf", &[CAST]),
    ("java/util/List", "sort replaceAll", &[UNSUPPORTED]),
    ("java/util/List", "getFirst getLast removeFirst removeLast", &[NO_ELEMENT]),
    ("java/util/Queue", "element remove()", &[NO_ELEMENT]),
    ("java/util/Queue", "offer", &[CAST, ARGUMENT]),
    ("java/util/Deque", "getFirst getLast removeFirst removeLast pop", &[NO_ELEMENT]),
    ("java/util/Deque", "addFirst addLast push", &[STATE, CAST, ARGUMENT]),
    ("java/util/SortedSet", "first last", &[NO_ELEMENT]),
    ("java/util/SortedSet", "headSet tailSet subSet", &[CAST, ARGUMENT]),
    ("java/util/NavigableSet", "headSet tailSet subSet", &[CAST, ARGUMENT]),
    ("java/util/NavigableSet", "lower floor ceiling higher", &[CAST]),
    ("java/util/Map", "get getOrDefault containsKey containsValue", &[CAST]),
    ("java/util/Map", "put putAll putIfAbsent replace replaceAll merge", &[UNSUPPORTED, CAST, ARGUMENT]),
    ("java/util/Map", "compute computeIfAbsent computeIfPresent", &[UNSUPPORTED, CAST, ARGUMENT]),
    ("java/util/Map", "remove", &[UNSUPPORTED, CAST]),
    ("java/util/Map", "clear", &[UNSUPPORTED]),
    ("java/util/Map$Entry", "getKey getValue", &[STATE]),
    ("java/util/Map$Entry", "setValue", &[STATE, UNSUPPORTED, CAST, ARGUMENT]),
    ("java/util/SortedMap", "firstKey lastKey", &[NO_ELEMENT]),
    ("java/util/SortedMap", "headMap tailMap subMap", &[CAST, ARGUMENT]),
    ("java/util/NavigableMap", "headMap tailMap subMap", &[CAST, ARGUMENT]),
    ("java/util/NavigableMap", "lowerKey floorKey ceilingKey higherKey", &[CAST]),
    ("java/util/NavigableMap", "lowerEntry floorEntry ceilingEntry higherEntry", &[CAST]),
    ("java/util/concurrent/Executor", "execute", &["java/util/concurrent/RejectedExecutionException"]),
    ("java/util/concurrent/Future", "get", &["java/util/concurrent/CancellationException"]),
];

/// Whether a method is the `valueOf` that the compiler gives every enum.
pub fn is_enum_lookup(program: &Program, method: &Method) -> bool {
    let class = program.class(method.id.class);
    class.flags.has(Flags::ENUM)
        && method.is_static()
        && method.name == "valueOf"
        && method.descriptor == format!("(Ljava/lang/String;)L{};", class.name)
}

/// What the JDK's methods that `method` overrides document, or the language does for an enum's `valueOf`.
pub fn by_overridden(program: &Program, method: &Method) -> Vec<String> {
    if is_enum_lookup(program, method) {
        return vec![ARGUMENT.into()];
    }
    let spelled = format!("{}{}", method.name, method.descriptor);
    let is_listed = |listed: &str| listed == method.name || listed.contains('(') && spelled.starts_with(listed);
    // An override of a generic method has a descriptor of its own, so only the kinds of the parameters are compared.
    let kinds = |method: &Method| -> Vec<_> {
        method.signature().parameters.iter().map(|parameter| parameter.chars().next()).collect()
    };
    let overrides = |owner: &str| {
        let Some(owner) = program.load(owner).ok().filter(|&owner| program.is_subtype(method.id.class, owner)) else {
            return false;
        };
        let mut inherited = program.class(owner).supertypes.iter().flat_map(|&class| &program.class(class).methods);
        inherited.any(|other| other.name == method.name && kinds(other) == kinds(method))
    };
    let rows = DOCUMENTED
        .iter()
        .filter(|(owner, methods, _)| !method.is_static() && methods.split(' ').any(is_listed) && overrides(owner));
    rows.flat_map(|(_, _, thrown)| thrown.iter().map(ToString::to_string)).collect()
}
