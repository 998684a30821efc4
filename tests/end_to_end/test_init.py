"""clcompare init: drafts run as they are, and nothing is overwritten."""

import re
import tomllib

import numpy as np

from harness import ROOT, SCALE_KERNEL
from job_runs import JobTest


class InitTest(JobTest):
    def draft(self, kernel, *arguments, size=256):
        """Drafts a job and runs it. Gives the job, and its outputs."""
        self.write("my.cl", kernel)
        self.run_clcompare("init", "my.cl", *arguments)
        job = tomllib.loads((self.folder / "my.toml").read_text())
        return job, self.run_job("my.toml", "--size", size)[1]

    def test_an_element_wise_kernel_with_typedefs(self):
        job, outputs = self.draft("""
            typedef double DATA_TYPE;
            typedef unsigned int extent;
            __kernel void add(__global DATA_TYPE* a, __constant float* b, __global DATA_TYPE* c,
                              extent limit, DATA_TYPE k) {
              int i = get_global_id(0);  // a[i] = 0
              if (i >= limit) return;
              c[i] = a[i] + k * b[i];
            }""", size=1001)
        self.assertEqual({name: (b["type"], b["access"]) for name, b in job["buffers"].items()},
                         {"a": ("double", "in"), "b": ("float", "in"), "c": ("double", "out")})
        self.assertEqual(job["launch"][0]["args"], ["a", "b", "c", "uint(n)", "double(0.5)"])
        self.assertEqual(job["work"], {"flops": "2*n", "bytes": "20*n"})
        self.assertIn("sweep_from", job["size"])
        self.assertTrue(np.all((outputs["c"] > 0.14) & (outputs["c"] < 1.5)))

    def test_strides_and_vector_loads(self):
        job, _ = self.draft("""
            kernel void f(global uchar* rgb, global uchar* grey, global float* v, global float* w) {
              size_t i = get_global_id(0);
              grey[i] = (rgb[3 * i] + rgb[i * 3 + 2]) / 2;
              vstore4(2 * vload4(i, v), i, w);
            }""")
        self.assertEqual([(b["count"], b["access"]) for b in job["buffers"].values()],
                         [("3*n", "in"), ("n", "out"), ("4*n", "in"), ("4*n", "out")])

    def test_a_stencil_that_skips_its_border(self):
        job, _ = self.draft("""
            __kernel void blur(__global const float* in, __global float* out, int w, int h) {
              int x = get_global_id(0), y = get_global_id(1);
              if (x > 0 && y > 0 && x < w - 1 && y < h - 1)
                out[y * w + x] = WEIGHT * (in[y * w + x - 1] + in[(y + 1) * w + x]);
            }""", "--define", "WEIGHT=0.5f", size=37)
        self.assertEqual(job["defines"], {"WEIGHT": "0.5f"})
        self.assertEqual([job["buffers"]["out"][k] for k in ("count", "access")], ["n*n", "inout"])
        self.assertEqual(len(job["launch"][0]["global"]), 2)

    def test_a_reduction_with_a_local_argument(self):
        job, outputs = self.draft("""
            __kernel void sum(__global const int* x, __global int* sums, __local int* tile) {
              int item = get_local_id(0);
              tile[item] = x[get_global_id(0)];
              for (int step = get_local_size(0) / 2; step > 0; step /= 2) {
                barrier(CLK_LOCAL_MEM_FENCE);
                if (item < step) tile[item] += tile[item + step];
              }
              if (item == 0) sums[get_group_id(0)] = tile[0];
            }""", size=1024)
        self.assertEqual(job["size"]["multiple_of"], 256)
        self.assertEqual(outputs["sums"].shape, (4,))

    def test_several_kernels_with_structs_indices_and_a_matrix(self):
        job, _ = self.draft("""
            typedef struct { float x, y, mass; } Body;
            __kernel void weigh(__global const Body* bodies, __global int* at, __global float* v) {
              int i = get_global_id(0);
              v[i] = bodies[at[i]].mass;
            }
            __kernel __attribute__((reqd_work_group_size(8, 1, 1)))
            void apply(__global float* a, __global float* v, __global float* y, int n) {
              int i = get_global_id(0);
              for (int j = 0; j < n; ++j) y[i] += a[i * n + j] * v[j];
            }
            __kernel void move(Body body) {}""")
        buffers = job["buffers"]
        self.assertEqual([launch["kernel"] for launch in job["launch"]], ["weigh", "apply"])
        self.assertEqual({name: b["count"] for name, b in buffers.items()},
                         {"bodies": "12*n", "at": "n", "v": "n", "a": "n*n", "y": "n"})
        self.assertEqual(buffers["at"]["fill"], {"random": [0, "n"]})
        self.assertEqual((buffers["v"]["access"], buffers["y"]["access"]), ("out", "inout"))
        self.assertEqual(job["launch"][1]["local"], ["8"])
        self.assertIn('Left out: move takes "Body body"', (self.folder / "my.toml").read_text())

    def test_a_kernel_saved_on_windows_under_any_name(self):
        (self.folder / "é d").mkdir()
        (self.folder / "é d" / 'a "b".CL').write_bytes(
            ("\ufeff" + SCALE_KERNEL.replace("\n", "\r\n")).encode())
        self.run_clcompare("init", 'é d/a "b".CL')
        case, _ = self.run_job('é d/a "b".toml', "--size", 10)
        self.assertEqual(case["workload"], 'a "b"')

    def test_the_tutorial(self):
        page = (ROOT / "docs" / "tutorial.md").read_text()
        kernel, function = re.findall(r"```c\n(.*?)```", page, re.DOTALL)
        self.write("gain.cl", kernel)
        self.write("gain.c", function)
        self.run_clcompare("init", "gain.cl")
        draft = (self.folder / "gain.toml").read_text()
        self.assertIn(draft, page)
        head, native = draft.split("# [native]")
        self.write("gain.toml", head + "[native]" + native.replace("# ", ""))
        self.assertEqual(self.run_job("gain.toml", "--size", 1000)[0]["check"], "verified")

    def test_it_never_overwrites(self):
        self.write("my.cl", SCALE_KERNEL)
        job = self.write("my.toml", "mine")
        self.assertIn("my.toml exists already", self.refusal("init", "my.cl"))
        self.assertEqual(job.read_text(), "mine")
        job.unlink()
        job.symlink_to("elsewhere")
        self.refusal("init", "my.cl")
        self.assertFalse((self.folder / "elsewhere").exists())

    def test_what_cannot_be_drafted_writes_nothing(self):
        kernels = {
            "my.cl:2": "\n__kernel void k(__global int* x) { x[0] = TILE; }",
            "no __kernel": "int helper(void) { return 1; }",
            "image2d_t": "__kernel void k(__read_only image2d_t picture) {}",
        }
        for cause, kernel in kernels.items():
            self.write("my.cl", kernel)
            self.assertIn(cause, self.refusal("init", "my.cl"))
        self.assertIn("cannot read", self.refusal("init", "gone.cl"))
        self.assertEqual(list(self.folder.glob("*.toml")), [])
