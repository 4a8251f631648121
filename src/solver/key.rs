//! A problem's identity across jobs and restarts: a digest of its structure, with variables numbered by first use.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::chain::Problem;
use crate::term::{Op, Term, Var};

pub type Digest = [u8; 32];

pub struct Key {
    pub digest: Digest,
    /// For searches. It is the same in every build.
    pub seed: u64,
    /// In the order that cached values have.
    pub variables: Vec<Var>,
}

impl Key {
    pub fn new(problem: &Problem) -> Self {
        let terms = problem.terms;
        let (mut bytes, mut variables) = (Bytes::default(), Vec::new());
        let mut numbers: FxHashMap<Term, u32> = FxHashMap::default();
        for (number, term) in (0..).zip(terms.post_order(problem.conjuncts, |_| true)) {
            let node = terms.node(term);
            variables.extend(terms.as_var(term));
            match node.op {
                Op::Var(_) => Op::Var(0).hash(&mut bytes),
                Op::Str(_) => (Op::Str(0), terms.as_string(term)).hash(&mut bytes),
                // What a string operation means can depend on the JDK.
                Op::Text(_) => (node.op, &problem.shared.jdk_version).hash(&mut bytes),
                op => op.hash(&mut bytes),
            }
            (node.sort, node.args.len() as u32).hash(&mut bytes);
            node.args.iter().for_each(|arg| numbers[arg].hash(&mut bytes));
            numbers.insert(term, number);
        }
        problem.conjuncts.iter().for_each(|conjunct| numbers[conjunct].hash(&mut bytes));
        problem.conjuncts.len().hash(&mut bytes);
        let structure = *blake3::hash(&bytes.0).as_bytes();
        let seed = u64::from_le_bytes(*structure.first_chunk().expect("a digest has 32 bytes"));
        Self { digest: digest(&structure), seed, variables }
    }
}

/// What a record is kept under.
pub fn digest(subject: &impl Hash) -> Digest {
    let mut bytes = Bytes::default();
    subject.hash(&mut bytes);
    blake3::hash(&bytes.0).into()
}

/// Collects what `Hash` writes.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("the bytes go to BLAKE3")
    }
}
