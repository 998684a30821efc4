"""Each fault of tests/fault_driver costs only the cases that it touches."""

from harness import (BRIEFLY, SCALE_JOB, SCALE_KERNEL, SCALE_NATIVE, CommandTest, cases,
                     only_case)

TIMES = ("to_device", "kernel", "kernel_device", "readback", "total")
CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002
CL_DEVICE_ENDIAN_LITTLE = 0x1026
CL_DEVICE_AVAILABLE = 0x1027
CL_DEVICE_COMPILER_AVAILABLE = 0x1028
CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032
CL_DEVICE_HOST_UNIFIED_MEMORY = 0x1035

STAGED_KERNEL = """
__kernel void scale(__global const float* x, __global float* y, int n) {
  __local volatile float staged[FLOATS];
  int i = get_global_id(0), slot = (get_local_id(0) * 31) % FLOATS;
  if (i < n) {
    staged[slot] = x[i];
    y[i] = 2.0f * staged[slot];
  }
}
"""


class FaultTest(CommandTest):
    """Has two devices, the faulty gpu0 and PoCL's own cpu0, and two jobs, victim and scale."""

    def setUp(self):
        super().setUp()
        self.add_fault_driver()
        self.write_scale_job()
        self.write_victim()

    def write_victim(self, kernel=SCALE_KERNEL, job=SCALE_JOB):
        self.write("victim.cl", kernel.replace("scale", "victim"))
        self.write("victim.toml", job.replace("scale", "victim") + SCALE_NATIVE)

    def measure_with(self, *arguments, exit_code=0, **faults):
        settings = {f"FAULT_{name.upper()}": str(value) for name, value in faults.items()}
        return self.measure(*arguments, *BRIEFLY, exit_code=exit_code, env=settings)

    def measure_both(self, *arguments, **options):
        return self.measure_with("victim.toml", "scale.toml", *arguments, **options)

    def assert_only_lost(self, result, status, reason="", **lost):
        """The cases that `lost` picks on gpu0 have this status and no time. All others are ok."""
        touched = cases(result, device="gpu0", **lost)
        self.assertTrue(touched)
        self.assertTrue(result["complete"])
        for case in touched:
            self.assertEqual(case["status"], status, case["reason"])
            self.assertRegex(case["reason"], reason or ".")
            self.assertFalse([name for name in TIMES if case.get(name)])
        self.assert_verified([case for case in result["cases"] if case not in touched])

    def assert_verified(self, measured):
        self.assertTrue(measured)
        for case in measured:
            self.assertEqual((case["status"], case["check"]), ("ok", "verified"), case)

    def faulty_device(self, result):
        (device,) = [device for device in result["devices"] if device["id"] == "gpu0"]
        return device


class Identity(FaultTest):
    def test_amd_code_name_is_shown_and_selected_by_its_board_name(self):
        result = self.measure_with("scale.toml", "--device", "radeon", name="gfx1100",
                                   board_name="Radeon RX 7900 XTX")
        self.assertIn("Radeon RX 7900 XTX", self.faulty_device(result)["name"])
        self.assert_verified(cases(result, device="gpu0"))

    def test_name_that_is_not_utf8_gives_valid_text_in_every_format(self):
        files = {f"--{kind}": self.folder / kind for kind in ("json", "csv", "markdown", "html")}
        terminal = self.run_clcompare(
            "scale.toml", *BRIEFLY, *(word for option in files.items() for word in option),
            env={"FAULT_NAME": "Caf\udce9 \udcff\x1b[31mGPU"})
        self.assertIn("Caf\ufffd", terminal.stdout)
        self.assertNotIn("\x1b", terminal.stdout + terminal.stderr)
        for path in files.values():
            self.assertIn("Caf", path.read_bytes().decode("utf-8"), path.name)

    def test_optional_queries_may_fail_or_answer_nothing(self):
        for faults in ({"refused_query": CL_DEVICE_HOST_UNIFIED_MEMORY},
                       {"refused_query": CL_DEVICE_DOUBLE_FP_CONFIG, "no_fp64": 1},
                       {"zero_query": CL_DEVICE_MAX_COMPUTE_UNITS},
                       {"no_argument_info": 1}):
            with self.subTest(**faults):
                result = self.measure_with("scale.toml", "--device", "gpu", **faults)
                self.assert_verified(cases(result, device="gpu0"))


