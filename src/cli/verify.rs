//! `cupper verify`.

use std::collections::HashSet;
use std::path::PathBuf;

use super::jobs::{FEW_JOBS, Format, Report, write};
use super::{EXIT_INTERRUPTED, JobOptions, connected, warn};
use crate::api;
use crate::client::{Goal, Result, Service, Task, Workspace, read_baseline};
use crate::report::text::printable;
use crate::report::{Context, PROPERTIES, graphml, is_about_class};

#[derive(clap::Args)]
pub struct Args {
    /// Sources, class files, jars, wars, folders of them, a built Maven or Gradle project, or a task definition
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// valid-assert, no-runtime-exception, termination, object-laws, no-deadlock, no-data-race, thread-safe, test-passes or
    /// a .prp file [default: the first two]
    #[arg(long, value_name = "NAME|FILE", value_parser = Goal::parse)]
    property: Option<Goal>,
    /// CLASS.METHOD, CLASS for object-laws and thread-safe, or a pattern such as 'com.acme.*' [default: main, or without one every public method]
    #[arg(long, value_name = "METHOD")]
    entry: Vec<String>,
    /// Check that the JUnit tests pass, for all values of their parameters; --entry chooses among them
    #[arg(long, conflicts_with = "property")]
    tests: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Hide the findings in this file, from --format json or `check --write-baseline`
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write the first violation as an SV-COMP witness, in GraphML
    #[arg(long, value_name = "FILE")]
    witness: Option<PathBuf>,
    /// Write JUnit 5 tests for the violations and the explored paths
    #[arg(long, value_name = "DIR")]
    emit_tests: Option<PathBuf>,
    #[command(flatten)]
    job: JobOptions,
}

impl Args {
    pub fn is_remote(&self) -> bool {
        self.job.connection.server.is_some()
    }
}

pub async fn run(args: Args) -> Result<u8> {
    let task = match &args.paths[..] {
        [path] if Task::is_definition(path) => Some(Task::read(path)?),
        paths if paths.iter().any(|path| Task::is_definition(path)) => {
            return Err("verify takes a task definition by itself; use `cupper batch` for several".into());
        }
        _ => None,
    };
    let goals = match (&args.property, &task) {
        _ if args.tests => vec![Goal::of(api::Property::TestPasses)],
        (Some(goal), Some(task)) if goal.entry.is_none() => {
            vec![task.goals.iter().find(|listed| listed.property == goal.property).unwrap_or(goal).clone()]
        }
        (Some(goal), _) => vec![goal.clone()],
        (None, Some(task)) if task.goals.is_empty() => {
            return Err(format!(
                "{}: the task has no property that Cupper checks; name one with --property",
                task.path.display()
            ));
        }
        (None, Some(task)) => task.goals.clone(),
        (None, None) => PROPERTIES.map(Goal::of).into(),
    };
    let mut workspace = Workspace::of(task.as_ref().map_or(&args.paths, |task| &task.inputs))?;
    if are_tests(&goals) {
        args.paths.iter().try_for_each(|path| workspace.add_tests(path))?;
    }
    args.job.code.add_files(&mut workspace)?;
    if args.job.connection.server.is_some() {
        workspace.add_shown_sources()?;
    }
    workspace.warnings.iter().for_each(|warning| warn(warning));
    workspace.set_encoding(args.job.encoding.as_deref());
    let context = Context {
        sources: workspace.sources,
        baseline: args.baseline.as_deref().map(read_baseline).transpose()?.unwrap_or_default().fingerprints(),
        task: task.map(|task| task.path.display().to_string()),
        ..Context::default()
    };
    let report =
        Report { format: args.format, is_short: false, emit_tests: args.emit_tests.as_deref(), context: &context };
    connected(args.job.connection.clone(), async |service| {
        let Some(jobs) = report.run(&service, plan(&args, &service, workspace.program, &goals)).await? else {
            return Ok(EXIT_INTERRUPTED);
        };
        if let Some((path, witness)) =
            args.witness.as_ref().zip(jobs.finished.iter().find_map(|job| graphml::witness(job, &context)))
        {
            write(path, &witness)?;
        }
        Ok(jobs.exit_code)
    })
    .await
}

fn are_tests(goals: &[Goal]) -> bool {
    goals.iter().any(|goal| goal.property == api::Property::TestPasses)
}

