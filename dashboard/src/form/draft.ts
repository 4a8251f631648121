// What the form holds, and the run that it asks for.
import { create } from "@bufbuild/protobuf";
import { upload } from "../api/client";
import {
  FileSchema,
  JobSpecSchema,
  type Program,
  type File as ProgramFile,
  ProgramSchema,
  Property,
  type RunSpec,
  RunSpecSchema,
} from "../gen/cupper/v1/cupper_pb";
import { baseName, pastedName } from "./names";

/** As they are typed. */
export interface Settings {
  name: string;
  budget: string;
  property: Property;
  include: string;
  exclude: string;
  allow: string;
  stubs: string;
  encoding: string;
  nullable: boolean;
  fresh: boolean;
}

/** All but the uploaded files, which are large and change seldom. */
export interface Draft {
  pasted: string;
  /** The texts of the uploaded sources that have been edited, by name. */
  edits: Record<string, string>;
  /** The entries that the user has ticked or unticked. */
  ticks: Record<string, boolean>;
  /** Whether the others are ticked. Unset, they are if there are few. */
  isTickedByDefault?: boolean;
  settings: Settings;
}

/** With the defaults of `cupper check`. */
export const BLANK_SPEC = create(RunSpecSchema, { job: { allowOwn: true, openWorld: true } });

/** Up to this many entries start ticked. More are a choice for the user to make. */
export const TICKED_ENTRIES = 200;
/** Larger programs go as blobs. */
const INLINE_BYTES = 4 << 20;

/** The draft that repeats `spec`. */
export function draftOf({ job, budget, include, exclude, fresh, entries }: RunSpec): Draft {
  const isRepeat = job?.program !== undefined;
  return {
    pasted: "",
    edits: {},
    ticks: Object.fromEntries(entries.map((entry) => [entry, true])),
    isTickedByDefault: isRepeat ? entries.length === 0 : undefined,
    settings: {
      name: job?.labels.name ?? "",
      budget: budget?.toString() ?? "",
      property: job?.property ?? Property.UNSPECIFIED,
      include: include.join(", "),
      exclude: exclude.join(", "),
      allow: job?.allowedExceptions.join(", ") ?? "",
      stubs: job?.stubs.join(", ") ?? "",
      encoding: job?.program?.encoding ?? "",
      nullable: job?.nullableParameters ?? false,
      fresh,
    },
  };
}

export const isUtf8 = (encoding: string): boolean => /^(utf-?8)?$/i.test(encoding.trim());

/** Splits at the commas and spaces that are not inside a signature. */
const list = (text: string): string[] => text.match(/(?:\([^)]*\)|[^\s,])+/g) ?? [];

export function tickedEntries({ ticks, isTickedByDefault }: Draft, entries: string[]): string[] {
  return entries.filter((entry) => ticks[entry] ?? isTickedByDefault ?? entries.length <= TICKED_ENTRIES);
}

/** A browser can write only UTF-8, so for any other encoding the text is written in ASCII, with Java's escapes. */
function encode(text: string, encoding: string): Uint8Array {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return new TextEncoder().encode(isUtf8(encoding) ? text : text.replace(/[\u0080-\uffff]/g, escaped));
}

/** Uploads the files of a large program, and names them by their digests. */
export async function programOf(draft: Draft, uploads: ProgramFile[], signal?: AbortSignal): Promise<Program> {
  const { pasted, edits, settings } = draft;
  const encoding = settings.encoding.trim();
  const withText = (file: ProgramFile, text: string | undefined): ProgramFile =>
    text === undefined ? file : { ...file, content: { case: "data", value: encode(text, encoding) } };
  const all = uploads.map((file) => withText(file, edits[file.name]));
  if (pasted.trim()) all.unshift(withText(create(FileSchema, { name: pastedName(pasted) }), pasted));

  const bytes = all.reduce((sum, { content }) => sum + (content.case === "data" ? content.value.length : 0), 0);
  const files: ProgramFile[] = [];
  for (const file of all) {
    if (bytes <= INLINE_BYTES || file.content.case !== "data") files.push(file);
    else files.push({ ...file, content: { case: "digest", value: await upload(file.content.value.slice(), signal) } });
  }
  return create(ProgramSchema, { files, encoding });
}

/** `base` has the settings that the form does not show. The result checks every entry. */
export function specOf({ settings }: Draft, base: RunSpec, program: Program): RunSpec {
  const job = base.job ?? create(JobSpecSchema);
  const name = settings.name.trim() || baseName(program.files[0]?.name ?? "");
  return {
    ...base,
    budget: settings.budget === "" ? undefined : Number(settings.budget),
    include: list(settings.include),
    exclude: list(settings.exclude),
    fresh: settings.fresh,
    entries: [],
    // The ticks say what is checked, and not the lines that an earlier `--since` saw.
    edits: undefined,
    job: {
      ...job,
      program,
      property: settings.property,
      labels: { ...job.labels, name },
      allowedExceptions: list(settings.allow),
      stubs: list(settings.stubs),
      nullableParameters: settings.nullable,
    },
  };
}
