// Gives a test file a server and a browser, and each of its tests a page in a new profile.
import assert from "node:assert/strict";
import { after, afterEach, before, beforeEach } from "node:test";
import type { Browser, Locator, Page } from "playwright-core";
import { launchChromium, newProfile } from "./browser";
import { cleanUp, Server } from "./server";

export let server: Server;
export let page: Page;
let browser: Browser;
let problems: string[];

before(async () => {
  [browser, server] = await Promise.all([launchChromium(), Server.start()]);
});

beforeEach(async () => {
  const profile = await newProfile(browser);
  problems = [];
  profile.on("weberror", (error) => problems.push(error.error().message));
  profile.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) problems.push(message.text());
  });
  profile.on("dialog", (dialog) => (dialog.type() === "confirm" ? dialog.accept() : problems.push(dialog.message())));
  page = await profile.newPage();
});

afterEach(async () => {
  await page.context().close();
  assert.deepEqual(problems, []);
});

after(async () => {
  await browser?.close();
  await cleanUp();
});

export async function open(path: string, on: Server = server): Promise<void> {
  await page.goto(`${on.url}/#/${path}`);
}

export const button = (name: string | RegExp): Locator => page.getByRole("button", { name, exact: true });
export const link = (name: string | RegExp): Locator => page.getByRole("link", { name, exact: true });
export const list = (name: string): Locator => page.getByRole("list", { name, exact: true });
export const field = (name: string): Locator => page.getByLabel(name, { exact: true });

export const see = (text: string | RegExp): Promise<void> => page.getByText(text).first().waitFor();

/** Waits until the page's run or job has this status. */
export const status = (name: string): Promise<void> => page.locator(`.pill.${name}`).waitFor();

/** Waits until the page's run has finished and shows its final answers, and returns its status. */
export async function finished(): Promise<string> {
  await page.locator(".results:not([aria-busy=true])").waitFor();
  return (await page.locator(".pill").textContent()) ?? "";
}

/** The texts of what `locator` finds, once it finds anything, with each run of white space as one space. */
export async function texts(locator: Locator): Promise<string[]> {
  await locator.first().waitFor();
  return (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
}

/** Replaces the text in the form's editor. */
export async function paste(text: string): Promise<void> {
  await field("Java source").press("ControlOrMeta+a");
  await page.keyboard.press("Delete");
  await page.keyboard.insertText(text);
}

/** Each file is a base name and its content, as a browser hands them over. */
export async function addFiles(...files: [string, string | Buffer][]): Promise<void> {
  const payloads = files.map(([name, content]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) }));
  await field("Add files").setInputFiles(payloads);
}

/** Submits the form with a small budget. */
export async function verify(): Promise<void> {
  await field("Budget, in seconds").fill("1");
  await button(/^Verify/).click();
}
