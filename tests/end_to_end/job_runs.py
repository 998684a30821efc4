"""Running users' jobs, for the tests that compare their outputs with NumPy's."""

import shutil

import numpy as np

from harness import BRIEFLY, CommandTest


class JobTest(CommandTest):
    def run_job(self, job, *arguments):
        """Gives the OpenCL device's case, and its saved outputs by buffer name."""
        saved = self.folder / "saved"
        shutil.rmtree(saved, ignore_errors=True)
        result = self.measure(job, "--save-outputs", saved, *BRIEFLY, *arguments)
        (case,) = [c for c in result["cases"] if c["device"] != "native"]
        self.assertEqual(case["status"], "ok", case.get("reason"))
        return case, {p.stem: np.load(p) for p in (saved / case["device"]).glob("*.npy")}

    def refusal(self, *arguments):
        """The message for bad input, which must leave standard output empty."""
        process = self.run_clcompare(*arguments, exit_code=2)
        self.assertEqual(process.stdout, "")
        return process.stderr
