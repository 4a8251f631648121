//! Checks what a client sends, and fills in the defaults.

use std::collections::HashSet;

use prost::Message;
use tonic::Status;

use super::convert;
use super::settings::{self, Policy};
use crate::api;
use crate::api::file::Content;
use crate::report::property_name;
use crate::store::{Chunk, NewJob, NewProgram, NewRun};

/// The most bytes in a spec apart from its program.
pub const OPTIONS_BYTES: usize = 64 << 10;
pub const NAME_BYTES: usize = 1024;
const REQUEST_ID_BYTES: usize = 256;
/// Beside an effort the time limit is a backstop, which a slow or busy machine should not reach.
const SECONDS_PER_EFFORT: f64 = 10.0;
/// Of a run that asks for none.
const BUDGET: f64 = 60.0;

pub fn job(owner: &str, request: api::SubmitJobRequest, policy: &Policy) -> Result<NewJob, Status> {
    let mut spec = request.spec.ok_or_else(|| Status::invalid_argument("the request has no spec"))?;
    let request_id = request_id(request.request_id)?;
    if spec.property() == api::Property::Unspecified {
        return Err(Status::invalid_argument("the job needs a property"));
    }
    let program = settings(&mut spec, policy)?;
    spec.limits = Some(limits(spec.limits.unwrap_or_default(), policy)?);
    Ok(new_job(owner, request_id, spec, program))
}

pub fn run(owner: &str, request: api::SubmitRunRequest, policy: &Policy) -> Result<NewRun, Status> {
    let mut spec = request.spec.ok_or_else(|| Status::invalid_argument("the request has no spec"))?;
    let request_id = request_id(request.request_id)?;
    patterns(&spec.include, &spec.exclude)?;
    if spec.budget.is_some_and(|budget| !budget.is_finite() || budget <= 0.0) {
        return Err(Status::invalid_argument("a run's budget must be a number above zero"));
    }
    let job = spec.job.get_or_insert_default();
    if !job.entry.is_empty() {
        return Err(Status::invalid_argument("a run lists its own entries; choose among them with `include`"));
    }
    let program = settings(job, policy)?;
    // Each job's time follows from its effort.
    let asked = job.limits.unwrap_or_default();
    let asked = api::Limits { tree_events: asked.tree_events.or(Some(0)), ..asked };
    job.limits = Some(api::Limits { timeout_seconds: asked.timeout_seconds, ..limits(asked, policy)? });
    spec.budget = spec.budget.or(asked.effort.is_none().then_some(BUDGET));

    let job = spec.job.clone().map(|job| api::JobSpec { program: None, ..job });
    let shown = api::RunSpec { job, known_code: Vec::new(), edits: None, entries: Vec::new(), ..spec.clone() };
    let summary = api::Run { spec: Some(shown), totals: Some(api::RunTotals::default()), ..api::Run::default() };
    let (spec, summary) = (spec.encode_to_vec(), summary.encode_to_vec());
    Ok(NewRun { id: uuid::Uuid::new_v4().to_string(), owner: owner.into(), request_id, program, spec, summary })
}

pub fn patterns(include: &[String], exclude: &[String]) -> Result<(), Status> {
    at_most("bytes of patterns", include.iter().chain(exclude).map(|pattern| pattern.len() + 1).sum(), OPTIONS_BYTES)
}

fn request_id(id: String) -> Result<Option<String>, Status> {
    at_most("bytes of request id", id.len(), REQUEST_ID_BYTES)?;
    Ok(Some(id).filter(|id| !id.is_empty()))
}

/// Checks what a job and a run have in common, and takes out the program but for its first file.
fn settings(spec: &mut api::JobSpec, policy: &Policy) -> Result<NewProgram, Status> {
    let mut files = spec.program.take().unwrap_or_default();
    at_most("bytes of entry, labels and options", spec.encoded_len(), OPTIONS_BYTES)?;
    if spec.priority() == api::Priority::Unspecified {
        spec.set_priority(api::Priority::Normal);
    }
    for name in &spec.disabled_features {
        settings::feature(name).map_err(Status::invalid_argument)?;
    }
    spec.disabled_features.extend(policy.disable.iter().map(ToString::to_string));
    spec.disabled_features.sort();
    spec.disabled_features.dedup();
    let program = program(&mut files, policy)?;
    files.files.truncate(1);
    spec.program = Some(files);
    Ok(program)
}

pub fn new_job(owner: &str, request_id: Option<String>, spec: api::JobSpec, program: NewProgram) -> NewJob {
    NewJob {
        id: uuid::Uuid::new_v4().to_string(),
        owner: owner.into(),
        request_id,
        program,
        priority: spec.priority,
        search: search_text(spec.labels.values().chain([&spec.entry, &property_name(spec.property())])),
        spec: spec.encode_to_vec(),
        labels: spec.labels,
        events: convert::batch([api::event::Kind::Queued(api::Queued {})]),
        run: None,
    }
}

/// The size of a page, and the number that its token holds.
pub fn page(size: i32, token: &str) -> Result<(usize, Option<i64>), Status> {
    let size = match usize::try_from(size) {
        Ok(0) => 50,
        Ok(size) => size.min(1000),
        Err(_) => return Err(Status::invalid_argument("the page size is negative")),
    };
    let number = Some(token).filter(|token| !token.is_empty()).map(str::parse).transpose();
    Ok((size, number.map_err(|_| Status::invalid_argument("the page token is not one of this server's"))?))
}

