"""Jobs that stand in for real host programs, jobs as people save them, and jobs with mistakes."""

import numpy as np

from harness import SCALE_FUNCTION, SCALE_JOB, SCALE_KERNEL, SCALE_NATIVE
from job_runs import JobTest


class HostProgramsTest(JobTest):
    def test_elimination_with_an_index_and_ranges_that_shrink_to_nothing(self):
        self.write("include/types.h", "typedef ELEMENT DATA_TYPE;\n")
        self.write("kernels/index.h", "#define AT(row, column) a[(row) * n + (column)]\n")
        self.write("kernels/lu.cl", """
            #include <types.h>
            #include "index.h"
            __kernel void divide(__global DATA_TYPE* a, int k, int n) {
              AT(k + 1 + get_global_id(0), k) /= AT(k, k);
            }
            __kernel void update(__global DATA_TYPE* a, int k, int n) {
              size_t j = k + 1 + get_global_id(0), i = k + 1 + get_global_id(1);
              AT(i, j) -= AT(i, k) * AT(k, j);
            }""")
        job = self.write("lu.toml", """
            source = "kernels/lu.cl"
            options = "-I include"
            size.default = 5
            defines.ELEMENT = "double"
            buffers.a = { type = "ELEMENT", count = "n*n", access = "inout", fill.file = "a.npy" }
            repeat = { times = "n", index = "k" }
            [[launch]]
            kernel = "divide"
            args = ["a", "int(k)", "int(n)"]
            global = ["n - 1 - k"]
            local = [1]
            [[launch]]
            kernel = "update"
            args = ["a", "int(k)", "int(n)"]
            global = ["n - 1 - k", "n - 1 - k"]
            local = [1, 1]
            """)
        matrix = np.random.default_rng(1).uniform(size=(5, 5)) + 5 * np.eye(5)
        np.save(self.folder / "a.npy", matrix)
        case, outputs = self.run_job(job)
        factors = outputs["a"].reshape(5, 5)
        np.testing.assert_allclose((np.tril(factors, -1) + np.eye(5)) @ np.triu(factors), matrix)
        self.assertEqual((case["precision"], case["check"]), ("f64", "unchecked"))

    def test_swaps_between_stages_for_any_number_of_passes(self):
        self.write("path.cl", """
            __kernel void start(__global int* row) { row[get_global_id(0)] = get_global_id(0); }
            __kernel void add(__global const int* from, __global int* to, int t) {
              int i = get_global_id(0);
              to[i] = from[(i + 1) % 8] + t;
            }
            __kernel void negate(__global int* row) { row[get_global_id(0)] *= -1; }""")
        job = self.write("path.toml", """
            source = "path.cl"
            size.default = 1
            buffers.row = { type = "int", count = 8, access = "out" }
            buffers.next = { type = "int", count = 8, access = "scratch" }
            repeat = { times = "n - 1", index = "t", swap = [["row", "next"]] }
            launch = [
              { kernel = "start", args = ["row"], global = [8], stage = "before" },
              { kernel = "add", args = ["row", "next", "int(t)"], global = [8] },
              { kernel = "negate", args = ["row"], global = [8], stage = "after" },
            ]""")
        for passes in (0, 3, 4):
            _, outputs = self.run_job(job, "--size", passes + 1)
            expected = -(np.roll(np.arange(8), -passes) + sum(range(passes)))
            np.testing.assert_array_equal(outputs["row"], expected)

    def test_structs_and_random_indices_with_a_cpp_function(self):
        self.write("record.h", "typedef struct { float weight; int count; } Record;\n")
        self.write("pick.cl", """
            #include "record.h"
            kernel void pick(global const Record* records, global int* at, global float* y) {
              Record record = records[at[get_global_id(0)]];
              y[get_global_id(0)] = record.weight * record.count;
            }""")
        self.write("pick.cpp", """
            #include "record.h"
            static void pick(const Record* records, const int* at, float* y, int n) {
              for (int i = 0; i < n; ++i) y[i] = records[at[i]].weight * records[at[i]].count;
            }
            int main() {}""")
        records = np.array([(0.5, 2), (1.5, 4), (2.5, 6)], [("weight", "f4"), ("count", "i4")])
        records.tofile(self.folder / "records.bin")
        case, outputs = self.run_job(self.write("pick.toml", """
            source = "pick.cl"
            size.default = 64
            launch = { kernel = "pick", args = ["records", "at", "y"], global = ["n"] }
            [native]
            source = "pick.cpp"
            function = "pick"
            args = ["records", "at", "y", "int(n)"]
            [buffers]
            records = { type = "uchar", count = 24, access = "in", fill.file = "records.bin" }
            at = { type = "int", count = "n", access = "in", fill.random = [0, 3] }
            y = { type = "float", count = "n", access = "out" }
            """))
        self.assertEqual(case["check"], "verified")
        self.assertEqual(set(outputs["y"]), {1, 6, 15})


