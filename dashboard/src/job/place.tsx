// A link to a line of the source.
import type { JSX } from "preact";
import type { Location } from "../gen/cupper/v1/cupper_pb";
import { place } from "../parts/format";

/** Brings a place in the program into view. */
export type Show = (location: Location) => void;

export function Place({ location, show }: { location: Location | undefined; show: Show }): JSX.Element | null {
  if (!location) return null;
  return (
    <button type="button" class="link" title={location.className} onClick={() => show(location)}>
      {place(location)}
    </button>
  );
}
