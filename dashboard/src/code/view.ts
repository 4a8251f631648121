// CodeMirror, set up for Java in the page's colours.
import { java } from "@codemirror/lang-java";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const HIGHLIGHTS = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null, tags.standard(tags.typeName)], color: "var(--choice)" },
  { tag: [tags.string, tags.character], color: "var(--safe)" },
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
    extensions: [extensions, lineNumbers(), java(), syntaxHighlighting(HIGHLIGHTS), THEME, named],
  });
}
