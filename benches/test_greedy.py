"""The quick part of greedy.py. It looks at how jobs end, and not at how long they take."""

import unittest

import greedy
from harness import ROOT, Tools

SEEDS = range(35)
SECONDS, MIB = 0.3, 32


class GreedyJobs(unittest.TestCase):
    def test_each_ends_by_itself_and_small_jobs_are_answered(self) -> None:
        tools = Tools.of(Tools.parser(None).parse_args(["--cupper", str(ROOT / "target/debug/cupper")]))
        programs = greedy.build(tools, SEEDS)
        with tools.server("--workers=1") as server, greedy.small_jobs(tools, server) as small:
            jobs = [greedy.run_job(tools, server, seed, classes, SECONDS, MIB) for seed, classes in programs.items()]
        for job in jobs:
            with self.subTest(seed=job.seed, record=job.record):
                self.assertNotEqual(job.record["verdict"], "error")
                self.assertNotEqual(job.record["detail"], "the job ran past its time limit")
                self.assertLess(job.mib, 4 * MIB)
        self.assertLessEqual({"memory", "timeout"}, {job.ending() for job in jobs})
        self.assertEqual({ran.code for ran in small}, {0})
