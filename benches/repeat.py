"""Whether jobs with an effort repeat: on one core and two, with one worker and two, under load, cold and warm."""

import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import suite
from harness import Record, Tools, Word, run, table

ANSWER = ("verdict", "reason", "findings", "proof", "assumptions")


@dataclass
class Setting:
    name: str
    cores: str
    workers: int
    loaded: bool = False
    warm: bool = False
    """Whether it keeps the cache of the setting before."""


SETTINGS = (
    Setting("two cores, two workers", "0,1", 2),
    Setting("the same, warm cache", "0,1", 2, warm=True),
    Setting("one core, one worker", "0", 1),
    Setting("two cores, one worker, under load", "0,1", 1, loaded=True),
)


@contextmanager
def load(processes: int) -> Iterator[None]:
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(processes)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def outcomes(tools: Tools, setting: Setting, commands: Sequence[Sequence[Word]], data: Path) -> dict[str, Record]:
    records: list[Record] = []
    with load(2 if setting.loaded else 0), tempfile.TemporaryDirectory() as scratch:
        for command in commands:
            out = Path(scratch, "out.jsonl")
            output = ["--out", out] if command[0] == "batch" else ["--format=json"]
            flags: list[Word] = ["--workers", setting.workers, "--data-dir", data, *output]
            ran = run("taskset", "-c", setting.cores, tools.cupper, *command, *flags, codes=None)
            records += map(json.loads, out.read_text().splitlines()) if command[0] == "batch" else ran.records()
    return {f"{record['task'] or record['entry']} {record['property']}": record for record in records}


def main() -> None:
    parser = Tools.parser(__doc__)
    parser.add_argument("suite", type=Path, help="the folder of the suite's Java families")
    parser.add_argument("--tasks", type=int, default=100, help="how many of its tasks, drawn evenly from the families")
    parser.add_argument("--methods", nargs=2, action="append", default=[], metavar=("JAR", "PATTERN"))
    parser.add_argument("--effort", default="0.5")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    tools, rng = Tools.of(args), random.Random(args.seed)

    definitions = sorted({(job.task.split("/")[0], job.definition) for job in suite.jobs(args.suite)})
    families = [[path for name, path in definitions if name == family] for family in suite.FAMILIES]
    tasks = [path for family in families for path in rng.sample(family, min(len(family), args.tasks // len(families)))]
    effort = ["--effort", args.effort]
    commands: list[list[Word]] = [["batch", *tasks, *effort]]
    for jar, pattern in args.methods:
        commands.append(["verify", jar, "--entry", pattern, "--property=no-runtime-exception", *effort])

    rows: list[Sequence[object]] = [("Setting", "Jobs", "Ended by effort", "Other answer", "Other work", "Seconds")]
    first: dict[str, Record] = {}
    with tempfile.TemporaryDirectory(dir=tools.work) as scratch:
        data = Path(scratch)
        for index, setting in enumerate(SETTINGS):
            data = data if setting.warm else Path(scratch, str(index))
            records = outcomes(tools, setting, commands, data)
            first = first or records
            work = {job: record["statistics"]["effort"] for job, record in records.items()}
            differing = [job for job in first if any(first[job][key] != records[job][key] for key in ANSWER)]
            drifting = [job for job in first if first[job]["statistics"]["effort"] != work[job]]
            for job in {*differing, *drifting}:
                print(f"{setting.name}: {job} differs in {'answer' if job in differing else 'work'}", file=sys.stderr)
            spent = sum(effort >= float(args.effort) for effort in work.values())
            seconds = round(sum(record["wall_seconds"] for record in records.values()))
            rows.append((setting.name, len(records), spent, len(differing), len(drifting), seconds))
    table(*rows)


if __name__ == "__main__":
    main()