/// A job for each entry and property. They are made as they are needed, since each names all the files.
async fn plan(
    args: &Args,
    service: &Service,
    program: api::Program,
    goals: &[Goal],
) -> Result<impl ExactSizeIterator<Item = api::JobSpec>> {
    let program = service.share(program, FEW_JOBS).await?;
    let mut entries: Vec<Option<String>> = Vec::new();
    if args.entry.is_empty() && goals.iter().all(|goal| goal.entry.is_some()) {
        entries.push(None);
    } else {
        for pattern in args.entry.iter().map(String::as_str).chain(args.entry.is_empty().then_some("")) {
            let names = match are_tests(goals) {
                true => names(service.tests(&program, pattern).await?),
                false if goals.iter().all(|goal| is_about_class(goal.property)) => {
                    classes(service, &program, pattern).await?
                }
                false => resolve(service, &program, pattern, &args.job.code.stub).await?,
            };
            entries.extend(names.into_iter().map(Some));
        }
    }
    let mut seen = HashSet::new();
    entries.retain(|entry| seen.insert(entry.clone()));

    let jobs = entries.len() * goals.len();
    let mut spec = args.job.code.apply(args.job.limits.spec(api::Priority::Normal));
    spec.program = Some(service.share(program, jobs).await?);
    // A task's program reads its inputs from `Verifier` alone.
    spec.open_world &= !Task::is_definition(&args.paths[0]) && goals.iter().all(|goal| goal.entry.is_none());
    spec.examples = args.emit_tests.is_some();
    spec.labels.insert("name".into(), args.paths[0].display().to_string());
    if let Some(limits) = spec.limits.as_mut().filter(|_| args.job.connection.server.is_some() && jobs <= FEW_JOBS) {
        // The server's dashboard shows the tree.
        limits.tree_events = None;
    }
    let pairs: Vec<_> = entries.iter().flat_map(|entry| goals.iter().map(|goal| (entry.clone(), goal))).collect();
    Ok(pairs.into_iter().map(move |(entry, goal)| api::JobSpec {
        entry: entry.or(goal.entry.clone()).unwrap_or_default(),
        property: goal.property.into(),
        // One property's runs are enough, and only this one tells intended exceptions from bugs.
        examples: spec.examples && (goals.len() == 1 || goal.property == api::Property::NoRuntimeException),
        ..spec.clone()
    }))
}

fn names(listing: api::ListEntriesResponse) -> Vec<String> {
    listing.warnings.iter().for_each(|warning| warn(&printable(warning)));
    listing.entries.into_iter().map(|entry| entry.name).collect()
}

/// The classes that have a public method which a pattern stands for. A name is a class's own.
async fn classes(service: &Service, program: &api::Program, pattern: &str) -> Result<Vec<String>> {
    if !pattern.is_empty() && !pattern.contains('*') {
        return Ok(vec![pattern.into()]);
    }
    let listing = service.entries(program, if pattern.is_empty() { "*" } else { pattern }, &[]).await?;
    Ok(listing.entries.into_iter().filter_map(|entry| Some(entry.location?.class_name)).collect())
}

async fn resolve(service: &Service, program: &api::Program, pattern: &str, stubs: &[String]) -> Result<Vec<String>> {
    match service.entries(program, pattern, stubs).await {
        Ok(listing) => Ok(names(listing)),
        Err(message) if pattern.contains('*') => Err(message),
        // The job's own error says what is wrong, in the format that the user asked for.
        _ => {
            if let Some(meant) = near_miss(service, program, pattern).await {
                warn(&format!("there is no entry {pattern}; did you mean --entry '{}'?", printable(&meant)));
            }
            Ok(vec![pattern.into()])
        }
    }
}

/// What a name may have been meant as, if it lacks its method, its package or its class.
async fn near_miss(service: &Service, program: &api::Program, name: &str) -> Option<String> {
    if name.is_empty() {
        return None;
    }
    for pattern in [format!("{name}.*"), format!("*.{name}"), format!("*.{name}.*")] {
        let listing = service.entries(program, &pattern, &[]).await.unwrap_or_default();
        if let Some(first) = listing.entries.into_iter().next() {
            return Some(if pattern.ends_with('*') { pattern } else { first.name });
        }
    }
    None
}
