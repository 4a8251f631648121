// The gRPC-Web client, and the calls that take several requests.
import { Code, ConnectError, createClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { Cluster } from "../gen/cupper/v1/cluster_pb";
import { Cupper, type Report } from "../gen/cupper/v1/cupper_pb";
import { storedToken } from "./token";

const authorize: Interceptor = (next) => (request) => {
  const token = storedToken();
  if (token) request.header.set("authorization", `Bearer ${token}`);
  return next(request);
};

const transport = createGrpcWebTransport({ baseUrl: new URL(".", location.href).href, interceptors: [authorize] });

export const client = createClient(Cupper, transport);
export const cluster = createClient(Cluster, transport);

export const hasCode = (error: unknown, ...codes: Code[]): boolean =>
  error instanceof ConnectError && codes.includes(error.code);

/** Whether a call got no answer from Cupper. A failed `fetch` has the code unknown, and a proxy's 502 is unavailable. */
export const isUnanswered = (error: unknown): boolean =>
  hasCode(error, Code.Unknown, Code.Unavailable, Code.DeadlineExceeded);

export function describe(error: unknown): string {
  const { rawMessage, code } = ConnectError.from(error);
  return isUnanswered(error) ? "The server did not answer." : rawMessage || `The server answered: ${Code[code]}.`;
}

/** Collects a listing's pages until there are `limit` items, and says whether it has more. */
export async function listPages<T>(
  page: (pageToken: string) => Promise<{ items: T[]; nextPageToken: string }>,
  limit = Number.POSITIVE_INFINITY,
): Promise<{ items: T[]; hasMore: boolean }> {
  const all: T[] = [];
  let pageToken = "";
  do {
    const { items, nextPageToken } = await page(pageToken);
    all.push(...items);
    pageToken = nextPageToken;
  } while (pageToken && all.length < limit);
  return { items: all, hasMore: pageToken !== "" };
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

export const hex = (bytes: Uint8Array): string =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

const CHUNK_BYTES = 2 << 20;

/** Stores `data` as a blob unless the server has it, and returns its digest. */
export async function upload(data: Uint8Array<ArrayBuffer>, signal?: AbortSignal): Promise<string> {
  if (!isSecureContext) throw new Error("A browser can upload programs this large only over HTTPS or on localhost.");
  const digest = hex(new Uint8Array(await crypto.subtle.digest("SHA-256", data)));
  const { missingDigests } = await client.findMissingBlobs({ digests: [digest] }, { signal });
  if (missingDigests.length === 0) return digest;
  const size = BigInt(data.length);
  let offset = 0n;
  do {
    const chunk = data.subarray(Number(offset), Number(offset) + CHUNK_BYTES);
    offset = (await client.uploadBlob({ digest, size, offset, data: chunk }, { signal })).received;
  } while (offset < size);
  return digest;
}
