// Starts Chromium.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { type Browser, type BrowserContext, chromium } from "playwright-core";

export const PATIENCE_MILLISECONDS = Number(process.env.PATIENCE_SECONDS ?? 120) * 1000;

export const onPath = (program: string): string => execFileSync("which", [program], { encoding: "utf8" }).trim();

export function launchChromium(): Promise<Browser> {
  const executablePath = onPath(process.env.CHROMIUM ?? "chromium");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** A browser profile of its own. With `BUNDLE`, it gets that folder's script and styles in place of the server's. */
export async function newProfile(browser: Browser): Promise<BrowserContext> {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ignoreHTTPSErrors: true });
  context.setDefaultTimeout(PATIENCE_MILLISECONDS);
  const { BUNDLE } = process.env;
  if (!BUNDLE) return context;
  for (const name of ["app.js", "app.css"]) {
    await context.route(`**/${name}`, (route) => route.fulfill({ path: join(BUNDLE, name) }));
  }
  return context;
}
