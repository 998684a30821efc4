"""clcompare init: drafts run as they are, guesses show, and nothing is overwritten."""

import re
import shlex
import shutil
import tomllib

import numpy as np

from harness import BINARY, BRIEFLY, ROOT, SCALE_KERNEL, only_case, words
from job_runs import JobTest


def counts_of(job):
    return {name: buffer.get("count") for name, buffer in job["buffers"].items()}


class DraftTest(JobTest):
    def init(self, kernel, *arguments, **options):
        """Gives the draft. What init printed is in self.printed."""
        (self.folder / "my.toml").unlink(missing_ok=True)
        self.write("my.cl", kernel)
        self.printed = self.run_clcompare("init", "my.cl", *arguments, **options).stdout
        return tomllib.loads((self.folder / "my.toml").read_text())

    def draft(self, kernel, *arguments, size=256):
        """Drafts a job and runs it. Gives the job, and its outputs."""
        job = self.init(kernel, *arguments)
        self.assertNotIn("not settled", self.printed)
        return job, self.run_job("my.toml", "--size", size)[1]


class Reading(DraftTest):
    def test_an_element_wise_kernel_with_typedefs(self):
        job, outputs = self.draft("""
            typedef double DATA_TYPE;
            typedef unsigned int extent;
            __kernel void add(__global DATA_TYPE* a, __global float* b, __global DATA_TYPE* c,
                              extent limit, DATA_TYPE k) {
              int i = get_global_id(0);  // a[i] = 0
              if (i >= limit) return;
              c[i] = a[i] + k * b[i];
            }""", size=1001)
        self.assertEqual({name: (b["type"], b["access"]) for name, b in job["buffers"].items()},
                         {"a": ("double", "in"), "b": ("float", "in"), "c": ("double", "out")})
        self.assertEqual(job["launch"][0]["args"], ["a", "b", "c", "uint(n)", "double(0.5)"])
        self.assertEqual(job["guesses"], ["k = 0.5"])
        self.assertNotIn("work", job)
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
        self.assertEqual(job["guesses"], ["w = n and h = n"])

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

    def test_a_volume_that_is_walked_plane_by_plane(self):
        job = self.init("""
            kernel void pile_up(global const float* in, global float* out, int nx, int ny, int nz) {
              int at = get_global_id(0) + get_global_id(1) * nx;
              for (int z = 0; z < nz; ++z, at += nx * ny) out[at] = in[at] * z;
            }""")
        self.assertEqual(job["launch"][0]["args"][2:], ["int(n)"] * 3)
        self.assertEqual(counts_of(job), {"in": "n*n*n", "out": "n*n*n"})

    def test_a_kernel_that_never_asks_for_its_id_runs_once(self):
        job = self.init("""
            kernel void add_up(global const float* x, global float* result, int length) {
              float t = 0;
              for (int i = 0; i < length; ++i) t += x[i];
              result[0] = t;
            }""")
        self.assertEqual(job["launch"][0]["global"], [1])
        self.assertEqual(counts_of(job), {"x": "n", "result": "1"})

    def test_a_counter_has_one_element_and_starts_at_zero(self):
        job = self.init("""
            kernel void count(global const float* x, global int* hits) {
              if (x[get_global_id(0)] > 0.5f) atomic_inc(hits);
            }""")
        self.assertEqual(job["buffers"]["hits"],
                         {"type": "int", "count": "1", "access": "inout", "fill": {"constant": 0}})

    def test_a_loop_count_is_a_guess_that_reports_repeat(self):
        job = self.init("""
            kernel void settle(global float* v, int rounds) {
              size_t i = get_global_id(0);
              for (int k = 0; k < rounds; ++k) v[i] = 3.7f * v[i] * (1.0f - v[i]);
            }""")
        self.assertEqual(job["params"], {"rounds": 100})
        self.assertIn("rounds = 100", self.printed)
        self.assertIn("rests on guesses: rounds = 100",
                      words(self.run_clcompare("my.toml", "--size", 64, *BRIEFLY).stdout))

    def test_a_prediction_counts_the_operations_in_a_loop(self):
        self.init("""
            kernel void product(global const float* p, global const float* q, global float* r) {
              int x = get_global_id(0), y = get_global_id(1), side = get_global_size(0);
              float t = 0;
              for (int k = 0; k < side; ++k) t += p[y * side + k] * q[k * side + x];
              r[y * side + x] = t;
            }""")
        text = self.run_clcompare("predict", "my.toml", "--size", 4096, "--from",
                                  ROOT / "results/h200.json").stdout
        flops = float(re.search(r"([\d.e+]+) FLOP /", text)[1])
        self.assertAlmostEqual(flops / (2 * 4096**3), 1, delta=0.02)

    def test_structs_in_a_buffer_and_by_value(self):
        job, outputs = self.draft("""
            typedef struct { float3 position; float mass; } Body;
            struct Settings { float dt; int count; };
            kernel void grow(global Body* bodies, struct Settings settings) {
              int i = get_global_id(0);
              if (i < settings.count) bodies[i].mass = 2 + settings.dt;
            }""", size=100)
        self.assertEqual(job["structs"]["Body"]["fields"], ["float3 position", "float mass"])
        self.assertEqual(job["launch"][0]["args"], ["bodies", "Settings(0.5, n)"])
        np.testing.assert_array_equal(outputs["bodies"]["mass"], np.full(100, 2.5))

    def test_images_and_a_sampler(self):
        job, outputs = self.draft("""
            kernel void whiten(read_only image2d_t from, write_only image2d_t to, sampler_t how) {
              int2 at = (int2)(get_global_id(0), get_global_id(1));
              write_imagef(to, at, read_imagef(from, how, at) + 1);
            }""", size=32)
        self.assertEqual([b["access"] for b in job["buffers"].values()], ["in", "out"])
        np.testing.assert_array_equal(outputs["to"], np.full((32, 32, 4), 255))


