//! Lists a program's entries, which may mean compiling it.

use std::time::Duration;

use tonic::Status;

use super::errands::Errands;
use super::jobs::Jobs;
use super::request;
use crate::api;
use crate::entry::{Changes, Selection};
use crate::job::Location;
use crate::run::{self, Build};

const COMPILE_TIME: Duration = Duration::from_secs(120);

pub async fn list(
    jobs: &Jobs,
    errands: &Errands,
    owner: &str,
    client: &str,
    request: api::ListEntriesRequest,
) -> Result<api::ListEntriesResponse, Status> {
    let api::ListEntriesRequest { program, pattern, stubs, tests, of_run, include, exclude, generated_sources } =
        request;
    request::at_most("bytes of pattern", pattern.len(), request::NAME_BYTES)?;
    request::at_most("bytes of stubs", stubs.iter().map(|stub| stub.len() + 1).sum(), request::OPTIONS_BYTES)?;
    request::patterns(&include, &exclude)?;
    let program = request::program(&mut program.unwrap_or_default(), &jobs.policy)?;
    let (stored, writer) = (program.data.clone(), owner.to_owned());
    jobs.store.write(move |db| db.add_program(&writer, &program)).await?;

    let (_turn, listed_for) = (errands.turn(owner, client).await, client.to_owned());
    let (program, engine) = (jobs.programs.load(&jobs.store, owner, stored).await?, jobs.engine.clone());
    let listed = errands.run(client, COMPILE_TIME, move |deadline| {
        let pattern = Some(&*pattern).filter(|pattern| !pattern.is_empty());
        let classpath = program.compile_for(&listed_for, &engine, deadline)?;
        if program.has_old_version() {
            return engine.changes(&classpath, &include);
        }
        let listing = if tests {
            engine.tests(&classpath, pattern)
        } else if of_run {
            let selection = Selection { include: &include, exclude: &exclude, stubs: &stubs };
            let generated = generated_sources.iter().map(String::as_str).collect();
            run::entries(&Build::new(&engine, &classpath, Vec::new())?, &selection, &generated)
        } else {
            engine.entries(&classpath, pattern, &stubs)
        };
        Ok((listing?, Changes::default()))
    });
    let (listing, Changes { added, removed, unaffected }) = listed.await?.map_err(Status::invalid_argument)?;
    let entry = |(name, location): (_, Location)| api::Entry { name, location: Some(location.into()) };
    let entries = listing.entries.into_iter().map(entry).collect();
    Ok(api::ListEntriesResponse { entries, warnings: listing.warnings, added, removed, unaffected: unaffected as u32 })
}
