"""`fix`, and the cures that `explain` tries. The kernels are so slow that any run gains."""

import json
import shutil
import signal
import subprocess
import time

from harness import BINARY, BRIEFLY, SCALE_JOB, SCALE_KERNEL, needs_simulator, words
from test_schema import check_schema
from traced import PROGRAMS, TraceTest

CUBES = """\
#include "cube it.h"
__kernel void scale(__global const float* x, __global float* y, int n) {
\tint i = get_global_id(0);
\tif (i < n) y[i] = cube(x[i]);
}"""
CUBE = "float cube(float x) {\n\treturn pow(x, 3.0f);\n}"
JOB = SCALE_JOB.replace("default = 1000", "default = 100000")

HOST = """
#include "host.h"
int main(void) {
  start();
  const char *source =
      "kernel void cube(global float *y) {\\n"
      "  int i = get_global_id(0);\\n"
      "  y[i] = pow(1.0f + i % 100, 3.0f);\\n"
      "}\\n";
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "cube", NULL);
  static float y[1 << 18];
  cl_mem buffer = new_buffer(sizeof y);
  clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
  const size_t items = 1 << 18, group = 1;
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL); // launch
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL);
  printf("%.0f\\n", y[2]);
}
"""


class FixTest(TraceTest):
    holds_without_simulator = True

    def write_cubes(self, folder="."):
        """As an editor on Windows saves them."""
        for name, text in (("scale.cl", CUBES), ("cube it.h", CUBE), ("scale.toml", JOB)):
            self.write(f"{folder}/{name}", "").write_bytes(
                text.replace("\n", "\r\n").encode("utf-8-sig"))

    def fix(self, *arguments, **more):
        process = self.run_clcompare("fix", "--quick", "--json", "result.json", *arguments, **more)
        self.report = words(process.stdout + process.stderr)
        self.output = process.stdout
        result = json.loads((self.folder / "result.json").read_text())
        check_schema(result)
        self.assertNotIn(str(self.folder), json.dumps(result))
        return result


class Jobs(FixTest):
    def test_the_patch_applies_to_files_as_they_were_saved_and_keeps_the_output(self):
        self.write_cubes("my job")
        shutil.copytree(self.folder / "my job", self.folder / "before")
        self.write("fix.patch", "mine")
        result = self.fix("my job/scale.toml")

        self.assertEqual((result["kind"], result["patch"]["file"]), ("fix", "fix-2.patch"))
        self.assertEqual((self.folder / "fix.patch").read_text(), "mine")
        self.untraced("diff", "-r", "before", "my job")
        (fix,), (fresh,) = result["fixes"], result["comparisons"]
        self.assertEqual((fix["kernel"], fix["speedup"]), ("scale", fresh["speedup"]))
        self.assertIn("on fresh data", fix["checks"])
        self.assertIn("patch -p1 < fix-2.patch", self.report)
        self.assertEqual(words(self.run_clcompare("report", "result.json").stdout), self.report)

        self.untraced("git", "apply", "--check", "fix-2.patch")
        self.untraced("patch", "-p1", "--fuzz=0", "-i", "fix-2.patch")
        header = (self.folder / "my job/cube it.h").read_bytes()
        self.assertNotIn(b"pow(", header)
        self.assertEqual(header.count(b"\n"), header.count(b"\r\n"))
        (compared,) = self.measure("compare", "before/scale.toml", "my job/scale.toml", "--size",
                                   777, "--quick")["comparisons"]
        self.assertIsNotNone(compared["speedup"])

    @needs_simulator
    def test_a_change_that_would_overrun_never_reaches_a_gpu(self):
        self.add_fault_driver()
        self.write_scale_job(SCALE_KERNEL.replace("if (i < n) ", ""),
                             SCALE_JOB.replace('"round_up(n, 64)"]', '"n"]\nlocal = [1]'))
        result = self.fix("scale.toml", "--device", "gpu", "--size", 1009, "--parallel-builds", 3)
        groups = [one for one in result["tried_changes"] if "work-groups" in one["change"]]
        self.assertEqual({(one["outcome"], one["reason"], one["speedup"]) for one in groups},
                         {("unsafe", "the simulator finds a new out-of-bounds", None)})

    @needs_simulator
    def test_an_old_overrun_hides_no_worse_one_and_relaxed_maths_moves_no_index_on_a_gpu(self):
        self.add_fault_driver()
        self.write_scale_job("""
            __kernel void scale(__global const float* x, __global float* y, int n) {
              int i = get_global_id(0);
              float next = x[i + 1];
              if (i < n) y[i] = x[(int)(x[i] / 0.1f)] + (i + 1 < n ? next : 0);
            }""", SCALE_JOB.replace('"round_up(n, 64)"]', '"n"]\nlocal = [1]'))
        tried = self.fix("scale.toml", "--device", "gpu", "--size", 1009)["tried_changes"]
        self.assertEqual({one["reason"] for one in tried if "work-groups" in one["change"]},
                         {"the kernel overruns as it is, which would hide a worse overrun"})
        self.assertEqual([one for one in tried if "relaxed" in one["change"]], [])

    def test_a_helper_is_copied_where_a_kernel_that_is_not_run_calls_it_too(self):
        other = "kernel void other(global float* y) { y[0] = cube(y[1]); }\n"
        self.write_scale_job(CUBES.replace('#include "cube it.h"', f"{CUBE}\n{other}"), JOB)
        self.fix("scale.toml")
        self.untraced("git", "apply", "fix.patch")
        patched = (self.folder / "scale.cl").read_text()
        for part in (CUBE, other, "y[i] = cube_for_scale(x[i])"):
            self.assertIn(part, patched)

    @needs_simulator
    def test_loads_are_widened_on_top_of_a_running_value_that_gains_nothing_alone(self):
        self.add_fault_driver()
        self.write_scale_job("""
            __kernel void scale(__global const float* x, __global float* y, int n) {
              int i = get_global_id(0);
              if (i >= n) return;
              y[i] = 0;
              for (int k = 0; k < n; k++) y[i] += x[k];
            }""", SCALE_JOB)
        result = self.measure("fix", "scale.toml", "--device", "gpu", "--size", 128,
                              env={"FAULT_ITEM_NS": "400000"})
        self.assertIn("with a value kept in a variable during a loop, and with its loops moving "
                      "several elements at a time",
                      [one["change"] for one in result["tried_changes"]])

    def test_without_libclang_the_launch_is_tried_and_another_output_gets_no_time(self):
        # Relaxed maths takes (x + big) - big for x.
        self.write_scale_job(SCALE_KERNEL.replace("2.0f * x[i]", "(x[i] + 65536.0f) - 65536.0f"),
                             SCALE_JOB)
        result = self.fix("scale.toml", env={"CLCOMPARE_LIBCLANG": "missing.so"})
        self.assertIn("Only the launch was tried, since libclang", self.report)
        (relaxed,) = [one for one in result["tried_changes"] if "relaxed" in one["change"]]
        self.assertEqual((relaxed["outcome"], relaxed["speedup"]), ("different-output", None))
        self.assertEqual([fix for fix in result["fixes"] if fix["trades_accuracy"]], [])

    def test_ctrl_c_keeps_the_best_patch_and_states_no_gain(self):
        self.write_cubes()
        saved = self.folder / "result.json"
        with subprocess.Popen([BINARY, "fix", "scale.toml", "--json", saved], cwd=self.folder,
                              env=self.environment, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL, text=True) as process:
            while process.poll() is None and not (saved.exists()
                                                  and json.loads(saved.read_text())["fixes"]):
                time.sleep(0.02)
            process.send_signal(signal.SIGINT)
            self.assertIn("fix.patch holds the best changes", words(process.communicate()[0]))
        self.assertEqual(process.returncode, 130)
        self.assertIsNone(json.loads(saved.read_text())["fixes"][0]["speedup"])
        self.untraced("git", "apply", "fix.patch")

    def test_bad_usage_is_refused_before_anything_runs(self):
        self.write_scale_job()
        for arguments, phrase in (([], "one job file"), (["matmul"], "built in"),
                                  (["scale.toml", "--once"], "only to a whole program"),
                                  (["scale.toml", "--patch", "scale.cl"], "which is no patch"),
                                  (["scale.toml", "--size", "1,2"], "one size"),
                                  (["--size", 4, "--", "true"], "does not apply to a program")):
            self.assertIn(phrase, self.run_clcompare("fix", *arguments, exit_code=2).stderr)


