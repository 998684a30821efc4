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

function traceTable(trace, [headers, ...rows]) {
  return table({
    title: `Each ${headers[0]} of ${trace.program}`,
    headers,
    groups: [rows],
    devices: report.devices.filter((device) => device.machine === trace.machine),
    isCompact: headers.length <= 3,
  });
}

function traceSection() {
  return report.traces.map((trace) => [
    trace.split.length > 0 &&
      card(
        element("h3", {}, onMachine(trace.machine, "Where the time goes, and when")),
        trace.split.map((row) => activityRow(row, trace.wall_s)),
        aside("Each strip runs from the program's start to its end."),
      ),
    trace.findings.length > 0 &&
      card(
        element("h3", {}, "What would help, the costliest first"),
        trace.findings.map((finding) => findingEntry(finding, true)),
      ),
    trace.notes.length > 0 &&
      element(
        "div",
        {},
        trace.notes.map((note) => aside(prose(note))),
      ),
    trace.tables.map((rows) => card(traceTable(trace, rows))),
  ]);
}
