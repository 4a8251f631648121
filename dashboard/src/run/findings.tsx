// The findings of a run, the new ones first.
import type { JSX } from "preact";
import type { RunFinding } from "../gen/cupper/v1/cupper_pb";
import { callsOf, findingHref } from "../parts/finding";
import { count, entryLabel, facts, place, plural, propertyName, simpleName, when } from "../parts/format";
import { LongList } from "../parts/lists";
import { StatusIcon } from "../parts/status";
import type { Previous } from "./load";

/** A row has room for the last few calls, and for the two ends of a long one. Its page has them whole. */
const CALLS = 4;
const END_CHARACTERS = 60;

function shorten(call: string): string {
  if (call.length <= 3 * END_CHARACTERS) return call;
  const [start, end] = [call.slice(0, END_CHARACTERS), call.slice(-END_CHARACTERS)];
  return `${start.replace(/ \S*$/, "")} … ${end.replace(/^\S* /, "")}`;
}

export function FindingRow({ found, tag }: { found: RunFinding; tag?: JSX.Element | false }): JSX.Element | null {
  const { finding, jobId, entry, property } = found;
  if (!finding) return null;
  const calls = callsOf(finding);
  const earlier = calls.length > CALLS ? [`// ${plural(calls.length - CALLS, "earlier call")}`] : [];
  return (
    <li>
      <a href={findingHref(jobId, finding)} class="finding">
        <StatusIcon status="violation" />
        <div>
          <strong>
            {simpleName(finding.exception)} <span>in</span> {entryLabel(entry)} {tag}
          </strong>
          <small>{facts(finding.location && place(finding.location), propertyName(property), finding.message)}</small>
          {calls.length > 0 && <pre>{[...earlier, ...calls.slice(-CALLS).map(shorten)].join("\n")}</pre>}
        </div>
      </a>
    </li>
  );
}

interface Props {
  findings: RunFinding[];
  previous: Previous | undefined;
  /** What to say if there are none. */
  placeholder: string;
}

export function Findings({ findings, previous, placeholder }: Props): JSX.Element {
  const isNew = ({ fingerprint }: RunFinding): boolean => previous?.fingerprints.has(fingerprint) === false;
  const order = (a: RunFinding, b: RunFinding): number =>
    Number(a.ignored) - Number(b.ignored) ||
    Number(isNew(b)) - Number(isNew(a)) ||
    Number(b.changed) - Number(a.changed);
  const tags = (found: RunFinding): JSX.Element => (
    <>
      {isNew(found) && <span class="tag violation">New</span>}
      {found.ignored && <span class="tag">Ignored by a comment</span>}
      {!found.ignored && !found.changed && <span class="tag">In unchanged code</span>}
    </>
  );
  return (
    <section class="card">
      <header>
        <h2>Findings</h2>
        <span class="tag">{count(findings.length)}</span>
        {previous && (
          <small>
            {count(findings.filter(isNew).length)} new since the run of {when(previous.run.createTime)}
          </small>
        )}
      </header>
      {findings.length === 0 && <p class="empty">{placeholder}</p>}
      <LongList items={findings.toSorted(order)} first={20} label="Findings" class="rows">
        {(found) => (
          <FindingRow key={found.fingerprint + found.finding?.location?.line} found={found} tag={tags(found)} />
        )}
      </LongList>
    </section>
  );
}
