// Starts `cupper lsp` for Java files, and again whenever its settings change.
import * as vscode from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";
import { findBinary } from "./binary";
import { ProvedMarks } from "./proved";

let client: LanguageClient | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const marks = new ProvedMarks(vscode.Uri.joinPath(context.extensionUri, "proved.svg"));
  let started = start(marks);
  const restart = (): Promise<void> => {
    started = started.then(deactivate).then(() => start(marks));
    return started;
  };
  context.subscriptions.push(
    marks,
    vscode.commands.registerCommand("cupper.restart", restart),
    vscode.commands.registerTextEditorCommand("cupper.verifyFile", (editor) => {
      vscode.commands.executeCommand("cupper.verify", editor.document.uri.toString());
    }),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("cupper") && restart()),
  );
  await started;
}

export async function deactivate(): Promise<void> {
  const running = client;
  client = undefined;
  if (running?.isRunning()) await running.dispose();
}

async function start(marks: ProvedMarks): Promise<void> {
  const settings = vscode.workspace.getConfiguration("cupper");
  const [path, server] = [settings.get("path", ""), settings.get("server", "").trim()];
  const command = await findBinary(path);
  if (command === null) {
    void offerSettings(path ? `${path} is no program.` : "The cupper binary is not on the PATH.");
    return;
  }
  const args = ["lsp", ...(server ? ["--server", server] : []), ...settings.get<string[]>("arguments", [])];
  client = new LanguageClient("cupper", "Cupper", { command, args }, options(marks));
  // The client itself tells the user why, with a button for the server's output.
  await client.start().catch(() => undefined);
}

function options(marks: ProvedMarks): LanguageClientOptions {
  return {
    documentSelector: [{ scheme: "file", language: "java" }],
    middleware: {
      provideCodeLenses: async (document, token, next) => {
        const version = document.version;
        const lenses = await next(document, token);
        if (lenses && document.version === version) marks.set(document, lenses);
        return lenses;
      },
    },
  };
}

async function offerSettings(problem: string): Promise<void> {
  if (await vscode.window.showErrorMessage(`${problem} Set cupper.path to where it is.`, "Open Settings")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "cupper.path");
  }
}
