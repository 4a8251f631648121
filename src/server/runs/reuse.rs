//! Keeps the verdicts of a run's jobs, and finds those of earlier runs that hold for its build.

use std::sync::Arc;

use blake3::Hash;
use parking_lot::Mutex;
use prost::Message;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::places::{self, Anchor};
use crate::api;
use crate::program::reliance::{Question, Questions};
use crate::run::Build;
use crate::server::process::EXECUTABLE;
use crate::server::supervisor::CANCELLED_EARLY;
use crate::store::{Kept, Verdicts};

/// A job that took this part of its time may have been ended by the clock.
const NEAR_TIME_LIMIT: f64 = 0.9;

/// The start of a question's digest. Jobs share most of their questions, so each is stored once.
type QuestionId = [u8; 8];

#[derive(Serialize, Deserialize)]
struct Verdict<'a> {
    /// The digest of the program that it was reached on.
    program: &'a str,
    /// Their ids, one after another.
    questions: &'a [u8],
    /// The digest of all their answers.
    answers: [u8; blake3::OUT_LEN],
    anchors: Vec<Anchor>,
    outcome: &'a [u8],
}

pub struct Reuse {
    verdicts: Arc<Verdicts>,
    build: Build,
    program: String,
    /// What all of the run's keys begin with.
    prefix: blake3::Hasher,
    /// `None` for a question that is not stored.
    answers: Mutex<FxHashMap<QuestionId, Option<Hash>>>,
    stored: Mutex<FxHashSet<QuestionId>>,
}

fn id_of(question: &[u8]) -> QuestionId {
    let digest = blake3::hash(question);
    std::array::from_fn(|index| digest.as_bytes()[index])
}

impl Reuse {
    pub fn new(verdicts: Arc<Verdicts>, build: Build, program: &str, owner: &str, versions: &api::Versions) -> Self {
        verdicts.trim();
        let mut prefix = blake3::Hasher::new();
        prefix.update(format!("{:?}", (*EXECUTABLE, owner, versions, build.outline())).as_bytes());
        Self { verdicts, build, program: program.into(), prefix, answers: Mutex::default(), stored: Mutex::default() }
    }

    /// Covers all of a job's settings that bear on its outcome.
    fn key(&self, spec: &api::JobSpec) -> Hash {
        let limits = spec.limits.map(|limits| api::Limits { timeout_seconds: None, tree_events: None, ..limits });
        let spec = api::JobSpec { program: None, labels: Default::default(), priority: 0, limits, ..spec.clone() };
        self.prefix.clone().update(&spec.encode_to_vec()).finalize()
    }

    /// The outcome that the job would have, with today's line numbers.
    pub fn find(&self, spec: &api::JobSpec) -> Option<api::Outcome> {
        self.verdicts.get(&self.key(spec)).iter().find_map(|data| {
            let verdict: Verdict = postcard::from_bytes(data).ok()?;
            let is_same_program = verdict.program == self.program;
            if !is_same_program && self.answer_all(verdict.questions)? != verdict.answers {
                return None;
            }
            let mut outcome = api::Outcome::decode(verdict.outcome).ok()?;
            if !is_same_program {
                places::move_to(&self.build, &verdict.anchors, &mut outcome)?;
            }
            Some(api::Outcome { wall_seconds: 0.0, compile_seconds: 0.0, ..outcome })
        })
    }

    fn answer_all(&self, questions: &[u8]) -> Option<Hash> {
        let (mut all, mut answers) = (blake3::Hasher::new(), self.answers.lock());
        for &id in questions.as_chunks().0 {
            let answer = answers.entry(id).or_insert_with(|| {
                let question = self.verdicts.question(id).filter(|question| id_of(question) == id)?;
                Some(self.build.answer(&postcard::from_bytes(&question).ok()?))
            });
            all.update(answer.as_ref()?.as_bytes());
        }
        Some(all.finalize())
    }

    pub fn keep(&self, jobs: Vec<(api::JobSpec, api::Outcome, Questions)>) {
        let repeatable =
            jobs.into_iter().filter(|(spec, outcome, questions)| repeats(spec, outcome) && !questions.is_empty());
        let kept: Vec<_> =
            repeatable.filter_map(|(spec, outcome, questions)| self.encode(&spec, outcome, &questions)).collect();
        if !kept.is_empty() {
            self.verdicts.put(&kept);
        }
    }

    fn encode(&self, spec: &api::JobSpec, mut outcome: api::Outcome, questions: &Questions) -> Option<Kept> {
        let (mut ids, mut unstored) = (Vec::new(), Vec::new());
        for question in questions.iter().filter(|question| !self.is_about_jdk(question)) {
            let encoded = postcard::to_stdvec(question).ok()?;
            let id = id_of(&encoded);
            self.answers.lock().entry(id).or_default().get_or_insert_with(|| self.build.answer(question));
            unstored.extend(self.stored.lock().insert(id).then_some((id, encoded)));
            ids.extend(id);
        }
        let verdict = Verdict {
            program: &self.program,
            questions: &ids,
            answers: self.answer_all(&ids)?.into(),
            anchors: places::anchors(&self.build, questions, &mut outcome),
            outcome: &outcome.encode_to_vec(),
        };
        Some(Kept { key: self.key(spec), data: postcard::to_stdvec(&verdict).ok()?, questions: unstored })
    }

    /// The version of the JDK answers these.
    fn is_about_jdk(&self, question: &Question) -> bool {
        let is_of_jdk = |class: &str| self.build.program().load(class).is_ok_and(|class| !class.is_user());
        match question {
            Question::HasName(class, _) => is_of_jdk(class),
            Question::Lines(method) => is_of_jdk(&method.class),
            _ => false,
        }
    }
}

/// Whether the same job would end in the same way again.
fn repeats(spec: &api::JobSpec, outcome: &api::Outcome) -> bool {
    outcome.wall_seconds < NEAR_TIME_LIMIT * spec.limits.unwrap_or_default().timeout_seconds()
        && outcome.error.as_ref().is_none_or(|error| error.kind() == api::ErrorKind::Input)
        && outcome.unknown.as_ref().is_none_or(|unknown| unknown.reason() != api::Reason::Cancelled)
        && !outcome.warnings.iter().any(|warning| warning == CANCELLED_EARLY)
}
