// The list of single jobs, with its filters.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { client, listPages } from "../api/client";
import { usePoll } from "../api/load";
import { type Job, JobState, Verdict } from "../gen/cupper/v1/cupper_pb";
import { duration, facts, jobTitle, programName, propertyName, simpleName, when } from "../parts/format";
import { Pending, Refusal } from "../parts/notices";
import { Search } from "../parts/search";
import { jobStatus, StatusIcon } from "../parts/status";
import { explain } from "../parts/unknown";
import { href, setParameter } from "../route";

const FILTERS = new Map<string, { verdict?: Verdict; state?: JobState }>([
  ["violation", { verdict: Verdict.VIOLATION }],
  ["unknown", { verdict: Verdict.UNKNOWN }],
  ["error", { verdict: Verdict.ERROR }],
  ["safe", { verdict: Verdict.SAFE }],
  ["running", { state: JobState.RUNNING }],
  ["queued", { state: JobState.QUEUED }],
]);

const PAGE_SIZE = 100;

function Row({ job }: { job: Job }): JSX.Element {
  const { findings = [], unknown, wallSeconds } = job.outcome ?? {};
  const result = findings[0] ? simpleName(findings[0].exception) : unknown && explain(unknown.reason).title;
  return (
    <li>
      <a href={href(`jobs/${job.id}`)}>
        <StatusIcon status={jobStatus(job)} />
        <div>
          <strong>{jobTitle(job)}</strong>
          <small>{facts(result, propertyName(job.spec?.property), programName(job))}</small>
        </div>
        <small>{wallSeconds === undefined ? jobStatus(job) : duration(wallSeconds)}</small>
        <small class="time">{when(job.createTime)}</small>
      </a>
    </li>
  );
}

export function JobList({ query }: { query: URLSearchParams }): JSX.Element {
  const [pages, setPages] = useState(1);
  const [status, text, withRuns] = [query.get("status") ?? "", query.get("q")?.trim() ?? "", query.has("runs")];
  const filter = { ...FILTERS.get(status), text, withoutRun: !withRuns };
  const { value, error } = usePoll(
    (signal) =>
      listPages(async (pageToken) => {
        const page = await client.listJobs({ filter, pageSize: PAGE_SIZE, pageToken }, { signal });
        return { ...page, items: page.jobs };
      }, pages * PAGE_SIZE),
    [status, text, withRuns, pages],
  );
  return (
    <article class="page narrow">
      <header class="heading">
        <div>
          <h1>Jobs</h1>
          <p>A job checks one property of one method.</p>
        </div>
        <label class="check">
          <input type="checkbox" checked={withRuns} onChange={() => setParameter("runs", withRuns ? "" : "yes")} />
          Include the jobs of runs
        </label>
      </header>
      <Search query={query} />
      <div class="chips">
        {["", ...FILTERS.keys()].map((name) => (
          <button type="button" key={name} aria-pressed={name === status} onClick={() => setParameter("status", name)}>
            {name || "all"}
          </button>
        ))}
      </div>
      <section class="card">
        {value ? <Refusal error={error} /> : <Pending error={error} />}
        {value?.items.length === 0 && <p class="empty">{status || text ? "No job matches." : "No jobs yet."}</p>}
        <ul class="rows" aria-label="Jobs">
          {value?.items.map((job) => (
            <Row key={job.id} job={job} />
          ))}
          {value?.hasMore && (
            <li class="more">
              <button type="button" class="link" onClick={() => setPages(pages + 1)}>
                Show older jobs
              </button>
            </li>
          )}
        </ul>
      </section>
    </article>
  );
}