class Mending(DraftTest):
    def test_local_memory_has_room_for_a_halo(self):
        job = self.init("""
            kernel void smooth(global const float* x, global float* y, local float* tile, int n) {
              int i = get_global_id(0), l = get_local_id(0), w = get_local_size(0);
              tile[l + 1] = x[i];
              if (l == 0) tile[0] = x[max(i - 1, 0)];
              if (l == w - 1) tile[w + 1] = x[min(i + 1, n - 1)];
              barrier(CLK_LOCAL_MEM_FENCE);
              y[i] = tile[l] + tile[l + 1] + tile[l + 2];
            }""")
        self.assertIn("local(4*(WORK_GROUP_1D + 2))", job["launch"][0]["args"])

    def test_a_group_shrinks_to_fit_a_local_array(self):
        job = self.init("""
            kernel void reverse(global const int* x, global int* y) {
              local int tile[64];
              event_t copy = async_work_group_copy(
                  tile, x + get_group_id(0) * get_local_size(0), get_local_size(0), 0);
              wait_group_events(1, &copy);
              y[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
            }""")
        self.assertEqual(job["tune"], {"WORK_GROUP_1D": [64]})
        self.assertEqual(counts_of(job), {"x": "n", "y": "n"})

    def test_a_stencil_with_no_guard_starts_inside_its_data(self):
        job, _ = self.draft("""
            kernel void slope(global const float* x, global float* y) {
              int i = get_global_id(0);
              y[i] = x[i + 1] - x[i - 1];
            }""")
        self.assertEqual(job["launch"][0]["offset"], [1])
        self.assertEqual(counts_of(job), {"x": "n + 2", "y": "n + 1"})
        self.assertEqual(job["buffers"]["y"]["access"], "inout")

    def test_rows_of_a_fixed_length_limit_the_size(self):
        job = self.init("""
            kernel void two_planes(global float* planes) {
              planes[get_global_id(0)] = 1;
              planes[get_global_id(0) + 5000] = 2;
            }""")
        self.assertEqual((job["size"]["max"], job["size"]["default"]), (5000, 4096))

    def test_a_loop_through_a_fixed_array_stops_at_its_end(self):
        job = self.init("""
            typedef struct { float sum, parts[12]; } Row;
            kernel void add_up(global Row* rows, int used) {
              global Row* row = rows + get_global_id(0);
              for (int k = 0; k < used; ++k) row->sum += row->parts[k];
            }""")
        self.assertEqual(job["params"], {"used": 12})

    def test_a_flag_that_one_group_waits_for_starts_set(self):
        job, _ = self.draft("""
            kernel void relay(global int* ready, global float* x) {
              if (get_global_id(0) == 0) while (atomic_add(ready, 0) == 0) {}
              x[get_group_id(0) * get_local_size(0) + get_local_id(0)] = 1;
            }""")
        self.assertEqual(job["buffers"]["ready"]["fill"], {"constant": 1})

    def test_a_race_in_the_kernel_is_named_with_its_line_and_never_hidden(self):
        job = self.init("""
            kernel void swap(global int* x, local int* tile) {
              tile[get_local_id(0)] = x[get_global_id(0)];
              x[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
            }""")
        self.assertRegex(self.printed, r"not settled:\n  my.cl:3: data-race: .* on line 4")
        self.assertIn("problems named at the top", job["guesses"][0])


