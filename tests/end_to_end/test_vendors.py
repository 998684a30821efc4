"""clcompare under the fault driver's profiles of AMD, Intel and Arm GPUs. The kernels run on the
CPU, so this tests our logic, and not that hardware."""

import json

from harness import (BRIEFLY, ROOT, SCALE_JOB, SCALE_KERNEL, SCALE_NATIVE, CommandTest,
                     cases, only_case, words)
from small_jobs import JOB, OPENING, total
from test_schema import check_schema
from traced import codes, program

MEBI = 1 << 20
SWEPT_JOB = SCALE_JOB.replace("default = 1000", "default = 524288\nsweep_from = 1024")


class ProfileTest(CommandTest):
    profile = ""

    def setUp(self):
        super().setUp()
        (self.vendors / "pocl.icd").unlink()
        self.add_fault_driver()
        self.environment["FAULT_PROFILE"] = self.profile
        self.write_scale_job()

    def measure_with(self, *arguments, exit_code=0, **faults):
        settings = {f"FAULT_{name.upper()}": str(value) for name, value in faults.items()}
        result = self.measure(*arguments, exit_code=exit_code, env=settings)
        check_schema(result)
        return result

    def scale(self, *arguments, **options):
        """The GPU's one case of the scale job."""
        return only_case(self.measure_with("scale.toml", *BRIEFLY, *arguments, **options),
                         device="gpu0")


