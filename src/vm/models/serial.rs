//! Serialisation. Its streams run as bytecode, and ask the JVM for these few things.

use super::Model::{Java, Rust};
use super::class::this;
use super::{Row, reply};

pub const MODELS: &[Row] = &[
    ("java/io/ObjectStreamClass.hasStaticInitializer", Rust(|vm, args| reply(this(vm, args)?.initialiser().is_some()))),
    ("java/io/ObjectStreamClass.getProtectionDomains", super::NULL),
    ("java/io/ObjectStreamClass$RecordSupport.<clinit>", super::system::SKIPPED),
    ("java/io/ObjectStreamClass$RecordSupport.deserializationCtr", Java("Records.reader")),
    ("jdk/internal/reflect/ReflectionFactory.generateConstructor", Java("Reflect.constructorFor")),
    ("jdk/internal/misc/VM.latestUserDefinedLoader", Java("Loaders.application")),
];
