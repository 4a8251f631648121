use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::*;
use crate::job::{Cancel, Deadline, Feature, Features};
use crate::term::random::{Generator, Theory, seeds, show};
use crate::term::{Const, Sort, Terms};

pub fn shared(cache: Option<&Path>) -> Arc<Shared> {
    let (cache, jdk_version) = (cache.map(Path::to_owned), "17".into());
    Arc::new(Shared::new(Config { pool_size: 1, cache, cache_bytes: 1 << 30, record_queries: None, jdk_version }))
}

pub fn deadline() -> Deadline {
    Deadline { at: Instant::now() + Duration::from_secs(300), cancel: Cancel::default() }
}

/// The features that leave every query to the caches and Z3.
pub fn z3_only() -> Features {
    [Feature::KnownModels, Feature::Search, Feature::Intervals].into_iter().fold(Features::default(), Features::without)
}

pub fn check(solver: &mut Solver, terms: &mut Terms, goal: Term, effort: u8) -> Answer {
    let (path, hint) = (&PathCondition::new(), &Model::default());
    solver.check(terms, Query { path, goal, hint, hint_holds: true, effort: Effort(effort) }, &deadline())
}

/// `x < y && y < z && z < x + gap`, on variables from `first`; it can hold only if `gap` is at least 3.
fn cycle(terms: &mut Terms, first: u32, gap: i32) -> Term {
    let [x, y, z] = [0, 1, 2].map(|i| terms.var(first + i, Sort::INT));
    let gap = terms.int(gap);
    let end = terms.add(x, gap);
    let parts = [terms.slt(x, y), terms.slt(y, z), terms.slt(z, end)];
    terms.all(&parts)
}

/// Solves one satisfiable and one unsatisfiable query as a new job, and counts the calls to Z3.
fn job(shared: &Arc<Shared>, first: u32) -> u64 {
    let (mut terms, mut solver) = (Terms::new(z3_only()), Solver::new(shared.clone(), z3_only(), Answers::Fastest));
    let [loose, tight] = [3, 2].map(|gap| cycle(&mut terms, first, gap));
    assert!(matches!(check(&mut solver, &mut terms, loose, 3), Answer::Sat(model) if terms.holds(&model, loose)));
    assert!(matches!(check(&mut solver, &mut terms, tight, 3), Answer::Unsat));
    solver.stats().z3_calls
}

#[test]
fn the_chain_never_refutes_what_has_a_model() {
    let (shared, mut found, mut asked) = (shared(None), 0, 0);
    for seed in seeds(90) {
        let mut random = Generator::new(seed, [Theory::Arithmetic, Theory::Bits, Theory::Math][seed as usize % 3], 1);
        let (mut solver, mut path) =
            (Solver::new(shared.clone(), Features::default(), Answers::Fastest), PathCondition::new());
        for _ in 0..5 {
            let sample = random.condition();
            let terms = &mut random.terms;
            let goal = if sample.values[0].as_bool() { sample.term } else { terms.not(sample.term) };
            let query = Query { path: &path, goal, hint: &Model::default(), hint_holds: false, effort: Effort(0) };
            let answer = solver.check(terms, query, &deadline());
            assert!(path.assume(terms, goal) && !matches!(answer, Answer::Unsat), "seed {seed}: {}", show(terms, goal));
            if let Answer::Sat(model) = answer {
                assert!(path.conjuncts().all(|conjunct| terms.holds(&model, conjunct)), "seed {seed}");
                found += 1;
            }
            asked += 1;
        }
    }
    assert!(found * 10 > asked * 9, "{found} of {asked}");
}

#[test]
fn a_slice_leaves_other_variables_alone() {
    let mut terms = Terms::new(Features::default());
    let (mut path, mut hint) = (PathCondition::new(), Model::default());
    let other = terms.var(9, Sort::INT);
    let (large, goal) = (terms.at_least(other, 100), cycle(&mut terms, 0, 3));
    path.assume(&mut terms, large);
    hint.set(9, Const::bv(32, 12345));
    let query = Query { path: &path, goal, hint: &hint, hint_holds: true, effort: Effort(2) };
    let answer = Solver::new(shared(None), Features::default(), Answers::Fastest).check(&mut terms, query, &deadline());
    assert!(matches!(answer, Answer::Sat(model) if model.get(9, Sort::INT).as_i64() == 12345));
}