class Choosing(DraftTest):
    def test_kernels_that_feed_each_other_are_chained(self):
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
        self.assertEqual(counts_of(job), {"bodies": "n", "at": "n", "v": "n", "a": "n*n", "y": "n"})
        self.assertEqual(buffers["at"]["fill"], {"random": [0, "n"]})
        self.assertEqual((buffers["v"]["access"], buffers["y"]["access"]), ("out", "inout"))
        self.assertEqual(job["launch"][1]["local"], [8])

    def test_alternatives_get_a_job_each(self):
        job = self.init("""
            kernel void multiply(global float* x, global float* y) {
              y[get_global_id(0)] = 0.5f * x[get_global_id(0)];
            }
            kernel void divide(global float* x, global float* y) {
              y[get_global_id(0)] = x[get_global_id(0)] / 2;
            }""")
        self.assertEqual([launch["kernel"] for launch in job["launch"]], ["multiply"])
        self.run_clcompare(*shlex.split(re.search(r"run: clcompare (init .*)", self.printed)[1]))
        other = tomllib.loads((self.folder / "my-divide.toml").read_text())
        self.assertEqual([launch["kernel"] for launch in other["launch"]], ["divide"])
        self.assertIn('"divide"?', self.refusal("init", "my.cl", "--kernel", "divid"))

    def test_headers_and_options_go_into_the_draft(self):
        self.write("include/gain.h", "#define GAIN 2\n")
        self.write("kernels/k.cl", """
            #include "gain.h"
            kernel void set(global int* x) { x[get_global_id(0)] = GAIN * MORE; }""")
        self.assertIn("-I FOLDER", self.refusal("init", "kernels/k.cl"))
        self.run_clcompare("init", "kernels/k.cl", "-I", "include", "--options", "-DMORE=3")
        _, outputs = self.run_job("kernels/k.toml", "--size", 64)
        np.testing.assert_array_equal(outputs["x"], [6] * 64)

    def test_missing_macros_are_named_at_once_in_a_command_that_works(self):
        self.write("my.cl", """
            kernel void k(global REAL* x) { x[get_global_id(0)] = SCALE * OFFSET; }""")
        message = self.refusal("init", "my.cl")
        self.assertIn("must define REAL, SCALE, OFFSET", message)
        self.run_clcompare(*shlex.split(message.splitlines()[-1])[1:])

    def test_without_the_simulator_the_signature_is_enough(self):
        self.holds_without_simulator = True
        job = self.init(SCALE_KERNEL, executable=shutil.copy(BINARY, self.folder))
        self.assertRegex(self.printed, "Only the kernel's signature could be read.*Oclgrind")
        self.assertIn("the range and the length of each buffer", job["guesses"])
        case = only_case(self.measure("my.toml", "--size", 100, *BRIEFLY))
        self.assertEqual(case["status"], "ok")