class Limits(FaultTest):
    def test_candidates_past_256_items_a_group_are_passed_over(self):
        job = SCALE_JOB.replace("64)\"]", "GROUP)\"]\nlocal = [\"GROUP\"]")
        self.write_victim(job=job + "[tune]\nGROUP = [1024, 256]\n")
        result = self.measure_with("victim.toml", max_work_group=256)
        self.assert_verified(result["cases"])
        self.assertEqual(only_case(result, device="gpu0")["launches"][0]["local"], [256])

    def test_suite_and_roofs_on_a_small_gpu(self):
        result = self.measure("--device", "gpu", "--size", 33, "--quick", env={
            "FAULT_MAX_WORK_GROUP": "256", "FAULT_LOCAL_MEMORY_BYTES": "32768",
            "FAULT_MAX_ALLOCATION_BYTES": str(16 << 20), "FAULT_NO_FP64": "1"})
        self.assert_only_lost(result, "unsupported", "fp64", precision="f64")
        roofs = self.faulty_device(result)["roofs"]
        for name in ("memory_bytes_per_s", "f32_flops_per_s", "to_device_bytes_per_s"):
            self.assertTrue(roofs.get(name), roofs["notes"])
        self.assertIsNone(roofs.get("f64_flops_per_s"))

    def test_forced_group_past_the_limit_is_unsupported(self):
        result = self.measure_with("scale.toml", "--size", 1024, "--local", 512, max_work_group=256)
        self.assert_only_lost(result, "unsupported", "256")

    def test_no_fp64_costs_only_the_f64_cases(self):
        result = self.measure_with("vector-add", "--size", 1000, "--precision", "f32,f64",
                                   no_fp64=1)
        self.assert_only_lost(result, "unsupported", "f64|fp64|double", precision="f64")

    def test_no_fp64_costs_only_the_kernel_with_a_stray_double(self):
        self.write_victim(SCALE_KERNEL.replace("2.0f", "(double)2"))
        self.assert_only_lost(self.measure_both(no_fp64=1), "unsupported", "fp64",
                              workload="victim")

    def test_a_warning_about_doubles_does_not_hide_a_build_error(self):
        job = self.write_scale_job("#warning constant requires cl_khr_fp64\noops" + SCALE_KERNEL)
        result = self.measure_with(job, "--device", "gpu", no_fp64=1, exit_code=1)
        self.assertIn("oops", only_case(result, status="build-failed")["reason"])

    def test_small_allocation_limit_skips_only_the_large_sizes(self):
        result = self.measure_with("scale.toml", "--size", "1000,1Mi", max_allocation_bytes=1 << 20)
        self.assert_only_lost(result, "skipped", "1 MiB", size=1 << 20)

    def test_buffer_of_exactly_the_allocation_limit_runs(self):
        result = self.measure_with("scale.toml", "--size", "256Ki", max_allocation_bytes=1 << 20)
        self.assert_verified(result["cases"])

    def test_memory_that_others_hold_skips_only_the_large_sizes(self):
        for limit in ("free_bytes", "free_host_bytes"):
            with self.subTest(limit):
                result = self.measure_with("scale.toml", "--size", "1000,1Mi", **{limit: 1 << 20})
                self.assert_only_lost(result, "skipped", "memory", size=1 << 20)

    def test_constant_argument_past_the_limit_is_unsupported(self):
        self.write_victim(SCALE_KERNEL.replace("__global const", "__constant"))
        result = self.measure_both("--size", "1Ki,2Ki", constant_bytes=4096)
        self.assert_only_lost(result, "unsupported", '"x".*4 KiB.*__constant', workload="victim",
                              size=2048)

    def test_small_local_memory_costs_only_the_kernel_that_needs_more(self):
        if not self.reports_local_arrays():
            self.skipTest("this PoCL reports no size for __local arrays")
        self.write_victim(STAGED_KERNEL.replace("FLOATS", "8192"), SCALE_JOB + "local = [64]\n")
        result = self.measure_both(local_memory_bytes=16384)
        self.assert_only_lost(result, "unsupported", "local memory", workload="victim")


class Timers(FaultTest):
    def test_true_events_are_used(self):
        result = self.measure_with("scale.toml", "--device", "gpu")
        self.assertEqual(self.faulty_device(result)["timer"], "events")
        self.assertTrue(only_case(result, device="gpu0").get("kernel_device"))

    def test_slow_first_launch_counts_as_start_up(self):
        result = self.measure_with("scale.toml", "--device", "gpu", launch="slow-start")
        case = only_case(result, device="gpu0")
        self.assertGreater(case["first_run_s"], 2)
        self.assertLess(max(case["total"]["samples_s"]), 4)

    def test_false_or_missing_events_leave_the_hosts_clock(self):
        for faults in ({"tick_ns": 42}, {"no_profiling": 1}):
            with self.subTest(**faults):
                result = self.measure_with("scale.toml", "--device", "gpu", **faults)
                self.assertEqual(self.faulty_device(result)["timer"], "wall")
                self.assert_verified(result["cases"])
                self.assertIsNone(only_case(result, device="gpu0").get("kernel_device"))


