//! How a client makes and changes the JDK's types. A class without a row is made by its own constructors and factories.
//!
//! An operand is a type between two `#`. A digit is that type argument, `<>` takes over all of them, `0...` is a list
//! of any length, and `@` is the value that a step changes.

use super::planner::Purpose;
use super::{MakerId, Operand, Planner, Template, Way};
use crate::program::{Class, Type};

/// A class, or several, with the ways to make one, simplest first.
const WAYS: &[(&str, &[&str])] = &[
    ("java.lang.Object", &["#Integer#", "#String#", "new Object()"]),
    ("java.lang.Comparable", &["#0#", "#Integer#"]),
    ("java.lang.Number", &["#Integer#", "#Long#", "#Double#"]),
    ("java.lang.CharSequence", &["#String#", "#StringBuilder#"]),
    ("java.io.Serializable", &["#Integer#", "#String#"]),
    ("java.lang.Cloneable", &["#int[]#"]),
    ("java.lang.Enum", &["#0#"]),
    ("java.lang.StringBuilder", &["new StringBuilder(#String#)"]),
    ("java.lang.StringBuffer", &["new StringBuffer(#String#)"]),
    ("java.lang.Appendable", &["#StringBuilder#", "#java.io.StringWriter#"]),
    ("java.lang.Readable", &["#java.io.Reader#"]),
    ("java.lang.Throwable java.lang.Exception", &["#RuntimeException#", "new java.io.IOException(#String#)"]),
    (
        "java.lang.RuntimeException",
        &["new RuntimeException()", "new IllegalStateException(#String#)", "new RuntimeException(#Throwable#)"],
    ),
    ("java.lang.Thread", &["Thread.currentThread()"]),
    ("java.lang.ClassLoader", &["ClassLoader.getSystemClassLoader()"]),
    ("java.lang.reflect.Type java.lang.reflect.AnnotatedElement", &["#Class#"]),
    ("java.lang.reflect.Field", &["Integer.class.getField(\"MAX_VALUE\")"]),
    (
        "java.lang.reflect.Method java.lang.reflect.Member java.lang.reflect.Executable \
         java.lang.reflect.AccessibleObject",
        &["Object.class.getMethod(\"equals\", Object.class)"],
    ),
    ("java.lang.reflect.Constructor", &["Object.class.getConstructor()"]),
    ("java.lang.Iterable java.util.Collection", &["#java.util.List<>#", "#java.util.Set<>#"]),
    ("java.util.List java.util.AbstractList java.util.SequencedCollection", &["#java.util.ArrayList<>#"]),
    ("java.util.ArrayList", &["new java.util.ArrayList(#0...#)"]),
    ("java.util.LinkedList", &["new java.util.LinkedList(#0...#)"]),
    ("java.util.Vector", &["new java.util.Vector(#0...#)"]),
    ("java.util.Queue java.util.Deque java.util.ArrayDeque", &["new java.util.ArrayDeque(#0...#)"]),
    (
        "java.util.concurrent.BlockingQueue java.util.concurrent.BlockingDeque",
        &["new java.util.concurrent.LinkedBlockingDeque(#0...#)"],
    ),
    ("java.util.Set java.util.HashSet java.util.LinkedHashSet", &["new java.util.LinkedHashSet(#0...#)"]),
    ("java.util.Iterator", &["#java.util.List<>#.iterator()"]),
    ("java.util.ListIterator", &["#java.util.List<>#.listIterator()"]),
    ("java.util.Spliterator", &["#java.util.List<>#.spliterator()"]),
    ("java.util.Enumeration", &["java.util.Collections.enumeration(#0...#)"]),
    ("java.util.stream.Stream java.util.stream.BaseStream", &["#java.util.List<>#.stream()"]),
    ("java.util.stream.IntStream", &["java.util.stream.IntStream.of(#int[]#)"]),
    ("java.util.stream.LongStream", &["java.util.stream.LongStream.of(#long[]#)"]),
    ("java.util.stream.DoubleStream", &["java.util.stream.DoubleStream.of(#double[]#)"]),
    ("java.util.Map$Entry", &["new java.util.AbstractMap.SimpleEntry(#0#, #1#)"]),
    ("java.util.Properties", &["new java.util.Properties()"]),
    ("java.util.BitSet", &["new java.util.BitSet()", "java.util.BitSet.valueOf(new long[] {#long#})"]),
    ("java.util.Optional", &["java.util.Optional.empty()", "java.util.Optional.of(#0#)"]),
    ("java.util.OptionalInt", &["java.util.OptionalInt.empty()", "java.util.OptionalInt.of(#int#)"]),
    ("java.util.OptionalLong", &["java.util.OptionalLong.empty()", "java.util.OptionalLong.of(#long#)"]),
    ("java.util.OptionalDouble", &["java.util.OptionalDouble.empty()", "java.util.OptionalDouble.of(#double#)"]),
    ("java.util.Comparator", &[ORDER_OF_FIRST_SIGHT]),
    (
        "java.util.Locale",
        &["java.util.Locale.US", "java.util.Locale.ROOT", "java.util.Locale.GERMANY", "new java.util.Locale(\"tr\")"],
    ),
    ("java.util.TimeZone", &["java.util.TimeZone.getTimeZone(\"UTC\")", "new java.util.SimpleTimeZone(#int#, \"Z\")"]),
    ("java.util.Calendar java.util.GregorianCalendar", &["new java.util.GregorianCalendar(2000, #byte#, #byte#)"]),
    ("java.util.Date", &["new java.util.Date(#long#)"]),
    ("java.util.UUID", &["new java.util.UUID(#long#, #long#)"]),
    ("java.util.Scanner", &["new java.util.Scanner(#String#)"]),
    ("java.util.random.RandomGenerator", &["#java.util.Random#"]),
    (
        "java.util.regex.Pattern",
        &[
            "java.util.regex.Pattern.compile(\",\")",
            "java.util.regex.Pattern.compile(\"(a)?.*\")",
            "java.util.regex.Pattern.compile(\"\")",
        ],
    ),
    ("java.util.regex.Matcher", &["#java.util.regex.Pattern#.matcher(#String#)"]),
    ("java.util.concurrent.Executor", &["(java.util.concurrent.Executor) Runnable::run"]),
    (
        "java.util.concurrent.Future java.util.concurrent.CompletionStage java.util.concurrent.CompletableFuture",
        &["java.util.concurrent.CompletableFuture.completedFuture(#0#)"],
    ),
    ("java.util.concurrent.locks.Lock", &["new java.util.concurrent.locks.ReentrantLock()"]),
    ("java.security.MessageDigest", &["java.security.MessageDigest.getInstance(\"SHA-256\")"]),
    (
        "java.math.BigInteger",
        &["java.math.BigInteger.valueOf(#long#)", "java.math.BigInteger.valueOf(#long#).shiftLeft(64)"],
    ),
    ("java.math.BigDecimal", &["java.math.BigDecimal.valueOf(#long#)", "java.math.BigDecimal.valueOf(#long#, #byte#)"]),
    ("java.math.MathContext", &["java.math.MathContext.DECIMAL64", "java.math.MathContext.UNLIMITED"]),
    ("java.time.LocalDate java.time.chrono.ChronoLocalDate", &["java.time.LocalDate.of(#int#, #int#, #int#)"]),
    ("java.time.LocalTime", &["java.time.LocalTime.of(#int#, #int#, #int#, #int#)"]),
    ("java.time.LocalDateTime", &["java.time.LocalDateTime.of(#java.time.LocalDate#, #java.time.LocalTime#)"]),
    ("java.time.OffsetDateTime", &["java.time.OffsetDateTime.of(#java.time.LocalDateTime#, #java.time.ZoneOffset#)"]),
    ("java.time.ZonedDateTime", &["java.time.ZonedDateTime.of(#java.time.LocalDateTime#, #java.time.ZoneId#)"]),
    ("java.time.YearMonth", &["java.time.YearMonth.of(#int#, #int#)"]),
    ("java.time.MonthDay", &["java.time.MonthDay.of(#int#, #int#)"]),
    ("java.time.Year", &["java.time.Year.of(#int#)"]),
    ("java.time.Period", &["java.time.Period.of(#int#, #int#, #int#)"]),
    (
        "java.time.Instant",
        &["java.time.Instant.ofEpochSecond(#long#)", "java.time.Instant.ofEpochSecond(#long#, #int#)"],
    ),
    ("java.time.Duration", &["java.time.Duration.ofSeconds(#long#)", "java.time.Duration.ofSeconds(#long#, #int#)"]),
    ("java.time.ZoneOffset", &["java.time.ZoneOffset.UTC", "java.time.ZoneOffset.ofHours(#int#)"]),
    ("java.time.ZoneId", &["#java.time.ZoneOffset#", "java.time.ZoneId.of(\"Europe/Berlin\")"]),
    ("java.time.Clock java.time.InstantSource", &["java.time.Clock.fixed(#java.time.Instant#, #java.time.ZoneId#)"]),
    (
        "java.time.temporal.Temporal java.time.temporal.TemporalAccessor",
        &["#java.time.LocalDate#", "#java.time.Instant#"],
    ),
    ("java.time.temporal.TemporalAmount", &["#java.time.Duration#", "#java.time.Period#"]),
    ("java.time.temporal.TemporalUnit", &["#java.time.temporal.ChronoUnit#"]),
    ("java.time.temporal.TemporalField", &["#java.time.temporal.ChronoField#"]),
    ("java.text.ParsePosition", &["new java.text.ParsePosition(#char#)"]),
    (
        "java.nio.charset.Charset",
        &[
            "java.nio.charset.StandardCharsets.UTF_8",
            "java.nio.charset.StandardCharsets.ISO_8859_1",
            "java.nio.charset.StandardCharsets.UTF_16",
        ],
    ),
    ("java.nio.ByteBuffer java.nio.Buffer", &["java.nio.ByteBuffer.wrap(#byte[]#)"]),
    ("java.nio.CharBuffer", &["java.nio.CharBuffer.wrap(#char[]#)"]),
    ("java.net.URI", &["java.net.URI.create(\"https://example.org/a?b\")", "java.net.URI.create(\"a\")"]),
    ("java.io.File", &["new java.io.File(#String#)"]),
    (
        "java.io.InputStream java.io.ByteArrayInputStream",
        &[
            "new java.io.ByteArrayInputStream(#byte[]#)",
            "new java.io.ByteArrayInputStream(#String#.getBytes(java.nio.charset.StandardCharsets.UTF_8))",
        ],
    ),
    ("java.io.DataInput java.io.DataInputStream", &["new java.io.DataInputStream(#java.io.InputStream#)"]),
    ("java.io.OutputStream java.io.ByteArrayOutputStream", &["new java.io.ByteArrayOutputStream()"]),
    ("java.io.DataOutput java.io.DataOutputStream", &["new java.io.DataOutputStream(#java.io.OutputStream#)"]),
    ("java.io.PrintStream", &["new java.io.PrintStream(#java.io.OutputStream#)"]),
    ("java.io.Reader java.io.StringReader", &["new java.io.StringReader(#String#)"]),
    ("java.io.BufferedReader", &["new java.io.BufferedReader(#java.io.Reader#)"]),
    ("java.io.Writer java.io.StringWriter", &["new java.io.StringWriter()"]),
    ("java.io.PrintWriter", &["new java.io.PrintWriter(#java.io.Writer#)"]),
];

