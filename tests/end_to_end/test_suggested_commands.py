"""Each command that a report suggests works as it is printed, from where the user stands."""

import shutil
import subprocess

from harness import BINARY, BRIEFLY, ROOT, SCALE_JOB, SCALE_KERNEL, CommandTest, needs_simulator
from traced import program

OVERRUN = SCALE_KERNEL.replace("x[i]", "x[i + 1]")
STRIDED = SCALE_KERNEL.replace("x[i]", "x[i * 37 % n]")
COSTLY = SCALE_KERNEL.replace("2.0f * x[i];", """{
  float sum = 0;
  for (int k = 0; k < 200; ++k) sum += sin(x[i] + k);
  y[i] = sum > 1e9f ? sum : 2.0f * x[i];
}""").replace("y[i] = {", "{")


@needs_simulator
class SuggestedCommands(CommandTest):
    """The user stands in `here`, and the jobs lie beside that folder."""

    def setUp(self):
        super().setUp()
        (self.folder / "here").mkdir()
        self.environment["PATH"] = f"{BINARY.parent}:{self.environment['PATH']}"

    def write_job(self, folder, kernel, name="scale"):
        self.write(f"{folder}/scale.cl", kernel)
        self.write(f"{folder}/job.toml", SCALE_JOB.replace('name = "scale"', f'name = "{name}"'))

    def follow(self, command, exit_code=0):
        """Runs a command in a shell, and gives the one that its report ends with."""
        process = subprocess.run(["bash", "-c", command + " 2>&1"], cwd=self.folder / "here",
                                 env=self.environment, stdout=subprocess.PIPE, text=True)
        self.assertEqual(process.returncode, exit_code, f"{command}\n{process.stdout}")
        return process.stdout.splitlines()[-1].strip()

    def test_inspect_names_the_job_that_has_the_fault(self):
        self.write_job("a", SCALE_KERNEL, "first")
        self.write_job("b b", OVERRUN, "second")
        again = self.follow("clcompare inspect ../a/job.toml '../b b/job.toml'", exit_code=1)
        self.assertEqual(again, "clcompare inspect '../b b/job.toml'")
        self.write_job("b b", SCALE_KERNEL, "second")
        self.assertEqual(self.follow(again), "clcompare explain '../b b/job.toml'")

    def test_a_run_leads_to_explain_and_that_to_compare(self):
        self.write_job("a", COSTLY)
        job = self.folder / "a/job.toml"
        explain = self.follow(f"clcompare {job} --size 20k {' '.join(BRIEFLY)}")
        self.assertEqual(explain, f"clcompare explain {job} --size 20k")
        compare = self.follow(explain)
        self.write("here/COPY.cl", SCALE_KERNEL.replace("2.0f", "3.0f"))
        self.assertEqual(self.follow(compare, exit_code=1), compare)
        self.write("here/COPY.cl", SCALE_KERNEL)
        self.assertEqual(self.follow(compare), f"clcompare explain {job}")

    def test_inspect_and_compare_lead_to_each_other(self):
        self.write_job("a", STRIDED)
        compare = self.follow("clcompare inspect ../a/job.toml --size 1M")
        self.write("here/COPY.cl", STRIDED)
        self.assertEqual(compare, "clcompare compare ../a/job.toml --size 1M COPY.cl")
        self.follow(self.follow(compare))

    def test_a_saved_result_finds_its_job_from_another_folder(self):
        self.write_job("a", SCALE_KERNEL)
        self.run_clcompare("predict", "a/job.toml", "--from", ROOT / "results/h200.json",
                           "--json", "predicted.json")
        run = self.follow("clcompare report ../predicted.json")
        self.assertEqual(run, "clcompare --device all ../a/job.toml")
        self.follow(run)

    def test_a_trace_leads_to_explain_with_the_arguments_that_no_file_holds(self):
        shutil.copy(program("behaviours"), self.folder / "my tool")
        self.write("here/kernel.cl", """
            kernel void add(global const int *x, global int *y, int step) {
              y[get_global_id(0)] = x[get_global_id(0)] + step;
            }""")
        explain = self.follow("clcompare trace --markdown t.md -- '../my tool' file -DSECRET")
        self.assertEqual(explain, "clcompare explain -- '../my tool' file -DSECRET")
        self.assertNotIn("SECRET", (self.folder / "here/t.md").read_text())
        compare = self.follow(explain)
        shutil.copy(self.folder / "here/kernel.cl", self.folder / "here/COPY.cl")
        self.follow(compare)
