//! The closed list of what a safe verdict may rest on. Each is about the callers or the JVM, and none about how far
//! Cupper looked. `docs/library.md` says when each is used.

use std::collections::BTreeSet;
use std::fmt;

pub type Assumptions = BTreeSet<Assumption>;

/// A Java model names one that has no fields by its variant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString)]
pub enum Assumption {
    NonNullParameters,
    #[strum(disabled)]
    Intended {
        /// The binary name of its class.
        exception: String,
        /// The file and line in the program.
        place: Option<(String, u32)>,
    },
    /// Holds the name of the method.
    #[strum(disabled)]
    Stubbed(String),
    WellBehavedImplementations,
    NoOtherSubclasses,
    InheritedMethodsKept,
    NoSerialConstructors,
    ClassesPresent,
    UnlimitedMemory,
    NoCollection,
    ExceptionsKeepMessages,
    FixedIdentityHashes,
    FixedImmutableOrder,
    FixedMemberOrder,
    FixedCentury,
    DefaultLocale,
    DefaultProperties,
    NoServiceProviders,
    EmptyStandardInput,
    PrintingSucceeds,
    NoModelFrames,
    ThreadIdsFromOne,
    LongWaitsExpireLast,
    TwoProcessors,
    NoOtherThreads,
    ShortEncodedText,
    NoReflectiveWrites,
    GenericTypes,
    SmallCollections,
    OwnClassesKeepContracts,
    ModifiableCollections,
    Injected,
    SilentLoggers,
    PlainFiles,
    FixedFolders,
    FixedCompressor,
    OwnResources,
}

impl fmt::Display for Assumption {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let text = match self {
            Self::NonNullParameters => "parameters and their elements are not null, unless annotated as nullable",
            Self::Intended { exception, place: None } => &format!("the {exception} is intended"),
            Self::Intended { exception, place: Some((file, line)) } => {
                &format!("the {exception} at {file}:{line} is intended")
            }
            Self::Stubbed(method) => &format!("{method} returns an arbitrary result and has no effects"),
            Self::WellBehavedImplementations => {
                "a client's implementations of interfaces keep their contracts, do not throw and do not call back"
            }
            Self::NoOtherSubclasses => "clients do not extend the program's concrete classes",
            Self::InheritedMethodsKept => {
                "clients do not override the implemented methods that an abstract type calls on itself"
            }
            Self::NoSerialConstructors => {
                "clients' subclasses do not use the protected constructors and setters that are there for deserialisation"
            }
            Self::ClassesPresent => {
                "the classes that generic signatures and annotations name are present and well formed"
            }
            Self::UnlimitedMemory => "neither the stack nor the heap runs out",
            Self::NoCollection => "the garbage collector clears no reference and runs no finaliser",
            Self::ExceptionsKeepMessages => "the JIT leaves the JVM's exceptions their message and stack trace",
            Self::FixedIdentityHashes => "identity hash codes are those of one fixed run",
            Self::FixedImmutableOrder => "the sets and maps of Set.of and Map.of iterate in the order of one fixed run",
            Self::FixedMemberOrder => "reflection lists methods and constructors in the order of their class file",
            Self::FixedCentury => "a SimpleDateFormat is made at the start of 2026",
            Self::DefaultLocale => "the defaults are the locale en_US, UTF-8, UTC and Unix line ends",
            Self::DefaultProperties => "no system property is set but the JVM's own, for en_US, UTF-8, UTC and Unix",
            Self::NoServiceProviders => "the program's jars give the JDK no service providers",
            Self::EmptyStandardInput => "standard input is empty",
            Self::PrintingSucceeds => "printing succeeds",
            Self::NoModelFrames => "stack traces lack the frames of the JDK methods that are modelled",
            Self::ThreadIdsFromOne => "thread ids count from one",
            Self::LongWaitsExpireLast => "a wait of a second or more expires only when no other thread can run",
            Self::TwoProcessors => "the machine has two processors",
            Self::NoOtherThreads => "the entry's thread group has only the threads that the program starts",
            Self::NoReflectiveWrites => {
                "no caller or library makes objects or sets fields by reflection or deserialisation"
            }
            Self::GenericTypes => "what callers provide has its declared generic type",
            Self::SmallCollections => "a collection holds fewer than 2^31 - 1 elements",
            Self::OwnClassesKeepContracts => {
                "an object that is known only by a type of the JDK keeps that type's contract, even if its class is the program's"
            }
            Self::ModifiableCollections => "the collections that callers provide are modifiable",
            Self::Injected => "injected fields are filled before any method is called",
            Self::SilentLoggers => "loggers do nothing but evaluate their arguments",
            Self::PlainFiles => "files are no links, can be read and written, and are changed by nobody else",
            Self::FixedFolders => "the working folder and temporary files have the names of one fixed run",
            Self::FixedCompressor => "compressed data has the bytes of one fixed version of zlib",
            Self::OwnResources => "the class path has no resources but the job's",
            Self::ShortEncodedText => "text that is encoded or decoded is shorter than 2^29",
        };
        out.write_str(text)
    }
}
