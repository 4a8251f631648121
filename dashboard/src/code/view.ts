// CodeMirror, set up for Java in the page's colours.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { java } from "@codemirror/legacy-modes/mode/clike";
import type { Extension } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

/** Works in small pieces. The full grammar builds the tree of a long source in one go, which holds up the page. */
const JAVA = StreamLanguage.define(java);

const HIGHLIGHTS = HighlightStyle.define([
  { tag: [tags.keyword, tags.atom, tags.typeName], color: "var(--choice)" },
  { tag: tags.string, color: "var(--safe)" },
  { tag: tags.number, color: "var(--accent)" },
  { tag: tags.comment, color: "var(--muted)" },
]);

const THEME = EditorView.theme({
  "&": { height: "100%" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "12.5px / 20px var(--mono)", fontVariantLigatures: "none", scrollbarWidth: "thin" },
  ".cm-content": { padding: "8px 0", caretColor: "var(--text)" },
  ".cm-gutters": { border: "none", color: "var(--muted)", background: "var(--surface)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "40px", padding: "0 8px" },
  ".cm-placeholder": { color: "var(--muted)" },
  ".cm-tooltip": { border: "1px solid var(--border)", background: "var(--surface)" },
});

/**
 * Puts an editor in `host`. In a shadow root CodeMirror adopts its style sheets; elsewhere it would add a `style`
 * element, which the server's content security policy forbids.
 */
export function mount(host: HTMLElement, text: string, label: string, extensions: Extension): EditorView {
  const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
  const named = EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" });
  return new EditorView({
    doc: text,
    root,
    parent: root,
    extensions: [extensions, lineNumbers(), JAVA, syntaxHighlighting(HIGHLIGHTS), THEME, named],
  });
}
