// State that outlives the page, in the browser's IndexedDB.
import { del, get, set } from "idb-keyval";
import { useEffect, useRef, useState } from "preact/hooks";

export type Saving = "untouched" | "saving" | "saved" | "failed";

export interface Stored<T> {
  /** Unset until it has been read. */
  value: T | undefined;
  saving: Saving;
  update: (change: (value: T) => T) => void;
  /** Goes back to the initial value. */
  discard: () => Promise<void>;
}

export function useStored<T>(key: string, initial: T): Stored<T> {
  const [state, setState] = useState<{ value?: T; saving: Saving }>({ saving: "untouched" });
  const latest = useRef(initial);
  useEffect(() => {
    const loaded = (stored: T | undefined, saving: Saving): void => {
      latest.current = stored ?? initial;
      setState({ value: latest.current, saving });
    };
    get<T>(key).then(
      (stored) => loaded(stored, stored === undefined ? "untouched" : "saved"),
      () => loaded(undefined, "failed"),
    );
  }, [key]);

  const update = (change: (value: T) => T): void => {
    const value = change(latest.current);
    const ended = (saving: Saving) => (): void => {
      if (latest.current === value) setState({ value, saving });
    };
    latest.current = value;
    setState({ value, saving: "saving" });
    set(key, value).then(ended("saved"), ended("failed"));
  };
  const discard = async (): Promise<void> => {
    // Where nothing can be stored, there is nothing to remove.
    await del(key).catch(() => undefined);
    latest.current = initial;
    setState({ value: initial, saving: "untouched" });
  };
  return { ...state, value: state.value, update, discard };
}
