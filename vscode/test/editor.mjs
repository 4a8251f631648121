// A real VS Code, which is code-server in Chromium, with target/cupper.vsix and a copy of examples/service.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const root = join(import.meta.dirname, "../..");
const SOURCES = "src/main/java/com/example/billing";

export async function startEditor() {
  const scratch = mkdtempSync(join(tmpdir(), "cupper-vscode-"));
  const project = join(scratch, "service");
  cpSync(join(root, "examples/service"), project, { recursive: true });
  const configure = (more) => {
    const settings = {
      "security.workspace.trust.enabled": false,
      "workbench.startupEditor": "none",
      "workbench.secondarySideBar.defaultVisibility": "hidden",
      "files.autoSave": "off",
      "chat.disableAIFeatures": true,
      "extensions.ignoreRecommendations": true,
      "extensions.autoCheckUpdates": false,
      "cupper.arguments": ["--data-dir", join(scratch, "cupper")],
      ...more,
    };
    mkdirSync(join(scratch, "user/Machine"), { recursive: true });
    mkdirSync(join(scratch, "user/User"), { recursive: true });
    for (const scope of ["User", "Machine"]) {
      writeFileSync(join(scratch, "user", scope, "settings.json"), JSON.stringify(settings));
    }
  };
  configure({});

  const binary = process.env.CUPPER ?? join(root, "target/debug/cupper");
  mkdirSync(join(scratch, ".local/bin"), { recursive: true });
  symlinkSync(binary, join(scratch, ".local/bin/cupper"));
  const PATH = [dirname(process.env.CODE_SERVER), process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, HOME: scratch, EXTENSIONS_GALLERY: "{}" };
  const folders = ["--user-data-dir", join(scratch, "user"), "--extensions-dir", join(scratch, "extensions")];
  execFileSync(process.env.CODE_SERVER, [...folders, "--install-extension", join(root, "target/cupper.vsix")], { env });
  const flags = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
  const stdio = ["ignore", "pipe", "inherit"];
  const server = spawn(process.env.CODE_SERVER, [...folders, ...flags], { env, stdio, detached: true });
  const url = await new Promise((resolve, reject) => {
    server.on("exit", () => reject(new Error("code-server has stopped")));
    createInterface(server.stdout).on("line", (line) => {
      const address = line.match(/listening on (http:\S+)/);
      if (address) resolve(address[1]);
    });
  });

  const executablePath = execFileSync("which", [process.env.CHROMIUM ?? "chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const page = await browser.newPage({ viewport: { width: 1400, height: 1100 } });
  page.setDefaultTimeout(Number(process.env.PATIENCE_SECONDS ?? 120) * 1000);
  await page.route(
    (asked) => asked.hostname !== "127.0.0.1",
    (route) => route.abort(),
  );
  const line = (text) => page.locator(".view-line", { hasText: text });
  return {
    page,
    project,
    configure,
    line,
    async open(name) {
      const payload = JSON.stringify([
        ["openFile", `vscode-remote://${new URL(url).host}${join(project, SOURCES, name)}`],
      ]);
      await page.goto(`${url}?${new URLSearchParams({ folder: project, payload })}`);
    },
    /** Types over the line that has this text. */
    async replace(text, replacement) {
      await line(text).click({ position: { x: 2, y: 5 } });
      for (const key of ["End", "Shift+Home"]) await page.keyboard.press(key);
      await page.keyboard.insertText(replacement);
      await page.keyboard.press("Escape");
    },
    async stop() {
      await browser.close();
      process.kill(-server.pid, "SIGKILL");
      await once(server, "exit");
      rmSync(scratch, { recursive: true, maxRetries: 5 });
    },
  };
}
