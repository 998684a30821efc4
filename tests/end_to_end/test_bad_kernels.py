"""A faulty kernel gets a true status and a useful message, and costs no other case."""

from harness import (BRIEFLY, SCALE_FUNCTION, SCALE_JOB, SCALE_KERNEL, SCALE_NATIVE, CommandTest,
                     cases, only_case)

STORE = "if (i < n) y[i] = 2.0f * x[i];"
TIMINGS = {"to_device", "kernel", "kernel_device", "readback", "total"}

# Halving is right only where the work-group size is a power of two.
TREE_KERNEL = """
__kernel void total(__global const int* x, __global int* sum, __local int* part, int n) {
  int lane = get_local_id(0);
  part[lane] = 0;
  for (int i = lane; i < n; i += GROUP) part[lane] += x[i];
  for (int width = GROUP / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < width) part[lane] += part[lane + width];
  }
  if (lane == 0) *sum = part[0];
}
"""

TREE_JOB = """
format = 1
source = "tree.cl"
[size]
default = 1000
[tune]
GROUP = [64, 96, 128]
[buffers.x]
type = "int"
count = "n"
access = "in"
fill = { random = [1, 100] }
[buffers.sum]
type = "int"
count = 1
access = "out"
[[launch]]
kernel = "total"
args = ["x", "sum", "local(4*GROUP)", "int(n)"]
global = ["GROUP"]
local = ["GROUP"]
"""


