//! How a job ends.

use super::{Assumptions, Work};

/// A place in the program, as a stack trace shows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    /// The binary name, such as `com.acme.Dates$Parser`.
    pub class: String,
    pub method: String,
    /// The `SourceFile` attribute, such as `Dates.java`; empty without one.
    pub file: String,
    /// Zero without a line table.
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum InputValue {
    Boolean(bool),
    Byte(i8),
    Char(u16),
    Short(i16),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    /// UTF-16 units, which need not be well formed.
    String(Vec<u16>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InputSource {
    /// A `Verifier.nondet*` call.
    Nondet,
    /// The program's own call of `System.currentTimeMillis` or `nanoTime`: a long.
    Clock,
    /// The program's own call on an unseeded random source, such as `Math.random()`: the call's result.
    Random,
    /// Three in a row make a [`Setting`]: its name, whether it exists, and its value.
    Setting(SettingKind, SettingPart),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray)]
pub enum SettingKind {
    Environment,
    SystemProperty,
    File,
    Folder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SettingPart {
    /// Chosen by the program, and logged only for the witness.
    Name,
    Value,
}

/// Something that a run found in the outside world.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub kind: SettingKind,
    /// A path is relative if it lies in the working folder.
    pub name: String,
    /// `None` if there is no such thing. A file has one byte in each unit.
    pub value: Option<Vec<u16>>,
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// The variable or field that receives the value, or else the call that made it.
    pub name: String,
    pub value: InputValue,
    pub source: InputSource,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confirmation {
    Jvm,
    Interpreter,
    /// The interpreter has run it exactly, on a schedule that could not be forced on the JVM.
    Unforced,
}

/// A parameter of the entry method; the receiver is called `this`.
#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: String,
    /// A Java expression that builds the value.
    pub java: String,
}

/// One run of the entry method.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Witness {
    /// In the order the program reads them.
    pub inputs: Vec<Input>,
    pub arguments: Vec<Argument>,
    /// A Java statement, without its semicolon, that calls the entry with those arguments.
    pub call: String,
    /// The same as single statements: the client's earlier calls, and then that of the entry.
    pub steps: Vec<String>,
    /// How many earlier calls, elements of collections and nested values it has.
    pub extent: usize,
    pub settings: Vec<Setting>,
    /// Whether this run, or another of the job, used files.
    pub uses_files: bool,
    /// Whether the arguments of a parameterised test are none of its own rows.
    pub beyond_rows: bool,
    /// Whether the JVM shuts down after the entry, so that its hooks run.
    pub shuts_down: bool,
    pub schedule: Option<super::Schedule>,
}

impl Witness {
    /// Gathers the settings among a run's inputs.
    pub fn of(all: Vec<Input>) -> Self {
        let (mut witness, mut all) = (Self::default(), all.into_iter());
        while let Some(input) = all.next() {
            let (InputSource::Setting(kind, _), InputValue::String(name)) = (input.source, &input.value) else {
                witness.inputs.push(input);
                continue;
            };
            let value = match (all.next().map(|it| it.value), all.next().map(|it| it.value)) {
                (Some(InputValue::Boolean(true)), Some(InputValue::String(units))) => Some(units),
                _ => None,
            };
            // A path is asked for as a file first, and as a folder if it is none.
            let name = String::from_utf16_lossy(name);
            match witness.settings.last_mut().filter(|last| kind == SettingKind::Folder && last.name == name) {
                Some(last) if value.is_some() => (last.kind, last.value) = (kind, Some(Vec::new())),
                Some(_) => {}
                None => witness.settings.push(Setting { kind, name, value, location: input.location }),
            }
        }
        witness
    }
}

/// How likely a finding is to be a bug, the likeliest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Normal,
    /// Another public method of the program refuses, on purpose, a value that the entry computed.
    Low,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// The binary name of the throwable's class, or a [`Fault`](super::Fault).
    pub exception: String,
    pub message: Option<String>,
    /// The innermost frame of the program's own code.
    pub location: Location,
    /// Innermost first, JDK frames included.
    pub stack: Vec<Location>,
    pub witness: Witness,
    pub confirmation: Confirmation,
    pub rank: Rank,
    /// What the failing run executes, in a job whose questions are recorded; see `api::Finding::code`.
    pub code: Vec<String>,
    /// Every value that the failing run reads, the driver's too.
    pub script: Vec<InputValue>,
    pub difference: Option<super::Difference>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum Reason {
    Timeout,
    Memory,
    Solver,
    ContextLoss,
    PrecisionLoss,
    Divergence,
    Bounded,
    Unsupported,
    DataRace,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unknown {
    pub reason: Reason,
    pub detail: String,
    pub location: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum ProofMethod {
    Exploration,
    StaticAnalysis,
    Induction,
    Summaries,
    ClassInvariants,
    Confinement,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Invariant {
    pub location: Location,
    /// In Java syntax.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Proof {
    pub method: ProofMethod,
    pub invariants: Vec<Invariant>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Safe(Proof),
    Violation(Vec<Finding>),
    Unknown(Unknown),
    /// The program cannot be compiled or loaded; the text names the file and the cause.
    Error(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Statistics {
    pub instructions: u64,
    pub branches: u64,
    pub paths: u64,
    /// Paths that ended in `System.exit`, `halt` or a throwable that the property ignores.
    pub abnormal_paths: u64,
    pub merges: u64,
    pub pruned: u64,
    /// States waiting to be explored.
    pub frontier: u64,
    pub queries: u64,
    pub cache_hits: u64,
    /// Queries that reached Z3.
    pub solver_calls: u64,
    pub solver_seconds: f64,
    pub work: Work,
}

impl std::ops::Add for Statistics {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            instructions: self.instructions + other.instructions,
            branches: self.branches + other.branches,
            paths: self.paths + other.paths,
            abnormal_paths: self.abnormal_paths + other.abnormal_paths,
            merges: self.merges + other.merges,
            pruned: self.pruned + other.pruned,
            frontier: self.frontier + other.frontier,
            queries: self.queries + other.queries,
            cache_hits: self.cache_hits + other.cache_hits,
            solver_calls: self.solver_calls + other.solver_calls,
            solver_seconds: self.solver_seconds + other.solver_seconds,
            work: self.work + other.work,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The entry that was verified, as `CLASS.METHOD`.
    pub entry: String,
    pub verdict: Verdict,
    pub assumptions: Assumptions,
    pub warnings: Vec<String>,
    /// Runs that break no property, if the job asked for them.
    pub examples: Vec<super::Test>,
    pub statistics: Statistics,
}

impl Outcome {
    /// Of a job that could not begin.
    pub fn bare(entry: String, verdict: Verdict) -> Self {
        let (assumptions, warnings, examples, statistics) = Default::default();
        Self { entry, verdict, assumptions, warnings, examples, statistics }
    }
}
