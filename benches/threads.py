"""Looks for the known bug of each concurrent program, beside Java PathFinder, and counts how many the JVM confirms.

Each class with a `main` in CLASSES is one program, with a failing assertion or an uncaught exception on some schedule.
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from subprocess import DEVNULL, PIPE

from harness import Record, Tools, run

PROPERTIES = ("valid-assert", "no-runtime-exception")


def programs(classes: Path) -> list[str]:
    files = [file for file in sorted(classes.rglob("*.class")) if b"([Ljava/lang/String;)V" in file.read_bytes()]
    return [".".join(file.relative_to(classes).with_suffix("").parts) for file in files]


def check(tools: Tools, classes: Path, program: str, timeout: float) -> tuple[Record | None, float]:
    """The first violation, and the time from the start of the command until it is printed."""
    command = [tools.cupper, "verify", classes, "--entry", f"{program}.main", "--timeout", timeout, "--format", "json"]
    began = time.perf_counter()
    jobs = [
        subprocess.Popen([*map(str, command), "--property", name], stdout=PIPE, stderr=DEVNULL) for name in PROPERTIES
    ]
    found = None
    while jobs and not found:
        time.sleep(0.002)
        for job in [job for job in jobs if job.poll() is not None]:
            jobs.remove(job)
            found = found or (json.loads(job.communicate()[0]) if job.returncode == 1 else None)
    seconds = time.perf_counter() - began
    for job in jobs:
        job.kill()
        job.communicate()
    return found, seconds


def peer(command: list[str], classes: Path, program: str, timeout: float) -> float | None:
    """The time that PathFinder takes to find a fault of the program, and not of its own models."""
    ran = run("timeout", timeout, *command, f"+classpath={classes}", program, codes=None)
    error = ran.output.partition("error 1")[2][:400]
    is_own = any(name in error for name in ("NoSuchMethod", "UnsatisfiedLink", "ClassNotFound"))
    return ran.seconds if error and not is_own else None


def main() -> None:
    parser = Tools.parser(__doc__)
    parser.add_argument("classes", type=Path, metavar="CLASSES")
    parser.add_argument("--peer", help="the command that runs PathFinder, such as 'java -jar RunJPF.jar'")
    parser.add_argument("--timeout", type=float, default=10)
    parser.add_argument("--runs", type=int, default=1, help="how often each finding must be confirmed")
    args = parser.parse_args()
    tools = Tools.of(args)
    names, found, confirmed, both = programs(args.classes), 0, 0, []
    for program in names:
        record, seconds = check(tools, args.classes, program, args.timeout)
        others = [check(tools, args.classes, program, args.timeout)[0] for _ in range(args.runs - 1 if record else 0)]
        on_jvm = sum(each is not None and each["confirmation"] == "jvm" for each in [record, *others])
        theirs = peer(args.peer.split(), args.classes, program, args.timeout) if args.peer else None
        found += record is not None
        confirmed += on_jvm == args.runs
        both += [(seconds, theirs)] if record and theirs else []
        own = f"{seconds:5.2f} s, confirmed {on_jvm} of {args.runs}" if record else "not found"
        print(f"{program.rpartition('.')[2]:24} {own:30} {f'{theirs:5.2f} s' if theirs else ''}", flush=True)
    print(f"{found} of {len(names)} found, {confirmed} confirmed on the JVM in {args.runs} of {args.runs} runs")
    if both:
        own_sum, their_sum = (sum(times) for times in zip(*both, strict=True))
        print(f"on the {len(both)} that both find: {own_sum:.1f} s against {their_sum:.1f} s")
    sys.exit(0 if found else 1)


if __name__ == "__main__":
    main()
