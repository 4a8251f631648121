"""Runs batch.py against a real server: $CUPPER, or target/debug/cupper."""

import os
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from batch import Client, api

ROOT = Path(__file__).resolve().parents[2]
JOBS = ROOT / "tests/fixtures/jobs"


class BatchTest(unittest.TestCase):
    def setUp(self):
        self.data = self.enterContext(tempfile.TemporaryDirectory())
        self.serve("127.0.0.1:0")

    def serve(self, address):
        binary = os.environ.get("CUPPER", ROOT / "target/debug/cupper")
        command = [binary, "serve", "--listen", address, "--data-dir", self.data, "--log", "error"]
        self.server = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.addCleanup(self.server.kill)
        self.url = self.server.stdout.readline().split()[-1]

    def batch(self, *arguments):
        command = [sys.executable, Path(__file__).with_name("batch.py"), "--server", self.url, *arguments]
        return subprocess.Popen(command, cwd=JOBS, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def test_a_batch_gets_its_verdicts(self):
        batch = self.batch("Small.java", "Failing.java")
        self.assertEqual(
            batch.communicate()[0].splitlines(),
            [
                "Small.java valid-assert: safe",
                "Small.java no-runtime-exception: safe",
                "Failing.java valid-assert: violation: java.lang.AssertionError at Failing.java:8 with answer = 42",
                "Failing.java no-runtime-exception: safe",
            ],
        )
        self.assertEqual(batch.returncode, 1)

    def test_a_batch_rides_out_a_killed_server(self):
        batch = self.batch("Endless.java", "--property", "valid-assert", "--timeout", "2")
        stub = Client(self.url, None, 0).stub
        running = api.ListJobsRequest(filter=api.JobFilter(state=api.JOB_STATE_RUNNING))
        while not stub.ListJobs(running).jobs:
            self.assertIsNone(batch.poll())
            time.sleep(0.05)
        self.server.kill()
        self.server.wait()
        self.serve(self.url.removeprefix("http://"))
        self.assertIn("Endless.java started over", batch.communicate()[1])
        self.assertEqual(batch.returncode, 3)

    def test_a_missing_file_is_named(self):
        batch = self.batch("Absent.java")
        self.assertIn("Absent.java", batch.communicate()[1])
        self.assertEqual(batch.returncode, 2)
