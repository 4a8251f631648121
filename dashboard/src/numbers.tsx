/** A strip of named figures. */
export function Numbers({ numbers }: { numbers: Record<string, string> }) {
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
