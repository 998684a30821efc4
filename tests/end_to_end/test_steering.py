"""--on makes an unchanged program use a chosen device."""

from harness import words
from traced import TraceTest, codes, program

TWO_DEVICES = {"POCL_DEVICES": "pthread basic"}


class Steering(TraceTest):
    def test_a_program_that_asks_for_a_gpu_gets_each_device_with_its_true_type(self):
        devices = self.measure("devices", env=TWO_DEVICES)["devices"][:2]
        for way, chosen in zip(("gpu", "context"), devices):
            device, name = chosen["id"], chosen["name"]
            with self.subTest(way):
                result, process = self.trace(program("choosy"), way, options=("--on", device),
                                             env=TWO_DEVICES)
                self.assertTrue(process.stdout.startswith(f"1 1 other {name}"), process.stdout)
                self.assertEqual([k["device"] for k in result["trace"]["kernels"]], [device])
                self.assertEqual(result["trace"]["steering"], {
                    "device": device, "asked_type": "gpu", "read_type": True, "told_type": None})
                self.assertIn(f"asked for a GPU, and was given {device}", words(process.stderr))

    def test_a_program_that_insists_is_told_another_type_only_on_request(self):
        result, process = self.trace(program("choosy"), "insists", options=("--on", "cpu"),
                                     exit_code=1)
        self.assertEqual(result["trace"]["exit_code"], 5)
        self.assertIn("add `--as gpu`", words(process.stderr))
        result, process = self.trace(program("choosy"), "insists",
                                     options=("--on", "cpu", "--as", "gpu"))
        self.assertEqual(result["trace"]["steering"]["told_type"], "gpu")
        self.assertEqual(result["devices"][0]["type"], "cpu")
        self.assertIn("was told that cpu0 is a GPU", words(process.stderr))

    def test_a_device_of_another_driver_that_cannot_run_it_gives_the_failed_call(self):
        self.add_fault_driver()
        result, _ = self.trace(program("choosy"), options=("--on", "gpu"), exit_code=1,
                               env={"FAULT_MAX_WORK_GROUP": "32"})
        self.assertEqual(result["trace"]["devices"], ["gpu0"])
        self.assertEqual(codes(result)[0], "failed-call")
        self.assertEqual(result["trace"]["failures"][0]["error"], "CL_INVALID_WORK_GROUP_SIZE")

    def test_a_bad_choice_is_refused_before_the_program_runs(self):
        for options, exit_code in ((("--on", "cpu"), 2), (("--on", "native"), 2),
                                   (("--on", "gpu"), 3), (("--as", "gpu"), 2),
                                   (("--on", "cpu0", "--as", "native"), 2)):
            with self.subTest(options):
                self.run_clcompare("trace", *options, "--", "touch", "ran", exit_code=exit_code,
                                   env=TWO_DEVICES)
                self.assertFalse((self.folder / "ran").exists())
