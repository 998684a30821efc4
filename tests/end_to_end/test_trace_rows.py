"""Each moment of a traced program goes to its true row, and no finding rests on a guess."""

import json

from harness import words
from test_schema import check_schema
from traced import TraceTest, codes, program

LARGE = 4 << 20


class RowsTest(TraceTest):
    def run_rows(self, *arguments, **options):
        self.result, self.process = self.trace(program("rows"), *arguments, **options)
        self.report = words(self.process.stderr)
        return self.result["trace"]


class Kernels(RowsTest):
    def test_rare_long_launches_keep_their_time(self):
        for launches in ("300", "30000"):
            with self.subTest(launches):
                trace = self.run_rows("uneven", launches)
                (kernel,) = trace["kernels"]
                self.assertGreater(kernel["total_s"], 0.7 * float(self.process.stdout))
                self.assertLessEqual(kernel["total_s"], trace["split"]["kernels_s"] + 1e-9)
                if launches == "300":
                    self.assertEqual(kernel["timed_launches"], 300)

    def test_a_wait_by_callback(self):
        (kernel,) = self.run_rows("callback")["kernels"]
        self.assertEqual(kernel["timed_launches"], 1)

    def test_shared_virtual_memory(self):
        trace = self.run_rows("shared")
        self.assertEqual(trace["kernels"][0]["timed_launches"], 1)
        self.assertEqual([copies["bytes"] for copies in trace["copies"]],
                         [3 * LARGE + 1024, LARGE, 0])

    def test_a_command_buffer(self):
        trace = self.run_rows("command-buffer", options=("--capture", "jobs"))
        (kernel,) = trace["kernels"]
        self.assertEqual((kernel["name"], kernel["launches"]), ("decay", 4))
        self.assertGreater(trace["split"]["kernels_s"], trace["split"]["waiting_s"])
        self.assertGreater(kernel["typical_s"], kernel["total_s"] / 100)
        self.assertIn("command buffer", kernel["capture_problem"])


class Copies(RowsTest):
    def repeated_uploads(self, name):
        patterns = self.run_rows(name)["patterns"]
        return patterns["resent_uploads"]["count"] + patterns["returned_uploads"]["count"]

    def test_maps_in_place_copy_nothing(self):
        trace = self.run_rows("maps")
        self.assertEqual([copies["bytes"] for copies in trace["copies"]], [1024, 0, 0])
        self.assertEqual(trace["patterns"]["stalls"]["count"], 0)

    def test_one_byte_makes_an_upload_another(self):
        self.assertIn(self.repeated_uploads("one-byte"), (3, 4))

    def test_bytes_are_not_compared_before_they_have_arrived(self):
        self.assertEqual(self.repeated_uploads("on-its-way"), 0)

    def test_each_upload_is_held_against_what_the_device_has(self):
        self.assertEqual(self.repeated_uploads("seldom-kept"), 5)


class OwnCode(RowsTest):
    def test_sleep_is_no_fault(self):
        trace = self.run_rows("sleeps")
        self.assertGreater(trace["asleep_s"], 0.5 * trace["split"]["own_code_s"])
        self.assertNotIn("host-bound", codes(self.result))
        self.assertIn("asleep for about", self.report)

    def test_computing_is_no_sleep(self):
        trace = self.run_rows("computes")
        self.assertLess(trace["asleep_s"], 0.2 * trace["split"]["own_code_s"])


class Failures(RowsTest):
    def test_failed_launches(self):
        trace = self.run_rows("failed-launches")
        check_schema(self.result)
        self.assertEqual(trace["failures"][0].pop("sites")[0]["count"], 10)
        self.assertEqual(trace["failures"], [{"call": "clEnqueueNDRangeKernel", "count": 10,
                                              "error": "CL_INVALID_WORK_GROUP_SIZE",
                                              "kernel": "decay"}])
        self.assertEqual(codes(self.result)[0], "failed-call")
        self.assertIn("failed 10 times for `decay` with CL_INVALID_WORK_GROUP_SIZE", self.report)

    def test_a_failed_build_shows_its_log_in_the_terminal_alone(self):
        self.run_rows("failed-build", options=("--html", "page.html", "--markdown", "page.md"))
        self.assertEqual(codes(self.result)[0], "failed-call")
        self.assertNotIn("host-bound", codes(self.result))
        self.assertIn("clBuildProgram failed with CL_BUILD_PROGRAM_FAILURE, and no kernel ran",
                      self.report)
        self.assertIn("private_remark", self.report)
        for text in (json.dumps(self.result), (self.folder / "page.html").read_text(),
                     (self.folder / "page.md").read_text()):
            self.assertNotIn("private_remark", text)

    def test_asking_for_what_is_not_there_is_no_fault(self):
        trace = self.run_rows("harmless")
        self.assertEqual([failure["error"] for failure in trace["failures"]],
                         ["CL_DEVICE_NOT_FOUND", "CL_INVALID_MEM_OBJECT"])
        self.assertNotIn("failed-call", codes(self.result))
