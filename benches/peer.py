"""Runs Cupper and then JBMC on the same jobs of the suite, from the same Java 8 class files."""

import statistics
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import suite
from harness import DECIDED, Server, Tools, add_sampling, duration, progress, run, sample, table
from jbmc import Jbmc
from plot import solved_against_time
from suite import Job


@dataclass
class Answer:
    verdict: str
    seconds: float
    """From the start of the first process to the end of the last."""
    server_seconds: float = 0
    """The job's own running time, replay included."""
    confirmed: bool = False
    """Whether a JVM replayed the violation."""


def ask_cupper(tools: Tools, server: Server, job: Job, limit: float) -> Answer:
    ran = tools.verify(job.classes(tools), "--property", job.property_file, "--timeout", limit, server=server)
    if not ran.output:
        print(f"{job}: {ran.errors.strip()}", file=sys.stderr)
        return Answer("error", ran.seconds)
    record = ran.records()[0]
    return Answer(record["verdict"], ran.seconds, record["wall_seconds"], record["confirmation"] == "jvm")


def ask_all(name: str, ask: Callable[[Job], Answer], jobs: list[Job], at_once: int) -> dict[Job, Answer]:
    answers = {}
    with ThreadPoolExecutor(at_once) as pool:
        for job, answer in zip(jobs, pool.map(ask, jobs), strict=True):
            answers[job] = answer
            progress(len(answers), len(jobs), name)
    return answers


def relabelled(job: Job, answer: Answer) -> Job:
    """A violation that the JVM confirms overrules a label of safe, for both tools."""
    if not answer.confirmed or job.expected == "violation":
        return job
    print(f"disputed: {job}")
    return replace(job, expected="violation")


def score(name: str, answers: dict[Job, Answer], limit: float) -> list[object]:
    points = [job.points(answer.verdict) for job, answer in answers.items() if answer.seconds <= limit]
    right, wrong = [each for each in points if each > 0], [each for each in points if each < 0]
    return [f"{name}, {limit:g} s", len(right), len(wrong), sum(right), sum(points)]


def report(tools: dict[str, dict[Job, Answer]], limit: float, java_start: float) -> None:
    cupper, jbmc = tools["Cupper"], tools["JBMC"]
    most = sum(job.points(job.expected) for job in cupper)
    head = [f"{len(cupper)} jobs", "Right", "Wrong", f"Points for right, of {most}", "Points"]
    table(head, *(score(name, answers, within) for name, answers in tools.items() for within in (limit, 1)))

    both = [job for job in cupper if cupper[job].verdict in DECIDED and jbmc[job].verdict in DECIDED]
    if both:
        times = {
            "JBMC": [jbmc[job].seconds for job in both],
            "Cupper, the client's process": [cupper[job].seconds for job in both],
            "Cupper, in the server": [cupper[job].server_seconds for job in both],
        }
        rows = []
        for name, seconds in times.items():
            total, median = sum(seconds), statistics.median(seconds)
            faster = sum(times["JBMC"]) / total
            rows.append([name, duration(total), f"{faster:.1f}", duration(median), f"{median / java_start:.2f}"])
        starts = f"Median / a start of java ({duration(java_start)})"
        table([f"{len(both)} jobs that both decide", "Sum", "JBMC's sum / this", "Median", starts], *rows)
    for job, answer in cupper.items():
        if job.points(answer.verdict) < 0 or answer.verdict == "error":
            print(f"Cupper: {job}: {answer.verdict}, labelled {job.expected}")


def main() -> None:
    parser = Tools.parser(__doc__)
    parser.add_argument("--suite", type=Path, required=True, help="the suite's java folder")
    parser.add_argument("--disputed", type=Path, help="as for `cupper batch`; these jobs count as violations")
    parser.add_argument("--jbmc", type=Path, required=True, help="with core-models.jar and cprover-api.jar beside it")
    parser.add_argument("--jdk8", type=Path, required=True, help="the JDK for JBMC's concrete run")
    parser.add_argument("--timeout", type=float, default=10, help="seconds for each job")
    parser.add_argument("--jobs", type=int, default=2, help="how many jobs run at once")
    parser.add_argument("--plot", type=Path, help="where to write the SVG [default: peer.svg in the work folder]")
    add_sampling(parser, "jobs")
    args = parser.parse_args()
    tools = Tools.of(args)
    jobs = sample(suite.jobs(args.suite, args.disputed), args)
    models = [args.jbmc.with_name(name).resolve(strict=True) for name in ("core-models.jar", "cprover-api.jar")]
    jbmc = Jbmc(args.jbmc.resolve(), ":".join(map(str, models)), args.jdk8 / "bin/java", tools.verifier())
    versions = [run(binary, "--version").output.strip() for binary in (tools.cupper, jbmc.binary)]
    suite.compile_all(tools, jobs)

    java_start = statistics.median(tools.java_start(21))
    with tools.server("--workers", args.jobs) as server:
        ours = ask_all("Cupper", lambda job: ask_cupper(tools, server, job, args.timeout), jobs, args.jobs)
    answers = {"Cupper": {relabelled(job, answer): answer for job, answer in ours.items()}}
    jobs = list(answers["Cupper"])
    answers["JBMC"] = ask_all(
        "JBMC", lambda job: Answer(*jbmc.verify(job, job.classes(tools), args.timeout)), jobs, args.jobs
    )

    with open(tools.work / "peer.tsv", "w") as file:
        print("task", "property", "expected", "tool", "verdict", "seconds", sep="\t", file=file)
        for name, each in answers.items():
            for job, answer in each.items():
                cells = (job.task, job.property_file.stem, job.expected, name, answer.verdict, f"{answer.seconds:.4f}")
                print(*cells, sep="\t", file=file)
    right = {
        name: [each[job].seconds for job in jobs if each[job].verdict == job.expected] for name, each in answers.items()
    }
    plot = args.plot or tools.work / "peer.svg"
    plot.write_text(solved_against_time(right, len(jobs), args.timeout))
    print(f"{versions[0]} and JBMC {versions[1]}; wrote {file.name} and {plot}\n")
    report(answers, args.timeout, java_start)


if __name__ == "__main__":
    main()
