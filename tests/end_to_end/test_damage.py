"""A damaged output is caught and an honest edit passes, in captured and in hand-written jobs."""

import random
import re

from harness import BRIEFLY, needs_simulator, only_case
from traced import TraceTest

# Each edit is chosen by an argument, so that all of them share one build.
KERNELS = """
enum { ORIGINAL, HONEST, NO_WRITES, FLIPPED_SIGN, ONE_LANE, ONE_IN_A_HUNDRED };

// Sets y[i] to start + change, with the damage that `edit` names. `pick` chooses where.
void put(global float4* y, float4 start, float4 change, int edit, int pick) {
  int i = get_global_id(0);
  int4 is_picked = (int4)(0, 1, 2, 3) == pick % 4;
  if (edit == NO_WRITES || (edit == ONE_IN_A_HUNDRED && i % 100 == pick)) return;
  if (edit == FLIPPED_SIGN) change = select(change, -change, is_picked);
  if (edit == ONE_LANE) change = select(change, (float4)0, is_picked);
  y[i] = start + change;
}

// A small step on large values.
kernel void advance(global float4* x, global float4* y, global int* runs, int edit, int pick) {
  int i = get_global_id(0);
  float4 step = 0.005f * sin(1 + x[i]), early = edit == HONEST ? step / 2 : (float4)0;
  put(y, y[i] + early, step - early, edit, pick);
}

// Lanes of very different sizes. Each launch rewrites the same values, and only `runs` changes.
kernel void shade(global float4* x, global float4* y, global int* runs, int edit, int pick) {
  int i = get_global_id(0);
  float4 lanes = (float4)(1e4f, 1, 1e-3f, 1e-7f), sum = 0;
  for (int k = 0; k < 8; ++k) sum += lanes * (x[i ^ (edit == HONEST ? 7 - k : k)] - 0.5f);
  put(y, 0, sum, edit, pick);
  if (i == 0) ++*runs;
}

// Values over many orders of magnitude.
kernel void decay(global float4* x, global float4* y, global int* runs, int edit, int pick) {
  float4 power = 40 * x[get_global_id(0)] - 30;
  put(y, 0, edit == HONEST ? exp2(power * M_LOG2E_F) : exp(power), edit, pick);
}
"""
NAMES = ("advance", "shade", "decay")
EDITS = ("original", "honest", "no-writes", "flipped-sign", "one-lane", "one-in-a-hundred")

# No launch of `shade` or `decay` changes y, since one in other work-groups has filled it already.
PROGRAM = """
import sys, numpy, pyopencl, pyopencl.array
queue = pyopencl.CommandQueue(pyopencl.create_some_context(False))
source = open("kernels.cl").read()
program = pyopencl.Program(queue.context, source).build()
random = numpy.random.default_rng(1)
for name in sys.argv[1:]:
    x, y, runs = (pyopencl.array.to_device(queue, values) for values in (
        random.random(4096, "f4"), 1000 + 20 * random.random(4096, "f4"), numpy.zeros(1, "i4")))
    kernel = pyopencl.Kernel(program, name)
    for group in [32] + [64] * 200:
        kernel(queue, (1024,), (group,), x.data, y.data, runs.data, numpy.int32(0), numpy.int32(0))
    queue.finish()
"""

JOB = """
source = "kernels.cl"
buffers.x = {{ type = "float4", count = 1024, access = "in", fill.random = [0, 1] }}
buffers.y = {{ type = "float4", count = 1024, access = "inout", fill.random = [1000, 1020] }}
buffers.runs = {{ type = "int", count = 1, access = "inout", fill.constant = 0 }}
[[launch]]
kernel = "{name}"
args = ["x", "y", "runs", "int(0)", "int(0)"]
global = [1024]
local = [64]
"""

# The pointers are not const, and the sums are built up in the output.
ROW_SUMS = """
kernel void row_sums(global float* x, global float* y, global int* runs, int edit, int pick) {
  int i = get_global_id(0);
  y[i] = 0;
  for (int k = 0; k < 4 + edit; ++k) y[i] += x[4 * i + k];
  if (i == 0) ++*runs;
}
kernel void limit(global float* x, global float* y, global int* runs, int edit, int pick) {
  int i = get_global_id(0);
  y[i] = clamp(y[i], 0.0f, 2000.0f);
}
"""


class DamageTest(TraceTest):
    def capture(self, source, *names):
        self.write("kernels.cl", source)
        self.trace("/usr/bin/python3", "-c", PROGRAM, *names, options=("--capture", "jobs"))
        return [self.folder / "jobs" / name / "job.toml" for name in names]


class Damage(DamageTest):
    def check_edits(self, job, generator):
        edited = []
        for number, edit in enumerate(EDITS[1:], 1):
            edited.append(job.with_name(f"{edit}.toml"))
            edited[-1].write_text(re.sub(
                r'"int\(0\)", "int\(0\)"', f'"int({number})", "int({generator.randrange(100)})"',
                job.read_text()))
        honest, *damaged = self.measure("compare", job, *edited, "--quick",
                                        exit_code=1)["comparisons"]
        self.assertGreater(honest["largest_difference"], 0)
        self.assertIsNotNone(honest["speedup"], honest["reason"])
        self.assertEqual([each["verdict"] for each in damaged], ["different-output"] * 4)

    def test_hand_written_jobs(self):
        generator = random.Random(1)
        self.write("kernels.cl", KERNELS)
        for name in NAMES:
            with self.subTest(name):
                self.check_edits(self.write("job.toml", JOB.format(name=name)), generator)

    def test_captured_jobs(self):
        generator = random.Random(2)
        for job in self.capture(KERNELS, *NAMES):
            with self.subTest(job.parent.name):
                self.check_edits(job, generator)


class IdleKernels(DamageTest):
    @needs_simulator
    def test_a_launch_that_changes_nothing_is_checked_if_it_can_be_and_else_says_so(self):
        sums, limit = self.capture(ROW_SUMS, "row_sums", "limit")
        self.assert_replays(sums)
        self.write("idle.cl", re.sub(r".*y\[i\] \+?=.*", "", ROW_SUMS))
        (comparison,) = self.measure("compare", sums, "idle.cl", exit_code=1)["comparisons"]
        self.assertEqual(comparison["verdict"], "different-output")

        case = only_case(self.measure(limit, "--device", "cpu", *BRIEFLY))
        self.assertEqual(case["check"], "unchecked")
        self.assertIn("does nothing would pass", case["check_note"])
        self.assertRegex(case["guesses"][0], "writes to y")
        (comparison,) = self.measure("compare", limit, "idle.cl", exit_code=1)["comparisons"]
        self.assertEqual((comparison["verdict"], comparison["speedup"]), ("inconclusive", None))

    def test_a_tolerance_that_hides_all_of_the_work_is_no_check(self):
        self.write("kernels.cl", KERNELS)
        job = self.write("job.toml", JOB.format(name="advance") + "[check]\natol = 0.1")
        result = self.measure(job, *BRIEFLY, env={"POCL_DEVICES": "pthread basic"})
        self.assertEqual([case["check"] for case in result["cases"]], ["unchecked"] * 2)
