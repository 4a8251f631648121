//! `cupper batch`.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use super::results::{self, Row};
use super::score::{self, Judgement, Label};
use super::{EXIT_VIOLATION, print, warn, with_service};
use crate::api;
use crate::client::{Connection, Goal, Limits, Result, Service, Task, Workspace, about, read_text};
use crate::report::{Context, Finished, json, property_name};

/// Under a limit shorter than this, the start of javac could decide a job.
const SHORT_SECONDS: f64 = 5.0;

#[derive(clap::Args)]
pub struct Args {
    /// Task definitions (.yml), .set files, or folders of definitions
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run this property only: its name or a .prp file
    #[arg(long, value_name = "NAME|FILE", value_parser = Goal::parse)]
    property: Option<Goal>,
    /// How many jobs run at once [default: the number of workers]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Write a line of JSON for each job as it finishes
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Skip the jobs that the --out file already holds
    #[arg(long, requires = "out")]
    resume: bool,
    /// Jobs labelled safe that are known to fail, a line each: TASK PROPERTY. Calling one safe is wrong
    #[arg(long, value_name = "FILE")]
    disputed: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    connection: Connection,
}

struct Job {
    task: Arc<Task>,
    goal: Goal,
    /// Never sent to the service.
    label: Option<Label>,
}

impl Job {
    fn name(&self) -> String {
        format!("{} {}", self.task.path.display(), property_name(self.goal.property))
    }
}

pub async fn run(args: Args) -> Result<u8> {
    let mut jobs = plan(&args)?;
    let (mut earlier, keep) = match args.out.as_deref().filter(|out| args.resume && out.exists()) {
        Some(out) => finished_before(out)?,
        None => Default::default(),
    };
    let mut rows = Vec::new();
    jobs.retain(|job| earlier.remove(&job.name()).map(|row| rows.push(row.relabelled(job.label))).is_none());

    let mut connection = args.connection.clone();
    connection.settings.workers = connection.settings.workers.or(args.jobs);
    with_service(connection, async |service| {
        let out = args.out.as_deref().map(|path| open(path, keep).map_err(about(path))).transpose()?;
        if args.limits.timeout.is_some_and(|seconds| seconds < SHORT_SECONDS) && !jobs.is_empty() {
            warm_compiler(&service).await;
        }
        run_jobs(&args, &service, jobs, out.zip(args.out.as_deref()), &mut rows).await?;
        print(&score::report(&rows))?;
        Ok(if rows.iter().any(|row| row.judgement() == Judgement::Wrong) { EXIT_VIOLATION } else { 0 })
    })
    .await
}

fn plan(args: &Args) -> Result<Vec<Job>> {
    let disputed = args.disputed.as_deref().map(disputed_jobs).transpose()?.unwrap_or_default();
    let mut jobs = Vec::new();
    for task in Task::read_all(&args.paths)?.into_iter().map(Arc::new) {
        if task.goals.is_empty() {
            warn(&format!("{}: skipped, since it has no property that Cupper checks", task.path.display()));
        }
        let path = task.path.canonicalize().map_err(about(&task.path))?;
        for goal in
            task.goals.iter().filter(|goal| args.property.as_ref().is_none_or(|only| only.property == goal.property))
        {
            let label = goal.expected.map(|holds| if holds { Label::Safe } else { Label::Violation });
            let fails = disputed.iter().any(|(tail, property)| path.ends_with(tail) && *property == goal.property);
            jobs.push(Job {
                task: task.clone(),
                goal: goal.clone(),
                label: fails.then_some(Label::Disputed).or(label),
            });
        }
    }
    if jobs.is_empty() {
        Err("there is no job to run: no task definition with a property was found".into())
    } else {
        Ok(jobs)
    }
}

/// The ends of tasks' paths, each with a property.
fn disputed_jobs(path: &Path) -> Result<Vec<(PathBuf, api::Property)>> {
    let text = read_text(path)?;
    let lines = text.lines().map(str::trim).enumerate().filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    let job = |(index, line): (usize, &str)| {
        let mut words = line.split_whitespace();
        let (task, property) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        let goal = Goal::parse(property).map_err(|error| format!("{}:{}: {error}", path.display(), index + 1))?;
        Ok((task.into(), goal.property))
    };
    lines.map(job).collect()
}

