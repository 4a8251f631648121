// The form that submits pasted or uploaded code.
import { useState } from "preact/hooks";
import { client, describe, upload } from "./client";
import { kebab } from "./format";
import { Priority, Property, type ServerInfo } from "./gen/cupper/v1/cupper_pb";

const EXAMPLE = `import org.sosy_lab.sv_benchmarks.Verifier;

public class Shipping {
    static final int[] CENTS_BY_ZONE = {490, 790, 1290};

    static int price(int zone, int grams, boolean express) {
        if (zone < 0 || zone >= CENTS_BY_ZONE.length || grams <= 0) {
            return 0;
        }
        int cents = CENTS_BY_ZONE[zone];
        if (grams > 2000) {
            cents += (grams - 2000) * 3 / 10;
        }
        return express ? cents * 2 : cents;
    }

    public static void main(String[] args) {
        int zone = Verifier.nondetInt();
        int grams = Verifier.nondetInt();
        boolean express = Verifier.nondetBoolean();
        int cents = price(zone, grams, express);
        assert cents >= 0 : "we pay the customer";
    }
}
`;

const PROPERTIES = [
  [Property.VALID_ASSERT, "No assertion fails"],
  [Property.NO_RUNTIME_EXCEPTION, "No RuntimeException escapes"],
] as const;

/** Larger programs go as blobs. */
const INLINE_BYTES = 4 << 20;

/** The name that javac wants for a source: that of its public top-level type, if it has one. */
function fileName(source: string): string {
  const tokens = /\/\/.*|\/\*[\s\S]*?\*\/|"""[\s\S]*?"""|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\p{L}\p{N}_$]+|[{}]/gu;
  let [depth, outline] = [0, ""];
  for (const [token] of source.matchAll(tokens)) {
    if (token === "{") depth++;
    else if (token === "}") depth--;
    else if (depth === 0 && !/^["'/]/.test(token)) outline += ` ${token}`;
  }
  const type = / (?:class|interface|enum|record) (\S+)/;
  return `${(outline.split(" public")[1]?.match(type) ?? outline.match(type))?.[1] ?? "Main"}.java`;
}

async function toProgram(files: File[]) {
  const inline = files.reduce((sum, file) => sum + file.size, 0) <= INLINE_BYTES;
  const named = [];
  for (const file of files) {
    const data = new Uint8Array(await file.arrayBuffer());
    const content = inline
      ? { case: "data" as const, value: data }
      : { case: "digest" as const, value: await upload(data) };
    named.push({ name: file.name, content });
  }
  return { files: named };
}

export function NewJob({ info, hidden }: { info: ServerInfo | undefined; hidden: boolean }) {
  const [source, setSource] = useState(EXAMPLE);
  const [files, setFiles] = useState<File[]>([]);
  const [problem, setProblem] = useState("");
  const [busy, setBusy] = useState(false);
  const pasting = files.length === 0 || (source !== EXAMPLE && source.trim() !== "");

  const add = (added: FileList | null | undefined) => {
    const fresh = [...(added ?? [])];
    setFiles([...files.filter((file) => !fresh.some(({ name }) => name === file.name)), ...fresh]);
  };

  async function submit(form: FormData) {
    const properties = form.getAll("property").map(Number);
    if (properties.length === 0) throw new Error("Choose at least one property.");
    const program = await toProgram(pasting ? [new File([source], fileName(source)), ...files] : files);
    const pattern = String(form.get("entry")).trim();
    const entries =
      pattern === "" || pattern.includes("*")
        ? (await client.listEntries({ program, pattern })).entries.map((entry) => entry.name)
        : [pattern];
    const limits = { timeoutSeconds: Number(form.get("timeout")) || undefined };
    const priority = entries.length > 1 ? Priority.NORMAL : Priority.INTERACTIVE;
    // Several jobs on one file are told apart by their entries.
    const labels = { name: entries.length === 1 ? (program.files[0]?.name ?? "") : "" };
    let first: string | undefined;
    for (const entry of entries) {
      for (const property of properties) {
        const spec = { program, entry, property, limits, priority, labels, openWorld: true };
        const job = await client.submitJob({ spec });
        first ??= job.id;
      }
    }
    if (!first) throw new Error("No method matches that entry.");
    location.hash = `#/jobs/${first}`;
  }

  return (
    <form
      class="page new-job"
      hidden={hidden}
      onSubmit={(event) => {
        event.preventDefault();
        setProblem("");
        setBusy(true);
        submit(new FormData(event.currentTarget))
          .catch((error) => setProblem(describe(error)))
          .finally(() => setBusy(false));
      }}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !busy) event.currentTarget.requestSubmit();
      }}
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => {
        if (!event.dataTransfer?.files.length) return;
        event.preventDefault();
        add(event.dataTransfer.files);
      }}
    >
      <header class="heading">
        <div>
          <h1>Verify a program</h1>
          <p>Paste Java source, or drop sources, class files and jars here.</p>
        </div>
      </header>
      <section class="card editor">
        <header>
          {pasting && <code>{fileName(source)}</code>}
          {files.map((file) => (
            <button
              type="button"
              key={file.name}
              title="Remove"
              onClick={() => setFiles(files.filter((f) => f !== file))}
            >
              {file.name} ×
            </button>
          ))}
          <label class="button">
            Add files
            <input
              type="file"
              multiple
              accept=".java,.class,.jar,.war"
              onChange={({ currentTarget }) => {
                add(currentTarget.files);
                currentTarget.value = "";
              }}
            />
          </label>
        </header>
        <textarea
          aria-label="Java source"
          placeholder="Paste Java source here"
          spellcheck={false}
          wrap="off"
          required={pasting}
          value={pasting || source !== EXAMPLE ? source : ""}
          onInput={(event) => setSource(event.currentTarget.value)}
        />
      </section>
      {problem && <pre role="alert">{problem}</pre>}
      <section class="card options">
        <fieldset>
          <legend>Properties</legend>
          {PROPERTIES.map(([value, meaning]) => (
            <label key={value} title={kebab(Property, value)}>
              <input type="checkbox" name="property" value={value} defaultChecked /> {meaning}
            </label>
          ))}
        </fieldset>
        <label class="grow">
          Entry
          <input
            type="text"
            name="entry"
            title="Such as com.acme.Dates.parse or com.acme.*"
            placeholder="main, or else every public method"
            spellcheck={false}
          />
        </label>
        <label>
          Seconds
          <input
            type="number"
            name="timeout"
            min="0.1"
            step="any"
            max={info?.maxLimits?.timeoutSeconds}
            placeholder={info?.defaultLimits?.timeoutSeconds?.toString()}
          />
        </label>
        <button type="submit" class="primary" disabled={busy} title="Ctrl+Enter">
          Verify
        </button>
      </section>
    </form>
  );
}
