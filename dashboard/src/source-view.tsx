// A job's source, with the branches covered, the failing lines and the invariants.
import type { ComponentChild } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { describe, fetchArtifact } from "./client";
import { type Coverage, type Exploration, sourceKey } from "./exploration";
import { kebab, simpleName } from "./format";
import { type Job, type Location, type Outcome, Reason } from "./gen/cupper/v1/cupper_pb";

const KEYWORDS = `abstract assert boolean break byte case catch char class continue default do double else enum extends
  false final finally float for if implements import instanceof int interface long native new null package private
  protected public record return short static super switch synchronized this throw throws true try var void volatile
  while yield`.split(/\s+/);

const TOKEN =
  /(?<comment>\/\/.*|\/\*[\s\S]*?(?:\*\/|$))|(?<string>"""[\s\S]*?(?:"""|$)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?)|(?<number>\d[\w.]*)|[\p{L}_$][\p{L}\p{N}_$]*|\s+|./gu;

function highlight(text: string): ComponentChild[][] {
  const lines: ComponentChild[][] = [[]];
  for (const { 0: token, groups } of text.replace(/\r\n?/g, "\n").trimEnd().matchAll(TOKEN)) {
    const kind = KEYWORDS.includes(token) ? "keyword" : Object.keys(groups ?? {}).find((name) => groups?.[name]);
    token.split("\n").forEach((part, index) => {
      if (index > 0) lines.push([]);
      lines.at(-1)?.push(kind ? <span class={kind}>{part}</span> : part);
    });
  }
  return lines;
}

/** Whether the file called `name` can be the source of `location`, going by its path. */
function holds(name: string, location: Location, strictly: boolean): boolean {
  return `/${name}`.endsWith(`/${strictly ? sourceKey(location) : location.file}`);
}

function notes(outcome: Outcome | undefined): { location?: Location; kind: string; text: string }[] {
  const { findings = [], proof, unknown } = outcome ?? {};
  return [
    ...findings.map(({ location, exception }) => ({ location, kind: "violation", text: simpleName(exception) })),
    ...(proof?.invariants ?? []).map(({ location, text }) => ({ location, kind: "safe", text: `invariant: ${text}` })),
    ...(unknown ? [{ location: unknown.location, kind: "unknown", text: kebab(Reason, unknown.reason) }] : []),
  ];
}

function Gutter({ coverage }: { coverage: Coverage | undefined }) {
  if (!coverage) return <i />;
  const both = coverage.whenTrue && coverage.whenFalse;
  return <i class={both ? "both" : "one"} title={both ? "Explored both ways" : "Explored one way"} />;
}

export function SourceView({ job, tree, focus }: { job: Job; tree: Exploration; focus: Location | undefined }) {
  const { files = [], encoding } = job.spec?.program ?? {};
  const names = files.map((file) => file.name).filter((name) => name.endsWith(".java"));
  const [chosen, choose] = useState<string>();
  const [source, setSource] = useState({ name: "", text: "", problem: "" });
  const scroller = useRef<HTMLDivElement>(null);
  const name = chosen ?? names[0];

  const focused = focus && (names.find((n) => holds(n, focus, true)) ?? names.find((n) => holds(n, focus, false)));
  useEffect(() => choose((chosen) => focused ?? chosen), [focus, focused]);
  useEffect(() => {
    if (!name) return;
    const request = new AbortController();
    fetchArtifact(job.id, { case: "file", value: name }, request.signal)
      .then(async (file) => new TextDecoder(encoding || "utf-8").decode(await file.arrayBuffer()))
      .then(
        (text) => setSource({ name, text, problem: "" }),
        (error) => request.signal.aborted || setSource({ name, text: "", problem: describe(error) }),
      );
    return () => request.abort();
  }, [job.id, name, encoding]);

  const lines = useMemo(() => highlight(source.text), [source]);
  const folder = source.text.match(/^\s*package\s+([^\s;]+)/m)?.[1]?.replaceAll(".", "/");
  const key = (folder ? `${folder}/` : "") + source.name.split("/").at(-1);
  const lineOf = (location: Location | undefined) => (location && sourceKey(location) === key ? location.line : 0);
  useEffect(() => {
    const [box, line] = [scroller.current, scroller.current?.querySelector<HTMLElement>(".focused")];
    if (box && line) box.scrollTop = line.offsetTop - box.clientHeight / 2;
  }, [focus, source]);

  const remarks = notes(job.outcome);
  return (
    <section class="card source">
      <header>
        <h2>Source</h2>
        {names.length > 1 ? (
          <select aria-label="File" value={name} onChange={(event) => choose(event.currentTarget.value)}>
            {names.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        ) : (
          <small>{name}</small>
        )}
      </header>
      <div class="code" ref={scroller}>
        {!name && <p class="empty">This job has only compiled code.</p>}
        {source.problem && <p class="empty">{source.problem}</p>}
        {source.text &&
          lines.map((parts, index) => {
            const number = index + 1;
            const here = remarks.filter(({ location }) => lineOf(location) === number);
            return (
              <div key={number} class={`line ${here[0]?.kind ?? ""} ${lineOf(focus) === number ? "focused" : ""}`}>
                <small>{number}</small>
                <Gutter coverage={tree.coverage.get(key)?.get(number)} />
                <code>{parts}</code>
                {here.map(({ text }) => (
                  <em key={text}>{text}</em>
                ))}
              </div>
            );
          })}
      </div>
      <footer class="legend">
        <span class="both">branches explored both ways</span>
        <span class="one">one way</span>
      </footer>
    </section>
  );
}
