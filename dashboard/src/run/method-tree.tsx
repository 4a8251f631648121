// The jobs of a run, as a tree of packages, classes and methods.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Job } from "../gen/cupper/v1/cupper_pb";
import { count, groupBy, memberLabel, memberOf, parseEntry, propertyName, simpleName } from "../parts/format";
import { Branch, LongList } from "../parts/lists";
import { jobStatus, type Status, StatusIcon } from "../parts/status";
import { href } from "../route";

/** Up to this many jobs, the whole tree starts open. */
const OPEN_JOBS = 30;
/** Up to this many packages, they start open. */
const OPEN_PACKAGES = 3;

const WORST_FIRST: Status[] = ["violation", "error", "unknown", "cancelled", "safe"];

function Summary({ name, jobs }: { name: string; jobs: Job[] }): JSX.Element {
  const byStatus = Map.groupBy(jobs, jobStatus);
  return (
    <>
      <span class="name">{name}</span>
      {WORST_FIRST.filter((status) => byStatus.has(status)).map((status) => (
        <small key={status} class="tally">
          <StatusIcon status={status} />
          {count(byStatus.get(status)?.length ?? 0)}
        </small>
      ))}
    </>
  );
}

function Methods({ jobs }: { jobs: Job[] }): JSX.Element {
  return (
    <LongList items={jobs}>
      {(job) => (
        <li key={job.id}>
          <a href={href(`jobs/${job.id}`)}>
            <StatusIcon status={jobStatus(job)} />
            <span class="name">{memberLabel(memberOf(job))}</span>
            <small>{propertyName(job.spec?.property)}</small>
          </a>
        </li>
      )}
    </LongList>
  );
}

interface Props {
  jobs: Job[];
  /** How many there will be, so that the tree does not fold up while they arrive. */
  expected: number;
  /** What to say if there are none. */
  placeholder: string;
}

export function MethodTree({ jobs, expected, placeholder }: Props): JSX.Element {
  const packages = useMemo(() => {
    const classes = groupBy(jobs, (job) => parseEntry(memberOf(job)).className);
    return groupBy(classes, ([className]) => className.slice(0, -simpleName(className).length - 1));
  }, [jobs]);
  const isSmall = expected <= OPEN_JOBS;
  return (
    <section class="card">
      <header>
        <h2>Methods</h2>
        <small>A job for each method and property</small>
      </header>
      {jobs.length === 0 && <p class="empty">{placeholder}</p>}
      <LongList items={packages} label="Methods" class="outline">
        {([name, classes]) => (
          <Branch
            key={name}
            summary={<Summary name={name || "(default package)"} jobs={classes.flatMap(([, jobs]) => jobs)} />}
            isOpenAtFirst={isSmall || packages.length <= OPEN_PACKAGES}
          >
            {() => (
              <LongList items={classes}>
                {([className, jobs]) => (
                  <Branch
                    key={className}
                    summary={<Summary name={simpleName(className)} jobs={jobs} />}
                    isOpenAtFirst={isSmall}
                  >
                    {() => <Methods jobs={jobs} />}
                  </Branch>
                )}
              </LongList>
            )}
          </Branch>
        )}
      </LongList>
    </section>
  );
}