class MidRun(FaultTest):
    """The victim runs first, so the job after it shows that the device is back in service."""

    def assert_launch_fault(self, fault, status, reason="", *arguments, good_launches=3):
        result = self.measure_both(*arguments, kernel="victim", launch=fault,
                                   good_launches=good_launches, exit_code=1)
        self.assert_only_lost(result, status, reason, workload="victim")
        self.assertTrue(cases(result, workload="scale", device="gpu0"))
        self.assertFalse([c for c in result["crossovers"]
                          if (c["workload"], c["device"]) == ("victim", "gpu0") and c["size"]])

    def test_out_of_resources(self):
        self.assert_launch_fault("out-of-resources", "launch-failed", "CL_OUT_OF_RESOURCES")

    def test_reset_that_leaves_the_context_dead(self):
        self.assert_launch_fault("reset", "launch-failed", "CL_")

    def test_crash(self):
        self.assert_launch_fault("crash", "crashed", "signal 11")

    def test_hang(self):
        self.assert_launch_fault("hang", "timed-out", "", "--timeout", 8)

    def test_one_wrong_element(self):
        self.assert_launch_fault("wrong", "wrong", r"y\[500\]", good_launches=0)

    def test_result_that_turns_wrong_after_it_was_validated(self):
        self.assert_launch_fault("wrong", "wrong", r"y\[500\]")

    def test_launches_that_stop_running_after_they_were_validated(self):
        self.assert_launch_fault("nothing", "wrong")

    def test_failure_that_only_the_event_tells_of(self):
        for good_launches in (0, 3):
            self.assert_launch_fault("silent", "launch-failed", "CL_OUT_OF_RESOURCES",
                                     good_launches=good_launches)

    def test_copy_whose_failure_only_the_event_tells_of(self):
        for direction in ("write", "read"):
            with self.subTest(direction):
                result = self.measure_with("victim.toml", silent_copy=direction, good_copies=8,
                                           exit_code=1)
                self.assert_only_lost(result, "launch-failed", "a copy.*CL_OUT_OF_RESOURCES")

    def test_compiler_that_fails_without_a_log_or_crashes(self):
        for fault, status in (("error", "build-failed"), ("crash", "crashed")):
            with self.subTest(fault):
                result = self.measure_both(kernel="victim", build=fault, exit_code=1)
                self.assert_only_lost(result, status, workload="victim")


class StartUp(FaultTest):
    def assert_explained_and_others_run(self, explanation, **faults):
        result = self.measure_with("scale.toml", "--timeout", 8, **faults)
        self.assertEqual({case["device"] for case in result["cases"]}, {"cpu0", "native"})
        self.assert_verified(result["cases"])
        self.assertRegex("\n".join(result["warnings"]), f"(?i)faulty.*{explanation}")

    def test_crash_during_discovery(self):
        self.assert_explained_and_others_run("signal 11", discovery="crash")

    def test_hang_during_discovery(self):
        self.assert_explained_and_others_run("did not answer", discovery="hang")

    def test_error_during_discovery(self):
        self.assert_explained_and_others_run("CL_OUT_OF_HOST_MEMORY", discovery="error")

    def test_device_that_gives_no_context(self):
        self.assert_explained_and_others_run("CL_DEVICE_NOT_AVAILABLE", context="error")
        self.assert_explained_and_others_run("signal 11", context="crash")

    def test_device_that_reports_itself_unfit(self):
        for query, explanation in ((CL_DEVICE_AVAILABLE, "not available"),
                                   (CL_DEVICE_COMPILER_AVAILABLE, "no compiler"),
                                   (CL_DEVICE_ENDIAN_LITTLE, "byte order")):
            with self.subTest(explanation):
                self.assert_explained_and_others_run(explanation, zero_query=query)

    def test_run_with_no_usable_device_exits_3(self):
        process = self.run_clcompare("scale.toml", "--device", "gpu,native", exit_code=3,
                                     env={"FAULT_CONTEXT": "error"})
        self.assertIn("CL_DEVICE_NOT_AVAILABLE", process.stderr)


class SideBySide(FaultTest):
    """Six built-in workloads are enough for their kernels to be compiled by helpers."""

    WORKLOADS = ("vector-add", "add10-2d", "dot", "transpose", "stencil", "matmul")

    def measure_suite(self, *arguments, **options):
        return self.measure_with(*self.WORKLOADS, "--size", 32, "--no-tune", "--device", "gpu",
                                 "--parallel-builds", 2, *arguments, **options)

    def test_a_case_shows_the_first_run_that_only_a_helper_met(self):
        result = self.measure_suite(launch="slow-start", kernel="transpose")
        self.assertEqual([case["check"] for case in result["cases"]], ["verified"] * 6)
        self.assertGreater(only_case(result, workload="transpose")["first_run_s"], 3)

    def test_a_crash_in_a_helper_costs_only_its_own_case(self):
        result = self.measure_suite(build="crash", kernel="void relax(", exit_code=1)
        self.assert_only_lost(result, "crashed", workload="stencil")

    def test_pinned_memory_that_is_kept_serves_case_after_case(self):
        result = self.measure_with("vector-add", "--device", "gpu", "--no-tune",
                                   "--size", "5Mi,4Mi,6Mi")
        self.assertEqual([case["check"] for case in result["cases"]], ["verified"] * 3)
