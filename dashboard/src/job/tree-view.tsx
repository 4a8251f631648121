// The tree of a job's search, with its controls.
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { place, plural } from "../parts/format";
import type { Exploration, TreeNode } from "./exploration";
import type { Show } from "./place";
import { TreeCanvas } from "./tree-canvas";

const LEGEND = ["branch", "choice", "ended", "violation", "unknown", "merged", "pruned"];
/** A pointer that has moved further was dragging, and not clicking. */
const CLICK_PIXELS = 4;

function neighbour(node: TreeNode, key: string): TreeNode | undefined {
  if (key === "ArrowUp") return node.parent;
  return key === "ArrowRight" ? node.children.at(-1) : node.children[0];
}

interface Props {
  tree: Exploration;
  /** What to show while the tree is empty. */
  placeholder: ComponentChildren;
  show: Show;
}

export function TreeView({ tree, placeholder, show }: Props): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  const view = useRef<TreeCanvas>(null);
  const dragged = useRef(0);
  const [selected, setSelected] = useState<TreeNode>();
  const [, setChoice] = useState(0);
  const { searches, shown } = tree;
  const isEmpty = shown === undefined;

  useEffect(() => {
    if (!canvas.current) return;
    const drawing = new TreeCanvas(canvas.current, tree);
    view.current = drawing;

    const [sizes, listeners] = [new ResizeObserver(drawing.redraw), new AbortController()];
    sizes.observe(canvas.current);
    addEventListener("themechange", drawing.redraw, { signal: listeners.signal });
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawing.redraw, { signal: listeners.signal });
    return () => {
      sizes.disconnect();
      listeners.abort();
    };
  }, [tree, isEmpty]);
  useEffect(() => view.current?.redraw(), [tree.version]);
  useEffect(() => select(undefined), [shown]);

  function select(node: TreeNode | undefined): void {
    if (!view.current) return;
    view.current.selected = node;
    view.current.redraw();
    setSelected(node);
    if (node?.location) show(node.location);
  }

  function walk(event: KeyboardEvent): void {
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const next = selected ? (neighbour(selected, event.key) ?? selected) : shown;
    if (next) view.current?.focus(next);
    select(next);
  }

  if (isEmpty) {
    return (
      <section class="card tree">
        <header>
          <h2>Search</h2>
        </header>
        <div class="empty missing">{placeholder}</div>
      </section>
    );
  }
  return (
    <section class="card tree">
      <header>
        <h2>Search</h2>
        <small>
          {plural(tree.layOut().nodes.length, "node")}
          {tree.truncated && "; later ones are only counted"}
        </small>
        <nav class="actions">
          {searches.length > 1 && (
            <select
              aria-label="Which search"
              onChange={({ currentTarget: { selectedIndex } }) => {
                tree.show(searches[selectedIndex]);
                setChoice(tree.version);
              }}
            >
              {searches.map((root, index) => (
                <option key={index} selected={root === shown}>
                  Search {index + 1}
                </option>
              ))}
            </select>
          )}
          <button type="button" aria-label="Zoom out" onClick={() => view.current?.zoomBy(0.5)}>
            −
          </button>
          <button type="button" aria-label="Zoom in" onClick={() => view.current?.zoomBy(2)}>
            +
          </button>
          <button type="button" onClick={() => view.current?.zoomBy(0)}>
            Fit
          </button>
        </nav>
      </header>
      <div class="stage">
        <canvas
          ref={canvas}
          tabIndex={0}
          aria-label="The tree of the search; the arrow keys walk it"
          onWheel={(event) => {
            event.preventDefault();
            view.current?.zoomBy(2 ** (-event.deltaY / 200), event.offsetX, event.offsetY);
          }}
          onPointerDown={(event) => {
            dragged.current = 0;
            event.currentTarget.setPointerCapture(event.pointerId);
          }}
          onPointerMove={({ buttons, movementX, movementY }) => {
            if (buttons === 0) return;
            dragged.current += Math.hypot(movementX, movementY);
            view.current?.pan(movementX, movementY);
          }}
          onClick={(event) =>
            dragged.current < CLICK_PIXELS && select(view.current?.nodeAt(event.offsetX, event.offsetY))
          }
          onKeyDown={walk}
        />
      </div>
      {selected && (
        <p class="node">
          <code>{selected.text}</code>
          <small>{selected.location && place(selected.location)}</small>
        </p>
      )}
      <footer class="legend">
        {LEGEND.map((shape) => (
          <span key={shape} class={shape}>
            {shape}
          </span>
        ))}
        The left side of a condition is where it holds.
      </footer>
    </section>
  );
}
