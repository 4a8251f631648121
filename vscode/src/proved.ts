// A tick in the gutter beside each method that is proved safe.
import * as vscode from "vscode";

/** The server's lenses carry their method's verdict. */
type Lens = vscode.CodeLens & { data?: { verdict?: string } };

export class ProvedMarks implements vscode.Disposable {
  private readonly tick: vscode.TextEditorDecorationType;
  private readonly proved = new WeakMap<vscode.TextDocument, vscode.Range[]>();
  private readonly listeners: vscode.Disposable[];

  constructor(icon: vscode.Uri) {
    this.tick = vscode.window.createTextEditorDecorationType({ gutterIconPath: icon, gutterIconSize: "80%" });
    this.listeners = [
      vscode.window.onDidChangeVisibleTextEditors(() => this.draw()),
      // A proof is about the text that was checked.
      vscode.workspace.onDidChangeTextDocument((change) => {
        if (change.contentChanges.length > 0) this.set(change.document, []);
      }),
    ];
  }

  set(document: vscode.TextDocument, lenses: Lens[]): void {
    const ranges = lenses.filter((lens) => lens.data?.verdict === "safe").map((lens) => lens.range);
    this.proved.set(document, ranges);
    this.draw();
  }

  private draw(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      editor.setDecorations(this.tick, this.proved.get(editor.document) ?? []);
    }
  }

  dispose(): void {
    for (const disposable of [this.tick, ...this.listeners]) disposable.dispose();
  }
}
