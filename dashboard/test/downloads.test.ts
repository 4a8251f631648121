// Every kind of download, used as its reader would use it.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { button, list, open, page, server, status, texts } from "./support/page";
import { builtProject, FARE, fixture, SHOP } from "./support/programs";
import { type Files, folderWith, run } from "./support/server";

/** Debian's jars. Their manifests name the others that they need. */
const JUNIT = `junit-jupiter-api junit-jupiter-engine junit-platform-console junit-platform-commons
  junit-platform-engine junit-platform-launcher junit-platform-reporting opentest4j picocli
  opentest4j-reporting-events opentest4j-reporting-schema`
  .split(/\s+/)
  .map((name) => `/usr/share/java/${name}.jar`)
  .join(":");

async function offered(): Promise<string[]> {
  await button("Download").click();
  const reports = await texts(list("Reports").getByRole("button"));
  await page.keyboard.press("Escape");
  return reports;
}

/** Chooses from the open menu, and returns the path of the saved file. */
async function choose(name: string): Promise<string> {
  const [saved] = await Promise.all([page.waitForEvent("download"), button(name).click()]);
  const path = join(folderWith(), saved.suggestedFilename());
  await saved.saveAs(path);
  return path;
}

async function download(name: string): Promise<string> {
  await button("Download").click();
  return choose(name);
}

const downloadText = async (name: string): Promise<string> => readFileSync(await download(name), "utf8");

/** Parses XML in the browser, and returns the texts that an XPath expression selects. */
function select(xml: string, path: string): Promise<string[]> {
  return page.evaluate(
    ({ xml, path }) => {
      const parsed = new DOMParser().parseFromString(xml, "application/xml");
      if (parsed.querySelector("parsererror")) throw new Error("it is not XML");
      const found = parsed.evaluate(path, parsed, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      return Array.from({ length: found.snapshotLength }, (_, at) => found.snapshotItem(at)?.textContent ?? "");
    },
    { xml, path },
  );
}

/** Compiles the downloaded tests with the program's `sources`, runs them, and returns how many passed. */
async function runTests(sources: Files): Promise<number> {
  const cwd = folderWith(sources);
  await run("jar", ["xf", await download("JUnit tests (zip)")], { cwd });
  const all = readdirSync(cwd, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".java"));
  await run("javac", ["-cp", JUNIT, "-d", "classes", ...all], { cwd });
  const launcher = ["org.junit.platform.console.ConsoleLauncher", "--scan-classpath=classes"];
  const { stdout } = await run("java", ["-ea", "-cp", `${JUNIT}:classes`, ...launcher], { cwd });
  return Number(stdout.match(/(\d+) tests successful/)?.[1]);
}

test("the reports of a run are those of the command line", async () => {
  const folder = await builtProject(SHOP);
  const check = (...flags: string[]) => server.command(folder, "check", "--budget", "0.5", ...flags);
  const sarif = await check("--format", "sarif");
  assert.equal(sarif.code, 1);
  await open(`runs/${await server.newestRun()}`);
  assert.deepEqual(await offered(), ["JSON report", "SARIF", "JUnit tests (zip)", "JUnit XML", "Baseline"]);

  const { results } = JSON.parse(await downloadText("SARIF")).runs[0];
  assert.deepEqual(results, JSON.parse(sarif.stdout).runs[0].results);
  assert.match(results[0].locations[0].physicalLocation.artifactLocation.uri, /^src\/main\/java\/com\/acme\/.*\.java$/);

  assert.equal((await check("--baseline", await download("JSON report"))).code, 0);
  await check("--write-baseline");
  assert.equal(await downloadText("Baseline"), readFileSync(join(folder, "cupper-baseline.txt"), "utf8"));

  const failed = await select(await downloadText("JUnit XML"), "//testcase[failure]/@classname");
  assert.deepEqual(failed, ["com.acme.cart.Cart", "com.acme.tax.Tax"]);
  assert.equal(await runTests(SHOP), 2);
});

test("the reports of a job that calls Verifier compile, run and parse", async () => {
  const folder = folderWith({ "Fare.java": FARE });
  const verify = (...flags: string[]) =>
    server.command(folder, "verify", "Fare.java", "--property", "valid-assert", ...flags);
  assert.equal((await verify()).code, 1);
  await open(`jobs/${await server.newestJob()}`);
  assert.deepEqual(await offered(), ["JSON report", "SARIF", "GraphML witness", "JUnit tests (zip)", "JUnit XML"]);
  assert.equal(await runTests({ "Fare.java": FARE }), 1);
  assert.equal((await verify("--baseline", await download("JSON report"))).code, 0);
  assert.match((await select(await downloadText("GraphML witness"), "//*[@key='assumption']")).join(), /113/);
});

test("a safe job offers no test and no witness, and every one of its files", async () => {
  const others = Array.from({ length: 60 }, (_, n) => [`p/C${n}.java`, `package p; class C${n} {} // é\r\n`]);
  const files = { ...fixture("Small.java"), ...Object.fromEntries(others) };
  await open(`jobs/${await server.submitJob(files)}`);
  await status("safe");
  assert.deepEqual(await offered(), ["JSON report", "SARIF", "JUnit XML"]);
  await button("Download").click();
  await button("Show 11 more").click();
  assert.equal(readFileSync(await choose("p/C59.java"), "utf8"), files["p/C59.java"]);
});
