// The page of a run, and what can be done from it.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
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
  status,
  texts,
  verify,
} from "./support/page";
import { fixture, manyMethods, SHOP, STATS } from "./support/programs";

const findings = (): Promise<string[]> => texts(list("Findings").locator("strong"));
const methods = (): Promise<string[]> => texts(list("Methods").locator("a .name"));

test("a run shows findings, unknowns and a tree, and its filters live in the address", async () => {
  await server.finishRun("<b>shop</b>", SHOP, 0.5);
  await open("");
  await link(/<b>shop<\/b>/).click();
  assert.equal(await finished(), "violation");
  assert.deepEqual((await findings()).sort(), [
    "ArithmeticException in Tax.share",
    "ArrayIndexOutOfBoundsException in Cart.add",
  ]);
  // Once for its assertion, and once for termination.
  assert.deepEqual(await texts(list("Ran out of time").locator("strong")), ["Tax.audit", "Tax.audit"]);
  assert.deepEqual(await texts(list("Methods").locator("button .name")), [
    "com.acme.cart",
    "Cart",
    "com.acme.tax",
    "Tax",
  ]);

  await field("Search").fill("arithmetic");
  assert.deepEqual([await findings(), await methods()], [["ArithmeticException in Tax.share"], ["share"]]);
  await field("Search").fill("cart.SIZE");
  assert.deepEqual(await methods(), ["size"]);
  await field("Search").fill("valid-assert");
  await button(/^\d+ unknown$/).click();
  await page.reload();
  assert.equal(await field("Search").inputValue(), "valid-assert");
  assert.deepEqual(await methods(), ["audit"]);
  assert.equal(await list("Findings").count(), 0);
});

test("a long list names each method, and says how many it has not shown", async () => {
  await open(`runs/${await server.finishRun("big", { "Big.java": manyMethods("Big", 60) })}`);
  await button(/^Big/).click();
  await button("Show 11 more").click();
  assert.equal(new Set(await methods()).size, 61);
});

test("an edited run is run again, puts its new finding first, and is compared", async () => {
  const share = "public static int share(int total, int people) { return total / people; }\n}";
  const source = STATS.replace(/\}\s*$/, share);
  await open(`runs/${await server.finishRun("stats", { "Stats.java": source })}`);
  await link("Run again").click();
  await see("4 of 4 ticked");
  await paste(source.replace("total / people", "new int[] {total}[people]"));
  await verify();
  await see("1 new since");
  await finished();
  assert.deepEqual(await findings(), [
    "ArrayIndexOutOfBoundsException in Stats.share New",
    "ArithmeticException in Stats.average",
  ]);

  await link("Compare").click();
  assert.deepEqual(await texts(list("New findings").locator("strong")), [
    "ArrayIndexOutOfBoundsException in Stats.share",
  ]);
  assert.deepEqual(await texts(list("No longer found").locator("strong")), ["ArithmeticException in Stats.share"]);
});

test("a comparison lists the verdicts that changed", async () => {
  await server.finishRun("fix", { "Stats.java": STATS });
  const fixed = await server.finishRun("fix", { "Stats.java": STATS.replace("sum / values.length", "sum") });
  await open(`runs/${fixed}/compare`);
  assert.deepEqual(await texts(list("Changed verdicts").locator("li")), [
    "Stats.average no-runtime-exception violation → safe",
  ]);
});

test("a run shows its progress, is cancelled, and is deleted", async () => {
  await open("new");
  await paste(String(fixture("Endless.java")["Endless.java"]));
  await field("Budget, in seconds").fill("3000");
  await button(/^Verify/).click();
  await see(/of \d jobs answered/);
  await status("running");
  await button("Cancel").click();
  assert.equal(await finished(), "cancelled");
  await button("Delete").click();
  await list("Runs").getByRole("link").first().waitFor();
  assert.equal(await link(/Endless/).count(), 0);
});

test("the unknowns of a run are searched for longer in a run of their own", async () => {
  await open(`runs/${await server.finishRun("deeper", SHOP, 0.25)}`);
  await see("No failure was found, but some paths were still unexplored.");
  await button("Search 4 times as long").click();
  await see("deeper (retry)");
  await see("budget 1 s");
  await finished();
  assert.deepEqual(new Set(await methods()), new Set(["audit"]));
});

test("the callers of a method that cannot be followed are tried with a stub of it", async () => {
  const source = `public class Port {
    static native int read();
    public static int poll() { return read(); }
    public static int level() { return poll() & 7; }
}`;
  await open(`runs/${await server.finishRun("port", { "Port.java": source })}`);
  assert.deepEqual(await texts(list("Reached a call that Cupper cannot follow").locator("strong")), [
    "Port.level",
    "Port.poll",
  ]);
  await button("Try with Port.poll stubbed").click();
  await see("port (retry)");
  assert.deepEqual([await finished(), await methods()], ["safe", ["level"]]);
});

test("a run that does not compile says why", async () => {
  await open(`runs/${await server.finishRun("broken", { "Broken.java": "class Broken { int x = ; }" })}`);
  await status("error");
  assert.match(await page.getByRole("alert").innerText(), /Broken\.java:1: error.*\n.*int x = ;/);
});
