//! One text of an open file, with its methods and what is known of them.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::{Session, VERIFY_COMMAND, neighbours};
use crate::api;
use crate::client::Result;
use crate::report::{Finished, Sources, Verdict, sentence};

const ERROR: u8 = 1;
const INFORMATION: u8 = 3;
const HINT: u8 = 4;

pub struct Method {
    pub entry: String,
    /// Of its declaration, from zero.
    line: usize,
}

pub struct Loaded {
    pub program: api::Program,
    pub methods: Vec<Method>,
}

pub struct Document {
    pub uri: String,
    pub text: String,
    path: PathBuf,
    package: String,
    loaded: OnceCell<Loaded>,
    /// By entry and property.
    jobs: Mutex<BTreeMap<(String, String), Finished>>,
}

impl Document {
    /// `None` for anything but a Java file on disk.
    pub fn new(uri: &str, text: &str) -> Option<Self> {
        let path = url::Url::parse(uri).ok()?.to_file_path().ok().filter(|_| uri.ends_with(".java"))?;
        let package = Sources::package_of(text);
        Some(Self {
            uri: uri.into(),
            text: text.into(),
            path,
            package,
            loaded: OnceCell::new(),
            jobs: Mutex::default(),
        })
    }

    pub fn file_name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub async fn load(&self, session: &Session) -> Result<&Loaded> {
        let load = async || {
            let mut workspace = tokio::task::block_in_place(|| neighbours::workspace(&self.path, &self.text))?;
            session.args.code.add_files(&mut workspace)?;
            let program = session.service.share(workspace.program, 1).await?;
            let entries = session.service.entries(&program, "*", &session.args.code.stub).await?.entries;
            Ok(Loaded { program, methods: entries.into_iter().filter_map(|entry| self.method(entry)).collect() })
        };
        self.loaded.get_or_try_init(load).await
    }

    fn holds(&self, location: &api::Location) -> bool {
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

    pub fn record(&self, job: Finished) {
        self.jobs.lock().insert((job.spec.entry.clone(), job.property()), job);
    }

    /// The worst verdict on a method, once it has been checked.
    pub fn verdict(&self, entry: &str) -> Option<Verdict> {
        let jobs = self.jobs.lock();
        let verdicts: Vec<_> = jobs.values().filter(|job| job.spec.entry == entry).map(Finished::verdict).collect();
        let worst =
            [Verdict::Violation, Verdict::Error, Verdict::Unknown].into_iter().find(|bad| verdicts.contains(bad));
        worst.or((verdicts.len() == crate::report::PROPERTIES.len()).then_some(Verdict::Safe))
    }

    /// None while the file does not compile.
    pub async fn lenses(&self, session: &Session) -> Vec<Value> {
        let lens = |method: &Method| {
            let title = self.verdict(&method.entry).map_or("Verify".into(), |verdict| format!("Verify ({verdict})"));
            let command = json!({ "title": title, "command": VERIFY_COMMAND, "arguments": [self.uri, method.entry] });
            json!({ "range": self.range(method.line), "command": command })
        };
        self.load(session).await.map(|loaded| loaded.methods.iter().map(lens).collect()).unwrap_or_default()
    }

    pub fn diagnostics(&self) -> Vec<Value> {
        let methods = self.loaded.get().map_or(&[][..], |loaded| &loaded.methods);
        let (mut told, mut diagnostics) = (HashSet::new(), Vec::new());
        for ((entry, property), job) in self.jobs.lock().iter() {
            let declaration = methods.iter().find(|method| method.entry == *entry).map_or(0, |method| method.line);
            for finding in &job.outcome.findings {
                let place = finding.location.iter().chain(&finding.stack).find(|frame| self.holds(frame));
                let line = place.map_or(declaration, |place| place.line as usize - 1);
                if told.insert((line, finding.exception.clone())) {
                    diagnostics.push(self.diagnostic(line, ERROR, property, &sentence(finding, entry)));
                }
            }
            if let Some((reason, detail)) =
                job.reason().filter(|(reason, _)| told.insert((declaration, reason.clone())))
            {
                let next = job.next_step().map(|step| format!(". Next: {step}")).unwrap_or_default();
                let severity = if job.verdict() == Verdict::Error { INFORMATION } else { HINT };
                diagnostics.push(self.diagnostic(
                    declaration,
                    severity,
                    &reason,
                    &format!("Undecided ({reason}): {detail}{next}"),
                ));
            }
        }
        diagnostics
    }

    /// Says why the file could not be checked at all.
    pub fn failure(&self, message: &str) -> Value {
        self.diagnostic(0, INFORMATION, "input", &format!("Not verified: {message}"))
    }

    fn diagnostic(&self, line: usize, severity: u8, code: &str, message: &str) -> Value {
        json!({ "range": self.range(line), "severity": severity, "source": "cupper", "code": code, "message": message })
    }

    /// A line without its indentation, in UTF-16 units.
    fn range(&self, line: usize) -> Value {
        let text = Sources::lines(&self.text).nth(line).unwrap_or_default().trim_end();
        let end = text.encode_utf16().count();
        let start = end - text.trim_start().encode_utf16().count();
        json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
    }
}
