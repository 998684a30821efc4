"""A [repeat] that ends on its data, held against the same loop in NumPy."""

import csv

import numpy as np

from harness import BRIEFLY, ROOT, words
from job_runs import JobTest

KERNELS = """
__kernel void halve(__global const int* now, __global int* next, __global int* left) {
  const int i = get_global_id(0);
  next[i] = now[i] / 2;
  if (next[i] > 2) atomic_inc(left);
}
__kernel void negate(__global const int* now, __global int* last) {
  last[get_global_id(0)] = -now[get_global_id(0)];
}
"""

JOB = """
source = "halve.cl"
work.flops = "8*passes"
buffers.now = {{ type = "int", count = 8, access = "inout", fill = {{ ramp = [0, {step}] }} }}
buffers.next = {{ type = "int", count = 8, access = "scratch" }}
buffers.left = {{ type = "int", count = 1, access = "scratch", fill = {{ constant = 0 }} }}
buffers.last = {{ type = "int", count = 8, access = "out" }}
[[launch]]
kernel = "halve"
args = ["now", "next", "left"]
global = [8]
[[launch]]
kernel = "negate"
stage = "after"
args = ["now", "last"]
global = [8]
[repeat]
times = {times}
until = {{ buffer = "left", {end} }}
reset = ["left"]
swap = [["now", "next"]]
"""

UNFINISHED = "ran all the passes that `times` allows"


def halved(step, times, least_left):
    """The values at the end, and the passes that they took."""
    values = np.arange(8) * step
    for passes in range(1, times + 1):
        values //= 2
        if np.sum(values > 2) < least_left:
            break
    return values, passes


class Loops(JobTest):
    def write_job(self, step=100, times=50, end="equals = 0"):
        self.write("halve.cl", KERNELS)
        return self.write("halve.toml", JOB.format(step=step, times=times, end=end))

    def test_it_ends_after_an_odd_or_an_even_number_of_passes(self):
        for step, times, end, least_left in ((100, 50, "equals = 0", 1), (200, 50, "equals = 0", 1),
                                             (100, 51, "below = 5", 5), (100, 8, "equals = 0", 1)):
            with self.subTest(step=step, times=times, end=end):
                values, passes = halved(step, times, least_left)
                case, saved = self.run_job(self.write_job(step, times, end))
                np.testing.assert_array_equal(saved["now"], values)
                np.testing.assert_array_equal(saved["last"], -values)
                self.assertEqual((case["passes"], case["reached_most_passes"], case["flops"]),
                                 (passes, False, 8 * passes))
                self.assertEqual([launch["count"] for launch in case["launches"]], [passes, 1])

    def test_reaching_times_is_reported(self):
        job = self.write_job(times=3)
        shown = self.run_clcompare(job, *BRIEFLY, "--json", "r.json", "--csv", "r.csv",
                                   "--markdown", "r.md", "--html", "r.html").stdout
        self.assertIn(UNFINISHED, words(shown))
        for name in ("r.json", "r.md", "r.html"):
            self.assertIn("ran all the passes", (self.folder / name).read_text(), name)
        (row,) = csv.DictReader((self.folder / "r.csv").read_text().splitlines())
        self.assertEqual((row["passes"], row["reached_most_passes"]), ("3", "true"))
        self.assertIn(UNFINISHED, words(self.run_clcompare("diff", "r.json", "r.json").stderr))

    def test_inspect_counts_the_passes_of_a_real_run(self):
        result = self.measure("inspect", self.write_job(), "--quick")
        self.assertEqual({i["kernel"]: i["sample"]["of_launches"] for i in result["inspections"]},
                         {"halve": halved(100, 50, 1)[1], "negate": 1})

    def test_predict_pays_for_a_launch_in_each_pass(self):
        declared = self.write_job()
        counted = self.write("counted.toml", declared.read_text().replace("work.flops", "#"))
        passes = halved(100, 50, 1)[1]
        for job in (declared, counted):
            result = self.measure("predict", job, "--from", ROOT / "results/h200.json")
            launch_s = result["devices"][0]["roofs"]["launch_s"]
            self.assertAlmostEqual(result["predictions"][0]["kernel_s"] / launch_s, passes, 2)
