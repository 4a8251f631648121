// The search box of a page, whose text is the parameter `q` of the address.
import type { JSX } from "preact";
import { setParameter } from "../route";

export function Search({ query }: { query: URLSearchParams }): JSX.Element {
  return (
    <input
      type="search"
      class="search"
      aria-label="Search"
      placeholder="Search methods, exceptions and properties"
      spellcheck={false}
      value={query.get("q") ?? ""}
      onInput={(event) => setParameter("q", event.currentTarget.value)}
    />
  );
}
