// The schedule of a finding, with a column for each thread.
import type { JSX } from "preact";
import type { Schedule } from "../gen/cupper/v1/cupper_pb";
import { Place, type Show } from "./place";

export function Turns({ schedule, show }: { schedule: Schedule; show: Show }): JSX.Element {
  return (
    <table class="turns" aria-label="Schedule">
      <thead>
        <tr>
          {schedule.threads.map((name, thread) => (
            <th key={thread} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {schedule.turns.map((turn, index) => (
          <tr key={index}>
            {schedule.threads.map((_, thread) => (
              <td key={thread}>
                {(thread === turn.thread ? turn.actions : []).map(({ text, location }, step) => (
                  <p key={step}>
                    <code>{text}</code> <Place location={location} show={show} />
                  </p>
                ))}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
