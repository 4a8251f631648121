//! Reads the rows of `tests/conformance/*.txt`, and writes them as Java.
//!
//! ```text
//! $s.indexOf($c)                              an expression; each `$` and a letter is a generated argument
//! var b = $B; see(b.length()); => b.append(b) statements, and then an expression
//! since 21: $B.repeat($s, $n)                 only on this JDK and later ones
//! never returns: System.exit(1); => 0         each path must end or guess; the JVM does not run it
//! open world: System.getenv("NONE")           the environment, system properties and files are inputs
//! every java.util.BitSet on bits($l) with $n except stream
//!                                             a row for each public method and constructor whose parameters have
//!                                             holes, with this receiver and this hole for an `int`
//! ```
//!
//! An indented line continues the one before it. Rows can use the members of `Seen.java` and `Make.java`.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use super::arguments::{COMPOUNDS, Hole};
use crate::program::descriptor::class_name;
use crate::program::{Flags, Method, MethodId, Program};

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance");
const ROWS_PER_CLASS: usize = 200;
const IMPORTS: &str = "java.io java.lang.invoke java.lang.ref java.lang.reflect java.math java.net java.nio \
    java.nio.channels java.nio.charset java.nio.file java.nio.file.attribute java.security java.text java.time java.util java.util.concurrent java.util.concurrent.atomic \
    java.util.concurrent.locks java.util.function java.util.regex java.util.stream java.util.zip";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expectation {
    Agrees,
    NeverReturns,
}

pub struct Row {
    /// The file and line.
    place: String,
    pub text: String,
    pub expectation: Expectation,
    /// The text with a parameter's name for each hole.
    code: String,
    pub holes: Vec<Hole>,
    /// The method of which the row is just one call, if `every` made it.
    pub method: Option<MethodId>,
    pub has_open_world: bool,
}

impl std::fmt::Display for Row {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.place, self.text)
    }
}

impl Row {
    fn new(place: &str, text: String, expectation: Expectation) -> Self {
        let mut holes = Vec::new();
        Self {
            place: place.into(),
            code: fill(&text, &mut holes),
            text,
            expectation,
            holes,
            method: None,
            has_open_world: false,
        }
    }

    fn java(&self, index: usize) -> String {
        let parameter = |(index, hole): (usize, &Hole)| format!(", {} p{index}", hole.java_type());
        let parameters: String = self.holes.iter().enumerate().map(parameter).collect();
        let (statements, result) = self.code.rsplit_once(" => ").unwrap_or(("", &self.code));
        format!(
            "static void row{index}(Object[] notes, long ending, long measure, long callbacks{parameters}) {{ \
             begin(notes, ending, measure, callbacks); \
             try {{ {statements} returned({result}); }} catch (Throwable escaped) {{ threw(escaped); }} }} // {}",
            self.place
        )
    }
}

/// Replaces each hole by a parameter. A `$` before anything else stays.
fn fill(text: &str, holes: &mut Vec<Hole>) -> String {
    let mut pieces = text.split('$');
    let mut code = pieces.next().unwrap().to_owned();
    for piece in pieces {
        let mut rest = piece.chars();
        let letter = rest.next().filter(|_| !rest.as_str().starts_with(char::is_alphanumeric));
        if let Some((_, expansion)) = COMPOUNDS.iter().find(|compound| Some(compound.0) == letter) {
            code += &(fill(expansion, holes) + rest.as_str());
        } else if let Some(hole) = letter.and_then(Hole::named) {
            write!(code, "p{}{}", holes.len(), rest.as_str()).unwrap();
            holes.push(hole);
        } else {
            write!(code, "${piece}").unwrap();
        }
    }
    code
}

/// All the rows for the JDK of `program`.
pub fn read(program: &Program) -> Vec<Row> {
    let mut rows = Vec::new();
    for path in glob::glob(&format!("{FOLDER}/*.txt")).unwrap().map(Result::unwrap) {
        for (number, line) in logical_lines(&path) {
            let place = format!("{}:{number}", path.file_name().unwrap().display());
            let (oldest, line) = match line.strip_prefix("since ").and_then(|rest| rest.split_once(": ")) {
                Some((release, rest)) => (release.parse().unwrap(), rest),
                None => (0, &*line),
            };
            if program.release() < oldest {
                continue;
            }
            if let Some(text) = line.strip_prefix("never returns: ") {
                rows.push(Row::new(&place, text.into(), Expectation::NeverReturns));
            } else if let Some(text) = line.strip_prefix("open world: ") {
                rows.push(Row { has_open_world: true, ..Row::new(&place, text.into(), Expectation::Agrees) });
            } else if let Some(directive) = line.strip_prefix("every ") {
                let row = |(method, text)| Row { method: Some(method), ..Row::new(&place, text, Expectation::Agrees) };
                rows.extend(every(program, directive).map(row));
            } else {
                rows.push(Row::new(&place, line.into(), Expectation::Agrees));
            }
        }
    }
    rows
}

