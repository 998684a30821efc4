"""`explain`: on recordings of a GPU (tests/fixtures/explain/record makes them), and on PoCL."""

import gzip
import json
import re

from harness import (BRIEFLY, ROOT, SCALE_JOB, SCALE_KERNEL, SCALE_NATIVE, CommandTest,
                     needs_simulator, only_case)

FIXTURES = ROOT / "tests/fixtures/explain"
FAULTS = {"small-work-group", "low-parallelism", "fp64-penalty", "too-small", "pageable-memory"}


def recording(name):
    return json.loads(gzip.decompress((FIXTURES / f"recorded/{name}.json.gz").read_bytes()))


def findings(result, **wanted):
    return [f for f in result["findings"] if all(f[key] == value for key, value in wanted.items())]


class RecordedTest(CommandTest):
    def explain(self, result):
        """Draws the conclusions afresh, with no OpenCL driver in reach."""
        (self.vendors / "pocl.icd").unlink(missing_ok=True)
        saved = {**result, "findings": [], "crossovers": []}
        return self.measure("explain", self.write("saved.json", json.dumps(saved)))

    def assert_main_cause(self, result, workload, code, least_gain):
        first = findings(result, workload=workload, device="gpu0")[0]
        self.assertEqual(first["code"], code, first)
        self.assertTrue(first["message"] and first["evidence"] and first["advice"])
        if least_gain:
            self.assertGreater(first["gain"], least_gain)

    def test_only_a_gain_from_a_second_run_is_called_a_rerun(self):
        for workload, code, kind in (("julia", "small-work-group", "rerun"),
                                     ("vector-add", "transfer-bound", "ratio")):
            found = findings(self.explain(recording(workload)), code=code, device="gpu0")
            self.assertEqual({each["gain_kind"] for each in found if each["gain"]}, {kind})

    def test_built_in_workloads_get_their_main_cause_first(self):
        for workload, code, least_gain in [
                ("vector-add", "transfer-bound", 10), ("add10-2d", "too-small", 100),
                ("mlp", "too-small", 10), ("julia", "small-work-group", 10),
                ("serial-loop", "low-parallelism", 100), ("xor-lookup", "low-parallelism", 100),
                ("matmul", "compute-bound", None)]:
            with self.subTest(workload):
                result = self.explain(recording(workload))
                self.assert_main_cause(result, workload, code, least_gain)

    def test_the_same_faults_in_users_jobs_get_the_same_findings(self):
        result = self.explain(recording("users"))
        for workload, code, least_gain in [
                ("crossfade", "transfer-bound", 10), ("invert", "too-small", 100),
                ("collatz", "small-work-group", 5), ("collatz-prime", "small-work-group", 5),
                ("tally", "low-parallelism", None), ("triangles", "low-parallelism", 1.5),
                ("cool-doubles", "fp64-penalty", 2)]:
            with self.subTest(workload):
                self.assert_main_cause(result, workload, code, least_gain)

    def test_healthy_kernels_get_no_false_advice(self):
        result = self.explain(recording("users"))
        for workload, code in [("cool", "compute-bound"), ("drift", "memory-bound")]:
            with self.subTest(workload):
                codes = {f["code"] for f in findings(result, workload=workload)}
                self.assertIn(code, codes)
                self.assertFalse(codes & FAULTS)

    def test_the_tuned_suite_has_no_faults_and_fits_two_screens(self):
        result = self.explain(recording("suite"))
        codes = {f["code"] for f in result["findings"]}
        self.assertFalse(codes & (FAULTS - {"too-small"} | {"implausible-timing"}))
        lines = self.run_clcompare("report", "saved.json").stdout.splitlines()
        self.assertLessEqual(max(map(len, lines)), 100)
        self.assertLessEqual(len(lines), 100)
        self.assertRegex(lines[0], r"^The GPU \(NVIDIA .*\) wins mlp, julia, ")
        self.assertRegex(lines[-1], "^  clcompare explain ")
        self.assertLessEqual({c["workload"] for c in result["cases"]},
                             {line.split()[0] for line in lines[-50:] if line})

    def test_a_case_has_one_main_cause(self):
        result = self.explain(recording("suite"))
        table = self.run_clcompare("report", "saved.json", "--detail", "--markdown", "-").stdout
        rows = re.findall(r"(?m)^\| ([\w-]+)(?: f64)? \| gpu0 (?:\| [^|]+){3}\| ([^|]+) \|$", table)
        self.assertEqual(len(rows), 10)
        for workload, limit in rows:
            first = findings(result, workload=workload, device="gpu0")[0]
            self.assertEqual(limit.startswith("copying"), first["code"] == "transfer-bound", limit)

    def test_a_saved_run_repeats_its_warnings(self):
        warned = {**recording("julia"), "warnings": ["native is too slow"]}
        path = self.write("warned.json", json.dumps(warned))
        for command in ("report", "explain"):
            self.assertIn("native is too slow", self.run_clcompare(command, path).stdout)

    def test_pageable_memory_is_blamed_only_where_it_was_used(self):
        (finding,) = findings(self.explain(recording("vector-add")), code="pageable-memory")
        self.assertEqual(finding["transfer"], "pageable")
        self.assertGreater(finding["gain"], 1.5)

    def test_launch_shapes_show_their_faults_with_no_experiment(self):
        for workload, code in [("julia", "small-work-group"), ("xor-lookup", "low-parallelism")]:
            with self.subTest(workload):
                first = self.explain({**recording(workload), "experiments": []})["findings"][0]
                self.assertEqual((first["code"], first["gain"]), (code, None))

    def test_31_nanoseconds_for_four_million_elements_is_implausible(self):
        result = {**recording("add10-2d"), "experiments": []}
        for case in result["cases"]:
            case.update(size=2048, flops=2048**2, bytes=8 * 2048**2, working_set_bytes=8 * 2048**2)
        native = only_case(result, device="native")
        for phase in ("kernel", "total"):
            native[phase].update(median_s=31e-9, low_s=31e-9, high_s=31e-9, samples_s=[31e-9])
        explained = self.explain(result)
        self.assertEqual([f["code"] for f in findings(explained, device="native")],
                         ["implausible-timing"])
        self.assertEqual([c["size"] for c in explained["crossovers"]], [None] * 3)

    def test_the_terminal_gives_cause_evidence_and_change(self):
        self.explain(recording("julia"))
        text = self.run_clcompare("explain", "saved.json").stdout
        self.assertRegex(text,
                         r"(?s)1\. [^(]+\(small-work-group, .*measured gain .*Evidence.*local")
        self.assertLessEqual(max(map(len, text.splitlines())), 100)

    def test_a_slow_line_is_quoted_and_only_a_rerun_is_a_measured_gain(self):
        (strided,) = findings(self.explain(recording("transpose")), code="uncoalesced")
        self.assertEqual((strided["file"], strided["lines"], strided["gain"]),
                         ("naive.cl", [5], None))
        text = self.run_clcompare("explain", "saved.json").stdout
        self.assertRegex(text, r"at stake, estimated gain .*\n.*\n +naive.cl:5 \| if \(row < n")
        maths = self.explain(recording("tone-bank"))["findings"][0]
        self.assertEqual((maths["code"], maths["gain_kind"]), ("expensive-maths", "rerun"))

    def test_misuse_is_named(self):
        self.explain(recording("julia"))
        for arguments, cause in [((), "needs a workload"), (("saved.json", "--size", 5), "--size"),
                                 (("saved.json", "julia"), "one saved result"),
                                 (("absent.json",), "absent.json")]:
            self.assertIn(cause, self.run_clcompare("explain", *arguments, exit_code=2).stderr)


