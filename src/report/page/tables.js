// Tables, which are copied as Markdown with their title and their hardware.

/** For each <table> on the page, the function that gives some of its rows as Markdown. */
const markdownOfRows = new WeakMap();

/** Where the browser withholds the clipboard, the text is shown for the reader to copy. */
async function copyText(text, button) {
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy as Markdown"), 2000);
  } catch {
    const box = element("textarea", {readonly: "", rows: 8, "aria-label": "Markdown"}, text);
    button.closest(".table").querySelector("textarea")?.remove();
    button.parentElement.after(box);
    box.focus();
    box.select();
  }
}

/**
 * `groups` are lists of rows that belong together, and a row's first cell is its heading. `title`,
 * `notes` and the hardware of `devices` go with a copy.
 * A compact table keeps its columns on a phone.
 */
function table({title, caption = title, headers, groups, notes = [], devices, isCompact}) {
  const cell = (content, column) =>
    element("td", column > 0 && content ? {"data-header": headers[column]} : {}, content);
  const headings = headers.map((header) => element("th", {scope: "col"}, header));
  const made = element(
    "table",
    {class: isCompact ? "compact" : "stacking", "aria-label": title},
    element("thead", {}, element("tr", {}, headings)),
    groups.map((rows) =>
      element(
        "tbody",
        {},
        rows.map((row) => element("tr", {}, row.map(cell))),
      ),
    ),
  );
  const markdownOf = (rows) =>
    markdownTable(
      title,
      [headers, ...rows.map((row) => [...row.cells].map((each) => each.textContent))],
      [...notes.filter(Boolean), ...hardwareLines(devices)],
    );
  markdownOfRows.set(made, markdownOf);
  const copy = ({target}) => copyText(markdownOf(bodyRows(made)), target);
  return element(
    "div",
    {class: "table"},
    element(
      "div",
      {class: "caption"},
      element("span", {}, caption),
      element("button", {class: "copy", onclick: copy, "aria-live": "polite"}, "Copy as Markdown"),
    ),
    element("div", {class: "scroll"}, made),
  );
}

const bodyRows = (made) => [...made.querySelectorAll("tbody tr")];

/** A selection of several cells of one table is copied as its whole rows. */
function copySelectedRows(event) {
  const selected = getSelection();
  if (selected.isCollapsed || event.target instanceof HTMLTextAreaElement) return;
  const around = selected.getRangeAt(0).commonAncestorContainer;
  if (!(around instanceof Element) || around.closest("td, th, .caption")) return;
  const made = around.closest(".table")?.querySelector("table");
  const rows = made ? bodyRows(made).filter((row) => selected.containsNode(row, true)) : [];
  if (rows.length === 0) return;
  event.clipboardData.setData("text/plain", markdownOfRows.get(made)(rows));
  event.preventDefault();
}
