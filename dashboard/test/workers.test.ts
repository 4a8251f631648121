// The server's page, on a cluster.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { open, page, see } from "./support/page";
import { fixture } from "./support/programs";
import { folderWith, kill, launch, ROOT, Server } from "./support/server";

/** The URL of a broker, once it has written its port to `folder`. */
async function urlIn(folder: string): Promise<string> {
  for (;;) {
    const text = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
    const url = /nats:\/\/[\d.:]+(?=")/.exec(text.join())?.[0];
    if (url) return url;
    await sleep(20);
  }
}

test("the server's page follows its workers and its broker", { timeout: 300_000 }, async () => {
  const ports = folderWith();
  const flags = ["--jetstream", "--store_dir", folderWith(), "--log", join(folderWith(), "log")];
  const listen = ["--addr", "127.0.0.1", "--port", "-1", "--ports_file_dir", ports];
  const broker = launch(process.env.NATS_SERVER ?? "/usr/sbin/nats-server", [...flags, ...listen]);
  const url = await urlIn(ports);
  const front = await Server.start("--nats", url);
  await open("server", front);
  await see("0 joined · 0 lost · broker connected");
  await see("the server has no worker");

  const settings = ["--nats", url, "--workers", "1", "--log", "error", "--data-dir", folderWith()];
  const worker = launch(process.env.CUPPER ?? join(ROOT, "target/debug/cupper"), ["worker", ...settings]);
  await front.submitJob(fixture("Endless.java"));
  const row = page.getByRole("table", { name: "Workers" }).getByRole("row", { name: `/${worker.pid} busy` });
  await row.waitFor();
  assert.deepEqual((await row.getByRole("cell").allInnerTexts()).slice(2, 5), ["1", "1", "0"]);
  await page.getByText("the server has no worker").waitFor({ state: "detached" });
  await kill(broker);
  await see("broker unreachable");
});
