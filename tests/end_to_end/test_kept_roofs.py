"""Roofs are kept between runs, and `explain` takes them only where they still hold."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from harness import SCALE_JOB, CommandTest, words
from test_schema import check_schema

# No probe would give this, so a result that holds it has it from the file.
MARK = 12345678901.0
EXPLAIN = ("explain", "scale.toml", "--device", "cpu", "--rounds", "1")


class KeptRoofs(CommandTest):
    holds_without_simulator = True

    def setUp(self):
        super().setUp()
        self.write_scale_job(job=SCALE_JOB)
        self.kept = self.folder / "cache/clcompare/roofs"

    def roofs(self, *arguments, **options):
        result = self.measure(*(arguments or (*EXPLAIN, "--quick")), **options)
        return result["devices"][0]["roofs"]

    def mark_file(self, f32_factor=1.25):
        """Leaves only the newest file, as that of an idle machine whatever this one was doing. The
        factor puts the probe in the middle of what is accepted."""
        path = max(self.kept.iterdir(), key=os.path.getmtime)
        saved = json.loads(path.read_text())
        roofs = saved["devices"][0]["roofs"]
        roofs["memory_bytes_per_s"] = MARK
        roofs["f32_flops_per_s"] *= f32_factor
        shutil.rmtree(self.kept)
        stem = path.stem.removesuffix("-busy").removesuffix("-quick")
        return self.write(self.kept / f"{stem}-quick.json", json.dumps(saved))

    def explain_with_kept_roofs(self):
        """A change of load can fail the probe. That run then leaves newer roofs to try."""
        for _ in range(5):
            path = self.mark_file()
            result = self.measure(*EXPLAIN, "--quick")
            if "kept_from" in result["devices"][0]["roofs"]:
                return result, path
        self.fail("the kept roofs were never taken")

    def assert_measured(self, roofs):
        self.assertNotIn("kept_from", roofs)
        self.assertNotIn(roofs["memory_bytes_per_s"], (None, MARK))

    def test_explain_takes_those_of_a_run_and_says_so_and_a_run_takes_none(self):
        run = ("scale.toml", "--device", "cpu", "--quick")
        self.assert_measured(self.roofs(*run))
        result, path = self.explain_with_kept_roofs()
        check_schema(result)
        roofs = result["devices"][0]["roofs"]
        self.assertEqual(roofs["memory_bytes_per_s"], MARK)
        self.assertEqual(roofs["kept_from"], json.loads(path.read_text())["machine"]["date"])
        report = self.run_clcompare("report", self.write("saved.json", json.dumps(result))).stdout
        self.assertIn(f"roofs were kept from a run on {roofs['kept_from'][:10]}", words(report))
        self.assert_measured(self.roofs(*run))

    def test_roofs_that_the_probe_contradicts_and_damaged_ones_are_measured_anew(self):
        self.roofs()
        for factor in (0.01, 1000):
            with self.subTest(factor):
                self.mark_file(f32_factor=factor)
                self.assert_measured(self.roofs())
        path = self.mark_file()
        path.write_text(path.read_text()[:-200])
        self.assert_measured(self.roofs())

    def test_a_cache_that_cannot_be_written_is_only_missed(self):
        self.write(self.kept, "a file in the place of the folder")
        self.assert_measured(self.roofs())

    def test_a_full_run_takes_none_from_a_quick_one(self):
        self.roofs()
        (path,) = self.kept.iterdir()
        self.assertIn("-quick", path.name)
        self.mark_file()
        self.assert_measured(self.roofs(*EXPLAIN))

    def test_those_of_a_busy_machine_and_of_other_cores_are_kept_apart(self):
        cpus = os.sched_getaffinity(0)
        if len(cpus) < 2 or Path("/proc/stat").read_text().split()[4] == "0":
            self.skipTest("this needs two CPUs whose load the system tells")
        self.roofs()
        idle = self.mark_file()
        before = idle.read_text()
        on_one_cpu = {"preexec_fn": lambda: os.sched_setaffinity(0, {min(cpus)})}
        with subprocess.Popen(["sh", "-c", "while :; do :; done"], **on_one_cpu) as spinner:
            try:
                self.assert_measured(self.roofs(**on_one_cpu))
            finally:
                spinner.kill()
        (busy,) = set(self.kept.iterdir()) - {idle}
        self.assertTrue(busy.name.endswith("-quick-busy.json"))
        self.assertFalse(busy.name.startswith(idle.stem))
        self.assertEqual(idle.read_text(), before)
