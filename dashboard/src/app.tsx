// The page: its header, the job list, and the view that the address names.
import { Code } from "@connectrpc/connect";
import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { client, follow, hasCode } from "./client";
import type { ServerInfo, Stats } from "./gen/cupper/v1/cupper_pb";
import { JobList } from "./job-list";
import { JobView } from "./job-view";
import { NewJob } from "./new-job";
import { SAMPLE_SECONDS, SAMPLES, ServerView } from "./server-view";

type Connection = "connecting" | "live" | "offline" | "locked";

function useServer() {
  const [connection, setConnection] = useState<Connection>("connecting");
  const [info, setInfo] = useState<ServerInfo>();
  const [history, setHistory] = useState<Stats[]>([]);
  useEffect(() => {
    const poll = async (signal: AbortSignal) => {
      setInfo(await client.getServerInfo({}, { signal }));
      for (;;) {
        const stats = await client.getStats({}, { signal });
        setConnection("live");
        const restarted = (past: Stats[]) => (past.at(-1)?.uptimeSeconds ?? 0) > stats.uptimeSeconds;
        setHistory((past) => [...(restarted(past) ? [] : past.slice(-SAMPLES)), stats]);
        await new Promise((resolve) => setTimeout(resolve, SAMPLE_SECONDS * 1000));
      }
    };
    return follow(poll, (error) => setConnection(hasCode(error, Code.Unauthenticated) ? "locked" : "offline"));
  }, []);
  return { connection, info, history };
}

function useRoute(): string {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const changed = () => setHash(location.hash);
    addEventListener("hashchange", changed);
    return () => removeEventListener("hashchange", changed);
  }, []);
  return hash.slice(2);
}

function toggleTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  localStorage.setItem("theme", dataset.theme);
  dispatchEvent(new Event("themechange"));
}

function SignIn() {
  const [token, setToken] = useState("");
  const submit = (event: Event) => {
    event.preventDefault();
    sessionStorage.setItem("token", token.trim());
    location.reload();
  };
  return (
    <form class="card sign-in" onSubmit={submit}>
      <img src="icon.svg" alt="" />
      <h1>This server needs a token</h1>
      {sessionStorage.getItem("token") && <p role="alert">That token was not accepted.</p>}
      <label>
        Token
        <input type="password" required pattern="\s*[!-~]+\s*" onInput={(e) => setToken(e.currentTarget.value)} />
      </label>
      <button type="submit" class="primary">
        Sign in
      </button>
      <small>It is kept until this tab closes.</small>
    </form>
  );
}

function App() {
  const { connection, info, history } = useServer();
  const route = useRoute();
  if (connection === "locked") return <SignIn />;
  const job = route.match(/^jobs\/(.+)/)?.[1];
  const stats = history.at(-1);
  return (
    <div class="app">
      <header class="top">
        <a class="brand" href="#/">
          <img src="icon.svg" alt="" />
          Cupper
        </a>
        <nav>
          <a href="#/" aria-current={route === "" && "page"}>
            New job
          </a>
          <a href="#/server" aria-current={route === "server" && "page"}>
            Server
          </a>
        </nav>
        <span class={`connection ${connection}`}>
          {connection === "live" && stats ? `${stats.runningJobs} running, ${stats.queuedJobs} queued` : connection}
        </span>
        <button type="button" class="quiet" aria-label="Switch between light and dark" onClick={toggleTheme}>
          <svg viewBox="0 0 16 16" aria-hidden="true">
            <circle cx="8" cy="8" r="6.2" fill="none" stroke="currentColor" stroke-width="1.5" />
            <path d="M8 2a6 6 0 0 1 0 12z" fill="currentColor" />
          </svg>
        </button>
      </header>
      <JobList selected={job} />
      <main>
        {job && <JobView key={job} id={job} />}
        {route === "server" && <ServerView info={info} history={history} />}
        <NewJob info={info} hidden={job !== undefined || route === "server"} />
      </main>
    </div>
  );
}

document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
render(<App />, document.body);
