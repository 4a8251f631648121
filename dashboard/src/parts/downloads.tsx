// The menu of the reports and files that the server has for a job or a run.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Action } from "../api/action";
import { type Artifact, client, fetchArtifact } from "../api/client";
import { useLoad } from "../api/load";
import { Report } from "../gen/cupper/v1/cupper_pb";
import { LongList } from "./lists";
import { Pending } from "./notices";

const REPORTS: Partial<Record<Report, string>> = {
  [Report.JSON]: "JSON report",
  [Report.SARIF]: "SARIF",
  [Report.JUNIT_XML]: "JUnit XML",
  [Report.BASELINE]: "Baseline",
  [Report.JUNIT_ZIP]: "JUnit tests (zip)",
  [Report.GRAPHML]: "GraphML witness",
};

async function download(id: string, artifact: Artifact): Promise<void> {
  const file = await fetchArtifact(id, artifact);
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: file.name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

interface Props {
  id: string;
  isFinished: boolean;
  action: Action;
}

function Menu({ id, isFinished, action }: Props): JSX.Element {
  const { value, error } = useLoad((signal) => client.listArtifacts({ id }, { signal }), [id, isFinished]);
  if (!value) return <Pending error={error} />;
  const item = (name: string, artifact: Artifact): JSX.Element => (
    <li key={name}>
      <button type="button" popovertarget="downloads" onClick={() => action.perform(() => download(id, artifact))}>
        {name}
      </button>
    </li>
  );
  return (
    <>
      <h3>Reports</h3>
      {!isFinished && <small>None until it has finished.</small>}
      <ul aria-label="Reports">
        {value.reports.map((report) => {
          const name = REPORTS[report];
          return name && item(name, { case: "report", value: report });
        })}
      </ul>
      <h3>Files</h3>
      <LongList items={value.files} label="Files">
        {(name) => item(name, { case: "file", value: name })}
      </LongList>
    </>
  );
}

export function Downloads(props: Props): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" popovertarget="downloads" disabled={props.action.isDisabled}>
        Download
      </button>
      <div id="downloads" popover="auto" class="card menu" onToggle={(event) => setOpen(event.newState === "open")}>
        {isOpen && <Menu {...props} />}
      </div>
    </>
  );
}
