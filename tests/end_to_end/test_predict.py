"""`predict`: sums that can be done by hand, and recorded roofs against recorded round trips."""

import gzip
import json

from harness import ROOT, SCALE_JOB, SCALE_KERNEL, CommandTest, cases, words

FIGURES = ("--link", "2GiB/s", "--device-memory", "5GiB/s", "--host-memory", "5GiB/s")
VECTOR_ADD = ("--to-device", "64MiB", "--readback", "32MiB", "--bytes", "96MiB")
UNDECLARED_JOB = SCALE_JOB.replace('[work]\nflops = "n"\nbytes = "8*n"\n', "")
H200 = ROOT / "results/h200.json"


def winner_of(device, host):
    if device["high_s"] is not None and device["high_s"] < host["total_s"]:
        return "gpu0"
    return "native" if host["high_s"] is not None and host["high_s"] < device["total_s"] else None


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
        for part in ("64 MiB / 2 GiB/s = 0.03125 s", "0.065625 s",
                     "would lose to plain CPU code on the host that you described"):
            self.assertIn(part, words(text))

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

    def test_no_named_winner_lost_in_the_recorded_run(self):
        recorded, named = json.loads(H200.read_text()), []
        for case in cases(recorded, device="gpu0", status="ok")[::2]:
            native = cases(recorded, device="native", status="ok", workload=case["workload"],
                           size=case["size"])
            if not native or not case["flops"]:
                continue
            device, _, host = self.measure("predict", case["workload"], "--size", case["size"],
                                           "--flops", case["flops"], "--from", H200)["predictions"]
            won = min(case, *native, key=lambda one: one["total"]["median_s"])["device"]
            named.append(winner_of(device, host))
            self.assertIn(named[-1], (won, None), (case["workload"], case["size"]))
        self.assertGreater(named.count("gpu0"), 2)
        self.assertLess(named.count(None), len(named) / 2)

    def predict_kernel(self, value, job=SCALE_JOB, size=307200):
        """Gives the answer, and the predictions for the H200 and for its host."""
        path = self.write_scale_job(SCALE_KERNEL.replace("2.0f * x[i]", value), job)
        process = self.run_clcompare("predict", path, "--size", size, "--from", H200,
                                     "--json", "predicted.json")
        device, _, host = json.loads((self.folder / "predicted.json").read_text())["predictions"]
        return words(process.stdout), device, host

    def test_a_cheap_kernel_loses_to_a_cpu_that_is_named(self):
        text, _, _ = self.predict_kernel("2.0f * x[i]")
        self.assertIn("gpu0 (NVIDIA H200) would lose to plain CPU code on the recorded machine "
                      "(Intel(R) Xeon(R) Processor, 16 cores)", text)

    def test_functions_are_weighed_by_their_rates_whatever_the_job_declares(self):
        value = "pow(x[i], 2.2f) + pow(x[i], 1.7f) + pow(x[i], 0.4f)"
        roofs = json.loads((ROOT / "results/h200-roofs.json").read_text())["devices"][0]["roofs"]
        for job in (SCALE_JOB, UNDECLARED_JOB):
            _, device, host = self.predict_kernel(value, job, size=2**26)
            self.assertAlmostEqual(device["kernel_s"] * roofs["pow_ops_per_s"] / (3 * 2**26), 1,
                                   delta=0.1)
            self.assertNotEqual(winner_of(device, host), "native")

    def test_integer_work_is_not_free_for_the_cpu(self):
        rounds = "as_uint(x[i])"
        for shift in range(3, 9):
            rounds = f"rotate({rounds} * 2654435761u ^ (uint)i, {shift}u) + (uint)n"
        text, _, _ = self.predict_kernel(rounds)
        self.assertIn("do not settle whether gpu0", text)

    def test_a_kernel_that_cannot_be_counted_has_no_winner(self):
        text, device, host = self.predict_kernel("no_such_function(x[i])")
        self.assertEqual((device["high_s"], host["high_s"]), (None, None))
        self.assertIn("do not settle whether gpu0", text)
        self.assertIn("The simulator cannot run `scale`", text)

    def test_one_work_item_does_not_get_the_whole_gpu(self):
        kernel = SCALE_KERNEL.replace("if (i < n) y[i] = 2.0f * x[i];", """
            float v = x[i];
            for (int k = 0; k < 1000 * n; ++k) v = v * v + 0.25f;
            y[i] = v;""")
        path = self.write_scale_job(kernel, UNDECLARED_JOB.replace('"round_up(n, 64)"', "1"))
        device, _, host = self.measure("predict", path, "--size", "1e6",
                                       "--from", H200)["predictions"]
        self.assertGreater(device["high_s"], 1e9 / 2e9)  # A step takes at least a cycle.
        self.assertIsNone(winner_of(device, host))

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
