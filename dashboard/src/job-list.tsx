// The live, filterable list of jobs.
import { useEffect, useState } from "preact/hooks";
import { client, follow } from "./client";
import { duration, kebab, property, StatusIcon, simpleName, status, title, when } from "./format";
import { type Job, JobState, Reason, Verdict } from "./gen/cupper/v1/cupper_pb";

const FILTERS = {
  All: {},
  Violation: { verdict: Verdict.VIOLATION },
  Safe: { verdict: Verdict.SAFE },
  Unknown: { verdict: Verdict.UNKNOWN },
  Error: { verdict: Verdict.ERROR },
  Running: { state: JobState.RUNNING },
  Queued: { state: JobState.QUEUED },
};
type FilterName = keyof typeof FILTERS;

const PAGE = 100;
/** The least milliseconds between listings while jobs keep changing; slow ones are spaced out further. */
const PACE = 250;

/** Lists again after each change, so that the server alone decides what a filter matches. */
function useJobs(name: FilterName, text: string, pages: number) {
  const [listing, setListing] = useState<{ jobs: Job[]; more: boolean }>();
  useEffect(() => {
    const list = async (signal: AbortSignal) => {
      const jobs: Job[] = [];
      let pageToken = "";
      do {
        const pageSize = pages * PAGE - jobs.length;
        const page = await client.listJobs({ filter: { ...FILTERS[name], text }, pageSize, pageToken }, { signal });
        jobs.push(...page.jobs);
        pageToken = page.nextPageToken;
      } while (pageToken && jobs.length < pages * PAGE);
      setListing({ jobs, more: pageToken !== "" });
    };
    const watch = async (signal: AbortSignal) => {
      let listings = Promise.resolve();
      let due = false;
      for await (const _ of client.watchJobs({}, { signal })) {
        if (due) continue;
        due = true;
        listings = listings.then(async () => {
          due = false;
          const began = performance.now();
          // A server that fails to list also ends the stream, which starts all this again.
          await list(signal).catch(() => {});
          await new Promise((resolve) => setTimeout(resolve, Math.max(PACE, 5 * (performance.now() - began))));
        });
      }
      throw new Error("the stream ended");
    };
    return follow(watch, () => {});
  }, [name, text, pages]);
  return listing;
}

function detail(job: Job): string {
  const { outcome } = job;
  if (outcome?.findings[0]) return simpleName(outcome.findings[0].exception);
  return outcome?.unknown ? kebab(Reason, outcome.unknown.reason) : property(job);
}

export function JobList({ selected }: { selected: string | undefined }) {
  const [filter, setFilter] = useState<FilterName>("All");
  const [text, setText] = useState("");
  const [pages, setPages] = useState(1);
  const listing = useJobs(filter, text.trim(), pages);
  return (
    <aside class="jobs" aria-label="Jobs">
      <div class="filters">
        <input
          type="search"
          placeholder="Filter by entry, file or label"
          aria-label="Filter jobs"
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <div class="chips">
          {(Object.keys(FILTERS) as FilterName[]).map((name) => (
            <button type="button" key={name} aria-pressed={name === filter} onClick={() => setFilter(name)}>
              {name}
            </button>
          ))}
        </div>
      </div>
      <div class="rows">
        {listing?.jobs.map((job) => (
          <a key={job.id} href={`#/jobs/${job.id}`} aria-current={job.id === selected && "page"} title={title(job)}>
            <StatusIcon status={status(job)} />
            <strong>{title(job)}</strong>
            <small>{when(job.createTime)}</small>
            <span>{detail(job)}</span>
            <small>{job.outcome ? duration(job.outcome.wallSeconds) : status(job)}</small>
          </a>
        ))}
        {listing?.jobs.length === 0 && (
          <p class="empty">{filter === "All" && !text ? "No jobs yet" : "No job matches"}</p>
        )}
        {listing?.more && (
          <button type="button" class="quiet" onClick={() => setPages(pages + 1)}>
            Show older jobs
          </button>
        )}
      </div>
    </aside>
  );
}
