// One run: its totals, findings, unknowns and methods.
import { Code } from "@connectrpc/connect";
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { useAction } from "../api/action";
import { client, hasCode } from "../api/client";
import { type Job, Reason, type Run, type RunFinding } from "../gen/cupper/v1/cupper_pb";
import { Downloads } from "../parts/downloads";
import { entryLabel, entryOf, facts, kebab, matches, plural, propertyName, when } from "../parts/format";
import { Missing, Pending, Problem, Refusal, Remarks } from "../parts/notices";
import { Search } from "../parts/search";
import { isFinished, runStatus, StatusPill, verdictStatus } from "../parts/status";
import { go, href } from "../route";
import { Findings } from "./findings";
import { type Answers, runName, useAnswers, usePrevious, useRun } from "./load";
import { MethodTree } from "./method-tree";
import { Totals } from "./totals";
import { Errors, Unknowns } from "./unanswered";

const verdictOf = (job: Job): string => verdictStatus(job.outcome?.verdict ?? 0);

function jobText(job: Job): string {
  const { findings = [], unknown } = job.outcome ?? {};
  const names = [entryOf(job), propertyName(job.spec?.property), unknown && kebab(Reason, unknown.reason)];
  return [...names, ...findings.map(({ exception }) => exception)].join(" ");
}

function findingText({ entry, property, finding }: RunFinding): string {
  const thrower = `${finding?.location?.className}.${finding?.location?.method}`;
  return [entry, entryLabel(entry), propertyName(property), finding?.exception, thrower].join(" ");
}

function Heading({ run }: { run: Run }): JSX.Element {
  const action = useAction();
  const { id, spec } = run;
  const remove = async (): Promise<void> => {
    await client.deleteRun({ id });
    go("runs");
  };
  return (
    <>
      <header class="heading">
        <StatusPill status={runStatus(run)} />
        <div>
          <h1>{runName(run)}</h1>
          <p>{facts(`Started ${when(run.createTime)}`, spec?.budget !== undefined && `budget ${spec.budget} s`)}</p>
        </div>
        <nav class="actions">
          <a class="button" href={href("new", { from: id })}>
            Run again
          </a>
          {isFinished(run) && !run.error && (
            <a class="button" href={href(`runs/${id}/compare`)}>
              Compare
            </a>
          )}
          <Downloads id={id} isFinished={isFinished(run)} action={action} />
          <button
            type="button"
            disabled={action.isDisabled}
            onClick={() => {
              if (!isFinished(run)) action.perform(() => client.cancelRun({ id }));
              else if (confirm("Delete this run and its jobs?")) action.perform(remove);
            }}
          >
            {isFinished(run) ? "Delete" : "Cancel"}
          </button>
        </nav>
      </header>
      <Problem error={action.error} />
    </>
  );
}

function noFindings(run: Run, { areFinal }: Answers): string {
  if (!areFinal) return "None so far.";
  return runStatus(run) === "safe" ? "Every job is proved safe." : "None, but not every job is proved safe.";
}

function Results({ run, query }: { run: Run; query: URLSearchParams }): JSX.Element {
  const { value: answers, error } = useAnswers(run);
  const previous = usePrevious(run);
  const [search, verdict] = [query.get("q") ?? "", query.get("verdict") ?? ""];
  const jobs = useMemo(
    () =>
      answers?.jobs.filter((job) => (!verdict || verdictOf(job) === verdict) && matches(jobText(job), search)) ?? [],
    [answers, search, verdict],
  );
  if (!answers) return <Pending error={error} />;
  return (
    <div class="results" aria-busy={!answers.areFinal}>
      <div>
        <Refusal error={error} />
        {(!verdict || verdict === "violation") && (
          <Findings
            findings={answers.findings.filter((found) => matches(findingText(found), search))}
            previous={previous}
            placeholder={answers.findings.length > 0 ? "No finding matches." : noFindings(run, answers)}
          />
        )}
        <Unknowns run={run} jobs={jobs.filter((job) => verdictOf(job) === "unknown")} />
        <Errors jobs={jobs.filter((job) => verdictOf(job) === "error")} />
      </div>
      <MethodTree
        jobs={jobs}
        expected={search || verdict ? jobs.length : Number(run.totals?.jobs)}
        placeholder={answers.jobs.length > 0 ? "No method matches." : "No job has an answer."}
      />
    </div>
  );
}

export function RunPage({ id, query }: { id: string; query: URLSearchParams }): JSX.Element {
  const { value: run, error } = useRun(id);
  if (hasCode(error, Code.NotFound)) return <Missing>There is no such run. It may have been deleted.</Missing>;
  if (!run) return <Pending error={error} />;
  return (
    <article class="page">
      <Heading run={run} />
      <Refusal error={error} />
      {run.error && <pre role="alert">{run.error.message}</pre>}
      {(!run.error || run.totals?.jobs !== 0n) && (
        <>
          <Totals run={run} chosen={query.get("verdict") ?? ""} />
          <Remarks summary={plural(run.warnings.length, "warning")} texts={run.warnings} />
          <Search query={query} />
          <Results run={run} query={query} />
        </>
      )}
    </article>
  );
}