/// A lawful order on any objects. Its results may be other than -1, 0 and 1, and are all zero if the factor is.
const ORDER_OF_FIRST_SIGHT: &str = "new java.util.Comparator() { final java.util.List seen = new java.util.ArrayList(); \
    int rank(Object one) { if (!seen.contains(one)) seen.add(one); return seen.indexOf(one); } \
    public int compare(Object one, Object other) { return (rank(other) - rank(one)) * #byte#; } }";

/// Ways that need the first type argument to be comparable. They come before the others.
const ORDERED_WAYS: &[(&str, &[&str])] = &[
    ("java.util.Comparator", &["java.util.Comparator.naturalOrder()", "java.util.Comparator.reverseOrder()"]),
    ("java.util.SortedSet java.util.NavigableSet java.util.TreeSet", &["new java.util.TreeSet(#0...#)"]),
    ("java.util.PriorityQueue", &["new java.util.PriorityQueue(#0...#)"]),
];

/// The class of map that stands for each.
const MAPS: &[(&str, &[&str])] = &[
    ("java.util.Map java.util.HashMap java.util.LinkedHashMap java.util.AbstractMap", &["java.util.LinkedHashMap"]),
    ("java.util.SortedMap java.util.NavigableMap java.util.TreeMap", &["java.util.TreeMap"]),
    ("java.util.Dictionary java.util.Hashtable", &["java.util.Hashtable"]),
    (
        "java.util.concurrent.ConcurrentMap java.util.concurrent.ConcurrentHashMap",
        &["java.util.concurrent.ConcurrentHashMap"],
    ),
];

