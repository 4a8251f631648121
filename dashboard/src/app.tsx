// The frame of every page: its header, the state of the server, and the page that the address names.
import { Code } from "@connectrpc/connect";
import { type JSX, render } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { describe, hasCode, isUnanswered } from "./api/client";
import { type Heartbeat, ServerContext, useHeartbeat } from "./api/server";
import { storeToken, useToken } from "./api/token";
import { FormPage } from "./form/form-page";
import { JobList } from "./job/job-list";
import { JobPage } from "./job/job-page";
import { Missing } from "./parts/notices";
import { type Route, useRoute } from "./route";
import { ComparePage } from "./run/compare-page";
import { RunList } from "./run/run-list";
import { RunPage } from "./run/run-page";
import { ServerPage } from "./server-page";
import { SignIn } from "./sign-in";

const SECTIONS = { runs: "Runs", jobs: "Jobs", server: "Server" };

function toggleTheme(): void {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
  dispatchEvent(new Event("themechange"));
}

function Page({ route: { path, query }, caller }: { route: Route; caller: string }): JSX.Element {
  const [section = "runs", id, part] = path;
  const from = query.get("from") ?? "";
  if (section === "new") return <FormPage key={from} caller={caller} from={from} />;
  if (section === "runs" && id && part === "compare") return <ComparePage key={id} id={id} query={query} />;
  if (section === "runs") return id ? <RunPage key={id} id={id} query={query} /> : <RunList />;
  if (section === "jobs") return id ? <JobPage key={id} id={id} query={query} /> : <JobList query={query} />;
  return <Missing>There is no such page.</Missing>;
}

function Header({ section, last, isLive }: { section: string; last?: Heartbeat; isLive: boolean }): JSX.Element {
  const stats = last?.history.at(-1);
  return (
    <header class="top">
      <a class="brand" href="#/">
        <img src="icon.svg" alt="" />
        Cupper
      </a>
      <nav>
        {Object.entries(SECTIONS).map(([path, name]) => (
          <a key={path} href={`#/${path}`} aria-current={section === path && "page"}>
            {name}
          </a>
        ))}
        <a href="#/new" aria-current={section === "new" && "page"}>
          New run
        </a>
      </nav>
      <span class={`connection ${isLive ? "safe" : "violation"}`}>
        {isLive ? `${stats?.runningJobs} running, ${stats?.queuedJobs} queued` : "not connected"}
      </span>
      {last?.info.caller && (
        <span class="account">
          <b title="Signed in">{last.info.caller}</b>
          <button type="button" class="link" onClick={() => storeToken("")}>
            Sign out
          </button>
        </span>
      )}
      <button type="button" class="quiet" aria-label="Switch between light and dark" onClick={toggleTheme}>
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <circle cx="8" cy="8" r="6.2" fill="none" stroke="currentColor" stroke-width="1.5" />
          <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />
        </svg>
      </button>
    </header>
  );
}

function Outage({ failure, last }: { failure: unknown; last?: Heartbeat }): JSX.Element {
  return (
    <p class="outage" role="status">
      <b>{isUnanswered(failure) ? "The server is not answering." : `The server says: ${describe(failure)}.`}</b>{" "}
      {last && `What you see is from ${last.time.toLocaleTimeString()}. `}
      This page keeps trying.
    </p>
  );
}

function Session({ token }: { token: string }): JSX.Element {
  const { last, failure } = useHeartbeat();
  const route = useRoute();
  const isLive = last !== undefined && !failure;
  const server = useMemo(() => ({ info: last?.info, isLive }), [last?.info, isLive]);
  // The same element, so that a heartbeat does not draw the page again.
  const page = useMemo(() => last && <Page route={route} caller={last.info.caller} />, [route, last?.info.caller]);
  useEffect(() => void scrollTo(0, 0), [route.path.join("/")]);
  if (hasCode(failure, Code.Unauthenticated)) return <SignIn wasRefused={token !== ""} />;
  const section = route.path[0] ?? "runs";
  return (
    <ServerContext.Provider value={server}>
      <Header section={section} last={last} isLive={isLive} />
      {failure !== undefined && <Outage failure={failure} last={last} />}
      <main class={isLive ? "" : "stale"}>{last && section === "server" ? <ServerPage {...last} /> : page}</main>
    </ServerContext.Provider>
  );
}

function App(): JSX.Element {
  const token = useToken();
  // Nothing that one token has loaded outlives it.
  return <Session key={token} token={token} />;
}

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
render(<App />, document.body);
