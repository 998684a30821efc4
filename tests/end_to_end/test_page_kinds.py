"""Every kind of page, on a desktop and a phone, in the light and in the dark."""

import gzip

from harness import ROOT, words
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
  answerEnd: document.querySelector(".answer .next").getBoundingClientRect().bottom + scrollY,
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
        self.assertNotIn("", self.texts(".finding summary strong"))
        self.assertEqual(self.evaluate("""[...document.querySelectorAll(".term")]
            .filter((link) => !document.getElementById(link.hash.split("=")[1])).length"""), 0)

    def assert_answer_is_the_terminals(self, result):
        printed = words(self.run_clcompare("report", result).stdout).replace("`", "")
        for sentence in self.texts(".answer .headline, .answer .command"):
            self.assertIn(sentence, printed)

    def test_a_default_run(self):
        self.check(RESULTS / "h200.json", sections=["Who wins", "Workloads", "Rooflines"])
        self.assert_answer_is_the_terminals(RESULTS / "h200.json")
        self.assertLessEqual({"baseline", "round trip", "resident data", "roof", "n, Ki, Mi"},
                             set(self.texts("#words dt")))

    def test_several_machines(self):
        self.check(RESULTS / "h200.json", RESULTS / "two-cores.json",
                   sections=["Who wins", "Roofs"])
        self.assertRegex(self.texts(".headline")[0], '^The machine of the run "h200" has')
        self.assertEqual(self.texts(".answer .run"), ["h200", "two-cores"])

    def test_roofs(self):
        self.check(RESULTS / "h200-roofs.json", sections=["Roofs", "Rooflines"])
        self.assertNotIn("cold start", self.texts("#words dt"))

    def test_a_question(self):
        self.check(RESULTS / "questions/a.json", sections=["Findings", "Who wins"])
        self.assertEqual(self.texts(".finding[open] summary > :not(.stake)"),
                         ["Copying takes longer than computing", "transfer-bound"])

    def test_explain(self):
        recorded = gzip.decompress((FIXTURES / "explain/recorded/julia.json.gz").read_bytes())
        self.check(self.write("julia.json", recorded.decode()), sections=["Findings"])

    def test_inspect(self):
        self.check(FIXTURES / "pages/inspect.json", sections=["Source", "Findings"])
        self.assert_answer_is_the_terminals(FIXTURES / "pages/inspect.json")

    def test_compare(self):
        self.check(FIXTURES / "pages/compare.json", sections=["Versions"])
        self.assertEqual(self.texts("#comparisons .activity"),
                         ["naive takes 17.8 ms", "tuned takes 1.38 ms"])

    def test_predict(self):
        self.run_clcompare("predict", "matmul", "--size", 4096, "--from", RESULTS / "h200.json",
                           "--json", "predicted.json")
        self.check("predicted.json", sections=["Predictions"])
        self.assertEqual(self.texts("#predictions td:first-child"), ["gpu0", "cpu0", "native"])

    def test_trace(self):
        self.check(FIXTURES / "pages/trace.json", sections=["Program"])
        self.assertIn("repeated-build", self.texts("#trace .code"))

    def test_explain_a_program(self):
        self.check(FIXTURES / "pages/explain-program.json", sections=["Program"])
        self.assertIn("kernel.cl:4", self.find("#trace .finding").text)
