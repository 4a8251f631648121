// The form's left side: the program's files, and what the compiler says of them.
import { create } from "@bufbuild/protobuf";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type CompileError, compileErrors } from "../code/compile-errors";
import { Editor } from "../code/editor";
import { FileSchema, type JarRole, type File as ProgramFile } from "../gen/cupper/v1/cupper_pb";
import { LongList } from "../parts/lists";
import type { Draft } from "./draft";
import { EXAMPLE } from "./example";
import { CompiledFile, ENDINGS, FileTabs, PASTED, UploadedSource } from "./files";
import { pastedName, uploadedName } from "./names";

interface Props {
  draft: Draft;
  files: ProgramFile[];
  updateDraft: (change: (draft: Draft) => Draft) => void;
  updateFiles: (change: (files: ProgramFile[]) => ProgramFile[]) => void;
  /** The run that is being repeated, if any. */
  runId: string;
  /** Why the server cannot list the program's entries. */
  complaint: string;
}

/** The files that could be read, and a sentence for each of the others. */
async function read(chosen: File[]): Promise<{ files: ProgramFile[]; notes: string[] }> {
  const [files, notes]: [ProgramFile[], string[]] = [[], []];
  for (const file of chosen) {
    const isKnown = ENDINGS.some((ending) => file.name.endsWith(ending));
    const buffer = isKnown ? await file.arrayBuffer().catch(() => undefined) : undefined;
    if (buffer) {
      const value = new Uint8Array(buffer);
      files.push(create(FileSchema, { name: uploadedName(file.name, value), content: { case: "data", value } }));
    } else {
      notes.push(
        `${file.name} was not added: it ${isKnown ? "cannot be read" : "is not a source, a class file or a jar"}.`,
      );
    }
  }
  return { files, notes };
}

export function ProgramEditor({ draft, files, updateDraft, updateFiles, runId, complaint }: Props): JSX.Element {
  const [chosenTab, setChosenTab] = useState(draft.pasted ? PASTED : (files[0]?.name ?? PASTED));
  const [chosenError, setChosenError] = useState<CompileError>();
  const [notes, setNotes] = useState<string[]>([]);
  /** Counts the times that a text was replaced from outside its editor. */
  const [replacements, setReplacements] = useState(0);

  const file = files.find(({ name }) => name === chosenTab);
  const nameOfPasted = useMemo(() => (draft.pasted.trim() ? pastedName(draft.pasted) : ""), [draft.pasted]);
  const openName = file?.name ?? nameOfPasted;
  const errors = useMemo(() => compileErrors(complaint), [complaint]);
  const errorsHere = useMemo(() => errors.filter((error) => error.file === openName), [errors, openName]);
  const marks = { errors: errorsHere, chosen: chosenError?.file === openName ? chosenError : undefined };

  function remove(names: string[]): void {
    const kept = (draft: Draft): [string, string][] =>
      Object.entries(draft.edits).filter(([name]) => !names.includes(name));
    updateFiles((files) => files.filter(({ name }) => !names.includes(name)));
    updateDraft((draft) => ({ ...draft, edits: Object.fromEntries(kept(draft)) }));
  }

  async function add(chosen: File[]): Promise<void> {
    const added = await read(chosen);
    const names = new Set(files.map(({ name }) => name));
    for (const { name } of added.files) {
      if (names.has(name)) added.notes.push(`${name} has replaced the file of the same name.`);
      names.add(name);
    }
    const byName = new Map(added.files.map((file) => [file.name, file]));
    remove([...byName.keys()]);
    updateFiles((files) => [...files, ...byName.values()]);
    setNotes(added.notes);
    setChosenTab(added.files[0]?.name ?? chosenTab);
    setReplacements((count) => count + 1);
  }

  function showExample(): void {
    updateDraft((draft) => ({ ...draft, pasted: EXAMPLE }));
    setReplacements((count) => count + 1);
  }

  function content(): JSX.Element {
    const key = `${replacements} ${file?.name}`;
    if (!file) {
      const onChange = (pasted: string): void => updateDraft((draft) => ({ ...draft, pasted }));
      return <Editor key={key} text={draft.pasted} onChange={onChange} {...marks} />;
    }
    if (!file.name.endsWith(".java")) {
      const setRole = (role: JarRole): void =>
        updateFiles((all) => all.map((it) => (it === file ? { ...it, role } : it)));
      return <CompiledFile file={file} setRole={setRole} />;
    }
    return (
      <UploadedSource
        key={key}
        file={file}
        runId={runId}
        encoding={draft.settings.encoding}
        edited={draft.edits[file.name]}
        onChange={(text) => updateDraft((draft) => ({ ...draft, edits: { ...draft.edits, [file.name]: text } }))}
        {...marks}
      />
    );
  }

  return (
    <section
      class="card editor"
      aria-label="Program"
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        if (!event.dataTransfer?.files.length) return;
        event.preventDefault();
        add([...event.dataTransfer.files]);
      }}
    >
      <FileTabs
        files={files}
        pastedLabel={nameOfPasted || "New source"}
        open={file?.name ?? PASTED}
        choose={setChosenTab}
        remove={(name) => remove([name])}
        add={add}
        showExample={files.length === 0 && draft.pasted === "" ? showExample : undefined}
      />
      {notes.length > 0 && <pre class="note">{notes.join("\n")}</pre>}
      {content()}
      {errors.length > 0 && (
        <LongList items={errors} label="Compile errors" class="compile-errors">
          {(error, index) => (
            <li key={index}>
              <button
                type="button"
                class="link"
                onClick={() => {
                  setChosenTab(error.file);
                  setChosenError({ ...error });
                }}
              >
                {error.file}:{error.line}
              </button>
              <pre>{error.message}</pre>
            </li>
          )}
        </LongList>
      )}
    </section>
  );
}
