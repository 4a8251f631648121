// The form's fields for the settings of `cupper check`.
import type { JSX } from "preact";
import { Property } from "../gen/cupper/v1/cupper_pb";
import type { Settings } from "./draft";

const PROPERTIES = [
  [Property.UNSPECIFIED, "All that apply"],
  [Property.NO_RUNTIME_EXCEPTION, "Exceptions only"],
  [Property.VALID_ASSERT, "Assertions only"],
  [Property.NO_DEADLOCK, "Deadlocks only"],
  [Property.NO_DATA_RACE, "Data races only"],
  [Property.THREAD_SAFE, "Thread safety only"],
  [Property.TERMINATION, "Termination only"],
  [Property.OBJECT_LAWS, "Laws of equals only"],
] as const;

const TEXTS = [
  { key: "name", label: "Name", hint: "The first file's" },
  { key: "include", label: "Include", hint: "com.acme.*" },
  { key: "exclude", label: "Exclude", hint: "*.toString" },
  { key: "allow", label: "Allowed exceptions", hint: "com.acme.Refused" },
  { key: "stubs", label: "Stubs", hint: "com.acme.Mailer" },
  { key: "encoding", label: "Encoding", hint: "UTF-8" },
] as const;

const SWITCHES = [
  { key: "nullable", label: "Parameters may be null" },
  { key: "fresh", label: "Reuse no earlier verdict" },
] as const;

interface Props {
  settings: Settings;
  change: (change: Partial<Settings>) => void;
}

export function SettingsFields({ settings, change }: Props): JSX.Element {
  return (
    <section class="card settings">
      <div class="fields">
        <label class="field">
          Look for
          <select
            value={settings.property}
            onChange={(event) => change({ property: Number(event.currentTarget.value) })}
          >
            {PROPERTIES.map(([value, name]) => (
              <option key={value} value={value}>
                {name}
              </option>
            ))}
          </select>
        </label>
        <label class="field" title="The work for all methods together">
          Budget, in seconds
          <input
            type="number"
            min="0.001"
            step="any"
            placeholder="60"
            value={settings.budget}
            onInput={(event) => change({ budget: event.currentTarget.value })}
          />
        </label>
      </div>
      <details>
        <summary>More settings</summary>
        <div class="fields">
          {TEXTS.map(({ key, label, hint }) => (
            <label key={key} class="field">
              {label}
              <input
                type="text"
                spellcheck={false}
                placeholder={hint}
                value={settings[key]}
                onInput={(event) => change({ [key]: event.currentTarget.value })}
              />
            </label>
          ))}
          {SWITCHES.map(({ key, label }) => (
            <label key={key} class="check">
              <input type="checkbox" checked={settings[key]} onChange={() => change({ [key]: !settings[key] })} />
              {label}
            </label>
          ))}
        </div>
      </details>
    </section>
  );
}
