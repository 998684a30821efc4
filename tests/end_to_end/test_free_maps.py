"""Where maps are free, a run that names no --transfer times them too, and judges by the better."""

import csv
import json

from harness import BRIEFLY, CommandTest, cases, only_case, words
from test_schema import check_schema

LARGE = ("vector-add", "--size", "1Mi", "--no-tune", *BRIEFLY)


def timed(seconds):
    return {"median_s": seconds}


def sweep(mapped_share):
    """The copies lose to native at every size, and the kernel alone wins from n = 4000."""
    rows = []
    for size in (1000, 2000, 4000, 8000, 16000):
        key = {"workload": "add", "variant": "tuned", "size": size, "status": "ok"}
        kernel_s, native_s = 3e-3 + size * 1e-7, size * 1.2e-6
        rows.append({**key, "device": "gpu0", "to_device_bytes": 1000 * size,
                     "kernel": timed(kernel_s), "to_device": timed(2 * native_s),
                     "readback": timed(native_s), "total": timed(kernel_s + 3 * native_s),
                     "mapped_total": timed(kernel_s + mapped_share * 3 * native_s)})
        rows.append({**key, "device": "native", "kernel": timed(native_s),
                     "total": timed(native_s)})
    return {"format": 1, "cases": rows,
            "devices": [{"id": "gpu0", "type": "gpu", "shares_host_memory": True},
                        {"id": "native", "type": "native"}]}


def beside_mapped_cpu(share_of_native):
    """Two workloads that a GPU loses by its copies, and OpenCL on the CPU runs with maps."""
    result = sweep(0)
    result["devices"][0]["shares_host_memory"] = False
    result["devices"].insert(1, {"id": "cpu0", "type": "cpu"})
    for gpu, native in zip(cases(result, device="gpu0"), cases(result, device="native")):
        del gpu["mapped_total"]
        own = timed(share_of_native * native["kernel"]["median_s"])
        result["cases"].append({**gpu, "device": "cpu0", "kernel": own, "mapped_total": own})
    result["cases"] += [{**case, "workload": "more"} for case in result["cases"]]
    return result


class Measuring(CommandTest):
    def gpu_case(self, profile, **faults):
        (self.vendors / "pocl.icd").unlink(missing_ok=True)
        self.add_fault_driver()
        return only_case(self.measure(*LARGE, "--device", "gpu",
                                      env={"FAULT_PROFILE": profile, **faults}))

    def test_the_mapped_round_trip_stands_beside_the_phases_of_the_copying_one(self):
        result = self.measure(*LARGE, "--rounds", 2)
        check_schema(result)
        case = only_case(result, device="cpu0")
        self.assertEqual((case["transfer"], case["zero_copy"]), ("pinned", False))
        for timing in ("to_device", "kernel", "readback", "total", "mapped_total"):
            self.assertGreater(case[timing]["median_s"], 0)
        self.assertNotIn("mapped_total", only_case(result, device="native"))

    def test_a_transfer_that_is_named_is_the_only_one(self):
        result = self.measure(*LARGE, "--transfer", "pinned")
        self.assertNotIn("mapped_total", only_case(result, device="cpu0"))

    def test_shared_memory_counts_only_if_a_map_is_seen_to_move_nothing(self):
        self.assertNotIn("mapped_total", self.gpu_case("radeonsi"))
        self.assertIn("mapped_total", self.gpu_case("radeonsi", FAULT_MAP_COPIES=""))

    def test_a_map_that_leaves_the_kernel_to_cross_the_link_is_not_free(self):
        self.assertNotIn("mapped_total", self.gpu_case("rocm"))


class Judging(CommandTest):
    def report(self, result, *options):
        return self.run_clcompare("report", self.write("r.json", json.dumps(result)),
                                  *options).stdout

    def round_trip(self, result):
        drawn = json.loads(self.report(result, "--json", "-"))
        (crossover,) = [one for one in drawn["crossovers"] if one["scenario"] == "round-trip"]
        return crossover, drawn

    def test_crossovers_and_findings_go_by_the_mapped_round_trip(self):
        crossover, drawn = self.round_trip(sweep(0))
        self.assertEqual((crossover["size"], crossover["uses_maps"]), (4000, True))
        first = drawn["findings"][0]
        self.assertEqual((first["code"], first["gain_kind"]), ("transfer-bound", "rerun"))
        self.assertAlmostEqual(first["gain"], 62.2 / 4.6)
        self.assertIn("clEnqueueMapBuffer", first["advice"])

    def test_maps_that_are_slower_decide_nothing(self):
        crossover, _ = self.round_trip(sweep(1.5))
        self.assertEqual((crossover["size"], crossover.get("uses_maps")), (None, None))
        self.assertNotIn("mapped", self.report(sweep(1.5)))

    def test_each_report_shows_both_and_says_how_to_map(self):
        for options in ((), ("--markdown", "-")):
            with self.subTest(options):
                text = words(self.report(sweep(0), *options))
                self.assertRegex(text, r"gpu0 .*38.4 ms .*4.60 ms .*19.2 ms .*62.2 ms .*3.2x slower"
                                       r".* gpu0 mapped .*4.60 ms .*4.2x faster")
                self.assertIn("wins from n = 4", text)
                self.assertIn("clEnqueueMapBuffer", text)
        row = list(csv.DictReader(self.report(sweep(0), "--csv", "-").splitlines()))[-2]
        for column, value in (("total_s", 0.0622), ("mapped_total_s", 0.0046),
                              ("speedup_round_trip", 19.2 / 4.6)):
            self.assertAlmostEqual(float(row[column]), value)

    def test_a_gpus_loss_is_explained_even_where_opencl_on_the_cpu_does_better(self):
        for share_of_native, winner in ((1.6, "Plain CPU code wins"), (1, "The CPU wins"),
                                        (0.5, "The CPU wins")):
            with self.subTest(share_of_native):
                text = words(self.report(beside_mapped_cpu(share_of_native)))
                self.assertIn(f"{winner} add and more.", text)
                self.assertIn("In both that the GPU loses, copying the data", text)
                self.assertIn("on the GPU, copying the data there and back takes", text)
                self.assertEqual("OpenCL on the CPU is as fast as" in text, share_of_native == 1)

    def test_a_failing_gpu_has_no_part_in_a_tie(self):
        result = beside_mapped_cpu(1)
        for case in cases(result, device="gpu0", workload="more"):
            case["status"] = "wrong"
        text = words(self.report(result))
        self.assertIn("The CPU wins add; the GPU fails more.", text)
        self.assertIn("more The GPU fails (wrong).", text)

    def test_a_loss_to_another_gpu_is_no_win_for_the_cpu(self):
        result = beside_mapped_cpu(1)
        result["devices"].append({"id": "gpu1", "type": "gpu", "name": "Fast"})
        result["baseline"] = "gpu1"
        result["cases"] += [{**case, "device": "gpu1"} for case in cases(result, device="native")]
        self.assertNotIn("CPU wins", words(self.report(result)))

    def test_a_slow_mapped_round_trip_is_not_blamed_on_its_kernel(self):
        self.assertIn("its kernel alone takes only 14% of the round trip's time",
                      words(self.report(sweep(0.5))))

    def test_diff_finds_the_same_cases_in_a_run_without_maps(self):
        old = sweep(0)
        for case in cases(old, device="gpu0"):
            del case["mapped_total"]
        self.run_clcompare("diff", "--strict", self.write("old.json", json.dumps(old)),
                           self.write("new.json", json.dumps(sweep(0))))