class SavedFilesTest(JobTest):
    def write_files(self, folder, stem, ending, prefix="", line_end="\n"):
        files = {
            f"{stem}.{ending}": (SCALE_JOB + SCALE_NATIVE).replace('"scale.c', f'"{stem}.c'),
            f"{stem}.cl": '#include "two.h"\n' + SCALE_KERNEL.replace("2.0f", "TWO"),
            f"{stem}.c": SCALE_FUNCTION,
            "two.h": "#define TWO \\\n  2.0f\n",
        }
        (self.folder / folder).mkdir()
        for name, text in files.items():
            saved = prefix + text.replace("\n", line_end)
            (self.folder / folder / name).write_bytes(saved.encode())
        return f"{folder}/{stem}.{ending}"

    def test_crlf_a_byte_order_mark_spaces_and_accents_change_nothing(self):
        clean_case, clean = self.run_job(self.write_files("clean", "scale", "toml"))
        case, outputs = self.run_job(
            self.write_files("mes données", "à l'échelle", "TOML", "\ufeff", "\r\n"))
        np.testing.assert_array_equal(outputs["y"], clean["y"])
        self.assertEqual(case["check"], "verified")
        self.assertEqual(case["source_hash"], clean_case["source_hash"])


class MistakesTest(JobTest):
    def test_each_gives_the_file_the_line_and_the_cause(self):
        mistakes = [
            ("access =", "acess =", ':13: unknown key "acess"', 'did you mean "access"?'),
            ('["x", "y",', '["x", "yy",', ':21: unknown buffer "yy"', 'did you mean "y"?'),
            ('"8*n"', '"8*m"', ':9: unknown name "m"', 'did you mean "n"?'),
            ('"8*n"', '"n*n*n*n*n*n*n"', ":9: 64-bit overflow", "n = 1000"),
            ("[work]", '[params]\na = "b"\nb = "a"\n[work]', ":8: a cycle", "a -> b -> a"),
            ("random = [1, 2]", 'file = "scale.c"', ":14: scale.c has", "needs 4000"),
            ("[[launch]]", "[repeat]\ntimes = 1e9\n[[launch]]", ":20: ", "limit of 100000"),
            ("[size]", "[size", ":5: ", "not valid TOML"),
            ("[size]", "[\x01size]", ":5: ", "not valid TOML"),
        ]
        for right, wrong, place, cause in mistakes:
            with self.subTest(wrong):
                self.write_scale_job(job=SCALE_JOB.replace(right, wrong, 1))
                message = self.refusal("scale.toml")
                self.assertIn("scale.toml" + place, message)
                self.assertIn(cause, message)

    def test_a_size_that_overflows_an_argument(self):
        self.write_scale_job(job=SCALE_JOB.replace("int(n)", "int(n*n)"))
        self.assertIn("scale.toml:21: int(n*n) is 10000000000, which overflows int",
                      self.refusal("scale.toml", "--size", "100k"))
