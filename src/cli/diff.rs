//! `cupper diff`.

use std::path::PathBuf;

use super::jobs::{Format, Report};
use super::{EXIT_INTERRUPTED, JobOptions, connected, print, until_interrupted, warn};
use crate::api;
use crate::client::{Result, Service, Workspace};
use crate::report::Context;
use crate::report::text::{count, printable};

/// How many added or removed methods the text names.
const MOST_NAMED: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// A source, a class file, a jar, a folder of them, a built project, or a git revision
    old: PathBuf,
    /// The same, of the version after the change
    new: PathBuf,
    /// Compare only this class, method or pattern, such as 'com.acme.*'
    #[arg(long, value_name = "METHOD")]
    entry: Vec<String>,
    /// Take a class or a package of the old version for this one of the new
    #[arg(long, value_name = "OLD=NEW", value_parser = rename)]
    rename: Vec<api::Rename>,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Write JUnit 5 tests that pass on the old version and fail on the new
    #[arg(long, value_name = "DIR")]
    emit_tests: Option<PathBuf>,
    #[command(flatten)]
    job: JobOptions,
}

fn rename(text: &str) -> Result<api::Rename> {
    match text.split_once('=').map(|(old, new)| (old.trim(), new.trim())) {
        Some((old, new)) if !old.is_empty() && !new.is_empty() => Ok(api::Rename { old: old.into(), new: new.into() }),
        _ => Err("expected two names, such as com.acme.Parser=com.acme.Reader".into()),
    }
}

pub async fn run(args: Args) -> Result<u8> {
    let (old, mut workspace) = (Workspace::of_version(&args.old)?, Workspace::of_version(&args.new)?);
    args.job.code.add_files(&mut workspace)?;
    if args.job.connection.server.is_some() {
        workspace.add_shown_sources()?;
    }
    workspace.set_encoding(args.job.encoding.as_deref());
    workspace.add_old_version(old);
    workspace.warnings.iter().for_each(|warning| warn(&printable(warning)));
    let program = api::Program { renames: args.rename.clone(), ..workspace.program };
    let context = Context { sources: workspace.sources, ..Context::default() };
    let report =
        Report { format: args.format, is_short: true, emit_tests: args.emit_tests.as_deref(), context: &context };

    connected(args.job.connection.clone(), async |service| {
        let Some((program, listing)) = until_interrupted(list(&args, &service, program)).await.transpose()? else {
            return Ok(EXIT_INTERRUPTED);
        };
        let mut spec = args.job.code.apply(args.job.limits.spec(api::Priority::Normal));
        (spec.program, spec.property) = (Some(program), api::Property::SameBehaviour.into());
        spec.labels.insert("name".into(), format!("{} to {}", args.old.display(), args.new.display()));
        let specs = listing.entries.iter().map(|entry| api::JobSpec { entry: entry.name.clone(), ..spec.clone() });
        let jobs = report.run(&service, async { Ok(specs) }).await?;
        match args.format {
            Format::Text => print(&summary(&listing))?,
            Format::Json | Format::Sarif => eprint!("{}", summary(&listing)),
        }
        Ok(jobs.map_or(EXIT_INTERRUPTED, |jobs| jobs.exit_code))
    })
    .await
}

async fn list(
    args: &Args,
    service: &Service,
    program: api::Program,
) -> Result<(api::Program, api::ListEntriesResponse)> {
    let program = service.share(program, 1).await?;
    let request =
        api::ListEntriesRequest { program: Some(program.clone()), include: args.entry.clone(), ..Default::default() };
    let advice = "\nA revision is compiled against the libraries of the working tree. If that cannot work, pass two built folders.";
    let has_revision = !args.old.exists() || !args.new.exists();
    let listing = service.list(request).await.map_err(|error| error + if has_revision { advice } else { "" })?;
    listing.warnings.iter().for_each(|warning| warn(&printable(warning)));
    Ok((service.share(program, listing.entries.len()).await?, listing))
}

/// The methods that have no job.
fn summary(listing: &api::ListEntriesResponse) -> String {
    let mut lines = Vec::new();
    for (what, names) in [("Removed", &listing.removed), ("Added", &listing.added)] {
        lines.extend((!names.is_empty()).then(|| format!("{what}: {}", count(names.len(), "method"))));
        lines.extend(names.iter().take(MOST_NAMED).map(|name| format!("  {}", printable(name))));
        lines.extend((names.len() > MOST_NAMED).then(|| format!("  and {} more", names.len() - MOST_NAMED)));
    }
    if listing.unaffected > 0 {
        lines.push(format!("Not affected by the change: {}", count(listing.unaffected as usize, "method")));
    }
    lines.into_iter().map(|line| line + "\n").collect()
}
