"""The simulator's counts, against figures worked out by hand for warps of 32 lanes."""

import numpy as np

from small_jobs import FIRST_LINE, SmallJobTest, total

WARPS = 1024 // 32


class Counts(SmallJobTest):
    def test_segments_follow_the_stride(self):
        for stride, segments in ((0, 1), (1, 4), (2, 8), (8, 32), (32, 32)):
            with self.subTest(stride):
                line = self.counts(f"y[i] = x[i * {stride}];")["lines"][-1]
                read, = (use for use in line["arrays"] if use["array"] == "x")
                self.assertEqual(read["counts"]["segments"], WARPS * segments)
                self.assertEqual(read["stride_bytes"], 4 * stride or None)

    def test_passes_follow_the_banks(self):
        for stride, passes in ((1, 1), (2, 2), (32, 32), (33, 1)):
            with self.subTest(stride):
                inspection = self.counts(
                    "__local float tile[64 * 33];", f"tile[lane * {stride}] = x[i];",
                    "barrier(CLK_LOCAL_MEM_FENCE);", f"y[i] = tile[(63 - lane) * {stride}];")
                self.assertEqual(total(inspection, "local_passes"), 2 * WARPS * passes)

    def test_each_arm_of_a_many_way_branch_has_its_own_lanes(self):
        arms = [f"case {k}: for (int s = 0; s < n / 16; ++s) v = v * v + {k}; break;"
                for k in range(8)]
        lines = self.counts("float v = x[i];", "switch (i % 8) {", *arms, "}", "y[i] = v;")["lines"]
        busy = {line["line"]: line["counts"]["busy_lanes"] / line["counts"]["instructions"]
                for line in lines}
        self.assertEqual([busy[FIRST_LINE + 2 + k] for k in range(8)], [4] * 8)
        self.assertEqual(busy[FIRST_LINE + 11], 32)
        blamed = max(lines, key=lambda line: line["counts"].get("idle_instructions", 0))
        self.assertEqual(blamed["line"], FIRST_LINE + 1)

    def test_only_an_array_with_unknown_indices_is_in_memory(self):
        for index, is_in_memory in (("3", False), ("i % 8", True)):
            inspection = self.counts("float own[8];", "for (int k = 0; k < 8; ++k) own[k] = x[k];",
                                     f"y[i] = own[{index}];")
            self.assertEqual(total(inspection, "private_requests") > 0, is_in_memory)

    def test_more_live_values_than_registers_go_to_memory(self):
        for values, spills in ((100, False), (400, True)):
            each = f'_Pragma("unroll") for (int k = 0; k < {values}; ++k)'
            inspection = self.counts(
                f"float sums[{values}] = {{0}};",
                f"for (int s = 0; s < n / 16; ++s) {each} sums[k] = sums[k] * x[s] + k;",
                f"{each} y[i] += sums[k];", n=64)
            self.assertEqual(total(inspection, "private_requests") > 0, spills)

    def test_atomics_that_collide_only_across_groups_form_a_queue(self):
        for index, queue in (("lane * 32", 2**14), ("i", 4)):
            inspection = self.counts(f"atomic_inc((__global int*)y + {index});", n=2**20)
            self.assertAlmostEqual(total(inspection, "atomic_queue"), queue)

    def test_loops_too_long_to_run_are_counted_in_full(self):
        n = 2**16
        for loops, iterations in (
                ("for (int k = 0; k < n; ++k)", n),
                ("for (int k = n * 9; k > 0; k -= 3)", 3 * n),
                ("for (int j = 0; j < n; ++j) for (int k = 0; k < j; ++k)", n * (n - 1) / 2),
                ("for (int k = 0; k < n * (1 + i % 2); ++k)", 1.5 * n),
                ("int k = 0; for (; k < n; k += 4) v += 1; for (; k < n + 3; ++k)", n / 4 + 3)):
            with self.subTest(loops):
                inspection = self.counts("float v = x[i];", loops + " v += 1;", "y[i] = v;", n=n)
                self.assertTrue(inspection["sample"]["skips_iterations"])
                self.assertAlmostEqual(inspection["flops"] / (n * iterations), 1, delta=0.02)

    def test_rare_work_items_are_counted_by_their_number(self):
        inspection = self.counts("float v = x[i];", "if (i % 8192 == 5000)",
                                 "for (int k = 0; k < n; ++k) v += 1;", "y[i] = v;", n=2**18)
        self.assertAlmostEqual(inspection["flops"] / (2**5 * 2**18), 1, delta=0.02)

    def test_a_job_far_larger_than_memory_is_sampled(self):
        inspection = self.counts("y[get_global_id(0)] += 2 * x[get_global_id(0)];",
                                 n=2**30, x_count="n * 64")
        self.assertEqual((inspection["flops"], inspection["bytes"]), (2 * 2**30, 12 * 2**30))

    def test_the_sample_has_the_data_that_a_device_gets(self):
        job = self.write_job("if (x[i] > 0.75f) y[i] += 1;", n=4096)
        self.measure(job, "--quick", "--no-roofs", "--save-outputs", "saved")
        counted = self.measure("inspect", job)["inspections"][0]["flops"]
        self.assertEqual(counted, np.load(self.folder / "saved/cpu0/y.npy").sum())

    def test_a_later_launch_gets_what_an_earlier_one_wrote(self):
        job = self.write_job("for (int k = 0, end = y[n - 1 - i]; k < end; ++k) y[n - 1 - i] += 1;",
                             n=2**20, more='[repeat]\ntimes = 1\n')
        with open(self.folder / "small.cl", "a") as source:
            source.write("__kernel void first(__global float* y) { y[get_global_id(0)] = 7; }")
        job.write_text(job.read_text().replace(
            "[[launch]]", '[[launch]]\nkernel = "first"\nargs = ["y"]\nglobal = ["n"]\n[[launch]]'))
        (later,) = self.measure("inspect", job, "--kernel", "SMALL")["inspections"]
        self.assertEqual((later["flops"], later["sample"]["lacks_data"]), (7 * 2**20, False))

        (self.vendors / "pocl.icd").unlink()
        self.assertIn("no device could supply it",
                      self.run_clcompare("inspect", job, "--kernel", "small").stdout)

    def test_the_built_in_workloads_do_the_operations_that_they_declare(self):
        for workload, n, flops in (("matmul", 1024, 2 * 1024**3), ("dot", 10**7, 2 * 10**7),
                                   ("stencil", 514, 4 * 512 * 512 * 16)):
            with self.subTest(workload):
                result = self.measure("inspect", workload, "--variant", "naive", "--size", n,
                                      "--quick")
                counted = sum(inspection["flops"] for inspection in result["inspections"])
                self.assertAlmostEqual(counted / flops, 1, delta=0.1)
