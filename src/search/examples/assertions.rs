//! Runs examples on a real JVM, and writes what it saw as assertions.

use crate::entry::{Script, getters};
use crate::jdk::{About, Fact, Observation, PROBE};
use crate::job::{File, Test, Witness};
use crate::strategy::Context;
use crate::strategy::examples::Example;

/// The variables that a test adds. Those of a script end in a digit.
const RESULT: &str = "result";
const THROWN: &str = "thrown";
/// Of the facts about what a call has left as it was.
const MOST_UNCHANGED: usize = 2;

/// `runs` has the inputs of each example.
pub fn write(cx: &Context, examples: Vec<Example>, runs: Vec<Witness>) -> (Vec<Test>, Option<String>) {
    let (mut tests, mut scripts) = (Vec::new(), Vec::new());
    for (Example { throws, covers, .. }, inputs) in examples.into_iter().zip(runs) {
        let script = cx.entry.script(&cx.machine.program, &inputs.inputs);
        let mut test = Test {
            run: cx.entry.present(&cx.machine.program, inputs),
            throws,
            shows: String::new(),
            statements: vec![],
            covers,
        };
        match script {
            _ if test.run.call.is_empty() || test.run.uses_files || !test.run.settings.is_empty() => continue,
            Some(script) if test.run.inputs.is_empty() => scripts.push((tests.len(), script)),
            _ if throws => continue,
            // A whole program has no result, and only the test's own `Verifier` can give a run its inputs.
            _ => (test.shows, test.statements) = returns_normally(&[], &test.run.call),
        }
        tests.push(test);
    }
    let observations = match observe(cx, &scripts.iter().map(|(_, script)| script).collect::<Vec<_>>()) {
        Ok(observations) => observations,
        Err(why) => return (tests, Some(format!("it gets tests only for its findings: {why}"))),
    };
    for ((index, script), observation) in scripts.iter().zip(observations) {
        let test = &mut tests[*index];
        if let Some(seen) = observation.filter(|seen| seen.threw == test.throws) {
            (test.shows, test.statements) = assert(script, &seen.facts);
        }
    }
    (tests, None)
}

fn observe(cx: &Context, scripts: &[&Script]) -> Result<Vec<Option<Observation>>, String> {
    if scripts.is_empty() {
        return Ok(Vec::new());
    }
    let program = &cx.machine.program;
    let package = program.class(cx.entry.target.class).package().replace('/', ".");
    let source = File { name: format!("{PROBE}.java"), bytes: probe(&package, scripts).into_bytes().into() };
    let mut classpath = cx.spec.classpath.clone();
    let compiled = cx.engine.compiler.compile(&[source], &classpath, None, &cx.deadline);
    classpath.classes.extend(compiled.map_err(|error| error.to_string())?);
    cx.engine.replayer.observe(&classpath, &package, scripts.len(), &|class| getters(program, class), &cx.deadline)
}

/// A class with a method for each script, in the form that `java/host/cupper/host/ObserveHost.java` describes.
fn probe(package: &str, scripts: &[&Script]) -> String {
    let method = |(index, Script { setup, operands, call, result }): (usize, &&Script)| {
        let operands: String = operands.iter().map(|(ty, name)| format!(", \"{name}\", {ty}.class, {name}")).collect();
        let call = match result.as_str() {
            "void" => format!("{call}; return null;"),
            ty => format!("{ty} {RESULT} = {call}; return {RESULT};"),
        };
        format!(
            "public static java.lang.Object run{index}(java.util.function.Consumer<java.lang.Object[]> ready) \
             throws java.lang.Throwable {{ {} ready.accept(new java.lang.Object[] {{{result}.class{operands}}}); \
             {call} }}\n",
            setup.join(" ")
        )
    };
    let header = if package.is_empty() { String::new() } else { format!("package {package};\n") };
    format!("{header}public final class {PROBE} {{\n{}}}\n", scripts.iter().enumerate().map(method).collect::<String>())
}

/// What a test shows, and its statements.
fn assert(script: &Script, facts: &[Fact]) -> (String, Vec<String>) {
    let about = |wanted| facts.iter().filter(|fact| fact.about == wanted).collect::<Vec<_>>();
    let [thrown, message, result, changed, mut unchanged] =
        [About::Thrown, About::Message, About::Result, About::Changed, About::Unchanged].map(about);
    unchanged.truncate(if result.is_empty() && thrown.is_empty() && changed.is_empty() { MOST_UNCHANGED } else { 0 });
    let (call, ty, mut statements) = (&script.call, &script.result, script.setup.clone());
    let shows = match (&thrown[..], &result[..], &changed[..]) {
        ([Fact { expression: class, value: name, .. }, ..], ..) => {
            let variable = if message.is_empty() { String::new() } else { format!("{class} {THROWN} = ") };
            statements.push(format!("{variable}assertThrows({class}.class, () -> {call});"));
            message.iter().fold(format!("throws {name}"), |shows, message| format!("{shows}: {}", message.value))
        }
        (_, [first, rest @ ..], _) => {
            // Where the call's own type could pick another overload of the assertion, it goes through a variable.
            let is_plain = ty.starts_with(char::is_lowercase) && !ty.contains('.') || ty == "String";
            if rest.is_empty() && first.expression == RESULT && is_plain {
                statements.push(format!("{}{call});", first.check));
            } else {
                statements.push(format!("{ty} {RESULT} = {call};"));
                statements.extend(result.iter().map(|fact| fact.assertion()));
            }
            let told = result.iter().find(|fact| fact.label.is_empty()).unwrap_or(first);
            match told.label.as_str() {
                "" => format!("returns {}", told.value),
                label => format!("returns one whose {label} is {}", told.value),
            }
        }
        (.., [first, ..]) => {
            statements.push(format!("{call};"));
            format!("changes {} to {}", if first.label.is_empty() { "it" } else { &first.label }, first.value)
        }
        _ if unchanged.is_empty() => return returns_normally(&script.setup, call),
        _ => {
            statements.push(format!("{call};"));
            "shows no change".into()
        }
    };
    statements.extend([message, changed, unchanged].concat().into_iter().map(Fact::assertion));
    (shows, statements)
}

/// `call` is an expression or a block.
fn returns_normally(setup: &[String], call: &str) -> (String, Vec<String>) {
    let block = if call.starts_with('{') { call.into() } else { format!("{{ {call}; }}") };
    ("returns normally".into(), [setup, &[format!("assertDoesNotThrow(() -> {block});")]].concat())
}