class Lacking(DraftTest):
    """Kernel files that leave something to their host program."""

    def advice(self, kernel):
        """What follows the compiler's log."""
        self.write("my.cl", kernel)
        return re.search(r"(?ms)^(Its host|It is a template|[\w .]+ declares).*",
                         self.refusal("init", "my.cl"))[0]

    def follow(self, advice):
        self.run_clcompare(*shlex.split(advice.splitlines()[-1])[1:])

    def test_types_within_a_function_are_no_numbers(self):
        advice = self.advice("""
            kernel void halve(global float* x) {
              INDEX i = get_global_id(0);
              REAL value = x[i];
              x[i] = (WIDE)value / DIVISOR;
            }""")
        self.assertEqual(set(advice.split()[-1].split(",")),
                         {"INDEX=int", "REAL=float", "WIDE=float", "DIVISOR=16"})
        self.follow(advice)

    def test_pieces_of_code_are_named_as_such(self):
        advice = self.advice("""
            KERNEL void each(global float* RESTRICT x, int count MORE_PARAMETERS) {
              int i = get_global_id(0);
              if (i >= count) return;
              LOAD_VALUES
              x[i] = COMBINE(x[i], SCALE);
              STORE_VALUES
            }""")
        code = re.search(r"pieces of code, which no number can stand for: (.*?)\.", advice)[1]
        self.assertEqual(set(code.split(", ")), {"KERNEL", "RESTRICT", "MORE_PARAMETERS",
                                                 "LOAD_VALUES", "COMBINE", "STORE_VALUES"})
        self.assertIn("also lacks SCALE.", advice)
        self.assertNotIn("--define", advice)

    def test_placeholders_are_named_and_the_kernel_s_own_variables_are_not(self):
        for mark in ("${TYPE}", "{{ type }}", "%(type)s", "@TYPE@"):
            advice = self.advice("""
                kernel void copy(global MARK* from, global MARK* to) {
                  MARK value = from[get_global_id(0)];  // costs $5
                  to[get_global_id(0)] = value;
                }""".replace("MARK", mark))
            self.assertIn(f"replaces the placeholder {mark} before", advice)

    def test_a_struct_is_found_in_a_file_beside_the_kernel(self):
        kernel = """
            kernel void weigh(global const Body* bodies, global float* weights) {
              weights[get_global_id(0)] = 10 * fmax(2, bodies[get_global_id(0)].mass);
            }"""
        self.write("other.cl", "kernel void use(global Body* bodies) {}")
        self.assertIn("--define Body=TYPE", self.advice(kernel))
        self.write("the types.cl", """
            typedef struct { float height, mass; } Body;
            kernel void clear(global Body* bodies) { bodies[get_global_id(0)].mass = 0; }""")
        self.follow(self.advice(kernel))
        job = tomllib.loads((self.folder / "my.toml").read_text())
        self.assertEqual(job["source"], ["the types.cl", "my.cl"])
        np.testing.assert_array_equal(self.run_job("my.toml", "--size", 8)[1]["weights"], [20] * 8)

    def test_files_in_other_folders_are_joined(self):
        self.write("common/gain.h", "#define GAIN 3\n")
        self.write("common/gain.cl", '#include "gain.h"\nint gain(void) { return GAIN; }')
        self.write("kernels/k.cl", "kernel void k(global int* x) { x[get_global_id(0)] = gain(); }")
        self.run_clcompare("init", "common/gain.cl", "kernels/k.cl")
        np.testing.assert_array_equal(self.run_job("kernels/k.toml", "--size", 8)[1]["x"], [3] * 8)


class Guessing(DraftTest):
    def test_a_range_that_shares_n_with_an_image(self):
        job = self.init("""
            constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_LINEAR;
            kernel void probe(read_only image3d_t field, global float4* points) {
              points[get_global_id(0)] = read_imagef(field, smooth, points[get_global_id(0)]);
            }""")
        self.assertIn("probe has n work-items and field has n x n x n pixels", job["guesses"])

    def test_a_range_that_shares_n_with_a_loop(self):
        job = self.init("""
            kernel void weigh(global const float* weights, int terms, global float* y) {
              for (int k = 0; k < terms; ++k) y[get_global_id(0)] += weights[k];
            }""")
        self.assertEqual(job["guesses"], ["terms = n and weigh has n work-items"])

    def test_a_macro_that_is_only_tested(self):
        job = self.init("""
            #ifndef GAIN
            #define GAIN 2
            #endif
            kernel void set(global int* x) {
            #if defined(CLAMP) || GIVEN || OPTION || defined(cl_khr_fp16)
              x[get_global_id(0)] = GAIN;
            #endif
            }""", "--define", "GIVEN=1", "--options=-DOPTION=1")
        self.assertEqual(job["guesses"], ["the host does not define CLAMP"])


class Files(DraftTest):
    def test_a_long_chain_is_cut_and_the_rest_is_counted(self):
        job = self.init("".join(f"""
            kernel void step{k}(global const float* b{k}, global float* b{k + 1}) {{
              b{k + 1}[get_global_id(0)] = b{k}[get_global_id(0)] + 1;
            }}""" for k in range(300)))
        self.assertEqual([launch["kernel"] for launch in job["launch"]],
                         [f"step{k}" for k in range(16)])
        self.assertIn("step35, and 264 more.", self.printed)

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
            "image2d_array_t": "__kernel void k(__read_only image2d_array_t pictures) {}",
        }
        for cause, kernel in kernels.items():
            self.write("my.cl", kernel)
            self.assertIn(cause, self.refusal("init", "my.cl"))
        self.assertIn("cannot read", self.refusal("init", "gone.cl"))
        self.assertEqual(list(self.folder.glob("*.toml")), [])
