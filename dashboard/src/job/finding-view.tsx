// One finding, with its failing run to step through.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { client } from "../api/client";
import { useLoad } from "../api/load";
import type { Finding, Location } from "../gen/cupper/v1/cupper_pb";
import { simpleName } from "../parts/format";
import { Pending } from "../parts/notices";
import { type Mark, SourceView } from "./source-view";
import { Steps } from "./steps";
import { Turns } from "./turns";
import { Violation } from "./verdict";

interface Props {
  jobId: string;
  finding: Finding;
  /** Its place among the job's findings. */
  index: number;
}

export function FindingView({ jobId, finding, index }: Props): JSX.Element {
  const schedule = finding.witness?.schedule;
  const { value: trace, error } = useLoad(
    async (signal) => (schedule ? undefined : client.getTrace({ id: jobId, index }, { signal })),
    [jobId, index],
  );
  const [chosenStep, setChosenStep] = useState<number>();
  /** A place that a link has named, which is shown until the next step. */
  const [linked, setLinked] = useState<Location>();

  const steps = trace?.steps ?? [];
  const stepIndex = chosenStep ?? steps.length - 1;
  const step = steps[stepIndex];
  const marks = useMemo<Mark[]>(
    () => [
      ...[...steps, ...(schedule?.turns.flatMap(({ actions }) => actions) ?? [])].map(
        ({ location }): Mark => ({ location, kind: "passed" }),
      ),
      { location: finding.location, kind: "violation", note: simpleName(finding.exception) },
    ],
    [trace, finding],
  );
  const show = (location: Location): void => setLinked({ ...location });
  const goTo = (target: number): void => {
    setChosenStep(target);
    setLinked(undefined);
  };
  const location = linked ?? step?.location ?? finding.location;
  return (
    <>
      <Violation finding={finding} show={show} />
      <div class="panes">
        {location && (
          <SourceView
            jobId={jobId}
            location={location}
            note={linked ? undefined : step?.conditions.join(", ")}
            isAskedFor={linked !== undefined}
            marks={marks}
            legend={<span class="running">lines that the failing run passes</span>}
          />
        )}
        <section class="card steps" aria-label="The failing run">
          <header>
            <h2>The failing run</h2>
            <small>{schedule ? "Turn by turn" : "Line by line"}, on these inputs</small>
          </header>
          {schedule && <Turns schedule={schedule} show={show} />}
          {trace && <Steps trace={trace} index={stepIndex} goTo={goTo} show={show} />}
          {!schedule && !trace && <Pending error={error} />}
        </section>
      </div>
    </>
  );
}
