//! Decides whether a class may run in a JVM that other jobs use too.
//!
//! It may if all it names of the JDK is listed here. Nothing listed starts a thread, reflects or changes a global
//! setting, so under the bytecode verifier a run leaves nothing behind and learns nothing of the others.

use crate::program::{ClassFile, Declaration, MemberName};

const JDK_ROOTS: &[&str] =
    &["java/", "javax/", "jdk/", "sun/", "com/sun/", "org/ietf/", "org/w3c/", "org/xml/", "netscape/"];

/// Names that rule a class out wherever they occur, since a call may name a subclass as the owner.
const FORBIDDEN_NAMES: &[&str] = &[
    "finalize",
    "intern",
    "setDefault",
    "parallel",
    "parallelStream",
    "parallelSort",
    "parallelPrefix",
    "parallelSetAll",
];

/// Packages with their admitted classes; nested classes go with the outer one.
const CLASSES: &[(&str, &str)] = &[
    (
        "java/lang",
        "Object String StringBuilder StringBuffer CharSequence Appendable Boolean Byte Character Short Integer Long \
         Float Double Number Void Math StrictMath Enum Record Comparable Iterable Runnable AutoCloseable Cloneable \
         Throwable IO",
    ),
    ("java/lang/invoke", "LambdaMetafactory StringConcatFactory"),
    ("java/lang/runtime", "ObjectMethods SwitchBootstraps"),
    ("java/lang/reflect", "Array"),
    (
        "java/util",
        "AbstractCollection AbstractList AbstractMap AbstractQueue AbstractSet ArrayDeque ArrayList Arrays Base64 \
         BitSet Collection Collections Comparator Date Deque EnumMap EnumSet Enumeration HashMap HashSet Hashtable \
         IdentityHashMap Iterator LinkedHashMap LinkedHashSet LinkedList List ListIterator Locale Map NavigableMap \
         NavigableSet Objects Optional OptionalDouble OptionalInt OptionalLong PriorityQueue Properties Queue Random \
         RandomAccess Scanner Set SortedMap SortedSet Stack StringJoiner StringTokenizer TreeMap TreeSet Vector",
    ),
    ("java/util/regex", "Matcher Pattern"),
    ("java/util/stream", "Collectors DoubleStream IntStream LongStream Stream"),
    ("java/util/concurrent/atomic", "AtomicBoolean AtomicInteger AtomicLong AtomicReference"),
    ("java/math", "BigDecimal BigInteger MathContext RoundingMode"),
    ("java/nio/charset", "Charset StandardCharsets"),
    (
        "java/io",
        "BufferedReader BufferedWriter ByteArrayInputStream ByteArrayOutputStream CharArrayReader Closeable \
         InputStream InputStreamReader OutputStream PrintStream PrintWriter PushbackReader Reader Serializable \
         StringReader StringWriter Writer",
    ),
];

/// Classes that cannot be extended, with their admitted members.
const MEMBERS: &[(&str, &str)] = &[
    ("java/lang/System", "arraycopy currentTimeMillis err exit identityHashCode in lineSeparator nanoTime out"),
    ("java/lang/Runtime", "exit getRuntime halt"),
    ("java/lang/Class", "cast desiredAssertionStatus getComponentType getName getSimpleName isArray isInstance"),
];

pub fn is_self_contained(file: &ClassFile, class: &Declaration) -> bool {
    let admits = |member: MemberName| admits_class(&member.class) || listed(MEMBERS, &member.class, &member.name);
    class.parents().all(|parent| admits_class(parent))
        && !file.has_any_name(FORBIDDEN_NAMES)
        && file.named_members().all(|(_, member)| admits(member))
}

fn admits_class(name: &str) -> bool {
    if !JDK_ROOTS.iter().any(|root| name.starts_with(root)) {
        return true;
    }
    let (package, simple) = name.rsplit_once('/').unwrap_or_default();
    let outer = simple.split('$').next().unwrap_or_default();
    let throwable = outer.ends_with("Exception") || outer.ends_with("Error");
    package == "java/util/function"
        || throwable && matches!(package, "java/lang" | "java/util" | "java/io" | "java/text")
        || listed(CLASSES, package, outer)
}

fn listed(table: &[(&str, &str)], key: &str, word: &str) -> bool {
    table.iter().any(|&(row, words)| row == key && words.split(' ').any(|listed| listed == word))
}
