"""Measures the tests that `--emit-tests` writes: JaCoCo's branch coverage, and how many seeded mutants they kill.

Flags that it does not know go to `cupper verify`.
"""

import re
import shutil
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

import junit
from harness import ROOT, Tools, Word, run, share, table

JARS = Path("/usr/share/java")
LIBRARIES = ":".join(f"{JARS}/{name}.jar" for name in ("org.jacoco.core", "asm-all"))
PACKAGES = {
    "org.apache.commons.lang3.math": JARS / "commons-lang3.jar",
    "org.apache.commons.codec.net": JARS / "commons-codec.jar",
}
EXAMPLE = "com.example.billing"


@dataclass
class Subject:
    package: str
    folder: Path
    """Gets the package's own classes in `classes`, and its tests."""
    library: Path | None

    def unpack(self, tools: Tools) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        if self.library is None:
            sources = sorted((ROOT / "examples/service/src/main").rglob("*.java"))
            tools.compile([(self.folder / "classes", sources)], "-g")
            return
        with zipfile.ZipFile(self.library) as jar:
            own = [name for name in jar.namelist() if re.fullmatch(rf"{self.package}/[\w$]+\.class", name)]
            jar.extractall(self.folder / "classes", own)

    def emit(self, tools: Tools, flags: list[str]) -> list[Path]:
        """A library's callers may pass null, and its code has branches for that."""
        words: list[Word] = [self.folder / "classes", "--entry=*", "--entry=*.<init>", "--allow-own", *flags]
        words += ["--classpath", self.library, "--nullable"] if self.library else []
        ran = tools.verify(*words, "--property=no-runtime-exception", "--emit-tests", self.folder / "tests")
        (self.folder / "jobs.jsonl").write_text(ran.output)
        return sorted((self.folder / "tests").rglob("*.java"))


def measure(tools: Tools, subject: Subject, flags: list[str], mutants: int, seed: int) -> list[object]:
    subject.unpack(tools)
    began = time.perf_counter()
    files = subject.emit(tools, flags)
    seconds = time.perf_counter() - began
    classpath = ":".join(str(it) for it in (junit.DEBIAN_CLASSPATH, subject.folder / "classes", subject.library) if it)
    sources = {file.name: file.read_text() for file in files}
    tests = [test for each in junit.run_tests(tools, sources, classpath).values() for test in each]
    for test in tests:
        if test.failure is not None:
            print(f"{subject.package}: {test.name} failed: {test.failure:.200}")

    classpath = f"{classpath}:{LIBRARIES}"
    compiled, meter = subject.folder / "test-classes", subject.folder / "meter"
    tools.compile([(compiled, files), (meter, [ROOT / "benches/TestQuality.java"])], "-nowarn", "-cp", classpath)
    java: list[Word] = [tools.jdk / "bin/java", *junit.AS_A_REPLAY.split(), "-cp", f"{meter}:{classpath}"]
    report = run(*java, "TestQuality", subject.folder / "classes", compiled, mutants, seed).output
    (subject.folder / "report.tsv").write_text(report)
    rows = [line.split("\t") for line in report.splitlines()]
    covered, branches = (sum(int(row[column]) for row in rows if row[0] == "branches") for column in (2, 3))
    ends = [row[0] for row in rows if row[0] != "branches"]
    return [
        subject.package,
        share(sum(test.failure is None for test in tests), len(tests)),
        sum(source.count("assertDoesNotThrow(") for source in sources.values()),
        share(covered, branches),
        share(ends.count("killed"), len(ends)),
        f"{seconds:.0f} s",
    ]


def main() -> None:
    parser = Tools.parser(__doc__)
    parser.add_argument("--package", action="append", metavar="NAME[=JAR]", help="[default: the example and two more]")
    parser.add_argument("--effort", default="1", help="for each method")
    parser.add_argument("--mutants", type=int, default=100, help="of each package")
    parser.add_argument("--seed", type=int, default=1, help="of the mutants")
    args, flags = parser.parse_known_args()
    tools, rows = Tools.of(args), []
    for package, _, jar in (name.partition("=") for name in args.package or [EXAMPLE, *PACKAGES]):
        subject = Subject(package, tools.work / "emitted" / package, Path(jar) if jar else PACKAGES.get(package))
        rows.append(measure(tools, subject, ["--effort", args.effort, *flags], args.mutants, args.seed))
    table(["Package", "Tests that pass", "Asserting only a return", "Branches", "Mutants killed", "Time"], *rows)
    print(f"Each method's branches and each mutant are in {tools.work / 'emitted'}/*/report.tsv")


if __name__ == "__main__":
    main()
