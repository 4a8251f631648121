// A source to read, with marks and notes on its lines.
import { Compartment, EditorState, type Range, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { mount } from "./view";

export interface LineMark {
  line: number;
  /** The first three colour the line, and the others its edge. */
  kind: "violation" | "safe" | "unknown" | "passed" | "both" | "one";
  /** Written after the line. */
  note?: string;
}

/** A line to scroll to. Each new object scrolls again. */
export interface Focus {
  line: number;
  note?: string;
}

const tinted = (colour: string): Record<string, string> => ({
  "--note": `var(${colour})`,
  background: `color-mix(in srgb, var(${colour}) 13%, transparent)`,
});

const THEME = EditorView.theme({
  ".cm-line": { paddingLeft: "10px" },
  ".focused": tinted("--info"),
  ".violation": tinted("--violation"),
  ".safe": tinted("--safe"),
  ".unknown": tinted("--unknown"),
  ".passed": { boxShadow: "inset 3px 0 var(--info)" },
  ".both": { boxShadow: "inset 3px 0 var(--safe)" },
  ".one": { boxShadow: "inset 3px 0 var(--unknown)" },
  "[data-note]::after": {
    content: "attr(data-note)",
    display: "inline-block",
    marginLeft: "2ch",
    color: "var(--note)",
    fontWeight: "600",
  },
});

function decorate(doc: Text, marks: LineMark[], focus: Focus | undefined): DecorationSet {
  const all = [...marks, ...(focus ? [{ ...focus, kind: "focused" }] : [])];
  const ranges: Range<Decoration>[] = [];
  for (const [line, here] of Map.groupBy(all, (mark) => mark.line)) {
    if (line < 1 || line > doc.lines) continue;
    const note = [...new Set(here.flatMap((mark) => mark.note || []))].join(" · ");
    const attributes = { class: here.map((mark) => mark.kind).join(" "), ...(note && { "data-note": note }) };
    ranges.push(Decoration.line({ attributes }).range(doc.line(line).from));
  }
  return Decoration.set(ranges, true);
}

const MARKS = new Compartment();

export function Listing({ text, marks, focus }: { text: string; marks: LineMark[]; focus?: Focus }): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);

  useLayoutEffect(() => {
    if (!host.current) return;
    const readOnly = [EditorState.readOnly.of(true), EditorView.editable.of(false)];
    const editor = mount(host.current, text, "Source", [readOnly, EditorView.lineWrapping, THEME, MARKS.of([])]);
    view.current = editor;
    return () => editor.destroy();
  }, [text]);

  useLayoutEffect(() => {
    const editor = view.current;
    editor?.dispatch({
      effects: MARKS.reconfigure(EditorView.decorations.of(decorate(editor.state.doc, marks, focus))),
    });
  }, [text, marks, focus]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || !focus || focus.line < 1 || focus.line > editor.state.doc.lines) return;
    const { from } = editor.state.doc.line(focus.line);
    // CodeMirror's own scrolling would move the whole page too. Lines that are not drawn yet have estimated heights,
    // so this looks again once they are.
    const centre = (): void => {
      const { scrollDOM } = editor;
      const { top, bottom } = editor.lineBlockAt(from);
      const margin = scrollDOM.clientHeight / 8;
      const isInView = top >= scrollDOM.scrollTop + margin && bottom <= scrollDOM.scrollTop + 7 * margin;
      if (!isInView) scrollDOM.scrollTop = top - scrollDOM.clientHeight / 2;
    };
    centre();
    let frame = requestAnimationFrame(() => {
      centre();
      frame = requestAnimationFrame(centre);
    });
    return () => cancelAnimationFrame(frame);
  }, [text, focus]);

  return <div class="code" ref={host} />;
}
