// The jobs of a run that are neither safe nor a violation, by their reason.
import type { JSX } from "preact";
import { useAction } from "../api/action";
import { client } from "../api/client";
import { useServer } from "../api/server";
import { type Job, Reason, type Run } from "../gen/cupper/v1/cupper_pb";
import { count, entryOf, facts, groupBy, jobTitle, kebab, propertyName } from "../parts/format";
import { LongList } from "../parts/lists";
import { Problem } from "../parts/notices";
import { isFinished, jobStatus, StatusIcon } from "../parts/status";
import { explain, type Remedy, remedyFor } from "../parts/unknown";
import { go, href } from "../route";
import { runName } from "./load";

function JobRows({ jobs, label }: { jobs: Job[]; label: string }): JSX.Element {
  return (
    <LongList items={jobs} first={4} label={label} class="rows">
      {(job) => (
        <li key={job.id}>
          <a href={href(`jobs/${job.id}`)}>
            <StatusIcon status={jobStatus(job)} />
            <div>
              <strong>{jobTitle(job)}</strong>
              <small>
                {facts(propertyName(job.spec?.property), job.outcome?.unknown?.detail, job.outcome?.error?.message)}
              </small>
            </div>
          </a>
        </li>
      )}
    </LongList>
  );
}

/** Starts a run of just the remedy's entries. It has a name of its own, so that no whole run is compared with it. */
async function retry(run: Run, { jobs, apply, workFactor }: Remedy): Promise<void> {
  const { spec } = await client.getRun({ id: run.id, wholeSpec: true });
  if (!spec?.job) return;
  const labels = { ...spec.job.labels, name: `${runName(run).replace(/ \(retry\)$/, "")} (retry)` };
  const entries = [...new Set(jobs.map(entryOf))];
  const budget = spec.budget && spec.budget * workFactor;
  const next = await client.submitRun({ spec: { ...spec, job: { ...apply(spec.job), labels }, entries, budget } });
  go(`runs/${next.id}`);
}

function ReasonGroup({ run, reason, jobs }: { run: Run; reason: Reason; jobs: Job[] }): JSX.Element {
  const { title, meaning, advice } = explain(reason);
  const remedy = remedyFor(reason, jobs, useServer().info?.maxLimits);
  const action = useAction();
  return (
    <div class="reason">
      <header>
        <div>
          <h3>
            {title} <span class="tag">{count(jobs.length)}</span> <small>{kebab(Reason, reason)}</small>
          </h3>
          <p>
            {meaning} {isFinished(run) ? advice : "The run may still come back to these."}
          </p>
        </div>
        {remedy && isFinished(run) && (
          <button type="button" disabled={action.isDisabled} onClick={() => action.perform(() => retry(run, remedy))}>
            {remedy.label}
          </button>
        )}
      </header>
      <Problem error={action.error} />
      <JobRows jobs={jobs} label={title} />
    </div>
  );
}

export function Unknowns({ run, jobs }: { run: Run; jobs: Job[] }): JSX.Element | null {
  if (jobs.length === 0) return null;
  const groups = groupBy(jobs, (job) => job.outcome?.unknown?.reason ?? Reason.UNSPECIFIED);
  return (
    <section class="card" aria-label="Unknown">
      <header>
        <h2>Unknown</h2>
        <span class="tag">{count(jobs.length)}</span>
        <small>Neither proved nor shown to fail</small>
      </header>
      {groups
        .toSorted(([, a], [, b]) => b.length - a.length)
        .map(([reason, jobs]) => (
          <ReasonGroup key={reason} run={run} reason={reason} jobs={jobs} />
        ))}
    </section>
  );
}

export function Errors({ jobs }: { jobs: Job[] }): JSX.Element | null {
  if (jobs.length === 0) return null;
  return (
    <section class="card">
      <header>
        <h2>Errors</h2>
        <span class="tag">{count(jobs.length)}</span>
        <small>Not checked</small>
      </header>
      <JobRows jobs={jobs} label="Errors" />
    </section>
  );
}
