// What each reason for unknown means, and the change of settings that may get past it.
import { type Job, type JobSpec, type Limits, Reason } from "../gen/cupper/v1/cupper_pb";
import { entryLabel, mebibytes, memberOf, parseEntry } from "./format";

export interface Explanation {
  title: string;
  meaning: string;
  advice: string;
  /** What another attempt changes. Nothing, if it is left out. */
  change?: "work" | "memory" | "stub";
}

const STUB_ADVICE =
  "Stub the method that makes the call, so that it returns any value. If the checked method makes it itself, move the call into a method of its own first.";

const EXPLANATIONS: Partial<Record<Reason, Explanation>> = {
  [Reason.TIMEOUT]: {
    title: "Ran out of time",
    meaning: "No failure was found, but some paths were still unexplored.",
    advice: "Search for longer, or check a smaller method.",
    change: "work",
  },
  [Reason.BOUNDED]: {
    title: "Checked for small inputs only",
    meaning:
      "Nothing fails on the inputs that were tried. Larger ones, or longer sequences of calls, were not reached.",
    advice: "Search for longer, or have the method limit the size of its inputs.",
    change: "work",
  },
  [Reason.SOLVER]: {
    title: "A condition was too hard",
    meaning: "A path would fail, and the solver could not tell whether any input takes it.",
    advice: "Search for longer, or check a smaller method.",
    change: "work",
  },
  [Reason.MEMORY]: {
    title: "Ran out of memory",
    meaning: "The search, or the program itself, needed more memory than the job had.",
    advice: "Give it more memory, or have the method reject very large sizes.",
    change: "memory",
  },
  [Reason.CONTEXT_LOSS]: {
    title: "Reached a call that Cupper cannot follow",
    meaning: "The code uses the network, a process or a native method, so what comes after was not checked.",
    advice: STUB_ADVICE,
    change: "stub",
  },
  [Reason.UNSUPPORTED]: {
    title: "Needs something that Cupper does not support",
    meaning: "A path needs a feature such as a second thread, or an argument that cannot be built.",
    advice: STUB_ADVICE,
    change: "stub",
  },
  [Reason.PRECISION_LOSS]: {
    title: "A value was approximated",
    meaning: "Cupper could not compute a value exactly, so it can neither show a failure nor rule one out.",
    advice: "Pass the value in as a parameter, or stub the method that computes it.",
    change: "stub",
  },
  [Reason.DIVERGENCE]: {
    title: "A failure was not confirmed",
    meaning: "Cupper expected a failure that did not happen on a real JVM.",
    advice: "Report this as a bug in Cupper. Meanwhile, stub the method where it happens.",
    change: "stub",
  },
  [Reason.DATA_RACE]: {
    title: "The program has a data race",
    meaning: "With a race, a JVM may do what no order of the threads' steps does.",
    advice: "Fix the race. The property no-data-race shows it step by step.",
  },
  [Reason.CANCELLED]: {
    title: "Cancelled",
    meaning: "It was stopped before it had an answer.",
    advice: "Run it again.",
  },
};

export const explain = (reason: Reason): Explanation =>
  EXPLANATIONS[reason] ?? { title: "No answer", meaning: "Cupper gave up.", advice: "Run it again." };

/** How many times the work or the memory of the last attempt the next one gets. */
const GROWTH = 4;

export interface Remedy {
  label: string;
  /** Those that it may help. */
  jobs: Job[];
  /** The factor for a run's budget. */
  workFactor: number;
  apply: (spec: JobSpec) => JobSpec;
}

function methodOf(job: Job): string {
  const { className, method } = parseEntry(memberOf(job));
  return `${className}.${method}`;
}

/** The method where the job stopped, unless that is an initialiser, or its entry, which a stub would leave unchecked. */
function stubFor(job: Job): string | undefined {
  const location = job.outcome?.unknown?.location;
  if (!location || location.method.startsWith("<")) return undefined;
  const stub = `${location.className}.${location.method}`;
  return stub === methodOf(job) ? undefined : stub;
}

function withLimits(spec: JobSpec, change: (limits: Limits) => Partial<Limits>): JobSpec {
  return { ...spec, limits: spec.limits && { ...spec.limits, ...change(spec.limits) } };
}

/** For jobs that are unknown for `reason`, on a server whose limits are `most`. None if no setting would help. */
export function remedyFor(reason: Reason, jobs: Job[], most: Limits | undefined): Remedy | undefined {
  switch (explain(reason).change) {
    case "work": {
      const grow = ({ effort, timeoutSeconds }: Limits): Partial<Limits> => ({
        effort: effort && effort * GROWTH,
        timeoutSeconds: timeoutSeconds && Math.min(timeoutSeconds * GROWTH, most?.timeoutSeconds ?? timeoutSeconds),
      });
      return {
        label: `Search ${GROWTH} times as long`,
        jobs,
        workFactor: GROWTH,
        apply: (spec) => withLimits(spec, grow),
      };
    }
    case "memory": {
      const had = Number(jobs[0]?.spec?.limits?.memoryBytes ?? 0);
      const memoryBytes = BigInt(Math.min(had * GROWTH, Number(most?.memoryBytes ?? 0)));
      if (memoryBytes <= had) return undefined;
      const apply = (spec: JobSpec): JobSpec => withLimits(spec, () => ({ memoryBytes }));
      return { label: `Try with ${mebibytes(memoryBytes)}`, jobs, workFactor: 1, apply };
    }
    case "stub": {
      const stubs = [...new Set(jobs.flatMap((job) => stubFor(job) ?? []))];
      const helped = jobs.filter((job) => stubFor(job) && !stubs.includes(methodOf(job)));
      if (!stubs[0] || helped.length === 0) return undefined;
      const label = `Try with ${stubs.length === 1 ? entryLabel(stubs[0]) : `${stubs.length} methods`} stubbed`;
      return { label, jobs: helped, workFactor: 1, apply: (spec) => ({ ...spec, stubs: [...spec.stubs, ...stubs] }) };
    }
    default:
      return { label: "Try again", jobs, workFactor: 1, apply: (spec) => spec };
  }
}
