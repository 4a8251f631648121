"""Has wit4java validate Cupper's witness for each valid-assert violation of the suite."""

import os
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import suite
from harness import Server, Tools, Word, add_sampling, progress, run, sample, share, table
from suite import Job

CONFIRMED = "Witness Correct"
NO_WITNESS = "no violation found"
VALIDATOR_SECONDS = 60


def validate(tools: Tools, server: Server, job: Job, validator: list[Path], limit: float) -> str:
    witness = tools.work / "witnesses" / Path(job.task).with_suffix(".graphml")
    witness.unlink(missing_ok=True)
    tools.verify(job.definition, "--property=valid-assert", "--timeout", limit, "--witness", witness, server=server)
    if not witness.exists():
        return NO_WITNESS
    *packages, program = sorted(job.inputs, key=lambda folder: (folder / "Main.java").exists())
    command: list[Word] = [*validator, program, "--packages", *packages, "--witness", witness]
    ran = run("timeout", VALIDATOR_SECONDS, *command, codes=None)
    _, found, outcome = ran.output.rpartition("wit4java: ")
    return " ".join(outcome.split())[:160] if found else f"the validator exited with {ran.code} {ran.errors[-160:]}"


def main() -> None:
    parser = Tools.parser(__doc__)
    parser.add_argument("--suite", type=Path, required=True, help="the suite's java folder")
    parser.add_argument("--disputed", type=Path, help="as for `cupper batch`; these jobs count as violations")
    parser.add_argument("--wit4java", type=Path, required=True, help="its checkout")
    parser.add_argument("--python", type=Path, default=sys.executable, help="a Python with wit4java's requirements")
    parser.add_argument("--timeout", type=float, default=10, help="Cupper's seconds for each job")
    parser.add_argument("--jobs", type=int, default=2, help="how many jobs run at once")
    add_sampling(parser, "jobs")
    args = parser.parse_args()
    tools = Tools.of(args)
    jobs = suite.jobs(args.suite, args.disputed)
    jobs = sample(
        [job for job in jobs if (job.property_file.stem, job.expected) == ("valid-assert", "violation")], args
    )
    validator = [args.python, args.wit4java / "bin/wit4java"]
    run(*validator, "--version")
    os.environ["PATH"] = f"{tools.jdk / 'bin'}:{os.environ['PATH']}"

    outcomes = {}
    with tools.server("--workers", args.jobs) as server, ThreadPoolExecutor(args.jobs) as pool:
        validated = pool.map(lambda job: validate(tools, server, job, validator, args.timeout), jobs)
        for job, outcome in zip(jobs, validated, strict=True):
            outcomes[job.task] = outcome
            progress(len(outcomes), len(jobs), "witnesses")
    counts = Counter(outcomes.values())
    table(
        ("Measure", "Jobs"),
        ("Violations found", share(len(jobs) - counts[NO_WITNESS], len(jobs))),
        ("Witnesses confirmed", share(counts[CONFIRMED], len(jobs) - counts[NO_WITNESS])),
    )
    for task, outcome in sorted(outcomes.items()):
        if outcome != CONFIRMED:
            print(f"{task}: {outcome}")


if __name__ == "__main__":
    main()
