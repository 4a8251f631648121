// Every screen, at two widths. SCREENSHOTS names a folder for pictures of them, in light and dark.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { addFiles, button, finished, list, open, page, see, server, status } from "./support/page";
import { FARE, fixture, SHOP } from "./support/programs";
import { folderWith, Server } from "./support/server";

const LONG = "AClassWhoseNameIsFarTooLongForAnyColumnOfANarrowScreenToHold";

/** The elements that reach out of the window, or are cut off by a box that does not scroll. */
function clipped(): string[] {
  const problems: string[] = [];
  for (const element of document.querySelectorAll("body *:not(svg *, option)")) {
    const { left, right, width } = element.getBoundingClientRect();
    if (width === 0 || !element.checkVisibility()) continue;
    const { overflowX, overflowY } = getComputedStyle(element);
    const isField = element.matches("input, select");
    const isTooWide = element.clientWidth > 0 && element.scrollWidth > element.clientWidth + 1 && overflowX !== "auto";
    const isTooTall = element.scrollHeight > element.clientHeight + 1 && overflowY === "hidden";
    if (left < 0 || right > innerWidth + 1 || (!isField && (isTooWide || isTooTall) && element.textContent)) {
      problems.push(`${element.tagName}.${element.className}: ${element.textContent?.slice(0, 40)}`);
    }
  }
  return problems;
}

async function inspect(name: string): Promise<void> {
  for (const width of [375, 1280]) {
    await page.setViewportSize({ width, height: 800 });
    assert.deepEqual(await page.evaluate(clipped), [], `${name} at ${width} px`);
    const folder = process.env.SCREENSHOTS;
    for (const colorScheme of folder ? (["dark", "light"] as const) : []) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(folder ?? "", `${name}-${width}-${colorScheme}.png`), fullPage: true });
    }
  }
}

test("nothing is clipped on the pages of runs", async () => {
  await open("runs");
  await see("No runs yet");
  await inspect("welcome");

  const long = `public class ${LONG} { public static int of${LONG}(String s) { return s.charAt(0); } }`;
  await server.finishRun("shop", SHOP, 0.25);
  const id = await server.finishRun("shop", { ...SHOP, [`${LONG}.java`]: long }, 0.25);
  await list("Runs").getByText("3 violation").waitFor();
  await inspect("runs");
  await open(`runs/${id}`);
  await finished();
  await see("1 new since");
  await inspect("run");
  await button("Download").click();
  await button("SARIF").waitFor();
  await inspect("downloads");
  await open(`runs/${id}/compare`);
  await list("New findings").waitFor();
  await inspect("compare");

  await open(`new?from=${id}`);
  await see(/\d+ ticked/);
  await page.getByText("More settings").click();
  await inspect("form");
  await addFiles(["Broken.java", "class Broken {\n    int x = missing;\n}"]);
  await list("Compile errors").waitFor();
  await inspect("compile-error");
});

test("nothing is clipped on the pages of jobs", async () => {
  const screens = [
    { name: "finding", id: await server.submitJob({ "Fare.java": FARE }), verdict: "violation" },
    { name: "safe", id: await server.submitJob(fixture("Small.java")), verdict: "safe" },
    {
      name: "unknown",
      id: await server.submitJob(fixture("Endless.java"), { limits: { effort: 0.05 } }),
      verdict: "unknown",
    },
  ];
  for (const { name, id, verdict } of screens) {
    await open(`jobs/${id}`);
    await status(verdict);
    await page.locator(".cm-line").first().waitFor();
    if (name === "finding") await list("Path").waitFor();
    await inspect(name);
  }
  const limits = { treeEvents: 3n };
  await open(
    `jobs/${await server.submitJob({ "Fare.java": FARE }, { limits, disabledFeatures: ["fuzzing", "merging"] })}`,
  );
  await button("Search tree").click();
  await see("later ones are only counted");
  await inspect("tree");
  await open(`jobs/${await server.submitJob({ "Broken.java": "class Broken { int x = ; }" })}`);
  await status("error");
  await inspect("error");
  await open("jobs");
  await list("Jobs").waitFor();
  await inspect("jobs");
  await open("server");
  await see("Z3 pool");
  await inspect("server");
});

test("nothing is clipped while signing in, or without a server", async () => {
  const tokens = join(folderWith({ tokens: "nightly-build 0123456789abcdef\n" }), "tokens");
  const guarded = await Server.start("--tokens-file", tokens);
  await open("runs", guarded);
  await page.getByLabel("Token").fill("0123456789abcdef");
  await inspect("sign-in");
  await button("Sign in").click();
  await see("No runs yet");
  guarded.child.kill("SIGKILL");
  await see("The server is not answering.");
  await inspect("outage");
});
