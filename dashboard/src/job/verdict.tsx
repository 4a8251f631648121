// What a verdict says: the failing inputs, the proof, or the reason for unknown.
import type { JSX } from "preact";
import { useServer } from "../api/server";
import {
  Confirmation,
  ErrorKind,
  type Finding,
  type Job,
  type JobSpec,
  type Location,
  type Outcome,
  type Proof,
  ProofMethod,
  Property,
  Reason,
  type Unknown,
} from "../gen/cupper/v1/cupper_pb";
import { callsOf, withoutPackages } from "../parts/finding";
import { kebab, plural, simpleName } from "../parts/format";
import { LongList } from "../parts/lists";
import { Remarks } from "../parts/notices";
import { jobStatus } from "../parts/status";
import { explain, remedyFor } from "../parts/unknown";
import { Place, type Show } from "./place";

const PROOFS: Partial<Record<ProofMethod, string>> = {
  [ProofMethod.EXPLORATION]: "Every path was explored.",
  [ProofMethod.STATIC_ANALYSIS]: "Proved by static analysis.",
  [ProofMethod.INDUCTION]: "Proved by induction.",
  [ProofMethod.SUMMARIES]: "Proved with method summaries.",
  [ProofMethod.CLASS_INVARIANTS]: "Proved for all objects that the invariants of their classes allow.",
  [ProofMethod.CONFINEMENT]: "Each call touches mutable state in one critical section of one lock.",
};

const CLAIMS: Partial<Record<Property, string>> = {
  [Property.VALID_ASSERT]: "No input makes an assertion fail",
  [Property.NO_RUNTIME_EXCEPTION]: "No input lets an unintended RuntimeException escape",
  [Property.TEST_PASSES]: "No input fails the test",
  [Property.NO_DEADLOCK]: "No input and no schedule deadlocks",
  [Property.NO_DATA_RACE]: "No input and no schedule has a data race",
  [Property.THREAD_SAFE]: "Calls from any number of threads act as if they came one after another",
  [Property.TERMINATION]: "No input makes it loop or recurse without end",
  [Property.OBJECT_LAWS]: "No objects break the contracts of equals, hashCode or the order",
  [Property.SAME_BEHAVIOUR]: "No input tells the two versions apart",
};

interface Row {
  text: string;
  location?: Location;
}

function Rows({ name, rows, show }: { name: string; rows: Row[]; show: Show }): JSX.Element | null {
  if (rows.length === 0) return null;
  return (
    <div class="listing">
      <h3>{name}</h3>
      <LongList items={rows} label={name}>
        {({ text, location }, index) => (
          <li key={index}>
            <code>{text}</code>
            <Place location={location} show={show} />
          </li>
        )}
      </LongList>
    </div>
  );
}

export function Violation({ finding, show }: { finding: Finding; show: Show }): JSX.Element {
  const { arguments: parameters = [], inputs = [] } = finding.witness ?? {};
  const values = [
    // The calls show how the receiver is made.
    ...parameters
      .filter(({ name }) => name !== "this")
      .map(({ name, java }) => ({ text: `${name} = ${withoutPackages(java, finding)}` })),
    ...inputs.map(({ name, java, location }) => ({ text: `${name} = ${java}`, location })),
  ];
  const stack = finding.stack.map((location) => ({
    text: `${simpleName(location.className)}.${location.method}`,
    location,
  }));
  return (
    <section class="card verdict violation">
      <header>
        <h2>
          {finding.exception}
          {finding.message !== undefined && `: ${finding.message}`}
        </h2>
        <Place location={finding.location} show={show} />
        <small>
          {finding.confirmation === Confirmation.JVM ? "Replayed on a real JVM" : "Checked by the interpreter only"}
        </small>
      </header>
      <div class="columns">
        <Rows name="Calls" rows={callsOf(finding).map((text) => ({ text }))} show={show} />
        <Rows name="Inputs" rows={values} show={show} />
        <Rows name="Stack trace" rows={stack} show={show} />
      </div>
    </section>
  );
}

export function Safe({ job, proof, show }: { job: Job; proof: Proof; show: Show }): JSX.Element {
  return (
    <section class="card verdict safe">
      <header>
        <h2>{CLAIMS[job.spec?.property ?? Property.UNSPECIFIED] ?? "No input breaks the property"}</h2>
        <small>{PROOFS[proof.method]}</small>
      </header>
      <Rows name="Invariants" rows={proof.invariants} show={show} />
    </section>
  );
}

interface UndecidedProps {
  job: Job;
  unknown: Unknown;
  show: Show;
  /** Submits the job again with a change. Absent while it cannot. */
  retry?: (change: (spec: JobSpec) => JobSpec) => void;
}

export function Undecided({ job, unknown, show, retry }: UndecidedProps): JSX.Element {
  const { title, meaning, advice } = explain(unknown.reason);
  const remedy = remedyFor(unknown.reason, [job], useServer().info?.maxLimits);
  return (
    <section class={`card verdict ${jobStatus(job)}`}>
      <header>
        <h2>{title}</h2>
        <Place location={unknown.location} show={show} />
        <small>{kebab(Reason, unknown.reason)}</small>
      </header>
      <p>
        {meaning} {advice}
      </p>
      {unknown.detail && <pre>{unknown.detail}</pre>}
      {remedy && (
        <button type="button" disabled={!retry} onClick={() => retry?.(remedy.apply)}>
          {remedy.label}
        </button>
      )}
    </section>
  );
}

export function Failure({ kind, message }: { kind: ErrorKind; message: string }): JSX.Element {
  return (
    <section class="card verdict error">
      <header>
        <h2>{kind === ErrorKind.INPUT ? "The program cannot be compiled or loaded" : "Cupper failed"}</h2>
      </header>
      <pre>{message}</pre>
    </section>
  );
}

/** What the verdict rests on. A proof is only as good as these, so they start open beside one. */
export function Caveats({ outcome: { assumptions, warnings, proof } }: { outcome: Outcome }): JSX.Element | null {
  const lists = Object.entries({ assumption: assumptions, warning: warnings }).filter(([, texts]) => texts.length > 0);
  const summary = lists.map(([noun, texts]) => plural(texts.length, noun)).join(" and ");
  return <Remarks summary={summary} texts={[...assumptions, ...warnings]} isOpen={proof !== undefined} />;
}
