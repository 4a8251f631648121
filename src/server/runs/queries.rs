//! Lists runs and what they found, and compares them.

use std::collections::{BTreeMap, HashSet};

use tonic::Status;

use super::{Runs, abridged};
use crate::api;
use crate::report::findings::{self, ChangedCode, Standing};
use crate::report::{Context, Finished};
use crate::server::artifacts::Subject;
use crate::server::{convert, request};
use crate::store;

/// How many answers are read at a time, so that a large run does not hold up the store.
const PAGE: usize = 1000;

impl Runs {
    pub async fn list(&self, owner: String, request: api::ListRunsRequest) -> Result<api::ListRunsResponse, Status> {
        let (size, before) = request::page(request.page_size, &request.page_token)?;
        let rows = self.jobs.store.read(move |db| db.list_runs(&owner, before.unwrap_or(i64::MAX), size + 1)).await?;
        Ok(api::ListRunsResponse {
            runs: rows.iter().take(size).map(abridged).collect::<Result<_, _>>()?,
            next_page_token: if rows.len() > size { rows[size - 1].number.to_string() } else { String::new() },
        })
    }

    pub async fn list_jobs(
        &self,
        owner: &str,
        request: api::ListRunJobsRequest,
    ) -> Result<api::ListRunJobsResponse, Status> {
        let (size, place) = request::page(request.page_size, &request.page_token)?;
        let (run, entry) = (self.row(owner, &request.id).await?.number, request.entry.to_lowercase());
        let verdict = Some(request.verdict).filter(|&verdict| verdict != 0);
        let rows =
            self.jobs.store.read(move |db| db.answers(run, place.unwrap_or(0), verdict, &entry, size + 1)).await?;
        let whole = |(_, row, outcome): &(i64, store::Job, Vec<u8>)| {
            let mut job = convert::abridged_job(row)?;
            job.spec.get_or_insert_default().program = None;
            Ok(api::Job { outcome: Some(convert::decode(outcome)?), ..job })
        };
        Ok(api::ListRunJobsResponse {
            jobs: rows.iter().take(size).map(whole).collect::<Result<_, Status>>()?,
            next_page_token: rows.get(size).map(|(place, ..)| place.to_string()).unwrap_or_default(),
        })
    }

    pub async fn all_jobs(&self, owner: &str, id: &str, verdict: api::Verdict) -> Result<Vec<api::Job>, Status> {
        let (id, page_size, verdict) = (id.into(), PAGE as i32, verdict.into());
        let (mut request, mut jobs) =
            (api::ListRunJobsRequest { id, page_size, verdict, ..Default::default() }, Vec::new());
        loop {
            let page = self.list_jobs(owner, request.clone()).await?;
            jobs.extend(page.jobs);
            if page.next_page_token.is_empty() {
                return Ok(jobs);
            }
            request.page_token = page.next_page_token;
        }
    }

    async fn findings(&self, owner: &str, id: &str) -> Result<Vec<api::RunFinding>, Status> {
        let changed = ChangedCode::of(&self.get(owner, id).await?.code);
        let context = Context { changed, ..Subject::find(self, owner, id).await?.context() };
        let jobs = self.all_jobs(owner, id, api::Verdict::Violation).await?;
        let jobs: Vec<_> = jobs.into_iter().map(Finished::from).collect();
        let describe = |found: findings::Found| api::RunFinding {
            finding: Some(found.finding.clone()),
            job_id: found.job.id.clone(),
            entry: found.job.outcome.entry.clone(),
            property: found.job.spec.property,
            fingerprint: context.fingerprint(found.finding),
            changed: context.changed.bears_on(found.finding),
            ignored: found.standing == Standing::Ignored,
        };
        Ok(findings::distinct(&jobs, &context).into_iter().map(describe).collect())
    }

    pub async fn list_findings(
        &self,
        owner: &str,
        request: api::ListFindingsRequest,
    ) -> Result<api::ListFindingsResponse, Status> {
        let (size, skipped) = request::page(request.page_size, &request.page_token)?;
        let (skipped, text) =
            (usize::try_from(skipped.unwrap_or(0)).unwrap_or(usize::MAX), request.text.to_lowercase());
        let has_text = |found: &api::RunFinding| {
            let classes = found.finding.iter().flat_map(|it| &it.location).map(|location| &location.class_name);
            let mut names = found.finding.iter().map(|it| &it.exception).chain(classes).chain([&found.entry]);
            names.any(|name| name.to_lowercase().contains(&text))
        };
        let all = self.findings(owner, &request.id).await?.into_iter();
        let mut rest = all.filter(|found| (found.changed || !request.only_changed) && has_text(found)).skip(skipped);
        let findings = rest.by_ref().take(size).collect();
        let next_page_token = rest.next().map(|_| (skipped + size).to_string()).unwrap_or_default();
        Ok(api::ListFindingsResponse { findings, next_page_token })
    }

    pub async fn compare(
        &self,
        owner: &str,
        api::CompareRunsRequest { old_id, new_id }: api::CompareRunsRequest,
    ) -> Result<api::CompareRunsResponse, Status> {
        let mut verdicts: BTreeMap<(String, i32), [i32; 2]> = BTreeMap::new();
        for (side, id) in [&old_id, &new_id].into_iter().enumerate() {
            if self.row(owner, id).await?.finished.is_none() {
                return Err(Status::failed_precondition(format!("the run {id} has not finished")));
            }
            for job in self.all_jobs(owner, id, api::Verdict::Unspecified).await?.into_iter().map(Finished::from) {
                verdicts.entry((job.spec.entry, job.spec.property)).or_default()[side] = job.outcome.verdict;
            }
        }
        let changes = verdicts.into_iter().filter(|(_, [old, new])| old != new).map(
            |((entry, property), [old_verdict, new_verdict])| api::VerdictChange {
                entry,
                property,
                old_verdict,
                new_verdict,
            },
        );
        let (old, new) = (self.findings(owner, &old_id).await?, self.findings(owner, &new_id).await?);
        let only_in = |these: &[api::RunFinding], others: &[api::RunFinding]| {
            let others: HashSet<_> = others.iter().map(|other| &other.fingerprint).collect();
            these.iter().filter(|found| !others.contains(&found.fingerprint)).cloned().collect()
        };
        Ok(api::CompareRunsResponse {
            added: only_in(&new, &old),
            removed: only_in(&old, &new),
            changes: changes.collect(),
        })
    }
}
