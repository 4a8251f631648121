// The controls that step through a failing run, and what each step shows.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Step, Trace } from "../gen/cupper/v1/cupper_pb";
import { place, plural, simpleName } from "../parts/format";
import { LongList } from "../parts/lists";
import { Place, type Show } from "./place";

interface Props {
  trace: Trace;
  /** A place in `trace.steps`. */
  index: number;
  goTo: (index: number) => void;
}

/** Counts from 1, and counts the steps that the trace leaves out. */
const stepNumber = ({ omitted, omittedAt }: Trace, index: number): number =>
  index + 1 + (index >= omittedAt ? Number(omitted) : 0);

function Controls({ trace, index, goTo }: Props): JSX.Element {
  const last = trace.steps.length - 1;
  const button = (name: string, target: number): JSX.Element => (
    <button type="button" disabled={target === index || !trace.steps[target]} onClick={() => goTo(target)}>
      {name}
    </button>
  );
  return (
    <div class="stepper">
      <div>
        {button("Start", 0)}
        {button("Back", index - 1)}
        {button("Forward", index + 1)}
        {button("Failure", last)}
        <output>
          Step {stepNumber(trace, index).toLocaleString("en")} of {stepNumber(trace, last).toLocaleString("en")}
        </output>
      </div>
      <input
        type="range"
        aria-label="Step"
        min={0}
        max={last}
        value={index}
        onInput={(event) => goTo(event.currentTarget.valueAsNumber)}
      />
      {trace.omitted > 0n && (
        <small>
          This run is long: {plural(trace.omitted, "step")} after step {trace.omittedAt.toLocaleString("en")} are left
          out.
        </small>
      )}
    </div>
  );
}

function Variables({ step, before }: { step: Step; before: Step | undefined }): JSX.Element {
  const isSameCall =
    before?.location?.method === step.location?.method && before?.callers.length === step.callers.length;
  const earlier = new Map(before?.variables.map(({ name, value }) => [name, value]));
  return (
    <div class="listing">
      <h3>Variables, before this line</h3>
      {step.variables.length === 0 && <small>None.</small>}
      <ul aria-label="Variables">
        {step.variables.map(({ name, value }, index) => (
          <li key={index}>
            <code class={isSameCall && earlier.get(name) !== value ? "changed" : ""}>
              <b>{name}</b> = {value}
            </code>
          </li>
        ))}
      </ul>
    </div>
  );
}

function Frames({ step, show }: { step: Step; show: Show }): JSX.Element {
  return (
    <div class="listing">
      <h3>Call stack</h3>
      <LongList items={[...(step.location ? [step.location] : []), ...step.callers]} first={10} label="Call stack">
        {(location, depth) => (
          <li key={depth}>
            <code>
              {simpleName(location.className)}.{location.method}
            </code>
            <Place location={location} show={show} />
          </li>
        )}
      </LongList>
      {step.omittedCallers > 0 && <small>… {plural(step.omittedCallers, "outer call")} left out …</small>}
    </div>
  );
}

/** The steps that decide something, and the gap where steps are left out. */
function Path({ trace, index, goTo }: Props): JSX.Element {
  const { steps, omitted, omittedAt } = trace;
  const followsGap = (at: number): boolean => omitted > 0n && at === omittedAt;
  const listed = useMemo(
    () => [...steps.entries()].filter(([at, step]) => step.conditions.length > 0 || followsGap(at)),
    [trace],
  );
  return (
    <div class="listing path">
      <h3>Conditions that held</h3>
      {listed.length === 0 && <small>The run takes no branch.</small>}
      <LongList items={listed} first={100} label="Path">
        {([at, { conditions, location }]) => (
          <li key={at}>
            {followsGap(at) && <small>… {plural(omitted, "step")} left out …</small>}
            {conditions.length > 0 && (
              <button type="button" aria-current={at === index && "step"} onClick={() => goTo(at)}>
                <code>{conditions.join(", ")}</code>
                <small>{location && place(location)}</small>
              </button>
            )}
          </li>
        )}
      </LongList>
    </div>
  );
}

export function Steps({ show, ...props }: Props & { show: Show }): JSX.Element {
  const { trace, index } = props;
  const step = trace.steps[index];
  if (!step) return <p class="empty">The run fails before it reaches a line of the program.</p>;
  return (
    <>
      <Controls {...props} />
      <div class="step">
        <Variables step={step} before={trace.steps[index - 1]} />
        <Frames step={step} show={show} />
        <Path {...props} />
      </div>
    </>
  );
}
