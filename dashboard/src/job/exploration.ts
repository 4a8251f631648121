// The tree and the branch coverage that a job's events describe.
import {
  type Branch,
  BranchKind,
  type Event,
  Feasibility,
  type Location,
  PathEndKind,
  Pruning,
} from "../gen/cupper/v1/cupper_pb";

/** How a node ends; `open` while it has not. */
export type Shape =
  "open" | "branch" | "choice" | "merged" | "pruned" | "infeasible" | "ended" | "violation" | "unknown";

export interface TreeNode {
  shape: Shape;
  parent?: TreeNode;
  children: TreeNode[];
  /** Which side of its parent's branch it is. */
  side?: boolean;
  /** The condition of a branch, or how a path ended. */
  text: string;
  location?: Location;
  /** Where a merged path goes on. */
  into?: TreeNode;
  /** In leaves from the left and levels from the top; set by `layOut`. */
  x: number;
  y: number;
}

export interface Coverage {
  location: Location;
  whenTrue: boolean;
  whenFalse: boolean;
}

const ENDS: Record<number, [Shape, string]> = {
  [PathEndKind.RETURNED]: ["ended", "returned"],
  [PathEndKind.THREW]: ["ended", "threw an exception that this property ignores"],
  [PathEndKind.EXITED]: ["ended", "exited"],
  [PathEndKind.ASSUMPTION_FAILED]: ["pruned", "an assumption failed"],
  [PathEndKind.VIOLATION]: ["violation", "violation"],
};

const PRUNINGS: Record<number, [Shape, string]> = {
  [Pruning.INFEASIBLE]: ["infeasible", "no input leads here"],
  [Pruning.DUPLICATE]: ["pruned", "an equal state was already explored"],
  [Pruning.NO_TARGET]: ["pruned", "nothing can fail from here"],
};

/** Names a source file by its package and base name. Without the latter, it goes by the top-level class. */
export const sourceKey = ({ className, file }: Location): string =>
  file ? className.slice(0, className.lastIndexOf(".") + 1) + file : `${className.split("$")[0]}.java`;

const unexplored = (): TreeNode => ({ shape: "open", children: [], text: "not explored", x: 0, y: 0 });

function rootOf(node: TreeNode): TreeNode {
  let root = node;
  while (root.parent) root = root.parent;
  return root;
}

export class Exploration {
  private readonly nodes = new Map<bigint, TreeNode>();
  /** Their roots. A job may search in several ways at once. */
  readonly searches: TreeNode[] = [];
  private chosen: TreeNode | undefined;
  /** By source key and line. */
  readonly coverage = new Map<string, Coverage>();
  truncated = false;
  /** The root of the first search that ended in a violation. */
  private failed: TreeNode | undefined;
  /** Counts changes. */
  version = 0;
  private laidOut = -1;
  private layout = { nodes: [] as TreeNode[], width: 1, height: 1 };

  /** The search that is laid out: unless one is chosen, the one that found a violation. */
  get shown(): TreeNode | undefined {
    return this.chosen ?? this.failed ?? this.searches[0];
  }

  show(search: TreeNode | undefined): void {
    this.chosen = search;
    this.version++;
  }

  /** A node that nothing has led to begins a search. */
  private node(id: bigint): TreeNode {
    let node = this.nodes.get(id);
    if (!node) {
      node = unexplored();
      this.nodes.set(id, node);
      this.searches.push(node);
    }
    return node;
  }

  private end(id: bigint, [shape, text]: [Shape, string], location?: Location): TreeNode {
    const node = Object.assign(this.node(id), { shape, text, location });
    if (shape !== "infeasible") this.cover(node);
    return node;
  }

  private attach(parent: TreeNode, id: bigint, side?: boolean): void {
    if (this.nodes.has(id)) return;
    const child = { ...unexplored(), parent, side };
    this.nodes.set(id, child);
    parent.children.push(child);
  }

  /** Counts the side of a branch that leads to `node`. */
  private cover({ parent, side }: TreeNode): void {
    if (parent?.shape !== "branch" || !parent.location) return;
    const key = `${sourceKey(parent.location)}:${parent.location.line}`;
    const line = this.coverage.get(key) ?? { location: parent.location, whenTrue: false, whenFalse: false };
    line[side ? "whenTrue" : "whenFalse"] = true;
    this.coverage.set(key, line);
  }

  private branch({ id, kind, condition, location, whenTrue, whenFalse }: Branch): void {
    const node = this.end(id, [kind === BranchKind.CHOICE ? "choice" : "branch", condition], location);
    for (const side of [whenTrue, whenFalse]) {
      if (!side) continue;
      this.attach(node, side.node, side === whenTrue);
      if (side.feasibility === Feasibility.FEASIBLE) this.cover(this.node(side.node));
      if (side.feasibility === Feasibility.INFEASIBLE) this.end(side.node, ["infeasible", "no input leads here"]);
    }
  }

  apply({ kind }: Event): void {
    switch (kind.case) {
      case "branch":
        this.branch(kind.value);
        break;
      case "pathEnd": {
        const node = this.end(kind.value.node, ENDS[kind.value.kind] ?? ["unknown", "unknown"], kind.value.location);
        if (node.shape === "violation") this.failed ??= rootOf(node);
        break;
      }
      case "pruned":
        this.end(kind.value.node, PRUNINGS[kind.value.why] ?? ["pruned", "pruned"]);
        break;
      case "merged": {
        const { nodes, into, location } = kind.value;
        const merged = nodes.map((id) => this.end(id, ["merged", `${nodes.length} paths merged`], location));
        if (merged[0]) this.attach(merged[0], into);
        for (const node of merged.slice(1)) node.into = this.node(into);
        break;
      }
      case "truncated":
        this.truncated = true;
        break;
      default:
        return;
    }
    this.version++;
  }

  /** Gives each leaf a column and centres each other node over its children. No recursion: paths get very deep. */
  layOut(): { nodes: TreeNode[]; width: number; height: number } {
    if (this.laidOut === this.version) return this.layout;
    const order: TreeNode[] = [];
    const stack = [this.shown];
    let [width, height] = [0, 0];
    for (let node = stack.pop(); node; node = stack.pop()) {
      order.push(node);
      node.y = node.parent ? node.parent.y + 1 : 0;
      height = Math.max(height, node.y + 1);
      if (node.children.length === 0) node.x = width++;
      stack.push(...node.children.toReversed());
    }
    for (const node of order.reverse()) {
      const [first, last] = [node.children[0], node.children.at(-1)];
      if (first && last) node.x = (first.x + last.x) / 2;
    }
    this.laidOut = this.version;
    this.layout = { nodes: order, width: Math.max(width, 1), height: Math.max(height, 1) };
    return this.layout;
  }
}
