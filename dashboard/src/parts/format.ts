// How methods, places and numbers are worded.
import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import { type Job, type Location, Property } from "../gen/cupper/v1/cupper_pb";

/** The name of an enum value as the command line writes it, such as `context-loss`. */
export const kebab = (names: Record<number, string>, value: number): string =>
  (names[value] ?? "other").toLowerCase().replaceAll("_", "-");

const EXACT = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export const count = (value: number | bigint): string => (value >= 100_000 ? COMPACT : EXACT).format(value);

export const plural = (value: number | bigint, noun: string): string =>
  `${EXACT.format(value)} ${noun}${Number(value) === 1 ? "" : "s"}`;

export function duration(seconds: number): string {
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${Number(seconds.toFixed(1))} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export const mebibytes = (bytes: number | bigint): string => `${count(Math.round(Number(bytes) / 2 ** 20))} MiB`;

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const DAY_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function when(time: Timestamp | undefined): string {
  if (!time) return "";
  const date = timestampDate(time);
  return (date.toDateString() === new Date().toDateString() ? TIME : DAY_AND_TIME).format(date);
}

/** Joins the facts that there are, for a line under a heading. */
export const facts = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(" · ");

export const simpleName = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

export const place = ({ file, className, line }: Location): string => (file || className) + (line ? `:${line}` : "");

export const propertyName = (property: Property | undefined): string => kebab(Property, property ?? 0);

export interface EntryName {
  packageName: string;
  className: string;
  method: string;
  /** Such as `(int, String)`; empty unless the method is overloaded. */
  signature: string;
}

/** Takes apart a name such as `com.acme.Dates.parse(java.lang.String)`. */
export function parseEntry(entry: string): EntryName {
  const [name = "", signature = ""] = entry.split(/(\(.*)/s);
  const className = name.slice(0, Math.max(name.lastIndexOf("."), 0));
  return {
    packageName: className.slice(0, Math.max(className.lastIndexOf("."), 0)),
    className,
    method: simpleName(name),
    signature: signature.replace(/(?:[\p{L}\p{N}_$]+\.)+(?=[\p{L}_$])/gu, ""),
  };
}

/** An entry as it is listed under its class. */
export function memberLabel(entry: string): string {
  const { className, method, signature } = parseEntry(entry);
  return (method === "<init>" ? `new ${simpleName(className)}` : method) + signature;
}

/** An entry with its class, and without its package. */
export function entryLabel(entry: string): string {
  const { className, method } = parseEntry(entry);
  return method === "<init>" || !className ? memberLabel(entry) : `${simpleName(className)}.${memberLabel(entry)}`;
}

/** Empty for a `main` that has not been found yet. */
export const entryOf = ({ spec, outcome }: Job): string => spec?.entry || outcome?.entry || "";

export const programName = ({ spec }: Job): string => spec?.labels.name || spec?.program?.files[0]?.name || "";

/** The same as the name of a method, which is `*` for a job about a whole class. */
export const memberOf = (job: Job): string =>
  entryOf(job) + ([Property.THREAD_SAFE, Property.OBJECT_LAWS].some((it) => it === job.spec?.property) ? ".*" : "");

export const jobTitle = (job: Job): string => entryLabel(memberOf(job)) || programName(job);

/** Whether `text` has each word of `search`, whatever the case. */
export function matches(text: string, search: string): boolean {
  const lower = text.toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}

/** The groups in the order of their first items. */
export const groupBy = <T, K>(items: T[], keyOf: (item: T) => K): [K, T[]][] => [...Map.groupBy(items, keyOf)];
