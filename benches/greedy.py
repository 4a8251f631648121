"""Measures how far greedy jobs run past their limits, and whether their server still answers small jobs meanwhile.

A job's time is what its client waited. Its memory is how far the server's resident set rose while it ran, so the greedy
jobs run one at a time. Z3 processes and JVMs are not counted.
"""

import re
import statistics
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import greedy_programs
from harness import Ran, Record, Server, Tools, duration, progress, share, table

TIME_MARGIN = 1.0
MEMORY_FACTOR = 1.5


@dataclass
class Job:
    seed: int
    record: Record
    seconds: float
    mib: float

    def ending(self) -> str:
        return str(self.record["reason"] or self.record["verdict"])


def resident_mib(server: Server, key: str = "VmRSS") -> float:
    found = re.search(rf"{key}:\s*(\d+) kB", Path(f"/proc/{server.process.pid}/status").read_text())
    return int(found[1]) / 1024 if found else sys.exit("the server has died")


def wait_until_idle(server: Server) -> None:
    """A job's memory is freed after its verdict is sent."""

    def is_running(thread: Path) -> bool:
        with suppress(OSError):
            return ") R " in (thread / "stat").read_text()
        return False

    while any(map(is_running, Path(f"/proc/{server.process.pid}/task").iterdir())):
        time.sleep(0.005)


def build(tools: Tools, seeds: Sequence[int]) -> dict[int, Path]:
    folders = tools.build({f"Greedy{seed}": greedy_programs.program(seed) for seed in seeds})
    return dict(zip(seeds, folders.values(), strict=True))


def run_job(tools: Tools, server: Server, seed: int, classes: Path, seconds: float, mib: int) -> Job:
    wait_until_idle(server)
    # This resets the kernel's record of the peak.
    Path(f"/proc/{server.process.pid}/clear_refs").write_text("5")
    before = resident_mib(server)
    ran = tools.verify(classes, "--property=valid-assert", f"--timeout={seconds}", f"--memory={mib}M", server=server)
    record = ran.records()[0] if ran.output else sys.exit(f"seed {seed} got no verdict: {ran.errors}")
    return Job(seed, record, ran.seconds, resident_mib(server, "VmHWM") - before)


@contextmanager
def small_jobs(tools: Tools, server: Server) -> Iterator[list[Ran]]:
    """Submits one a second, on a connection of its own."""
    classes, done = tools.programs("SmallSafe")["SmallSafe"], threading.Event()
    answers: list[Ran] = []

    def submit() -> None:
        while not done.wait(1 if answers else 0):
            answers.append(tools.verify(classes, "--property=valid-assert", server=server))

    thread = threading.Thread(target=submit)
    thread.start()
    try:
        yield answers
    finally:
        done.set()
        thread.join()


def report(jobs: Sequence[Job], seconds: float, mib: int) -> None:
    def row(name: str, jobs: Sequence[Job]) -> list[object]:
        in_time = sum(job.seconds <= seconds + TIME_MARGIN for job in jobs)
        in_memory = sum(job.mib <= mib * MEMORY_FACTOR for job in jobs)
        longest, largest = max(job.seconds for job in jobs), max(job.mib for job in jobs)
        return [name, len(jobs), in_time, duration(longest), in_memory, f"{largest:.0f} MiB"]

    kinds = {kind: [job for job in jobs if greedy_programs.kind_of(job.seed) == kind] for kind in greedy_programs.KINDS}
    head = ["Kind", "Jobs", f"Within {seconds + TIME_MARGIN} s", "Longest", f"Within {mib * MEMORY_FACTOR:.0f} MiB"]
    table([*head, "Largest"], *(row(kind, own) for kind, own in kinds.items() if own), row("all", jobs))
    print("Endings:", ", ".join(f"{count} {how}" for how, count in Counter(map(Job.ending, jobs)).most_common()))


def main() -> None:
    parser = Tools.parser(__doc__)
    parser.add_argument("--jobs", type=int, default=1000, help="how many greedy jobs, from seed 0 on")
    parser.add_argument("--seeds", type=int, nargs="+", help="only the jobs with these seeds")
    parser.add_argument("--timeout", type=float, default=0.3, help="seconds for each")
    parser.add_argument("--memory", type=int, default=64, help="MiB for each")
    args = parser.parse_args()
    tools, jobs = Tools.of(args), []
    programs = build(tools, args.seeds or range(args.jobs))
    with tools.server("--workers=1") as server:
        idle = resident_mib(server)
        with small_jobs(tools, server) as small:
            for seed, classes in programs.items():
                jobs.append(job := run_job(tools, server, seed, classes, args.timeout, args.memory))
                if job.seconds > args.timeout + TIME_MARGIN or job.mib > args.memory * MEMORY_FACTOR:
                    print(f"seed {seed}: {duration(job.seconds)}, {job.mib:.0f} MiB, {job.ending()}", file=sys.stderr)
                progress(len(jobs), len(programs), "greedy jobs")
        report(jobs, args.timeout, args.memory)
        waits = [ran.seconds for ran in small]
        print(f"Small jobs proved meanwhile: {share(sum(ran.code == 0 for ran in small), len(small))},", end=" ")
        print(f"in a median of {duration(statistics.median(waits))} and at most {duration(max(waits))}")
        time.sleep(2)
        print(f"The idle server held {idle:.0f} MiB before, and {resident_mib(server):.0f} MiB after")


if __name__ == "__main__":
    main()
