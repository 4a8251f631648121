// What a button asks of the server, and how that went.
import { useEffect, useState } from "preact/hooks";
import { isUnanswered } from "./client";
import { useServer } from "./server";

export interface Action {
  perform: (work: () => Promise<unknown>) => void;
  /** While it is under way, or the server does not answer. */
  isDisabled: boolean;
  error?: unknown;
  dismiss: () => void;
}

export function useAction(): Action {
  const { isLive } = useServer();
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  // That the server was away is no longer true once it is back.
  useEffect(() => {
    if (isLive && isUnanswered(error)) setError(undefined);
  }, [isLive]);
  const perform = (work: () => Promise<unknown>): void => {
    setError(undefined);
    setBusy(true);
    work()
      .catch(setError)
      .finally(() => setBusy(false));
  };
  return { perform, isDisabled: isBusy || !isLive, error, dismiss: () => setError(undefined) };
}
