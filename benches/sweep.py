"""Checks every public static method of some jars for runtime exceptions, and runs the test of each violation.

Results are kept for each binary and time limit, so a second run goes on where the first stopped.
"""

import hashlib
import json
import re
import tempfile
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import junit
from harness import DECIDED, Record, Server, Tools, Word, add_sampling, progress, run, sample, share, table

SIMPLE_PARAMETERS = re.compile(r"\((\[*([BCDFIJSZ]|Ljava/lang/String;))*\)")
REASONS_SHOWN = 15
# Beyond its time limit, after which a client that has no answer counts as a crash.
GRACE_SECONDS = 30
WARM_UPS = 3
ONLY_COMPILE = ("--property=valid-assert", "--disable=exploration,class-invariants")


@dataclass(frozen=True)
class Method:
    jar: Path
    entry: str
    """With its descriptor."""

    def __str__(self) -> str:
        return self.entry

    def is_simple(self) -> bool:
        return SIMPLE_PARAMETERS.search(self.entry) is not None


def public_methods(tools: Tools, jar: Path, modifiers: str) -> list[Method]:
    """Those with code, of public classes, whose declaration goes on after `public` as the pattern `modifiers` does."""
    with zipfile.ZipFile(jar) as archive:
        classes = [name.removesuffix(".class") for name in archive.namelist() if re.fullmatch(r"[^-]*\.class", name)]
    listing = run(tools.jdk / "bin/javap", "-public", "-s", "-cp", jar, *classes).output
    methods = []
    for owner, body in re.findall(r"^public [a-z ]*?(?:class|interface) ([\w.$]+)(.*?)^}", listing, re.M | re.S):
        for name, descriptor in re.findall(rf"^  public {modifiers}.* ([\w$]+)\(.*\n +descriptor: (.*)", body, re.M):
            methods.append(Method(jar, f"{owner}.{name}{descriptor}"))
    return methods


@dataclass
class Sweep:
    tools: Tools
    limit: float
    flags: list[str]

    @cached_property
    def results(self) -> Path:
        settings = f"{self.tools.jdk} {self.limit} {self.flags}"
        folder = self.tools.work / "sweep" / digest(self.tools.cupper.read_bytes() + settings.encode())
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def file(self, method: Method) -> Path:
        return self.results / f"{digest(f'{method.jar} {method}'.encode())}.json"

    def verify(self, server: Server, method: Method, limit: float, *flags: Word) -> Record:
        words = [method.jar, "--entry", method.entry, "--property=no-runtime-exception", "--timeout", limit]
        words += self.flags
        ran = self.tools.verify(*map(str, words), *flags, server=server, prefix=("timeout", limit + GRACE_SECONDS))
        crash = {"verdict": "crash", "reason": f"exit code {ran.code}", "detail": ran.errors, "findings": []}
        return ran.records()[0] if ran.output else crash

    def check(self, server: Server, method: Method) -> None:
        if server.process.poll() is not None:
            return
        record = self.verify(server, method, self.limit) | {"tests": ""}
        # Asking for tests takes time from the search, so only a violation is run again with that flag, and for longer.
        if record["verdict"] == "violation":
            with tempfile.TemporaryDirectory() as folder:
                again = self.verify(server, method, 4 * self.limit, "--emit-tests", folder)
                again["tests"] = "".join(file.read_text() for file in Path(folder).rglob("*CupperTest.java"))
            record = again if again["verdict"] == "violation" else record
        self.file(method).write_text(json.dumps(record))

    def run(self, methods: list[Method], at_once: int) -> dict[Method, Record]:
        """A server that dies is replaced."""
        while left := [method for method in methods if not self.file(method).exists()]:
            with self.tools.server("--workers", at_once) as server, ThreadPoolExecutor(at_once) as pool:
                # A server that has been up for a while has a warm javac.
                for method in left[:WARM_UPS]:
                    self.tools.verify(method.jar, "--entry", method.entry, "--timeout=5", *ONLY_COMPILE, server=server)
                for done, _ in enumerate(pool.map(partial(self.check, server), left), 1):
                    progress(done, len(left), "methods")
        return {method: json.loads(self.file(method).read_text()) for method in methods}


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def report_verdicts(records: dict[Method, Record]) -> None:
    verdicts = (*DECIDED, "unknown", "error", "crash")
    groups = {jar.name: [method for method in records if method.jar == jar] for jar in sorted({m.jar for m in records})}
    groups |= {"all": list(records), "all of primitives, strings and arrays": [m for m in records if m.is_simple()]}
    rows = []
    for name, methods in groups.items():
        counts = Counter(records[method]["verdict"] for method in methods)
        decided = share(sum(counts[verdict] for verdict in DECIDED), len(methods))
        rows.append([name, *(counts[verdict] for verdict in verdicts), decided])
    table(["Methods", *verdicts, "Decided"], *rows)

    # Most details of these reasons name a size, a count or a parameter.
    causes = {
        method: record["reason"]
        + ("" if record["reason"] in ("timeout", "bounded", "solver") else f": {record['detail']:.110}")
        for method, record in records.items()
        if record["verdict"] == "unknown"
    }
    simple = Counter(cause for method, cause in causes.items() if method.is_simple())
    commonest = Counter(causes.values()).most_common(REASONS_SHOWN)
    table(["Unknown", "Methods", "Of primitives, strings and arrays"], *([c, n, simple[c]] for c, n in commonest))
    for method, record in records.items():
        if record["verdict"] in ("error", "crash"):
            print(f"{method}: {record['verdict']}, {record['reason']}: {record['detail']:.300}")


