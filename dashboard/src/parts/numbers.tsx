// A strip of named figures.
import type { JSX } from "preact";

export function Numbers({ numbers }: { numbers: Record<string, string> }): JSX.Element {
  return (
    <dl class="card numbers">
      {Object.entries(numbers).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
