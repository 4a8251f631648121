"""BenchExec's tool-info module for Cupper.

Put its folder on PYTHONPATH, and write tool=".cupper" in the benchmark definition.
"""

import json
from collections.abc import Sequence
from typing import Any

from benchexec import result
from benchexec.tools.template import BaseTool2

# Leaves time to start and to report before BenchExec's own limit.
TIME_SHARE = 0.9


class Tool(BaseTool2):
    """Cupper, a verification server for Java."""

    def name(self) -> str:
        return "Cupper"

    def executable(self, tool_locator: BaseTool2.ToolLocator) -> str:
        return str(tool_locator.find_executable("cupper", subdir="bin"))

    def program_files(self, executable: str) -> list[str]:
        paths = self._program_files_from_executable(
            executable, ["bin", "lib"], parent_dir=True
        )
        return list(paths)

    def version(self, executable: str) -> str:
        return str(self._version_from_tool(executable, line_prefix="cupper"))

    def cmdline(
        self,
        executable: str,
        options: list[str],
        task: BaseTool2.Task,
        rlimits: BaseTool2.ResourceLimits,
    ) -> list[str]:
        command = [executable, "verify", "--format", "json", *options]
        if task.property_file:
            command += ["--property", task.property_file]
        limits = [limit for limit in (rlimits.cputime, rlimits.walltime) if limit]
        if limits and not any(option.startswith("--timeout") for option in options):
            command += ["--timeout", str(min(limits) * TIME_SHARE)]
        return [*command, "--", *task.input_files]

    def determine_result(self, run: BaseTool2.Run) -> str:
        records = _records(run.output)
        verdicts = {record["verdict"] for record in records}
        if "violation" in verdicts:
            return result.RESULT_FALSE_PROP
        if verdicts == {"safe"} and run.exit_code.value == 0:
            return result.RESULT_TRUE_PROP
        if any(record["reason"] == "timeout" for record in records):
            return result.RESULT_TIMEOUT
        return result.RESULT_UNKNOWN if "unknown" in verdicts else result.RESULT_ERROR

    def get_value_from_output(
        self, output: Sequence[str], identifier: str
    ) -> str | None:
        """A column may name any key of the JSON report, such as solver_calls."""
        values = (record.get(identifier) for record in _records(output))
        return next((str(value) for value in values if value is not None), None)


def _records(output: Sequence[str]) -> list[dict[str, Any]]:
    return [json.loads(line) for line in output if line[:1] + line[-1:] == "{}"]
