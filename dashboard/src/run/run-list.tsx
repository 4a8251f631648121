// The list of runs, which is the first page.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { client, listPages } from "../api/client";
import { usePoll } from "../api/load";
import type { Run } from "../gen/cupper/v1/cupper_pb";
import { facts, when } from "../parts/format";
import { Pending, Refusal } from "../parts/notices";
import { runStatus, StatusIcon } from "../parts/status";
import { href } from "../route";
import { runName } from "./load";
import { TotalsBar, totalsText } from "./totals";

const PAGE_SIZE = 50;

function Row({ run }: { run: Run }): JSX.Element {
  return (
    <li>
      <a href={href(`runs/${run.id}`)}>
        <StatusIcon status={runStatus(run)} />
        <div>
          <strong>{runName(run)}</strong>
          <small>{facts(run.cancelled && "Cancelled", run.error?.message.split("\n")[0], totalsText(run))}</small>
        </div>
        <TotalsBar totals={run.totals} />
        <small class="time">{when(run.createTime)}</small>
      </a>
    </li>
  );
}

function Welcome(): JSX.Element {
  return (
    <div class="empty missing">
      <h2>No runs yet</h2>
      <p>A run checks each public method of a program, and shows the inputs that make one fail.</p>
      <a class="button primary" href="#/new">
        Paste or upload code
      </a>
      <p>For a whole project, run this in its folder:</p>
      <pre>cupper check --server {location.origin}</pre>
    </div>
  );
}

export function RunList(): JSX.Element {
  const [pages, setPages] = useState(1);
  const { value, error } = usePoll(
    (signal) =>
      listPages(async (pageToken) => {
        const page = await client.listRuns({ pageSize: PAGE_SIZE, pageToken }, { signal });
        return { ...page, items: page.runs };
      }, pages * PAGE_SIZE),
    [pages],
  );
  return (
    <article class="page narrow">
      <header class="heading">
        <div>
          <h1>Runs</h1>
          <p>
            Jobs from <code>cupper verify</code> are under <a href="#/jobs">Jobs</a>.
          </p>
        </div>
      </header>
      <section class="card">
        {value ? <Refusal error={error} /> : <Pending error={error} />}
        {value?.items.length === 0 && <Welcome />}
        <ul class="rows" aria-label="Runs">
          {value?.items.map((run) => (
            <Row key={run.id} run={run} />
          ))}
          {value?.hasMore && (
            <li class="more">
              <button type="button" class="link" onClick={() => setPages(pages + 1)}>
                Show older runs
              </button>
            </li>
          )}
        </ul>
      </section>
    </article>
  );
}
