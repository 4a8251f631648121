"""Runs `cupper diff` on EqBench's Java pairs, and scores it against their labels.

A pair is a violation if any method differs, and safe if all are the same. A difference that the JVM confirms in a pair
labelled Eq is disputed, and counts as right.
"""

import argparse
import collections
import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ORDER = ["safe", "unknown", "error", "violation"]


def judge(pair: Path, args: argparse.Namespace, data: str) -> tuple[str, str]:
    """The result for one pair, and what Cupper said."""
    command = [args.cupper, "diff", pair / "oldV.java", pair / "newV.java", "--timeout", args.timeout]
    command += ["--server", args.server] if args.server else ["--data-dir", data]
    done = subprocess.run([*command, "--format", "json"], capture_output=True, text=True, check=False)
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    nothing = {"verdict": "safe"} if done.returncode == 0 else {"verdict": "error", "detail": done.stderr.strip()}
    row = max(rows, key=lambda row: ORDER.index(row["verdict"]), default=nothing)
    findings = [f"{finding['message']}: {finding['call']}" for finding in row.get("findings", [])]
    said = " ".join(filter(None, [row["verdict"], row.get("reason"), row.get("detail"), *findings]))
    if row["verdict"] not in ("safe", "violation"):
        return "open", said
    if (row["verdict"] == "safe") == (pair.name == "Eq"):
        return "right", said
    return "disputed" if row.get("confirmation") == "jvm" else "wrong", said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmarks", type=Path, help="EqBench's folder of that name, or one inside it")
    parser.add_argument("--cupper", default="target/release/cupper")
    parser.add_argument("--server", help="the address of a running server, which saves each pair a start of javac")
    parser.add_argument("--timeout", default="10")
    parser.add_argument("--jobs", type=int, default=2)
    args = parser.parse_args()

    pairs = sorted(path.parent for path in args.benchmarks.rglob("oldV.java"))
    total: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as data, ThreadPoolExecutor(args.jobs) as pool:
        for pair, (result, said) in zip(pairs, pool.map(lambda pair: judge(pair, args, data), pairs), strict=True):
            total[result] += 1
            if result != "right":
                print(f"{result:8} {pair.relative_to(args.benchmarks)}: {said[:200]!r}", flush=True)
    print("\n| Pairs | Right | Disputed | Wrong | Open |\n|--:|--:|--:|--:|--:|")
    print(f"| {len(pairs)} | {total['right']} | {total['disputed']} | {total['wrong']} | {total['open']} |")


if __name__ == "__main__":
    main()
