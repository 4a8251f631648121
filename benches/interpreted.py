"""Runs a project's own JUnit tests on the JVM and with `cupper verify --tests`, and compares how each ends.

Each test is judged as it runs alone. Only tests are drawn that take under 0.1 s on the JVM.
To compare failing tests, put a mutant first on the class path.
"""

import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree

import junit
from harness import Record, Tools, add_sampling, run, sample, share, table

QUICK_SECONDS = 0.1
ENGINES = "junit-jupiter-params junit-vintage-engine junit4 hamcrest univocity-parsers apiguardian-api"
LIBRARIES = ":".join([junit.DEBIAN_CLASSPATH, *(f"/usr/share/java/{name}.jar" for name in ENGINES.split())])
REASONS_SHOWN = 12


def on_jvm(tools: Tools, classes: Path, classpath: str, chosen: list[str]) -> dict[str, bool]:
    """Whether each quick test of the chosen classes or `CLASS#METHOD`s passes, with all its rows."""
    passes: dict[str, bool] = defaultdict(lambda: True)
    seconds: dict[str, float] = defaultdict(float)
    with tempfile.TemporaryDirectory() as reports:
        launcher = ["org.junit.platform.console.ConsoleLauncher", "--details=none", "--reports-dir", reports]
        selected = [f"--select-{'method' if '#' in name else 'class'}={name}" for name in chosen]
        owners = {name.partition("#")[0] for name in chosen}
        flags = [*junit.AS_A_REPLAY.split(), "-cp", f"{classes}:{classpath}"]
        run(tools.jdk / "bin/java", *flags, *launcher, "--include-classname=.*", *selected, codes=(0, 1))
        for case in (case for file in Path(reports).glob("*.xml") for case in ElementTree.parse(file).iter("testcase")):
            if case.get("classname") in owners and case.find("skipped") is None:
                method = re.split(r"[(\[]", case.get("name", ""))[0]
                name = f"{case.get('classname')}.{method}"
                passes[name] &= case.find("failure") is None and case.find("error") is None
                seconds[name] += float(case.get("time", "0"))
    return {name: passed for name, passed in passes.items() if seconds[name] < QUICK_SECONDS or "#" in chosen[0]}


def ending(record: Record, passes: bool) -> str:
    if record["verdict"] not in ("safe", "violation"):
        return "thread" if "second thread" in record["detail"] else "unknown"
    fails_on_rows = record["verdict"] == "violation" and not record["findings"][0]["beyond_rows"]
    return "same" if fails_on_rows != passes else "different"


def main() -> None:
    parser = Tools.parser(__doc__)
    parser.add_argument("classes", type=Path, help="the folder of the compiled tests and their resources")
    parser.add_argument("classpath", help="the library and what its tests need, but for JUnit")
    parser.add_argument("--classes-drawn", type=int, default=40, help="how many test classes run on the JVM")
    parser.add_argument("--failing", action="store_true", help="draw only the tests that fail on the JVM")
    parser.add_argument("--timeout", default="10", help="seconds for each test")
    add_sampling(parser, "tests")
    args = parser.parse_args()
    tools, classpath = Tools.of(args), f"{args.classpath}:{LIBRARIES}"

    files = sorted(args.classes.rglob("*Test.class"))
    names = [".".join(file.relative_to(args.classes).with_suffix("").parts) for file in files]
    wanted, args.sample = args.sample, args.classes_drawn
    passes = on_jvm(tools, args.classes, classpath, sample([name for name in names if "$" not in name], args))
    args.sample = wanted
    tests = sample(sorted(name for name, passed in passes.items() if not (passed and args.failing)), args)

    while True:
        entries = [f"--entry={name}" for name in tests]
        ran = tools.verify(args.classes, "--tests", "--classpath", classpath, "--timeout", args.timeout, *entries)
        # A `suite` method of JUnit 3 may report a test under another class than its own.
        if not (unlisted := re.search(r"no test matches (\S+);", ran.errors)):
            break
        tests.remove(unlisted[1])
    records = []
    for record in ran.records():
        name = record["entry"].partition("(")[0]
        if ending(record, passes[name]) == "different":
            # Cupper runs each test alone, and an earlier one may have left something behind.
            passes |= on_jvm(tools, args.classes, classpath, ["#".join(name.rsplit(".", 1))])
        records.append((record, ending(record, passes[name])))
    counts = Counter(how for _, how in records)
    failing, same = sum(not passes[name] for name in tests), share(counts["same"], len(records) - counts["thread"])
    head = ["Tests", "Fail on the JVM", "Start a thread", "End the same way", "Unknown", "End differently"]
    table(head, [len(records), failing, counts["thread"], same, counts["unknown"], counts["different"]])
    causes = Counter(f"{it['reason']}: {it['detail']:.130}" for it, how in records if how == "unknown")
    table(["Unknown", "Tests"], *causes.most_common(REASONS_SHOWN))
    for record in (record for record, how in records if how == "different"):
        print(f"different: {record['entry']} is {record['verdict']}")
    print(ran.errors, end="")


if __name__ == "__main__":
    main()
