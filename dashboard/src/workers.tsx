// The workers of a server that has a broker.
import type { JSX } from "preact";
import { cluster } from "./api/client";
import { usePoll } from "./api/load";
import { count, mebibytes } from "./parts/format";

const COLUMNS = ["Name", "State", "Cores", "Running", "Finished", "Memory", "Fetched"];

export function Workers(): JSX.Element | null {
  const { value } = usePoll(
    (signal) => cluster.listWorkers({}, { signal }),
    [],
    ({ hasBroker }) => !hasBroker,
  );
  if (!value?.hasBroker) return null;
  const { workers, brokerConnected, lostWorkersTotal } = value;
  return (
    <section class="card workers">
      <header>
        <h2>Workers</h2>
        <small>
          {count(workers.length)} joined · {count(lostWorkersTotal)} lost · broker{" "}
          {brokerConnected ? "connected" : "unreachable"}
        </small>
      </header>
      {workers.length > 0 && (
        <div>
          <table aria-label="Workers">
            <thead>
              <tr>
                {COLUMNS.map((name) => (
                  <th key={name}>{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {workers.map((worker) => (
                <tr key={worker.name}>
                  <td>{worker.name}</td>
                  <td>{worker.draining ? "draining" : worker.runningJobs > 0 ? "busy" : "idle"}</td>
                  <td>{count(worker.cores)}</td>
                  <td>{count(worker.runningJobs)}</td>
                  <td>{count(worker.finishedJobsTotal)}</td>
                  <td>{mebibytes(worker.residentBytes)}</td>
                  <td>{mebibytes(worker.fetchedBytesTotal)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </section>
  );
}