/// The steps of a class, and of all below it.
const STEPS: &[(&str, &[&str])] = &[
    ("java.util.Collection", &["#@#.clear();", "#@#.add(#0#);"]),
    ("java.util.List", &["#@#.set(#int#, #0#);", "#@#.remove(#int#);"]),
    ("java.util.Map", &["#@#.clear();", "#@#.put(#0#, #1#);", "#@#.remove(#0#);"]),
    ("java.util.Iterator", &["{ #@#.next(); #@#.remove(); }"]),
    ("java.util.BitSet", &["#@#.clear();", "#@#.set(#char#);"]),
    ("java.util.Date", &["#@#.setTime(#long#);"]),
    ("java.lang.StringBuilder", &["#@#.setLength(0);", "#@#.append(#String#);"]),
    ("java.lang.StringBuffer", &["#@#.setLength(0);", "#@#.append(#String#);"]),
    ("java.util.concurrent.atomic.AtomicBoolean", &["#@#.set(#boolean#);"]),
    ("java.util.concurrent.atomic.AtomicInteger", &["#@#.set(#int#);"]),
    ("java.util.concurrent.atomic.AtomicLong", &["#@#.set(#long#);"]),
    ("java.util.concurrent.atomic.AtomicReference", &["#@#.set(#0#);"]),
];