class LiveTest(CommandTest):
    """Which experiments run, and that each is validated. Their speeds decide nothing here."""

    holds_without_simulator = True

    def outcomes(self, result, tests):
        return [e["outcome"] for e in result["experiments"] if e["tests"] == tests]

    def test_a_tiny_job_is_tried_at_larger_sizes_beside_its_baseline(self):
        result = self.measure("explain", self.write_scale_job(), "--size", 4, *BRIEFLY)
        if only_case(result, device="cpu0")["total"]["median_s"] > 2e-4:
            self.skipTest("the machine is too busy for latency to show")
        larger = self.outcomes(result, "too-small")
        self.assertEqual({o["device"] for o in larger}, {"cpu0", "native"})
        self.assertEqual({c["size"] for c in result["cases"]}, {4})
        self.assertGreater(min(o["size"] for o in larger), 4)

    def test_other_groups_cover_the_same_range(self):
        result = self.measure("explain", FIXTURES / "collatz.toml", "--size", 100032, *BRIEFLY)
        outcomes = self.outcomes(result, "small-work-group")
        self.assertTrue(outcomes)
        for outcome in outcomes:
            self.assertEqual((outcome["status"], outcome["check"]), ("ok", "verified"))
            self.assertEqual(outcome["launches"][0]["global"], [100032])

    def test_an_experiment_that_changes_the_output_earns_nothing(self):
        kernel = SCALE_KERNEL.replace("2.0f * x[i]", "get_local_size(0) > 1 ? 1 : 2.0f * x[i]")
        for name, native in [("verified", SCALE_NATIVE), ("unchecked", "")]:
            with self.subTest(name):
                job = self.write_scale_job(kernel, SCALE_JOB + "local = [1]\n" + native)
                result = self.measure("explain", job, "--size", "4Mi", *BRIEFLY)
                statuses = {o["status"] for o in self.outcomes(result, "small-work-group")}
                self.assertEqual(statuses, {"wrong"})
                self.assertFalse(findings(result, code="small-work-group"))

    @needs_simulator
    def test_only_a_kernel_with_double_literals_is_rebuilt(self):
        result = self.measure("explain", FIXTURES / "cool.toml", FIXTURES / "cool-doubles.toml",
                              "--size", 4096, *BRIEFLY)
        (outcome,) = self.outcomes(result, "fp64-penalty")
        self.assertEqual((outcome["workload"], outcome["status"]), ("cool-doubles", "ok"))
        self.assertIn("-cl-single-precision-constant", outcome["build_options"])
