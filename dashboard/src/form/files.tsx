// The form's files: a tab for each, and the editor for the one that is open.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { fetchArtifact } from "../api/client";
import { useLoad } from "../api/load";
import type { CompileError } from "../code/compile-errors";
import { Editor } from "../code/editor";
import { JarRole, type File as ProgramFile } from "../gen/cupper/v1/cupper_pb";
import { LongList } from "../parts/lists";
import { Pending } from "../parts/notices";
import { isUtf8 } from "./draft";
import { baseName } from "./names";

export const ENDINGS = [".java", ".class", ".jar", ".war"];

/** In place of a file's name, stands for the pasted text. */
export const PASTED = "";

interface TabsProps {
  files: ProgramFile[];
  /** What the tab of the pasted text says. */
  pastedLabel: string;
  open: string;
  choose: (name: string) => void;
  remove: (name: string) => void;
  add: (files: File[]) => void;
  /** Only while the program is empty. */
  showExample?: () => void;
}

export function FileTabs({ files, pastedLabel, open, choose, remove, add, showExample }: TabsProps): JSX.Element {
  const namesakes = useMemo(() => Map.groupBy(files, ({ name }) => baseName(name)), [files]);
  const label = (name: string): string => (namesakes.get(baseName(name))?.length === 1 ? baseName(name) : name);
  return (
    <header>
      <LongList items={[PASTED, ...files.map(({ name }) => name)]} first={12} label="Files" class="files">
        {(name) => (
          <li key={name} aria-current={name === open}>
            <button type="button" title={name} onClick={() => choose(name)}>
              {name === PASTED ? pastedLabel : label(name)}
            </button>
            {name !== PASTED && (
              <button type="button" aria-label={`Remove ${name}`} onClick={() => remove(name)}>
                ×
              </button>
            )}
          </li>
        )}
      </LongList>
      {showExample && (
        <button type="button" onClick={showExample}>
          Try an example
        </button>
      )}
      <label class="button upload">
        Add files
        <input
          type="file"
          multiple
          accept={ENDINGS.join()}
          onChange={({ currentTarget }) => {
            add([...(currentTarget.files ?? [])]);
            currentTarget.value = "";
          }}
        />
      </label>
    </header>
  );
}

const ROLES = [
  [JarRole.UNSPECIFIED, "Verify it, unless other code comes first"],
  [JarRole.OWN, "Verify it"],
  [JarRole.LIBRARY, "Use it as a library"],
] as const;

export function CompiledFile({ file, setRole }: { file: ProgramFile; setRole: (role: JarRole) => void }): JSX.Element {
  return (
    <div class="empty missing">
      <p>{file.name} is compiled code.</p>
      {!file.name.endsWith(".class") && (
        <select aria-label="Role" value={file.role} onChange={(event) => setRole(Number(event.currentTarget.value))}>
          {ROLES.map(([role, name]) => (
            <option key={role} value={role}>
              {name}
            </option>
          ))}
        </select>
      )}
    </div>
  );
}

/** Only text that is UTF-8 can be written back as it was. Any other is shown as Latin-1. */
function decode(bytes: Uint8Array, encoding: string): { text: string; isEditable: boolean } {
  const text = new TextDecoder().decode(bytes);
  const isEditable = isUtf8(encoding) && !text.includes("\ufffd");
  return { text: isEditable ? text : new TextDecoder("latin1").decode(bytes), isEditable };
}

interface SourceProps {
  file: ProgramFile;
  /** The run that has the file, if the draft has only its digest. */
  runId: string;
  encoding: string;
  /** Its text, if that has been edited. */
  edited: string | undefined;
  onChange: (text: string) => void;
  errors: CompileError[];
  chosen: CompileError | undefined;
}

export function UploadedSource({ file, runId, encoding, edited, onChange, ...marks }: SourceProps): JSX.Element {
  const { value: bytes, error } = useLoad(
    async (signal) => {
      if (file.content.case === "data") return file.content.value;
      const stored = await fetchArtifact(runId, { case: "file", value: file.name }, signal);
      return new Uint8Array(await stored.arrayBuffer());
    },
    [file],
  );
  const source = useMemo(() => bytes && decode(bytes, encoding), [bytes, encoding]);
  if (!source) return <Pending error={error} />;
  const obstacle = file.displayOnly ? "its classes came compiled" : !source.isEditable && "it is not in UTF-8";
  return (
    <>
      <Editor text={edited ?? source.text} onChange={obstacle ? undefined : onChange} {...marks} />
      {obstacle && <footer class="legend">This source cannot be edited here, since {obstacle}.</footer>}
    </>
  );
}