/// The rows of an earlier run by name, and their length in bytes. A line that a kill cut short does not count.
fn finished_before(path: &Path) -> Result<(HashMap<String, Row>, u64)> {
    let bytes = std::fs::read(path).map_err(about(path))?;
    let last_line = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
    let torn = bytes[last_line..].starts_with(b"{") && serde_json::from_slice::<Value>(&bytes[last_line..]).is_err();
    let whole = if torn { &bytes[..last_line] } else { &bytes[..] };
    let rows = results::parse(&String::from_utf8_lossy(whole), path)?;
    Ok((rows.into_iter().map(|row| (row.name(), row)).collect(), whole.trim_ascii_end().len() as u64))
}

/// Opens the output to go on after its first `keep` bytes.
fn open(path: &Path, keep: u64) -> std::io::Result<File> {
    if keep == 0 {
        return File::create(path);
    }
    let mut file = File::options().append(true).open(path)?;
    file.set_len(keep)?;
    file.write_all(b"\n").map(|()| file)
}

/// Has the service compile a source that it cannot have cached, so that no job pays for starting javac.
async fn warm_compiler(service: &Service) {
    let source =
        format!("class Warm {{ static void f(int x) {{ assert x > 0 : \"{}\" + x; }} }}", uuid::Uuid::new_v4());
    let content = Some(api::file::Content::Data(source.into()));
    let files = vec![api::File { name: "Warm.java".into(), content, ..api::File::default() }];
    // Only the compiling matters, not the answer.
    let _ = service.entries(&api::Program { files, ..api::Program::default() }, "*", &[]).await;
}

async fn run_jobs(
    args: &Args,
    service: &Arc<Service>,
    jobs: Vec<Job>,
    mut out: Option<(File, &Path)>,
    rows: &mut Vec<Row>,
) -> Result<()> {
    let style =
        ProgressStyle::with_template("{bar:30} {pos}/{len}  {elapsed}  {msg}").map_err(|error| error.to_string())?;
    let bar = ProgressBar::new((rows.len() + jobs.len()) as u64).with_style(style).with_position(rows.len() as u64);
    let at_once = args.jobs.map_or(service.info.workers.max(1) as usize, NonZeroUsize::get);
    let (mut waiting, mut running) = (jobs.into_iter(), JoinSet::new());
    loop {
        for job in waiting.by_ref().take(at_once - running.len()) {
            running.spawn(run_job(service.clone(), job, args.limits.spec(api::Priority::Batch)));
        }
        let Some(finished) = running.join_next().await else { break };
        let (row, record) = finished.map_err(|error| error.to_string())??;
        if let Some((file, path)) = &mut out {
            file.write_all(format!("{record}\n").as_bytes()).map_err(about(path))?;
        }
        rows.push(row);
        if !bar.is_hidden() {
            let wrong = rows.iter().filter(|row| row.judgement() == Judgement::Wrong).count();
            bar.set_message(format!("{} points, {wrong} wrong", rows.iter().map(Row::points).sum::<i64>()));
            bar.inc(1);
        }
    }
    bar.finish_and_clear();
    Ok(())
}

async fn run_job(service: Arc<Service>, job: Job, mut spec: api::JobSpec) -> Result<(Row, Value)> {
    let task = job.task.path.display().to_string();
    let workspace = Workspace::of(&job.task.inputs).map_err(about(&job.task.path))?;
    spec.program = Some(service.share(workspace.program, 1).await.map_err(about(&job.task.path))?);
    spec.entry = job.goal.entry.unwrap_or_default();
    spec.property = job.goal.property.into();
    spec.labels.insert("name".into(), task.clone());
    let finished = Finished::from(service.run(spec).await.map_err(about(&job.task.path))?);

    let context = Context { sources: workspace.sources, task: Some(task), ..Context::default() };
    let mut record = json::record(&finished, &context);
    record["expected"] = json!(job.label);
    let row: Row = serde::Deserialize::deserialize(&record).map_err(|error| error.to_string())?;
    record["result"] = json!(row.judgement());
    record["points"] = json!(row.points());
    Ok((row, record))
}
