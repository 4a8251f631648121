//! Every model is a claim about the JVM, and this test holds all of them against it.
//!
//! The table is `tests/conformance/*.txt`; `table.rs` has its format. Each row is called on generated arguments by one
//! real JVM, which notes the result, its class and identity, the exception and its cause, and each callback. What it
//! noted must be possible in the interpreter, with concrete and with symbolic arguments, in the static analysis, and by
//! the contract of the method. A model or contract that no row reaches fails the test.
//!
//! `CUPPER_CONFORMANCE=CALLS` or `CALLS,SEED` sets the calls for each row. `CUPPER_ROWS` keeps the rows whose file or
//! text contains it, and `CUPPER_JDK` picks the JDK.

mod arguments;
mod contracts;
mod interpreter;
mod jvm;
mod table;
mod threads;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use fastrand::Rng;

use self::interpreter::{Interpreter, Mode};
use self::jvm::Noted;
use self::table::{Expectation, Row};
use crate::contract::{self, Contract};
use crate::jdk::Jdk;
use crate::job::{Classpath, InputValue};
use crate::program::{Library, MethodId, Program};
use crate::prove::analysis::conformance as analysis;
use crate::vm::{Booted, usage};

/// The calls for each row in a quick run.
const QUICK: usize = 3;
/// A row gets no more calls once it has spent this many instructions for each one that it was to get.
const INSTRUCTIONS_PER_CALL: u64 = 150_000;
/// The static analysis gets no more calls of a row once it has given up on so many running.
const MOST_DECLINED: usize = 8;
const SLOWEST_SHOWN: usize = 20;

pub struct Call {
    row: usize,
    arguments: Vec<InputValue>,
}

/// What one engine makes of what the JVM did.
pub enum Judgement {
    Agrees,
    /// It made no claim, for this reason.
    GivesUp(String),
    Disagrees(String),
}

#[derive(Default)]
struct Report {
    /// By engine and judgement.
    counts: BTreeMap<String, usize>,
    /// The calls on which the interpreter agreed both concretely and symbolically.
    agreed: usize,
    failures: Vec<String>,
    /// What each row took, for whoever keeps the test quick.
    seconds: Vec<(f64, String)>,
    /// The methods whose contracts have been put to the test.
    contracted: BTreeSet<MethodId>,
}

impl Report {
    /// Returns whether the engine agreed.
    fn add(&mut self, engine: &str, row: &Row, call: &Call, judgement: &Judgement) -> bool {
        let word = match judgement {
            Judgement::Agrees => "agrees",
            Judgement::GivesUp(_) => "gives up",
            Judgement::Disagrees(how) => {
                // One failure for a row is enough to read.
                if !self.failures.last().is_some_and(|last| last.starts_with(&row.to_string())) {
                    self.failures.push(format!("{row}\n    {engine}, on {}: {how}", arguments::show(&call.arguments)));
                }
                "disagrees"
            }
        };
        *self.counts.entry(format!("{engine} {word}")).or_default() += 1;
        matches!(judgement, Judgement::Agrees)
    }
}

#[test]
fn every_model_agrees_with_the_jvm() {
    let setting = std::env::var("CUPPER_CONFORMANCE").unwrap_or_else(|_| QUICK.to_string());
    let (count, seed) = setting.split_once(',').unwrap_or((&setting, "0"));
    let (count, seed): (usize, u64) = (count.parse().unwrap(), seed.parse().unwrap());
    let filter = std::env::var("CUPPER_ROWS").unwrap_or_default();

    let jdk = Jdk::find(std::env::var_os("CUPPER_JDK").as_deref().map(Path::new)).unwrap();
    let library = Arc::new(Library::open(&jdk.home).unwrap());
    let mut rows = table::read(&Program::new(library.clone(), &Classpath::default()).unwrap());
    rows.retain(|row| row.to_string().contains(&filter));
    assert!(!rows.is_empty(), "no row contains {filter:?}");

    let calls: Vec<Vec<Call>> = rows.iter().enumerate().map(|(index, row)| calls(index, row, count, seed)).collect();
    let folder = tempfile::tempdir().unwrap();
    let classpath = jvm::compile(&jdk, &rows, folder.path());
    let real = calls.iter().flatten().filter(|call| rows[call.row].expectation == Expectation::Agrees);
    let mut noted = jvm::run(&jdk, folder.path(), real).into_iter();

    let program = Arc::new(Program::new(library.clone(), &classpath).unwrap());
    let booted = Booted::new(library).unwrap();
    let mut report = Report::default();
    for (index, (row, calls)) in rows.iter().zip(&calls).enumerate() {
        let mut interpreter = Interpreter::new(&booted, &program, table::method(&program, index), row.has_open_world);
        let (mut rng, began, known_failures) = (row_rng(row, seed), Instant::now(), report.failures.len());
        match row.expectation {
            Expectation::Agrees => {
                let noted: Vec<_> = noted.by_ref().take(calls.len()).collect();
                let cases = calls.iter().zip(&noted).filter_map(|(call, noted)| Some((call, noted.as_ref()?)));
                check_agreement(&mut report, &mut interpreter, row, cases.collect(), &mut rng);
            }
            Expectation::NeverReturns => check_never_returns(&mut report, &mut interpreter, row, &calls[0], &mut rng),
        }
        report.failures[known_failures..].iter().for_each(|failure| eprintln!("{failure}"));
        report.seconds.push((began.elapsed().as_secs_f64(), row.to_string()));
    }

    if filter.is_empty() {
        let unused = usage::unused(&program).into_iter().map(|model| format!("the model {model}"));
        let untried =
            contract::untried(&program, report.contracted.iter().copied().chain(usage::contracts_read())).into_iter();
        let missing = unused.chain(untried.map(|methods| format!("the contract of {methods}")));
        let missing: Vec<_> = missing.map(|what| format!("no row of tests/conformance reaches {what}")).collect();
        missing.iter().for_each(|failure| eprintln!("{failure}"));
        report.failures.extend(missing);
    }
    report.seconds.sort_by(|a, b| b.0.total_cmp(&a.0));
    report.seconds.iter().take(SLOWEST_SHOWN).for_each(|(seconds, row)| eprintln!("{seconds:.1} s for {row}"));
    eprintln!("JDK {}: {} rows, {} calls agree; {:#?}", jdk.version, rows.len(), report.agreed, report.counts);
    assert!(report.failures.is_empty(), "{} failures are shown above", report.failures.len());
}