fn logical_lines(path: &Path) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    for (line, number) in std::fs::read_to_string(path).unwrap().lines().zip(1..) {
        match lines.last_mut() {
            _ if line.is_empty() || line.starts_with('#') => {}
            Some((_, last)) if line.starts_with(' ') => write!(last, " {}", line.trim_start()).unwrap(),
            _ => lines.push((number, line.into())),
        }
    }
    lines
}

/// The rows of `CLASS [on RECEIVER] [with HOLE] [except NAMES]`.
fn every<'a>(program: &'a Program, directive: &'a str) -> impl Iterator<Item = (MethodId, String)> + 'a {
    let (rest, excepted) = directive.split_once(" except ").unwrap_or((directive, ""));
    let (rest, int) = rest.split_once(" with ").unwrap_or((rest, "$i"));
    let (name, receiver) = rest.split_once(" on ").map_or((rest, None), |(name, receiver)| (name, Some(receiver)));
    let class = program.load(&name.replace('.', "/")).unwrap();
    let classes = program.lineage(class).filter(|class| class.name != "java/lang/Object");
    let mut overridden = BTreeSet::new();
    let methods = classes.flat_map(|class| &class.methods).filter(move |method| {
        method.flags.has(Flags::PUBLIC)
            && !method.flags.has(Flags::SYNTHETIC)
            && (method.id.class == class || method.name != "<init>")
            && !excepted.split(' ').any(|excepted| excepted == method.name)
            && overridden.insert((&method.name, method.signature().parameters))
    });
    methods.filter_map(move |method| Some((method.id, call_of(name, method, receiver, int)?)))
}

fn call_of(class: &str, method: &Method, receiver: Option<&str>, int: &str) -> Option<String> {
    let signature = method.signature();
    let arguments = signature.parameters.iter().map(|&parameter| argument_for(parameter, int));
    let (name, arguments) = (&method.name, arguments.collect::<Option<Vec<_>>>()?.join(", "));
    Some(match (method.is_static(), signature.result) {
        _ if name == "<init>" => format!("new {class}({arguments})"),
        (true, Some(_)) => format!("{class}.{name}({arguments})"),
        (true, None) => format!("{class}.{name}({arguments}); => 0"),
        (false, Some(_)) => format!("watch({}).{name}({arguments})", receiver?),
        (false, None) => format!("var self = watch({}); self.{name}({arguments}); => self", receiver?),
    })
}

fn argument_for<'a>(descriptor: &str, int: &'a str) -> Option<&'a str> {
    Some(match class_name(descriptor) {
        "boolean" => "$z",
        "byte" => "$b",
        "char" => "$c",
        "short" => "$h",
        "int" => int,
        "long" => "$l",
        "float" => "$f",
        "double" => "$d",
        "[B" => "$Y",
        "[C" => "$C",
        "[I" => "$I",
        "[Ljava/lang/Object;" => "new Object[] {$O, $O}",
        "[Ljava/lang/CharSequence;" => "new CharSequence[] {$Q, $Q}",
        "java/lang/Boolean" => "(Boolean) $z",
        "java/lang/Byte" => "(Byte) $b",
        "java/lang/Character" => "(Character) $c",
        "java/lang/Short" => "(Short) $h",
        "java/lang/Integer" => "(Integer) $i",
        "java/lang/Long" => "(Long) $l",
        "java/lang/Float" => "(Float) $f",
        "java/lang/Double" => "(Double) $d",
        "java/lang/CharSequence" => "$Q",
        "java/lang/Object" => "$O",
        "java/lang/String" => "$S",
        "java/lang/StringBuffer" => "$F",
        "java/lang/StringBuilder" => "$B",
        "java/nio/charset/Charset" => "$E",
        "java/util/Locale" => "$L",
        _ => return None,
    })
}

/// The name and source of each class that holds rows.
pub fn sources(rows: &[Row]) -> impl Iterator<Item = (String, String)> {
    let imports: String = IMPORTS.split(' ').map(|package| format!("import {package}.*; ")).collect();
    rows.chunks(ROWS_PER_CLASS).enumerate().map(move |(number, rows)| {
        let methods = rows.iter().zip(number * ROWS_PER_CLASS..).map(|(row, index)| row.java(index) + "\n");
        let (name, methods) = (format!("Rows{number}"), methods.collect::<String>());
        let verifier = "import org.sosy_lab.sv_benchmarks.Verifier;";
        (name.clone(), format!("{imports}{verifier}\nclass {name} extends Make {{\n{methods}}}\n"))
    })
}

/// The class and the name of a row's method.
pub fn method_name(index: usize) -> (String, String) {
    (format!("Rows{}", index / ROWS_PER_CLASS), format!("row{index}"))
}

pub fn method(program: &Program, index: usize) -> MethodId {
    let (class, name) = method_name(index);
    program.class(program.load(&class).unwrap()).methods.iter().find(|method| method.name == name).unwrap().id
}
