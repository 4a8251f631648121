// The exploration tree, with its controls and the path to the selected node.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Exploration, TreeNode } from "./exploration";
import { count, place } from "./format";
import type { Location } from "./gen/cupper/v1/cupper_pb";
import { TreeCanvas } from "./tree-canvas";

const LEGEND = ["branch", "choice", "ended", "violation", "unknown", "merged", "pruned"];
/** How many of the branches above a node are listed. */
const STEPS = 50;

function neighbour(node: TreeNode, key: string): TreeNode | undefined {
  if (key === "ArrowUp") return node.parent;
  if (key === "ArrowLeft") return node.children[0];
  if (key === "ArrowRight") return node.children.at(-1);
  return key === "ArrowDown" ? (node.children.find((child) => child.failing) ?? node.children[0]) : undefined;
}

function Path({ node }: { node: TreeNode }) {
  const steps = [];
  for (let step = node; step.parent && steps.length < STEPS; step = step.parent) {
    if (step.side !== undefined) steps.push({ side: step.side, branch: step.parent });
  }
  return (
    <ol class="path" aria-label="The path to the selected node, last step first">
      <li>
        <b>{node.shape === "choice" ? "choice" : "here"}</b>
        <code>{node.text}</code>
        <small>{node.location && place(node.location)}</small>
      </li>
      {steps.map(({ side, branch }) => (
        <li key={branch.y}>
          <b>{String(side)}</b>
          <code>{branch.text}</code>
          <small>{branch.location && place(branch.location)}</small>
        </li>
      ))}
    </ol>
  );
}

interface Props {
  tree: Exploration;
  /** What to say while the tree is empty. */
  placeholder: string;
  show: (location: Location) => void;
}

export function TreeView({ tree, placeholder, show }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const view = useRef<TreeCanvas>(null);
  const dragged = useRef(0);
  const [selected, setSelected] = useState<TreeNode>();
  const [, setChoice] = useState(0);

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
  }, [tree]);
  useEffect(() => view.current?.redraw(), [tree.version]);
  useEffect(() => select(undefined, false), [tree.shown]);

  function select(node: TreeNode | undefined, focus: boolean) {
    if (!view.current) return;
    view.current.selected = node;
    if (node && focus) view.current.focus(node);
    view.current.redraw();
    setSelected(node);
    if (node?.location) show(node.location);
  }

  const { searches, shown } = tree;
  const violation = shown?.failing ? tree.violation : undefined;
  const size = tree.layOut().nodes.length;
  return (
    <section class="card tree">
      <header>
        <h2>Exploration</h2>
        <small>
          {count(size)} nodes{tree.truncated && "; later ones are only counted"}
        </small>
        {searches.length > 1 && (
          <select
            aria-label="Search"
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
        {violation && (
          <button type="button" onClick={() => select(violation, true)}>
            Failing path
          </button>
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
      </header>
      <div class="stage">
        {size === 0 && <p class="empty">{placeholder}</p>}
        <canvas
          ref={canvas}
          tabIndex={0}
          aria-label="The exploration tree; the arrow keys walk it"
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
          onClick={(event) => dragged.current < 4 && select(view.current?.nodeAt(event.offsetX, event.offsetY), false)}
          onKeyDown={(event) => {
            if (!event.key.startsWith("Arrow")) return;
            event.preventDefault();
            select(selected ? (neighbour(selected, event.key) ?? selected) : shown, true);
          }}
        />
      </div>
      {selected && <Path node={selected} />}
      <footer class="legend">
        {LEGEND.map((shape) => (
          <span key={shape} class={shape}>
            {shape}
          </span>
        ))}
      </footer>
    </section>
  );
}
