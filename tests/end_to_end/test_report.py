"""`report`, its CSV and Markdown, and what it does with hostile names and bad files."""

import csv
import io
import json
import re

import made_up
from harness import only_case

LARGEST = made_up.SIZES[-1]
CONTROLS = r"[\x00-\x09\x0b-\x1f\x7f]"


def cells_of(line):
    """Splits a row as GitHub does: at each bar that no backslash precedes."""
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line)[1:-1]]


class ReportTest(made_up.SavedResultTest):
    def rows(self, *results):
        return list(csv.DictReader(io.StringIO(self.report("csv", *results)), strict=True))

    def test_csv_has_one_row_a_case_with_exact_figures(self):
        made = made_up.result()
        rows = self.rows(made)
        self.assertEqual(len(rows), len(made["cases"]))
        for row, case in zip(rows, made["cases"]):
            self.assertEqual(int(row["size"]), case["size"])
            self.assertEqual(float(row["total_high_s"]), case["total"]["high_s"])
            native = only_case(made, device="native", workload=case["workload"], size=case["size"])
            if case is not native:
                self.assertAlmostEqual(float(row["speedup_round_trip"]),
                                       native["kernel"]["median_s"] / case["total"]["median_s"])

    def test_a_wrong_or_impossible_case_earns_nothing(self):
        made = made_up.result(sizes=[LARGEST])
        only_case(made, workload="light", device="gpu0").update(status="wrong", reason="c[7] is 0")
        made_up.slow_down(only_case(made, workload="heavy", device="gpu0"), 1e-6)
        wrong, _, impossible, _ = self.rows(made)
        self.assertEqual((wrong["kernel_s"], wrong["speedup_resident"]), ("", ""))
        self.assertEqual(impossible["implausible"], "true")
        self.assertEqual(impossible["speedup_resident"] + impossible["kernel_flops_per_s"], "")
        markdown = self.report("markdown", made)
        self.assertNotRegex(markdown, r"\dx (faster|slower)")
        self.assertIn(r"wrong at n = 16Mi: c\[7\] is 0", markdown)
        self.assertIn("| implausible |", markdown)

    def test_a_copy_that_is_not_made_has_no_time(self):
        made = made_up.result(sizes=[4096])
        made["cases"][0].update(to_device_bytes=0, to_device=made_up.timing(0))
        self.assertRegex(self.report("markdown", made), r"\| gpu0 \| \S+ \| - \|")

    def test_every_format_gives_the_caveats(self):
        made = made_up.result()
        made["devices"][1].update(id="cpu0", type="cpu")
        made["complete"] = False
        for case in made["cases"]:
            case.update(check="unchecked", transfer="pinned",
                        device=case["device"].replace("native", "cpu0"))
        for form in ("terminal", "markdown", "html"):
            text = " ".join(self.report(form, made).split())
            for caveat in ("is incomplete", "not native code", "is unchecked"):
                self.assertTrue(caveat in text, f"{form} lacks {caveat}")
        row = self.rows(made)[0]
        self.assertEqual((row["run_complete"], row["baseline"], row["check"]),
                         ("false", "cpu0", "unchecked"))

    def test_conclusions_are_drawn_from_the_cases(self):
        made = made_up.result()
        made["findings"] = [{"workload": "gone", "variant": "tuned", "device": "gpu9", "size": 1}]
        again = json.loads(self.report("json", made))
        sizes = {c["workload"]: c["size"] for c in again["crossovers"]
                 if c["scenario"] == "round-trip"}
        self.assertEqual(sizes, {"light": None, "heavy": 16384})
        self.assertEqual({finding["workload"] for finding in again["findings"]}, {"light", "heavy"})

    def test_machines_stand_side_by_side(self):
        first, second = made_up.result(), made_up.result(sizes=made_up.SIZES[:-1])
        for case in second["cases"]:
            made_up.slow_down(case, 2)
        table = [cells_of(line) for line in self.report("markdown", first, second).splitlines()]
        self.assertEqual([row[2::5] + row[-1:] for row in table
                          if row[:2] == ["heavy", "4Mi"] and "native" in row[2]],
                         [["node0/native", "10.5 ms", "5.3x"], ["node1/native", "21.0 ms", "11x"]])
        self.assertEqual({row["machine"] for row in self.rows(first, second)}, {"node0", "node1"})

    def test_files_of_one_name_get_different_labels(self):
        paths = [self.save(made_up.result(), f"{node}/run.json") for node in ("é 1", "é 2")]
        text = self.run_clcompare("report", *paths, "--csv", "-").stdout
        self.assertEqual({row["machine"] for row in csv.DictReader(io.StringIO(text))},
                         {"é 1/run", "é 2/run"})
        self.run_clcompare("report", *paths, "--json", "-", exit_code=2)

    def test_hostile_names_stay_text(self):
        for name in made_up.HOSTILE_NAMES:
            with self.subTest(name=name):
                made = made_up.hostile_result(name)
                shown = re.sub(r"[\x00-\x1f]", lambda found: f"\\x{ord(found[0]):02x}", name)
                terminal = self.report("terminal", made)
                self.assertIn(shown, terminal)
                self.assertNotRegex(terminal, CONTROLS)
                row = self.rows(made)[0]
                for column in ("workload", "device_name", "reason"):
                    self.assertEqual(row[column], "'" * (name[0] in "=@") + shown)
                self.check_markdown(self.report("markdown", made, made))
                self.assertEqual(json.loads(self.report("json", made))["devices"][0]["name"], name)

                old = made_up.hostile_result(name)
                old["cases"][0]["status"], old["devices"][0]["driver"] = "ok", "older"
                diff = ("diff", self.save(old), self.save(made, "new.json"))
                process = self.run_clcompare(*diff, exit_code=1)
                self.assertNotRegex(process.stdout + process.stderr, CONTROLS)
                process = self.run_clcompare(*diff, "--markdown", "-", exit_code=1)
                self.check_markdown(process.stdout)

    def check_markdown(self, text):
        self.assertNotRegex(text, CONTROLS)
        text = re.sub(r"(?ms)^```$.*?^```$|^\*\*(?=\d)|\*\*$|`[\w ./=,-]+`", "", text)
        self.assertNotRegex(re.sub(r"\\.", "", text), r"[<>`*\[\]]|://")
        tables = [block for block in text.split("\n\n") if block.startswith("|")]
        self.assertTrue(tables)
        for table in tables:
            self.assertEqual(len({len(cells_of(line)) for line in table.splitlines()}), 1, table)

    def test_bad_files_are_refused_with_the_cause(self):
        good = self.save(made_up.result())
        for cause, text in {
            "truncated": good.read_text()[:5000],
            "not a clcompare result": '{"benchmarks": []}',
            "newer format": json.dumps({**made_up.result(), "format": 2}),
            "does not list": json.dumps({**made_up.result(), "devices": []}),
        }.items():
            bad = self.write("bad.json", text)
            for command in (["report", good, bad, "--html", "page.html"], ["diff", good, bad]):
                process = self.run_clcompare(*command, exit_code=2)
                self.assertRegex(process.stderr, f"bad.json: .*{cause}")
                self.assertEqual(process.stdout, "")
        self.assertFalse((self.folder / "page.html").exists())
