"""A whole program on each device, and in two versions."""

import json
import signal
import subprocess

from harness import BINARY, words
from test_schema import check_schema
from traced import TraceTest, program

EDITED_KERNEL = """
kernel void shade(global float *shades, global int *bins, int mistake, float seed) {
  int i = get_global_id(0);
  shades[i] = i * FACTOR;
  atomic_inc(bins + i / 256);
}
"""


def checks(result):
    return [(trace["check"], trace["check_cause"]) for trace in result["traces"]]


class WholeProgramTest(TraceTest):
    def setUp(self):
        super().setUp()
        self.environment["POCL_DEVICES"] = "pthread basic"
        # The name of the device with one thread depends on PoCL's version.
        self.single = self.measure("devices")["devices"][0]["name"]

    def run_briefly(self, *arguments, **more):
        process = self.run_clcompare(arguments[0], "--time", 0, "--json", "result.json",
                                     *arguments[1:], **more)
        self.report = words(process.stderr)
        self.output = process.stdout
        return json.loads((self.folder / "result.json").read_text())

    def assert_untimed(self, trace):
        self.assertEqual((trace["samples_s"], trace["wall_s"], trace["wins"]), ([], 0, False))
        self.assertEqual({kernel["total_s"] for kernel in trace["kernels"]} - {0}, set())


class Devices(WholeProgramTest):
    def on_devices(self, *arguments, **more):
        return self.run_briefly("run", "--", program("results"), *arguments, **more)

    def test_a_terminal_shows_the_progress_of_a_later_checking_run(self):
        text = self.on_a_terminal("run", "--time", 0, "--", program("results"), "read", "none")
        self.assertRegex(text, r"(?s)seed 0.*cpu1, a checking run.*timed run 1")

    def test_each_run_gets_the_piped_input_and_the_output_is_shown_once(self):
        result = self.on_devices("input", "private-word", input="42\n")
        check_schema(result)
        self.assertEqual((result["kind"], self.output), ("program", "seed 42\n"))
        self.assertEqual(checks(result), [("agreed", "none")] * 2)
        self.assertIn("Both gave the same results", self.report)
        self.assertNotIn("private-word", json.dumps(result))
        for trace, device in zip(result["traces"], ("cpu0", "cpu1"), strict=True):
            self.assertEqual((trace["device"], trace["devices"]), (device, [device]))
            self.assertAlmostEqual(sum(trace["phases"].values()), *trace["samples_s"])
            self.assertEqual([kernel["name"] for kernel in trace["kernel_phases"]], ["shade"])
        self.assertEqual(self.measure("report", "result.json")["traces"], result["traces"])

    def test_one_wrong_value_on_one_device_leaves_no_time_however_it_is_read(self):
        for way in ("read", "map", "svm"):
            with self.subTest(way):
                result = self.on_devices(way, "wrong", self.single, exit_code=1)
                self.assertEqual(checks(result), [("differs", "values")] * 2)
                self.assertIn("1 of 16384 values in `shades` of `shade`", self.report)
                for trace in result["traces"]:
                    self.assert_untimed(trace)

    def test_two_devices_that_agree_outvote_a_third(self):
        result = self.on_devices("read", "lost", self.single, exit_code=1,
                                 env={"POCL_DEVICES": "basic pthread pthread"})
        self.assertEqual(checks(result), [("differs", "lost-counts"), *[("agreed", "none")] * 2])
        self.assert_untimed(result["traces"][0])
        self.assertTrue(result["traces"][1]["samples_s"])

    def test_counts_that_rounding_moved_are_close(self):
        result = self.on_devices("read", "rounding", self.single)
        self.assertEqual(checks(result), [("close", "rounding")] * 2)
        self.assertIn("16 of 64 values in `bins` of `shade` moved", self.report)
        self.assertTrue(all(trace["samples_s"] for trace in result["traces"]))

    def test_floats_are_close_only_as_far_as_rounding_moves_them_on_one_device(self):
        for way, options, check, exit_code in (
                ("rounding", (), ("close", "rounding"), 0),
                ("rounding", ("--rtol", "1e-5"), ("differs", "values"), 1),
                ("wrong", (), ("differs", "values"), 1)):
            with self.subTest(way=way, options=options):
                result = self.run_briefly("run", *options, "--", program("long_chain"), way,
                                          self.single, exit_code=exit_code)
                self.assertEqual(checks(result), [check] * 2)

    def test_results_that_cannot_be_compared_say_so(self):
        for arguments, cause, exit_code in ((("nothing",), "no-readback", 0),
                                            (("parts", "less", self.single), "unpaired", 0),
                                            (("read", "random"), "varies", 1)):
            with self.subTest(cause):
                result = self.on_devices(*arguments, exit_code=exit_code)
                self.assertEqual(checks(result), [("unchecked", cause)] * 2)
                self.assertIn("The results are unchecked", self.report)

    def test_a_failed_launch_is_no_fast_run_although_the_program_exits_with_0(self):
        self.add_fault_driver()
        result = self.run_briefly("run", "--device", "gpu,cpu", "--", program("results"),
                                  exit_code=1, env={"FAULT_MAX_WORK_GROUP": "32",
                                                    "POCL_DEVICES": "pthread"})
        self.assertEqual([trace["status"] for trace in result["traces"]], ["failed", "ok"])
        self.assertIn("with CL_INVALID_WORK_GROUP_SIZE", self.report)
        self.assert_untimed(result["traces"][0])

    def test_a_program_that_insists_on_a_gpu_is_told_that_it_has_one(self):
        result = self.run_briefly("run", "--device", "cpu0", "--", program("choosy"), "insists")
        self.assertEqual(result["traces"][0]["steering"]["told_type"], "gpu")
        self.assertRegex(self.output, r"\A1 1 gpu .*\n\Z")
        self.assertIn("was told that cpu0 is a GPU", self.report)

    def test_ctrl_c_keeps_what_is_known(self):
        script = f"[ -e second ] && echo $PPID > waiting && exec sleep 60; {program('results')}; " \
                 "[ -e first ] && touch second; touch first"
        subprocess.run(["mkfifo", self.folder / "waiting"], check=True)
        with subprocess.Popen([BINARY, "--json", "result.json", "--", "sh", "-c", script],
                              cwd=self.folder, env=self.environment, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as process:
            (self.folder / "waiting").read_text()
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(30), 130)
        result = json.loads((self.folder / "result.json").read_text())
        self.assertEqual((result["complete"], checks(result)), (False, [("agreed", "none")] * 2))


