// Drives the embedded dashboard in Chromium, against $CUPPER or target/debug/cupper.
// SCREENSHOTS names a folder for pictures of each view.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, afterEach, before, beforeEach, test } from "node:test";
import { chromium } from "playwright-core";

const root = join(import.meta.dirname, "../..");
const fixture = (name) => join(root, "tests/fixtures/jobs", name);
const scratch = mkdtempSync(join(tmpdir(), "cupper-dashboard-"));
const servers = [];
let browser, shared, page, problems;

async function serve(data, listen, ...flags) {
  const binary = process.env.CUPPER ?? join(root, "target/debug/cupper");
  const options = ["--listen", listen, "--data-dir", join(scratch, data), "--timeout", "300", "--log", "error"];
  const child = spawn(binary, ["serve", ...options, ...flags], { stdio: ["ignore", "pipe", "inherit"] });
  servers.push(child);
  const [line] = await once(createInterface(child.stdout), "line");
  return { child, url: line.split(" ").at(-1) };
}

async function kill(child) {
  if (child.kill("SIGKILL")) await once(child, "exit");
}

before(async () => {
  const executablePath = execFileSync("which", [process.env.CHROMIUM ?? "chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  shared = await serve("shared", "127.0.0.1:0", "--disable", "merging,static-analysis,fuzzing,induction");
});

after(async () => {
  await browser?.close();
  await Promise.all(servers.map(kill));
  rmSync(scratch, { recursive: true, maxRetries: 5 });
});

beforeEach(async () => {
  page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(Number(process.env.PATIENCE_SECONDS ?? 120) * 1000);
  problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && problems.push(message.text()));
  await page.goto(shared.url);
});

afterEach(async () => {
  await page.close();
  assert.deepEqual(problems, []);
});

const button = (name) => page.getByRole("button", { name, exact: true });
const verdict = (name) => page.locator(`.pill.${name}`).waitFor();

async function screenshot(name) {
  if (!process.env.SCREENSHOTS) return;
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await page.waitForTimeout(500);
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`) });
  }
}

/** Checks the assertions of uploaded files, or of pasted text. */
async function verify({ files, text }) {
  await page.getByRole("link", { name: "New job" }).click();
  if (files) await page.getByLabel("Add files").setInputFiles(files);
  if (text) await page.getByLabel("Java source").fill(text);
  await page.getByLabel("No RuntimeException escapes").uncheck();
  await button("Verify").click();
}

async function downloaded(name) {
  await button("Download").click();
  const [download] = await Promise.all([page.waitForEvent("download"), button(name).click()]);
  return readFileSync(await download.path(), "utf8");
}

/** What the tree's canvas shows, once the next frame is drawn. */
const picture = () =>
  page.locator("canvas").evaluate(async (canvas) => {
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    return canvas.toDataURL();
  });

test("the example fails, with its inputs, its line and its path", async () => {
  await screenshot("new");
  await button("Verify").click();
  await verdict("violation");
  assert.match(await page.getByRole("list", { name: "Inputs" }).innerText(), /zone = \d[\s\S]*grams = \d+/);
  assert.match(await page.locator(".line.violation").innerText(), /^22\s+assert cents/);
  await page.locator(".line", { hasText: "grams > 2000" }).locator("i.both").waitFor();
  await button("Failing path").click();
  assert.match(await page.locator(".path").innerText(), /violation[\s\S]*2000/);
  await screenshot("violation");
  assert.equal(JSON.parse(await downloaded("JSON report")).verdict, "violation");
  assert.match(await downloaded("JUnit test"), /@Test/);
});

test("an uploaded file's text stays text, however it was saved", async () => {
  const name = "<b>Fäiling<b>.java";
  const text = readFileSync(fixture("Failing.java"), "utf8").replace("public class", "class").replaceAll("\n", "\r\n");
  await verify({ files: { name, mimeType: "text/plain", buffer: Buffer.from(text) } });
  await verdict("violation");
  assert.equal(await page.getByRole("heading", { level: 1 }).innerText(), name);
  assert.match(await page.locator(".verdict h2").innerText(), /<img src=x onerror=alert\(1\)>/);
  assert.match(await page.locator(".line.violation").innerText(), /^8\s+assert answer != 42 : "<img/);
  assert.equal(await page.locator(".job img, h1 b, .rows b").count(), 0);
  assert.equal(await downloaded(name), text);
});

test("a class without a main gets a job for each public method", async () => {
  const methods = "public static void odd(int n) { assert n != 9; } public static void idle() {}";
  await verify({ text: `public class Tools { ${methods} }` });
  await page.locator(".rows a:has(.safe)", { hasText: "Tools.idle" }).waitFor();
  await page.locator(".rows a:has(.violation)", { hasText: "Tools.odd" }).click();
  await page.getByRole("list", { name: "Inputs" }).getByText("n = 9").waitFor();
});

test("a compile error is shown, and the list filters and forgets jobs", async () => {
  await verify({ text: "/* public class Decoy */ public class Broken { int x = ; }" });
  assert.match(await page.getByRole("alert").innerText(), /Broken\.java:1.*\n.*int x = ;/);
  await page.getByLabel("Entry", { exact: true }).fill("Broken.main");
  await button("Verify").click();

  await verdict("error");
  assert.match(await page.locator(".verdict pre").innerText(), /Broken\.java:1/);
  await screenshot("error");
  const row = page.locator(".rows a", { hasText: "Broken.java" });
  await button("Safe").click();
  await row.waitFor({ state: "detached" });
  await button("Error").click();
  await row.waitFor();
  await page.getByLabel("Filter jobs").fill("no such job");
  await page.getByText("No job matches").waitFor();
  await page.getByLabel("Filter jobs").fill("BROKEN");
  await row.waitFor();
  page.on("dialog", (dialog) => dialog.accept());
  await button("Delete").click();
  await row.waitFor({ state: "detached" });
});

test("a tree of over 10,000 nodes is drawn, zoomed and walked", async () => {
  await verify({ files: fixture("Bushy.java") });
  await verdict("safe");
  await page.getByText("16,383 nodes").waitFor();
  const whole = await picture();
  await screenshot("large");
  await button("Zoom in").click();
  assert.ok((await picture()) !== whole);
  await button("Fit").click();
  assert.ok((await picture()) === whole);
  for (const key of ["ArrowDown", "ArrowLeft", "ArrowRight"]) await page.locator("canvas").press(key);
  assert.deepEqual(await page.locator(".path b").allInnerTexts(), ["here", "false", "true"]);
  await page.locator(".line.focused", { hasText: "nondetBoolean" }).waitFor();
});

test("a large program goes as blobs", async () => {
  const buffer = Buffer.from(readFileSync(fixture("Small.java"), "utf8") + " ".repeat(5 << 20));
  const chunk = page.waitForRequest(/UploadBlob/);
  await verify({ files: { name: "Small.java", mimeType: "text/plain", buffer } });
  await Promise.all([chunk, verdict("safe")]);
});

test("the charts follow the server, and the theme is remembered", async () => {
  await verify({ files: fixture("Endless.java") });
  await verdict("running");
  await page.getByRole("link", { name: "Server" }).click();
  await page.locator(".chart .legend", { hasText: "running 1" }).waitFor();
  await screenshot("server");
  await page.goBack();
  await button("Cancel").click();
  await verdict("cancelled");
  await button("Switch between light and dark").click();
  await page.reload();
  assert.equal(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme), "dark");
});

test("a token is asked for, and a job is followed across a restart", async () => {
  const tokens = join(scratch, "tokens");
  writeFileSync(tokens, "me 0123456789abcdef\n");
  const first = await serve("guarded", "127.0.0.1:0", "--tokens-file", tokens);
  await page.goto(first.url);
  await page.getByLabel("Token").fill("wrong");
  await button("Sign in").click();
  await page.getByText("That token was not accepted.").waitFor();
  await screenshot("sign-in");
  await page.getByLabel("Token").fill(" 0123456789abcdef ");
  await button("Sign in").click();
  await verify({ files: fixture("Endless.java") });
  await verdict("running");
  await kill(first.child);
  await page.locator(".connection.offline").waitFor();
  await serve("guarded", new URL(first.url).host, "--tokens-file", tokens);
  await page.getByText("restarts: 1").waitFor();
  await button("Cancel").click();
  await verdict("cancelled");
});
