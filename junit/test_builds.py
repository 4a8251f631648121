"""Runs the `@Verify` tests of `sample/` under real Maven and Gradle, offline."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
CUPPER = Path(os.environ.get("CUPPER", HERE.parent / "target/debug/cupper"))
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


class BuildTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a build ")))
        self.project = Path(shutil.copytree(HERE / "sample", self.folder / "sample"))
        (self.project / "lib").mkdir()
        shutil.copy(HERE.parent / "target/cupper-junit.jar", self.project / "lib")

    def build(self, *command: str) -> dict[str, tuple[str, str]]:
        """How each test ended, and all that the report says about it."""
        environment = os.environ | {"CUPPER_DATA_DIR": str(self.folder / "data"), "JAVA_TOOL_OPTIONS": QUICK_JVM}
        words = [*command, f"-Dcupper.path={CUPPER}"]
        ran = subprocess.run(words, cwd=self.project, env=environment, capture_output=True, text=True, check=False)
        reports = [ElementTree.parse(path) for path in self.project.rglob("TEST-*.xml")]
        self.assertTrue(reports and ran.returncode == 1, ran.stdout + ran.stderr)
        ends = {}
        for case in (case for report in reports for case in report.iter("testcase")):
            end = next((child.tag for child in case if not child.tag.startswith("system-")), "passed")
            text = " ".join(f"{child.get('message')} {child.text}" for child in case)
            ends[case.attrib["name"].replace("{", "(").partition("(")[0]] = end, text
        return ends

    def expect(self, ending: tuple[str, str], end: str, *parts: str) -> None:
        self.assertEqual(ending[0], end, ending[1])
        for part in parts:
            self.assertIn(part, ending[1])

    def test_maven(self) -> None:
        # Maven writes to its repository.
        repository = shutil.copytree("/usr/share/maven-repo", self.folder / "repository", copy_function=os.symlink)
        ends = self.build("mvn", "--offline", f"-Dmaven.repo.local={repository}", "-DtrimStackTrace=false", "test")
        self.expect(ends["isProved"], "passed")
        self.expect(ends["isUnknown"], "skipped", "Cupper cannot tell")
        self.expect(ends["isAborted"], "skipped", "uses another extension")
        self.expect(ends["failsOnAnException"], "failure", "failsOnAnException(-1);", "at sample.Tank.fill(Tank.java")
        self.expect(ends["failsOnAnAssertion"], "failure", ".fill(50);", "WithObjects.failsOnAnAssertion(TankTest.java")

    def test_gradle(self) -> None:
        command = [os.environ["GRADLE"], "--offline", "--no-daemon", "--gradle-user-home", str(self.folder / "home")]
        ends = self.build(*command, "test", "--tests=*.is*", "--tests=*.failsOnAnException")
        self.expect(ends["isProved"], "passed")
        self.expect(ends["isUnknown"], "skipped")
        self.expect(ends["failsOnAnException"], "failure", "failsOnAnException(-1);", "at sample.Tank.fill(Tank.java")
