"""`compare`: every form of it, and what it says when outputs differ or a kernel fails."""

import csv
import json
import struct

from harness import SCALE_JOB, SCALE_KERNEL, SCALE_NATIVE, CommandTest, only_case, words
from test_schema import check_schema

SAME_KERNEL = SCALE_KERNEL.replace("2.0f * x[i]", "x[i] + x[i]")
OTHER_KERNEL = SCALE_KERNEL.replace("2.0f * x[i]", "2.0f * x[i] + (i == 700)")
TIMED_VERDICTS = ("faster", "slower", "same", "inconclusive")

# Right in any order. The loop makes each run long enough for all of PoCL's threads to take part.
KEEP_KERNEL = """
kernel void keep(global int* kept, global int* count) {
  for (volatile int k = 0; k < 300; ++k);
  kept[atomic_inc(count)] = get_global_id(0);
}
"""

KEEP_JOB = """
source = "keep.cl"
buffers.kept = { type = "int", count = 65536, access = "out" }
buffers.count = { type = "int", count = 1, access = "inout", fill.constant = 0 }
launch = { kernel = "keep", args = ["kept", "count"], global = [65536], local = [64] }
"""


class CompareTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write_scale_job(job=SCALE_JOB)
        self.write("new.cl", SAME_KERNEL)
        self.write("other.cl", OTHER_KERNEL)

    def compare(self, *arguments, **options):
        self.result = self.measure("compare", *arguments, "--quick", **options)
        return self.result["comparisons"]

    def assert_timed(self, comparison, a, b):
        self.assertEqual((comparison["a"], comparison["b"]), (a, b))
        self.assertIn(comparison["verdict"], TIMED_VERDICTS)
        self.assertTrue(0 < comparison["low"] <= comparison["speedup"] <= comparison["high"])


