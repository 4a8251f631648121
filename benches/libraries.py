"""Checks a random sample of the public methods of each jar, static and instance alike, for runtime exceptions.

Flags that it does not know go to `cupper verify`. Results are kept for each binary, time limit and set of flags.
"""

import re
from collections import Counter
from pathlib import Path

import junit
from harness import DECIDED, Record, Tools, add_sampling, run, sample, share, table
from sweep import REASONS_SHOWN, Method, Sweep, public_methods, report_tests

DEBIAN_JARS = [Path(f"/usr/share/java/{name}.jar") for name in ("gson", "guava", "commons-collections4")]
BLOCKING_REASONS = ("unsupported", "context-loss")


def drawable(tools: Tools, jar: Path) -> list[Method]:
    """Those of top-level classes outside `internal` packages, but for what the compiler has added."""
    methods = public_methods(tools, jar, "(?!abstract|native)")
    methods = [method for method in methods if not re.match(r"[^(]*(\$|\.internal\.)", method.entry)]
    classes = sorted({method.entry.partition("(")[0].rpartition(".")[0] for method in methods})
    added = set()
    for part in run(tools.jdk / "bin/javap", "-v", "-public", "-cp", jar, *classes).output.split("\nClassfile "):
        owner = re.findall(r"this_class: #\d+ +// (.*)", part)[0].replace("/", ".")
        members = re.findall(r" ([\w$]+)\(.*\n +descriptor: (.*)\n +flags: .*ACC_SYNTHETIC", part)
        added |= {f"{owner}.{name}{descriptor}" for name, descriptor in members}
    return [method for method in methods if method.entry not in added]


def is_blocked(record: Record) -> bool:
    return record["verdict"] in ("error", "crash") or record["reason"] in BLOCKING_REASONS


def cause(record: Record) -> str:
    """Without the names and numbers that differ from job to job, unless they say what blocks it."""
    detail = record["detail"] if is_blocked(record) else re.sub(r"\S+\.\S+|\d+", "_", record["detail"])
    return f"{record['reason']}: {detail.splitlines()[0] if detail else '':.120}"


def report(records: dict[Method, Record]) -> None:
    groups = {jar.name: [r for m, r in records.items() if m.jar == jar] for jar in sorted({m.jar for m in records})}
    rows = []
    for name, group in (groups | {"all": list(records.values())}).items():
        counts = Counter(record["verdict"] for record in group)
        decided, blocked = sum(counts[verdict] for verdict in DECIDED), sum(map(is_blocked, group))
        rows.append([name, *(counts[it] for it in DECIDED), share(decided, len(group)), share(blocked, len(group))])
    table(["Methods", *DECIDED, "Decided", "Blocked"], *rows)
    undecided = [record for record in records.values() if record["verdict"] not in DECIDED]
    for title, blocked in (("Blocked by", True), ("Otherwise undecided", False)):
        causes = Counter(cause(record) for record in undecided if is_blocked(record) == blocked)
        table([title, "Methods"], *causes.most_common(REASONS_SHOWN))


def main() -> None:
    parser = Tools.parser(__doc__)
    parser.add_argument(
        "jars", nargs="*", type=Path, metavar="JAR", help="[default: gson, Guava, commons-collections4]"
    )
    parser.add_argument("--timeout", type=float, default=2, help="seconds for each method")
    parser.add_argument("--jobs", type=int, default=2, help="how many methods are checked at once")
    parser.add_argument("--junit", default=junit.DEBIAN_CLASSPATH, help="JUnit 5's class path [default: Debian's]")
    parser.add_argument("--no-tests", action="store_true", help="do not run the tests of the findings")
    add_sampling(parser, "methods of each jar")
    parser.set_defaults(sample=120)
    args, flags = parser.parse_known_args()
    tools, jars = Tools.of(args), [jar.absolute() for jar in args.jars or DEBIAN_JARS]
    sweep = Sweep(tools, args.timeout, flags)
    records = sweep.run([method for jar in jars for method in sample(drawable(tools, jar), args)], args.jobs)
    print(f"The results are in {sweep.results}\n")
    report(records)
    if not args.no_tests:
        report_tests(tools, records, ":".join([args.junit, *map(str, jars)]))


if __name__ == "__main__":
    main()
