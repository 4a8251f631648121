"""Runs emitted tests under JUnit 5, with one javac and one JVM."""

import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from harness import Tools, Word, run

DEBIAN_JARS = (
    "junit-jupiter-api junit-jupiter-engine junit-platform-commons junit-platform-console junit-platform-engine "
    "junit-platform-launcher junit-platform-reporting opentest4j opentest4j-reporting-events "
    "opentest4j-reporting-schema picocli"
)
DEBIAN_CLASSPATH = ":".join(f"/usr/share/java/{name}.jar" for name in DEBIAN_JARS.split())
AS_A_REPLAY = "-ea -Xmx2g -Dfile.encoding=UTF-8 -Duser.language=en -Duser.country=US -Duser.timezone=UTC"


@dataclass
class Test:
    name: str
    failure: str | None


def run_tests(tools: Tools, sources: dict[str, str], classpath: str) -> dict[str, list[Test]]:
    """`sources` are test classes by any key. Each gets a name of its own, since several may test one class."""
    keys = list(sources)
    tests: dict[str, list[Test]] = {key: [] for key in keys}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for index, key in enumerate(keys):
            text = re.sub(r"^class \w+", f"class Test{index}", sources[key], flags=re.MULTILINE)
            (folder / f"Test{index}.java").write_text(text)
        javac: list[Word] = [tools.jdk / "bin/javac", "-nowarn", "-Xmaxerrs", 100_000, "-encoding", "UTF-8"]
        while files := sorted(folder.glob("*.java")):
            compiled = run(*javac, "-cp", classpath, "-d", folder / "classes", *files, codes=(0, 1))
            if compiled.code == 0:
                break
            errors = dict(re.findall(r"Test(\d+)\.java:\d+: error: (.*)", compiled.errors))
            for number, error in (errors or sys.exit(compiled.errors)).items():
                tests[keys[int(number)]].append(Test("javac", error))
                (folder / f"Test{number}.java").unlink()
        if not files:
            return tests

        java: list[Word] = [tools.jdk / "bin/java", *AS_A_REPLAY.split(), "-cp", f"{classpath}:{folder / 'classes'}"]
        java += ["org.junit.platform.console.ConsoleLauncher", "--details=none", "--scan-classpath", folder / "classes"]
        for setting in ("default=10s", "thread.mode.default=SEPARATE_THREAD"):
            java += ["--config", f"junit.jupiter.execution.timeout.{setting}"]
        run(*java, "--reports-dir", folder, codes=(0, 1))
        for case in ElementTree.parse(folder / "TEST-junit-jupiter.xml").iter("testcase"):
            failure = next((child.get("message", child.tag) for child in case if child.tag != "system-out"), None)
            tests[keys[int(case.attrib["classname"].rpartition("Test")[2])]].append(Test(case.attrib["name"], failure))
    return tests
