"""The worked examples under cl/examples, and the job that docs/job-format.md shows."""

import re
import shutil

from harness import BRIEFLY, ROOT, CommandTest, only_case

EXAMPLES = ROOT / "cl" / "examples"


class ExamplesTest(CommandTest):
    def check_verified(self, name, sizes, devices=2):
        result = self.measure(EXAMPLES / name / f"{name}.toml", "--size", sizes, *BRIEFLY)
        self.assertEqual({(c["status"], c["check"]) for c in result["cases"]}, {("ok", "verified")})
        self.assertEqual(len(result["cases"]), devices * len(sizes.split(",")))

    def test_saxpy(self):
        self.check_verified("saxpy", "1,4099")

    def test_sum(self):
        self.check_verified("sum", "1,3000017")

    def test_heat(self):
        self.check_verified("heat", "3,67")

    def test_spmv(self):
        self.check_verified("spmv", "1000", devices=1)

    def test_blur(self):
        self.check_verified("blur", "2,67")

    def test_particles(self):
        self.check_verified("particles", "1,4099")

    def test_jacobi(self):
        self.check_verified("jacobi", "3,67")

    def test_the_simulator_runs_images_and_structs(self):
        # Each pixel is read once and written once. A particle takes 32 operations a step.
        for name, figure, least in (("blur", "bytes", 8 * 32 * 32),
                                    ("particles", "flops", 32 * 16 * 32)):
            result = self.measure("inspect", EXAMPLES / name / f"{name}.toml", "--size", 32)
            (inspection,) = result["inspections"]
            self.assertEqual(inspection["faults"], [])
            self.assertAlmostEqual(inspection[figure] / least, 1, delta=0.05)

    def test_explain_looks_inside_a_loop_that_ends_on_its_data(self):
        result = self.measure("explain", EXAMPLES / "jacobi/jacobi.toml", "--size", 67, *BRIEFLY)
        passes = only_case(result, device="cpu0")["passes"]
        self.assertEqual([one["sample"]["of_launches"] for one in result["inspections"]], [passes])

    def test_the_reference_pages_job_runs(self):
        page = (ROOT / "docs" / "job-format.md").read_text()
        self.write("heat.toml", re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
        shutil.copy(EXAMPLES / "heat" / "heat.cl", self.folder)
        (case,) = self.measure("heat.toml", "--size", "50", "--device", "cpu", *BRIEFLY)["cases"]
        self.assertEqual((case["status"], case["flops"]), ("ok", 5 * 50 * 50 * 20))