class Forms(CompareTest):
    def test_a_kernel_takes_the_place_of_the_source(self):
        (comparison,) = self.compare("scale.toml", "new.cl")
        self.assert_timed(comparison, "scale.toml", "new.cl")
        self.assertEqual([comparison[key] for key in ("device", "size", "largest_difference")],
                         ["cpu0", 1000, 0])
        self.assertEqual(len({case["source_hash"] for case in self.result["cases"]}), 2)

    def test_jobs_and_kernels_at_several_sizes(self):
        self.write("new.toml", SCALE_JOB.replace("scale.cl", "new.cl").replace("64", "128"))
        comparisons = self.compare("scale.toml", "new.toml", "new.cl", "--size", "100,200")
        self.assertEqual([(each["size"], each["b"]) for each in comparisons],
                         [(100, "new.toml"), (100, "new.cl"), (200, "new.toml"), (200, "new.cl")])
        self.assert_timed(comparisons[0], "scale.toml", "new.toml")

    def test_one_job_compares_its_variants(self):
        self.write("scale.toml", SCALE_JOB + '[[variant]]\nname = "old"\n'
                   '[[variant]]\nname = "new"\nsource = "new.cl"\n')
        self.assert_timed(*self.compare("scale.toml"), "old", "new")
        self.assert_timed(*self.compare("scale.toml", "--variant", "NEW,old"), "new", "old")

    def test_a_built_in_workload_compares_its_variants(self):
        comparisons = self.compare("vector-add", "--variant", "naive,tuned", "--size", 4096)
        self.assert_timed(*comparisons, "naive", "tuned")

    def test_the_speed_up_is_that_of_the_second_version(self):
        """The delay makes a hundred times the work, which no noise turns around."""
        delay = "for (volatile int k = 0; k < 20000; ++k);\n  if (i < n)"
        self.write("slow.cl", SCALE_KERNEL.replace("if (i < n)", delay))
        self.write("slow.toml", SCALE_JOB.replace("scale.cl", "slow.cl"))
        (slower,) = self.compare("scale.toml", "slow.cl")
        (faster,) = self.compare("slow.toml", "scale.cl")
        self.assertTrue(slower["speedup"] < 1 < faster["speedup"], (slower, faster))

    def test_a_job_against_itself(self):
        self.assert_timed(*self.compare("scale.toml", "scale.toml"), "scale.toml", "scale.toml (2)")

    def test_a_copy_in_another_folder_still_finds_the_headers(self):
        self.write("factor.h", "#define FACTOR 2.0f\n")
        source = '#include "factor.h"\n' + SCALE_KERNEL.replace("2.0f", "FACTOR")
        self.write("scale.cl", source)
        copy = self.write("edits/scale.CL", source)
        self.assert_timed(*self.compare("scale.toml", copy), "scale.toml", "scale.CL")
        self.assertNotIn(str(self.folder), str(self.result))

    def test_a_copied_tree_brings_its_own_headers(self):
        source = '#include "factor.h"\n#include "one.h"\n' + SCALE_KERNEL.replace("2.0f", "FACTOR")
        for tree, factor in (("old", "2 * ONE"), ("new", "3 * ONE")):
            self.write(f"{tree}/kernels/scale.cl", source)
            self.write(f"{tree}/include/factor.h", f"#define FACTOR {factor}\n")
        self.write("old/include/one.h", "#define ONE 1\n")
        job = self.write("old/scale.toml", 'options = "-I include"'
                         + SCALE_JOB.replace("scale.cl", "kernels/scale.cl"))
        (comparison,) = self.compare(job, "new/kernels/scale.cl", exit_code=1)
        self.assertEqual(comparison["verdict"], "different-output")

    def test_data_files_that_differ_get_a_warning(self):
        for name, value in (("a", 1), ("copy", 1), ("other", -1)):
            (self.folder / f"{name}.bin").write_bytes(struct.pack("f", value) * 1000)
            self.write(f"{name}.toml", SCALE_JOB.replace("random = [1, 2]", f'file = "{name}.bin"'))
        self.write("scale.cl", SCALE_KERNEL.replace("x[i]", "fabs(x[i])"))
        process = self.run_clcompare("compare", "a.toml", "copy.toml", "other.toml", "--quick")
        self.assertIn("other.toml does not have the inputs", words(process.stderr))
        self.assertNotIn("copy.toml does not", words(process.stderr))

    def test_advice_and_wording_fit_the_job_and_the_number_of_pairs(self):
        (comparison,) = self.compare("scale.toml", "new.cl")
        comparison.update(pairs=3, a_s=4.85, b_s=0.05, speedup=97, low=92, high=102)
        for changes, phrase in (
                ({"verdict": "faster"}, "new.cl is about 97x faster than .*, from 3 pairs of runs"),
                ({"verdict": "inconclusive"}, "only 3 pairs .* choose a --size"),
                ({"has_fixed_size": True}, "make a job of a shorter launch")):
            comparison.update(changes)
            saved = self.write("saved.json", json.dumps(self.result))
            self.assertRegex(words(self.run_clcompare("report", saved).stdout), phrase)

    def test_an_edit_keeps_the_candidate_of_the_original(self):
        self.write("scale.toml", SCALE_JOB + "[tune]\nSLOW = [0, 1]\n")
        delay = "for (volatile int k = 0; k < 5000 * ({}); ++k);\n  if (i < n)"
        self.write("scale.cl", SCALE_KERNEL.replace("if (i < n)", delay.format("SLOW")))
        self.write("new.cl", SCALE_KERNEL.replace("if (i < n)", delay.format("!SLOW")))
        self.compare("scale.toml", "new.cl")
        first, second = self.result["cases"]
        self.assertEqual(first["tuning"], second["tuning"])

    def test_csv_has_the_verdict_in_the_row_of_the_edit(self):
        text = self.run_clcompare("compare", "scale.toml", "other.cl", "--quick", "--csv", "-",
                                  exit_code=1).stdout
        self.assertEqual([(row["compared_with"], row["edit_verdict"])
                          for row in csv.DictReader(text.splitlines())],
                         [("", ""), ("scale.toml", "different-output")])

    def test_a_gpu_is_the_default_device(self):
        self.add_fault_driver()
        for options, devices in (((), ["gpu0"]), (("--device", "all"), ["gpu0", "cpu0"])):
            comparisons = self.compare("scale.toml", "new.cl", *options)
            self.assertEqual([each["device"] for each in comparisons], devices)

    def test_every_report_gives_the_answer_from_the_file_alone(self):
        printed = self.run_clcompare("compare", "scale.toml", "new.cl", "other.cl", "--quick",
                                     "--json", "run.json", exit_code=1).stdout
        self.assertEqual(self.run_clcompare("report", "run.json").stdout, printed)
        for form in ("--markdown", "--html"):
            text = self.run_clcompare("report", "run.json", form, "-").stdout
            self.assertIn("other.cl gives another output", text)


