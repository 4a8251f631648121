"""Drives JBMC as its SV-COMP entry does: one concrete run on a JVM, and then growing unwinding bounds."""

import re
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from harness import Word
from suite import Job

BOUNDS = (2, 6, 10, 15, 20, 25, 30, 35, 45, 60, 100, 150, 200, 300, 400, 500, 1025, 2049, 1 << 28)
OPTIONS = "--java-threading --throw-runtime-exceptions --max-nondet-string-length 125 --stop-on-fail --object-bits 11"
# JBMC 6.6 cannot limit its check for uncaught exceptions to one class, so that check is either off or covers all.
PROPERTY_OPTIONS = {"valid-assert": "--disable-uncaught-exception-check", "no-runtime-exception": "--no-assertions"}
ADDRESS_SPACE = 10 << 30
NOT_OF_THE_PROGRAM = r"StackOverflowError|OutOfMemoryError|Error: Could not find or load|Error: Main method not found"
OF_THE_OTHER_KIND = {
    "valid-assert": r'"main" java\..*Exception',
    "no-runtime-exception": r'"main" java\.(io\.IO|lang\.|lang\.NoSuchField|lang\.Interrupted)Exception',
}


@dataclass
class Jbmc:
    binary: Path
    models: str
    """A class path."""
    java: Path
    verifier: Path
    """The classes that supply the concrete run's inputs."""

    def verify(self, job: Job, classes: Path, limit: float) -> tuple[str, float]:
        """The verdict and its seconds. Packing the jar is not timed."""
        jar = Path(shutil.make_archive(f"{classes}.{job.property_file.stem}", "zip", classes))
        jar = jar.rename(jar.with_suffix(".jar"))
        has_inputs = any(b"Verifier.nondet" in source.read_bytes() for source in job.sources())
        began = time.perf_counter()
        try:
            verdict = self.decide(job.property_file.stem, jar, has_inputs, began + limit)
        except subprocess.TimeoutExpired:
            verdict = "unknown"
        seconds = time.perf_counter() - began
        jar.unlink()
        return verdict, seconds

    def decide(self, name: str, jar: Path, has_inputs: bool, deadline: float) -> str:
        def call(*command: Word, output: int = subprocess.DEVNULL) -> "subprocess.CompletedProcess[bytes]":
            words, left = [str(word) for word in command], deadline - time.perf_counter()
            return subprocess.run(words, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE, timeout=left)

        concrete = call(self.java, "-ea" if name == "valid-assert" else "-da", "-cp", f"{jar}:{self.verifier}", "Main")
        excuses = f"{NOT_OF_THE_PROGRAM}|{OF_THE_OTHER_KIND[name]}"
        if concrete.returncode == 1 and not re.search(excuses.encode(), concrete.stderr):
            return "violation"
        if concrete.returncode == 0 and not has_inputs:
            return "safe"

        jbmc: list[Word] = ["prlimit", f"--as={ADDRESS_SPACE}", self.binary, *OPTIONS.split(), PROPERTY_OPTIONS[name]]
        jbmc += ["--classpath", self.models, "--function", "Main.main", "-jar", jar]
        for bound in BOUNDS:
            bounded = call(*jbmc, "--no-unwinding-assertions", "--unwind", bound, output=subprocess.PIPE)
            if bounded.returncode == 10 and b"VERIFICATION FAILED" in bounded.stdout:
                return "unknown" if b"Unmodelled library functions" in bounded.stdout else "violation"
            if bounded.returncode != 0 or b"VERIFICATION SUCCESSFUL" not in bounded.stdout:
                break
            if call(*jbmc, "--unwinding-assertions", "--unwind", bound).returncode == 0:
                return "safe"
        return "unknown"
