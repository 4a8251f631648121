// Single jobs: their list, their findings step by step, their sources and their trees.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Property } from "../src/gen/cupper/v1/cupper_pb";
import { button, field, link, list, open, page, see, server, status, texts } from "./support/page";
import { builtProject, FARE, fixture, jarOf, SHOP } from "./support/programs";
import { folderWith } from "./support/server";

const currentLine = async (): Promise<string> => (await texts(page.locator(".cm-line.focused"))).join();
const variables = (): Promise<string[]> => texts(list("Variables").locator("li"));
const path = (): Promise<string[]> => texts(list("Path").locator("code"));

/** Waits until the line with this text is marked, and lies wholly inside the window and its own pane. */
async function inView(text: string): Promise<void> {
  await page.locator(".cm-line.focused", { hasText: text }).evaluate(
    (line) =>
      new Promise((resolve) => {
        new IntersectionObserver((seen) => seen.some((it) => it.intersectionRatio > 0.9) && resolve(true), {
          threshold: 0.95,
        }).observe(line);
      }),
  );
}

test("after merges and without a tree, the path is the one that the inputs take", async () => {
  await server.command(folderWith({ "Fare.java": FARE }), "verify", "Fare.java", "--property", "valid-assert");
  await open("jobs");
  await link(/Fare\.main/).click();
  assert.match((await texts(list("Inputs"))).join(), /express = 113 .*luggage = 3 /);
  assert.deepEqual(await path(), ["night != 100", "express == 113", "bags == 3", "fare == 6"]);
  assert.match(await page.locator(".verdict h2").innerText(), /<img src=x onerror=alert\(1\)>/);
  assert.equal(await page.locator("main img").count(), 0);
});

test("a failing run is stepped through, with its line, stack and variables", async () => {
  await open(`jobs/${await server.submitJob({ "Fare.java": FARE.replaceAll("\n", "\r\n") })}`);
  assert.ok((await variables()).includes("fare = 6"));
  assert.match(await currentLine(), /^assert fare != 6/);

  await list("Path").getByText("bags == 3").click();
  assert.equal(await currentLine(), "if (bags == 3) {");
  assert.deepEqual(await variables(), ["bags = 3"]);
  assert.deepEqual(await texts(list("Call stack").locator("li")), [
    "Fare.surcharge Fare.java:5",
    "Fare.main Fare.java:18",
  ]);
  await button("Forward").click();
  assert.equal(await currentLine(), "return 4;");
  await field("Step").press("ArrowLeft");
  await button("Back").click();
  assert.equal(await currentLine(), "fare += surcharge(luggage);");
  assert.ok((await variables()).includes("fare = 2"));
  await button("Start").click();
  await see(/^Step 1 of/);
  assert.ok(await button("Back").isDisabled());
});

test("a long run says where steps are left out", async () => {
  const source = `public class Far {
    public static void main(String[] args) {
        int sum = 0;
        for (int i = 0; i < 30000; i++) {
            sum += 2;
        }
        assert sum != 60000;
    }
}`;
  await open(`jobs/${await server.submitJob({ "Far.java": source })}`);
  await see(/[\d,]+ steps after step [\d,]+ are left out/);
  assert.match(await page.locator(".stepper output").innerText(), /^Step (\d\d,\d{3}) of \1$/);
});

test("each finding of a job has its own run", async () => {
  const source = `public class Two {
    public static int pick(int n) {
        if (n > 5) return new int[1][n];
        return 7 / n;
    }
}`.replace("new int[1][n]", "new int[] {1}[n]");
  await open(
    `jobs/${await server.submitJob({ "Two.java": source }, { entry: "Two.pick", property: Property.NO_RUNTIME_EXCEPTION })}`,
  );
  await button(/^ArithmeticException/).click();
  assert.deepEqual(await path(), ["n <= 5"]);
  await button(/^ArrayIndexOutOfBoundsException/).click();
  await page.reload();
  assert.deepEqual(await path(), ["n > 5"]);
});

test("a built project's finding shows its calls and its source, in the source's encoding", async () => {
  const name = "com/acme/cart/Cart.java";
  const text = String(SHOP[name]).replace("= price;", "= price; // café");
  const folder = await builtProject({ [name]: Buffer.from(text, "latin1") }, "-encoding", "ISO8859_1");
  await server.command(folder, "check", "--encoding", "ISO8859_1", "--budget", "1");
  await open(`runs/${await server.newestRun()}`);
  await list("Findings").getByRole("link").click();
  const calls = await texts(list("Calls").locator("li"));
  assert.deepEqual(
    calls.map((call) => call.replace(/\w*(\d| =)/g, "")),
    ["Cart  new Cart();", ".add();", ".add();", ".add();"],
  );
  assert.equal(await currentLine(), "prices[size++] = price; // café");
});

