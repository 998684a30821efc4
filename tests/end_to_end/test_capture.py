"""Captured kernels replay, and `explain` joins them with the trace."""

import json
import os

from harness import BRIEFLY, words
from test_schema import check_schema
from traced import TraceTest, codes, program

CAPTURE = ("--capture", "my jöbs")

COSTLY_KERNEL = """
kernel void add(global const int *x, global int *y, int step) {
  float sum = 0;
  for (int i = 0; i < 50 * step; ++i) sum += pow(x[get_global_id(0)] + i + 0.5f, 0.3f);
  y[get_global_id(0)] = sum;
}
"""


class Capture(TraceTest):
    def problem(self, *command, options=()):
        result, _ = self.trace(program("behaviours"), *command, options=(*CAPTURE, *options))
        self.assertFalse((self.folder / CAPTURE[1]).exists())
        return result["trace"]["kernels"][0]["capture_problem"]

    def test_a_job_replays_and_holds_an_edit_to_the_programs_output(self):
        result, process = self.trace(program("behaviours"), "add", "20", options=CAPTURE)
        job = self.folder / result["trace"]["kernels"][0]["job"]
        self.assertEqual(os.listdir(self.folder / CAPTURE[1]), ["add"])
        self.assertTrue(process.stderr.endswith("clcompare explain 'my jöbs/add/job.toml'\n"))
        self.assert_replays(job)
        source = job.with_name("add.cl")
        source.write_text(source.read_text().replace("+ step", "- step"))
        (case,) = self.measure(job, "--device", "cpu", *BRIEFLY, exit_code=1)["cases"]
        self.assertEqual(case["status"], "wrong")

    def test_includes_and_options_travel_with_it(self):
        self.write("headers/deep/twice.h", '#include "../plus.h"\n#define TWICE(x) PLUS(x, x)')
        self.write("headers/plus.h", "#define PLUS(a, b) ((a) + (b))")
        self.write("kernel.cl", """
            #include "deep/twice.h"
            kernel void add(global int *x, global int *y, int step) {
              y[get_global_id(0)] = TWICE(x[get_global_id(0)]) + MORE;
            }""")
        result, _ = self.trace(program("behaviours"), "file", "-I headers -D MORE=3",
                               options=CAPTURE)
        (self.folder / "headers").rename(self.folder / "gone")
        self.assert_replays(result["trace"]["kernels"][0]["job"])

    def test_what_cannot_be_captured_says_why(self):
        self.assertIn("as a binary", self.problem("binary"))
        self.assertIn("user event", self.problem("user-event"))
        self.assertIn("--capture-limit 1Mi", self.problem("add", options=("--capture-limit", 9)))

    def test_a_failed_replay_is_no_all_clear_and_shows_none_of_the_programs_data(self):
        # Where an array lies differs from one process to the next.
        self.write("kernel.cl", """
            kernel void add(global int *x, global int *y, int step) {
              if (get_global_id(0) == 0) printf("secret %d\\n", HIDDEN);
              y[get_global_id(0)] = (size_t)x / 64;
            }""")
        result, process = self.trace(program("behaviours"), "file", "-DHIDDEN=7654321",
                                     verb="explain", options=BRIEFLY, exit_code=1)
        self.assertNotRegex(result["cases"][0]["reason"], r"\d")
        self.assertNotIn("7654321", json.dumps(result))
        self.assertIn("did not give the program's output", words(process.stderr))
        self.assertTrue(process.stderr.endswith("inspect capture/add/job.toml\n"))

        result["cases"][0]["status"] = "launch-failed"
        report = self.run_clcompare("report", self.write("never.json", json.dumps(result))).stdout
        self.assertIn("failed before it gave an output", words(report))
        self.assertNotRegex(words(report), "did not give the program's output|atomic operations")

    def test_only_the_terminal_shows_values_from_a_captured_job(self):
        self.trace(program("behaviours"), "add", "3", options=("--capture", "jobs"))
        self.write("edit.cl", """
            kernel void add(global const int *x, global int *y, int step) {
              y[get_global_id(0)] = 424242 + x[get_global_id(0) + 3 * (get_global_id(0) == 65535)];
            }""")
        files = ("--json", "r.json", "--markdown", "r.md", "--html", "r.html")
        compared = self.run_clcompare("compare", "jobs/add/job.toml", "edit.cl", *files,
                                      exit_code=1)
        self.assertIn("424242", compared.stdout)
        for name in files[1::2]:
            self.assertNotIn("424242", (self.folder / name).read_text())

        (source,) = (self.folder / "jobs/add").glob("*.cl")
        source.write_text((self.folder / "edit.cl").read_text())
        inspected = self.run_clcompare("inspect", "jobs/add/job.toml", *files, exit_code=1)
        self.assertIn("65538", inspected.stdout)
        for name in files[1::2]:
            self.assertNotIn("65538", (self.folder / name).read_text())

    def test_a_replay_that_differs_is_searched_for_an_overrun(self):
        # The address makes the replay differ, whatever lies beyond the end of `x`.
        self.write("kernel.cl", """
            kernel void add(global int *x, global int *y, int step) {
              size_t i = get_global_id(0);
              y[i] = (size_t)x / 64 + x[i == 30000 ? get_global_size(0) : i];
            }""")
        result, _ = self.trace(program("behaviours"), "file", "", verb="explain", options=BRIEFLY,
                               exit_code=1)
        self.assertEqual((codes(result)[0], result["findings"][0]["lines"]), ("out-of-bounds", [4]))

    def test_explain_names_the_line_and_ends_in_compare(self):
        self.write("kernel.cl", COSTLY_KERNEL)
        self.write("capture/mine.txt", "mine")
        result, process = self.trace(program("behaviours"), "file", "", verb="explain",
                                     options=("--quick", "--device", "cpu"))
        check_schema(result)
        finding = result["findings"][codes(result).index("expensive-maths")]
        self.assertEqual((finding["file"], finding["lines"]), ("kernel.cl", [4]))
        self.assertLessEqual(finding["seconds"], result["trace"]["kernels"][0]["total_s"])
        self.assertEqual(process.stdout.count("last "), 1)
        self.assertIn("kernel.cl:4 | for (int i", words(process.stderr))
        self.assertTrue(process.stderr.endswith("compare capture-2/add/job.toml COPY.cl\n"))
        self.assertEqual(self.measure("report", "result.json")["findings"], result["findings"])
        self.assertRegex(words(process.stderr),
                         r"^behaviours took .* The full report follows\. .*behaviours took ")

    def test_explain_replays_on_another_device_only_if_asked_and_tries_nothing_there(self):
        self.write("kernel.cl", COSTLY_KERNEL.replace("50 *", "12 *"))
        for options, replayed_on in (((), ["cpu0"]), (("--device", "all"), ["cpu0", "cpu1"])):
            result, _ = self.trace(program("behaviours"), "file", "", verb="explain",
                                   options=(*BRIEFLY, "--on", "cpu0", *options),
                                   env={"POCL_DEVICES": "pthread basic"})
            self.assertEqual([case["device"] for case in result["cases"]], replayed_on)
        self.assertNotIn("cpu1", json.dumps([result.get("tried_changes"), result["experiments"]]))
