// How a finding is named in addresses and lists.
import type { Finding } from "../gen/cupper/v1/cupper_pb";
import { href } from "../route";

/** Tells apart the findings of one job, which reports each exception once for each place. */
export const findingKey = ({ exception, location }: Finding): string =>
  `${exception}-${location?.className}.${location?.method}-${location?.line}`;

export const findingHref = (jobId: string, finding: Finding): string =>
  href(`jobs/${jobId}`, { finding: findingKey(finding) });

/** The Java statements that lead to the failure, in order. */
export function callsOf({ witness }: Finding): string[] {
  if (witness?.steps.length) return witness.steps;
  return witness?.call ? [`${witness.call};`] : [];
}
