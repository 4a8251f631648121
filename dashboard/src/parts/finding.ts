// How a finding is named in addresses, and how its calls are written.
import type { Finding } from "../gen/cupper/v1/cupper_pb";
import { href } from "../route";

/** Tells apart the findings of one job, which reports each exception once for each place. */
export const findingKey = ({ exception, location }: Finding): string =>
  `${exception}-${location?.className}.${location?.method}-${location?.line}`;

export const findingHref = (jobId: string, finding: Finding): string =>
  href(`jobs/${jobId}`, { finding: findingKey(finding) });

/** A literal, or the package before the name of a class. */
const LITERAL_OR_PACKAGE = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|(?<![\w.$])((?:[a-z]\w*\.)+)(?=[A-Z])/g;

/** Leaves out the JDK's packages and those on the finding's stack, as imports would. */
export function withoutPackages(java: string, { stack }: Finding): string {
  const known = new Set(stack.map(({ className }) => className.slice(0, className.lastIndexOf(".") + 1)));
  return java.replace(LITERAL_OR_PACKAGE, (text: string, name: string | undefined) =>
    name && (name.startsWith("java.") || known.has(name)) ? "" : text,
  );
}

/** The Java statements that lead to the failure, in order. */
export function callsOf(finding: Finding): string[] {
  const { steps = [], call } = finding.witness ?? {};
  const statements = steps.length === 0 && call ? [`${call};`] : steps;
  return statements.map((statement) => withoutPackages(statement, finding));
}
