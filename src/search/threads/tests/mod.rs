//! The reduced search, on generated programs, against one that tries every thread at every access, and against the JVM.
//!
//! `CUPPER_SCHEDULES=PROGRAMS` or `PROGRAMS,SEED` sets how many there are.

mod generator;

use std::collections::BTreeSet;
use std::path::Path as FilePath;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::Tally;
use super::reduced::ReducedSearch;
use super::run::{self, Attempt, Point, Run, Stalls};
use crate::engine::Engine;
use crate::jdk::{Compiler, Confinement, Jdk, Replayer};
use crate::job::memory::Pool;
use crate::job::{Classpath, Deadline, File, Property, Reason, Spec};
use crate::program::Site;
use crate::solver;
use crate::strategy::Context;
use crate::strategy::fork::Path;
use crate::vm::threads::{ThreadId, Wake};
use crate::vm::{Init, Mode, State, Stop, Value};

const QUICK: usize = 60;
/// Rare kinds of program: an interrupt changes what the turn of a thread touches that is in a sleep set, or blocked.
const RARE: [u64; 2] = [1415, 3558];
const PROGRAMS_PER_SOURCE: usize = 100;
const JVM_RUNS: usize = 10;

/// The values of the program's static ints once no thread can go on, and the threads that have not ended.
pub type Outcome = (String, Vec<ThreadId>);

pub fn outcome(cx: &Context, state: &State) -> Outcome {
    let (class, threads) = (cx.machine.program.class(cx.entry.target.class), run::threads(state));
    let Init::Begun(statics) = state.init(class.id) else { panic!("{} is not initialised", class.name) };
    let value = |slot: u32| match state.heap.get(statics).unwrap().values()[slot as usize] {
        Value::Int(value) => format!("{value} "),
        other => panic!("{other:?} is no int"),
    };
    let values = class.fields.iter().filter(|field| field.descriptor == "I").map(|field| value(field.slot)).collect();
    (values, threads.ids().filter(|&thread| threads.is_active(thread)).collect())
}

fn engine() -> Arc<Engine> {
    let jdk = Arc::new(Jdk::find(std::env::var_os("CUPPER_JDK").as_deref().map(FilePath::new)).unwrap());
    let config = solver::Config {
        pool_size: 1,
        cache: None,
        cache_bytes: 0,
        record_queries: None,
        jdk_version: jdk.version.clone(),
    };
    let (compiler, replayer) = (Compiler::new(jdk.clone(), None), Replayer::new(jdk.clone(), Confinement::Preferred));
    Arc::new(Engine::new(jdk, compiler, replayer, solver::Shared::new(config), Pool::new(8 << 30)).unwrap())
}

fn deadline() -> Deadline {
    Deadline { at: Instant::now() + Duration::from_secs(3600), cancel: Default::default() }
}

/// The program's context, and the point at which it starts its first thread.
fn start(engine: &Arc<Engine>, classes: &[File], name: &str) -> (Context, Point) {
    let is_own = |file: &&File| file.name.split(['$', '.']).next() == Some(name);
    let spec = Spec {
        classpath: Classpath { classes: classes.iter().filter(is_own).cloned().collect(), jars: Vec::new() },
        entry: Some(format!("{name}.main")),
        property: Property::ValidAssert,
        features: Default::default(),
        memory_bytes: 2 << 30,
        effort: None,
        allow: Vec::new(),
        allow_own: false,
        sources: Vec::new(),
        stubs: Vec::new(),
        nullable_parameters: false,
        open_world: false,
        examples: false,
    };
    let Ok([mut cx, _]) = Context::pair(engine.clone(), spec, &deadline()) else { panic!("{name} does not start") };
    let mut path = Path::root(&mut cx);
    assert!(matches!(cx.machine.run(&mut path.state, &mut Mode::default(), u64::MAX), Stop::Threads));
    cx.machine.vm(&mut path.state).begin_threads().unwrap();
    (cx, Point::of(path))
}

/// Begins again whenever the grain changes.
fn until_stable<T>(cx: &mut Context, mut search: impl FnMut(&mut Context, &dyn Fn(&Context) -> bool) -> T) -> T {
    loop {
        let version = cx.machine.session.turn.grain.version();
        let is_stable = move |cx: &Context| cx.machine.session.turn.grain.version() == version;
        let result = search(cx, &is_stable);
        if is_stable(cx) {
            return result;
        }
    }
}

fn reduced(cx: &mut Context, root: &Point) -> Tally {
    let mut tally = Tally::default();
    until_stable(cx, |cx, is_stable| {
        let mut search = ReducedSearch::new(root.clone());
        tally.outcomes.clear();
        while is_stable(cx) && search.step(cx, &mut tally) {}
    });
    tally
}

