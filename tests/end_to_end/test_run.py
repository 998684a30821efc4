"""The run command: devices, checks, transfer modes, sweeps and what a result may hold."""

import json
import socket

import numpy

from harness import BRIEFLY, SCALE_JOB, SCALE_KERNEL, CommandTest, cases, only_case

TWO_DEVICES = {"POCL_DEVICES": "pthread basic"}


class Devices(CommandTest):
    def test_two_pocl_devices_and_native(self):
        result = self.measure("vector-add", "--device", "all", "--size", "100003", *BRIEFLY,
                              env=TWO_DEVICES)
        self.assertEqual([d["id"] for d in result["devices"]], ["cpu0", "cpu1", "native"])
        self.assertEqual(len(cases(result, status="ok", check="verified")), 3)
        self.assertEqual({c["baseline"] for c in result["crossovers"]}, {"native"})

    def test_without_native_a_cpu_device_is_the_baseline(self):
        options = ("vector-add", "--device", "cpu", "--size", "1000", *BRIEFLY)
        result = self.measure(*options, env=TWO_DEVICES)
        self.assertEqual(len(cases(result, check="verified")), 2)
        self.assertEqual({c["baseline"] for c in result["crossovers"]}, {"cpu0"})
        result = self.measure(*options, "--baseline", "CPU1", env=TWO_DEVICES)
        self.assertEqual({c["baseline"] for c in result["crossovers"]}, {"cpu1"})


class Checks(CommandTest):
    def test_one_device_is_unchecked_and_two_can_agree(self):
        job = self.write_scale_job(job=SCALE_JOB)
        self.assertEqual(only_case(self.measure(job, *BRIEFLY))["check"], "unchecked")
        on_two = self.measure(job, *BRIEFLY, env=TWO_DEVICES)
        self.assertEqual(len(cases(on_two, check="agreed")), 2)

    def test_devices_that_disagree_get_no_time(self):
        # Each worker loads its kernel at another address.
        kernel = "__constant int anchor = 1;" + SCALE_KERNEL.replace(
            "2.0f * x[i]", "(((ulong)&anchor >> (12 + i % 24)) & 1)")
        result = self.measure(self.write_scale_job(kernel, SCALE_JOB), *BRIEFLY, env=TWO_DEVICES,
                              exit_code=1)
        self.assertEqual(len(cases(result, status="wrong")), 2)
        self.assertIn("disagree", result["cases"][0]["reason"])

    def test_an_expect_file_decides(self):
        job = SCALE_JOB.replace("random = [1, 2]", "ramp = [0, 1]").replace(
            'access = "out"', 'access = "out"\nexpect = "y.npy"')
        path = self.write_scale_job(job=job)
        expected = 2 * numpy.arange(1000, dtype="float32")
        numpy.save(self.folder / "y.npy", expected)
        self.assertEqual(only_case(self.measure(path, *BRIEFLY))["check"], "verified")
        expected[5] = 11
        numpy.save(self.folder / "y.npy", expected)
        self.assertIn("y[5] is 10, not 11",
                      only_case(self.measure(path, *BRIEFLY, exit_code=1))["reason"])

    def test_an_output_may_equal_the_poison(self):
        kernel = SCALE_KERNEL.replace("float* y", "uchar* y").replace("2.0f * x[i]", "i")
        job = SCALE_JOB.replace('[buffers.y]\ntype = "float"', '[buffers.y]\ntype = "uchar"')
        result = self.measure(self.write_scale_job(kernel, job), *BRIEFLY)
        self.assertEqual(only_case(result)["status"], "ok")

    def test_an_in_out_buffer_starts_afresh_in_every_mode(self):
        job = 'split = "n"\n' + SCALE_JOB.replace('"out"', '"inout"\nfill = { ramp = [0, 1] }')
        job = job.replace("random = [1, 2]", "constant = 3")
        path = self.write_scale_job(SCALE_KERNEL.replace("y[i] =", "y[i] +="), job)
        for mode in ["pinned", "pageable", "mapped", "overlapped"]:
            with self.subTest(mode):
                self.measure(path, *BRIEFLY, "--size", "5003", "--transfer", mode,
                             "--save-outputs", mode)
                numpy.testing.assert_array_equal(
                    numpy.load(self.folder / mode / "cpu0" / "y.npy"), numpy.arange(5003) + 6)


