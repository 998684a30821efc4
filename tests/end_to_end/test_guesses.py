"""While a job has `guesses`, each report of it says so."""

import json

from harness import BRIEFLY, ROOT, SCALE_JOB, CommandTest, words

GUESSES = ["steps = 100", "<b>x</b> is \x1b[31mred"]
FILES = {"--json": "r.json", "--csv": "r.csv", "--markdown": "r.md", "--html": "r.html"}


class Guesses(CommandTest):
    def setUp(self):
        super().setUp()
        self.job = self.write_scale_job(job=f"guesses = {json.dumps(GUESSES)}\n{SCALE_JOB}")

    def check(self, *arguments, without=()):
        files = {option: name for option, name in FILES.items() if option not in without}
        process = self.run_clcompare(*arguments, *(word for pair in files.items() for word in pair))
        reports = {"terminal": process.stderr if arguments[0] == "diff" else process.stdout,
                   **{name: (self.folder / name).read_text() for name in files.values()}}
        for name, text in reports.items():
            with self.subTest(name):
                self.assertTrue("steps = 100" in words(text), text[:3000])
                self.assertFalse("\x1b" in text)
                self.assertFalse(name in ("r.md", "r.html") and "<b>x" in text)

    def test_a_run_and_what_is_made_of_its_result(self):
        self.check(self.job, *BRIEFLY)
        saved = (self.folder / "r.json").rename(self.folder / "saved.json")
        self.assertEqual(json.loads(saved.read_text())["cases"][0]["guesses"], GUESSES)
        self.check("report", saved)
        self.check("explain", saved)
        self.check("diff", saved, saved, without=("--csv", "--html"))

    def test_compare(self):
        self.check("compare", self.job, "scale.cl", "--quick")

    def test_inspect(self):
        self.check("inspect", self.job, "--quick", without=("--csv",))

    def test_predict(self):
        self.check("predict", self.job, "--size", 4096, "--from", ROOT / "results/h200.json",
                   without=("--csv", "--html", "--markdown"))

    def test_a_job_with_none_gets_no_word_of_them(self):
        self.assertNotIn("guess", self.run_clcompare(self.write_scale_job(), *BRIEFLY).stdout)