test("a failure in a jar does not open another class of the same name", async () => {
  const library = "package org.dep;\npublic class Util {\n  public static int ratio(int n) { return 1 / n; }\n}";
  const own =
    "package com.acme;\npublic class Util {\n  public static int call(int n) { return org.dep.Util.ratio(n); }\n}";
  const files = { "com/acme/Util.java": own, "dep.jar": await jarOf({ "Util.java": library }) };
  await open(
    `jobs/${await server.submitJob(files, { entry: "com.acme.Util.call", property: Property.NO_RUNTIME_EXCEPTION })}`,
  );
  await list("Stack trace").getByRole("button").first().click();
  await see("The source of org.dep.Util was not sent with this program.");
  assert.equal(await page.locator(".cm-line").count(), 0);
  await list("Stack trace").getByRole("button").last().click();
  assert.match(await currentLine(), /int call\(int n\)/);
});

test("a link to a line scrolls to it, each time, in a long source and a small window", async () => {
  await page.setViewportSize({ width: 375, height: 500 });
  const source = FARE.replace("        assert", `${"        // nothing\n".repeat(5000)}        assert`);
  await open(`jobs/${await server.submitJob({ "Fare.java": source })}`);
  await list("Path").waitFor();
  for (const _ of ["first", "second"]) {
    await list("Inputs").getByRole("button", { name: "Fare.java:15" }).click();
    await inView("int express");
    await list("Stack trace").getByRole("button").click();
    await inView("assert fare");
  }
});

test("the list of jobs is searched by method, exception and property, and keeps its filters in the address", async () => {
  const folder = folderWith();
  writeFileSync(
    join(folder, "Pair.java"),
    "public class Pair { public static int cut(String s) { return s.charAt(0); } public static void idle() {} }",
  );
  await server.command(folder, "verify", "Pair.java");
  const rows = async (query: string): Promise<string[]> => {
    await open(`jobs?${query}`);
    await page.reload();
    return [...new Set(await texts(list("Jobs").locator("strong")))].sort();
  };
  assert.deepEqual(await rows("q=pair"), ["Pair.cut", "Pair.idle"]);
  assert.deepEqual(await rows("q=StringIndex"), ["Pair.cut"]);
  assert.ok((await rows("q=no-runtime")).includes("Pair.idle"));
  await field("Search").fill("pair");
  await button("violation").click();
  assert.deepEqual(await rows(page.url().split("?")[1] ?? ""), ["Pair.cut"]);
});

test("a tree of over 10,000 nodes is drawn, zoomed and walked", async () => {
  const picture = (): Promise<string> =>
    page.locator("canvas").evaluate(async (canvas: HTMLCanvasElement) => {
      for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
      return canvas.toDataURL();
    });
  const disabledFeatures = ["merging", "static-analysis", "fuzzing", "induction"];
  await open(`jobs/${await server.submitJob(fixture("Bushy.java"), { disabledFeatures })}`);
  await status("safe");
  await see("16,383 nodes");
  await page.locator(".cm-line.both", { hasText: "nondetBoolean" }).waitFor();
  const whole = await picture();
  await button("Zoom in").click();
  assert.ok((await picture()) !== whole);
  await button("Fit").click();
  assert.ok((await picture()) === whole);
  for (const key of ["ArrowDown", "ArrowLeft"]) await page.locator("canvas").press(key);
  assert.match(await page.locator(".node").innerText(), /Bushy\.java:8/);
});

test("a job that ran out of time is searched for longer, and one without a tree records one", async () => {
  const limits = { effort: 0.05, treeEvents: 0n };
  await open(`jobs/${await server.submitJob(fixture("Endless.java"), { limits })}`);
  await see("Ran out of time");
  for (const name of ["Search 4 times as long", "Run it again and record it"]) {
    const before = page.url();
    await button(name).click();
    await page.waitForURL((url) => url.href !== before);
  }
  const { spec } = await server.api.waitJob({ id: await server.newestJob() });
  assert.deepEqual([spec?.limits?.effort, spec?.limits?.treeEvents], [0.2, 20_000n]);
});

test("a finding with threads shows their turns side by side", async () => {
  const source = `public class Tally {
    static volatile int count;
    public static void main(String[] args) throws InterruptedException {
        Thread other = new Thread(() -> count++, "other");
        other.start();
        count++;
        other.join();
        assert count == 2;
    }
}`;
  await open(`jobs/${await server.submitJob({ "Tally.java": source })}`);
  const schedule = page.getByRole("table", { name: "Schedule" });
  assert.deepEqual((await texts(schedule.locator("th"))).sort(), ["main", "other"]);
  assert.equal((await texts(schedule.locator("code"))).filter((text) => text === "reads count = 0").length, 2);
  await schedule.getByRole("button", { name: "Tally.java:4" }).first().click();
  await inView("new Thread");
});
