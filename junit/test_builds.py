"""Runs the `@Verify` tests of `sample/` under real Maven and Gradle, offline."""

import os
import shutil
import subprocess
import tempfile
import unittest
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
CUPPER = Path(os.environ.get("CUPPER", HERE.parent / "target/debug/cupper"))
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def build(folder: Path, *command: str) -> dict[str, tuple[str, str]]:
    """Runs a build on a copy of the sample. Returns how each test ended, and all that the report says about it."""
    shutil.copytree(HERE / "sample", folder)
    (folder / "lib").mkdir()
    shutil.copy(HERE.parent / "target/cupper-junit.jar", folder / "lib")
    environment = os.environ | {"CUPPER_DATA_DIR": str(folder / "data"), "JAVA_TOOL_OPTIONS": QUICK_JVM}
    words = [*command, f"-Dcupper.path={CUPPER}"]
    ran = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    reports = [ElementTree.parse(path) for path in folder.rglob("TEST-*.xml")]
    if not reports or ran.returncode != 1:
        raise AssertionError(ran.stdout + ran.stderr)
    ends = {}
    for case in (case for report in reports for case in report.iter("testcase")):
        end = next((child.tag for child in case if not child.tag.startswith("system-")), "passed")
        text = " ".join(f"{child.get('message')} {child.text}" for child in case)
        ends[case.attrib["name"].replace("{", "(").partition("(")[0]] = end, text
    return ends


class BuildTest(unittest.TestCase):
    folder: Path
    maven: Future[dict[str, tuple[str, str]]]
    gradle: Future[dict[str, tuple[str, str]]]

    @classmethod
    def setUpClass(cls) -> None:
        """The two builds run at once."""
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="a build ")))
        # Maven writes to its repository.
        repository = shutil.copytree("/usr/share/maven-repo", cls.folder / "repository", copy_function=os.symlink)
        maven = ["mvn", "--offline", f"-Dmaven.repo.local={repository}", "-DtrimStackTrace=false", "test"]
        gradle = [os.environ["GRADLE"], "--offline", "--no-daemon", "--gradle-user-home", str(cls.folder / "home")]
        gradle += ["test", "--tests=*.is*", "--tests=*.failsOnAnException"]
        with ThreadPoolExecutor() as pool:
            cls.maven = pool.submit(build, cls.folder / "maven", *maven)
            cls.gradle = pool.submit(build, cls.folder / "gradle", *gradle)

    def expect(self, ending: tuple[str, str], end: str, *parts: str) -> None:
        self.assertEqual(ending[0], end, ending[1])
        for part in parts:
            self.assertIn(part, ending[1])

    def test_maven(self) -> None:
        ends = self.maven.result()
        self.expect(ends["isProved"], "passed")
        self.expect(ends["isUnknown"], "skipped", "Cupper cannot tell")
        self.expect(ends["isAborted"], "skipped", "uses another extension")
        self.expect(ends["failsOnAnException"], "failure", "failsOnAnException(-1);", "at sample.Tank.fill(Tank.java")
        self.expect(ends["failsOnAnAssertion"], "failure", ".fill(50);", "WithObjects.failsOnAnAssertion(TankTest.java")
        self.expect(ends["failsWithoutARerun"], "failure", "since it uses files")
        self.assertTrue((self.folder / "maven/pom.xml").exists())

    def test_gradle(self) -> None:
        ends = self.gradle.result()
        self.expect(ends["isProved"], "passed")
        self.expect(ends["isUnknown"], "skipped")
        self.expect(ends["failsOnAnException"], "failure", "failsOnAnException(-1);", "at sample.Tank.fill(Tank.java")
