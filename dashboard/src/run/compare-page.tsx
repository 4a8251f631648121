// What differs between a run and an earlier one.
import { Code } from "@connectrpc/connect";
import type { JSX } from "preact";
import { client, hasCode } from "../api/client";
import { useLoad } from "../api/load";
import { type RunFinding, Verdict } from "../gen/cupper/v1/cupper_pb";
import { count, entryLabel, facts, propertyName, when } from "../parts/format";
import { LongList } from "../parts/lists";
import { Missing, Pending } from "../parts/notices";
import { verdictStatus } from "../parts/status";
import { href, setParameter } from "../route";
import { FindingRow } from "./findings";
import { earlierRuns, previousOf, runName, useRun } from "./load";
import { totalsText } from "./totals";

function FindingList({
  name,
  remark,
  findings,
}: {
  name: string;
  remark: string;
  findings: RunFinding[];
}): JSX.Element {
  return (
    <section class="card">
      <header>
        <h2>{name}</h2>
        <span class="tag">{count(findings.length)}</span>
        <small>{remark}</small>
      </header>
      {findings.length === 0 && <p class="empty">None.</p>}
      <LongList items={findings} first={20} label={name} class="rows">
        {(found, index) => <FindingRow key={index} found={found} />}
      </LongList>
    </section>
  );
}

function VerdictTag({ verdict }: { verdict: Verdict }): JSX.Element {
  if (verdict === Verdict.UNSPECIFIED) return <span class="tag">not checked</span>;
  return <span class={`tag ${verdictStatus(verdict)}`}>{verdictStatus(verdict)}</span>;
}

function Differences({ oldId, newId }: { oldId: string; newId: string }): JSX.Element {
  const { value, error } = useLoad((signal) => client.compareRuns({ oldId, newId }, { signal }), [oldId, newId]);
  if (!value) return <Pending error={error} />;
  return (
    <div class="results">
      <div>
        <FindingList name="New findings" remark="Only in this run" findings={value.added} />
        <FindingList name="No longer found" remark="Fixed, or not reached this time" findings={value.removed} />
      </div>
      <section class="card">
        <header>
          <h2>Changed verdicts</h2>
          <span class="tag">{count(value.changes.length)}</span>
        </header>
        {value.changes.length === 0 && <p class="empty">None.</p>}
        <LongList items={value.changes} label="Changed verdicts" class="rows">
          {({ entry, property, oldVerdict, newVerdict }, index) => (
            <li key={index}>
              <a href={href(`runs/${newVerdict === Verdict.UNSPECIFIED ? oldId : newId}`, { q: entry })}>
                <div>
                  <strong>{entryLabel(entry)}</strong>
                  <small>{propertyName(property)}</small>
                </div>
                <span class="change">
                  <VerdictTag verdict={oldVerdict} /> → <VerdictTag verdict={newVerdict} />
                </span>
              </a>
            </li>
          )}
        </LongList>
      </section>
    </div>
  );
}

export function ComparePage({ id, query }: { id: string; query: URLSearchParams }): JSX.Element {
  const { value: run, error } = useRun(id);
  const { value: earlier, error: listError } = useLoad((signal) => earlierRuns(id, signal), [id]);
  if (hasCode(error, Code.NotFound)) return <Missing>There is no such run. It may have been deleted.</Missing>;
  if (!run || !earlier) return <Pending error={error ?? listError} />;
  const oldId = query.get("with") ?? (previousOf(run, earlier) ?? earlier[0])?.id;
  return (
    <article class="page">
      <header class="heading">
        <div>
          <h1>What changed</h1>
          <p>
            <a href={href(`runs/${id}`)}>{runName(run)}</a> · {facts(when(run.createTime), totalsText(run))}
          </p>
        </div>
        {oldId && (
          <label class="field">
            Compared with
            <select value={oldId} onChange={(event) => setParameter("with", event.currentTarget.value)}>
              {earlier.map((other) => (
                <option key={other.id} value={other.id}>
                  {facts(runName(other), when(other.createTime), totalsText(other))}
                </option>
              ))}
            </select>
          </label>
        )}
      </header>
      {oldId ? <Differences oldId={oldId} newId={id} /> : <p class="empty">There is no earlier run to compare with.</p>}
    </article>
  );
}