class Programs(FixTest):
    def test_a_source_in_a_string_is_handed_over_and_a_launch_is_changed_at_its_line(self):
        self.write("host.c", HOST)
        self.untraced("cc", "-g", "-I", PROGRAMS, "host.c", "-o", "host", "-lOpenCL")
        result = self.fix("--", "./host")

        self.assertEqual(self.output, "27\n")
        self.assertEqual([(one["label"], one["check"], one["runs"]) for one in result["traces"]],
                         [("old", "agreed", 1), ("new", "agreed", 1)])
        code, launch = result["fixes"]
        self.assertIn("no file that clcompare could find", self.report)
        self.untraced("git", "apply", "fix.patch")
        self.assertNotIn("pow(", (self.folder / code["new_file"]).read_text())
        line = HOST[:HOST.index("// launch")].count("\n") + 1
        self.assertIn(f"host.c:{line}", launch["host_changes"][0])
        self.assertEqual([one["kernels"][0]["local"] == [1] for one in result["traces"]],
                         [True, False])

        result["traces"][1]["wall_s"] += 1
        result["traces"][1]["kernels"][0]["total_s"] = 0.9
        self.write("slower.json", json.dumps(result))
        self.assertRegex(words(self.run_clcompare("report", "slower.json").stdout),
                         "host spends .* in its kernels .* The whole of it takes 1.* "
                         "the changes do not explain that: .* "
                         "That is for the captured launch: .* it took 900 ms")


class Cures(FixTest):
    @needs_simulator
    def test_a_finding_is_confirmed_dropped_or_left_with_no_promise(self):
        self.write_cubes()
        result = self.measure("explain", "scale.toml", "--device", "cpu", *BRIEFLY)
        check_schema(result)

        def finding_with(**outcome):
            for tried in result["tried_changes"]:
                tried.update(outcome)
            self.write("saved.json", json.dumps(result))
            self.report = self.run_clcompare("explain", "saved.json").stdout
            return next((one for one in self.measure("explain", "saved.json")["findings"]
                         if one["code"] == "expensive-maths"), None)

        confirmed = finding_with()
        self.assertIn(confirmed["gain"], [one["speedup"] for one in result["tried_changes"]])
        self.assertIn("- return pow(x, 3.0f);", self.report)
        self.assertIsNone(finding_with(outcome="no-gain", speedup=1, removes_fault=True))
        left = finding_with(removes_fault=False)
        self.assertEqual((left["gain"], left["estimated_gain"], left["lines"]), (None, None, [2]))