class Timings(CommandTest):
    def test_every_mode_is_verified_or_unsupported(self):
        result = self.measure("vector-add", "transpose", "--size", "1031", "--device", "cpu",
                              "--transfer", "pinned,pageable,mapped,overlapped", *BRIEFLY)
        self.assertEqual(len(cases(result, check="verified")), 7)
        unsupported = only_case(result, status="unsupported")
        self.assertEqual((unsupported["workload"], unsupported["transfer"]),
                         ("transpose", "overlapped"))
        self.assertEqual({c["transfer"] for c in cases(result, zero_copy=True)}, {"mapped"})

    def test_timings_are_summaries_of_their_samples(self):
        result = self.measure("vector-add", "--size", "8", "--no-roofs", "--no-tune")
        measured = only_case(result, device="cpu0")
        for phase in ["to_device", "kernel", "kernel_device", "readback", "total"]:
            timing = measured[phase]
            self.assertAlmostEqual(timing["median_s"], numpy.median(timing["samples_s"]), 12)
            self.assertTrue(0 < timing["low_s"] <= timing["median_s"] <= timing["high_s"])
            self.assertEqual(len(timing["round_medians_s"]), 3)
        self.assertGreater(measured["build_s"], 0)
        native = only_case(result, device="native")
        self.assertGreater(native["kernel"]["batch"], 1)
        self.assertNotIn("to_device", native)

    def test_a_range_is_a_ladder_with_all_three_scenarios(self):
        result = self.measure("vector-add", "--size", "1k..100k", *BRIEFLY)
        sizes = sorted(c["size"] for c in cases(result, device="cpu0"))
        self.assertEqual((sizes[0], sizes[-1]), (1000, 100000))
        self.assertGreater(len(sizes), 2)
        self.assertEqual([c["scenario"] for c in result["crossovers"]],
                         ["resident", "round-trip", "cold"])

    def test_tuning_is_cached(self):
        options = ("vector-add", "--size", "1000", "--device", "cpu", *BRIEFLY)
        first = only_case(self.measure(*options))
        second = only_case(self.measure(*options))
        self.assertGreater(len(first["trials"]), 1)
        self.assertEqual((second["trials"], second["tuning"]), ([], first["tuning"]))


class Output(CommandTest):
    def test_a_result_names_no_host_or_folder(self):
        job = self.write_scale_job(SCALE_KERNEL + "#include \"broken.h\"\n")
        self.write("broken.h", "oops")
        self.run_clcompare(job, *BRIEFLY, f"--json={self.folder}/r.json", exit_code=1)
        text = (self.folder / "r.json").read_text()
        self.assertIn("broken.h:1", only_case(json.loads(text), device="cpu0")["reason"])
        self.assertNotRegex(text, r'[" =:(\']/(tmp|home|root|usr|work)/')
        self.assertNotIn(f'"{socket.gethostname()}"', text)

    def test_colour_and_progress_only_on_a_terminal(self):
        colour = r"\x1b\[[\d;]+m"
        small = ("vector-add", "--size", "100", *BRIEFLY)
        piped = self.run_clcompare(*small)
        self.assertNotIn("\x1b", piped.stdout + piped.stderr)
        self.assertRegex(self.on_a_terminal(*small, NO_COLOR=""), r"(?s)\d% .*" + colour)
        self.assertNotRegex(self.on_a_terminal(*small, NO_COLOR="1"), colour)

    def test_help_version_and_workloads(self):
        self.assertIn("clcompare --device all", self.run_clcompare("--help").stdout)
        self.assertRegex(self.run_clcompare("--version").stdout, r"^clcompare \d+\.\d+\.\d+\n$")
        self.assertRegex(self.run_clcompare("workloads").stdout, r"(?s)add10-2d.*side.*flat")
