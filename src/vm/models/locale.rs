//! Locales, charsets and time zones: the defaults of the replay, and the JDK's own service providers.

use super::Model::{Java, Rust};
use super::{Model, Reply, Row};
use crate::job::Assumption;

pub const MODELS: &[Row] = &[
    ("java/util/Locale.getDefault", DEFAULTS),
    ("java/util/TimeZone.getDefaultRef", DEFAULTS),
    ("java/nio/charset/Charset.defaultCharset", DEFAULTS),
    ("java/lang/System.lineSeparator", DEFAULTS),
    (
        "java/text/DecimalFormatSymbols.getInstance(Ljava/util/Locale;)Ljava/text/DecimalFormatSymbols;",
        Java("Numerals.of"),
    ),
    ("java/text/DecimalFormatSymbols.initialize", Java("Numerals.initialise")),
    ("java/util/ServiceLoader.load(Ljava/lang/Class;)Ljava/util/ServiceLoader;", Java("Services.load")),
    (
        "java/util/ServiceLoader.load(Ljava/lang/Class;Ljava/lang/ClassLoader;)Ljava/util/ServiceLoader;",
        Java("Services.load"),
    ),
    ("java/util/ServiceLoader.loadInstalled", Java("Services.loadInstalled")),
    ("java/util/ServiceLoader.iterator", Java("Services.iterator")),
    ("java/util/ServiceLoader$ModuleServicesLookupIterator.<init>", super::NOTHING),
    ("java/util/ServiceLoader$ModuleServicesLookupIterator.hasNext", super::FALSE),
    ("java/lang/Module.canUse", super::TRUE),
    ("jdk/internal/loader/ClassLoaders.<clinit>", super::system::SKIPPED),
    ("jdk/internal/loader/ClassLoaders.platformClassLoader", Java("Loaders.platform")),
    ("java/time/zone/TzdbZoneRulesProvider.<init>", Java("Services.readZoneRules")),
    ("sun/util/calendar/ZoneInfoFile$1.run", Java("Services.readZoneInfo")),
    ("sun/util/calendar/ZoneInfoFile.loadTZDB", Java("Services.readZoneInfo")),
];

const DEFAULTS: Model = Rust(|vm, _| {
    vm.rely_on(Assumption::DefaultLocale);
    Ok(Reply::Bytecode)
});
