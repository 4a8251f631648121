//! The two cache layers, what they store, and the cache in memory.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::chain::{Layer, Problem};
use super::key::Digest;
use super::{Answer, Answers, Stats};
use crate::term::{ArrayValue, Const, Sort};

#[derive(Serialize, Deserialize)]
enum Record {
    /// A value for each of the key's variables.
    Sat(Vec<Value>),
    Unsat,
    /// Not an answer: it only saves repeating a round that failed with these features.
    Exhausted {
        effort: u8,
        features: String,
    },
}

#[derive(Serialize, Deserialize)]
enum Value {
    Scalar(u64),
    Str(Vec<u16>),
    Array(Vec<(u32, Value)>),
}

impl Value {
    fn of(value: &Const) -> Self {
        match value {
            Const::Scalar(_, bits) => Value::Scalar(*bits),
            Const::Str(units) => Value::Str(units.to_vec()),
            Const::Array(array) => Value::Array(array.runs().iter().map(|run| (run.0, Value::of(&run.1))).collect()),
        }
    }

    fn to_const(&self, sort: Sort) -> Option<Const> {
        match (self, sort) {
            (Value::Scalar(bits), _) if sort.is_scalar() => Some(Const::scalar(sort, *bits)),
            (Value::Str(units), Sort::Str) => Some(Const::Str(units.as_slice().into())),
            (Value::Array(runs), Sort::Array(_)) => {
                let mut array = ArrayValue::filled(Const::zero(sort.element()));
                for (start, element) in runs {
                    array.fill(*start, u32::MAX, element.to_const(sort.element())?);
                }
                Some(Const::Array(Arc::new(array)))
            }
            _ => None,
        }
    }
}

fn encode(problem: &Problem, answer: &Answer) -> Vec<u8> {
    let record = match answer {
        Answer::Sat(model) => {
            Record::Sat(problem.key().variables.iter().map(|var| Value::of(&model.get(var.id, var.sort))).collect())
        }
        Answer::Unsat => Record::Unsat,
        Answer::Unknown => Record::Exhausted { effort: problem.effort.0, features: format!("{:?}", problem.features) },
    };
    postcard::to_stdvec(&record).expect("a record is plain data")
}

fn decode(problem: &Problem, bytes: &[u8]) -> Option<Answer> {
    match postcard::from_bytes(bytes).ok()? {
        Record::Sat(values) => {
            let mut model = problem.hint.clone();
            for (variable, value) in problem.key().variables.iter().zip(values) {
                model.set(variable.id, value.to_const(variable.sort)?);
            }
            problem.accepts(&model).then_some(Answer::Sat(model))
        }
        Record::Unsat => Some(Answer::Unsat),
        Record::Exhausted { effort, features } => {
            (problem.effort.0 <= effort && features == format!("{:?}", problem.features)).then_some(Answer::Unknown)
        }
    }
}

/// The size of each of the memory cache's two generations.
const GENERATION_BYTES: usize = 16 << 20;

/// When the young generation is full it replaces the old one; an entry that is read becomes young again.
#[derive(Default)]
pub struct Memory(Mutex<Generations>);

#[derive(Default)]
struct Generations {
    young: FxHashMap<Digest, Arc<[u8]>>,
    old: FxHashMap<Digest, Arc<[u8]>>,
    young_bytes: usize,
}

impl Generations {
    fn insert(&mut self, digest: Digest, record: Arc<[u8]>) {
        if self.young_bytes > GENERATION_BYTES {
            *self = Self { old: std::mem::take(&mut self.young), ..Self::default() };
        }
        self.young_bytes += record.len() + 2 * size_of::<(Digest, Arc<[u8]>)>();
        self.young.insert(digest, record);
    }

    fn get(&mut self, digest: &Digest) -> Option<Arc<[u8]>> {
        if let Some(record) = self.old.remove(digest).filter(|_| !self.young.contains_key(digest)) {
            self.insert(*digest, record);
        }
        self.young.get(digest).cloned()
    }
}

impl Memory {
    pub fn get(&self, digest: &Digest) -> Option<Arc<[u8]>> {
        self.0.lock().get(digest)
    }

    pub fn insert(&self, digest: Digest, record: &[u8]) {
        self.0.lock().insert(digest, record.into());
    }
}

pub struct MemoryCache {
    /// Used in place of the shared one, where answers must not depend on other jobs.
    own: Option<Memory>,
}

impl MemoryCache {
    pub fn new(answers: Answers) -> Self {
        Self { own: (answers == Answers::Repeatable).then(Memory::default) }
    }

    fn memory<'a>(&'a self, problem: &'a Problem) -> &'a Memory {
        self.own.as_ref().unwrap_or(&problem.shared.memory)
    }
}

impl Layer for MemoryCache {
    fn solve(&mut self, problem: &Problem, stats: &mut Stats) -> Option<Answer> {
        let answer = decode(problem, &self.memory(problem).get(&problem.key().digest)?)?;
        stats.cache_hits += 1;
        problem.shared.memory_hits.add(1);
        Some(answer)
    }

    fn learn(&mut self, problem: &Problem, answer: &Answer) {
        self.memory(problem).insert(problem.key().digest, &encode(problem, answer));
    }
}

/// It comes after the cheap layers, so the disk holds only what took Z3 or a long search.
pub struct DiskCache;

impl Layer for DiskCache {
    fn solve(&mut self, problem: &Problem, stats: &mut Stats) -> Option<Answer> {
        let answer = decode(problem, &problem.shared.disk.get(&problem.key().digest)?)?;
        stats.cache_hits += 1;
        problem.shared.disk_hits.add(1);
        Some(answer)
    }

    fn learn(&mut self, problem: &Problem, answer: &Answer) {
        problem.shared.disk.insert(&problem.key().digest, &encode(problem, answer));
    }
}
