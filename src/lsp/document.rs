//! One text of an open file, with its methods and what is known of them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::check::OwnRun;
use super::{Session, neighbours};
use crate::api;
use crate::client::{Config, Result, sources};
use crate::report::{Context, Finished, Sources, Verdict};

pub struct Method {
    pub entry: String,
    /// Of its declaration, from zero.
    pub line: usize,
}

pub struct Loaded {
    /// A run of the whole program, with its project's settings.
    pub spec: api::RunSpec,
    pub context: Context,
    pub methods: Vec<Method>,
}

pub struct Document {
    pub uri: String,
    pub text: String,
    pub path: PathBuf,
    package: String,
    pub loaded: OnceCell<Loaded>,
    /// By entry and property.
    jobs: Mutex<BTreeMap<(String, String), Arc<Finished>>>,
    /// Those that its jobs belong to.
    runs: Mutex<Vec<OwnRun>>,
}

impl Document {
    /// `None` for anything but a Java file on disk.
    pub fn new(uri: &str, text: &str) -> Option<Self> {
        let path = url::Url::parse(uri).ok()?.to_file_path().ok().filter(|_| uri.ends_with(".java"))?;
        let (package, (loaded, jobs, runs)) = (Sources::package_of(text), Default::default());
        Some(Self { uri: uri.into(), text: text.into(), path, package, loaded, jobs, runs })
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub async fn load(&self, session: &Session) -> Result<&Loaded> {
        let load = async || {
            let (mut spec, context) = tokio::task::block_in_place(|| self.prepare(session))?;
            let job = spec.job.get_or_insert_default();
            job.program = Some(session.service.share(job.program.take().unwrap_or_default(), 2).await?);
            let request = api::ListEntriesRequest {
                program: job.program.clone(),
                stubs: job.stubs.clone(),
                of_run: true,
                include: spec.include.clone(),
                exclude: spec.exclude.clone(),
                generated_sources: spec.generated_sources.clone(),
                ..Default::default()
            };
            let entries = session.service.list(request).await?.entries;
            Ok(Loaded { spec, context, methods: entries.into_iter().filter_map(|entry| self.method(entry)).collect() })
        };
        self.loaded.get_or_try_init(load).await
    }

    fn prepare(&self, session: &Session) -> Result<(api::RunSpec, Context)> {
        let config = Config::find(self.path.parent().unwrap_or(&self.path))?;
        let (code, baseline) = (session.args.code.clone().with(&config), config.load_baseline(None, false)?.1);
        let mut workspace = neighbours::workspace(&self.path, &self.text, config.encoding.as_deref())?;
        code.add_files(&mut workspace)?;
        let mut job = session.args.limits.spec(api::Priority::Interactive);
        job.labels.insert("name".into(), self.file_name());
        job.program = Some(workspace.program);
        let generated_sources = sources::generated(None, &workspace.sources)?;
        let (sources, baseline) = (workspace.sources, baseline.fingerprints());
        let context = Context { sources, baseline, heeds_comments: true, ..Context::default() };
        Ok((api::RunSpec { generated_sources, ..config.run_spec(&code, job) }, context))
    }

    pub fn holds(&self, location: &api::Location) -> bool {
        let package = location.class_name.rsplit_once('.').map_or("", |(package, _)| package);
        location.line > 0 && package == self.package && location.file == self.file_name()
    }

    /// A class file knows the first line of a method's body; its declaration is the nearest above that names it.
    fn method(&self, entry: api::Entry) -> Option<Method> {
        let location = entry.location.filter(|location| self.holds(location))?;
        let name =
            if location.method == "<init>" { location.class_name.rsplit(['.', '$']).next()? } else { &location.method };
        let declares = |line: &&str| {
            line.match_indices(name).any(|(start, _)| {
                let (before, after) = (&line[..start], &line[start + name.len()..]);
                let typed = before.trim_end().ends_with(|c: char| c.is_alphanumeric() || c == '>' || c == ']');
                let called = ["return", "new", "->"].iter().any(|word| before.trim_end().ends_with(word));
                typed && !called && before.ends_with(char::is_whitespace) && after.trim_start().starts_with('(')
            })
        };
        let above: Vec<&str> = Sources::lines(&self.text).take(location.line as usize).collect();
        // Members that javac writes, such as a record's accessors, have no declaration.
        Some(Method { entry: entry.name, line: above.iter().rposition(declares)? })
    }

    /// An answer stays when a shallower search of the same method ends without one.
    pub fn record(&self, job: Finished) {
        let (mut jobs, key) = (self.jobs.lock(), (job.spec.entry.clone(), job.property()));
        if job.verdict() != Verdict::Unknown || jobs.get(&key).is_none_or(|known| known.verdict() == Verdict::Unknown) {
            jobs.insert(key, Arc::new(job));
        }
    }

    pub fn keep(&self, run: OwnRun) {
        self.runs.lock().push(run);
    }

    pub fn jobs(&self) -> Vec<Arc<Finished>> {
        self.jobs.lock().values().cloned().collect()
    }

    /// The worst verdict on a method. It is safe only once a run has ended, since another property may be still open.
    pub fn verdict(&self, entry: &str) -> Option<Verdict> {
        let jobs: Vec<_> = self.jobs().into_iter().filter(|job| job.spec.entry == entry).collect();
        let has = |verdict: &Verdict| jobs.iter().any(|job| job.verdict() == *verdict);
        let has_ended = |job: &Arc<Finished>| self.runs.lock().iter().any(|run| run.made(job));
        let worst = [Verdict::Violation, Verdict::Error, Verdict::Unknown].into_iter().find(has);
        worst.or(jobs.iter().any(has_ended).then_some(Verdict::Safe))
    }

    pub fn line(&self, line: usize) -> &str {
        Sources::lines(&self.text).nth(line).unwrap_or_default().trim_end()
    }

    /// A line without its indentation, in UTF-16 units.
    pub fn range(&self, line: usize) -> Value {
        let text = self.line(line);
        let end = text.encode_utf16().count();
        let start = end - text.trim_start().encode_utf16().count();
        json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
    }
}
