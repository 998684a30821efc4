// The kernels' source as a heat map: the stronger a line's colour, the more time it takes.

/** The note of a line that findings name holds their codes. */
const findingTitles = (codes) =>
  codes
    .split(", ")
    .map((code) => report.findings.find((finding) => finding.code === code)?.title || code)
    .join("; ");

function sourceRow({number, text, share, note, is_named: isNamed}) {
  const heat = `--heat: ${Math.sqrt(share).toFixed(3)}`;
  return element(
    "div",
    {class: number ? "line" : "line muted", style: heat},
    element("span", {class: "share"}, share >= 0.005 && `${Math.round(100 * share)}%`),
    element("span", {class: "number muted"}, number),
    element("code", {}, text),
    note && !isNamed && element("span", {class: "note muted"}, note),
    isNamed && element("span", {class: "note alarm"}, findingTitles(note)),
  );
}

function sourceSection() {
  return report.inspections.map(({listings, model}) => [
    listings.map(({title, lines, notes}) =>
      card(
        element("h3", {}, prose(title)),
        element("div", {class: "listing"}, lines.map(sourceRow)),
        aside(prose(notes.join(" "))),
      ),
    ),
    aside(model),
  ]);
}
