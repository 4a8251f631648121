// Prints the longest time that the page is blocked, with a large run, a long source and a large tree.
import { join } from "node:path";
import type { Page } from "playwright-core";
import { launchChromium, newProfile } from "../test/support/browser";
import { FARE, fixture, manyMethods } from "../test/support/programs";
import { cleanUp, folderWith, Server } from "../test/support/server";

const ROUNDS = 3;

/** Runs in the page. The browser reports the tasks of 50 ms and more. */
function observe(): void {
  new PerformanceObserver((tasks) => {
    for (const { duration } of tasks.getEntries()) console.debug(`long task ${duration}`);
  }).observe({ type: "longtask", buffered: true });
}

const [browser, server] = await Promise.all([launchChromium(), Server.start()]);

async function measure(name: string, path: string, use: (page: Page) => Promise<void>, rounds = ROUNDS): Promise<void> {
  let longest = 0;
  for (let round = 0; round < rounds; round++) {
    const profile = await newProfile(browser);
    const page = await profile.newPage();
    page.on("console", (message) => {
      longest = Math.max(longest, Number(message.text().match(/^long task (.*)/)?.[1] ?? 0));
    });
    // A new profile starts processes of its own, which would compete with the page.
    await page.goto(`${server.url}/healthz`);
    await page.waitForTimeout(1000);
    await page.addInitScript(observe);
    await page.goto(`${server.url}/#/${path}`);
    await use(page);
    // For work that the last action has left to do.
    await page.waitForTimeout(1000);
    await profile.close();
  }
  console.log(`${name}: ${longest === 0 ? "under 50" : Math.round(longest)} ms`);
}

const press = (page: Page, name: string | RegExp): Promise<void> => page.getByRole("button", { name }).first().click();

/** Fifty classes of a hundred methods and constructors, of which one in twenty-five fails. */
const classes = Array.from({ length: 50 }, (_, n) => {
  const source = `package p${n % 5};\n${manyMethods(`C${n}`, 99).replace(/x \+ (\d*[02468]0);/g, "$1 / x;")}`;
  return join(folderWith({ [`C${n}.java`]: source }), `C${n}.java`);
});
const longSource = FARE.replace("    public static void main", `${manyMethods("Rest", 5000)}$&`);

try {
  const startRun = async (page: Page): Promise<void> => {
    await page.getByLabel("Add files").setInputFiles(classes);
    await page.getByLabel("All that are listed").check();
    await press(page, "Verify 5,000 methods");
    await page.locator(".results[aria-busy=false]").waitFor({ timeout: 0 });
  };
  await measure("A run of 5,000 jobs, ticked and followed to its end", "new", startRun, 1);
  await measure("The same run, opened, unfolded and searched", `runs/${await server.newestRun()}`, async (page) => {
    for (const name of [/^p0/, /^C0/, /^Show 50 more/, /^Show 1\d\d more/]) await press(page, name);
    await page.getByLabel("Search").pressSequentially("m1 arithmetic");
    await page.getByLabel("Search").fill("");
    await press(page, /\d safe$/);
  });

  await measure("A source of 5,000 lines, pasted and edited", "new", async (page) => {
    await page.getByLabel("Java source").evaluate((editor, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
    }, longSource);
    await page.getByText(/\d ticked/).waitFor();
    await page.getByLabel("Java source").pressSequentially("// a comment");
  });
  const failing = await server.submitJob({ "Fare.java": longSource }, { entry: "Fare.main" });
  await measure("The same source, stepped through", `jobs/${failing}`, async (page) => {
    await press(page, "Start");
    for (let step = 0; step < 10; step++) await press(page, "Forward");
  });

  const disabledFeatures = ["merging", "static-analysis", "fuzzing", "induction"];
  const bushy = await server.submitJob(fixture("Bushy.java"), { disabledFeatures });
  await measure("A tree of 16,383 nodes, opened, zoomed and walked", `jobs/${bushy}`, async (page) => {
    await page.getByText("16,383 nodes").waitFor();
    for (const name of ["Zoom in", "Zoom in", "Zoom in", "Fit"]) await press(page, name);
    for (const key of ["ArrowDown", "ArrowLeft", "ArrowRight"]) await page.locator("canvas").press(key);
  });
} finally {
  await browser.close();
  await cleanUp();
}
