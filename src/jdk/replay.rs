//! Runs a program on a real JVM, on the inputs that the interpreter found.
//!
//! Starting a JVM costs more than most jobs, so one is kept ready, and serves again while every class it has loaded
//! is self-contained. A used JVM may confirm a violation but never refutes one: a run that ends any other way there
//! is repeated on a new JVM.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use parking_lot::Mutex;

use super::Jdk;
use super::child::{FAILURE, FIND_CLASS, FIND_RESOURCES, Jvm, Launch, Link, Message, OUT_OF_MEMORY, SUCCESS};
use super::classes::Classes;
use super::instrument::instrument;
use super::isolation::is_self_contained;
use super::sandbox::Sandbox;
use super::scratch::Scratch;
use crate::job::{Classpath, Deadline, InputSource, InputValue, Location, Property, SettingKind, Witness};
use crate::program::ClassFile;

const UNFORCED: u8 = b'U';
const MAX_IDLE: usize = 2;
/// Bounds what the JDK's own caches and the class metadata can grow to.
const MAX_RUNS: u32 = 1000;
const MAX_FRAMES: u32 = 1024;
const MAX_CHARS: usize = 4096;
const LAUNCH: Launch = Launch {
    main_class: "cupper.host.ReplayHost",
    // The JVM reads its boot path natively, which saves about a quarter of its start.
    path_option: "-Xbootclasspath/a:",
    // From JDK 18 on, reflection would otherwise boot `java.lang.invoke` to call the entry.
    // Pools are as large as the interpreter's.
    flags: &["-Djdk.reflect.useNativeAccessorOnly=true", "--enable-preview", "-XX:ActiveProcessorCount=2"],
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confinement {
    /// A server: no replay unless it can be confined.
    Required,
    /// The user's own code: confined where possible.
    Preferred,
}

pub struct Replay<'a> {
    pub classpath: &'a Classpath,
    /// The binary name of the entry's class.
    pub class: &'a str,
    /// A static method without parameters, a `main`, or the name and descriptor of a test.
    pub method: &'a str,
    /// For a test, the method of `cupper.Tests` that runs it.
    pub runner: Option<&'a str>,
    pub property: Property,
    /// Each source of inputs has its own queue, and yields zeros once that is empty.
    pub witness: &'a Witness,
    /// For a run that should never end: a place in the method that it should still be in after a while.
    pub awaited: Option<&'a Location>,
}

#[derive(Debug, PartialEq)]
pub enum Replayed {
    /// The property was broken by this throwable. The stack is where an `AssertionError` was thrown, or where any
    /// other throwable was made.
    Failed { exception: String, message: Option<String>, stack: Vec<Location> },
    /// The run ended without breaking the property, or not at all.
    Diverged(Divergence),
    /// It would not be confined well enough.
    Unavailable,
}

/// Each says how the run ended.
#[derive(Debug, PartialEq, strum::Display)]
pub enum Divergence {
    #[strum(to_string = "{0}")]
    OutOfMemory(String),
    /// The JVM did not keep to the schedule.
    #[strum(to_string = "{0}")]
    Unforced(String),
    #[strum(to_string = "{0}")]
    Other(String),
}

impl Replayed {
    fn diverged(how: String) -> Self {
        Self::Diverged(Divergence::Other(how))
    }
}

struct Host {
    jvm: Jvm,
    runs: u32,
    may_serve_again: bool,
}

pub struct Replayer {
    pub(super) jdk: Arc<Jdk>,
    confinement: Confinement,
    sandbox: Option<Sandbox>,
    idle: Mutex<Vec<Host>>,
}

impl Replayer {
    /// Starts a JVM, without waiting for it.
    pub fn new(jdk: Arc<Jdk>, confinement: Confinement) -> Self {
        let replayer = Self {
            sandbox: Sandbox::new(&jdk).or_else(Sandbox::without_landlock),
            jdk,
            confinement,
            idle: Mutex::default(),
        };
        if replayer.is_available() {
            replayer.keep_one_ready();
        } else {
            tracing::warn!("this kernel has no Landlock, so violations are checked by the interpreter only");
        }
        replayer
    }

    pub(super) fn is_available(&self) -> bool {
        self.sandbox.as_ref().is_some_and(Sandbox::limits_reading) || self.confinement == Confinement::Preferred
    }

