// Whether the server answers, and what it says of itself.
import { createContext } from "preact";
import { useContext, useRef } from "preact/hooks";
import type { ServerInfo, Stats } from "../gen/cupper/v1/cupper_pb";
import { client } from "./client";
import { sleep, useStream } from "./load";

export const SAMPLE_SECONDS = 1;
export const SAMPLES = 120;
/** A server that is paused, or cut off, fails no call by itself. */
const PATIENCE_MILLISECONDS = 3000;

export interface Heartbeat {
  info: ServerInfo;
  /** Oldest first. */
  history: Stats[];
  time: Date;
}

/** The server's last answer, and the failure that has come after it. */
export function useHeartbeat(): { last?: Heartbeat; failure?: unknown } {
  const history = useRef<Stats[]>([]);
  const { value, error } = useStream<Heartbeat>(async (publish, signal) => {
    const options = { signal, timeoutMs: PATIENCE_MILLISECONDS };
    let info = await client.getServerInfo({}, options);
    for (;;) {
      const stats = await client.getStats({}, options);
      // A cluster's warnings come and go with its workers and its broker.
      if (info.warnings.length > 0 || info.workers !== stats.workers) info = await client.getServerInfo({}, options);
      const hasRestarted = (history.current.at(-1)?.uptimeSeconds ?? 0) > stats.uptimeSeconds;
      history.current = [...(hasRestarted ? [] : history.current.slice(-SAMPLES)), stats];
      publish({ info, history: history.current, time: new Date() });
      await sleep(SAMPLE_SECONDS * 1000, signal);
    }
  }, []);
  return { last: value, failure: error };
}

export interface Server {
  info?: ServerInfo;
  isLive: boolean;
}

export const ServerContext = createContext<Server>({ isLive: false });

export const useServer = (): Server => useContext(ServerContext);
