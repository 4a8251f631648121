// The form's list of the methods to tick.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { count, groupBy, matches, memberLabel, parseEntry } from "../parts/format";
import { Branch, LongList } from "../parts/lists";

/** Up to this many entries, their classes start open. */
const OPEN_ENTRIES = 40;

interface Props {
  entries: string[];
  ticked: Set<string>;
  tick: (entries: string[], isTicked: boolean) => void;
}

/** One box for several entries. */
function Tick({ entries, ticked, tick, label }: Props & { label: string }): JSX.Element {
  const tickedHere = entries.filter((entry) => ticked.has(entry)).length;
  const isAll = tickedHere > 0 && tickedHere === entries.length;
  return (
    <input
      type="checkbox"
      aria-label={label}
      checked={isAll}
      indeterminate={tickedHere > 0 && !isAll}
      onChange={() => tick(entries, !isAll)}
    />
  );
}

export function Entries({ entries, ticked, tick }: Props): JSX.Element {
  const [search, setSearch] = useState("");
  const shown = useMemo(() => entries.filter((entry) => matches(entry, search)), [entries, search]);
  const classes = useMemo(() => groupBy(shown, (entry) => parseEntry(entry).className), [shown]);
  return (
    <>
      <div class="entry-filter">
        <Tick entries={shown} ticked={ticked} tick={tick} label="All that are listed" />
        <input
          type="search"
          aria-label="Filter methods"
          placeholder="Filter methods"
          spellcheck={false}
          onInput={(event) => setSearch(event.currentTarget.value)}
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
      </div>
      {shown.length === 0 && <p class="empty">No method matches.</p>}
      <LongList items={classes} label="Methods" class="outline">
        {([className, members]) => (
          <Branch
            key={className}
            control={<Tick entries={members} ticked={ticked} tick={tick} label={`All of ${className}`} />}
            summary={
              <>
                <span class="name">{className}</span>
                <small>{count(members.length)}</small>
              </>
            }
            isOpenAtFirst={shown.length <= OPEN_ENTRIES}
          >
            {() => (
              <LongList items={members}>
                {(entry) => (
                  <li key={entry}>
                    <label>
                      <input
                        type="checkbox"
                        checked={ticked.has(entry)}
                        onChange={() => tick([entry], !ticked.has(entry))}
                      />
                      <span class="name">{memberLabel(entry)}</span>
                    </label>
                  </li>
                )}
              </LongList>
            )}
          </Branch>
        )}
      </LongList>
    </>
  );
}