pub fn limits(asked: api::Limits, policy: &Policy) -> Result<api::Limits, Status> {
    if asked.effort.is_some_and(|effort| !effort.is_finite() || effort <= 0.0) {
        return Err(Status::invalid_argument("a job's effort must be a number above zero"));
    }
    let usual = policy.timeout.as_secs_f64().max(SECONDS_PER_EFFORT * asked.effort.unwrap_or(0.0));
    let seconds = asked.timeout_seconds.unwrap_or(usual.min(policy.max_timeout.as_secs_f64()));
    let memory = asked.memory_bytes.unwrap_or(policy.memory.min(policy.max_memory));
    let events = asked.tree_events.unwrap_or(policy.tree_events.min(policy.max_tree_events));
    if seconds.is_nan() || seconds <= 0.0 || memory == 0 {
        return Err(Status::invalid_argument("a job's time and memory must be above zero"));
    }
    at_most("seconds", seconds, policy.max_timeout.as_secs_f64())?;
    at_most("bytes of memory", memory, policy.max_memory)?;
    at_most("tree events", events, policy.max_tree_events)?;
    Ok(api::Limits { timeout_seconds: Some(seconds), memory_bytes: Some(memory), tree_events: Some(events), ..asked })
}

/// Moves the inline files out of `program`, which is left naming them by digest.
pub fn program(program: &mut api::Program, policy: &Policy) -> Result<NewProgram, Status> {
    at_most("files", program.files.len() as u64, policy.max_files)?;
    if program.files.iter().all(|file| file.display_only || file.old_version) {
        return Err(Status::invalid_argument("the program has no files"));
    }
    check_encoding(&program.encoding)?;
    at_most(
        "bytes of renames",
        program.renames.iter().map(Message::encoded_len).sum::<usize>() + program.renames.len(),
        OPTIONS_BYTES,
    )?;
    let (mut names, mut blobs, mut inline) = (HashSet::new(), Vec::new(), Vec::new());
    for api::File { name, content, .. } in &mut program.files {
        check_name(name)?;
        let digest = match content.take() {
            Some(Content::Digest(digest)) => check_digest(&digest).map(|()| digest)?,
            Some(Content::Data(data)) => {
                let digest = api::digest(&data);
                inline.push(Chunk { digest: digest.clone(), size: data.len() as u64, start: 0, data });
                digest
            }
            None => return Err(Status::invalid_argument(format!("the file {name:?} has neither data nor a digest"))),
        };
        *content = Some(Content::Digest(digest.clone()));
        blobs.push(digest);
        if !names.insert(name.clone()) {
            return Err(Status::invalid_argument(format!("two files are called {name:?}")));
        }
    }
    let data = program.encode_to_vec();
    let search = search_text(program.files.iter().map(|file| &file.name));
    Ok(NewProgram { digest: api::digest(&data), data, search, blobs, inline })
}

pub fn chunk(request: api::UploadBlobRequest, policy: &Policy) -> Result<Chunk, Status> {
    let api::UploadBlobRequest { digest, size, offset, data } = request;
    check_digest(&digest)?;
    at_most("bytes in a blob", size, policy.max_program_size)?;
    if offset.saturating_add(data.len() as u64) > size {
        return Err(Status::invalid_argument("the chunk ends beyond the blob's size"));
    }
    Ok(Chunk { digest, size, start: offset, data })
}

pub fn at_most<T: PartialOrd + std::fmt::Display>(what: &str, asked: T, limit: T) -> Result<(), Status> {
    if asked > limit {
        return Err(Status::out_of_range(format!("the request has {asked} {what}; this server's limit is {limit}")));
    }
    Ok(())
}

pub fn check_digest(digest: &str) -> Result<(), Status> {
    if digest.len() != 64 || !digest.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f')) {
        return Err(Status::invalid_argument("a digest is a SHA-256 in 64 lower-case hex digits"));
    }
    Ok(())
}

fn check_name(name: &str) -> Result<(), Status> {
    at_most("bytes in a file name", name.len(), NAME_BYTES)?;
    let problem = if name.split('/').any(|part| matches!(part, "" | "." | "..")) {
        "is not a relative path without `.` or `..`"
    } else if name.contains(char::is_control) {
        "has a control character"
    } else if ![".java", ".class", ".jar", ".war"].iter().any(|ending| name.ends_with(ending)) {
        "does not end in .java, .class, .jar or .war"
    } else {
        return Ok(());
    };
    Err(Status::invalid_argument(format!("the file name {name:?} {problem}")))
}

/// The grammar of `java.nio.charset.Charset`, which no javac option fits.
fn check_encoding(name: &str) -> Result<(), Status> {
    at_most("bytes in an encoding's name", name.len(), 64)?;
    if !name.char_indices().all(|(at, c)| c.is_ascii_alphanumeric() || at > 0 && "-+.:_".contains(c)) {
        return Err(Status::invalid_argument(format!("{name:?} is not the name of an encoding")));
    }
    Ok(())
}

fn search_text<'a>(parts: impl Iterator<Item = &'a String>) -> String {
    parts.map(|part| part.to_lowercase() + "\n").collect()
}