class BadKernels(CommandTest):
    def failure(self, status, store=STORE, job=SCALE_JOB, exit_code=1):
        """Runs the scale job with one change, and gives the reason of its failed case."""
        path = self.write_scale_job(SCALE_KERNEL.replace(STORE, store), job + SCALE_NATIVE)
        result = self.measure(path, *BRIEFLY, exit_code=exit_code)
        failed = only_case(result, device="cpu0")
        self.assertEqual(failed["status"], status, failed["reason"])
        self.assertFalse(TIMINGS & failed.keys())
        self.assertEqual(only_case(result, device="native")["status"], "ok")
        self.assertFalse([c for c in result["crossovers"] if c["size"] is not None])
        self.assertFalse([f for f in result["findings"] if f["device"] == "cpu0"])
        return failed["reason"]

    def test_writes_nothing(self):
        self.assertIn('1000 of the 1000 values of buffer "y" were never', self.failure("wrong", ""))
        report = self.run_clcompare("scale.toml", *BRIEFLY, exit_code=1).stdout
        self.assertIn("wrong", report)
        self.assertNotRegex(report, r"\dx (faster|slower)")

    def test_skips_one_element(self):
        self.assertIn("y[777]", self.failure("wrong", "if (i != 777) " + STORE))

    def test_one_wrong_element(self):
        reason = self.failure("wrong", STORE + " if (i == 777) y[i] += 0.01f;")
        self.assertIn("differs in 1 of 1000 values: y[777]", reason)

    def test_overruns_by_one_element(self):
        reason = self.failure("wrong", STORE + " if (i == n) y[i] = 1.0f;")
        self.assertIn('past the end of buffer "y", at index 1000', reason)

    def test_underruns_by_one_element(self):
        reason = self.failure("wrong", STORE + " if (i == 0) y[i - 1] = 1.0f;")
        self.assertIn('before the start of buffer "y"', reason)

    def test_faults_are_found_in_buffers_that_every_core_fills(self):
        for store, status, reason in [
                (STORE, "ok", ""),
                ("if (i != 777) " + STORE, "wrong", "y[777]"),
                (STORE + " if (i == 0) y[n] = 1.0f;", "wrong", 'past the end of buffer "y"')]:
            with self.subTest(store):
                path = self.write_scale_job(SCALE_KERNEL.replace(STORE, store),
                                            SCALE_JOB + SCALE_NATIVE)
                result = self.measure(path, *BRIEFLY, "--size", "8Mi",
                                      exit_code=0 if status == "ok" else 1)
                case = only_case(result, device="cpu0")
                self.assertEqual(case["status"], status)
                self.assertIn(reason, case.get("reason", ""))

    def test_overwrites_its_input(self):
        self.failure("wrong", STORE + " if (i < n) ((__global float*)x)[i] = 0.5f;")

    def test_goes_wrong_on_what_an_earlier_run_left_behind(self):
        job = SCALE_JOB.replace('"y", "int(n)"]', '"y", "int(n)", "seen"]')
        self.write("scale.toml", job + SCALE_NATIVE
                   + '[buffers.seen]\ntype = "int"\ncount = "n"\naccess = "scratch"\n')
        self.write("scale.c", SCALE_FUNCTION)
        self.write("scale.cl", SCALE_KERNEL.replace("int n)", "int n, __global int* seen)").replace(
            STORE, "if (i < n) y[i] = seen[i] == 1 ? 0 : 2.0f * x[i]; if (i < n) seen[i] = 1;"))
        for transfer in ("pinned", "mapped"):
            with self.subTest(transfer):
                result = self.measure("scale.toml", "--transfer", transfer, *BRIEFLY, exit_code=1)
                case = only_case(result, device="cpu0")
                self.assertEqual((case["status"], TIMINGS & set(case)), ("wrong", set()))
                self.assertIn("changes from run to run", case["reason"])

    def test_fails_to_compile(self):
        self.assertRegex(self.failure("build-failed", "y[i] = oops;"), r"scale\.cl:4:\d+.*oops")

    def test_arguments_are_checked_against_the_signature(self):
        for arguments, message in [('"x", "y"', "takes 3 arguments (x, y, n), but args has 2"),
                                   ('"x", "int(1)", "int(n)"', '"y", is a buffer of float'),
                                   ('"x", "y", "float(1)"', '"n", is a scalar int'),
                                   ('"x", "local(8)", "int(n)"', "args gives local")]:
            with self.subTest(arguments):
                job = SCALE_JOB.replace('"x", "y", "int(n)"', arguments)
                reason = self.failure("launch-failed", job=job)
                self.assertRegex(reason, r"^scale\.toml:\d+: ")
                self.assertIn(message, reason)

    def test_a_buffer_is_checked_through_a_typedef(self):
        kernel = "typedef int DATA;" + SCALE_KERNEL.replace("float* y", "DATA* y")
        result = self.measure(self.write_scale_job(kernel, SCALE_JOB), *BRIEFLY, exit_code=1)
        self.assertIn("a buffer of DATA (int)", only_case(result)["reason"])

    def test_limits_are_checked_before_the_launch(self):
        self.assertIn("does not divide",
                      self.failure("launch-failed", job=SCALE_JOB + "local = [48]\n"))
        self.assertIn("limit", self.failure("unsupported", job=SCALE_JOB + "local = [1048576]\n",
                                            exit_code=0))
        self.write("tree.cl", TREE_KERNEL)
        job = self.write("tree.toml", TREE_JOB.replace("4*GROUP", "1000000000"))
        self.assertIn("local memory", only_case(self.measure(job, *BRIEFLY))["reason"])

    def outcomes_with_fault_at_size_500(self, fault, *options):
        job = self.write_scale_job(SCALE_KERNEL.replace(STORE, f"if (n == 500) {fault}\n{STORE}"))
        result = self.measure(job, "--size", "100,500,900", *BRIEFLY, *options, exit_code=1)
        self.assertEqual(len(cases(result, status="ok", check="verified")), 4)
        self.assertEqual(len(cases(result, status="ok")), 5)
        return only_case(result, device="cpu0", size=500)

    def test_a_crash_costs_one_case(self):
        failed = self.outcomes_with_fault_at_size_500("y[(long)n << 36] = 1.0f;")
        self.assertEqual(failed["status"], "crashed")
        self.assertIn("out of range", failed["reason"])

    def test_a_hang_costs_one_case(self):
        failed = self.outcomes_with_fault_at_size_500(
            "while (((volatile __global const float*)x)[0] > 0) {}", "--timeout", "15")
        self.assertEqual(failed["status"], "timed-out")
        self.assertIn("endless loop", failed["reason"])

    def test_printing_leaves_the_json_whole(self):
        kernel = SCALE_KERNEL.replace(STORE, STORE + ' if (i == 0) printf("hello %d\\n", n);')
        measured = only_case(self.measure(self.write_scale_job(kernel), *BRIEFLY), device="cpu0")
        self.assertEqual(measured["check"], "verified")
        self.assertIn("hello 1000", measured["printed"])

    def test_right_only_at_some_work_group_sizes(self):
        self.write("tree.cl", TREE_KERNEL)
        job = self.write("tree.toml", TREE_JOB)
        tuned = only_case(self.measure(job, *BRIEFLY), status="ok")
        trials = {trial["tuning"]["GROUP"]: trial["status"] for trial in tuned["trials"]}
        self.assertEqual(trials, {"64": "ok", "96": "wrong", "128": "ok"})

        forced = only_case(self.measure(job, *BRIEFLY, "--local", "96", exit_code=1))
        self.assertEqual(forced["status"], "wrong")
        self.assertIn("the job's own work-group size", forced["reason"])

    def test_an_output_that_follows_the_work_group_is_not_called_wrong(self):
        self.write("tree.cl", TREE_KERNEL.replace("if (lane == 0) *sum =", "sum[lane] ="))
        job = self.write("tree.toml", TREE_JOB.replace("count = 1", 'count = "GROUP"')
                         .replace('access = "out"', 'access = "out"\n[check]\natol = 1e6'))
        forced = only_case(self.measure(job, *BRIEFLY, "--local", "32"))
        self.assertEqual(forced["status"], "unsupported")
        self.assertIn("[native]", forced["reason"])

    def test_a_faulty_native_function_fails_the_run_and_verifies_nothing(self):
        job = self.write_scale_job()
        for fault, status in [("*(volatile int*)0 = 1; for", "crashed"),
                              ("y[n] = 1; for", "wrong"), ("oops for", "build-failed")]:
            with self.subTest(status):
                self.write("scale.c", SCALE_FUNCTION.replace("for", fault))
                result = self.measure(job, *BRIEFLY, "--device", "cpu", exit_code=1)
                self.assertEqual(only_case(result, device="native")["status"], status)
                self.assertEqual(only_case(result, device="cpu0")["check"], "unchecked")
