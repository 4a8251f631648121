// The source of a place in a job's program.
import { Code } from "@connectrpc/connect";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { client, hasCode } from "../api/client";
import { useLoad } from "../api/load";
import { type Focus, type LineMark, Listing } from "../code/listing";
import type { Location } from "../gen/cupper/v1/cupper_pb";
import { simpleName } from "../parts/format";
import { Pending } from "../parts/notices";
import { sourceKey } from "./exploration";

export interface Mark extends Omit<LineMark, "line"> {
  location?: Location;
}

interface Props {
  jobId: string;
  /** Says which source to show, and which line. Each new object scrolls again. */
  location: Location;
  /** For that line. */
  note?: string;
  /** Whether the user has asked for this place, so that the page should scroll to it too. */
  isAskedFor?: boolean;
  /** Those in other sources are left out. */
  marks: Mark[];
  legend?: ComponentChildren;
}

/** For a place without a line: the first line that looks like the declaration of its method, or else zero. */
function declarationLine(text: string, { className, method }: Location): number {
  const name = method === "<init>" ? simpleName(className).split("$").at(-1) : method;
  const declares = (line: string): boolean => /^\s*(public|protected|private|static)\b/.test(line);
  return text.split(/\r\n?|\n/).findIndex((line) => declares(line) && line.includes(` ${name}(`)) + 1;
}

export function SourceView({ jobId, location, note, isAskedFor, marks, legend }: Props): JSX.Element {
  const key = sourceKey(location);
  const card = useRef<HTMLElement>(null);
  const { value: source, error } = useLoad(
    (signal) => client.getSource({ id: jobId, location }, { signal }),
    [jobId, key],
  );
  const lineMarks = useMemo(
    () =>
      marks.flatMap((mark) =>
        mark.location && sourceKey(mark.location) === key ? { ...mark, line: mark.location.line } : [],
      ),
    [marks, key],
  );
  const focus = useMemo<Focus>(
    () => ({ line: location.line || declarationLine(source?.text ?? "", location), note }),
    [location, note, source],
  );
  useLayoutEffect(() => {
    if (isAskedFor) card.current?.scrollIntoView({ block: "nearest" });
  }, [location, isAskedFor]);
  return (
    <section class="card source" ref={card}>
      <header>
        <h2>Source</h2>
        <small>{source?.name}</small>
      </header>
      {source && <Listing text={source.text} marks={lineMarks} focus={focus} />}
      {hasCode(error, Code.NotFound) ? (
        <p class="empty">The source of {location.className} was not sent with this program.</p>
      ) : (
        !source && <Pending error={error} />
      )}
      {source && legend && <footer class="legend">{legend}</footer>}
    </section>
  );
}
