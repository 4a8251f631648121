// The form that starts a run.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Property } from "../src/gen/cupper/v1/cupper_pb";
import {
  addFiles,
  button,
  field,
  finished,
  link,
  list,
  open,
  page,
  paste,
  see,
  server,
  texts,
  verify,
} from "./support/page";
import { compile, jarOf, manyMethods, STATS } from "./support/programs";
import { folderWith } from "./support/server";

const util = (packageName: string, body: string): string =>
  `/* package decoy; */ package ${packageName};\npublic class Util { static long big = 1L << 40; public static int f(int x) { return ${body}; } }`;

const checkedMethods = (): Promise<string[]> => texts(list("Methods").locator("a .name"));

test("pasted code opens its run, where a safe first method does not hide a failing second", async () => {
  await open("new");
  await paste(STATS);
  await verify();
  assert.equal(await finished(), "violation");
  assert.deepEqual(await texts(list("Findings").locator("strong")), ["ArithmeticException in Stats.average"]);
  assert.deepEqual((await checkedMethods()).sort(), ["average", "first", "new Stats"]);
});

test("Tab indents, and a compile error is marked in place until it is fixed", async () => {
  await open("new");
  await paste("/* public class Decoy */ public class Broken {\n");
  await page.keyboard.press("Tab");
  await page.keyboard.type("public static int f() { return missing; } }");
  assert.match((await page.locator(".cm-line").nth(1).textContent()) ?? "", /^ {4}public static int f\(\) \{/);
  assert.deepEqual(await texts(page.locator(".cm-lintRange-error")), ["missing"]);
  await verify();
  await see("The program does not compile.");

  await button("Broken.java:2").click();
  for (const _ of "missing") await page.keyboard.press("Delete");
  await page.keyboard.type("1");
  await see("2 of 2 ticked");
  assert.equal(await page.locator(".cm-lintRange-error, [role=alert]").count(), 0);
  await page.keyboard.press("Control+Enter");
  assert.equal(await finished(), "safe");
});

test("a jar with many methods starts only those that are ticked", async () => {
  await open("new");
  await addFiles(["big.jar", await jarOf({ "Big.java": manyMethods("Big", 250) })]);
  await see("0 of 251 ticked");
  await verify();
  await see("Tick at least one method.");
  await field("Filter methods").fill("m24");
  await field("All that are listed").check();
  await field("m24").uncheck();
  await button("Verify 10 methods").click();
  assert.equal(await finished(), "safe");
  assert.deepEqual(
    await checkedMethods(),
    Array.from({ length: 10 }, (_, n) => `m24${n}`),
  );
});

test("sources and classes of one name are kept apart by their packages", async () => {
  const classes = folderWith();
  await compile({ "c/Util.java": util("c", "x"), "d/Util.java": util("d", "4 % x") }, classes);
  const compiled = (folder: string): [string, Buffer] => [
    "Util.class",
    readFileSync(join(classes, folder, "Util.class")),
  ];
  await open("new");
  await addFiles(["Util.java", util("a", "1 / x")], ["Util.java", util("b", "2 / x")], ["notes.txt", "hello"]);
  await see("notes.txt was not added");
  await addFiles(compiled("d"), compiled("c"), ["Util.java", util("b", "x")]);
  await see("b/Util.java has replaced the file of the same name.");
  await verify();
  await finished();
  const { jobs } = await server.api.listRunJobs({ id: await server.newestRun() });
  const methods = jobs.filter(({ spec }) => spec?.entry.endsWith(".f"));
  const failing = methods.map(({ spec, outcome }) => [spec?.entry, outcome?.findings.length]);
  assert.deepEqual(failing, [
    ["a.Util.f", 1],
    ["b.Util.f", 0],
    ["c.Util.f", 0],
    ["d.Util.f", 1],
  ]);
});

test("a draft survives a reload, and nothing of it reaches the next run", async () => {
  await open("new");
  await paste(STATS);
  await addFiles(["Util.java", util("a", "x")]);
  await field("average").uncheck();
  await page.getByText("More settings").click();
  await field("Name").fill("draft");
  await see("Draft saved");
  await page.reload();
  await see("4 of 5 ticked");
  await see("return sum / values.length");
  await verify();
  assert.equal(await finished(), "safe");
  assert.equal(await page.getByRole("heading", { level: 1 }).innerText(), "draft");

  await link("New run").click();
  await button("Try an example").click();
  await see("3 of 3 ticked");
  await verify();
  await finished();
  assert.equal(await page.getByRole("heading", { level: 1 }).innerText(), "Shipping.java");
  assert.deepEqual(new Set(await checkedMethods()), new Set(["averageWeight", "new Shipping", "price"]));
});

test("the settings of check reach the run, and a large source goes as a blob", async () => {
  await open("new");
  const uploaded = page.waitForRequest(/UploadBlob/);
  await addFiles(["Stats.java", STATS + `// ${"-".repeat(1000)}\n`.repeat(4500)]);
  await page.getByLabel("Look for").selectOption("Exceptions only");
  await page.getByText("More settings").click();
  await field("Exclude").fill("*.first, *.<init>");
  await field("Name").fill("settings");
  await field("Allowed exceptions").fill("java.lang.ArithmeticException");
  await field("Parameters may be null").check();
  await field("Reuse no earlier verdict").check();
  await verify();
  await Promise.all([uploaded, finished()]);
  assert.deepEqual(await texts(list("Findings").locator("strong")), ["NullPointerException in Stats.average"]);
  assert.deepEqual(await checkedMethods(), ["average"]);
  const { spec } = await server.api.getRun({ id: await server.newestRun() });
  assert.deepEqual([spec?.budget, spec?.fresh, spec?.job?.property], [1, true, Property.NO_RUNTIME_EXCEPTION]);
});