class Failures(CompareTest):
    def test_another_output_gets_no_time(self):
        for job in (SCALE_JOB, SCALE_JOB + SCALE_NATIVE):
            self.write("scale.toml", job)
            (comparison,) = self.compare("scale.toml", "other.cl", exit_code=1)
            self.assertEqual((comparison["verdict"], comparison["speedup"]),
                             ("different-output", None))
            self.assertAlmostEqual(comparison["largest_difference"], 1, places=5)
            self.assertIn("y[700]", comparison["reason"])
            self.assertNotIn("kernel", only_case(self.result, variant="other.cl"))

    def test_an_edit_that_leaves_part_of_the_output_unwritten_differs(self):
        self.write("half.cl", SCALE_KERNEL.replace("i < n", "i < n / 2"))
        (comparison,) = self.compare("scale.toml", "half.cl", exit_code=1)
        self.assertEqual(comparison["verdict"], "different-output")

    def test_an_output_that_changes_from_run_to_run_is_not_comparable(self):
        self.write("keep.cl", KEEP_KERNEL)
        self.write("keep.toml", KEEP_JOB)
        (comparison,) = self.compare("keep.toml", "keep.cl", exit_code=1,
                                     env={"POCL_MAX_PTHREAD_COUNT": "4", "POCL_AFFINITY": "0"})
        self.assertEqual((comparison["verdict"], comparison["speedup"]), ("not-comparable", None))
        self.assertIn('"kept"', comparison["reason"])
        check_schema(self.result)

    def test_an_edit_that_does_not_compile_shows_the_log(self):
        self.write("broken.cl", SCALE_KERNEL.replace("x[i]", "z[i]"))
        process = self.run_clcompare("compare", "scale.toml", "broken.cl", exit_code=1)
        self.assertRegex(words(process.stdout), "could not be compared.*broken.cl:4.*'z'")

    def test_an_edit_that_crashes_costs_no_other(self):
        self.write("wild.cl", SCALE_KERNEL.replace("y[i] =", "y[i + ((long)n << 32)] ="))
        wild, sound = self.compare("scale.toml", "wild.cl", "new.cl", exit_code=1)
        self.assertIn("crashed", wild["reason"])
        self.assert_timed(sound, "scale.toml", "new.cl")

    def test_a_fault_that_both_share_is_no_difference(self):
        self.write("scale.cl", SCALE_KERNEL.replace("i < n", "i < n / 2"))
        (comparison,) = self.compare("scale.toml", "scale.cl", exit_code=1)
        self.assertEqual((comparison["verdict"], comparison["speedup"]), ("inconclusive", None))

    def test_an_edit_that_could_not_be_compared_does_not_pass(self):
        (comparison,) = self.compare("scale.toml", "new.cl", "--local", 1 << 20, exit_code=1)
        self.assertIn("unsupported", comparison["reason"])

    def test_a_broken_native_function_is_shown_with_its_cause(self):
        self.write("scale.toml", SCALE_JOB + SCALE_NATIVE)
        self.write("scale.c", "void scale(void) { no_such_name; }")
        process = self.run_clcompare("compare", "scale.toml", "new.cl", "--quick", exit_code=1)
        self.assertRegex(words(process.stdout), "Why the native function failed.*no_such_name")

    def test_a_job_with_other_variants_than_the_named_one_is_refused(self):
        for name in ("scale", "rival"):
            self.write(f"{name}.toml", f'{SCALE_JOB}[[variant]]\nname = "plain"\n'
                       f'[[variant]]\nname = "{name}"\n')
        process = self.run_clcompare("compare", "scale.toml", "rival.toml", "--variant", "scale",
                                     exit_code=2)
        self.assertIn('unknown variant "scale"', process.stderr)

    def test_bad_usage(self):
        self.write("short.toml", SCALE_JOB.replace('"n"\naccess = "out"', '"2*n"\naccess = "out"'))
        for arguments, cause in (((), "needs a job"), (("scale.toml",), "only one variant"),
                                 (("new.cl", "other.cl"), "clcompare init"),
                                 (("scale.toml", "absent.cl"), "absent.cl"),
                                 (("scale.toml", "short.toml"), "cannot be compared"),
                                 (("scale.toml", "new.cl", "--device", "native"), "no kernel"),
                                 (("scale.toml", "new.cl", "--json", "other.cl"), "other.cl")):
            with self.subTest(arguments):
                self.assertIn(cause, self.run_clcompare("compare", *arguments, exit_code=2).stderr)
