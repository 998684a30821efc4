"""What `fix` does to keep a program's patch right beyond the launch that it captured."""

from harness import needs_simulator
from test_fix import FixTest
from traced import PROGRAMS

HOST = """
#include "host.h"
static cl_program program;
static void run(const char *name, cl_mem x, cl_mem y, int n, size_t items, size_t group) {
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  clSetKernelArg(kernel, 0, sizeof x, &x);
  clSetKernelArg(kernel, 1, sizeof y, &y);
  clSetKernelArg(kernel, 2, sizeof n, &n);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, group ? &group : NULL, 0, NULL, NULL);
}
static cl_mem ramp(int n) {
  float *values = malloc(4 * n);
  for (int i = 0; i < n; ++i) values[i] = 1 + i * 1e-5f;
  return clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4 * n, values, NULL);
}
static void print(cl_mem buffer, int n) {
  unsigned *words = malloc(4 * n), hash = 0;
  clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4 * n, words, 0, NULL, NULL);
  for (int i = 0; i < n; ++i) hash = hash * 31 + words[i];
  printf("%u\\n", hash);
}
int main(int count, char **words) {
  static char source[9999];
  start();
  fread(source, 1, sizeof source - 1, fopen(count > 1 ? words[1] : "work.cl", "r"));
  program = program_from(source);
  STEPS
}
"""

DOUBLING = """\
kernel void work(global const float *x, global float *y, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = 2 * x[i];
}
"""


class ProgramFixTest(FixTest):
    def build(self, source, steps):
        self.write("work.cl", source)
        self.write("host.c", HOST.replace("STEPS", steps))
        self.untraced("cc", "-w", "-I", PROGRAMS, "host.c", "-o", "host", "-lOpenCL")


class OtherLaunches(ProgramFixTest):
    @needs_simulator
    def test_a_change_that_only_another_launch_cannot_bear_is_left_out(self):
        # The second launch relies on its range, and passes one buffer twice.
        self.build(DOUBLING, """
            cl_mem x = ramp(1000003), y = ramp(1000003), few = ramp(1009);
            run("work", x, y, 1000003, 1000003, 1);
            run("work", few, few, 1000003, 1009, 1);
            print(y, 1000003);
            print(few, 1009);""")
        result = self.fix("--", "./host")

        self.assertIn(("unsafe", "in another of the program's launches, the simulator finds a new "
                       "out-of-bounds"),
                      [(one["outcome"], one["reason"]) for one in result["tried_changes"]])
        self.assertEqual([fix for fix in result["fixes"] if fix["host_changes"]], [])
        self.assertNotIn("restrict", str(result["tried_changes"]))


class OtherKernels(ProgramFixTest):
    def test_a_build_option_that_another_kernel_of_the_source_cannot_bear_is_left_out(self):
        # Relaxed maths makes one product of the divisions, and takes (x + big) - big for x.
        self.build("""
            kernel void work(global const float *x, global float *y, int n) {
              float v = x[get_global_id(0)];
              y[get_global_id(0)] = v""" + " / 1.01f" * 60 + """;
            }
            kernel void rounded(global const float *x, global float *y, int n) {
              y[get_global_id(0)] = (x[get_global_id(0)] + 65536.0f) - 65536.0f;
            }""", """
            cl_mem x = ramp(1 << 18), y = ramp(1 << 18), z = ramp(1 << 18);
            run("work", x, y, 0, 1 << 18, 64);
            run("rounded", x, z, 0, 1 << 18, 64);
            print(z, 1 << 18);""")
        result = self.fix("--kernel", "work,rounded", "--once", "--", "./host",
                          env={"CLCOMPARE_LIBCLANG": "missing.so"})
        self.assertIn("for `rounded`, its output differs",
                      [one["reason"] for one in result["tried_changes"]])
        self.assertEqual([fix for fix in result["fixes"] if fix["trades_accuracy"]], [])


class SecondRun(ProgramFixTest):
    def test_a_trade_of_accuracy_that_the_program_cannot_bear_is_taken_back(self):
        self.build("""
            kernel void work(global const float *x, global float *y, int n) {
              int i = get_global_id(0);
              y[i] = pow(x[i], 2.2f);
            }
            kernel void scramble(global const uint *x, global uint *y, int n) {
              y[get_global_id(0)] = x[get_global_id(0)] * 2654435761u;
            }""", """
            cl_mem x = ramp(1 << 18), y = ramp(1 << 18), z = ramp(4096);
            run("work", x, y, 0, 1 << 18, 64);
            run("scramble", y, z, 0, 4096, 64);
            print(z, 4096);""")
        result = self.fix("--kernel", "work", "--", "./host")

        tried = result["tried_changes"]
        last_trade = max(i for i, one in enumerate(tried) if one["trades_accuracy"])
        self.assertIn(("different-output", True),
                      [(one["outcome"], one["trades_accuracy"]) for one in tried
                       if "the whole program" in (one["reason"] or "")])
        self.assertLess(last_trade + 1, len(tried))
        self.assertEqual([fix for fix in result["fixes"] if fix["trades_accuracy"]], [])
        if result["patch"]:
            self.assertNotIn("log2", (self.folder / "fix.patch").read_text())

    @needs_simulator
    def test_a_rewrite_that_needs_another_range_goes_into_a_file_of_its_own(self):
        steps = """
            cl_mem x = ramp(100003), y = ramp(100003);
            run("work", x, y, 100003, ITEMS, 64);
            print(y, 100003);"""
        self.build(DOUBLING, steps.replace("ITEMS", "100032"))
        self.add_fault_driver()
        result = self.fix("--on", "gpu", "--", "./host", env={"FAULT_ITEM_NS": "100"})
        expected = self.output

        (fix,) = result["fixes"]
        self.assertIn("divide dimension 0 of its range by 4", fix["host_changes"][0])
        self.assertEqual([one["check"] for one in result["traces"]], ["agreed", "agreed"])
        self.untraced("git", "apply", "fix.patch")
        self.assertEqual((self.folder / "work.cl").read_text(), DOUBLING)
        self.assertEqual(fix["new_file"], "work.new-launch.cl")
        self.build(DOUBLING, steps.replace("ITEMS", "25024"))
        (self.folder / "vendors/faulty.icd").unlink()
        self.assertEqual(self.untraced("./host", "work.new-launch.cl"), expected)
        self.assertNotEqual(self.untraced("./host"), expected)