#[test]
fn answers_survive_a_restart_and_a_renaming() {
    let folder = tempfile::tempdir().unwrap();
    let first = shared(Some(folder.path()));
    assert_eq!([job(&first, 0), job(&first, 70)], [2, 0]);
    assert_eq!(first.metrics().memory_hits, 2);
    first.flush();
    drop(first);
    std::fs::write(folder.path().join("young/snap.0000000000000001.generating"), "half").unwrap();
    let second = shared(Some(folder.path()));
    assert_eq!((job(&second, 5), second.metrics().disk_hits, second.cache_warning()), (0, 2, None));
}

#[test]
fn a_locked_cache_gives_a_warning_and_answers() {
    let folder = tempfile::tempdir().unwrap();
    let (_owner, guest) = (shared(Some(folder.path())), shared(Some(folder.path())));
    assert!(guest.cache_warning().unwrap().contains("another process"));
    assert_eq!([job(&guest, 0), job(&guest, 0)], [2, 0]);
}

#[test]
fn a_corrupt_cache_is_set_aside_and_rebuilt() {
    let folder = tempfile::tempdir().unwrap();
    job(&shared(Some(folder.path())), 0);
    std::fs::write(folder.path().join("young/conf"), [b'x'; 100]).unwrap();
    let second = shared(Some(folder.path()));
    assert_eq!(job(&second, 0), 2);
    assert!(second.cache_warning().unwrap().contains("corrupt") && folder.path().join("corrupt/conf").exists());
    drop(second);
    assert_eq!(job(&shared(Some(folder.path())), 0), 0);
}

#[test]
fn the_disk_cache_keeps_to_its_limit_and_keeps_what_is_read() {
    let (folder, limit) = (tempfile::tempdir().unwrap(), 2 << 20);
    let disk = disk::Disk::new(Some(folder.path().into()), limit);
    let digest = |i: u32| *blake3::hash(&i.to_le_bytes()).as_bytes();
    for i in 0..12_000 {
        disk.insert(&digest(i), &[7; 200]);
        assert!(i % 100 > 0 || disk.get(&digest(0)).is_some());
    }
    assert!(disk.bytes() < limit * 3 / 2, "{}", disk.bytes());
    assert!(disk.get(&digest(1)).is_none() && disk.get(&digest(11_999)).is_some());
}

#[test]
fn a_dead_member_is_replaced() {
    let (shared, features) = (shared(None), z3_only().without(Feature::MemoryCache));
    let (mut terms, mut solver) = (Terms::new(features), Solver::new(shared.clone(), features, Answers::Fastest));
    let goal = cycle(&mut terms, 0, 2);
    for _ in 0..3 {
        assert!(matches!(check(&mut solver, &mut terms, goal, 3), Answer::Unsat));
        // SAFETY: the process is this pool's child and has not been waited for.
        assert_eq!(unsafe { libc::kill(shared.pool.idle_processes()[0] as i32, libc::SIGKILL) }, 0);
    }
    assert_eq!(shared.metrics().member_restarts, 2);
}

#[test]
fn cancelling_ends_a_query_and_its_member() {
    let (shared, mut terms, deadline) = (shared(None), Terms::new(z3_only()), deadline());
    let [x, y] = [0, 1].map(|id| terms.var(id, Sort::Bv(32)));
    let [x, y] = [x, y].map(|factor| terms.zero_extend(factor, 64));
    let (product, prime) = (terms.mul(x, y), terms.long((1 << 61) - 1));
    let (goal, path, hint) = (terms.eq(product, prime), &PathCondition::new(), &Model::default());
    let answer = std::thread::scope(|scope| {
        scope.spawn(|| {
            while shared.metrics().z3_calls == 0 {
                std::thread::sleep(Duration::from_millis(5));
            }
            deadline.cancel.cancel();
        });
        let query = Query { path, goal, hint, hint_holds: true, effort: Effort(9) };
        Solver::new(shared.clone(), z3_only(), Answers::Fastest).check(&mut terms, query, &deadline)
    });
    assert!(matches!(answer, Answer::Unknown));
    assert_eq!(shared.metrics().members, 0);
}

#[test]
fn strings_come_back_from_z3_unit_for_unit() {
    let (mut terms, units) =
        (Terms::new(z3_only()), ["\"\\u{41} ()é\0".encode_utf16().collect(), vec![0xdc00]].concat());
    let (s, t, literal) = (terms.var(0, Sort::Str), terms.var(1, Sort::Str), terms.string(&units));
    let parts = [terms.eq(s, t), terms.eq(t, literal)];
    let goal = terms.all(&parts);
    let answer = check(&mut Solver::new(shared(None), z3_only(), Answers::Fastest), &mut terms, goal, 3);
    assert!(matches!(answer, Answer::Sat(model) if model.get(0, Sort::Str).as_str() == units));
}
