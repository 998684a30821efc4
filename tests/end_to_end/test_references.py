"""What a user's job is held against, where candidates differ or code changes its input."""

import struct

from harness import (BRIEFLY, SCALE_FUNCTION, SCALE_JOB, SCALE_KERNEL, SCALE_NATIVE, CommandTest,
                     cases, only_case)

TWO_DEVICES = {"POCL_DEVICES": "pthread basic"}

# The maximum comes out the same once x is sorted, but later runs would have nothing to swap.
BUBBLE = """
void bubble(GLOBAL int* x, GLOBAL int* top, int n) {
  for (int i = 1; i < n; ++i) {
    int last = x[i - 1];
    if (last > x[i]) { x[i - 1] = x[i]; x[i] = last; }
  }
  *top = x[n - 1];
}
"""

BUBBLE_JOB = """
source = "bubble.cl"
size.default = 100
buffers.x = { type = "int", count = "n", access = "in", fill.random = [0, 1000] }
buffers.top = { type = "int", count = 1, access = "out" }
launch = { kernel = "bubble", args = ["x", "top", "int(n)"], global = [1] }
native = { source = "bubble.c", function = "bubble", args = ["x", "top", "int(n)"] }
"""

COUNT_KERNEL = "kernel void count(global int* y, int step) { y[get_global_id(0)] = VALUE; }"

COUNT_JOB = """
source = "count.cl"
buffers.y = { type = "int", count = 100, access = "out" }
launch = { kernel = "count", args = ["y", "int(STEP)"], global = [100], local = ["GROUP"] }
"""

PARTS = """
[tune]
TILE = {tiles}
[buffers.parts]
type = "float"
count = "n/TILE"
access = "scratch"
"""


def trials(case, name):
    return {trial["tuning"][name]: trial["status"] for trial in case["trials"]}


class ChangedInputs(CommandTest):
    def measure_bubble(self, job, **options):
        self.write("bubble.cl", "kernel " + BUBBLE.replace("GLOBAL", "global"))
        self.write("bubble.c", BUBBLE.replace("GLOBAL", ""))
        return self.measure(self.write("bubble.toml", job), *BRIEFLY, **options)

    def test_a_changed_input_is_wrong_though_the_output_is_right(self):
        result = self.measure_bubble(BUBBLE_JOB, exit_code=1)
        for device in ("cpu0", "native"):
            case = only_case(result, device=device)
            self.assertEqual(case["status"], "wrong")
            self.assertIn('changed buffer "x"', case["reason"])

    def test_the_advice_works(self):
        result = self.measure_bubble(BUBBLE_JOB.replace('"in"', '"inout"'))
        self.assertEqual(len(cases(result, check="verified")), 2)


class Candidates(CommandTest):
    def measure_count(self, lines, value="step", **options):
        self.write("count.cl", COUNT_KERNEL.replace("VALUE", value))
        return self.measure(self.write("count.toml", COUNT_JOB + lines), *BRIEFLY, **options)

    def test_the_native_reference_takes_the_default_values(self):
        self.write("count.c", "void count(int* y, int s) { for (int i = 100; i--;) y[i] = s; }")
        result = self.measure_count("""
            defines.GROUP = 4
            candidates = [{ STEP = 5 }, { STEP = 1, suits = "cpu" }]
            native = { source = "count.c", function = "count", args = ["y", "int(STEP)"] }""")
        case = only_case(result, device="cpu0")
        self.assertEqual(trials(case, "STEP"), {"1": "wrong", "5": "ok"})
        self.assertEqual(len(cases(result, check="verified")), 2)

    def test_a_default_that_cannot_launch_costs_no_other_candidate(self):
        case = only_case(self.measure_count("defines.STEP = 1\ntune.GROUP = [64, 4]"))
        self.assertEqual(trials(case, "GROUP"), {"64": "launch-failed", "4": "ok"})

    def test_a_wrong_default_is_not_blamed_on_the_others(self):
        case = only_case(self.measure_count("defines.GROUP = 4\ntune.STEP = [1, 0]",
                                            value="y[99 + step] = 1", exit_code=1))
        self.assertEqual(case["status"], "wrong")
        self.assertEqual(trials(case, "STEP"), {"1": "wrong", "0": "skipped"})

    def test_a_rejected_candidate_names_what_it_differs_from(self):
        case = only_case(self.measure_count("defines.GROUP = 4\ntune.STEP = [1, 2]"))
        self.assertIn("against the default candidate", case["trials"][1]["reason"])

    def test_devices_are_compared_though_the_default_fits_neither(self):
        result = self.measure_count("defines.STEP = 1\ntune.GROUP = [1048576, 4]", env=TWO_DEVICES)
        self.assertEqual(len(cases(result, check="agreed")), 2)

    def test_asking_for_the_native_baseline_changes_nothing_for_a_job_without_one(self):
        self.write("count.cl", COUNT_KERNEL.replace("VALUE", "step"))
        job = self.write("count.toml", COUNT_JOB + "defines = { STEP = 1, GROUP = 4 }")
        report = self.run_clcompare(job, *BRIEFLY, "--baseline", "native").stdout
        self.assertIn("the baseline is the kernel time of cpu0", report)


class ScaleJobs(CommandTest):
    def test_matching_nan_checks_nothing(self):
        job = self.write_scale_job(SCALE_KERNEL.replace("2.0f * x[i]", "sqrt(-x[i])"))
        self.write("scale.c", SCALE_FUNCTION.replace("2.0f", '__builtin_nanf("")'))
        for text in (SCALE_JOB + SCALE_NATIVE, SCALE_JOB):
            result = self.measure(self.write(job, text), *BRIEFLY, env=TWO_DEVICES)
            self.assertEqual({case["check"] for case in result["cases"]}, {"unchecked"})
            self.assertIn("NaN", only_case(result, device="cpu0")["check_note"])

    def test_a_mismatch_names_the_expect_file_where_only_some_outputs_have_one(self):
        (self.folder / "y.bin").write_bytes(struct.pack("f", 2) * 1000)
        job = SCALE_JOB.replace("random = [1, 2]", "constant = 1").replace(
            '"out"', '"out"\nexpect = "y.bin"')
        job += '[buffers.z]\ntype = "int"\ncount = 1\naccess = "out"\nfill.constant = 0\n'
        path = self.write_scale_job(SCALE_KERNEL.replace("2.0f", "3.0f"), job + SCALE_NATIVE)
        case = only_case(self.measure(path, *BRIEFLY, exit_code=1), device="cpu0")
        self.assertIn("against the expect file", case["reason"])

    def test_a_candidate_too_large_for_a_small_size_is_passed_over(self):
        job = self.write_scale_job(job=SCALE_JOB + PARTS.format(tiles=[8, 512]))
        case = only_case(self.measure(job, *BRIEFLY, "--size", 100), status="ok")
        self.assertEqual(trials(case, "TILE"), {"8": "ok", "512": "unsupported"})

    def test_mistakes_are_refused_before_anything_is_measured(self):
        table = '[buffers.t]\ntype = "int"\ncount = 4\naccess = "in"\nfill.constant = 1\n'
        for text, cause in [(SCALE_JOB + PARTS.format(tiles=[8, 0]), "division by zero"),
                            ('split = "n"' + SCALE_JOB + table, "in proportion")]:
            process = self.run_clcompare("vector-add", self.write_scale_job(job=text), *BRIEFLY,
                                         "--size", 4096, "--transfer", "overlapped", exit_code=2)
            self.assertIn(cause, process.stderr)
            self.assertEqual(process.stdout, "")
