//! Runs the jobs of `verify` or `diff`, and reports them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::{EXIT_BAD_INPUT, EXIT_INTERRUPTED, EXIT_UNKNOWN, EXIT_VIOLATION};
use super::{print, until_interrupted, warn};
use crate::api;
use crate::client::{Result, Service, about};
use crate::report::text::{Printer, count, printable};
use crate::report::{Context, Finished, Verdict, findings, json, junit, next_step, sarif, short};

/// Above this many jobs a run is a sweep, whose exploration trees nobody looks at.
pub const FEW_JOBS: usize = 2;
/// Above this many jobs, the text tells the findings and not each job.
const MANY_JOBS: usize = 10;
/// How long an interrupted run waits for what its jobs had found.
const WIND_DOWN: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
}

pub struct Report<'a> {
    pub format: Format,
    /// Whether the text tells only the findings, however few the jobs are.
    pub is_short: bool,
    pub emit_tests: Option<&'a Path>,
    pub context: &'a Context,
}

pub struct Jobs {
    pub finished: Vec<Finished>,
    pub exit_code: u8,
}

impl Report<'_> {
    /// After an interrupt it reports what the jobs had found; `None` if they had not begun, or do not stop.
    pub async fn run<Specs: ExactSizeIterator<Item = api::JobSpec>>(
        &self,
        service: &Arc<Service>,
        plan: impl Future<Output = Result<Specs>>,
    ) -> Result<Option<Jobs>> {
        let interrupted = CancellationToken::new();
        let mut work = std::pin::pin!(async {
            let Some(specs) = interrupted.run_until_cancelled(plan).await.transpose()? else { return Ok(None) };
            let finished = run_jobs(self, service, specs, &interrupted).await?;
            self.emit_tests.map(|folder| write_tests(folder, &finished)).transpose()?;
            let exit_code =
                if interrupted.is_cancelled() { EXIT_INTERRUPTED } else { exit_code(&finished, self.context) };
            Ok(Some(Jobs { finished, exit_code }))
        });
        if let Some(result) = until_interrupted(&mut work).await {
            return result;
        }
        interrupted.cancel();
        let report = async { tokio::join!(service.cancel_unfinished(), work).1 };
        let ended = until_interrupted(tokio::time::timeout(WIND_DOWN, report)).await;
        Ok(ended.and_then(|ended| ended.ok()?.ok()?))
    }
}

/// Reports each job as soon as those before it have finished. Once `interrupted`, it starts no more.
async fn run_jobs(
    report: &Report<'_>,
    service: &Arc<Service>,
    specs: impl ExactSizeIterator<Item = api::JobSpec>,
    interrupted: &CancellationToken,
) -> Result<Vec<Finished>> {
    let (total, context) = (specs.len(), report.context);
    let is_short = report.is_short || total > MANY_JOBS;
    let spinner = ProgressBar::new_spinner().with_message(format!("verifying, {}", count(total, "job")));
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(120));
    }
    let mut printer = Printer::new(context);
    let mut waiting = specs.enumerate().take_while(|_| !interrupted.is_cancelled());
    let (mut running, mut early, mut jobs) = (JoinSet::new(), BTreeMap::new(), Vec::new());
    loop {
        let room = (service.info.workers as usize).max(FEW_JOBS) - running.len();
        for (index, spec) in waiting.by_ref().take(room) {
            let title = format!("{} of {total}: {}", index + 1, printable(&spec.entry));
            let job = watch(service.clone(), spec, spinner.clone(), title);
            running.spawn(async move { Ok::<_, String>((index, Finished::from(job.await?))) });
        }
        let Some(finished) = running.join_next().await else { break };
        early.extend([finished.map_err(|error| error.to_string())??]);
        while let Some(job) = early.remove(&jobs.len()) {
            match report.format {
                Format::Text if is_short => {}
                Format::Text => spinner.suspend(|| print(&printer.job(&job)))?,
                Format::Json => spinner.suspend(|| print(&format!("{}\n", json::record(&job, context))))?,
                Format::Sarif => {}
            }
            jobs.push(job);
        }
    }
    spinner.finish_and_clear();
    match report.format {
        Format::Text if is_short => {
            short::shared_warnings(&jobs).for_each(|warning| warn(&printable(warning)));
            print(&short::report(&jobs, context, next_step))?;
        }
        Format::Text if total > FEW_JOBS => {
            print(&format!("\n{}\n", short::totals(&jobs, &findings::distinct(&jobs, context))))?;
        }
        Format::Sarif => print(&sarif::log(&jobs, context))?,
        _ => {}
    }
    Ok(jobs)
}

async fn watch(service: Arc<Service>, spec: api::JobSpec, spinner: ProgressBar, title: String) -> Result<api::Job> {
    if spinner.is_hidden() {
        return service.run(spec).await;
    }
    let show = move |progress: api::Progress| {
        let api::Statistics { paths, frontier, solver_calls, .. } = progress.statistics.unwrap_or_default();
        let [paths, frontier, calls] = [paths, frontier, solver_calls].map(HumanCount);
        let seconds = progress.wall_seconds;
        spinner.set_message(format!(
            "{title}  {seconds:.0} s, {paths} paths done, {frontier} waiting, {calls} solver calls"
        ));
    };
    service.follow(spec, show).await
}

fn write_tests(folder: &Path, jobs: &[Finished]) -> Result<()> {
    let tests = junit::tests(jobs);
    if tests.is_empty() {
        warn("there is no run to make a test of");
    }
    for (path, text) in tests.iter().map(|(path, text)| (folder.join(path), text)) {
        match std::fs::read(&path) {
            Ok(old) if !junit::is_unedited(&old) => {
                warn(&format!("{} has been edited, so it is kept; delete it to get new tests", path.display()));
            }
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => return Err(about(&path)(error)),
            _ => write(&path, text)?,
        }
    }
    Ok(())
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder).and_then(|()| std::fs::write(path, text)).map_err(about(path))
}

fn exit_code(jobs: &[Finished], context: &Context) -> u8 {
    let any = |verdict| jobs.iter().any(|job| job.verdict() == verdict);
    if jobs.iter().flat_map(|job| &job.outcome.findings).any(|finding| !context.is_known(finding)) {
        EXIT_VIOLATION
    } else if any(Verdict::Error) {
        EXIT_BAD_INPUT
    } else if any(Verdict::Unknown) {
        EXIT_UNKNOWN
    } else {
        0
    }
}
