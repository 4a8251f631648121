// An editor for one source, with its compile errors marked.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { CompileError } from "./compile-errors";
import { mount } from "./view";

interface Props {
  text: string;
  /** Without it, the text cannot be changed. */
  onChange?: (text: string) => void;
  errors: CompileError[];
  /** The error to move the cursor to. */
  chosen?: CompileError;
}

/** In place of CodeMirror's `data:` images, which the server's content security policy forbids. */
const THEME = EditorView.theme({
  ".cm-lintRange-error": { backgroundImage: "none", textDecoration: "underline wavy var(--violation)" },
  ".cm-lint-marker-error": {
    content: "normal",
    width: "8px",
    height: "8px",
    margin: "4px",
    borderRadius: "50%",
    background: "var(--violation)",
  },
});

function position({ doc }: EditorState, { line, column }: CompileError): number {
  const { from, to } = doc.line(Math.min(Math.max(line, 1), doc.lines));
  return Math.min(from + column, to);
}

function diagnostic(state: EditorState, error: CompileError): Diagnostic {
  const from = position(state, error);
  const to = state.wordAt(from)?.to ?? Math.min(from + 1, state.doc.lineAt(from).to);
  return { from, to, severity: "error", message: error.message };
}

export function Editor({ text, onChange, errors, chosen }: Props): JSX.Element {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const changed = useRef(onChange);
  changed.current = onChange;

  useLayoutEffect(() => {
    if (!host.current) return;
    const editor = mount(host.current, text, "Java source", [
      // Ctrl+Enter belongs to the form.
      keymap.of([{ key: "Mod-Enter", run: () => true }, indentWithTab, ...defaultKeymap, ...historyKeymap]),
      [history(), indentUnit.of("    "), indentOnInput(), bracketMatching(), lintGutter(), THEME],
      placeholder("Paste Java source here, or drop sources, class files and jars."),
      EditorState.readOnly.of(!onChange),
      // Dropped files join the program, and not this text.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && changed.current?.(state.doc.toString())),
    ]);
    view.current = editor;
    return () => editor.destroy();
  }, [!onChange]);

  useLayoutEffect(() => {
    const editor = view.current;
    const diagnostics = editor ? errors.map((error) => diagnostic(editor.state, error)) : [];
    editor?.dispatch(setDiagnostics(editor.state, diagnostics));
  }, [errors]);

  useLayoutEffect(() => {
    if (!view.current || !chosen) return;
    view.current.dispatch({ selection: { anchor: position(view.current.state, chosen) }, scrollIntoView: true });
    view.current.focus();
  }, [chosen]);

  return <div class="code" ref={host} />;
}
