// The gRPC-Web client, and streams that outlive a server restart.
import { Code, ConnectError, createClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { Cupper, type Report } from "./gen/cupper/v1/cupper_pb";

const authorize: Interceptor = (next) => (request) => {
  const token = sessionStorage.getItem("token");
  if (token) request.header.set("authorization", `Bearer ${token}`);
  return next(request);
};

export const client = createClient(
  Cupper,
  createGrpcWebTransport({ baseUrl: new URL(".", location.href).href, interceptors: [authorize] }),
);

export const describe = (error: unknown): string => ConnectError.from(error).rawMessage;

export const hasCode = (error: unknown, code: Code): boolean => ConnectError.from(error).code === code;

const PERMANENT = [Code.NotFound, Code.Unauthenticated, Code.PermissionDenied, Code.OutOfRange];

/**
 * Runs `stream` until it returns, again after each failure that may pass, and not while the tab is hidden: a browser
 * allows all its tabs six HTTP/1 connections to a server. Returns a function that stops it.
 */
export function follow(stream: (signal: AbortSignal) => Promise<void>, failed: (error: unknown) => void): () => void {
  let attempt = new AbortController();
  let retry = 0;
  const pause = () => {
    attempt.abort();
    clearTimeout(retry);
  };
  const stop = () => {
    pause();
    document.removeEventListener("visibilitychange", start);
  };
  function start() {
    pause();
    if (document.hidden) return;
    attempt = new AbortController();
    const { signal } = attempt;
    stream(signal).then(stop, (error) => {
      if (signal.aborted) return;
      failed(error);
      if (!PERMANENT.some((code) => hasCode(error, code))) retry = setTimeout(start, 1000);
    });
  }
  document.addEventListener("visibilitychange", start);
  start();
  return stop;
}

export type Artifact = { case: "file"; value: string } | { case: "report"; value: Report };

export async function fetchArtifact(id: string, artifact: Artifact, signal?: AbortSignal): Promise<File> {
  const parts: BlobPart[] = [];
  let name = "";
  for await (const chunk of client.getArtifact({ id, artifact }, { signal })) {
    name ||= chunk.name;
    parts.push(chunk.data.slice());
  }
  return new File(parts, name, { type: "application/octet-stream" });
}

export async function download(id: string, artifact: Artifact): Promise<void> {
  const file = await fetchArtifact(id, artifact);
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: file.name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const CHUNK = 2 << 20;

/** Stores `data` as a blob unless the server has it, and returns its digest. */
export async function upload(data: Uint8Array<ArrayBuffer>): Promise<string> {
  if (!isSecureContext) throw new Error("a browser can upload programs this large only over HTTPS or on localhost");
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", data));
  const digest = Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if ((await client.findMissingBlobs({ digests: [digest] })).missingDigests.length === 0) return digest;
  const size = BigInt(data.length);
  let offset = 0n;
  do {
    const chunk = data.subarray(Number(offset), Number(offset) + CHUNK);
    offset = (await client.uploadBlob({ digest, size, offset, data: chunk })).received;
  } while (offset < size);
  return digest;
}
