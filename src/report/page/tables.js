// Tables and listings of source, which are copied as Markdown with their title and their hardware.

/** For each <table> on the page, the function that gives some of its rows as Markdown. */
const markdownOfRows = new WeakMap();
const bodyRows = (made) => [...made.querySelectorAll("tbody tr")];

function withCopyButton(made, markdown, notes = []) {
  const onclick = ({target}) => copyText(markdown(), target);
  return element(
    "div",
    {class: "table"},
    element("div", {class: "scroll"}, made),
    element(
      "div",
      {class: "caption"},
      element("span", {class: "muted"}, prose(notes.join(" "))),
      element("button", {class: "copy", onclick, "aria-live": "polite"}, "Copy as Markdown"),
    ),
  );
}

/** A strip runs from a program's start to its end, and a column's height is its share of a stretch. */
function barOf({bar, strip, cells}, place) {
  const colour = cells.find((cell) => cell.device !== null)?.device ?? (strip.length > 0 ? place : 0);
  const sum = bar.reduce((a, b) => a + b, 0);
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  const parts =
    strip.length > 0
      ? strip.map((share) => element("span", {style: `height: ${percent(share)}`}))
      : bar.map((share) => element("span", {style: `width: ${percent(share / Math.max(1, sum))}`}));
  return element(
    "div",
    {
      class: strip.length > 0 ? "strip" : `lengths ${sum > 1.001 ? "cut" : ""}`,
      style: `--colour: var(--device-${colour % paletteSize})`,
    },
    parts,
  );
}

const cellText = ({text, tone, device}) =>
  device === null ? element("span", {class: tone}, text) : chip(report.devices[device], text);

/** A repeated cell is there too, unseen, so that its row is whole when copied or read out. */
function tableCell({kind, header}, row, cell, isRepeat, place, view) {
  let content = kind === "bar" ? barOf(row, place) : cellText(cell);
  if (isRepeat) {
    content = element("span", {class: "unseen"}, cell.text);
  } else if (kind === "workload") {
    const link = {id: `${view.section}-${view.card}-${cell.text}`, title: "Show only this workload"};
    content = linkToChoice({workload: row.subject.workload, at: view.section}, link, content);
  }
  return element("td", {class: `of-${kind}`, "data-header": header}, content);
}

/** On a phone, a table of words or of many figures becomes a list for each row. */
function tableBlock({columns, rows, notes}, view) {
  const isShown = (_, column) => view.shows(columns[column].subject);
  const isCopied = (_, column) => columns.filter(isShown)[column].kind !== "bar";
  const groups = [];
  rows.forEach((row, place) => {
    if (row.repeats === 0) groups.push([]);
    if (!view.shows(row.subject)) return;
    const repeats = groups.at(-1).length > 0 ? row.repeats : 0;
    const cells = row.cells.map((cell, at) =>
      tableCell(columns[at], row, cell, at < repeats, place, view),
    );
    groups.at(-1).push(element("tr", {}, cells.filter(isShown)));
  });
  const stripHeader = rows[0]?.strip.length > 0 && "when, from the start to the end";
  const headers = columns
    .map(({header, kind}) => element("th", {scope: "col", class: `of-${kind}`}, header || (kind === "bar" && stripHeader)))
    .filter(isShown);
  const isStacking =
    columns.at(-1).kind === "text" || columns.filter(({kind}) => kind === "figure").length > 5;
  const made = element(
    "table",
    {class: isStacking ? "stacking" : "compact", "aria-label": view.title},
    element("thead", {}, element("tr", {}, headers)),
    groups.filter((group) => group.length > 0).map((group) => element("tbody", {}, group)),
  );
  const textsOf = (row) => [...row.cells].filter(isCopied).map((cell) => cell.textContent);
  const markdownOf = (some) =>
    markdownTable(view.title, [made.rows[0], ...some].map(textsOf), [
      ...notes,
      ...provenance(report.devices),
    ]);
  markdownOfRows.set(made, markdownOf);
  return bodyRows(made).length > 0 && withCopyButton(made, () => markdownOf(bodyRows(made)), notes);
}

/** The stronger a line's colour, the more time it takes. */
function listingBlock({lines}, view) {
  const percent = (share) => (share >= 0.005 ? `${Math.round(100 * share)}%` : "");
  const rows = lines.map(({number, text, share, note, is_named: isNamed}) =>
    element(
      "div",
      {class: number ? "line" : "line muted", style: `--heat: ${Math.sqrt(share).toFixed(3)}`},
      element("span", {class: "share"}, percent(share)),
      element("span", {class: "number muted"}, number),
      element("code", {}, text),
      note && element("span", {class: isNamed ? "note strong" : "note muted"}, note),
    ),
  );
  const texts = lines.map(({number, text, share, note}) => [percent(share), number, text, note]);
  const headers = ["share", "line", "source", "note"];
  return withCopyButton(element("div", {class: "listing"}, rows), () =>
    markdownTable(view.title, [headers, ...texts], provenance(report.devices)),
  );
}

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
