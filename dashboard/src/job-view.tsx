// One job, followed live.
import { Code } from "@connectrpc/connect";
import { useEffect, useState } from "preact/hooks";
import { type Artifact, client, describe, download, follow, hasCode } from "./client";
import { Exploration } from "./exploration";
import { count, duration, property, StatusIcon, status, title } from "./format";
import { type Job, type Location, type Progress, Report, type Statistics } from "./gen/cupper/v1/cupper_pb";
import { Numbers } from "./numbers";
import { SourceView } from "./source-view";
import { TreeView } from "./tree-view";
import { VerdictView } from "./verdict";

interface Followed {
  job?: Job;
  progress?: Progress;
  tree: Exploration;
  missing?: boolean;
}

function useJob(id: string): Followed {
  const [followed, setFollowed] = useState<Followed>(() => ({ tree: new Exploration() }));
  useEffect(() => {
    const state: Followed = { tree: new Exploration() };
    let afterSequence = 0n;
    const watch = async (signal: AbortSignal) => {
      state.job = await client.getJob({ id }, { signal });
      setFollowed({ ...state });
      for await (const { events } of client.watchJob({ id, afterSequence }, { signal })) {
        for (const event of events) {
          afterSequence = event.sequence;
          if (event.kind.case === "restarted") state.tree = new Exploration();
          if (event.kind.case === "progress") state.progress = event.kind.value;
          state.tree.apply(event);
        }
        if (!state.job.outcome && events.some(({ kind }) => /^(started|restarted|verdict)$/.test(kind.case ?? ""))) {
          state.job = await client.getJob({ id }, { signal });
        }
        setFollowed({ ...state });
      }
    };
    return follow(watch, (error) => setFollowed({ ...state, missing: hasCode(error, Code.NotFound) }));
  }, [id]);
  return followed;
}

function Work({ job, statistics, seconds }: { job: Job; statistics: Statistics | undefined; seconds: number }) {
  const limit = job.spec?.limits?.timeoutSeconds ?? 0;
  const numbers = {
    Time: job.outcome ? duration(seconds) : `${duration(seconds)} of ${duration(limit)}`,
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

function downloads({ outcome, spec }: Job): [string, Artifact][] {
  const report = (name: string, value: Report): [string, Artifact] => [name, { case: "report", value }];
  return [
    ...(outcome ? [report("JSON report", Report.JSON), report("SARIF", Report.SARIF)] : []),
    ...(outcome?.findings.length
      ? [report("JUnit test", Report.JUNIT), report("GraphML witness", Report.GRAPHML)]
      : []),
    ...(spec?.program?.files ?? [])
      .slice(0, 20)
      .map(({ name }): [string, Artifact] => [name, { case: "file", value: name }]),
  ];
}

function emptyTree(job: Job): string {
  if (job.spec?.limits?.treeEvents === 0n) return "This job was submitted without its tree.";
  return job.outcome ? "No path was explored." : "The tree appears here as it grows.";
}

export function JobView({ id }: { id: string }) {
  const { job, progress, tree, missing } = useJob(id);
  const [shown, setShown] = useState<Location>();
  const [problem, setProblem] = useState("");
  if (missing) return <p class="empty">There is no such job. It may have been deleted.</p>;
  if (!job) return null;
  const { outcome } = job;
  const act = (action: Promise<unknown>) =>
    action.then(
      () => setProblem(""),
      (error) => setProblem(describe(error)),
    );
  const remove = async () => {
    await client.deleteJob({ id });
    location.hash = "#/";
  };
  const show = (location: Location) => setShown({ ...location });
  const focus =
    shown ?? outcome?.findings[0]?.location ?? outcome?.unknown?.location ?? outcome?.proof?.invariants[0]?.location;
  const facts = [property(job), outcome?.entry, job.restarts > 0 && `restarts: ${job.restarts}`];
  return (
    <article class="page job">
      <header class="heading">
        <span class={`pill ${status(job)}`}>
          <StatusIcon status={status(job)} />
          {status(job)}
        </span>
        <div>
          <h1>{title(job)}</h1>
          <p>{facts.filter(Boolean).join(" · ")}</p>
        </div>
        <button type="button" popovertarget="downloads">
          Download
        </button>
        <div id="downloads" popover="auto" class="card menu">
          {downloads(job).map(([name, artifact]) => (
            <button
              type="button"
              key={name}
              class="quiet"
              popovertarget="downloads"
              onClick={() => act(download(id, artifact))}
            >
              {name}
            </button>
          ))}
        </div>
        {outcome ? (
          <button type="button" onClick={() => confirm("Delete this job?") && act(remove())}>
            Delete
          </button>
        ) : (
          <button type="button" onClick={() => act(client.cancelJob({ id }))}>
            Cancel
          </button>
        )}
      </header>
      {problem && <pre role="alert">{problem}</pre>}
      {outcome && <VerdictView outcome={outcome} show={show} />}
      <div class="panes">
        <SourceView job={job} tree={tree} focus={focus} />
        <TreeView tree={tree} placeholder={emptyTree(job)} show={show} />
      </div>
      <Work
        job={job}
        statistics={(outcome ?? progress)?.statistics}
        seconds={(outcome ?? progress)?.wallSeconds ?? 0}
      />
    </article>
  );
}