class Versions(WholeProgramTest):
    def versions(self, old, new, **more):
        return self.run_briefly("compare", "--run", f"{program('results')} {old}",
                                f"--run={program('results')} {new}", **more)

    def test_reads_that_were_joined_agree_and_the_result_holds_no_command(self):
        result = self.versions("parts", "read none private-word")
        check_schema(result)
        self.assertEqual(checks(result), [("agreed", "none")] * 2)
        self.assertEqual((result["kind"], self.output), ("compare", "seed 0\n"))
        self.assertEqual([(one["a"], one["b"], one["pairs"]) for one in result["comparisons"]],
                         [("old", "new", 1)])
        self.assertNotRegex(json.dumps(result), f"private-word|{program('results').parent}")

    def test_a_version_that_reads_less_is_not_said_to_give_the_same_results(self):
        self.assertEqual(checks(self.versions("parts", "parts last")),
                         [("unchecked", "unpaired")] * 2)
        self.assertEqual(checks(self.versions("twice", "read")), [("agreed", "none")] * 2)
        self.assertIn("one reads back less often", self.report)
        self.assertNotIn("gave the same results", self.report)

    def test_versions_that_choose_different_devices_say_so(self):
        self.run_briefly("compare", "--run", f"POCL_DEVICES=basic {program('results')}",
                         "--run", f"POCL_DEVICES=pthread {program('results')}")
        self.assertIn("The old version ran on cpu0, and the new on cpu1", self.report)

    def test_other_or_varying_results_get_no_time(self):
        for old, new, verdict in (("read", "read lost", "different-output"),
                                  ("read random", "read random", "not-comparable")):
            with self.subTest(verdict):
                result = self.versions(old, new, exit_code=1)
                (comparison,) = result["comparisons"]
                self.assertEqual((comparison["verdict"], comparison["speedup"]), (verdict, None))
                self.assert_untimed(result["traces"][1])

    def replaced(self, factor, kernel="shade", **more):
        self.write("new.cl", EDITED_KERNEL.replace("FACTOR", factor))
        return self.run_briefly("compare", "--on", "cpu1", "--replace", f"{kernel}=new.cl", "--",
                                program("results"), **more)

    def test_a_replaced_kernel_is_the_one_that_runs(self):
        result = self.replaced("0.00390625f")
        self.assertEqual(checks(result), [("agreed", "none")] * 2)
        self.assertEqual(result["comparisons"][0]["device"], "cpu1")
        self.assertEqual(checks(self.replaced("0.004f", exit_code=1)), [("differs", "values")] * 2)

    def test_a_replacement_that_does_not_build_or_has_no_place(self):
        result = self.replaced("misspelt", exit_code=1)
        self.assertEqual([trace["status"] for trace in result["traces"]], ["ok", "failed"])
        self.assertIn("misspelt", self.report)
        self.replaced("1", kernel="shape", exit_code=2)
        self.assertIn('did you mean "shade"', self.report)

    def test_bad_usage_runs_nothing(self):
        for arguments in (["compare", "--run", "touch ran"],
                          ["compare", "--", "touch", "ran"],
                          ["compare", "--replace", "../k=x.cl", "--", "touch", "ran"],
                          ["compare", "--replace", "k=missing.cl", "--", "touch", "ran"],
                          ["--size", "4", "--", "touch", "ran"],
                          ["--device", "native", "--", "touch", "ran"],
                          ["vector-add", "--rtol", "1e-3"]):
            with self.subTest(arguments):
                self.run_clcompare(*arguments, exit_code=2)
                self.assertFalse((self.folder / "ran").exists())
