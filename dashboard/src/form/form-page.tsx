// The form that starts a run, from nothing or from an earlier run.
import { Code } from "@connectrpc/connect";
import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { useAction } from "../api/action";
import { client, describe, hasCode, hex, isUnanswered } from "../api/client";
import { sleep, useLoad } from "../api/load";
import { compileErrors } from "../code/compile-errors";
import type { File as ProgramFile, RunSpec } from "../gen/cupper/v1/cupper_pb";
import { count, plural } from "../parts/format";
import { Missing, Pending, Problem, Remarks } from "../parts/notices";
import { go } from "../route";
import { BLANK_SPEC, type Draft, draftOf, programOf, specOf, tickedEntries } from "./draft";
import { Entries } from "./entries";
import { ProgramEditor } from "./program-editor";
import { SettingsFields } from "./settings";
import { type Saving, type Stored, useStored } from "./stored";

/** How long the typing must pause before the program is compiled. */
const PAUSE_MILLISECONDS = 500;

interface Listing {
  entries: string[];
  warnings: string[];
}

async function listEntries(
  { job, include, exclude, generatedSources }: RunSpec,
  signal?: AbortSignal,
): Promise<Listing> {
  const request = { program: job?.program, stubs: job?.stubs, include, exclude, generatedSources, ofRun: true };
  const { entries, warnings } = await client.listEntries(request, { signal });
  return { entries: entries.map(({ name }) => name), warnings };
}

/** Lists the entries afresh, since the draft may have changed after the page last did. */
async function submit(draft: Draft, files: ProgramFile[], base: RunSpec, requestId: string): Promise<string> {
  const spec = specOf(draft, base, await programOf(draft, files));
  const { entries } = await listEntries(spec).catch((error: unknown) => {
    throw compileErrors(describe(error)).length > 0 ? new Error("The program does not compile.") : error;
  });
  const ticked = tickedEntries(draft, entries);
  if (ticked.length === 0) throw new Error("Tick at least one method.");
  const run = await client.submitRun({
    spec: { ...spec, entries: ticked.length < entries.length ? ticked : [] },
    requestId,
  });
  return run.id;
}

function savingText(...parts: Saving[]): string {
  if (parts.includes("failed")) return "This browser cannot keep the draft.";
  if (parts.includes("saving")) return "Saving…";
  return parts.includes("saved") ? "Draft saved" : "";
}

type Loaded<T> = Stored<T> & { value: T };

interface FormProps {
  draft: Loaded<Draft>;
  files: Loaded<ProgramFile[]>;
  base: RunSpec;
  runId: string;
}

function Form({ draft, files, base, runId }: FormProps): JSX.Element {
  const { pasted, edits, settings } = draft.value;
  const action = useAction();
  const [discards, setDiscards] = useState(0);
  // The same for a repeat of a submission whose answer was lost, so that it starts one run.
  const requestId = useMemo(() => hex(crypto.getRandomValues(new Uint8Array(16))), [draft.value, files.value]);
  useEffect(action.dismiss, [requestId]);

  const isEmpty = files.value.length === 0 && pasted.trim() === "";
  const { value: listing, error } = useLoad(
    async (signal) => {
      if (isEmpty) return undefined;
      await sleep(PAUSE_MILLISECONDS, signal);
      return listEntries(specOf(draft.value, base, await programOf(draft.value, files.value, signal)), signal);
    },
    [pasted, edits, files.value, settings.encoding, settings.stubs, settings.include, settings.exclude],
  );
  const complaint = error && !isUnanswered(error) ? describe(error) : "";
  const ticked = useMemo(() => new Set(tickedEntries(draft.value, listing?.entries ?? [])), [draft.value, listing]);

  function tick(entries: string[], isTicked: boolean): void {
    const ticks = Object.fromEntries(entries.map((entry) => [entry, isTicked]));
    draft.update((draft) => ({ ...draft, ticks: { ...draft.ticks, ...ticks } }));
  }

  async function discard(): Promise<void> {
    await Promise.all([draft.discard(), files.discard()]);
    setDiscards((count) => count + 1);
  }

  function start(event: Event): void {
    event.preventDefault();
    if (isEmpty || action.isDisabled) return;
    action.perform(async () => {
      const id = await submit(draft.value, files.value, base, requestId);
      await discard();
      go(`runs/${id}`);
    });
  }

  function methods(): JSX.Element {
    if (listing) return <Entries entries={listing.entries} ticked={ticked} tick={tick} />;
    if (isEmpty) return <p class="empty">The program's public methods appear here.</p>;
    if (compileErrors(complaint).length > 0) return <p class="empty">They appear once the program compiles.</p>;
    return complaint ? <Problem error={error} /> : <p class="empty">Reading the program…</p>;
  }

  const saving = savingText(draft.saving, files.saving);
  return (
    <form
      class="page form"
      onSubmit={start}
      onKeyDown={(event) =>
        event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.currentTarget.requestSubmit()
      }
    >
      <header class="heading">
        <div>
          <h1>{runId ? `Run ${base.job?.labels.name ?? "it"} again` : "New run"}</h1>
          <p>Cupper proves each method safe, or finds inputs that make it fail.</p>
        </div>
        <nav class="actions">
          <small>{saving}</small>
          <button type="button" disabled={saving === ""} onClick={() => confirm("Discard this draft?") && discard()}>
            Discard
          </button>
        </nav>
      </header>
      <ProgramEditor
        key={discards}
        draft={draft.value}
        files={files.value}
        updateDraft={draft.update}
        updateFiles={files.update}
        runId={runId}
        complaint={complaint}
      />
      <aside>
        <section class="card entries">
          <header>
            <h2>Methods</h2>
            <small>{listing && `${count(ticked.size)} of ${count(listing.entries.length)} ticked`}</small>
          </header>
          {methods()}
        </section>
        {listing && <Remarks summary={plural(listing.warnings.length, "warning")} texts={listing.warnings} />}
        <SettingsFields
          settings={settings}
          change={(change) => draft.update((draft) => ({ ...draft, settings: { ...draft.settings, ...change } }))}
        />
        <Problem error={action.error} />
        <button type="submit" class="primary" disabled={isEmpty || action.isDisabled} title="Ctrl+Enter">
          Verify{ticked.size > 0 && ` ${plural(ticked.size, "method")}`}
        </button>
      </aside>
    </form>
  );
}

function StoredForm({ name, base, runId }: { name: string; base: RunSpec; runId: string }): JSX.Element | null {
  const draft = useStored(
    `draft ${name}`,
    useMemo(() => draftOf(base), [base]),
  );
  const files = useStored(
    `files ${name}`,
    useMemo(() => base.job?.program?.files ?? [], [base]),
  );
  if (!draft.value || !files.value) return null;
  return (
    <Form draft={{ ...draft, value: draft.value }} files={{ ...files, value: files.value }} base={base} runId={runId} />
  );
}

/** Each signed-in name has a draft of its own, and another for each run that it repeats. */
export function FormPage({ caller, from }: { caller: string; from: string }): JSX.Element {
  const { value: base, error } = useLoad(
    async (signal) => (from ? (await client.getRun({ id: from, wholeSpec: true }, { signal })).spec : BLANK_SPEC),
    [from],
  );
  if (hasCode(error, Code.NotFound)) return <Missing>There is no such run. It may have been deleted.</Missing>;
  return base ? <StoredForm name={`${caller} ${from}`} base={base} runId={from} /> : <Pending error={error} />;
}
