// What the page says while the server is paused, stopped or locked, and when something is deleted.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { button, field, link, list, open, page, paste, see, server, status, texts } from "./support/page";
import { fixture, STATS } from "./support/programs";
import { folderWith, kill, Server } from "./support/server";

const outage = (state: "visible" | "detached"): Promise<void> =>
  page.getByText("The server is not answering.").waitFor({ state });

test("a paused server is noticed, the page is marked stale, and it recovers", async () => {
  await open(`runs/${await server.finishRun("stats", { "Stats.java": STATS })}`);
  await list("Findings").getByRole("link").waitFor();
  server.child.kill("SIGSTOP");
  try {
    await outage("visible");
    await see(/What you see is from/);
    assert.equal(await page.locator(".connection").innerText(), "not connected");
    assert.equal(await page.locator("main.stale").count(), 1);
    assert.ok(await button("Delete").isDisabled());
  } finally {
    server.child.kill("SIGCONT");
  }
  await outage("detached");
  assert.equal(await page.locator("main.stale").count(), 0);
});

test("with the server stopped, a filter shows no rows of another, and all is well once it is back", async () => {
  await Promise.all(
    ["Small.java", "Failing.java"].map(async (name) =>
      server.api.waitJob({ id: await server.submitJob(fixture(name)) }),
    ),
  );
  await open("jobs");
  await link(/Small/).waitFor();
  await kill(server.child);
  await button("violation").click();
  await outage("visible");
  assert.equal(await list("Jobs").locator("li").count(), 0);
  await server.startAgain();
  assert.deepEqual(await texts(list("Jobs").locator("strong")), ["Failing.main"]);
  await outage("detached");
});

test("a submission that the server never answered keeps its draft, and its error goes when the server is back", async () => {
  await open("new");
  await paste(STATS);
  await see("3 of 3 ticked");
  // The server dies just as the run is on its way.
  await page.route("**/SubmitRun", (route) => kill(server.child).then(() => route.continue()), { times: 1 });
  await button("Verify 3 methods").click();
  await see("The server did not answer.");
  await outage("visible");
  await server.startAgain();
  await page.getByRole("alert").waitFor({ state: "detached" });
  await field("Budget, in seconds").fill("1");
  await button("Verify 3 methods").click();
  await status("violation");
});

test("a job is followed across a restart, charted, cancelled and deleted", async () => {
  await open(`jobs/${await server.submitJob(fixture("Endless.java"))}`);
  await status("running");
  await kill(server.child);
  await server.startAgain();
  await see("1 restart");
  await link("Server").click();
  await page.locator(".chart .legend", { hasText: "running 1" }).waitFor();
  await page.goBack();
  await button("Cancel").click();
  await status("cancelled");
  await button("Delete").click();
  await list("Jobs").getByRole("link").first().waitFor();
  assert.equal(await link(/Endless/).count(), 0);
});

test("a job or a run that another client deletes is noticed", async () => {
  const job = await server.submitJob(fixture("Small.java"));
  await open(`jobs/${job}`);
  await status("safe");
  await server.api.deleteJob({ id: job });
  await see("There is no such job.");

  const run = await server.finishRun("stats", { "Stats.java": STATS });
  await open(`runs/${run}`);
  await status("violation");
  await server.api.deleteRun({ id: run });
  await see("There is no such run.");
});

test("all tabs sign in and out together, and a draft waits for its own name", async () => {
  const tokens = join(folderWith({ tokens: "ci 0123456789abcdef\nide fedcba9876543210\n" }), "tokens");
  const guarded = await Server.start("--tokens-file", tokens);
  const signIn = async (token: string): Promise<void> => {
    await field("Token").fill(token);
    await button("Sign in").click();
  };
  const other = await page.context().newPage();
  await other.goto(guarded.url);
  await open("new", guarded);
  await signIn("wrong");
  await see("That token was not accepted.");
  await signIn(" 0123456789abcdef ");
  assert.equal(await other.getByTitle("Signed in").innerText(), "ci");
  await paste(STATS);
  await see("Draft saved");

  await other.getByRole("button", { name: "Sign out" }).click();
  await signIn("fedcba9876543210");
  await button("Try an example").waitFor();
  assert.equal(await page.getByTitle("Signed in").innerText(), "ide");
  await button("Sign out").click();
  await signIn("0123456789abcdef");
  await see("return sum / values.length");
});

test("the theme is remembered", async () => {
  await open("");
  await button("Switch between light and dark").click();
  await page.reload();
  assert.equal(await page.evaluate(() => getComputedStyle(document.documentElement).colorScheme), "dark");
});
