// Saves bugs into examples/service in a real editor, and prints how soon each is marked.
import { startEditor } from "./editor.mjs";

const SOUND = "return cents > 0;";
const BUGS = [
  "return 100 / cents > 0;",
  "return 7 % (cents - 12345) > 0;",
  'return "ab".charAt((int) cents) > 0;',
  "return (new int[3])[(int) cents & 3] > 0;",
  "return Math.toIntExact(cents) > 0;",
];

const editor = await startEditor();
try {
  const { page } = editor;
  const lens = page.locator(".codelens-decoration", { hasText: "Verify (safe)" }).first();
  const mark = page.locator(".squiggly-error").first();
  await editor.open("Money.java");
  await lens.waitFor();
  for (const bug of BUGS) {
    await editor.replace(SOUND, bug);
    // As long as one takes to reach for the keys.
    await page.waitForTimeout(500);
    const saved = performance.now();
    await page.keyboard.press("Control+s");
    await page.waitForFunction(() => document.querySelector(".squiggly-error"), null, { polling: 10 });
    console.log(`${Math.round(performance.now() - saved)} ms for ${bug}`);
    await editor.replace(bug, SOUND);
    await page.keyboard.press("Control+s");
    await mark.waitFor({ state: "detached" });
    await lens.waitFor();
  }
} finally {
  await editor.stop();
}
