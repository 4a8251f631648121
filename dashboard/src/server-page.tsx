// Charts of the queue, the pool and the caches, from the samples taken since the page was opened.
import type { JSX } from "preact";
import { type Heartbeat, SAMPLE_SECONDS, SAMPLES } from "./api/server";
import type { Stats } from "./gen/cupper/v1/cupper_pb";
import { count, duration, mebibytes } from "./parts/format";
import { Numbers } from "./parts/numbers";
import { Workers } from "./workers";

type Reading = (stats: Stats) => number | bigint | undefined;
/** A name, a CSS class and what to plot. */
type Series = [string, string, Reading];

interface Chart {
  name: string;
  /** Whether the readings are totals, to be plotted per second. */
  rates?: boolean;
  series: Series[];
}

const CHARTS: Chart[] = [
  {
    name: "Queue",
    series: [
      ["queued", "unknown", (s) => s.queuedJobs],
      ["running", "running", (s) => s.runningJobs],
    ],
  },
  {
    name: "Verdicts per second",
    rates: true,
    series: [
      ["safe", "safe", (s) => s.safeTotal],
      ["violation", "violation", (s) => s.violationTotal],
      ["unknown", "unknown", (s) => s.unknownTotal],
      ["error", "error", (s) => s.errorTotal],
    ],
  },
  {
    name: "Z3 pool",
    series: [
      ["processes", "queued", (s) => s.solver?.members],
      ["busy", "choice", (s) => s.solver?.busyMembers],
    ],
  },
  {
    name: "Queries per second, by what answered",
    rates: true,
    series: [
      ["memory cache", "safe", (s) => s.solver?.memoryHitsTotal],
      ["disk cache", "running", (s) => s.solver?.diskHitsTotal],
      ["Z3", "choice", (s) => s.solver?.z3CallsTotal],
    ],
  },
];

/** The least of 2, 4, 10, 20, 40 and so on that is at least `value`, so that half of it is whole. */
function ceiling(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return unit * ([2, 4].find((factor) => unit * factor >= value) ?? 10);
}

function ChartView({ chart, history }: { chart: Chart; history: Stats[] }): JSX.Element {
  const now = history.at(-1)?.uptimeSeconds ?? 0;
  const span = Math.min(Math.ceil(history.length / 30) * 30, SAMPLES) * SAMPLE_SECONDS;
  const plots = chart.series.map(([name, colour, read]) => {
    const points = history.flatMap((stats, index) => {
      const [x, y, before] = [
        100 - (100 * (now - stats.uptimeSeconds)) / span,
        Number(read(stats) ?? 0),
        history[index - 1],
      ];
      if (x < 0 || (chart.rates && !before)) return [];
      return {
        x,
        y: chart.rates && before ? (y - Number(read(before) ?? 0)) / (stats.uptimeSeconds - before.uptimeSeconds) : y,
      };
    });
    return { name, colour, points };
  });
  const top = ceiling(Math.max(0, ...plots.flatMap(({ points }) => points.map(({ y }) => y))));
  return (
    <section class="card chart">
      <header>
        <h2>{chart.name}</h2>
        <small>last {duration(span)}</small>
      </header>
      <div class="plot">
        <div class="axis">
          {[top, top / 2, 0].map((value) => (
            <small key={value}>{count(value)}</small>
          ))}
        </div>
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label={chart.name}>
          <path class="grid" d="M0 0H100M0 50H100M0 100H100" />
          {plots.map(({ name, colour, points }) => {
            const line = points.map(({ x, y }) => `${x},${100 - (100 * y) / top}`).join(" ");
            return (
              <g key={name} class={colour}>
                <polygon points={`${points[0]?.x ?? 100},100 ${line} 100,100`} />
                <polyline points={line} />
              </g>
            );
          })}
        </svg>
      </div>
      <footer class="legend">
        {plots.map(({ name, colour, points }) => (
          <span key={name} class={colour}>
            {name} <b>{count(Math.round(points.at(-1)?.y ?? 0))}</b>
          </span>
        ))}
      </footer>
    </section>
  );
}

export function ServerPage({ info, history }: Heartbeat): JSX.Element | null {
  const stats = history.at(-1);
  if (!info.versions || !stats?.solver) return null;
  const { solver } = stats;
  const hits = Number(solver.memoryHitsTotal + solver.diskHitsTotal);
  const numbers = {
    "Busy workers": `${stats.busyWorkers} of ${stats.workers}`,
    "Jobs finished": count(stats.safeTotal + stats.violationTotal + stats.unknownTotal + stats.errorTotal),
    "Cache hits": hits > 0 ? `${Math.round((100 * hits) / (hits + Number(solver.z3CallsTotal)))}%` : "none",
    "Z3 time": duration(solver.z3SecondsTotal),
    "Query cache": mebibytes(solver.cacheBytes),
    "Job store": mebibytes(stats.storeBytes),
    Memory: mebibytes(stats.residentBytes),
  };
  const { cupper, z3, jdk } = info.versions;
  return (
    <article class="page">
      <header class="heading">
        <div>
          <h1>Server</h1>
          <p>
            Cupper {cupper} · Z3 {z3} · JDK {jdk} · up {duration(stats.uptimeSeconds)}
          </p>
        </div>
      </header>
      {info.warnings.map((warning) => (
        <pre key={warning} role="alert">
          {warning}
        </pre>
      ))}
      <Numbers numbers={numbers} />
      <Workers />
      <div class="charts">
        {CHARTS.map((chart) => (
          <ChartView key={chart.name} chart={chart} history={history} />
        ))}
      </div>
    </article>
  );
}
