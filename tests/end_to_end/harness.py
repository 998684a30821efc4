"""What the end-to-end tests share: running the binary in a scratch folder, and reading results."""

import json
import os
import pty
import subprocess
import tempfile
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CLCOMPARE_BUILD", ROOT / "build")).resolve()
BINARY = BUILD / "clcompare"
VENDORS = Path("/etc/OpenCL/vendors")
SANITIZED = "CLCOMPARE_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()
HAS_SIMULATOR = (BUILD / "clcompare-simulate.so").exists()
NO_SIMULATOR = "this build has no simulator"

# run_clcompare skips a test by itself once a run misses the simulator. This is for tests that
# start the program in another way.
needs_simulator = unittest.skipUnless(HAS_SIMULATOR, NO_SIMULATOR)

# One size, the first candidate and few samples: for tests that are not about measuring.
BRIEFLY = ("--quick", "--no-roofs")

SCALE_KERNEL = """
__kernel void scale(__global const float* x, __global float* y, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = 2.0f * x[i];
}
"""

SCALE_FUNCTION = """
void scale(const float* x, float* y, int n) {
  for (int i = 0; i < n; ++i) y[i] = 2.0f * x[i];
}
"""

SCALE_JOB = """
format = 1
name = "scale"
source = "scale.cl"
[size]
default = 1000
[work]
flops = "n"
bytes = "8*n"
[buffers.x]
type = "float"
count = "n"
access = "in"
fill = { random = [1, 2] }
[buffers.y]
type = "float"
count = "n"
access = "out"
[[launch]]
kernel = "scale"
args = ["x", "y", "int(n)"]
global = ["round_up(n, 64)"]
"""

SCALE_NATIVE = """
[native]
source = "scale.c"
function = "scale"
args = ["x", "y", "int(n)"]
"""


class CommandTest(unittest.TestCase):
    """Each test gets an empty folder, an empty tuning cache, and PoCL as its only driver."""

    # Set by tests that hold even if `explain`, `init` or `inspect` finds no simulator.
    holds_without_simulator = False

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.vendors = self.folder / "vendors"
        self.write("vendors/pocl.icd", (VENDORS / "pocl.icd").read_text())
        self.environment = {
            **{k: v for k, v in os.environ.items() if not k.startswith(("OCL_ICD", "POCL_"))},
            "OCL_ICD_VENDORS": str(self.vendors),
            "XDG_CACHE_HOME": str(self.folder / "cache"),
            # Compiled kernels are shared among all tests, which saves most of their time.
            "POCL_CACHE_DIR": str(BUILD / "pocl-cache"),
        }

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    def add_fault_driver(self):
        self.write("vendors/faulty.icd", f"{BUILD / 'libfault_driver.so'}\n")

    def add_oclgrind(self):
        """As a driver. Skips the test on a system that has no such package."""
        files = subprocess.run(["dpkg", "--listfiles", "oclgrind"], capture_output=True, text=True)
        if files.returncode != 0:
            self.skipTest("this system has no package oclgrind")
        (library,) = [name for name in files.stdout.split() if name.endswith("-rt-icd.so")]
        self.write("vendors/oclgrind.icd", library)

    def reports_local_arrays(self):
        """PoCL 6 gives no size for a kernel's own __local arrays, so nothing can refuse one."""
        (pocl,) = [one for one in self.measure("devices")["devices"] if one["id"] == "cpu0"]
        return int(pocl["driver"].split(".")[0]) < 6

    def write_scale_job(self, kernel=SCALE_KERNEL, job=SCALE_JOB + SCALE_NATIVE):
        self.write("scale.cl", kernel)
        self.write("scale.c", SCALE_FUNCTION)
        return self.write("scale.toml", job)

    def run_clcompare(self, *arguments, exit_code=0, env=None, **options):
        process = subprocess.run(
            [BINARY, *map(str, arguments)], cwd=self.folder, capture_output=True, timeout=900,
            env={**self.environment, **(env or {})}, encoding="utf-8", errors="replace", **options)
        if ("made without the simulator" in words(process.stdout + process.stderr)
                and not HAS_SIMULATOR and not self.holds_without_simulator):
            self.skipTest(NO_SIMULATOR)
        if exit_code is not None:
            self.assertEqual(process.returncode, exit_code, process.stderr + process.stdout[:6000])
        return process

    def on_a_terminal(self, *arguments, **env):
        """All that a command prints there."""
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        with subprocess.Popen([BINARY, *map(str, arguments)], cwd=self.folder, stdout=terminal,
                              stdin=subprocess.DEVNULL, stderr=terminal,
                              env={**self.environment, "TERM": "xterm", **env}):
            os.close(terminal)
            text = b""
            try:
                while block := os.read(reader, 4096):
                    text += block
            except OSError:  # Linux ends a terminal's output with EIO.
                pass
        return text.decode()

    def measure(self, *arguments, **options):
        """Runs the binary and gives its JSON result."""
        return json.loads(self.run_clcompare(*arguments, "--json", "-", **options).stdout)


def cases(result, **wanted):
    """The result's cases whose keys have the wanted values."""
    return [c for c in result["cases"] if all(c[key] == value for key, value in wanted.items())]


def only_case(result, **wanted):
    (case,) = cases(result, **wanted)
    return case


def words(text):
    """The text on one line, so that a phrase is found wherever the terminal has wrapped it."""
    return " ".join(text.split())