/// Seeded by the row's text, so that a row gets the same calls whatever other rows there are.
fn row_rng(row: &Row, seed: u64) -> Rng {
    let digest = blake3::hash(row.text.as_bytes());
    Rng::with_seed(u64::from_le_bytes(*digest.as_bytes().first_chunk().unwrap()) ^ seed)
}

/// A row without holes is called once, so it may initialise classes of its own.
fn calls(index: usize, row: &Row, count: usize, seed: u64) -> Vec<Call> {
    let mut rng = row_rng(row, seed);
    let count = if row.holes.is_empty() { 1 } else { count };
    (0..count).map(|_| Call { row: index, arguments: arguments::generate(&row.holes, &mut rng) }).collect()
}

fn check_agreement(
    report: &mut Report,
    interpreter: &mut Interpreter,
    row: &Row,
    cases: Vec<(&Call, &Noted)>,
    rng: &mut Rng,
) {
    let budget = INSTRUCTIONS_PER_CALL * cases.len() as u64;
    let (mut ever_agreed, mut last_reason, mut declined) = (false, None, 0);
    for (call, noted) in cases {
        if ever_agreed && interpreter.instructions() > budget {
            break;
        }
        let mut all_agree = true;
        for mode in [Mode::Concrete, Mode::Symbolic, Mode::Summarised] {
            if mode == Mode::Symbolic && row.holes.is_empty() || mode == Mode::Summarised && !interpreter.met_summary()
            {
                continue;
            }
            let judgement = interpreter.judge(call, &row.holes, noted, mode, rng);
            let agrees = report.add(&mode.to_string(), row, call, &judgement);
            if let Judgement::GivesUp(reason) = judgement {
                last_reason = Some(reason);
            }
            ever_agreed |= agrees;
            all_agree &= agrees || mode == Mode::Summarised;
        }
        report.agreed += usize::from(all_agree);

        let program = &interpreter.goal().program;
        if let Some((method, contract)) = row.method.and_then(|method| Some((method, Contract::of(program, method)?))) {
            let is_void = program.method(method).signature().result.is_none();
            report.add("contract", row, call, &contracts::judge(program, contract, is_void, noted));
            report.contracted.insert(method);
        }

        for known in [true, false].into_iter().take(if declined < MOST_DECLINED { 2 } else { 0 }) {
            let arguments = call.arguments.iter().map(|value| (value, known || rng.bool()));
            let (judgement, summarised) = analysis::judge(interpreter.goal(), arguments, noted.summary());
            if report.add("static analysis", row, call, &judgement) {
                report.contracted.extend(summarised);
                declined = 0;
            } else {
                declined += 1;
            }
        }
    }
    if let (false, Some(reason)) = (ever_agreed, last_reason) {
        report.failures.push(format!("{row}\n    no call is followed to its end: {reason}"));
    }
}

fn check_never_returns(report: &mut Report, interpreter: &mut Interpreter, row: &Row, call: &Call, rng: &mut Rng) {
    if interpreter.returns(call, &row.holes, rng) {
        report.failures.push(format!("{row}\n    the interpreter returns from it"));
    }
    report
        .contracted
        .extend(analysis::never_returns(interpreter.goal(), call.arguments.iter().map(|value| (value, true))));
}
