// The dashboard over TLS, behind nginx, and in Firefox.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import puppeteer from "puppeteer-core";
import { onPath, PATIENCE_MILLISECONDS } from "./support/browser";
import { addFiles, button, finished, list, open, page, see, server, status, texts, verify } from "./support/page";
import { fixture, STATS } from "./support/programs";
import { folderWith, kill, launch, ROOT, run, Server } from "./support/server";

async function certificate(): Promise<{ cert: string; key: string }> {
  const folder = folderWith();
  const [cert, key] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost".split(" ");
  await run("openssl", [...request, "-out", cert, "-keyout", key]);
  return { cert, key };
}

async function freePort(): Promise<number> {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

function isListening(port: number): Promise<boolean> {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect").then(
    () => Boolean(socket.destroy()),
    () => false,
  );
}

/** Puts nginx in front of `server`, with the `location` of the manual. Returns the dashboard's address there. */
async function startNginx(): Promise<string> {
  const manual = readFileSync(join(ROOT, "docs/dashboard.md"), "utf8");
  const location = manual.match(/```nginx\n(.*?)```/s)?.[1]?.replace("http://127.0.0.1:7878", server.url);
  const [folder, port, { cert, key }] = [folderWith(), await freePort(), await certificate()];
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path ${kind};`);
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {}
     http {
       access_log off; ${paths.join(" ")}
       server { listen 127.0.0.1:${port} ssl; ssl_certificate ${cert}; ssl_certificate_key ${key}; ${location} }
     }`,
  );
  const nginx = launch(process.env.NGINX ?? "/usr/sbin/nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"]);
  while (!(await isListening(port))) {
    assert.equal(nginx.exitCode, null, "nginx has ended");
    await sleep(20);
  }
  return `https://localhost:${port}/cupper/`;
}

async function verifyAndFollow(source: string): Promise<void> {
  await addFiles(["Stats.java", source]);
  await verify();
  assert.equal(await finished(), "violation");
  await list("Findings").getByRole("link").click();
  assert.deepEqual(await texts(page.locator(".cm-line.violation")), ["return sum / values.length;"]);
}

test("over the server's own TLS, a run is started and its finding followed", async () => {
  const { cert, key } = await certificate();
  await open("new", await Server.start("--tls-cert", cert, "--tls-key", key));
  assert.match(page.url(), /^https:/);
  await verifyAndFollow(STATS);
});

test("behind nginx, large programs go in, events come out live, and an outage is noticed", async () => {
  const url = await startNginx();
  await page.goto(`${url}#/new`);
  await verifyAndFollow(STATS + `// ${"-".repeat(1000)}\n`.repeat(1500));

  await page.goto(`${url}#/jobs/${await server.submitJob(fixture("Endless.java"))}`);
  // Only a progress event tells of instructions while the job runs.
  await page.locator(".numbers div", { hasText: /^Instructions[1-9]/ }).waitFor();
  await status("running");
  await kill(server.child);
  await see("The server is not answering.");
  await server.startAgain();
  await see("1 restart");
  await button("Cancel").click();
  await status("cancelled");
});

test("in Firefox, code is typed, kept across a reload, verified and stepped through", async (context) => {
  const firefox = await puppeteer.launch({
    browser: "firefox",
    executablePath: onPath(process.env.FIREFOX ?? "firefox-esr"),
  });
  context.after(() => firefox.close());
  const tab = await firefox.newPage();
  const errors: unknown[] = [];
  tab.on("pageerror", (error) => errors.push(error));
  tab.setDefaultTimeout(PATIENCE_MILLISECONDS);
  await tab.setViewport({ width: 1280, height: 800 });
  const waitFor = (text: string) => tab.waitForFunction((text) => document.body.textContent.includes(text), {}, text);
  const textOf = async (selector: string) => (await tab.waitForSelector(selector))?.evaluate((it) => it.textContent);

  await tab.goto(`${server.url}/#/new`);
  await tab.locator(".code >>> .cm-line").click();
  await tab.keyboard.press("Tab");
  await tab.keyboard.type(
    "public class A { public static int f(int n) {\nif (n > 3)\nreturn 1 / (n - 9);\nreturn 0; } }",
  );
  await tab.locator("input[type=number]").fill("1");
  await waitFor("Draft saved");
  await tab.reload();
  assert.match((await textOf(".code >>> .cm-line")) ?? "", /^ {4}public class A/);
  await waitFor("2 of 2 ticked");
  await tab.locator("button[type=submit]").click();
  await tab.locator(".results[aria-busy=false] a.finding").click();
  await waitFor("n = 9");
  await tab.locator(".path button").click();
  await waitFor("Step 1 of 2");
  assert.equal((await textOf(".code >>> .focused"))?.trim(), "if (n > 3)");
  assert.deepEqual(errors, []);
});
