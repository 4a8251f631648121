// A run's totals, as a bar and as buttons that filter its page.
import type { JSX } from "preact";
import type { Run, RunTotals } from "../gen/cupper/v1/cupper_pb";
import { count, duration, facts, plural } from "../parts/format";
import { isFinished, StatusIcon } from "../parts/status";
import { setParameter } from "../route";

const VERDICTS = ["violation", "unknown", "error", "safe"] as const;

const answered = (totals: RunTotals): bigint => VERDICTS.reduce((sum, verdict) => sum + totals[verdict], 0n);

/** The part without a colour has no answer. */
export function TotalsBar({ totals }: { totals: RunTotals | undefined }): JSX.Element {
  const share = (jobs: bigint): string => `${(100 * Number(jobs)) / Number(totals?.jobs)}%`;
  return (
    <div class="bar">
      {totals &&
        VERDICTS.filter((verdict) => totals[verdict] > 0n).map((verdict) => (
          <i key={verdict} class={verdict} style={{ width: share(totals[verdict]) }} />
        ))}
    </div>
  );
}

export function totalsText({ totals }: Run): string {
  return facts(
    ...VERDICTS.map((verdict) => Boolean(totals?.[verdict]) && `${count(totals?.[verdict] ?? 0)} ${verdict}`),
  );
}

function progress(run: Run, totals: RunTotals): string {
  const [jobs, done] = [plural(totals.jobs, "job"), answered(totals)];
  if (!isFinished(run)) {
    if (totals.jobs === 0n) return "Reading the program…";
    const left = totals.secondsLeft !== undefined && `up to ${duration(Math.ceil(totals.secondsLeft))} left`;
    return facts(`${count(done)} of ${jobs} answered`, left);
  }
  const unchecked = done < totals.jobs && `${count(totals.jobs - done)} not checked`;
  return facts(run.cancelled && "Cancelled", jobs, unchecked, totals.reused > 0n && `${count(totals.reused)} reused`);
}

export function Totals({ run, chosen }: { run: Run; chosen: string }): JSX.Element | null {
  const { totals } = run;
  if (!totals) return null;
  return (
    <section class="card totals" aria-label="Totals">
      <div>
        {VERDICTS.map((verdict) => (
          <button
            type="button"
            key={verdict}
            class={totals[verdict] > 0n ? verdict : "none"}
            aria-label={`${count(totals[verdict])} ${verdict}`}
            aria-pressed={verdict === chosen}
            onClick={() => setParameter("verdict", verdict === chosen ? "" : verdict)}
          >
            <StatusIcon status={verdict} />
            <b>{count(totals[verdict])}</b>
            {verdict}
          </button>
        ))}
        <small>{progress(run, totals)}</small>
      </div>
      <TotalsBar totals={totals} />
    </section>
  );
}
