"""Lists of sources, a program for each launch, global offsets and arguments given as bytes."""

import numpy as np

from harness import BRIEFLY, only_case
from job_runs import JobTest

# As an editor on Windows saves it, with no line break after its last comment.
COMMON = ('\ufeff#include "factor.h"\r\n'
          "void put(__global int* y, int i) {\r\n  y[i] = FACTOR * i;\r\n}\r\n// end")

MAIN = """__kernel void k(__global int* y) {
  put(y, get_global_id(0));
}
"""

OTHER = """__kernel void k(__global int* y, short2 pair) {
  y[get_global_id(0)] = SIGN * (pair.x + pair.y);
}
"""

JOB = """
source = ["{common}", "main.cl"]
[buffers.y]
type = "int"
count = 8
access = "out"
[[launch]]
kernel = "k"
args = ["y"]
global = [6]
offset = [2]
[[launch]]
kernel = "k"
source = "other.cl"
options = "-DSIGN=-1"
args = ["y", "bytes(0101 02 02)"]
global = [2]
"""


class Sources(JobTest):
    def write_job(self, folder="bibliothèque", common=COMMON, main=MAIN, other=OTHER, job=JOB):
        self.write(f"{folder}/factor.h", "#define FACTOR 3\n")
        (self.folder / folder / "common.cl").write_bytes(common.encode())
        self.write("main.cl", main)
        self.write("other.cl", other)
        return self.write("job.toml", job.format(common=f"{folder}/common.cl"))

    def test_each_launch_runs_its_own_program_on_its_own_ids(self):
        for folder in ("bibliothèque", "my library"):
            with self.subTest(folder):
                _, saved = self.run_job(self.write_job(folder))
                np.testing.assert_array_equal(saved["y"], [-771, -771, 6, 9, 12, 15, 18, 21])

    def test_a_nul_byte_does_not_cut_the_program_short(self):
        _, saved = self.run_job(self.write_job(main="\0" + MAIN))
        self.assertEqual(saved["y"][7], 21)

    def test_a_build_error_names_its_own_file_and_line(self):
        for broken, place in (({"common": COMMON.replace("* i", "* j")}, "common.cl:3:"),
                              ({"main": MAIN.replace("(y,", "(z,")}, "main.cl:2:"),
                              ({"other": OTHER.replace("SIGN", "SING")}, "other.cl:2:")):
            with self.subTest(place):
                case = only_case(self.measure(self.write_job(**broken), *BRIEFLY, exit_code=1))
                self.assertEqual(case["status"], "build-failed")
                self.assertIn(place, case["reason"])

    def test_inspect_finds_an_overrun_in_an_earlier_source(self):
        job = self.write_job(job=JOB.replace("offset = [2]", "offset = [3]"))
        result = self.measure("inspect", job, "--quick", exit_code=1)
        (fault,) = [fault for one in result["inspections"] for fault in one["faults"]]
        self.assertEqual((fault["file"], fault["lines"]), ("bibliothèque/common.cl", [3]))

    def test_compare_replaces_the_source_of_the_same_name(self):
        job = self.write_job()
        self.write("edited/factor.h", "#define FACTOR 4\n")
        self.write("edited/common.cl", COMMON)
        result = self.measure("compare", job, "edited/common.cl", "--quick", exit_code=1)
        (comparison,) = result["comparisons"]
        self.assertEqual((comparison["verdict"], comparison["largest_difference"]),
                         ("different-output", 7))
