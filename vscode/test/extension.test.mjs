// SCREENSHOT names a file for a picture of the editor.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { startEditor } from "./editor.mjs";

let editor;
before(async () => {
  editor = await startEditor();
});
after(() => editor?.stop());

/** The text of a file of the project, once the editor has saved it. */
async function written(name) {
  for (let tries = 0; tries < 1200; tries++) {
    const text = await readFile(join(editor.project, name), "utf8").catch(() => "");
    if (text) return text;
    await setTimeout(100);
  }
  throw new Error(`${name} was not written`);
}

/** The editor closes the menu whenever its file's marks change, so it is opened until it stays. */
async function quickFix(title) {
  const action = editor.page.locator(".action-widget .monaco-list-row", { hasText: title });
  for (let triesLeft = 40; ; triesLeft--) {
    await editor.page.keyboard.press("Escape");
    await editor.line("reference.substring(0, dash)").click({ position: { x: 200, y: 5 } });
    await editor.page.keyboard.press("Control+.");
    try {
      // The menu takes no click until the pointer has moved.
      await action.hover({ force: true, timeout: 3000 });
      return await action.click({ timeout: 3000 });
    } catch (closed) {
      if (triesLeft === 0) throw closed;
    }
  }
}

test("a file shows its finding, the failing values, lenses and proofs, and offers fixes", async () => {
  const { page, line } = editor;
  await editor.open("InvoiceNumber.java");
  await page.locator(".squiggly-error").first().waitFor();
  await line("reference.substring(0, dash)")
    .filter({ hasText: /dash\s=\s-1/ })
    .waitFor();
  await page.locator(".codelens-decoration", { hasText: "Verify (violation)" }).waitFor();
  const tick = page.locator('.glyph-margin-widgets [class*="TextEditorDecorationType"]').first();
  assert.match(await tick.evaluate((mark) => getComputedStyle(mark).backgroundImage), /proved\.svg/);
  if (process.env.SCREENSHOT) await page.screenshot({ path: process.env.SCREENSHOT });

  await quickFix("Insert the failing test");
  assert.match(await written("src/test/java/com/example/billing/InvoiceNumberParseTest.java"), /parse\(""\)/);
  await quickFix("Ignore this finding");
  await line("// cupper: ignore").waitFor();
  await page.keyboard.press("Control+s");
  await page.locator(".codelens-decoration", { hasText: "Verify (violation)" }).waitFor();
  await page.locator(".squiggly-error").waitFor({ state: "detached" });
});

test("a missing binary is named, with the setting for it", async () => {
  editor.configure({ "cupper.path": "/nowhere/cupper" });
  await editor.page.getByText("/nowhere/cupper is no program. Set cupper.path").first().waitFor();
});