/// The classes whose ways make every value that there is, if their operands do.
const COMPLETE: &str = "java.util.Optional java.util.OptionalInt java.util.OptionalLong java.util.OptionalDouble \
    java.util.UUID java.time.LocalDate java.time.LocalTime java.time.LocalDateTime java.time.YearMonth \
    java.time.MonthDay java.time.Year java.time.Period java.time.Instant java.time.Duration";

/// What a `Class<?>` may be.
const ANY_CLASSES: [&str; 7] = ["String", "int", "int[]", "Object", "java.util.List", "java.time.DayOfWeek", "void"];

fn lists(names: &str, class: &Class) -> bool {
    names.split(' ').any(|name| name == class.binary_name())
}

fn row(table: &[(&str, &'static [&'static str])], class: &Class) -> &'static [&'static str] {
    table.iter().find(|row| lists(row.0, class)).map_or(&[], |row| row.1)
}

pub fn is_complete(class: &Class) -> bool {
    lists(COMPLETE, class)
}

/// Whether the JDK's own implementations stand for a class. Its contract is then theirs to keep.
pub fn has_ways(class: &Class) -> bool {
    class.name == "java/lang/Class" || [WAYS, ORDERED_WAYS, MAPS].iter().any(|table| !row(table, class).is_empty())
}

