"""The jobs of SV-Benchmarks' Java suite, their class files and their scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from harness import Tools

FAMILIES = (
    "algorithms",
    "argv-tasks",
    "float-nonlinear-calculation",
    "java-ranger-regression",
    "jayhorn-recursive",
    "jbmc-regression",
    "jdart-regression",
    "jpf-regression",
    "MinePump",
)
PROPERTIES = ("valid-assert", "no-runtime-exception")


@dataclass(frozen=True)
class Job:
    task: str
    """The definition's path within the suite."""
    definition: Path
    inputs: tuple[Path, ...]
    property_file: Path
    expected: str

    def __str__(self) -> str:
        return f"{self.task} {self.property_file.stem}"

    def sources(self) -> list[Path]:
        """Without the suite's `Verifier`."""
        files = [file for path in self.inputs for file in (path.rglob("*.java") if path.is_dir() else [path])]
        return sorted(file for file in files if file.parent.name != "sv_benchmarks")

    def classes(self, tools: Tools) -> Path:
        return tools.work / "suite" / self.task.removesuffix(".yml")

    def points(self, verdict: str) -> int:
        if verdict == self.expected:
            return 2 if verdict == "safe" else 1
        return {"safe": -32, "violation": -16}.get(verdict, 0)


def jobs(suite: Path, disputed: Path | None = None) -> list[Job]:
    """`disputed` is the file of `cupper batch --disputed`; its jobs count as violations."""
    failing = {tuple(line.split()[:2]) for line in disputed.read_text().splitlines()} if disputed else set()
    found = []
    suite = suite.resolve()
    for path in sorted(path for family in FAMILIES for path in (suite / family).rglob("*.yml")):
        task, definition = str(path.relative_to(suite)), yaml.safe_load(path.read_text())
        inputs = tuple((path.parent / name).resolve() for name in definition["input_files"])
        for label in definition["properties"]:
            file = (path.parent / label["property_file"]).resolve()
            if file.stem in PROPERTIES and "expected_verdict" in label:
                holds = label["expected_verdict"] and (task, file.stem) not in failing
                found.append(Job(task, path, inputs, file, "safe" if holds else "violation"))
    return found


def compile_all(tools: Tools, chosen: Sequence[Job]) -> None:
    """Leaves Java 8 class files in each job's `classes`."""
    tools.compile(
        {job.classes(tools): job.sources() for job in chosen}.items(), "--release", 8, "-cp", tools.verifier()
    )
