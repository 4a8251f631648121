// The part of the address after `#`, which names the page and holds its filters.
import { useEffect, useState } from "preact/hooks";

export interface Route {
  path: string[];
  query: URLSearchParams;
}

function current(): Route {
  const [path = "", query = ""] = location.hash.slice(1).split(/\?(.*)/s);
  return { path: path.split("/").filter(Boolean), query: new URLSearchParams(query) };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const changed = (): void => setRoute(current());
    addEventListener("hashchange", changed);
    changed();
    return () => removeEventListener("hashchange", changed);
  }, []);
  return route;
}

/** Leaves out the empty parameters. */
export function href(path: string, parameters: Record<string, string> = {}): string {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== "")).toString();
  return `#/${path}${query && `?${query}`}`;
}

export function go(path: string): void {
  location.hash = href(path);
}

/** Changes a filter of this page, without a new entry in the browser's history. */
export function setParameter(name: string, value: string): void {
  const { path, query } = current();
  history.replaceState(null, "", href(path.join("/"), { ...Object.fromEntries(query), [name]: value }));
  dispatchEvent(new HashChangeEvent("hashchange"));
}
