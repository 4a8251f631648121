// A job's verdict, with the source and the tree of its search.
import { create } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type Job, type JobSpec, type Location, LocationSchema } from "../gen/cupper/v1/cupper_pb";
import { memberOf, parseEntry, simpleName } from "../parts/format";
import { explain } from "../parts/unknown";
import type { Exploration } from "./exploration";
import { type Mark, SourceView } from "./source-view";
import { TreeView } from "./tree-view";
import { Failure, Safe, Undecided } from "./verdict";

interface Props {
  job: Job;
  tree: Exploration;
  /** Submits the job again with a change. Absent while it cannot. */
  retry?: (change: (spec: JobSpec) => JobSpec) => void;
}

function marksOf({ outcome }: Job, tree: Exploration): Mark[] {
  const { findings = [], proof, unknown } = outcome ?? {};
  const marks: Mark[] = [];
  for (const { location, exception } of findings)
    marks.push({ location, kind: "violation", note: simpleName(exception) });
  for (const { location, text } of proof?.invariants ?? [])
    marks.push({ location, kind: "safe", note: `invariant: ${text}` });
  if (unknown) marks.push({ location: unknown.location, kind: "unknown", note: explain(unknown.reason).title });
  for (const { location, whenTrue, whenFalse } of tree.coverage.values()) {
    marks.push({ location, kind: whenTrue && whenFalse ? "both" : "one" });
  }
  return marks;
}

/** Where the verdict points, or else the first branch, or else the entry. */
function firstPlace(job: Job, tree: Exploration): Location | undefined {
  const { findings = [], proof, unknown } = job.outcome ?? {};
  const known = findings[0]?.location ?? unknown?.location ?? proof?.invariants[0]?.location ?? tree.shown?.location;
  const { className, method } = parseEntry(memberOf(job));
  return known ?? (className ? create(LocationSchema, { className, method }) : undefined);
}

/** Leaves the number of events to the server's default. */
const withTree = (spec: JobSpec): JobSpec => ({
  ...spec,
  limits: spec.limits && { ...spec.limits, treeEvents: undefined },
});

function NoTree({ job, retry }: Omit<Props, "tree">): JSX.Element {
  if (job.spec?.limits?.treeEvents !== 0n) {
    return <p>{job.outcome ? "No branch was explored." : "The tree appears here as it grows."}</p>;
  }
  return (
    <>
      <p>This job did not record its search.</p>
      <button type="button" disabled={!retry} onClick={() => retry?.(withTree)}>
        Run it again and record it
      </button>
    </>
  );
}

export function SearchView({ job, tree, retry }: Props): JSX.Element {
  const [linked, setLinked] = useState<{ location: Location; isAskedFor: boolean }>();
  const marks = useMemo(() => marksOf(job, tree), [job, tree, tree.version]);
  const first = useMemo(() => firstPlace(job, tree), [job, tree.shown?.location]);
  const show = (location: Location): void => setLinked({ location: { ...location }, isAskedFor: true });
  // The page stays where it is, so that the tree does not move away while it is walked.
  const follow = (location: Location): void => setLinked({ location, isAskedFor: false });
  const { proof, unknown, error } = job.outcome ?? {};
  if (error) return <Failure {...error} />;
  const location = linked?.location ?? first;
  const legend = tree.coverage.size > 0 && (
    <>
      <span class="both">branches explored both ways</span>
      <span class="one">one way</span>
    </>
  );
  return (
    <>
      {proof && <Safe job={job} proof={proof} show={show} />}
      {unknown && <Undecided job={job} unknown={unknown} show={show} retry={retry} />}
      <div class="panes">
        {location && (
          <SourceView
            jobId={job.id}
            location={location}
            isAskedFor={linked?.isAskedFor}
            marks={marks}
            legend={legend}
          />
        )}
        <TreeView tree={tree} placeholder={<NoTree job={job} retry={retry} />} show={follow} />
      </div>
    </>
  );
}
