// How jobs, places and numbers are worded.
import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import { type Job, JobState, type Location, Property, Reason, Verdict } from "./gen/cupper/v1/cupper_pb";

/** The name of an enum value as the command line writes it, such as `context-loss`. */
export const kebab = (names: Record<number, string>, value: number): string =>
  (names[value] ?? "other").toLowerCase().replaceAll("_", "-");

export const count = (value: number | bigint): string =>
  value.toLocaleString("en", value >= 100_000 ? { notation: "compact", maximumFractionDigits: 1 } : {});

export function duration(seconds: number): string {
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export const mebibytes = (bytes: number | bigint): string => `${count(Math.round(Number(bytes) / 2 ** 20))} MiB`;

export function when(time: Timestamp | undefined): string {
  if (!time) return "";
  const date = timestampDate(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, today ? { timeStyle: "short" } : { month: "short", day: "numeric" });
}

export const simpleName = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

export const place = ({ file, className, line }: Location): string => (file || className) + (line ? `:${line}` : "");

export const title = ({ spec }: Job): string => spec?.labels.name || spec?.entry || spec?.program?.files[0]?.name || "";

export const property = (job: Job): string => kebab(Property, job.spec?.property ?? 0);

/** One word for where a job stands, which is also its CSS class. */
export function status({ state, outcome }: Job): string {
  if (!outcome) return kebab(JobState, state);
  return outcome.unknown?.reason === Reason.CANCELLED ? "cancelled" : kebab(Verdict, outcome.verdict);
}

const MARKS: Record<string, string> = {
  safe: "M4.5 8.3l2.4 2.4 4.6-5",
  violation: "M5.3 5.3l5.4 5.4M10.7 5.3l-5.4 5.4",
  unknown: "M6 6.3a2 2 0 1 1 3 1.7c-.7.4-1 .8-1 1.3M8 11.7v.1",
  error: "M8 4.3v4.5M8 11.5v.1",
  cancelled: "M5 8h6",
};

export function StatusIcon({ status }: { status: string }) {
  return (
    <svg class={`status-icon ${status}`} viewBox="0 0 16 16" role="img" aria-label={status}>
      <circle cx="8" cy="8" r="7" />
      <path d={MARKS[status]} />
    </svg>
  );
}
