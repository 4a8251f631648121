// Follows a job and its events.
import { useRef } from "preact/hooks";
import { client } from "../api/client";
import { type Loaded, sleep, useStream } from "../api/load";
import type { Event, Job, Progress } from "../gen/cupper/v1/cupper_pb";
import { Exploration } from "./exploration";

const RECHECK_MILLISECONDS = 2000;
/** The longest that events are applied before the browser gets a turn. */
const SLICE_MILLISECONDS = 30;

export interface Followed {
  job: Job;
  progress?: Progress;
  tree: Exploration;
}

const changesState = ({ kind }: Event): boolean =>
  kind.case === "started" || kind.case === "restarted" || kind.case === "verdict";

/** Goes on asking after the job has finished, to notice when it is deleted. */
export function useJob(id: string): Loaded<Followed> {
  // Outlives a broken stream, which then resumes.
  const seen = useRef<{ afterSequence: bigint; tree: Exploration; progress?: Progress }>({
    afterSequence: 0n,
    tree: new Exploration(),
  }).current;
  const apply = (event: Event): void => {
    seen.afterSequence = event.sequence;
    if (event.kind.case === "restarted") seen.tree = new Exploration();
    if (event.kind.case === "progress") seen.progress = event.kind.value;
    seen.tree.apply(event);
  };
  return useStream(
    async (publish, signal) => {
      let job = await client.getJob({ id }, { signal });
      publish({ ...seen, job });
      for (;;) {
        let sliceBegan = performance.now();
        for await (const { events } of client.watchJob({ id, afterSequence: seen.afterSequence }, { signal })) {
          signal.throwIfAborted();
          events.forEach(apply);
          if (!job.outcome && events.some(changesState)) job = await client.getJob({ id }, { signal });
          publish({ ...seen, job });
          if (performance.now() - sliceBegan < SLICE_MILLISECONDS) continue;
          await sleep(0, signal);
          sliceBegan = performance.now();
        }
        await sleep(RECHECK_MILLISECONDS, signal);
      }
    },
    [id],
  );
}
