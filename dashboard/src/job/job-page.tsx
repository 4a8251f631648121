// One job, followed live.
import { Code } from "@connectrpc/connect";
import type { JSX } from "preact";
import { type Action, useAction } from "../api/action";
import { client, hasCode } from "../api/client";
import { type Finding, type Job, type JobSpec, Priority, type Progress } from "../gen/cupper/v1/cupper_pb";
import { Downloads } from "../parts/downloads";
import { findingKey } from "../parts/finding";
import {
  count,
  duration,
  facts,
  jobTitle,
  memberOf,
  parseEntry,
  place,
  plural,
  programName,
  propertyName,
  simpleName,
} from "../parts/format";
import { Missing, Pending, Problem, Refusal } from "../parts/notices";
import { Numbers } from "../parts/numbers";
import { jobStatus, StatusPill } from "../parts/status";
import { go, href, setParameter } from "../route";
import { FindingView } from "./finding-view";
import { useJob } from "./load";
import { SearchView } from "./search-view";
import { Caveats } from "./verdict";

/** The value of the parameter `finding` that shows the search in place of one. */
const SEARCH = "none";

function Work({ job, progress }: { job: Job; progress: Progress | undefined }): JSX.Element {
  const { statistics, wallSeconds = 0 } = job.outcome ?? progress ?? {};
  const limit = job.spec?.limits?.timeoutSeconds ?? 0;
  const numbers = {
    Time: job.outcome ? duration(wallSeconds) : `${duration(wallSeconds)} of ${duration(limit)}`,
    Paths: count(statistics?.paths ?? 0),
    Branches: count(statistics?.branches ?? 0),
    ...(job.outcome ? { Merges: count(statistics?.merges ?? 0) } : { Waiting: count(statistics?.frontier ?? 0) }),
    Instructions: count(statistics?.instructions ?? 0),
    Queries: count(statistics?.queries ?? 0),
    "Z3 calls": count(statistics?.solverCalls ?? 0),
    "Z3 time": duration(statistics?.solverSeconds ?? 0),
  };
  return <Numbers numbers={numbers} />;
}

function Heading({ job, action }: { job: Job; action: Action }): JSX.Element {
  const { id, runId, outcome, restarts } = job;
  const remove = async (): Promise<void> => {
    await client.deleteJob({ id });
    go("jobs");
  };
  const { packageName } = parseEntry(memberOf(job));
  return (
    <header class="heading">
      <StatusPill status={jobStatus(job)} />
      <div>
        <h1>{jobTitle(job)}</h1>
        <p>
          {runId ? <a href={href(`runs/${runId}`)}>Run of {programName(job) || "a program"}</a> : programName(job)} ·{" "}
          {facts(packageName, propertyName(job.spec?.property), restarts > 0 && plural(restarts, "restart"))}
        </p>
      </div>
      <nav class="actions">
        <Downloads id={id} isFinished={outcome !== undefined} action={action} />
        {!runId && (
          <button
            type="button"
            disabled={action.isDisabled}
            onClick={() => {
              if (!outcome) action.perform(() => client.cancelJob({ id }));
              else if (confirm("Delete this job?")) action.perform(remove);
            }}
          >
            {outcome ? "Delete" : "Cancel"}
          </button>
        )}
      </nav>
    </header>
  );
}

function Tabs({ findings, chosen }: { findings: Finding[]; chosen: Finding | undefined }): JSX.Element {
  return (
    <div class="tabs">
      {findings.map((finding) => (
        <button
          type="button"
          key={findingKey(finding)}
          aria-pressed={finding === chosen}
          onClick={() => setParameter("finding", findingKey(finding))}
        >
          {simpleName(finding.exception)} <small>{finding.location && place(finding.location)}</small>
        </button>
      ))}
      <button type="button" aria-pressed={!chosen} onClick={() => setParameter("finding", SEARCH)}>
        Search tree
      </button>
    </div>
  );
}

/** Opens a new job, which belongs to no run. */
async function submitAgain({ labels: { run: _, ...labels }, ...spec }: JobSpec): Promise<void> {
  const { id } = await client.submitJob({ spec: { ...spec, labels, priority: Priority.INTERACTIVE } });
  go(`jobs/${id}`);
}

export function JobPage({ id, query }: { id: string; query: URLSearchParams }): JSX.Element {
  const { value, error } = useJob(id);
  const action = useAction();
  if (hasCode(error, Code.NotFound)) {
    const runId = value?.job.runId;
    return (
      <Missing>
        There is no such job. It may have been deleted, or replaced by a later attempt of{" "}
        {runId ? <a href={href(`runs/${runId}`)}>its run</a> : "a run"}.
      </Missing>
    );
  }
  if (!value) return <Pending error={error} />;
  const { job, progress, tree } = value;
  const { spec, outcome } = job;
  const findings = outcome?.findings ?? [];
  const asked = query.get("finding");
  const finding = asked === SEARCH ? undefined : (findings.find((it) => findingKey(it) === asked) ?? findings[0]);
  const retry =
    spec && !action.isDisabled
      ? (change: (spec: JobSpec) => JobSpec): void => action.perform(() => submitAgain(change(spec)))
      : undefined;
  return (
    <article class="page">
      <Heading job={job} action={action} />
      <Problem error={action.error} />
      <Refusal error={error} />
      {findings.length > 0 && <Tabs findings={findings} chosen={finding} />}
      {finding ? (
        <FindingView key={findingKey(finding)} jobId={id} finding={finding} index={findings.indexOf(finding)} />
      ) : (
        <SearchView job={job} tree={tree} retry={retry} />
      )}
      {outcome && <Caveats outcome={outcome} />}
      {!finding && !outcome?.error && <Work job={job} progress={progress} />}
    </article>
  );
}
