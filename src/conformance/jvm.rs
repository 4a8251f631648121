//! The oracle: one start of javac for all the rows, and one real JVM for all the calls.

use std::path::Path;
use std::process::{Command, Stdio};

use super::Call;
use super::table::{self, Row};
use crate::jdk::Jdk;
use crate::job::{Classpath, File, InputValue};

/// The rows call it, and Cupper has it built in.
const ARBITRARY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/java/verifier/cupper/Arbitrary.java");

/// Some models stand for methods that only the JDK itself may call.
const EXPORTS: [&str; 3] = [
    "--add-exports=java.base/jdk.internal.access=ALL-UNNAMED",
    "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
    "--add-exports=java.base/jdk.internal.reflect=ALL-UNNAMED",
];

#[derive(Clone, PartialEq)]
pub enum Note {
    Number(i64),
    Text(Vec<u16>),
}

impl std::fmt::Display for Note {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Number(number) => write!(formatter, "{number}"),
            Self::Text(units) => formatter.write_str(&super::arguments::show_text(units)),
        }
    }
}

/// All that the JVM noted of one call.
pub struct Noted {
    pub notes: Vec<Note>,
    pub ending: Ending,
    /// Whether an array or a builder that it was given has changed.
    pub wrote: bool,
}

pub enum Ending {
    Null,
    /// It returned the first object that it was given.
    First,
    Other,
    /// The binary name of the class.
    Threw(String),
}

impl Noted {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let ending = match words.next()? {
            "null" => Ending::Null,
            "first" => Ending::First,
            "other" => Ending::Other,
            class => Ending::Threw(class.into()),
        };
        Some(Self { ending, wrote: words.next()? == "true", notes: words.map(note).collect() })
    }

    pub fn called_back(&self) -> bool {
        let [_, _, callbacks] = self.summary();
        callbacks > 0
    }

    /// The numbers that the notes end in: the part of the outcome that the static analysis can tell.
    pub fn summary(&self) -> [i64; 3] {
        self.notes.last_chunk().unwrap().each_ref().map(|note| match note {
            Note::Number(number) => *number,
            Note::Text(_) => panic!("the notes end in {note}"),
        })
    }
}

fn succeed(command: &mut Command) {
    let output = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).output().unwrap();
    assert!(output.status.success(), "{command:?}:\n{}", String::from_utf8_lossy(&output.stderr));
}

/// Compiles the rows into `folder`, and returns the classes that Cupper is to load.
pub fn compile(jdk: &Jdk, rows: &[Row], folder: &Path) -> Classpath {
    let files = |pattern: String| glob::glob(&pattern).unwrap().map(Result::unwrap);
    for (name, source) in table::sources(rows) {
        std::fs::write(folder.join(format!("{name}.java")), source).unwrap();
    }
    let mut javac = Command::new(jdk.home.join("bin/javac"));
    javac.args([
        "-J-XX:TieredStopAtLevel=1",
        "-J-XX:+UseSerialGC",
        "-g",
        "-nowarn",
        "-proc:none",
        "-encoding",
        "UTF-8",
    ]);
    javac.arg("-d").arg(folder).args(EXPORTS).arg(ARBITRARY);
    javac.args(files(format!("{}/*.java", table::FOLDER))).args(files(format!("{}/*.java", folder.display())));
    succeed(&mut javac);
    let classes = files(format!("{}/*.class", folder.display()));
    let classes =
        classes.map(|path| File { bytes: std::fs::read(&path).unwrap().into(), name: path.display().to_string() });
    Classpath { classes: classes.collect(), ..Classpath::default() }
}

/// The notes of each call; `None` where the JVM ran out of memory or a text was very long.
pub fn run<'a>(jdk: &Jdk, folder: &Path, calls: impl Iterator<Item = &'a Call>) -> Vec<Option<Noted>> {
    let line = |call: &Call| {
        let (class, method) = table::method_name(call.row);
        format!(
            "{class} {method}{}\n",
            call.arguments.iter().map(|value| format!(" {}", word(value))).collect::<String>()
        )
    };
    let (input, output) = (folder.join("calls"), folder.join("notes"));
    std::fs::write(&input, calls.map(line).collect::<String>()).unwrap();
    let mut java = Command::new(jdk.home.join("bin/java"));
    java.args(["-ea", "-Xmx96m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8"]);
    java.args(["-Dstdout.encoding=UTF-8", "-Duser.language=en", "-Duser.country=US", "-Duser.timezone=UTC"]);
    java.arg(format!("-Djava.io.tmpdir={}", folder.display()));
    succeed(java.args(EXPORTS).current_dir(folder).arg("-cp").arg(folder).arg("Oracle").args([&input, &output]));
    std::fs::read_to_string(output).unwrap().lines().map(Noted::parse).collect()
}

/// A number in decimal, a float as its bits, and text as `s` and four hexadecimal digits for each unit.
fn word(value: &InputValue) -> String {
    match *value {
        InputValue::Boolean(value) => u8::from(value).to_string(),
        InputValue::Byte(value) => value.to_string(),
        InputValue::Char(value) => value.to_string(),
        InputValue::Short(value) => value.to_string(),
        InputValue::Int(value) => value.to_string(),
        InputValue::Long(value) => value.to_string(),
        InputValue::Float(value) => (value.to_bits() as i32).to_string(),
        InputValue::Double(value) => (value.to_bits() as i64).to_string(),
        InputValue::String(ref units) => {
            format!("s{}", hex::encode(Vec::from_iter(units.iter().flat_map(|unit| unit.to_be_bytes()))))
        }
    }
}

fn note(word: &str) -> Note {
    match word.strip_prefix('s') {
        Some(digits) => {
            Note::Text(hex::decode(digits).unwrap().as_chunks().0.iter().copied().map(u16::from_be_bytes).collect())
        }
        None => Note::Number(word.parse().unwrap()),
    }
}
