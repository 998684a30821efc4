"""What leaves the page or leads into it: copied tables, saved charts, and links."""

import re
import struct

import made_up
from pages import PageTest

ENTER, UP, DOWN = "\ue007", "\ue013", "\ue015"  # WebDriver's codes for these keys

KEEP_CLIPBOARD = "void (navigator.clipboard.writeText = async (text) => (window.copied = text))"

COPY_SELECTED_CELLS = """
const [first, last] = arguments;
getSelection().setBaseAndExtent(first, 0, last, last.childNodes.length);
const clipboardData = new DataTransfer();
first.dispatchEvent(new ClipboardEvent("copy", {clipboardData, bubbles: true}));
return clipboardData.getData("text/plain");
"""

KEEP_DRAWN_TEXT = """
window.drawn = [];
const {fillText} = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
  if (!this.canvas.isConnected) drawn.push(text);
  fillText.call(this, text, ...place);
};
"""


def rows_of(markdown):
    """The cells of a table's header and body, split at the pipes that are not escaped."""
    header, _, *body = [line for line in markdown.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in re.findall(r"((?:\\.|[^\\|])*)\|", line[1:])]
            for line in (header, *body)]


class Sharing(PageTest):
    def copy(self, section):
        self.evaluate(KEEP_CLIPBOARD)
        self.find(f"{section} .copy").click()
        return self.evaluate("copied")

    def workloads(self):
        return [title.split(" (")[0] for title in self.texts("#workloads h3")]

    def fragment(self):
        return self.evaluate("location.hash")

    def assert_at_top_of_screen(self, selector):
        self.assertTrue(0 < self.evaluate(
            "document.querySelector(arguments[0]).getBoundingClientRect().top", selector) < 120)

    def test_a_table_is_copied_as_markdown_with_its_hardware(self):
        self.open(made_up.result(), made_up.result(gpu_name="Other GPU"))
        markdown = self.copy("#verdict .card:last-child")
        rows = rows_of(markdown)
        self.assertEqual({len(row) for row in rows}, {6})
        self.assertEqual([row[:2] for row in rows[1:3]],
                         [["light", "node0/gpu0"], ["light", "node1/gpu0"]])
        for fact in ("node1/gpu0 is a GPU: Other GPU (Imagined, driver 1.0)",
                     "Imagined CPU, 8 cores", "A round trip copies"):
            self.assertIn(fact, markdown)

        cells = self.find_all("#verdict .card:last-child tbody:first-of-type tr:last-child td")
        selected = self.browser.execute_script(COPY_SELECTED_CELLS, cells[1], cells[3])
        self.assertEqual(rows_of(selected), [rows[0], rows[2]])
        self.assertEqual(self.browser.execute_script(COPY_SELECTED_CELLS, cells[2], cells[2]), "")

    def test_names_stay_text_in_a_copy(self):
        name = "a|b\\|`c` <b>\n# [x](https://example.invalid) @all"
        self.open(made_up.hostile_result(name))
        markdown = self.copy("#verdict")
        escaped = r"a\|b\\\|\`c\` &lt;b&gt; \# \[x\](https\://example.invalid) \@all"
        self.assertIn((2, escaped), [(len(row), row[0]) for row in rows_of(markdown)])
        self.assertIn(f"- gpu0 is a GPU: {escaped}", markdown)

    def test_with_no_clipboard_the_markdown_is_shown(self):
        self.open(made_up.result())
        self.evaluate("void (navigator.clipboard.writeText = () => Promise.reject())")
        self.find("#workloads .copy").click()
        self.assertEqual(rows_of(self.evaluate("document.activeElement.value"))[0][:5],
                         ["n = 16Mi", "to device", "kernel", "readback", "total"])

    def test_a_saved_chart_names_its_hardware(self):
        self.open(made_up.result())
        self.browser.execute_script(KEEP_DRAWN_TEXT)
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior",
                                     {"behavior": "allow", "downloadPath": str(self.folder)})
        self.find("#rooflines .save").click()
        image = self.folder / "Roofline-of-gpu0-Imagined-GPU.png"
        self.wait_for(lambda: image.exists() and image.stat().st_size)
        signature, width, height = struct.unpack(">4s12xII", image.read_bytes()[:24])
        self.assertEqual(signature, b"\x89PNG")
        self.assertGreater(min(width, height), 400)

        self.evaluate("void (HTMLAnchorElement.prototype.click = () => {})")  # no more files
        texts = self.evaluate("""[...document.querySelectorAll(".save")].map((button) => {
            drawn.length = 0;
            button.click();
            return drawn.join(" ");
        })""")
        self.assertEqual(len(texts), 10)
        for text in texts:
            self.assertRegex(text, r"(gpu0|native) is .*: Imagined.*From clcompare")
        self.assertIn("gpu0 takes: to device 3.37 ms, kernel 178 µs, readback 3.37 ms.", texts[1])

    def test_a_choice_keeps_the_focus_and_back_undoes_it(self):
        self.open(made_up.result())
        link = self.find("#verdict a")
        scrolled = self.evaluate("scrollY")
        link.send_keys(ENTER)
        self.assertEqual(self.workloads(), ["heavy"])
        self.assertEqual(self.texts("a:focus"), ["heavy"])

        self.find("#device").send_keys(DOWN)
        self.assertRegex(self.fragment(), "^#workload=heavy&device=gpu0")
        self.assertEqual(self.evaluate("document.activeElement.id"), "device")

        self.browser.back()
        self.browser.back()
        self.wait_for(lambda: self.workloads() == ["light", "heavy"])
        self.assertEqual(self.texts("option:checked")[:2], ["All devices", "All workloads"])
        self.wait_for(lambda: self.evaluate("scrollY") == scrolled)
        self.browser.forward()
        self.wait_for(lambda: self.workloads() == ["heavy"])

    def test_copies_and_saved_charts_keep_the_warnings(self):
        made = made_up.result()
        for case in made["cases"]:
            case.update(check="unchecked", contention=0.6)
        for width in (1280, 390):
            self.open(made, width=width)
            self.browser.execute_script(KEEP_DRAWN_TEXT)
            self.evaluate(KEEP_CLIPBOARD)
            self.evaluate("void (HTMLAnchorElement.prototype.click = () => {})")
            texts = self.evaluate("""[...document.querySelectorAll(".save, .copy")].map((each) => {
                [drawn.length, window.copied] = [0, ""];
                each.click();
                return drawn.join(" ") + copied;
            })""")
            self.assertGreater(len(texts), 12)
            for text in texts:
                self.assertRegex(text, r"(?s)Other programs took .* is unchecked")

    def test_the_chosen_size_is_in_the_address_and_keys_add_one_step_to_back(self):
        for width, turned in ((1280, 390), (390, 1280)):
            self.open(made_up.result(), width=width)
            self.find("select.size").send_keys(UP)
            for _ in range(2):
                self.browser.switch_to.active_element.send_keys(UP)
            self.assertEqual(self.fragment(), "#n=light:256Ki")
            self.set_screen(turned)
            self.browser.refresh()
            self.assertEqual(self.texts("#workloads th:first-child"), ["n = 256Ki", "n = 16Mi"])
            self.browser.back()
            self.wait_for(lambda: self.texts("#workloads th:first-child")[0] == "n = 16Mi")
            self.assertEqual(self.fragment(), "")

    def test_a_link_opens_with_its_choices(self):
        made = made_up.result(light="a&b=#c d")
        self.open(made)
        self.select("#workload").select_by_index(1)
        self.select("#device").select_by_index(1)
        self.find("nav a[href$=rooflines]").click()
        self.open(made, fragment=self.fragment())
        self.assertEqual(self.texts("#answer h3") + self.workloads(), ["a&b=#c d"] * 2)
        self.assertEqual(len(self.charts("roofline")), 1)
        self.assert_at_top_of_screen("#rooflines")

        self.evaluate("location.hash = 'workload=gone&device=%&at=nowhere'")
        self.wait_for(lambda: len(self.charts("roofline")) == 2)

    def test_a_phone_has_a_menu_of_the_sections(self):
        self.open(made_up.result(), width=390)
        link = self.find("nav a[href$=workloads]")
        self.assertFalse(link.is_displayed())
        self.find("#menu").click()
        link.click()
        self.assertFalse(link.is_displayed())
        self.assert_at_top_of_screen("#workloads")
        self.assertEqual(self.evaluate("document.activeElement.id"), "workloads")

    def test_two_machines_rooflines_are_overlaid(self):
        slower = made_up.result()
        slower["devices"][0]["roofs"]["f32_flops_per_s"] = 1.9e13
        self.open(made_up.result(), slower)

        def ridges():
            (chart,) = self.charts("overlay")
            return {name: line[1] for name, line in chart["points"].items() if "roof" in name}

        self.assertEqual(ridges(), {"node0/gpu0 roof": [20, 2e13], "node1/gpu0 roof": [19, 1.9e13]})
        self.find("#overlay-1").send_keys(" ")
        self.assertEqual(ridges()["node0/native roof"], [10, 5e11])
        self.assertEqual(self.evaluate("document.activeElement.id"), "overlay-1")
        self.assertIn("overlay=node0/native", self.fragment())