class Arc(ProfileTest):
    profile = "arc"

    def explain_groups(self, count):
        """The kernel takes 13 ms, which is far from any roof and from the cost of a launch."""
        self.write_scale_job(job=SCALE_JOB + "local = [256]\n" + SCALE_NATIVE)
        return self.measure_with("explain", "scale.toml", "--size", 256 * count, *BRIEFLY,
                                 item_ns=51200 // count, no_profiling=1)

    def test_a_group_occupies_a_core_of_sixteen_compute_units(self):
        result = self.explain_groups(256)
        self.assertNotIn("low-parallelism", codes(result))
        self.assertIn("64 work-items to run in step", str(result["caveats"]))
        (finding,) = [finding for finding in self.explain_groups(8)["findings"]
                      if finding["code"] == "low-parallelism"]
        self.assertIn("512 compute units in 32 cores", finding["evidence"])

    def test_a_trace_counts_cores_too(self):
        self.run_clcompare("trace", "--json", "r.json", "--", program("behaviours"), "add")
        (device,) = json.loads((self.folder / "r.json").read_text())["devices"]
        self.assertEqual((device["units_per_core"], device["max_work_group"]), (16, 1024))

    def test_staging_buffers_stay_out_of_video_memory(self):
        case = self.scale("--size", 3 * MEBI, memory_bytes=32 * MEBI)
        self.assertEqual((case["status"], case["printed"]), ("ok", ""))

    def test_a_job_that_would_fill_the_card_is_skipped(self):
        case = self.scale("--size", 4000000, memory_bytes=32 * MEBI)
        self.assertEqual(case["status"], "skipped")
        self.assertIn("the largest size that fits is n = 3584Ki", case["reason"])

    def test_a_kernel_with_doubles_is_unsupported_and_no_failure(self):
        self.write_scale_job(SCALE_KERNEL.replace("2.0f", "(double)2"))
        self.assertEqual(self.scale()["status"], "unsupported")


class Rocm(ProfileTest):
    profile = "rocm"

    def test_the_halves_of_a_wavefront_of_64_do_not_collide_in_local_memory(self):
        self.write("tile.toml", JOB.format(n=1024, x_count="n", local=64))
        self.write("small.cl", OPENING + """
            __local float tile[64];
            tile[lane % 32 * 2 + lane / 32] = x[i];
            barrier(CLK_LOCAL_MEM_FENCE);
            y[i] = tile[lane];
        }""")
        (inspection,) = self.measure_with("explain", "tile.toml", *BRIEFLY,
                                          simd_width=64)["inspections"]
        # Each half writes every other word, in two passes, and reads in one.
        self.assertEqual(total(inspection, "local_passes"), 1024 // 32 * (2 + 1))

    def test_a_run_that_would_spill_into_host_memory_is_skipped(self):
        full = {"memory_bytes": 1024 * MEBI, "taken_bytes": 984 * MEBI}
        case = self.scale("--size", 6 * MEBI, **full)
        self.assertEqual((case["status"], case["printed"]), ("skipped", ""))
        self.assertRegex(case["reason"], "only 40.* MiB is free")
        self.assertEqual(self.scale("--size", 65536, **full)["status"], "ok")

    def test_a_copy_that_fails_in_silence_is_not_blamed_on_the_kernel(self):
        guard_zone, loops_flag = 16384, 4
        for job, direction, size in (("scale.toml", "write", guard_zone),
                                     ("scale.toml", "read", guard_zone),
                                     (ROOT / "cl/examples/jacobi/jacobi.toml", "read", loops_flag)):
            with self.subTest(direction=direction, size=size):
                result = self.measure_with(job, "--size", 32, "--device", "gpu", *BRIEFLY,
                                           silent_copy=direction, copy_bytes=size, exit_code=1)
                case = only_case(result, device="gpu0")
                self.assertEqual(case["status"], "launch-failed", case["reason"])
                self.assertIn("a copy failed", case["reason"])

    def test_a_mapped_kernel_is_not_taken_for_one_on_resident_data(self):
        result = self.measure_with("explain", "scale.toml", "--size", MEBI, "--transfer", "mapped",
                                   *BRIEFLY)
        self.assertTrue(only_case(result, device="gpu0")["zero_copy"])
        self.assertEqual(set(codes(result)) - {"startup-cost"}, {"transfer-bound"})
        self.assertIn("stay in the host's memory", result["findings"][0]["message"])
        (resident,) = [one for one in result["crossovers"] if one["scenario"] == "resident"]
        self.assertIn("never resident", resident["reason"])
        saved = self.write("r.json", json.dumps(result))
        report = words(self.run_clcompare("report", saved).stdout)
        self.assertIn("stay in the host's memory", report)
        self.assertNotIn("already there", report)


class Radeonsi(ProfileTest):
    profile = "radeonsi"

    def test_a_map_is_zero_copy_only_if_it_is_seen_to_move_nothing(self):
        self.assertFalse(self.scale("--transfer", "mapped")["zero_copy"])
        self.assertTrue(self.scale("--transfer", "mapped", map_copies="")["zero_copy"])

    def test_stored_roofs_are_found_after_an_update_of_linux(self):
        old = self.measure("devices")
        old["devices"][0].update(name="AMD Radeon 680M (radeonsi, LLVM 1.0, DRM 1.0)",
                                 roofs={"f32_flops_per_s": 123e9})
        result = self.measure_with("explain", "scale.toml", *BRIEFLY, "--from",
                                   self.write("old.json", json.dumps(old)))
        self.assertEqual(result["devices"][0]["roofs"]["f32_flops_per_s"], 123e9)

    def test_the_setting_that_turns_doubles_on_is_named(self):
        setting = "RUSTICL_FEATURES=fp64"
        in_doubles = ("vector-add", "--precision", "f64", "--size", 64, "--device", "gpu", *BRIEFLY)
        self.assertIn(setting, only_case(self.measure(*in_doubles))["reason"])
        self.assertIn(setting, self.run_clcompare("devices").stdout)
        self.write_scale_job(SCALE_KERNEL.replace("2.0f", "(double)2"))
        self.assertIn(setting, self.scale()["reason"])
        result = self.measure(*in_doubles, env={"RUSTICL_FEATURES": "fp64"})
        self.assertEqual(only_case(result)["status"], "ok")
        self.assertEqual(result["machine"]["environment"]["RUSTICL_FEATURES"], "fp64")


class Mali(ProfileTest):
    profile = "mali"

    def test_a_default_sweep_stops_short_of_the_watchdog(self):
        self.write_scale_job(job=SWEPT_JOB + SCALE_NATIVE)
        result = self.measure_with("scale.toml", *BRIEFLY, item_ns=1200)
        self.assertEqual(result["devices"][0]["watchdog_s"], 0.5)
        self.assertEqual(only_case(result, device="gpu0", size=1024)["status"], "ok")
        self.assertRegex(only_case(result, device="gpu0", size=524288)["reason"],
                         "watchdog.*--size 512Ki runs it anyway")

    def test_a_slow_first_variant_is_not_run_as_a_reference_near_the_watchdog(self):
        self.write("wide.cl", SCALE_KERNEL)
        self.write("narrow.cl", SCALE_KERNEL.replace("if (i < n)", "for (; i < n; i += 64)"))
        self.write("scale.toml", SWEPT_JOB.split("[[launch]]")[0] + "".join(f"""
            [[variant]]
            name = "{name}"
            source = "{name}.cl"
            launch = [{{ kernel = "scale", args = ["x", "y", "int(n)"], global = ["{items}"] }}]
            """ for name, items in (("wide", "n"), ("narrow", "64"))))
        result = self.measure_with("scale.toml", "--variant", "narrow", *BRIEFLY, item_ns=1200)
        self.assertEqual({case["status"] for case in cases(result, device="gpu0")}, {"ok"})

    def test_the_watchdog_is_named_only_where_a_long_launch_came_before_the_reset(self):
        case = self.scale("--size", 524288, item_ns=1200, exit_code=1)
        self.assertEqual(case["status"], "launch-failed")
        self.assertIn("watchdog may reset it after 500 ms", case["reason"])
        self.assertNotIn("watchdog", self.scale(launch="reset", exit_code=1)["reason"])

    def test_a_sweep_ends_at_its_first_reset(self):
        job = SCALE_JOB.replace("default = 1000", "default = 4096\nsweep_from = 1024")
        self.write_scale_job(job=job + SCALE_NATIVE)
        result = self.measure_with("scale.toml", *BRIEFLY, item_ns=600000, exit_code=1)
        self.assertEqual([case["status"] for case in cases(result, device="gpu0")],
                         ["launch-failed", "skipped", "skipped"])

    def test_probes_keep_to_each_kernels_own_limit(self):
        result = self.measure_with("scale.toml", "--device", "gpu", "--quick",
                                   max_allocation_bytes=4 * MEBI)
        roofs = result["devices"][0]["roofs"]
        self.assertEqual({probe["roof"] for probe in roofs["probes"] if probe["status"] != "ok"},
                         {"f64_flops_per_s"}, roofs["notes"])
        self.assertEqual(only_case(result)["launches"][0]["max_work_group"], 128)
