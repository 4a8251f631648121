// Draws an exploration on a canvas, and pans and zooms it. Each style is one path, so 10,000 nodes take a few calls.
// No route to a node is marked: after a merge there are several, and the tree cannot tell which one an input takes.
import type { Exploration, Shape, TreeNode } from "./exploration";

/** Pixels per column and level at which labels have room. */
const COLUMN = 120;
const LEVEL = 58;
const MARGIN = 22;
/** Pixels per column and level below which nothing is labelled. */
const LEGIBLE = 24;

const COLOURS: Record<Shape, string> = {
  infeasible: "--faint",
  pruned: "--muted",
  open: "--muted",
  merged: "--info",
  branch: "--text",
  choice: "--choice",
  ended: "--safe",
  unknown: "--unknown",
  violation: "--violation",
};

const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

export class TreeCanvas {
  selected: TreeNode | undefined;
  /** 1 shows the whole tree. */
  private zoom = 1;
  private centre = { x: 0, y: 0 };
  private scale = { x: 1, y: 1 };
  private size = { width: 1, height: 1 };
  private frame = 0;
  private readonly taken = new WeakMap<Path2D, Set<number>>();

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly tree: Exploration,
  ) {}

  /** Works out the scale, and keeps the tree in view. Returns the zoom beyond which nothing grows. */
  private measure(): number {
    const { width, height } = this.tree.layOut();
    this.size = { width: this.canvas.clientWidth, height: this.canvas.clientHeight };
    const room = { x: Math.max(this.size.width - 2 * MARGIN, 1), y: Math.max(this.size.height - 2 * MARGIN, 1) };
    const fit = { x: room.x / width, y: room.y / height };
    const most = 2 * Math.max(COLUMN / fit.x, LEVEL / fit.y, 1);
    this.zoom = clamp(this.zoom, 1, most);
    this.scale = { x: Math.min(fit.x * this.zoom, 2 * COLUMN), y: Math.min(fit.y * this.zoom, LEVEL) };
    const within = (centre: number, extent: number, visible: number) =>
      visible >= extent ? (extent - 1) / 2 : clamp(centre, (visible - 1) / 2, extent - (visible + 1) / 2);
    this.centre = {
      x: within(this.centre.x, width, room.x / this.scale.x),
      y: within(this.centre.y, height, room.y / this.scale.y),
    };
    return most;
  }

  private left = (node: TreeNode) => (node.x - this.centre.x) * this.scale.x + this.size.width / 2;
  private top = (node: TreeNode) => (node.y - this.centre.y) * this.scale.y + this.size.height / 2;

  private legible = () => Math.min(this.scale.x, this.scale.y) >= LEGIBLE;

  /** Whether nothing has been drawn in this style at these pixels yet. Zoomed out, most nodes share theirs. */
  private isFirst(path: Path2D, ...pixels: number[]): boolean {
    const taken = this.taken.get(path) ?? new Set();
    this.taken.set(path, taken);
    return taken.size < taken.add(pixels.reduce((key, pixel) => key * 8191 + Math.round(pixel), 0)).size;
  }

  pan(dx: number, dy: number): void {
    this.centre = { x: this.centre.x - dx / this.scale.x, y: this.centre.y - dy / this.scale.y };
    this.redraw();
  }

  /** Keeps the point under (x, y) where it is. */
  zoomBy(factor: number, x = this.size.width / 2, y = this.size.height / 2): void {
    const [dx, dy] = [x - this.size.width / 2, y - this.size.height / 2];
    const fixed = { x: this.centre.x + dx / this.scale.x, y: this.centre.y + dy / this.scale.y };
    this.zoom *= factor;
    this.measure();
    this.centre = { x: fixed.x - dx / this.scale.x, y: fixed.y - dy / this.scale.y };
    this.redraw();
  }

  /** Brings `node` into view, large enough to read. */
  focus(node: TreeNode): void {
    const most = this.measure();
    if (!this.legible()) this.zoom = most / 2;
    this.centre = { x: node.x, y: node.y };
    this.redraw();
  }

  nodeAt(x: number, y: number): TreeNode | undefined {
    let [nearest, distance]: [TreeNode | undefined, number] = [undefined, 16];
    for (const node of this.tree.layOut().nodes) {
      const away = Math.hypot(this.left(node) - x, this.top(node) - y);
      if (away < distance) [nearest, distance] = [node, away];
    }
    return nearest;
  }

  redraw = () => {
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => this.draw());
  };

  private edge(path: Path2D, from: TreeNode, to: TreeNode): void {
    const [x0, y0, x1, y1] = [this.left(from), this.top(from), this.left(to), this.top(to)];
    const { width, height } = this.size;
    if (Math.max(x0, x1) < 0 || Math.min(x0, x1) > width || Math.max(y0, y1) < 0 || Math.min(y0, y1) > height) return;
    if (!this.isFirst(path, x0, y0, x1, y1)) return;
    path.moveTo(x0, y0);
    if (this.scale.y < 12 || this.scale.x < 2) path.lineTo(x1, y1);
    else path.bezierCurveTo(x0, (y0 + y1) / 2, x1, (y0 + y1) / 2, x1, y1);
  }

  private mark(path: Path2D, node: TreeNode, radius: number): void {
    const [x, y] = [this.left(node), this.top(node)];
    if (!this.isFirst(path, x, y)) return;
    const r =
      node.shape === "violation" ? Math.max(radius * 1.3, 4) : node.shape === "infeasible" ? radius * 0.6 : radius;
    if (node.shape === "choice") {
      path.moveTo(x, y - 1.4 * r);
      path.lineTo(x + 1.4 * r, y);
      path.lineTo(x, y + 1.4 * r);
      path.lineTo(x - 1.4 * r, y);
      path.lineTo(x, y - 1.4 * r);
    } else if (r < 2) {
      path.rect(x - r, y - r, 2 * r, 2 * r);
    } else {
      path.moveTo(x + r, y);
      path.arc(x, y, r, 0, 2 * Math.PI);
    }
  }

  private draw(): void {
    const context = this.canvas.getContext("2d");
    if (!context) return;
    this.measure();
    const { width, height } = this.size;
    this.canvas.width = width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    // A custom property keeps its `light-dark()` unresolved, and `color` does not.
    const colour = (name: string) => {
      this.canvas.style.color = `var(${name})`;
      return getComputedStyle(this.canvas).color;
    };
    const stroke = (path: Path2D, name: string, thickness: number, dash: number[] = []) => {
      Object.assign(context, { strokeStyle: colour(name), lineWidth: thickness }).setLineDash(dash);
      context.stroke(path);
    };

    const radius = clamp(Math.min(this.scale.x, this.scale.y) / 4, 0.8, 5);
    const [plain, choices, merges] = [new Path2D(), new Path2D(), new Path2D()];
    const marks = new Map(Object.keys(COLOURS).map((shape) => [shape as Shape, new Path2D()]));
    const visible: TreeNode[] = [];
    for (const node of this.tree.layOut().nodes) {
      if (node.parent) this.edge(node.parent.shape === "choice" ? choices : plain, node.parent, node);
      if (node.into) this.edge(merges, node, node.into);
      const [x, y, path] = [this.left(node), this.top(node), marks.get(node.shape)];
      if (!path || x < -COLUMN || x > width + COLUMN || y < -LEVEL || y > height + LEVEL) continue;
      this.mark(path, node, radius);
      visible.push(node);
    }
    const thin = radius < 2 ? 1 / devicePixelRatio : 1.3;
    stroke(plain, "--faint", thin);
    stroke(choices, "--choice", thin, radius < 2 ? [] : [4, 3]);
    stroke(merges, "--info", thin, radius < 2 ? [] : [2, 3]);
    for (const [shape, path] of marks) {
      const hollow = radius >= 2 && (shape === "open" || shape === "branch");
      context.fillStyle = colour(hollow ? "--surface" : COLOURS[shape]);
      context.fill(path);
      if (hollow) stroke(path, COLOURS[shape], 1.5, shape === "open" ? [2, 2] : []);
    }
    if (this.selected) {
      const ring = new Path2D();
      ring.arc(this.left(this.selected), this.top(this.selected), radius + 5, 0, 2 * Math.PI);
      stroke(ring, "--accent", 2);
    }
    if (this.legible()) this.label(context, visible, colour("--text"), colour("--surface"));
  }

  /** Writes each condition beside its branch, in the room before the next node on its level. */
  private label(context: CanvasRenderingContext2D, nodes: TreeNode[], ink: string, paper: string): void {
    const font = `11px ${getComputedStyle(this.canvas).fontFamily}`;
    Object.assign(context, {
      font,
      textBaseline: "middle",
      fillStyle: ink,
      strokeStyle: paper,
      lineWidth: 4,
      lineJoin: "round",
    });
    context.setLineDash([]);
    const letter = context.measureText("0").width;
    nodes.sort((a, b) => a.y - b.y || a.x - b.x);
    nodes.forEach((node, index) => {
      if (node.shape !== "branch" && node.shape !== "choice" && node.shape !== "violation") return;
      const next = nodes[index + 1];
      const x = this.left(node) + (node.shape === "violation" ? 15 : 12);
      const room = Math.floor(((next?.y === node.y ? this.left(next) : this.size.width) - x - 10) / letter);
      if (room < 5) return;
      const text = node.text.length > room ? `${node.text.slice(0, room - 1)}…` : node.text;
      context.strokeText(text, x, this.top(node));
      context.fillText(text, x, this.top(node));
    });
  }
}
