// Hooks that load from the server, and go on after it has been away.
import { Code } from "@connectrpc/connect";
import { useEffect, useMemo, useState } from "preact/hooks";
import { hasCode } from "./client";

const RETRY_MILLISECONDS = 1000;
const POLL_MILLISECONDS = 1000;
/** A poll waits this many times as long as it took, so that a large run keeps neither side busy. */
const REST_FACTOR = 4;
const LONGEST_REST_MILLISECONDS = 5000;

/** Failures that the same request would meet again. */
const FINAL = [Code.NotFound, Code.InvalidArgument, Code.OutOfRange];

export interface Loaded<T> {
  value?: T;
  /** Why the last attempt failed. `value` is then from an earlier one. */
  error?: unknown;
}

export function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) =>
    setTimeout(() => (signal.aborted ? reject(signal.reason) : resolve()), milliseconds),
  );
}

/**
 * Runs `task` until it returns, again after each failure that may pass, and not while the tab is hidden: a browser
 * allows all its tabs six HTTP/1 connections to a server. Returns a function that stops it.
 */
function persist(task: (signal: AbortSignal) => Promise<void>, failed: (error: unknown) => void): () => void {
  let attempt = new AbortController();
  let retry = 0;
  function pause(): void {
    attempt.abort();
    clearTimeout(retry);
  }
  function stop(): void {
    pause();
    document.removeEventListener("visibilitychange", start);
  }
  function start(): void {
    pause();
    if (document.hidden) return;
    attempt = new AbortController();
    const { signal } = attempt;
    task(signal).then(
      () => signal.aborted || stop(),
      (error: unknown) => {
        if (signal.aborted) return;
        failed(error);
        if (!hasCode(error, ...FINAL)) retry = setTimeout(start, RETRY_MILLISECONDS);
      },
    );
  }
  document.addEventListener("visibilitychange", start);
  start();
  return stop;
}

/** The last value that `produce` has published for these inputs. A value for other inputs is never returned. */
export function useStream<T>(
  produce: (publish: (value: T) => void, signal: AbortSignal) => Promise<void>,
  inputs: unknown[],
): Loaded<T> {
  const request = useMemo(() => Symbol(), inputs);
  const [state, setState] = useState<Loaded<T> & { request?: symbol }>({});
  useEffect(
    () =>
      persist(
        (signal) => produce((value) => signal.aborted || setState({ request, value }), signal),
        (error) => setState((last) => ({ request, error, value: last.request === request ? last.value : undefined })),
      ),
    [request],
  );
  return state.request === request ? state : {};
}

export function useLoad<T>(load: (signal: AbortSignal) => Promise<T>, inputs: unknown[]): Loaded<T> {
  return useStream(async (publish, signal) => publish(await load(signal)), inputs);
}

/** Loads again and again, until a value `isFinal`. */
export function usePoll<T>(
  load: (signal: AbortSignal) => Promise<T>,
  inputs: unknown[],
  isFinal: (value: T) => boolean = () => false,
): Loaded<T> {
  return useStream(async (publish, signal) => {
    for (;;) {
      const began = performance.now();
      const value = await load(signal);
      publish(value);
      if (isFinal(value)) return;
      await sleep(
        Math.min(Math.max(POLL_MILLISECONDS, REST_FACTOR * (performance.now() - began)), LONGEST_REST_MILLISECONDS),
        signal,
      );
    }
  }, inputs);
}
