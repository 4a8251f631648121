// Where a job or a run stands, as a word, an icon and a colour.
import type { JSX } from "preact";
import { type Job, JobState, Reason, type Run, Verdict } from "../gen/cupper/v1/cupper_pb";

/** Each is also a CSS class. */
export type Status = "violation" | "error" | "unknown" | "cancelled" | "running" | "queued" | "safe";

const VERDICTS: Partial<Record<Verdict, Status>> = {
  [Verdict.SAFE]: "safe",
  [Verdict.VIOLATION]: "violation",
  [Verdict.ERROR]: "error",
};

export const verdictStatus = (verdict: Verdict): Status => VERDICTS[verdict] ?? "unknown";

export function jobStatus({ state, outcome }: Job): Status {
  if (!outcome) return state === JobState.QUEUED ? "queued" : "running";
  return outcome.unknown?.reason === Reason.CANCELLED ? "cancelled" : verdictStatus(outcome.verdict);
}

export const isFinished = (run: Run): boolean => run.state === JobState.FINISHED;

/** A run is safe only if it has jobs and every one of them is. */
export function runStatus(run: Run): Status {
  const { jobs = 0n, safe = 0n, violation = 0n, error = 0n } = run.totals ?? {};
  if (!isFinished(run)) return "running";
  if (violation > 0n) return "violation";
  if (run.cancelled) return "cancelled";
  if (run.error || error > 0n) return "error";
  return jobs > 0n && safe === jobs ? "safe" : "unknown";
}

const MARKS: Partial<Record<Status, string>> = {
  safe: "M4.5 8.3l2.4 2.4 4.6-5",
  violation: "M5.3 5.3l5.4 5.4M10.7 5.3l-5.4 5.4",
  unknown: "M6 6.3a2 2 0 1 1 3 1.7c-.7.4-1 .8-1 1.3M8 11.7v.1",
  error: "M8 4.3v4.5M8 11.5v.1",
  cancelled: "M5 8h6",
};

export function StatusIcon({ status }: { status: Status }): JSX.Element {
  return (
    <svg class={`status-icon ${status}`} viewBox="0 0 16 16" role="img" aria-label={status}>
      <circle cx="8" cy="8" r="7" />
      <path d={MARKS[status]} />
    </svg>
  );
}

export function StatusPill({ status }: { status: Status }): JSX.Element {
  return (
    <span class={`pill ${status}`}>
      <StatusIcon status={status} />
      {status}
    </span>
  );
}
