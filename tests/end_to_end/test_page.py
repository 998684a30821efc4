"""What the HTML report shows, in headless Chromium."""

import itertools
import json
import math

import made_up
from harness import ROOT, cases, only_case
from pages import HAS_BROWSER, PageTest

if HAS_BROWSER:
    from selenium.webdriver.common.action_chains import ActionChains

LARGEST = made_up.SIZES[-1]
SUITE = ROOT / "tests/fixtures/release-1/results/h200.json"


def corners(label):
    """Of the rectangle that a label's letters fill."""
    cos, sin = math.cos(label["angle"]), math.sin(label["angle"])
    return [(label["x"] + along * cos - across * sin, label["y"] + along * sin + across * cos)
            for along in (-label["width"] / 2, label["width"] / 2) for across in (-4, 4)]


def overlap(first, second):
    """Two rectangles are apart if their shadows are, along a side of either."""
    for angle in (label["angle"] + turn for label in (first, second) for turn in (0, math.pi / 2)):
        a, b = ([x * math.cos(angle) + y * math.sin(angle) for x, y in corners(label)]
                for label in (first, second))
        if max(a) < min(b) or max(b) < min(a):
            return False
    return True


class Contents(PageTest):
    def test_it_asks_for_nothing_but_itself(self):
        page = self.open(made_up.result())
        events = [json.loads(entry["message"])["message"]
                  for entry in self.browser.get_log("performance")]
        requests = {event["params"]["request"]["url"] for event in events
                    if event["method"] == "Network.requestWillBeSent"}
        self.assertEqual(requests - {"data:,"}, {page.as_uri()})
        self.assertIn("(Imagined GPU) wins heavy; plain CPU code wins light.",
                      self.find("#answer").text)

    def test_the_source_is_a_heat_map(self):
        result = self.measure("inspect", "transpose", "--variant", "naive")
        result["inspections"][0]["source"][1]["text"] = "<img src=x onerror=alert(1)>"
        for width in (1280, 390):
            self.open(result, width=width)
            self.assertIn("scattered pieces", self.find("#answer").text)
            rows = self.find_all("#source .line")
            hottest = max(rows, key=lambda row: float(row.get_attribute("style").split()[1][:-1]))
            self.assertRegex(hottest.text, r"(?s)out\[column \* n \+ row\].*uncoalesced")
            self.assertIn("<img src=x", self.find("#source").text)
            self.assertEqual(self.browser.execute_script("return document.body.scrollWidth"), width)

    def test_charts_hold_the_results_values(self):
        made = made_up.result()
        self.open(made)
        gpu = only_case(made, workload="heavy", device="gpu0", size=LARGEST)
        kernel_s, total_s = gpu["kernel"]["median_s"], gpu["total"]["median_s"]

        roofline = self.charts("roofline")[0]["points"]
        self.assertIn([125, gpu["flops"] / kernel_s], roofline["kernel alone"])
        self.assertIn([125, gpu["flops"] / total_s], roofline["round trip"])
        self.assertEqual(roofline["memory 1 TB/s"][1], [20, 2e13])
        self.assertLessEqual({"cache 3 TB/s", "link 20 GB/s", "f64 500 GFLOP/s"}, set(roofline))

        phases = self.charts("phases")[1]["points"]
        self.assertEqual([phases[name][0][0] for name in ("to device", "kernel", "round trip")],
                         [gpu["to_device"]["median_s"], kernel_s, total_s])

        scaling = self.charts("scaling")[1]["points"]
        self.assertEqual(scaling["gpu0 round trip"],
                         [[case["size"], case["total"]["median_s"]]
                          for case in cases(made, workload="heavy", device="gpu0")])
        self.assertEqual([size for size, _ in scaling["gpu0 crossovers"]], [16384, 16384])

        self.assertEqual(self.charts("working-set")[0]["points"]["native"][-1], [2 ** 30, 5e10])
        self.assertEqual(self.charts("transfer")[0]["points"]["gpu0"][0],
                         [256, 256 / made["devices"][0]["roofs"]["transfers"][0]["readback_s"]])

    def test_wrong_and_impossible_cases_are_listed_and_not_plotted(self):
        made = made_up.result()
        light = cases(made, workload="light", device="gpu0")
        light[-1].update(status="wrong", reason="c[7] is 0")
        made_up.slow_down(light[-2], 1e-6)
        self.open(made)
        curve = self.charts("scaling")[0]["points"]["gpu0 round trip"]
        self.assertEqual([size for size, _ in curve], made_up.SIZES[:-2])
        self.assertIn("faster than the hardware allows", self.find("#answer").text)
        self.assertIn("light, wrong at n = 16Mi: c[7] is 0", self.find("#failures").text)

    def test_choices_narrow_the_page_and_keep_the_colours(self):
        made = made_up.result()
        self.open(made)
        colour = self.charts("scaling")[0]["colours"]["native round trip"]
        self.select("#workload").select_by_value("heavy")
        self.select("#device").select_by_index(2)
        (roofline,) = self.charts("roofline")
        self.assertEqual(len(roofline["points"]["kernel alone"]), 1)
        self.assertEqual(roofline["colours"]["kernel alone"], colour)

        self.select("select.size").select_by_value("1024")
        native = only_case(made, workload="heavy", device="native", size=1024)
        self.assertEqual([chart["points"]["kernel"] for chart in self.charts("phases")],
                         [[[native["kernel"]["median_s"], "0"]]])

        self.select("#device").select_by_index(0)
        self.select("#workload").select_by_index(0)
        self.find("#verdict td a").click()
        self.assertRegex(self.find("#workloads h3").text, "^heavy")
        self.assertEqual(len(self.charts("scaling")), 1)

    def test_a_point_has_a_tooltip(self):
        self.open(made_up.result())
        canvas = self.find("canvas[data-kind=roofline]")
        x, y = self.browser.execute_script("""
            const chart = Chart.getChart(arguments[0]), {x, y} = chart.getDatasetMeta(0).data[1];
            return [x - chart.width / 2, y - chart.height / 2];""", canvas)
        ActionChains(self.browser).move_to_element_with_offset(canvas, x, y).perform()
        lines = self.wait_for(lambda: self.evaluate(
            "Chart.getChart(arguments[0]).tooltip.body?.[0].lines", canvas))
        self.assertEqual(lines[0], "heavy at n = 16Mi")

    def test_roofs_stand_side_by_side_and_follow_the_chosen_device(self):
        def f16_row():
            rows = self.find_all("#roofs tbody tr")
            (row,) = [row for row in rows if row.text.startswith("f16")]
            return [cell.text for cell in row.find_elements("tag name", "td")][1:-1]

        self.open(made_up.result(), made_up.roofs_result(vendor_code="<b>half</b>"))
        self.assertEqual(f16_row(), ["-", "120 TFLOP/s*", "-", "-"])
        self.assertIn("f16 by <b>half</b>", self.find("#roofs").text)
        self.select("#device").select_by_value("2")
        self.assertEqual(f16_row(), ["120 TFLOP/s*"])

    def test_the_three_phases_are_written_out_for_the_chosen_size(self):
        self.open(made_up.result(), width=390)
        self.assertEqual(self.texts("#workloads tbody:first-of-type td")[2:6],
                         ["3.37 ms", "178 µs", "3.37 ms", "6.91 ms"])
        self.select("select.size").select_by_value("256")
        self.assertEqual(self.texts("#workloads tbody:first-of-type td")[2:6],
                         ["10.1 µs", "10.0 µs", "10.1 µs", "30.1 µs"])

    def test_a_recorded_run_reads_true(self):
        for width in (1280, 390):
            self.open(json.loads(SUITE.read_text()), width=width,
                      fragment="#overlay=gpu0&overlay=cpu0")
            text = self.find("#workloads").text
            self.assertIn("n counts: side of the matrices.", text)
            self.assertIn("The phases need not add up", text)
            self.assertIn("Copying takes longer than computing", next(
                card.find_element("css selector", ".finding").text
                for card in self.find_all("#findings .card") if card.text.startswith("matmul")))

            lines = self.charts("overlay")[0]["points"]
            for device in ("gpu0", "cpu0"):
                slope = max(line[0][1] / line[0][0] for name, line in lines.items()
                            if name.startswith(device + " "))
                x, y = lines[f"{device} roof"][0]
                self.assertGreater(slope, y / x)
                for x, y in lines[device]:
                    self.assertLess(y, 1.05 * slope * x)

    def test_the_fastest_of_several_runs_is_named_only_if_it_leads(self):
        slower = made_up.result()
        for case in cases(slower, workload="heavy"):
            made_up.slow_down(case, 2)
        self.open(slower, made_up.result())
        self.assertEqual(self.texts(".headline")[0],
                         'The machine of the run "node1" has the fastest device in 1 of the 2 '
                         "workloads that the runs share, at the largest size that they all ran.")
        self.assertIn("No run is ahead", self.report("html", slower, slower))

    def test_labels_fit_on_a_phone_in_the_dark_with_two_machines(self):
        made = made_up.result()
        made["cases"] += [made_up.case(f"crowd-{i}", made["devices"][0], LARGEST, 1 + i / 10)
                          for i in range(5)]
        self.open(made, made_up.result(), width=360, dark=True)
        self.assertEqual(self.browser.execute_script(
            "return document.documentElement.scrollWidth"), 360)
        self.assertRegex(self.find("body").value_of_css_property("background-color"),
                         r"\(\d\d, \d\d, \d\d")
        rooflines, scalings = self.charts("roofline"), self.charts("scaling")
        self.assertEqual(len(rooflines), 4)
        self.assertEqual(len({colour for label, colour in scalings[0]["colours"].items()
                              if label.endswith("round trip")}), 4)
        self.assertEqual(sum("crowd" in label["text"] for label in rooflines[0]["labels"]), 5)
        for chart in rooflines + scalings:
            area = chart["area"]
            for x, y in itertools.chain.from_iterable(map(corners, chart["labels"])):
                self.assertTrue(area["left"] < x < area["right"])
                self.assertTrue(area["top"] < y < area["bottom"])
            for pair in itertools.combinations(chart["labels"], 2):
                self.assertFalse(overlap(*pair), pair)

    def test_hostile_names_stay_text(self):
        self.open(*map(made_up.hostile_result, made_up.HOSTILE_NAMES))
        self.assertEqual(len(self.find_all("script, b")), 3)
        shown = self.find("#machines").get_attribute("textContent")
        for name in ("</script><b>x", "<!--<script>", "{{data}}", r"\x1b[2Jbell\x07"):
            self.assertIn(name, shown)

    def test_a_result_with_little_in_it_still_shows(self):
        bare = made_up.result(sizes=[1])
        del bare["devices"][0]["roofs"]
        self.open(bare)
        self.assertIn("not measured", self.find("#rooflines").text)
        self.open({"format": 1, "complete": False, "devices": [], "cases": []})
        self.assertIn("incomplete", self.find("#answer").text)

    def test_a_trace_opens_with_its_answer_and_shows_when_each_thing_went_on(self):
        stretches = [{"building_s": 2}, {"building_s": 1, "kernels_s": 1}]
        result = {"format": 1, "devices": [{"id": "gpu0", "type": "gpu"}], "cases": [], "trace": {
            "program": "<b>photos", "wall_s": 4, "devices": ["gpu0"], "overview": stretches,
            "split": {"building_s": 3, "kernels_s": 1}, "calls": [{"name": "clBuildProgram"}],
            "patterns": {"rebuilds": {"count": 200, "seconds": 2.9}}}}
        for width in (1280, 390):
            self.open(result, width=width)
            self.assertRegex(self.find("main").text,
                             "(?s)<b>photos took 4.00 s.*built again 200 times.*clBuildProgram")
            columns = self.find_all(".strip span")
            self.assertEqual([round(column.size["height"] / 13) for column in columns],
                             [2, 1, 0, 1])
            self.assertEqual(self.browser.execute_script("return document.body.scrollWidth"), width)
