//! `cupper check`.

use std::path::PathBuf;
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar};

use super::{EXIT_INTERRUPTED, EXIT_UNKNOWN, EXIT_VIOLATION, JobOptions, connected, print, until_interrupted, warn};
use crate::api::{self, Reason};
use crate::client::{Config, Goal, Result, Service, Workspace, about, git, seconds, sources};
use crate::report::baseline::Baseline;
use crate::report::findings::{self, ChangedCode, Standing};
use crate::report::text::{count, printable};
use crate::report::{Context, Finished, Verdict, json, junit_xml, next_step, sarif, short};

/// How long an interrupted run waits for what it had found.
const WIND_DOWN: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
    /// JUnit's XML
    Junit,
}

#[derive(clap::Args)]
pub struct Args {
    /// A built Maven or Gradle project, a folder of sources or classes, or a jar
    #[arg(default_value = ".")]
    path: PathBuf,
    /// The work for all methods together, in seconds of one core [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    budget: Option<f64>,
    /// The known findings, from --write-baseline or --format json [default: cupper-baseline.txt, if there is one]
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Accept today's findings and code as the baseline
    #[arg(long, conflicts_with_all = ["since", "entry", "property"])]
    write_baseline: bool,
    /// Check only what the changes since this git revision can affect
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Exit 3 if a method is left unknown
    #[arg(long)]
    strict: bool,
    /// Check only this class, method or pattern, such as 'com.acme.*'
    #[arg(long, value_name = "PATTERN")]
    entry: Vec<String>,
    /// Check this property only [default: those that apply to each method]
    #[arg(long, value_name = "NAME", value_parser = Goal::parse)]
    property: Option<Goal>,
    /// Reuse no verdict of an earlier run
    #[arg(long)]
    fresh: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    job: JobOptions,
}

pub async fn run(mut args: Args) -> Result<u8> {
    let config = Config::find(&args.path)?;
    args.strict |= config.strict;
    let (file, baseline) = config.load_baseline(args.baseline.clone(), args.write_baseline)?;
    let (mut spec, mut context) = prepare(&args, &config, &baseline)?;

    connected(args.job.connection.clone(), async |service| {
        let job = spec.job.get_or_insert_default();
        let Some(program) = until_interrupted(service.share(job.program.take().unwrap_or_default(), 1)).await else {
            return Ok(EXIT_INTERRUPTED);
        };
        job.program = Some(program?);
        let (run, is_interrupted) = complete(&service, spec).await?;
        run.warnings.iter().for_each(|warning| warn(&printable(warning)));
        if let Some(error) = &run.error {
            return Err(error.message.lines().map(printable).collect::<Vec<_>>().join("\n"));
        }
        let jobs: Vec<_> = service.run_jobs(&run.id).await?.into_iter().map(Finished::from).collect();
        context.changed = ChangedCode::of(&run.code);
        report(&args, &run, &jobs, &context)?;
        if is_interrupted {
            return Ok(EXIT_INTERRUPTED);
        }
        if run.cancelled {
            return Err("the run was cancelled on the server".into());
        }
        let code = exit_code(&args, &jobs, &context)?;
        if !args.write_baseline {
            return Ok(code);
        }
        let next = baseline.after(&run, &jobs, &context);
        std::fs::write(&file, next.text()).map_err(about(&file))?;
        eprintln!("Wrote {}, with {}.", file.display(), count(next.fingerprints().len(), "finding"));
        Ok(0)
    })
    .await
}

