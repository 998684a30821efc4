"""The native baseline gets the whole CPU, and the result says how much of it was used."""

import os
import shutil
import subprocess
import unittest

from harness import BRIEFLY, SCALE_JOB, SCALE_NATIVE, CommandTest, only_case

CORES = len(os.sched_getaffinity(0))

# Notes what each call is given, in a file.
PROBING_FUNCTION = r"""
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
void scale(const float* x, float* y, int n) {
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  threads = 1;
  FILE* log = fopen("FOLDER/calls", "a");
  fprintf(log, "%d %s\n", threads, getenv("OPENBLAS_NUM_THREADS") ? "limited" : "free");
  fclose(log);
  for (int i = 0; i < n; ++i) y[i] = 2.0f * x[i];
}
"""

ERRNO_FUNCTION = """
#include <math.h>
void scale(const float* x, float* y, int n) {
  for (int i = 0; i < n; ++i) y[i] = (math_errhandling & MATH_ERRNO ? 0 : 2) * x[i];
}
"""

# Stands in for a build of OpenBLAS. PARALLEL is what openblas_get_parallel answers.
SMALL_BLAS = """
void cblas_sgemm(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                 const float* a, int lda, const float* b, int ldb, float beta, float* c, int ldc) {
  for (int i = 0; i < m * n; ++i) {
    float sum = 0;
    for (int j = 0; j < k; ++j) sum += a[i / n * lda + j] * b[j * ldb + i % n];
    c[i / n * ldc + i % n] = alpha * sum;
  }
}
void cblas_dgemm(void) {}
void openblas_set_num_threads(int threads) {}
int openblas_get_num_threads(void) { return 1; }
int openblas_get_parallel(void) { return PARALLEL; }
char* openblas_get_config(void) { return PARALLEL ? "OpenBLAS threaded" : "OpenBLAS serial"; }
char* openblas_get_corename(void) { return "Generic"; }
"""


class Builds(CommandTest):
    def test_maths_functions_need_not_set_errno(self):
        self.write_scale_job()
        self.write("scale.c", ERRNO_FUNCTION)
        result = self.measure("scale.toml", *BRIEFLY)
        self.assertEqual(only_case(result, device="cpu0")["check"], "verified")

    def test_an_unoptimised_function_is_named_beside_the_verdict(self):
        self.write_scale_job(job=SCALE_JOB + SCALE_NATIVE + 'options = "-O0"\n')
        self.assertRegex(str(self.measure("scale.toml", *BRIEFLY)["caveats"]), "is weak.*-O0")

    def test_openblas_runs_the_kernels_that_were_chosen_for_it(self):
        result = self.measure("matmul", "--device", "native", "--size", 64, *BRIEFLY)
        chosen = result["devices"][0]["settings"].get("OPENBLAS_CORETYPE", "")
        self.assertIn(chosen.lower(), only_case(result)["build_options"].lower())


@unittest.skipIf(CORES < 2, "one core leaves no threads to choose")
class Threads(CommandTest):
    def calls_under(self, **environment):
        """The numbers of threads that the native function got, and the state of OpenBLAS."""
        self.write_scale_job()
        self.write("scale.c", PROBING_FUNCTION.replace("FOLDER", str(self.folder)))
        log = self.write("calls", "")
        self.result = self.measure("scale.toml", "--device", "native", *BRIEFLY, env=environment)
        return set(log.read_text().splitlines())

    def test_a_function_with_no_threads_is_reported_with_one(self):
        result = self.measure(self.write_scale_job(), "--size", "1Mi", *BRIEFLY)
        native = only_case(result, device="native")
        self.assertEqual(native["tuning"], {"threads": "1"})
        self.assertTrue(0 < native["cores_used"] < 1.25, native["cores_used"])
        self.assertGreater(only_case(result, device="cpu0")["cores_used"], 0)

    def test_the_idle_threads_of_openblas_are_not_counted_as_busy(self):
        case = only_case(self.measure("matmul", "--size", 16, "--device", "native", *BRIEFLY))
        self.assertLessEqual(case["cores_used"], int(case["tuning"]["threads"]))

    def test_settings_that_pin_or_limit_a_library_are_set_aside(self):
        for name, value in (("OMP_PROC_BIND", "true"), ("OMP_PLACES", "cores"),
                            ("OPENBLAS_NUM_THREADS", "1")):
            with self.subTest(name):
                self.assertIn(f"{CORES} free", self.calls_under(**{name: value}))
                self.assertEqual(self.result["machine"]["cores"], CORES)

    def test_a_limit_on_openmp_is_kept_and_recorded(self):
        for name in ("OMP_NUM_THREADS", "OMP_THREAD_LIMIT"):
            with self.subTest(name):
                self.assertEqual(self.calls_under(**{name: "1"}), {"1 free"})
                self.assertEqual(only_case(self.result)["tuning"], {"threads": "1"})
                self.assertEqual(self.result["machine"]["environment"][name], "1")

    def test_clang_gets_the_choice_of_threads_too(self):
        self.assertTrue(shutil.which("clang"), "tools/test installs clang")
        self.assertLessEqual({"1 free", f"{CORES} free"}, self.calls_under(CC="clang"))

    def test_fedoras_threaded_openblas_is_preferred_and_its_serial_one_is_named(self):
        def measure_after_installing(name, parallel):
            subprocess.run(["cc", "-shared", "-fPIC", f"-DPARALLEL={parallel}", "-o",
                            self.folder / name, self.write("blas.c", SMALL_BLAS)], check=True)
            return self.measure("matmul", "--device", "native", "--size", 128, *BRIEFLY,
                                env={"LD_LIBRARY_PATH": str(self.folder)})
        serial = only_case(measure_after_installing("libopenblas.so.0", 0))
        self.assertEqual(serial["build_options"], "OpenBLAS serial (Generic, no threads)")
        threaded = only_case(measure_after_installing("libopenblasp.so.0", 1))
        self.assertEqual(threaded["build_options"], "OpenBLAS threaded (Generic)")

    def test_a_containers_quota_sizes_the_threads_of_both_sides(self):
        self.write("cgroup/cpu.max", "150000 100000\n")
        quota = {"CLCOMPARE_CGROUP_FOLDER": str(self.folder / "cgroup")}
        self.assertEqual(self.calls_under(**quota), {"1 free"})
        self.assertEqual(self.result["machine"]["cpu_quota"], 1.5)
        self.assertIn(f"1.5 of the {CORES} CPUs", str(self.result["warnings"]))
        devices = self.measure("devices", env=quota)["devices"]
        self.assertEqual({device["id"]: device["compute_units"] for device in devices},
                         {"cpu0": 1, "native": 1})
        self.assertNotIn("POCL_AFFINITY", devices[0]["settings"])

        self.write("cgroup/cpu.max", f"{CORES}00000 100000\n")
        self.assertIn(f"{CORES} free", self.calls_under(**quota))
        self.assertNotIn("cpu_quota", self.result["machine"])
