"""Every kind of page, on a desktop and a phone, in the light and in the dark."""

import gzip

from harness import ROOT
from pages import SCREEN_HEIGHTS, PageTest

RESULTS = ROOT / "results"
FIXTURES = ROOT / "tests/fixtures"

# Each differs from the one before in one respect, so the page is drawn once for each.
SCREENS = [(1280, False), (1280, True), (390, True), (390, False)]

# It waits two frames, by when the page has answered a change of screen.
READ_LAYOUT = """
const done = arguments[0];
const all = (selector) => [...document.querySelectorAll(selector)];
const isShown = (each) => each.getClientRects().length > 0;
requestAnimationFrame(() => requestAnimationFrame(() => done({
  width: document.documentElement.scrollWidth,
  scrolling: all(".scroll, pre").filter((each) => each.scrollWidth > each.clientWidth + 1)
      .map((each) => each.textContent),
  answerEnd: document.querySelector("#answer .card:nth-child(-n+2)").getBoundingClientRect().bottom
      + scrollY,
  isDark: Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]) < 128,
  undrawn: all("canvas").filter((canvas) => !(Chart.getChart(canvas)?.width > 200)).length,
  hasLinks: all("#menu, nav a").some(isShown),
  text: document.querySelector("main").innerText,
})));
"""


class Kinds(PageTest):
    def check(self, *results, sections):
        """`sections` are those that must follow the answer."""
        self.load(self.run_clcompare("report", *results, "--html", "-").stdout, *SCREENS[0])
        for width, dark in SCREENS:
            with self.subTest(width=width, dark=dark):
                self.set_screen(width, dark)
                layout = self.browser.execute_async_script(READ_LAYOUT)
                self.assertNotRegex(layout.pop("text"), r"\b(undefined|null|NaN)\b|\[object")
                self.assertLessEqual(layout.pop("answerEnd"), SCREEN_HEIGHTS[width])
                self.assertEqual(layout, {"width": width, "scrolling": [], "isDark": dark,
                                          "undrawn": 0, "hasLinks": True})
                self.assertEqual(self.browser.get_log("browser"), [])
        SCREENS.reverse()  # the next page starts on this screen, which saves drawing this one again
        self.assertEqual(self.texts("nav a")[:len(sections) + 1], ["Answer", *sections])
        self.assertEqual(len(self.find_all("table, .listing, canvas")),
                         len(self.find_all(".copy, .save")))
        self.assertEqual(self.evaluate("""[...document.querySelectorAll(".term")]
            .filter((link) => !document.getElementById(link.hash.split("=")[1])).length"""), 0)

    def test_a_default_run(self):
        self.check(RESULTS / "h200.json", sections=["Machine", "Who wins", "Times", "Workloads"])
        self.assertLessEqual({"baseline", "round trip", "resident data", "roof", "n, Ki, Mi"},
                             set(self.texts("#words dt")))

    def test_several_machines(self):
        self.check(RESULTS / "h200.json", RESULTS / "two-cores.json",
                   sections=["Machines", "Who wins", "Side by side"])
        self.assertRegex(self.texts(".headline")[0], '^The machine of the run "h200" has')
        self.assertEqual(self.texts("#answer h3"), ["h200", "two-cores"])

    def test_roofs(self):
        self.check(RESULTS / "h200-roofs.json", sections=["Machine", "Roofs", "Rooflines"])
        self.assertNotIn("cold start", self.texts("#words dt"))

    def test_a_question(self):
        self.check(RESULTS / "questions/a.json",
                   sections=["Machine", "Who wins", "Workloads", "Findings"])
        self.assertEqual(self.texts(".finding[open] summary > :not(.stake)"),
                         ["1. Copying takes longer than computing ", "transfer-bound"])

    def test_explain(self):
        recorded = gzip.decompress((FIXTURES / "explain/recorded/julia.json.gz").read_bytes())
        self.check(self.write("julia.json", recorded.decode()), sections=["Findings"])

    def test_inspect(self):
        self.check(FIXTURES / "pages/inspect.json", sections=["Source", "Findings"])

    def test_compare(self):
        self.check(FIXTURES / "pages/compare.json", sections=["Versions"])
        self.assertEqual(self.texts("#comparisons tbody tr"), ["naive17.8 ms", "tuned1.38 ms"])
        self.assertIn("The outputs are identical", self.find("#answer").text)

    def test_predict(self):
        self.run_clcompare("predict", "matmul", "--size", 4096, "--from", RESULTS / "h200.json",
                           "--json", "predicted.json")
        self.check("predicted.json", sections=["Predictions"])
        self.assertEqual(self.texts("#predictions td:first-child"), ["gpu0", "cpu0", "native"])

    def test_trace(self):
        self.check(FIXTURES / "pages/trace.json", sections=["Where the time goes", "Findings"])
        self.assertIn("repeated-build", self.texts("#findings .code"))

    def test_explain_a_program(self):
        self.check(FIXTURES / "pages/explain-program.json",
                   sections=["Where the time goes", "Findings"])
        self.assertIn("kernel.cl:4", self.find("#findings .finding").text)
        self.assertRegex(self.find("#answer").text, "(?s)largest cost.*line 4 of kernel")
        self.assertNotIn("Who wins", self.texts("nav a"))
        self.assertEqual(self.texts("#machines .card > p .chip"), ["cpu0"])
