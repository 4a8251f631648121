// Starts real Cupper servers, and talks to them as other clients do.
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { type Client, createClient } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import {
  Cupper,
  type JobSpecSchema,
  type ProgramSchema,
  Property,
  type RunSpecSchema,
} from "../../src/gen/cupper/v1/cupper_pb";

export const ROOT = join(import.meta.dirname, "../../..");
const BINARY = process.env.CUPPER ?? join(ROOT, "target/debug/cupper");
const SCRATCH = mkdtempSync(join(tmpdir(), "cupper-dashboard-"));
const children: ChildProcess[] = [];

/** Texts or bytes by their relative paths. */
export type Files = Record<string, string | Buffer>;

export const run = promisify(execFile);

/** A new folder that holds `files`. */
export function folderWith(files: Files = {}): string {
  const folder = mkdtempSync(join(SCRATCH, "files-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Starts a process that `cleanUp` ends. */
export function launch(command: string, args: string[]): ChildProcess {
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "inherit"] });
  children.push(child);
  return child;
}

export async function kill(child: ChildProcess): Promise<void> {
  if (child.kill("SIGKILL")) await once(child, "exit");
}

export async function cleanUp(): Promise<void> {
  await Promise.all(children.map(kill));
  rmSync(SCRATCH, { recursive: true, maxRetries: 5 });
}

const programOf = (files: Files): MessageInitShape<typeof ProgramSchema> => ({
  files: Object.entries(files).map(([name, text]) => ({ name, content: { case: "data", value: Buffer.from(text) } })),
});

export class Server {
  readonly api: Client<typeof Cupper>;

  private constructor(
    public child: ChildProcess,
    readonly url: string,
    private readonly flags: string[],
  ) {
    this.api = createClient(Cupper, createGrpcWebTransport({ baseUrl: url }));
  }

  private static async listen(address: string, flags: string[]): Promise<[ChildProcess, string]> {
    const child = launch(BINARY, ["serve", "--listen", address, "--timeout", "300", "--log", "error", ...flags]);
    for await (const line of child.stdout ? createInterface(child.stdout) : []) return [child, line.replace(/.* /, "")];
    throw new Error(`${BINARY} did not start`);
  }

  static async start(...flags: string[]): Promise<Server> {
    const all = ["--data-dir", folderWith(), ...flags];
    return new Server(...(await Server.listen("127.0.0.1:0", all)), all);
  }

  /** After `kill`, on the same port and data. */
  async startAgain(): Promise<void> {
    [this.child] = await Server.listen(new URL(this.url).host, this.flags);
  }

  /** Returns the job's id at once. */
  async submitJob(files: Files, spec: MessageInitShape<typeof JobSpecSchema> = {}): Promise<string> {
    const whole = { property: Property.VALID_ASSERT, program: programOf(files), ...spec };
    return (await this.api.submitJob({ spec: whole as MessageInitShape<typeof JobSpecSchema> })).id;
  }

  /** Returns the run's id once it has finished. */
  async finishRun(name: string, files: Files, budget = 1): Promise<string> {
    const job = { program: programOf(files), labels: { name }, allowOwn: true, openWorld: true };
    const spec: MessageInitShape<typeof RunSpecSchema> = { job, budget };
    const { id } = await this.api.submitRun({ spec });
    for await (const _ of this.api.watchRun({ id }));
    return id;
  }

  /** Runs the command line against this server, and returns its output. A finding is not a failure. */
  async command(folder: string, ...args: string[]): Promise<{ stdout: string; code: number }> {
    return run(BINARY, [...args, "--server", this.url], { cwd: folder }).then(
      ({ stdout }) => ({ stdout, code: 0 }),
      (error: { stdout: string; code: number }) => (error.code === 1 ? error : Promise.reject(error)),
    );
  }

  async newestRun(): Promise<string> {
    return (await this.api.listRuns({ pageSize: 1 })).runs[0]?.id ?? "";
  }

  async newestJob(): Promise<string> {
    return (await this.api.listJobs({ pageSize: 1, filter: { withoutRun: true } })).jobs[0]?.id ?? "";
  }
}
