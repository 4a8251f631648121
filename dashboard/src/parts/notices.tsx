// What a page says in place of, or above, its content.
import type { ComponentChildren, JSX } from "preact";
import { describe, isUnanswered } from "../api/client";
import { LongList } from "./lists";

/** Why an action failed, if it did. */
export function Problem({ error }: { error: unknown }): JSX.Element | null {
  return error ? <pre role="alert">{describe(error)}</pre> : null;
}

/** Why the server has refused to load something, if it has. The frame tells of a server that does not answer. */
export function Refusal({ error }: { error: unknown }): JSX.Element | null {
  return isUnanswered(error) ? null : <Problem error={error} />;
}

/** Stands for what has not been loaded. */
export function Pending({ error }: { error: unknown }): JSX.Element {
  return error && !isUnanswered(error) ? <Problem error={error} /> : <p class="empty">Waiting for the server…</p>;
}

export function Missing({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <div class="empty missing">
      <p>{children}</p>
      <a class="button" href="#/runs">
        All runs
      </a>
    </div>
  );
}

/** Sentences that are folded away behind their `summary`. */
export function Remarks({
  summary,
  texts,
  isOpen,
}: {
  summary: string;
  texts: string[];
  isOpen?: boolean;
}): JSX.Element | null {
  if (texts.length === 0) return null;
  return (
    <details class="card remarks" open={isOpen}>
      <summary>{summary}</summary>
      <LongList items={texts}>{(text, index) => <li key={index}>{text}</li>}</LongList>
    </details>
  );
}
