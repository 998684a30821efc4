// A traced program: where its time went and when, and what would help.

/** One activity from the program's start to its end. A column's height is its share of that stretch. */
function activityRow({activity, label, seconds, share, note, overview_s: stretches}, wallSeconds) {
  const stretchSeconds = wallSeconds / stretches.length;
  const columns = stretches.map((taken, place) =>
    element("span", {
      style: `height: ${Math.min(100, (100 * taken) / stretchSeconds).toFixed(1)}%`,
      title: `${formatSeconds(taken)}, from ${formatSeconds(place * stretchSeconds)} on`,
    }),
  );
  return element(
    "div",
    {class: "activity", style: `--colour: var(--device-${Math.min(activity, paletteSize - 1)})`},
    element(
      "div",
      {},
      element("strong", {}, label),
      ` ${formatSeconds(seconds)}, ${Math.round(100 * share)}%`,
      aside(note),
    ),
    element("div", {class: "stretches", role: "img", "aria-label": `${label} over time`}, columns),
  );
}

function rankedFinding({message, stake, quotes, evidence, advice}) {
  return element(
    "li",
    {},
    paragraph(element("strong", {}, message), " ", element("span", {class: "muted"}, stake)),
    quotes.length > 0 && element("pre", {}, quotes.join("\n")),
    aside(evidence),
    advice && paragraph("→ ", advice),
  );
}

function traceSection() {
  return report.traces.map((trace) => [
    card(
      element("p", {class: "tally"}, onMachine(trace.machine, trace.answer)),
      trace.split.map((row) => activityRow(row, trace.wall_s)),
      trace.split.length > 0 && aside("Each strip runs from the program's start to its end."),
    ),
    card(
      trace.findings.length > 0 && element("ol", {}, trace.findings.map(rankedFinding)),
      [trace.without_findings, ...trace.notes, trace.next_step].map((text) => text && paragraph(text)),
      element("pre", {}, trace.next_command),
    ),
    element(
      "div",
      {class: "grid"},
      trace.tables.map(([headers, ...rows]) => card(table(headers, [rows]))),
    ),
  ]);
}
