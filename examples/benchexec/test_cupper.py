"""Runs the tool-info module under BenchExec, with the debug build of Cupper."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent
PROPERTIES = {
    "assert.prp": "CHECK( init(Shards.main()), LTL(G assert) )",
    "exception.prp": "CHECK(init(Shards.main()), LTL(G ! uncaught(java.lang.RuntimeException)))",
}
TASK = """format_version: "2.0"
input_files: Shards.java
properties:
  - {property_file: assert.prp, expected_verdict: true}
  - {property_file: exception.prp, expected_verdict: false}
"""
BENCHMARK = """<benchmark tool=".cupper">
  <option name="--data-dir">data</option>
  <option name="--witness">witness.graphml</option>
  <rundefinition name="a"><propertyfile>assert.prp</propertyfile></rundefinition>
  <rundefinition name="b"><propertyfile>exception.prp</propertyfile></rundefinition>
  <tasks><include>shards.yml</include></tasks>
  <columns><column title="confirmation">confirmation</column></columns>
</benchmark>
"""


class ToolInfoTest(unittest.TestCase):
    def test_benchexec_scores_both_verdicts(self):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            files = {**PROPERTIES, "shards.yml": TASK, "benchmark.xml": BENCHMARK}
            for file, text in files.items():
                (folder / file).write_text(text)
            shutil.copy(HERE.parent / "Shards.java", folder)
            (folder / "bin").symlink_to(HERE.parents[1] / "target/debug")
            command = [Path(sys.executable).with_name("benchexec"), "benchmark.xml"]
            command += ["--no-container", "--no-compress-results"]
            command += ["--tool-directory", folder]
            environment = {**os.environ, "PYTHONPATH": str(HERE)}
            subprocess.run(command, cwd=folder, env=environment, check=True)

            runs = [
                {column.get("title"): column.get("value") for column in run}
                for results in sorted(folder.glob("results/*.xml"))
                for run in ElementTree.parse(results).iter("run")
            ]
            self.assertEqual([run["status"] for run in runs], ["true", "false"])
            self.assertEqual({run["category"] for run in runs}, {"correct"})
            self.assertEqual(runs[1]["confirmation"], "jvm")
            self.assertIn("customerId", (folder / "witness.graphml").read_text())
