"""Runs `cupper diff` on EqBench's Java pairs, and scores it against their labels.

A pair is a violation if any method differs, and safe if all are the same. A difference that the JVM confirms in a pair
labelled Eq is disputed, and counts as right.
"""

import collections
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Record, Server, Tools, run, table

ORDER = ["safe", "unknown", "error", "violation"]
RESULTS = ["right", "disputed", "wrong", "open"]


def judge(pair: Path, tools: Tools, server: Server, timeout: float) -> tuple[str, str]:
    """The result for one pair, and what Cupper said."""
    flags = ["--timeout", str(timeout), "--server", server.url, "--format=json"]
    ran = run(tools.cupper, "diff", pair / "oldV.java", pair / "newV.java", *flags, codes=None)
    nothing: Record = {"verdict": "safe"} if ran.code == 0 else {"verdict": "error", "detail": ran.errors.strip()}
    row = max(ran.records(), key=lambda row: ORDER.index(row["verdict"]), default=nothing)
    findings = [f"{finding['message']}: {finding['call']}" for finding in row.get("findings", [])]
    said = " ".join(filter(None, [row["verdict"], row.get("reason"), row.get("detail"), *findings]))
    if row["verdict"] not in ("safe", "violation"):
        return "open", said
    if (row["verdict"] == "safe") == (pair.name == "Eq"):
        return "right", said
    return "disputed" if row.get("confirmation") == "jvm" else "wrong", said


def main() -> None:
    parser = Tools.parser(__doc__)
    parser.add_argument("benchmarks", type=Path, help="EqBench's folder of that name, or one inside it")
    parser.add_argument("--timeout", type=float, default=10, help="for each job")
    args = parser.parse_args()
    tools, pairs = Tools.of(args), sorted(path.parent for path in args.benchmarks.rglob("oldV.java"))
    total: collections.Counter[str] = collections.Counter()
    with tools.server() as server, ThreadPoolExecutor(2) as pool:
        results = pool.map(lambda pair: judge(pair, tools, server, args.timeout), pairs)
        for pair, (result, said) in zip(pairs, results, strict=True):
            total[result] += 1
            if result != "right":
                print(f"{result:8} {pair.relative_to(args.benchmarks)}: {said[:200]!r}", flush=True)
    table(["Pairs", *map(str.capitalize, RESULTS)], [len(pairs), *(total[result] for result in RESULTS)])


if __name__ == "__main__":
    main()
