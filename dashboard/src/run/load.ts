// Follows a run and its answers.
import { useRef } from "preact/hooks";
import { client, listPages } from "../api/client";
import { type Loaded, sleep, useLoad, usePoll, useStream } from "../api/load";
import type { Job, Run, RunFinding } from "../gen/cupper/v1/cupper_pb";
import { isFinished } from "../parts/status";

/** Few enough that decoding a page does not hold up the browser. */
const PAGE_SIZE = 250;
/** How far back an earlier run of the same name is looked for. */
const RECENT_RUNS = 200;
const RECHECK_MILLISECONDS = 2000;

export const runName = ({ spec, id }: Run): string => spec?.job?.labels.name || `Run ${id.slice(0, 8)}`;

/** Goes on asking after the run has finished, to notice when it is deleted. */
export function useRun(id: string): Loaded<Run> {
  return useStream(
    async (publish, signal) => {
      for (;;) {
        for await (const run of client.watchRun({ id }, { signal })) publish(run);
        await sleep(RECHECK_MILLISECONDS, signal);
      }
    },
    [id],
  );
}

async function listFindings(id: string, signal: AbortSignal): Promise<RunFinding[]> {
  const { items } = await listPages(async (pageToken) => {
    const page = await client.listFindings({ id, pageSize: PAGE_SIZE, pageToken }, { signal });
    return { ...page, items: page.findings };
  });
  return items;
}

async function listJobs(id: string, signal: AbortSignal): Promise<Job[]> {
  const { items } = await listPages(async (pageToken) => {
    const page = await client.listRunJobs({ id, pageSize: PAGE_SIZE, pageToken }, { signal });
    return { ...page, items: page.jobs };
  });
  return items;
}

export interface Answers {
  jobs: Job[];
  findings: RunFinding[];
  /** Whether the run had finished when they were read. */
  areFinal: boolean;
}

export function useAnswers(run: Run): Loaded<Answers> {
  const areFinal = isFinished(run);
  const load = async (signal: AbortSignal): Promise<Answers> => {
    const [jobs, findings] = await Promise.all([listJobs(run.id, signal), listFindings(run.id, signal)]);
    return { jobs, findings, areFinal };
  };
  const { value, error } = usePoll(load, [run.id, areFinal], () => areFinal);
  // The answers so far stay on the page while the final ones load.
  const last = useRef<Answers>(undefined);
  last.current = value ?? last.current;
  return { value: last.current, error };
}

/** The finished runs that began before this one, newest first. */
export async function earlierRuns(id: string, signal: AbortSignal): Promise<Run[]> {
  const earlier: Run[] = [];
  let [pageToken, isPast] = ["", false];
  do {
    const page = await client.listRuns({ pageSize: RECENT_RUNS, pageToken }, { signal });
    for (const run of page.runs) {
      if (isPast && isFinished(run) && !run.error) earlier.push(run);
      isPast ||= run.id === id;
    }
    pageToken = page.nextPageToken;
  } while (pageToken && earlier.length < RECENT_RUNS);
  return earlier;
}

export const previousOf = (run: Run, earlier: Run[]): Run | undefined =>
  earlier.find((other) => runName(other) === runName(run) && !other.cancelled);

export interface Previous {
  run: Run;
  fingerprints: Set<string>;
}

/** The last complete run of the same name, and what it found. */
export function usePrevious(run: Run): Previous | undefined {
  const load = async (signal: AbortSignal): Promise<Previous | undefined> => {
    const previous = previousOf(run, await earlierRuns(run.id, signal));
    if (!previous) return undefined;
    const findings = await listFindings(previous.id, signal);
    return { run: previous, fingerprints: new Set(findings.map(({ fingerprint }) => fingerprint)) };
  };
  return useLoad(load, [run.id]).value;
}
