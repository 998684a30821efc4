"""What the tests of `trace` share: the host programs, built once."""

import atexit
import functools
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import BRIEFLY, ROOT, CommandTest

PROGRAMS = ROOT / "tests/traced_programs"
BUILT = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, BUILT)


@functools.cache
def program(name):
    path = BUILT / Path(name).name
    subprocess.run(["cc", "-O1", PROGRAMS / f"{name}.c", "-o", path, "-lOpenCL", "-lm", "-pthread"],
                   check=True)
    return path


def by_name(entries):
    return {entry["name"]: entry for entry in entries}


def codes(result):
    return [finding["code"] for finding in result["findings"]]


class TraceTest(CommandTest):
    def untraced(self, *command, env=None):
        return subprocess.check_output(command, cwd=self.folder, text=True,
                                       env={**self.environment, **(env or {})})

    def trace(self, *command, options=(), verb="trace", **more):
        """Gives the result and the process, whose standard error holds the report."""
        process = self.run_clcompare(verb, "--json", "result.json", *options, "--", *command,
                                     **more)
        return json.loads((self.folder / "result.json").read_text()), process

    def assert_replays(self, job):
        (case,) = self.measure(job, "--device", "cpu", *BRIEFLY)["cases"]
        self.assertEqual((case["status"], case["check"], case["guesses"]), ("ok", "verified", []))
