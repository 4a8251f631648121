//! Replays the queries that `--record-queries` wrote, and compares settings of Z3 on them.
//!
//! `cargo bench --bench queries -- FOLDER... [NAME=VALUE]...` runs each folder with Z3's defaults, and once more for
//! each global parameter given, such as `encoding=bmp`.

#[path = "../src/solver/z3/library.rs"]
mod library;

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::{CStr, CString};
use std::time::Instant;

use library::{Context, library};

/// The recorded `rlimit` bounds most queries; this bounds the rest.
const TIMEOUT_MILLIS: &str = "10000";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let (settings, folders): (Vec<String>, Vec<String>) = arguments.partition(|argument| argument.contains('='));
    if folders.is_empty() {
        eprintln!("no queries to replay: cargo bench --bench queries -- FOLDER... [NAME=VALUE]...");
    }
    let (z3, mut first) = (library()?, None);
    println!("{}", z3.version());
    for folder in &folders {
        let pattern = format!("{}/*.smt2", glob::Pattern::escape(folder));
        let scripts = glob::glob(&pattern)?.map(|path| Ok(CString::new(std::fs::read(path?)?)?));
        let scripts = scripts.collect::<Result<Vec<_>, Box<dyn Error>>>()?;
        if scripts.is_empty() {
            return Err(format!("{folder} holds no .smt2 file").into());
        }
        for setting in [None].into_iter().chain(settings.iter().map(Some)) {
            let mut parameters = vec![("timeout", TIMEOUT_MILLIS)];
            parameters.extend(setting.and_then(|setting| setting.split_once('=')));
            z3.configure(&parameters)?;
            let (mut seconds, mut answers) = (0.0, BTreeMap::<String, u32>::new());
            for script in &scripts {
                let (answer, took) = replay(z3.context().ok_or("Z3 is out of memory")?, script);
                *answers.entry(answer).or_default() += 1;
                seconds += took;
            }
            let (setting, ratio) =
                (setting.map_or("defaults", String::as_str), seconds / *first.get_or_insert(seconds));
            println!(
                "{folder}, {setting}: {} queries in {seconds:.3} s, {ratio:.2} of the first; {answers:?}",
                scripts.len()
            );
        }
    }
    Ok(())
}

/// Z3's first line of output, and the seconds it took.
fn replay(mut context: Context, script: &CStr) -> (String, f64) {
    let mut run = |commands: &CStr| context.run(commands).lines().next().unwrap_or_default().to_string();
    // As in a member of the pool, the solver is warm and incremental.
    run(c"(check-sat)(push)");
    let started = Instant::now();
    (run(script), started.elapsed().as_secs_f64())
}