fn prepare(args: &Args, config: &Config, baseline: &Baseline) -> Result<(api::RunSpec, Context)> {
    let (code, project) = (args.job.code.clone().with(config), sources::project_of(&args.path));
    let mut workspace = Workspace::of(std::slice::from_ref(&args.path))?;
    code.add_files(&mut workspace)?;
    workspace.set_encoding(args.job.encoding.as_deref().or(config.encoding.as_deref()));
    workspace.warnings.extend(project.as_ref().map(sources::stale).transpose()?.flatten());
    for source in workspace.sources.all() {
        let lacking = source.silences().iter().filter(|silence| !silence.has_reason);
        let place = |line| format!("{}:{line}: `cupper: ignore` has no effect without a reason", source.path.display());
        workspace.warnings.extend(lacking.map(|silence| place(silence.comment_line)));
    }
    workspace.warnings.iter().for_each(|warning| warn(&printable(warning)));

    let mut job = args.job.limits.spec(api::Priority::Normal);
    let real = args.path.canonicalize().unwrap_or_default();
    job.labels.insert("name".into(), real.file_name().unwrap_or_default().display().to_string());
    job.property = args.property.as_ref().map_or(api::Property::Unspecified, |goal| goal.property).into();
    job.program = Some(workspace.program);
    let spec = api::RunSpec {
        budget: args.budget.or(config.budget),
        include: if args.entry.is_empty() { config.include.clone() } else { args.entry.clone() },
        generated_sources: sources::generated(project.as_ref(), &workspace.sources)?,
        // What is written must not depend on what the file held.
        known_code: if args.write_baseline { Vec::new() } else { baseline.code() },
        edits: args.since.as_ref().map(|revision| git::edits(&config.folder, revision)).transpose()?,
        fresh: args.fresh,
        ..config.run_spec(&code, job)
    };
    let (sources, baseline, repository) = (workspace.sources, baseline.fingerprints(), git::repository(&config.folder));
    Ok((spec, Context { sources, baseline, repository, heeds_comments: true, ..Context::default() }))
}

/// Returns the finished run, and whether the user ended it.
async fn complete(service: &Service, spec: api::RunSpec) -> Result<(api::Run, bool)> {
    let spinner = ProgressBar::new_spinner().with_message("reading the program");
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(120));
    }
    let id = service.submit_run(spec).await?;
    let show = |totals: api::RunTotals| {
        if totals.jobs > 0 {
            spinner.set_message(progress(totals));
        }
    };
    let followed = until_interrupted(service.follow_run(&id, show)).await;
    spinner.finish_and_clear();
    if let Some(run) = followed {
        return Ok((run?, false));
    }
    let cancelled = until_interrupted(tokio::time::timeout(WIND_DOWN, service.cancel_run(&id))).await;
    Ok((cancelled.and_then(|run| run.ok()).ok_or("the run was interrupted, and has not stopped yet")??, true))
}

fn progress(totals: api::RunTotals) -> String {
    let api::RunTotals { jobs, safe, violation, unknown, error, seconds_left, .. } = totals;
    let left = seconds_left.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let left = left.map(|left| format!("; up to {} left", HumanDuration(left))).unwrap_or_default();
    let begun = safe + violation + unknown + error;
    format!("{begun} of {jobs} jobs: {safe} safe, {violation} violation, {unknown} open{left}")
}

fn advice(reason: Reason) -> &'static str {
    match reason {
        Reason::Timeout | Reason::Solver => "raise --budget, or spend it on fewer methods with --entry or --since",
        Reason::Bounded => "raise --budget to look further, or have the method bound its inputs",
        other => next_step(other),
    }
}

fn report(args: &Args, run: &api::Run, jobs: &[Finished], context: &Context) -> Result<()> {
    match args.format {
        Format::Text if jobs.is_empty() && args.since.is_some() => print("The changes affect no public method.\n"),
        Format::Text => {
            short::shared_warnings(jobs).for_each(|warning| warn(&printable(warning)));
            print(&short::report(jobs, context, advice))
        }
        Format::Json => print(&json::lines(jobs, Some(run), context)),
        Format::Sarif => print(&sarif::log(jobs, context)),
        Format::Junit => print(&junit_xml::report(jobs, context, args.strict)),
    }
}

fn exit_code(args: &Args, jobs: &[Finished], context: &Context) -> Result<u8> {
    let is_unchecked = |job: &Finished| {
        job.verdict() == Verdict::Error
            || job.outcome.unknown.as_ref().is_some_and(|it| it.reason() == Reason::Unsupported)
    };
    if findings::distinct(jobs, context).iter().any(|found| found.standing == Standing::New) {
        Ok(EXIT_VIOLATION)
    } else if !jobs.is_empty() && jobs.iter().all(is_unchecked) {
        Err("no method could be checked".into())
    } else if args.strict && jobs.iter().any(|job| context.fails_strictly(job)) {
        Ok(EXIT_UNKNOWN)
    } else {
        Ok(0)
    }
}