    pub fn replay(&self, replay: &Replay, deadline: &Deadline) -> Replayed {
        if !self.is_available() {
            return Replayed::Unavailable;
        }
        let classes = match Classes::new(replay.classpath, &self.jdk) {
            Ok(classes) => classes,
            Err(error) => return Replayed::diverged(error.to_string()),
        };
        if replay.witness.uses_files {
            return self.run_in_scratch(replay, &classes, deadline).unwrap_or(Replayed::Unavailable);
        }
        let mut host = self.take(|host| host.runs == 0 || replay.witness.schedule.is_none());
        loop {
            let used = host.as_ref().is_ok_and(|host| host.runs > 0);
            let replayed = match host {
                Ok(host) => self.run(host, replay, &classes, deadline),
                Err(error) => Replayed::diverged(format!("cannot start {}: {error}", self.jdk.java().display())),
            };
            if !used || matches!(replayed, Replayed::Failed { .. }) || deadline.passed() {
                self.keep_one_ready();
                return replayed;
            }
            host = self.take(|host| host.runs == 0);
        }
    }

    /// Nothing limits how much a run stores there, so a server makes none.
    fn run_in_scratch(&self, replay: &Replay, classes: &Classes, deadline: &Deadline) -> Option<Replayed> {
        (self.confinement == Confinement::Preferred).then_some(())?;
        let scratch = Scratch::holding(&replay.witness.settings)?;
        let sandbox = Sandbox::with_scratch(&self.jdk, scratch.root())?;
        let jvm = Jvm::start(&self.jdk, &LAUNCH, Some(&sandbox), Some(&scratch)).ok()?;
        Some(self.run(Host { jvm, runs: 0, may_serve_again: false }, replay, classes, deadline))
    }

    fn run(&self, mut host: Host, replay: &Replay, classes: &Classes, deadline: &Deadline) -> Replayed {
        let mut run = Run { replay, classes, shared: host.runs > 0, reusable: host.may_serve_again };
        match run.converse(&mut host.jvm.link(deadline)) {
            Ok(replayed) => {
                host.runs += 1;
                let mut idle = self.idle.lock();
                if run.reusable && host.runs < MAX_RUNS && idle.len() < MAX_IDLE {
                    idle.push(host);
                }
                replayed
            }
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                Replayed::diverged("the run did not end in time".into())
            }
            Err(_) => Replayed::diverged(format!("the JVM stopped with {}", host.jvm.post_mortem())),
        }
    }

    fn take(&self, suits: impl Fn(&Host) -> bool) -> io::Result<Host> {
        let mut idle = self.idle.lock();
        idle.retain_mut(|host| host.jvm.is_alive());
        let host = idle.iter().rposition(suits).map(|position| idle.remove(position));
        drop(idle);
        host.map_or_else(|| self.start(), Ok)
    }

    fn start(&self) -> io::Result<Host> {
        Ok(Host { jvm: Jvm::start(&self.jdk, &LAUNCH, self.sandbox.as_ref(), None)?, runs: 0, may_serve_again: true })
    }

    /// Another program of `java/host/`, confined as a replay is.
    pub(super) fn launch(&self, launch: &Launch) -> io::Result<Jvm> {
        Jvm::start(&self.jdk, launch, self.sandbox.as_ref(), None)
    }

    fn keep_one_ready(&self) {
        let mut idle = self.idle.lock();
        if idle.is_empty() {
            idle.extend(self.start().ok());
        }
    }
}

struct Run<'a> {
    replay: &'a Replay<'a>,
    classes: &'a Classes,
    /// Whether another job has run in this JVM.
    shared: bool,
    reusable: bool,
}

