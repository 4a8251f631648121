// What a verdict says: the failing inputs, the proof, or the reason for unknown.
import { kebab, place } from "./format";
import {
  Confirmation,
  ErrorKind,
  type Finding,
  type Location,
  type Outcome,
  ProofMethod,
  Reason,
} from "./gen/cupper/v1/cupper_pb";

type Show = (location: Location) => void;

const PROOFS: Record<number, string> = {
  [ProofMethod.EXPLORATION]: "Every path was explored.",
  [ProofMethod.STATIC_ANALYSIS]: "Proved by static analysis.",
  [ProofMethod.INDUCTION]: "Proved by induction.",
  [ProofMethod.SUMMARIES]: "Proved with method summaries.",
  [ProofMethod.CLASS_INVARIANTS]: "Proved for all objects that the invariants of their classes allow.",
};

/** A witness or a stack may have thousands of rows; the JSON report has them all. */
const ROWS = 200;

function Place({ location, show }: { location: Location | undefined; show: Show }) {
  if (!location) return null;
  return (
    <button type="button" class="link" onClick={() => show(location)}>
      {place(location)}
    </button>
  );
}

function Rows({ name, rows, show }: { name: string; rows: { text: string; location?: Location }[]; show: Show }) {
  if (rows.length === 0) return null;
  return (
    <div class="listing">
      <h3>{name}</h3>
      <ul aria-label={name}>
        {rows.slice(0, ROWS).map(({ text, location }, index) => (
          <li key={index}>
            <code>{text}</code>
            <Place location={location} show={show} />
          </li>
        ))}
        {rows.length > ROWS && <li>and {rows.length - ROWS} more</li>}
      </ul>
    </div>
  );
}

function Violation({ finding, show }: { finding: Finding; show: Show }) {
  const { arguments: parameters = [], inputs = [], steps = [] } = finding.witness ?? {};
  const values = [
    ...parameters.map(({ name, java }) => ({ text: `${name} = ${java}` })),
    ...inputs.map(({ name, java, location }) => ({ text: `${name} = ${java}`, location })),
  ];
  const stack = finding.stack.map((location) => ({ text: `${location.className}.${location.method}`, location }));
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
        <Rows name="Inputs" rows={values.length > 0 ? values : [{ text: "none: it fails on every run" }]} show={show} />
        <Rows name="Stack" rows={stack} show={show} />
      </div>
      {steps.length > 0 && <pre>{steps.join("\n")}</pre>}
    </section>
  );
}

export function VerdictView({ outcome, show }: { outcome: Outcome; show: Show }) {
  const { findings, proof, unknown, error, assumptions, warnings } = outcome;
  return (
    <div class="verdicts">
      {findings.map((finding, index) => (
        <Violation key={index} finding={finding} show={show} />
      ))}
      {proof && (
        <section class="card verdict safe">
          <header>
            <h2>No input breaks the property</h2>
            <small>{PROOFS[proof.method]}</small>
          </header>
          <Rows name="Invariants" rows={proof.invariants} show={show} />
        </section>
      )}
      {unknown && (
        <section class={`card verdict ${unknown.reason === Reason.CANCELLED ? "cancelled" : "unknown"}`}>
          <header>
            <h2>Unknown: {kebab(Reason, unknown.reason)}</h2>
            <Place location={unknown.location} show={show} />
          </header>
          <p>{unknown.detail}</p>
          {unknown.nextStep && <p>Next: {unknown.nextStep}.</p>}
        </section>
      )}
      {error && (
        <section class="card verdict error">
          <header>
            <h2>{error.kind === ErrorKind.INPUT ? "The program cannot be compiled or loaded" : "Cupper failed"}</h2>
          </header>
          <pre>{error.message}</pre>
        </section>
      )}
      {assumptions.length + warnings.length > 0 && (
        <section class="card verdict">
          <div class="columns">
            <Rows name="Assumptions" rows={assumptions.map((text) => ({ text }))} show={show} />
            <Rows name="Warnings" rows={warnings.map((text) => ({ text }))} show={show} />
          </div>
        </section>
      )}
    </div>
  );
}
