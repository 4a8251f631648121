// Lists that stay quick with thousands of items, and never hide one without saying so.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { count } from "./format";

const NEXT_ITEMS = 200;

interface LongListProps<T> {
  items: T[];
  /** How many to show before the user asks for more. */
  first?: number;
  label?: string;
  class?: string;
  /** Makes an item's `li`. */
  children: (item: T, index: number) => JSX.Element;
}

export function LongList<T>({ items, first = 50, label, children, ...rest }: LongListProps<T>): JSX.Element {
  const [added, setAdded] = useState(0);
  const hidden = items.length - first - added;
  return (
    <ul class={rest.class} aria-label={label}>
      {items.slice(0, first + added).map(children)}
      {hidden > 0 && (
        <li class="more">
          <button type="button" class="link" onClick={() => setAdded(added + NEXT_ITEMS)}>
            {hidden > NEXT_ITEMS ? `Show ${NEXT_ITEMS} more of ${count(hidden)}` : `Show ${hidden} more`}
          </button>
        </li>
      )}
    </ul>
  );
}

interface BranchProps {
  summary: ComponentChildren;
  /** Goes before the button that opens it. */
  control?: ComponentChildren;
  /** Holds until the user opens or closes it. */
  isOpenAtFirst: boolean;
  children: () => ComponentChildren;
}

/** An item of a tree, whose children are made only while it is open. */
export function Branch({ summary, control, isOpenAtFirst, children }: BranchProps): JSX.Element {
  const [choice, setChoice] = useState<boolean>();
  const isOpen = choice ?? isOpenAtFirst;
  return (
    <li class="branch-item">
      <div>
        {control}
        <button type="button" aria-expanded={isOpen} onClick={() => setChoice(!isOpen)}>
          {summary}
        </button>
      </div>
      {isOpen && children()}
    </li>
  );
}
