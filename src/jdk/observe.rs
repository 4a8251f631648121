//! Runs the calls of generated tests on real JVMs, to learn what the tests can assert.
//!
//! Each call runs twice in each of two new JVMs, which differ in locale, time zone, encoding and identity hashes.
//! A fact counts only if all four runs show it.

use std::io::{self, ErrorKind};

use super::Replayer;
use super::child::{FIND_CLASS, FIND_RESOURCES, Launch, Link, Message, SUCCESS};
use super::classes::Classes;
use crate::job::{Classpath, Deadline};

/// The class that holds the calls.
pub const PROBE: &str = "CupperProbe";

const ASK_GETTERS: u8 = b'G';
const ROUNDS: usize = 2;
const MAX_FACTS: u32 = 256;
const PLAIN: Launch =
    Launch { main_class: "cupper.host.ObserveHost", path_option: "-Xbootclasspath/a:", flags: &["--enable-preview"] };
const FOREIGN: Launch = Launch {
    flags: &[
        "--enable-preview",
        "-Duser.language=tr",
        "-Duser.country=TR",
        "-Duser.timezone=Pacific/Chatham",
        "-Dfile.encoding=ISO-8859-1",
        "-XX:+UnlockExperimentalVMOptions",
        "-XX:hashCode=3",
    ],
    ..PLAIN
};

pub struct Observation {
    pub threw: bool,
    pub facts: Vec<Fact>,
}

/// In the order of `Fact.About` in `java/host`.
#[derive(Clone, Copy, PartialEq, strum::FromRepr)]
#[repr(u8)]
pub enum About {
    /// The fact's expression is the exception's class.
    Thrown,
    Message,
    Result,
    /// An object that the call was given.
    Changed,
    Unchanged,
}

#[derive(PartialEq)]
pub struct Fact {
    pub about: About,
    /// An assertion up to its last argument, such as `assertEquals(3, `.
    pub check: String,
    /// That argument, such as `result.getTotal()`.
    pub expression: String,
    /// For a test's name: what was looked at, such as `total`, or nothing for the whole object.
    pub label: String,
    pub value: String,
}

impl Fact {
    pub fn assertion(&self) -> String {
        format!("{}{});", self.check, self.expression)
    }
}

/// The methods that may be called to look at an instance of the class with this name.
type Getters<'a> = &'a dyn Fn(&str) -> Vec<String>;

impl Replayer {
    /// What each of the `count` calls in a package's [`PROBE`] does; `None` where its runs end in different ways.
    pub fn observe(
        &self,
        classpath: &Classpath,
        package: &str,
        count: usize,
        getters: Getters,
        deadline: &Deadline,
    ) -> Result<Vec<Option<Observation>>, String> {
        if !self.is_available() {
            return Err("this server cannot run a JVM confined".into());
        }
        let classes = Classes::new(classpath, &self.jdk).map_err(|error| error.to_string())?;
        let mut request = Message::default();
        request.field(format!("{package}.{PROBE}").trim_start_matches('.')).count(count);
        let mut rounds = Vec::new();
        for jvm in [PLAIN, FOREIGN].map(|launch| self.launch(&launch)) {
            let mut jvm = jvm.map_err(|error| format!("cannot start a JVM: {error}"))?;
            let mut link = jvm.link(deadline);
            match link.send(&request).and_then(|()| converse(&mut link, &classes, getters, count)) {
                Ok(seen) => rounds.extend(seen),
                Err(error) if error.kind() == ErrorKind::TimedOut => return Err("the time ran out".into()),
                Err(_) => return Err(format!("the JVM stopped with {}", jvm.post_mortem())),
            }
        }
        let agree = |one: Vec<_>, other: Vec<_>| one.into_iter().zip(other).map(common).collect();
        Ok(rounds.into_iter().reduce(agree).unwrap_or_default())
    }
}

fn common((one, other): (Option<Observation>, Option<Observation>)) -> Option<Observation> {
    let (mut one, other) = one.zip(other).filter(|(one, other)| one.threw == other.threw)?;
    one.facts.retain(|fact| other.facts.contains(fact));
    (!one.threw || one.facts.iter().any(|fact| fact.about == About::Thrown)).then_some(one)
}

fn converse(
    link: &mut Link,
    classes: &Classes,
    getters: Getters,
    count: usize,
) -> io::Result<Vec<Vec<Option<Observation>>>> {
    loop {
        let mut answer = Message::default();
        match link.byte()? {
            FIND_CLASS => _ = answer.field(classes.find(&link.text()?)),
            FIND_RESOURCES => {
                let found = classes.resources(&link.text()?);
                found.iter().fold(answer.count(found.len()), |answer, file| answer.field(&file.bytes));
            }
            ASK_GETTERS => _ = answer.field(getters(&link.text()?).join(" ")),
            SUCCESS => return (0..ROUNDS).map(|_| (0..count).map(|_| read_observation(link)).collect()).collect(),
            _ => return Err(ErrorKind::InvalidData.into()),
        }
        link.send(&answer)?;
    }
}

fn read_observation(link: &mut Link) -> io::Result<Option<Observation>> {
    if link.byte()? == 0 {
        return Ok(None);
    }
    let facts = (0..link.number(MAX_FACTS)?).map(|_| {
        let about = About::from_repr(link.byte()?).ok_or(ErrorKind::InvalidData)?;
        Ok(Fact { about, check: link.text()?, expression: link.text()?, label: link.text()?, value: link.text()? })
    });
    let facts: Vec<Fact> = facts.collect::<io::Result<_>>()?;
    Ok(Some(Observation { threw: facts.iter().any(|fact| fact.about == About::Thrown), facts }))
}