def report_tests(tools: Tools, records: dict[Method, Record], classpath: str) -> None:
    violations = {str(method): record for method, record in records.items() if record["verdict"] == "violation"}
    sources = {name: record["tests"] for name, record in violations.items() if record["tests"]}
    tests = junit.run_tests(tools, sources, classpath)
    rows = []
    names = [name for source in sources.values() for name in re.findall(r"^    void (\w+)\(", source, re.M)]
    for title, of_finding in (("Tests of a finding", True), ("Other tests", False)):
        chosen = [test for each in tests.values() for test in each if ("FailsWith" in test.name) == of_finding]
        written = sum(("FailsWith" in name) == of_finding for name in names)
        rows.append((f"{title} that pass", share(sum(test.failure is None for test in chosen), written)))
    findings = sum(len(record["findings"]) for record in violations.values())
    table(("JUnit", "Count"), ("Findings", findings), *rows)
    for name, record in violations.items():
        if missing := len(record["findings"]) - record["tests"].count('@Tag("finding")'):
            print(f"{name}: no test for {missing} of its findings")
        for test in tests.get(name, []):
            if test.failure is not None:
                print(f"{name}: {test.name} failed: {test.failure:.200}")


def main() -> None:
    parser = Tools.parser(__doc__)
    parser.add_argument("jars", nargs="+", type=Path, metavar="JAR")
    parser.add_argument("--timeout", type=float, default=5, help="seconds for each method")
    parser.add_argument("--jobs", type=int, default=2, help="how many methods are checked at once")
    parser.add_argument("--simple", action="store_true", help="only methods of primitives, strings and arrays of them")
    parser.add_argument("--junit", default=junit.DEBIAN_CLASSPATH, help="JUnit 5's class path [default: Debian's]")
    add_sampling(parser, "methods")
    args = parser.parse_args()
    tools = Tools.of(args)
    methods = [method for jar in args.jars for method in public_methods(tools, jar.absolute(), "static")]
    chosen = sample([method for method in methods if method.is_simple() or not args.simple], args)
    sweep = Sweep(tools, args.timeout, [])
    records = sweep.run(chosen, args.jobs)
    simple = sum(method.is_simple() for method in methods)
    print(
        f"{len(chosen)} of {len(methods)} methods, of which {simple} are simple; the results are in {sweep.results}\n"
    )
    report_verdicts(records)
    report_tests(tools, records, ":".join([args.junit, *map(str, args.jars)]))


if __name__ == "__main__":
    main()