impl Run<'_> {
    fn converse(&mut self, link: &mut Link) -> io::Result<Replayed> {
        self.reusable &= self.replay.witness.settings.is_empty() && self.replay.witness.schedule.is_none();
        link.send(&request(self.replay))?;
        let replayed = loop {
            match link.byte()? {
                FIND_CLASS => {
                    let bytes = self.load(&link.text()?);
                    if self.shared && !self.reusable {
                        return Ok(Replayed::diverged("the program needs a JVM of its own".into()));
                    }
                    link.send(Message::default().field(bytes))?;
                }
                FIND_RESOURCES => {
                    let (found, mut answer) = (self.classes.resources(&link.text()?), Message::default());
                    found.iter().fold(answer.count(found.len()), |answer, file| answer.field(&file.bytes));
                    link.send(&answer)?;
                }
                SUCCESS => break read_failure(link)?,
                OUT_OF_MEMORY => break Replayed::Diverged(Divergence::OutOfMemory(link.text()?)),
                UNFORCED => break Replayed::Diverged(Divergence::Unforced(link.text()?)),
                FAILURE => break Replayed::diverged(link.text()?),
                _ => return Err(ErrorKind::InvalidData.into()),
            }
        };
        self.reusable &= link.byte()? != 0;
        Ok(replayed)
    }

    /// Empty if there is no such class. One that cannot be instrumented runs as it is, or is refused by the JVM.
    fn load(&mut self, name: &str) -> Vec<u8> {
        let bytes = self.classes.find(name);
        let Ok((file, class)) = ClassFile::parse(bytes[..].into()) else {
            self.reusable &= bytes.is_empty();
            return bytes;
        };
        self.reusable &= is_self_contained(&file, &class);
        instrument(&file, &class, self.replay.property).unwrap_or(bytes)
    }
}

fn request(replay: &Replay) -> Message {
    let mut message = Message::default();
    message.field(replay.class).field(replay.method).field(replay.runner.unwrap_or_default());
    message.raw(&[u8::from(replay.property == Property::ValidAssert), u8::from(replay.witness.shuts_down)]);
    message.raw(&[u8::from(replay.property == Property::NoRuntimeException)]);
    message.field(replay.awaited.map(|at| format!("{}.{}", at.class, at.method)).unwrap_or_default());
    let gates = replay.witness.schedule.as_ref().map_or(&[][..], |schedule| &schedule.gates);
    gates.iter().fold(message.count(gates.len()), |message, line| message.field(line));
    for source in [InputSource::Nondet, InputSource::Clock, InputSource::Random] {
        let inputs = || replay.witness.inputs.iter().filter(|input| input.source == source);
        message.count(inputs().count());
        inputs().for_each(|input| write_value(&mut message, &input.value));
    }
    for kind in [SettingKind::Environment, SettingKind::SystemProperty] {
        let settings = replay.witness.settings.iter().filter(|setting| setting.kind == kind);
        let pairs =
            settings.filter_map(|setting| Some([setting.name.encode_utf16().collect(), setting.value.clone()?]));
        let texts: Vec<Vec<u16>> = pairs.flatten().collect();
        message.count(texts.len());
        texts.into_iter().for_each(|text| write_value(&mut message, &InputValue::String(text)));
    }
    message
}

fn write_value(message: &mut Message, value: &InputValue) {
    let (tag, bits): (u8, i64) = match *value {
        InputValue::Boolean(value) => (b'Z', value.into()),
        InputValue::Byte(value) => (b'B', value.into()),
        InputValue::Char(value) => (b'C', value.into()),
        InputValue::Short(value) => (b'S', value.into()),
        InputValue::Int(value) => (b'I', value.into()),
        InputValue::Long(value) => (b'J', value),
        InputValue::Float(value) => (b'F', value.to_bits().into()),
        InputValue::Double(value) => (b'D', value.to_bits() as i64),
        InputValue::String(ref units) => {
            units.iter().fold(message.raw(b"T").count(units.len()), |message, unit| message.raw(&unit.to_be_bytes()));
            return;
        }
    };
    message.raw(&[tag]).raw(&bits.to_be_bytes());
}

fn read_failure(link: &mut Link) -> io::Result<Replayed> {
    let name = |link: &mut Link| link.text().map(|name| name.chars().take(MAX_CHARS).collect());
    let exception = name(link)?;
    let message = if link.byte()? == 0 { None } else { Some(name(link)?) };
    let frames = link.number(MAX_FRAMES)?;
    let frame =
        |_| Ok(Location { class: name(link)?, method: name(link)?, file: name(link)?, line: link.number(u32::MAX)? });
    Ok(Replayed::Failed { exception, message, stack: (0..frames).map(frame).collect::<io::Result<_>>()? })
}
