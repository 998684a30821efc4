"""Files of earlier releases open whole, and so do results from later ones."""

import hashlib
import json

import made_up
from harness import BRIEFLY, ROOT, CommandTest

RELEASE = ROOT / "tests/fixtures/release-1"
RESULTS = sorted(RELEASE.glob("results/*.json"))
JOBS = sorted(RELEASE.glob("jobs/*/*.toml"))
SECOND = ROOT / "tests/fixtures/release-2"
THIRD = ROOT / "tests/fixtures/release-3"
CONCLUSIONS = ("findings", "crossovers")


def lost_values(stored, reopened, path=""):
    """The paths of the stored values that are gone or changed. Added keys do not count."""
    if isinstance(stored, dict) and isinstance(reopened, dict):
        return [lost for key, value in stored.items()
                for lost in (lost_values(value, reopened[key], f"{path}.{key}")
                             if key in reopened else [f"{path}.{key}"])]
    if isinstance(stored, list) and isinstance(reopened, list) and len(stored) == len(reopened):
        return [lost for i, pair in enumerate(zip(stored, reopened))
                for lost in lost_values(*pair, f"{path}[{i}]")]
    return [] if stored == reopened else [path]


class ReleaseTest(CommandTest):
    def assert_unchanged(self, release):
        lines = (release / "SHA256SUMS").read_text().splitlines()
        found = {str(path.relative_to(release)): hashlib.sha256(path.read_bytes()).hexdigest()
                 for path in release.glob("*/**/*") if path.is_file()}
        self.assertEqual(found, {name: wanted for wanted, name in map(str.split, lines)})

    def assert_open_whole(self, results):
        for path in results:
            with self.subTest(path.name):
                stored, reopened = json.loads(path.read_text()), self.measure("report", path)
                # These are drawn anew, by rules that may have learnt better.
                for part in (*CONCLUSIONS, "caveats"):
                    stored.pop(part)
                    self.assertIn(part, reopened)
                self.assertEqual(lost_values(stored, reopened), [])

    def assert_render(self, results):
        for path in results:
            with self.subTest(path.name):
                self.run_clcompare("report", path, "--csv", "a.csv", "--markdown", "a.md",
                                   "--html", "a.html")


class FirstRelease(ReleaseTest):
    def test_its_files_are_unchanged(self):
        self.assertEqual((len(RESULTS), len(JOBS)), (7, 13))
        self.assert_unchanged(RELEASE)

    def test_its_results_open_whole(self):
        for path in RESULTS:
            with self.subTest(path.name):
                stored, reopened = json.loads(path.read_text()), self.measure("report", path)
                # Conclusions are drawn anew from the cases, so their words may change.
                for part in CONCLUSIONS:
                    drawn = stored.pop(part)
                    self.assertEqual(len(reopened[part]), len(drawn))
                    self.assertCountEqual([old.get("code") for old in drawn],
                                          [new.get("code") for new in reopened[part]])
                    for old, new in zip(drawn, reopened[part]):
                        self.assertLessEqual(set(old), set(new))
                self.assertEqual(lost_values(stored, reopened), [])

    def test_its_results_suit_every_command_that_reads_one(self):
        path = RELEASE / "results/question-a.json"
        self.run_clcompare("explain", path, "--csv", "a.csv", "--markdown", "a.md",
                           "--html", "a.html")
        self.run_clcompare("diff", "--strict", path, path)
        predicted = self.measure("predict", "vector-add", "--size", "1Mi",
                                 "--from", RELEASE / "results/h200.json")
        self.assertTrue(predicted["predictions"])

    def test_its_jobs_run(self):
        for path in JOBS:
            with self.subTest(path.name):
                result = self.measure(path, "--size", 256, "--no-tune", *BRIEFLY)
                self.assertEqual({(case["status"], case["check"]) for case in result["cases"]},
                                 {("ok", "verified")})


class SecondRelease(ReleaseTest):
    results = sorted(SECOND.glob("results/*.json"))

    def test_its_files_are_unchanged(self):
        self.assertEqual([path.stem for path in self.results],
                         ["compare", "explain-program", "inspect", "predict", "roofs", "trace"])
        self.assert_unchanged(SECOND)

    def test_its_results_open_whole(self):
        self.assert_open_whole(self.results)

    def test_a_finding_in_a_line_is_drawn_again_with_all_its_keys(self):
        path = SECOND / "results/explain-program.json"
        old, new = ([finding for finding in result["findings"] if finding["lines"]][0]
                    for result in (json.loads(path.read_text()), self.measure("report", path)))
        self.assertLessEqual(set(old), set(new))
        for key in ("code", "kernel", "file", "lines"):
            self.assertEqual(new[key], old[key])

    def test_its_results_suit_every_command_that_reads_one(self):
        self.assert_render(self.results)
        inspected = SECOND / "results/inspect.json"
        self.assertIn("1 same", self.run_clcompare("diff", "--strict", inspected, inspected).stdout)
        self.assertIn("pow", self.run_clcompare("explain", SECOND / "results/explain-program.json")
                      .stdout)
        predicted = self.measure("predict", "dot", "--from", SECOND / "results/roofs.json")
        self.assertEqual([p["device"] for p in predicted["predictions"]],
                         ["gpu0", "cpu0", "native"])

    def test_its_jobs_run(self):
        checks = {}
        for path in SECOND.glob("jobs/*/*.toml"):
            result = self.measure(path, "--size", 32, "--no-tune", *BRIEFLY)
            checks[path.parent.name] = {(case["status"], case["check"]) for case in result["cases"]}
        self.assertEqual(checks, {"draft": {("ok", "unchecked")}, **{
            name: {("ok", "verified")} for name in ("blur", "capture", "jacobi", "particles")}})


class ThirdRelease(ReleaseTest):
    results = sorted(THIRD.glob("results/*.json"))

    def test_its_files_are_unchanged_and_of_every_kind(self):
        self.assertEqual({json.loads(path.read_text())["kind"] for path in self.results},
                         {"run", "roofs", "explain", "inspect", "compare", "predict", "trace",
                          "program", "fix"})
        self.assert_unchanged(THIRD)

    def test_its_results_open_whole(self):
        self.assert_open_whole(self.results)

    def test_its_results_suit_every_command_that_reads_one(self):
        self.assert_render(self.results)
        for name in ("run", "inspect-program"):
            path = THIRD / f"results/{name}.json"
            self.run_clcompare("diff", "--strict", path, path)
        fixed = self.run_clcompare("report", THIRD / "results/fix-program.json")
        self.assertIn("pow", fixed.stdout)

    def test_its_captured_job_runs(self):
        result = self.measure(THIRD / "jobs/capture/job.toml", *BRIEFLY)
        self.assertEqual([(case["status"], case["check"]) for case in result["cases"]],
                         [("ok", "verified")])


class LaterRelease(made_up.SavedResultTest):
    def test_a_finding_with_an_unknown_code_is_shown_as_stored(self):
        made = self.measure("report", self.save(made_up.result()))
        finding = {**made["findings"][0], "code": "cosmic-rays", "message": "Rays flip its bits.",
                   "advice": "Add a roof."}
        made["findings"].insert(0, finding)
        for form in ("terminal", "markdown", "html"):
            self.assertIn("Rays flip its bits.", self.report(form, made))
        self.assertIn(finding, self.measure("report", self.save(made))["findings"])
        self.assertIn("cosmic-rays", self.run_clcompare("explain", self.save(made)).stdout)
