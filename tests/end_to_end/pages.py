"""What the tests of the HTML report share: one browser for a class, and ways to read the page."""

import itertools
import shutil
import unittest

import made_up

HAS_BROWSER = shutil.which("chromedriver") is not None
if HAS_BROWSER:
    from selenium.webdriver.support.select import Select
    from selenium.webdriver.support.wait import WebDriverWait

    from browser import set_screen, start_browser

PAGE_NUMBERS = itertools.count()
SCREEN_HEIGHTS = {1280: 800, 390: 844, 360: 740}

READ_CHARTS = """
return [...document.querySelectorAll(`canvas[data-kind="${arguments[0]}"]`)].map((canvas) => {
  const chart = Chart.getChart(canvas);
  const named = chart.data.datasets.filter((dataset) => dataset.label);
  return {
    points: Object.fromEntries(named.map(({label, data}) => [label, data.map(({x, y}) => [x, y])])),
    colours: Object.fromEntries(named.map(({label, borderColor}) => [label, borderColor])),
    labels: chart.placedLabels, area: chart.chartArea,
  };
});
"""


@unittest.skipUnless(HAS_BROWSER, "needs chromium and chromium-driver")
class PageTest(made_up.SavedResultTest):
    """A test fails if its page has written to the console."""

    @classmethod
    def setUpClass(cls):
        cls.browser = start_browser()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def set_screen(self, width, dark=False):
        set_screen(self.browser, width, SCREEN_HEIGHTS[width], dark=dark)

    def load(self, html, width=1280, dark=False, fragment=""):
        page = self.folder / f"page{next(PAGE_NUMBERS)}.html"
        page.write_text(html)
        self.set_screen(width, dark)
        self.browser.get_log("performance")
        self.browser.get(page.as_uri() + fragment)
        return page

    def open(self, *results, **options):
        return self.load(self.report("html", *results), **options)

    def evaluate(self, expression, *arguments):
        return self.browser.execute_script("return " + expression, *arguments)

    def wait_for(self, condition):
        return WebDriverWait(self.browser, 30, poll_frequency=0.05).until(lambda _: condition())

    def charts(self, kind):
        return self.browser.execute_script(READ_CHARTS, kind)

    def find(self, selector):
        """Scrolls to it, clear of the bar at the top."""
        found = self.browser.find_element("css selector", selector)
        self.evaluate("arguments[0].scrollIntoView({block: 'center'})", found)
        return found

    def find_all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def texts(self, selector):
        return self.evaluate(
            "[...document.querySelectorAll(arguments[0])].map((each) => each.textContent)",
            selector)

    def select(self, selector):
        return Select(self.find(selector))
