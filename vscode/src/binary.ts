// Finds the `cupper` binary.
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import which from "which";

/** An editor that was started from the desktop often lacks these on its PATH. */
const USUAL_FOLDERS = [".local/bin", ".cargo/bin"];

export function findBinary(setting: string): Promise<string | null> {
  const path = [process.env.PATH ?? "", ...USUAL_FOLDERS.map((folder) => join(homedir(), folder))].join(delimiter);
  return which(setting.trim().replace(/^~(?=\/)/, homedir()) || "cupper", { path, nothrow: true });
}
