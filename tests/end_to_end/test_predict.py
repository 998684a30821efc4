"""`predict`: sums that can be done by hand, and recorded roofs against recorded round trips."""

import gzip
import json

from harness import ROOT, CommandTest, cases

FIGURES = ("--link", "2GiB/s", "--device-memory", "5GiB/s", "--host-memory", "5GiB/s")
VECTOR_ADD = ("--to-device", "64MiB", "--readback", "32MiB", "--bytes", "96MiB")


class PredictTest(CommandTest):
    def setUp(self):
        super().setUp()
        (self.vendors / "pocl.icd").unlink()

    def totals(self, *arguments):
        result = self.measure("predict", *arguments)
        return {p["device"]: p["total_s"] for p in result["predictions"]}

    def save_recording(self):
        packed = (ROOT / "tests/fixtures/explain/recorded/suite.json.gz").read_bytes()
        return self.write("gpu.json", gzip.decompress(packed).decode())

    def test_figures_give_the_sum_and_show_it(self):
        totals = self.totals(*VECTOR_ADD, *FIGURES)
        self.assertEqual(list(totals), ["device", "native"])
        self.assertAlmostEqual(totals["device"], 0.065625, 12)
        self.assertAlmostEqual(totals["native"], 0.01875, 12)
        text = self.run_clcompare("predict", *VECTOR_ADD, *FIGURES).stdout
        for part in ("64 MiB / 2 GiB/s = 0.03125 s", "0.065625 s", "3.5x slower", "At best"):
            self.assertIn(part, text)

    def test_a_workload_gives_its_own_work(self):
        self.assertEqual(self.totals("vector-add", "--size", "8Mi", *FIGURES),
                         self.totals(*VECTOR_ADD, *FIGURES))
        doubles = self.totals("vector-add", "--size", "8Mi", "--precision", "f64", *FIGURES)
        self.assertAlmostEqual(doubles["device"], 2 * 0.065625, 12)

    def test_a_job_file_is_bounded_by_the_slower_roof(self):
        totals = self.totals(self.write_scale_job(), "--size", "1e6", *FIGURES,
                             "--device-flops", "1e6", "--host-flops", "1e12", "--latency", "1ms")
        self.assertAlmostEqual(totals["device"], 8e6 / 2**31 + 1 + 0.003, 12)
        self.assertAlmostEqual(totals["native"], 8e6 / (5 * 2**30), 12)

    def test_recorded_roofs_foretell_large_round_trips(self):
        path = self.save_recording()
        recorded = json.loads(path.read_text())
        for workload in ("vector-add", "dot", "transpose"):
            with self.subTest(workload):
                case = max(cases(recorded, workload=workload, device="gpu0", status="ok"),
                           key=lambda c: c["size"])
                predicted_s = self.totals(workload, "--size", case["size"], "--from", path)["gpu0"]
                self.assertAlmostEqual(predicted_s / case["total"]["median_s"], 1, delta=0.15)

    def test_a_figure_replaces_a_recorded_roof(self):
        result = self.measure("predict", "--from", self.save_recording(), "--link", "1GB/s",
                              "--to-device", "2GB", "--bytes", "2GB")
        self.assertAlmostEqual(result["predictions"][0]["to_device_s"], 2, 3)

    def test_an_unknown_rate_that_may_decide_is_warned_of(self):
        arguments = ("predict", "matmul", *FIGURES, "--device-flops", "2e13")
        self.assertIn("--host-flops", self.run_clcompare(*arguments).stdout)
        self.assertEqual(self.measure(*arguments, "--host-flops", "1e12")["warnings"], [])
        self.assertEqual(self.measure("predict", "dot", *FIGURES)["warnings"], [])

    def test_what_is_missing_or_wrong_is_named(self):
        for arguments, cause in [
                (FIGURES, "--bytes or --flops"), ((*VECTOR_ADD, *FIGURES[2:]), "--link"),
                ((*VECTOR_ADD, *FIGURES[:4]), "--host-memory"),
                (("--flops", "1e9", *FIGURES), "--device-flops"),
                ((*VECTOR_ADD, "--link", "0", *FIGURES[2:]), "--link: a rate"),
                (("--bytes", "lots", *FIGURES), "--bytes"), (("xor-lookup", *FIGURES), "[work]"),
                (("--size", "5", *VECTOR_ADD, *FIGURES), "--size needs"),
                (("julia", *FIGURES), "--flops"),
                (("add10-2d", "--size", "1e9", *FIGURES), "46340")]:
            with self.subTest(arguments):
                self.assertIn(cause, self.run_clcompare("predict", *arguments, exit_code=2).stderr)