impl Planner<'_> {
    pub(super) fn library_ways(&mut self, maker: MakerId) -> Vec<Way> {
        let (class, ty) = (self.draft(maker).class, self.draft(maker).ty.clone());
        let first = ty.arguments().first().and_then(|first| self.program.erasure(first));
        if class.name == "java/lang/Class" {
            let only =
                first.filter(|&it| self.program.class(it).superclass.is_some()).and_then(|it| self.api.spell(it));
            let names = only.map_or_else(|| ANY_CLASSES.map(String::from).into(), |only| vec![only]);
            return names
                .iter()
                .map(|name| Way::Expression(Template::new(format!("{name}.class"), Vec::new())))
                .collect();
        }
        let is_ordered = first.is_some_and(|first| self.api.is_a(first, "java/lang/Comparable"));
        if let ([map], [key, value]) = (row(MAPS, class), ty.arguments()) {
            let entry = self.want(key, Purpose::Value).zip(self.want(value, Purpose::Value));
            let entry = entry.filter(|_| is_ordered || !self.api.is_a(class.id, "java/util/SortedMap"));
            return vec![Way::Entries((*map).into(), entry.map(Into::into))];
        }
        let rows = row(ORDERED_WAYS, class).iter().filter(|_| is_ordered).chain(row(WAYS, class));
        rows.filter_map(|text| self.library_expression(maker, &ty, text)).map(Way::Expression).collect()
    }

    fn library_expression(&mut self, maker: MakerId, ty: &Type, text: &str) -> Option<Template> {
        let template = self.library_template(maker, ty, text)?;
        if let Some(same) = template.as_same() {
            self.program.is_subtype(self.draft(same).class.id, self.draft(maker).class.id).then_some(())?;
        }
        let name = &self.plan[maker].name;
        let constructed = text.strip_prefix("new ").and_then(|rest| rest.split_once('(')).map(|it| it.0);
        let own = (text.starts_with(&format!("{name}.")) && ty.arguments().is_empty()).then_some(name.as_str());
        let throws = Vec::from_iter(text.contains(".get").then(|| "Exception".into()));
        Some(Template { result: constructed.or(own).map(String::from), throws, ..template })
    }

    pub(super) fn library_steps(&mut self, maker: MakerId) -> Vec<Template> {
        let ty = self.draft(maker).ty.clone();
        if let Type::Array(element) = &ty {
            return Vec::from_iter(self.want(element, Purpose::Value).and_then(|element| {
                let index = self.want(&self.named_type("int")?, Purpose::Value)?;
                Some(Template::new("#[#] = #;", vec![self.changed(maker), Operand::of(index), Operand::of(element)]))
            }));
        }
        let mut steps = Vec::new();
        for (name, texts) in STEPS {
            let parent = self.api.class(&name.replace('.', "/"));
            if let Some(above) = parent.and_then(|parent| self.program.as_supertype(&ty, parent.id)) {
                steps.extend(texts.iter().filter_map(|text| self.library_template(maker, &above, text)));
            }
        }
        steps
    }

    pub(super) fn library_template(&mut self, maker: MakerId, ty: &Type, text: &str) -> Option<Template> {
        let pieces: Vec<_> = text.split('#').collect();
        let operands = pieces.iter().skip(1).step_by(2).map(|operand| match (*operand, operand.strip_suffix("...")) {
            ("@", _) => Some(self.changed(maker)),
            (_, Some(element)) => self.want(&self.library_type(element, ty)?, Purpose::Elements).map(Operand::of),
            _ => self.want(&self.library_type(operand, ty)?, Purpose::Value).map(Operand::of),
        });
        let operands = operands.collect::<Option<_>>()?;
        Some(Template::new(pieces.into_iter().step_by(2).collect::<Vec<_>>().join("#"), operands))
    }

    fn library_type(&self, text: &str, whole: &Type) -> Option<Type> {
        if let Some(element) = text.strip_suffix("[]") {
            return Some(Type::Array(self.library_type(element, whole)?.into()));
        }
        if let Some(class) = text.strip_suffix("<>") {
            let class = self.program.erasure(&self.library_type(class, whole)?)?;
            return Some(Type::Class(class, whole.arguments().iter().take(1).cloned().collect()));
        }
        match text.parse::<usize>() {
            Ok(index) => whole.arguments().get(index).cloned(),
            Err(_) if text.starts_with(char::is_uppercase) => self.named_type(&format!("java/lang/{text}")),
            Err(_) => self.named_type(&text.replace('.', "/")),
        }
    }
}