/// Every state that any order of the turns leads to. Each of the program's accesses is a scheduling point.
fn exhaustive(cx: &mut Context, root: &Point, has_real_locks: bool) -> BTreeSet<Outcome> {
    let (program, grain) = (cx.machine.program.clone(), &mut cx.machine.session.turn.grain);
    for method in &program.class(cx.entry.target.class).methods {
        (0..program.code(method).unwrap().insns.len())
            .for_each(|pc| _ = grain.add_racy(Site { method: method.id, pc: pc as u32 }));
    }
    grain.observe_locks();
    has_real_locks.then(|| grain.use_real_locks());
    until_stable(cx, |cx, is_stable| {
        let (mut pending, mut seen, mut outcomes) = (vec![*root.path.clone()], FxHashSet::default(), BTreeSet::new());
        while let Some(mut path) = pending.pop().filter(|_| is_stable(cx)) {
            path.state.switch_to(ThreadId::ENTRY);
            if seen.insert(cx.machine.fingerprint(&path.state, &root.path.state).unwrap()) {
                let threads = run::threads(&path.state);
                let moved: Vec<_> = threads
                    .ids()
                    .filter(|&it| threads.is_active(it))
                    .map(|it| successors(cx, &path, it, &mut pending))
                    .collect();
                outcomes.extend((!moved.contains(&true)).then(|| outcome(cx, &path.state)));
            }
        }
        outcomes
    })
}

/// Adds the paths that a turn of a thread leads to. False if only a spurious wake-up could lead to any.
fn successors(cx: &mut Context, path: &Path, thread: ThreadId, paths: &mut Vec<Path>) -> bool {
    let mut tally = Tally::default();
    for wake in [Wake::Normal, Wake::Spurious] {
        match run::attempt(cx, &mut tally, Box::new(path.clone()), thread, wake) {
            Attempt::Taken(taken, sides) => {
                let next = sides
                    .into_iter()
                    .filter_map(|side| Run::default().commit(cx, &mut tally, (&taken, side), Stalls::default()));
                paths.extend(next.map(|point| *point.path));
                assert_eq!(tally.gap, None);
                return wake == Wake::Normal;
            }
            Attempt::Blocked(_, wait, _) if wait.may_be_spurious => {}
            Attempt::Blocked(..) => break,
        }
    }
    false
}

/// For each program, the values that it ends with in some runs.
fn on_jvm(engine: &Engine, classes: &[File], names: &[&str]) -> Vec<Vec<String>> {
    let folder = tempfile::tempdir().unwrap();
    classes.iter().for_each(|class| std::fs::write(folder.path().join(&class.name), &class.bytes).unwrap());
    let mut java = Command::new(engine.jdk.home.join("bin/java"));
    java.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/Outcomes.java")).arg(folder.path());
    let output = java.arg(JVM_RUNS.to_string()).args(names).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(|line| line.split(';').map(String::from).collect()).collect()
}

#[test]
fn the_reduced_search_has_every_outcome() {
    let setting = std::env::var("CUPPER_SCHEDULES").unwrap_or_else(|_| QUICK.to_string());
    let (count, seed) = setting.split_once(',').unwrap_or((&setting, "0"));
    let mut seeds: Vec<u64> = (seed.parse().unwrap()..).take(count.parse().unwrap()).collect();
    seeds.retain(|seed| !RARE.contains(seed));
    seeds.extend(RARE);
    let (engine, mut failures, mut run_on_jvm) = (engine(), Vec::new(), 0);
    for seeds in seeds.chunks(PROGRAMS_PER_SOURCE) {
        let name = |seed: &u64| format!("P{seed}");
        let programs: Vec<_> = seeds
            .iter()
            .map(|seed| (name(seed), generator::program(&name(seed), &mut fastrand::Rng::with_seed(*seed))))
            .collect();
        let imports = ["", ".concurrent", ".concurrent.atomic", ".concurrent.locks"]
            .map(|it| format!("import java.util{it}.*;\n"))
            .concat();
        let text = imports + &programs.iter().map(|(_, program)| &*program.source).collect::<String>();
        let source = File { name: "Programs.java".into(), bytes: text.into_bytes().into() };
        let classes = engine.compiler.compile(&[source], &Classpath::default(), None, &deadline()).unwrap();
        let mut ending = Vec::new();
        for ((name, program), seed) in programs.iter().zip(seeds) {
            let (mut cx, root) = start(&engine, &classes, name);
            let Tally { gap, outcomes, spinning_runs, .. } = reduced(&mut cx, &root);
            let races = gap.as_ref().is_some_and(|gap| gap.reason == Reason::DataRace);
            // The JDK's own locks have many more states, so they check the models on a share of the smaller programs.
            let all = exhaustive(&mut cx, &root, seed % 2 == 0 && !program.source.contains("t2.start"));
            if outcomes != all || races && !program.may_race || gap.is_some() && !races && spinning_runs == 0 {
                let (missed, extra): (Vec<_>, Vec<_>) =
                    (all.difference(&outcomes).collect(), outcomes.difference(&all).collect());
                failures.push(format!("{}misses {missed:?}, adds {extra:?}, and has the gap {gap:?}", program.source));
            }
            if !races && spinning_runs == 0 && outcomes.iter().all(|(_, stuck)| stuck.is_empty()) {
                ending.push((&**name, program, outcomes));
            }
        }
        let real = on_jvm(&engine, &classes, &ending.iter().map(|(name, ..)| *name).collect::<Vec<_>>());
        assert_eq!(real.len(), ending.len());
        run_on_jvm += real.len();
        for ((_, program, outcomes), real) in ending.iter().zip(real) {
            let missed = real.into_iter().find(|values| !outcomes.contains(&(values.clone(), Vec::new())));
            failures.extend(missed.map(|values| format!("{}ends on the JVM with {values}", program.source)));
        }
    }
    eprintln!("{} programs, {run_on_jvm} of them on the JVM too", seeds.len());
    assert!(failures.is_empty() && run_on_jvm > 0, "{} failures:\n{}", failures.len(), failures.join("\n\n"));
}
