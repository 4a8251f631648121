"""What the benchmarks share: running Cupper and the JDK, sampling, and tables."""

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "benches/programs"
NO_CACHE = "--disable=memory-cache,disk-cache"
DECIDED = ("safe", "violation")

T = TypeVar("T")
Word = str | Path | int | float
Record = dict[str, Any]
"""One job's line of JSON."""


@dataclass
class Ran:
    code: int
    output: str
    errors: str
    seconds: float
    peak_mib: float

    def records(self) -> list[Record]:
        return [json.loads(line) for line in self.output.splitlines()]


def run(*command: Word, codes: Sequence[int] | None = (0,)) -> Ran:
    """Runs a command to its end. An exit code outside `codes` stops the benchmark."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+", errors="replace") as errors:
        began = time.perf_counter()
        process = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        ran = Ran(process.returncode, output.read(), errors.read(), seconds, usage.ru_maxrss / 1024)
    if codes is not None and ran.code not in codes:
        sys.exit(f"{' '.join(words)[:500]}\nexited with {ran.code}:\n{ran.output[-2000:]}{ran.errors[-2000:]}")
    return ran


@dataclass
class Server:
    url: str
    process: "subprocess.Popen[str]"


@dataclass
class Tools:
    cupper: Path
    jdk: Path
    work: Path
    """Keeps class files and results between runs."""

    @staticmethod
    def parser(description: str | None) -> argparse.ArgumentParser:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("--cupper", type=Path, default=ROOT / "target/release/cupper", help="the binary to measure")
        parser.add_argument("--jdk", type=Path, help="the JDK for Cupper and `java` [default: the one on the PATH]")
        parser.add_argument("--work", type=Path, default=ROOT / "target/benches", help="for class files and results")
        return parser

    @staticmethod
    def of(args: argparse.Namespace) -> "Tools":
        jdk = args.jdk or Path(shutil.which("javac") or sys.exit("no JDK: give one with --jdk")).resolve().parent.parent
        if not args.cupper.is_file():
            sys.exit(f"{args.cupper} is missing: run `make build`, or give a binary with --cupper")
        args.work.mkdir(parents=True, exist_ok=True)
        for name in [name for name in os.environ if name.startswith("CUPPER_")]:
            del os.environ[name]
        os.environ["CUPPER_JDK"] = str(jdk)
        return Tools(args.cupper.resolve(), jdk, args.work.resolve())

    def compile(self, compilations: Iterable[tuple[Path, Sequence[Path]]], *options: Word) -> None:
        """Compiles each list of sources into its folder, all in one JVM. A folder that exists is left alone."""
        lines = [[folder, *options, *sources] for folder, sources in compilations if not folder.exists()]
        if lines:
            with tempfile.NamedTemporaryFile("w") as plan:
                plan.writelines("\t".join(map(str, line)) + "\n" for line in lines)
                plan.flush()
                run(self.jdk / "bin/java", "-XX:TieredStopAtLevel=1", ROOT / "benches/CompileAll.java", plan.name)

    def verifier(self) -> Path:
        """The classes of a `Verifier` with fixed inputs."""
        folder = self.work / "verifier"
        sources = [
            ROOT / "benches/Verifier.java",
            ROOT / "java/verifier/org/sosy_lab/sv_benchmarks/ObjectFactory.java",
        ]
        self.compile([(folder, sources)], "--release", 8)
        return folder

    def build(self, sources: dict[str, str]) -> dict[str, Path]:
        """Compiles programs by name, each of one source with a class `Main`, to folders of class files."""
        folders = {}
        for name, text in sources.items():
            source = self.work / "programs" / name / "Main.java"
            if not source.exists() or source.read_text() != text:
                shutil.rmtree(source.parent, ignore_errors=True)
                source.parent.mkdir(parents=True)
                source.write_text(text)
            folders[name] = source.parent / "classes"
        self.compile([(folder, [folder.with_name("Main.java")]) for folder in folders.values()], "-cp", self.verifier())
        return folders

    def programs(self, *names: str) -> dict[str, Path]:
        return self.build({name: (PROGRAMS / f"{name}.java").read_text() for name in names})

    def java_start(self, runs: int, *flags: str) -> list[float]:
        """The seconds of each run of `java` on an empty main."""
        classes = self.programs("Empty")["Empty"]
        return [run(self.jdk / "bin/java", *flags, "-cp", classes, "Main").seconds for _ in range(runs)]

    def verify(self, *words: Word, server: Server | None = None, prefix: Sequence[Word] = ()) -> Ran:
        """`cupper verify`, on the server or else by itself with an empty cache."""
        command: list[Word] = [*prefix, self.cupper, "verify", "--format=json", *words]
        if server:
            return run(*command, "--server", server.url, codes=None)
        with tempfile.TemporaryDirectory(dir=self.work) as data:
            return run(*command, "--data-dir", data, codes=None)

    @contextmanager
    def server(self, *flags: Word) -> Iterator[Server]:
        """A server with an empty cache, which has already run the JDK, Z3 and a replay."""
        warm_ups = self.programs("SmallSafe", "SmallViolation", "WarmUp")
        with tempfile.TemporaryDirectory(dir=self.work) as data, open(self.work / "server.log", "w") as log:
            command = [self.cupper, "serve", "--listen=127.0.0.1:0", "--tree-events=0", "--drain-seconds=0"]
            words = [str(word) for word in [*command, "--data-dir", data, *flags]]
            with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=log, text=True) as process:
                try:
                    ready = process.stdout.readline().split() if process.stdout else []
                    server = Server(ready[-1] if ready else sys.exit(f"no server: see {log.name}"), process)
                    for classes in [*warm_ups.values()] * 3:
                        self.verify(classes, NO_CACHE, server=server)
                    yield server
                finally:
                    process.terminate()


def add_sampling(parser: argparse.ArgumentParser, things: str) -> None:
    parser.add_argument("--filter", default="", metavar="TEXT", help=f"only the {things} whose name holds this text")
    parser.add_argument("--sample", type=int, metavar="N", help=f"only N {things}, drawn at random")
    parser.add_argument("--seed", type=int, default=1, help="of the sample")


def sample(things: Sequence[T], args: argparse.Namespace) -> list[T]:
    """In a seeded random order, so that a smaller sample is the start of a larger one."""
    chosen = [thing for thing in things if args.filter in str(thing)]
    random.Random(args.seed).shuffle(chosen)
    return chosen[: args.sample] or sys.exit("there is nothing to run")


def progress(done: int, total: int, what: str) -> None:
    if done == total or done % 100 == 0:
        print(f"{what}: {done} of {total}", file=sys.stderr)


def table(*rows: Sequence[object]) -> None:
    """Prints a Markdown table; the first row is its head."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(len(cell) for cell in column) for column in zip(*cells, strict=True)]
    for row in [cells[0], ["-" * width for width in widths], *cells[1:]]:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)) + " |")
    print(flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def share(part: int, whole: int) -> str:
    return f"{part} of {whole}" + (f" ({part / whole:.1%})" if whole else "")
