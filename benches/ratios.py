"""Measures Cupper against `java`, and against itself at another size or on fewer cores."""

import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import generated
import suite
from harness import DECIDED, NO_CACHE, Ran, Record, Server, Tools, Word, duration, run, table

PLAIN_SEARCH = "--disable=merging,fuzzing,static-analysis,induction"
Row = tuple[str, str, str, str]


class Unmeasured(Exception):
    pass


def ratio(name: str, measured: float, against: float, show: Callable[[float], str] = duration) -> Row:
    return name, show(measured), show(against), f"{measured / against:.2f}"


def mib(size: float) -> str:
    return f"{size:.0f} MiB"


@dataclass
class Ratios:
    tools: Tools
    runs: int
    suite: Path | None
    failures: list[str] = field(default_factory=list)

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """One measure that fails leaves the others to be taken."""
        try:
            yield
        except Unmeasured as error:
            self.failures.append(f"{name} was not measured: {error}")

    def job(
        self, *words: Word, verdict: str = "safe", server: Server | None = None, prefix: tuple[Word, ...] = ()
    ) -> Ran:
        """The valid-assert job of a program, which must get this verdict."""
        ran = self.tools.verify(*words, "--property=valid-assert", "--timeout=30", server=server, prefix=prefix)
        outcome = [(record["verdict"], record["reason"], record["detail"]) for record in ran.records()]
        if [found for found, _, _ in outcome] != [verdict]:
            raise Unmeasured(f"{words[0]}: expected {verdict}, got {outcome} {ran.errors[-300:]}")
        return ran

    def in_server(self, server: Server, *words: Word, verdict: str = "safe") -> Record:
        """The median run by the job's own time."""
        records = [self.job(*words, NO_CACHE, verdict=verdict, server=server).records()[0] for _ in range(self.runs)]
        return sorted(records, key=lambda record: record["wall_seconds"])[self.runs // 2]

    def cold(self) -> Iterator[Row]:
        """The whole process, for both properties and with an empty data folder."""
        for name, classes in self.tools.programs("SmallSafe", "SmallViolation").items():
            pairs = [
                (self.tools.verify(classes / "Main.class"), self.tools.java_start(1)[0]) for _ in range(self.runs * 3)
            ]
            if {ran.code for ran, _ in pairs} != {int(name == "SmallViolation")}:
                raise Unmeasured(f"{name}: {pairs[0][0]}")
            cupper, java = statistics.median(ran.seconds for ran, _ in pairs), statistics.median(s for _, s in pairs)
            yield ratio(f"cold verify of {name} / a start of java", cupper, java)

    def concrete(self) -> Iterator[Row]:
        """A job in a warm server, against the JVM's interpreter less its start."""
        programs = self.tools.programs("Sorting", "Maps", "Builders", "Recursion")
        start = statistics.median(self.tools.java_start(self.runs * 3, "-Xint"))
        with self.tools.server() as server:
            for name, classes in programs.items():
                with self.attempt(name):
                    command = (self.tools.jdk / "bin/java", "-Xint", "-ea", "-cp", classes, "Main")
                    java = statistics.median(run(*command).seconds for _ in range(self.runs)) - start
                    yield ratio(f"{name} / java -Xint", self.in_server(server, classes)["wall_seconds"], java)
                    alone = self.in_server(server, classes, PLAIN_SEARCH)
                    speed = alone["statistics"]["instructions"] / alone["wall_seconds"] / 1e6
                    yield ratio(f"  plain search alone, {speed:.0f}M instructions/s", alone["wall_seconds"], java)

    def fork(self) -> Iterator[Row]:
        """The time for each path, beyond that of building the heap."""
        sizes, depth = (200_000, 2_000), 15
        programs = self.tools.build({f"forks-{n}-{d}": generated.forks(n, d) for n in sizes for d in (0, depth)})
        costs = []
        with self.tools.server() as server:
            for size in sizes:
                base, forked = (self.in_server(server, programs[f"forks-{size}-{d}"], PLAIN_SEARCH) for d in (0, depth))
                if forked["statistics"]["paths"] != 2**depth:
                    raise Unmeasured(f"expected {2**depth} paths, got {forked['statistics']}")
                costs.append((forked["wall_seconds"] - base["wall_seconds"]) / 2**depth)
        yield ratio("a fork, 200,000 / 2,000 objects", costs[0], costs[1], lambda seconds: f"{seconds * 1e6:.1f} us")

    def throughput(self) -> Iterator[Row]:
        """`cupper batch` from class files, on the jobs of the suite that are decided within 0.5 s."""
        if not self.suite:
            raise Unmeasured("it needs --suite")
        jobs = suite.jobs(self.suite)
        suite.compile_all(self.tools, jobs)
        with tempfile.TemporaryDirectory() as folder:
            tasks, out = Path(folder), Path(folder) / "out.jsonl"
            for index, job in enumerate(jobs):
                goal = {"property_file": str(job.property_file)}
                definition = {"input_files": str(job.classes(self.tools)), "properties": [goal]}
                (tasks / f"{index}.yml").write_text(json.dumps(definition))

            def batch(workers: int, limit: float) -> float:
                with self.tools.server("--workers", workers, "--timeout", limit) as server:
                    return run(self.tools.cupper, "batch", tasks, "--server", server.url, "--out", out).seconds

            batch(2, 0.5)
            for record in map(json.loads, out.read_text().splitlines()):
                if record["verdict"] not in DECIDED:
                    Path(record["task"]).unlink()
            count = len(list(tasks.glob("*.yml")))
            rates = [[count / batch(workers, 10) for workers in (2, 1)] for _ in range(self.runs)]
            two, one = (statistics.median(column) for column in zip(*rates, strict=True))
        yield ratio(f"throughput on {count} jobs, 2 / 1 workers", two, one, lambda rate: f"{rate:.1f} jobs/s")

    def cores(self) -> Iterator[Row]:
        """One hard job, with every process pinned to one core and then to two."""
        cores = sorted(os.sched_getaffinity(0))
        if len(cores) < 2:
            raise Unmeasured("it needs two cores")
        for name, classes in self.tools.programs("ManyPaths", "HardQueries").items():
            with self.attempt(name):
                pins = [("taskset", "--cpu-list", ",".join(map(str, cores[:count]))) for count in (1, 2)]
                runs = [[self.job(classes, prefix=pin).seconds for pin in pins] for _ in range(self.runs)]
                one, two = (statistics.median(column) for column in zip(*runs, strict=True))
                yield ratio(f"{name}, 1 / 2 cores", one, two)

    def memory(self) -> Iterator[Row]:
        """An idle warm server with its solvers and its replay JVM. The proportional size counts a shared page once."""
        with self.tools.server() as server:
            time.sleep(3)
            sizes: dict[str, list[tuple[float, float]]] = {}
            for pid in family(server.process.pid):
                command = Path(f"/proc/{pid}/cmdline").read_text()
                if command and "CompilerHost" not in command:
                    kind = "server" if pid == server.process.pid else "replay" if "ReplayHost" in command else "Z3"
                    lines = [line.split() for line in Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()]
                    rss, pss = (next(int(line[1]) for line in lines if line[0] == key) for key in ("Rss:", "Pss:"))
                    for name in ("idle memory", f"  {kind}"):
                        sizes.setdefault(name, []).append((rss / 1024, pss / 1024))
        for name, parts in sizes.items():
            resident, proportional = (sum(column) for column in zip(*parts, strict=True))
            yield f"{name}, processes: {len(parts)}", f"{mib(resident)} RSS, {mib(proportional)} PSS", "", ""

    def scale(self) -> Iterator[Row]:
        """The whole process. The provers are off, since they would not run the program."""
        for name, generate, size in [
            ("methods", generated.methods, 2_000),
            ("concrete iterations", generated.concrete_loop, 1_000_000),
            ("symbolic iterations", generated.symbolic_loop, 1_000),
            ("classes in a jar", generated.library, 500),
        ]:
            with self.attempt(name):
                seconds, peaks = [], []
                for classes in self.tools.build(
                    {f"{generate.__name__}-{n}": generate(n) for n in (size * 10, size)}
                ).values():
                    path = classes.with_suffix(".jar") if generate is generated.library else classes
                    if not path.exists():
                        Path(shutil.make_archive(str(classes), "zip", classes)).rename(path)
                    runs = [self.job(path, "--entry=Main.main", PLAIN_SEARCH) for _ in range(self.runs)]
                    seconds.append(statistics.median(ran.seconds for ran in runs))
                    peaks.append(statistics.median(ran.peak_mib for ran in runs))
                yield ratio(f"{size * 10:,} / {size:,} {name}", seconds[0], seconds[1])
                yield ratio("  peak memory", peaks[0], peaks[1], mib)

    def branches(self) -> Iterator[Row]:
        """A job in a warm server."""
        cases = [(verdict, n) for verdict in DECIDED for n in (300, 30)]
        programs = self.tools.build({f"branches-{v}-{n}": generated.branches(n, v == "violation") for v, n in cases})
        with self.tools.server() as server:
            for verdict in DECIDED:
                many, few = (
                    self.in_server(server, programs[f"branches-{verdict}-{n}"], verdict=verdict) for n in (300, 30)
                )
                yield ratio(f"300 / 30 branches, {verdict}", many["wall_seconds"], few["wall_seconds"])


def family(pid: int) -> Iterator[int]:
    """A process and its descendants."""
    yield pid
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            is_child = f"\nPPid:\t{pid}\n" in status.read_text()
        except OSError:
            continue
        if is_child:
            yield from family(int(status.parent.name))


def main() -> int:
    names = ["cold", "concrete", "fork", "throughput", "cores", "memory", "scale", "branches"]
    parser = Tools.parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="the measures to take")
    parser.add_argument("--runs", type=int, default=3, help="how many runs a median is taken of")
    parser.add_argument("--suite", type=Path, help="the suite's java folder, for throughput")
    args = parser.parse_args()
    ratios = Ratios(Tools.of(args), args.runs, args.suite)
    rows: list[Row] = []
    for name in args.only:
        began = time.perf_counter()
        with ratios.attempt(name):
            rows.extend(getattr(ratios, name)())
        print(f"{name}: {time.perf_counter() - began:.0f} s", file=sys.stderr)
    table(("Measure", "Measured", "Against", "Ratio"), *rows)
    print(*ratios.failures, sep="\n", file=sys.stderr)
    return 1 if ratios.failures else 0


if __name__ == "__main__":
    sys.exit(main())
