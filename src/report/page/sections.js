// Each section of the page, as a function from the chosen part of the report to its elements.

/** How often each device wins a round trip on one machine. */
function tally(benchmarks, machine) {
  const verdicts = benchmarks
    .flatMap((benchmark) => benchmark.verdicts)
    .filter((verdict) => verdict.machine === machine && (verdict.winner !== null || verdict.tie));
  if (verdicts.length === 0) return null;
  const wins = groupBy(verdicts, (verdict) => verdict.winner).sort((a, b) => b.length - a.length);
  const parts = wins.map((won, i) => [
    i > 0 && ", ",
    won[0].tie ? "a tie" : chip(report.devices[won[0].winner], report.devices[won[0].winner].id),
    ` in ${won.length}`,
  ]);
  return element(
    "p",
    {class: "tally"},
    severalMachines ? `Fastest on ${report.machines[machine].label}` : "Fastest",
    ", with transfers counted: ",
    parts,
    ` of ${verdicts.length} workloads.`,
  );
}

const headline = (verdict) => onMachine(verdict.machine, verdict.headline);

function verdictTable(benchmarks) {
  const groups = benchmarks
    .map((benchmark) => {
      const choose = () => chooseWorkload(benchmark.workload);
      return benchmark.verdicts
        .flatMap((verdict) => verdict.devices)
        .map((row, i) => [
          i === 0 &&
            element("button", {onclick: choose, title: "Show only this workload"}, benchmark.title),
          chip(deviceOf(row)),
          row.resident,
          row.round_trip,
          row.cold,
          row.bound,
        ]);
    })
    .filter((rows) => rows.length > 0);
  const headers = ["workload", "device", "resident data", "round trip", "cold start", "bound by"];
  return (
    groups.length > 0 &&
    card(element("h3", {}, "From which n a device beats the baseline"), table(headers, groups))
  );
}

function verdictSection({benchmarks, unranked, comparisons}) {
  const failures = unranked.filter((entry) => entry.is_failure).length;
  const caveats = report.machines.flatMap(({caveats: texts}, machine) =>
    texts.map((text) => element("p", {class: "caveat"}, onMachine(machine, text))),
  );
  if (failures > 0) {
    caveats.unshift(
      element(
        "p",
        {class: "caveat"},
        "Some cases failed or cannot be believed, and are not ranked: ",
        element("a", {href: "#unranked"}, "see why"),
        ".",
      ),
    );
  }
  const summary =
    benchmarks.length === 1
      ? benchmarks[0].verdicts.map((verdict) =>
          element("p", {class: "tally"}, `${benchmarks[0].title}: `, headline(verdict)),
        )
      : report.machines.map((_, machine) => tally(benchmarks, machine));
  const overview = [...summary, speedupFigure(benchmarks)].filter(Boolean);
  return [
    caveats.length > 0 && element("div", {}, caveats),
    report.inspections.map(({answer}) => card(element("p", {class: "tally"}, answer))),
    comparisons.map(({answer, details}) =>
      card(element("p", {class: "tally"}, answer), details.map(aside)),
    ),
    overview.length > 0 && card(overview),
    verdictTable(benchmarks),
  ];
}

function rooflineSection({devices, showsWorkload}) {
  return devices.map((device) => {
    const points = device.points.filter(showsWorkload);
    const chart = rooflineFigure(
      device,
      points.filter((point) => point.kernel),
    );
    if (!chart) return card(chip(device, fullName(device)), aside("Its roofs were not measured."));
    const absent = points.filter((point) => !point.kernel).map((point) => point.name);
    return card(
      chart,
      absent.length > 0 &&
        aside(`With no count of arithmetic or bytes to place them by: ${absent.join(", ")}.`),
    );
  });
}

/** The time of each kernel, and the cores that a CPU kept busy. */
function caseNotes(benchmark, size) {
  return benchmark.series.map((series) => {
    const {kernels, cores} = caseAt(series, size) ?? {};
    return (
      (kernels || cores) &&
      aside([
        chip(deviceOf(series)),
        kernels && ` Its kernels take: ${kernels}.`,
        cores && ` It keeps ${cores} busy.`,
      ])
    );
  });
}

/** The phase bars, with a choice among the sizes that were measured. */
function phaseChooser(benchmark, sizes) {
  const options = sizes.map(({size, size_text: text}) => element("option", {value: size}, text));
  const select = element("select", {class: "size"}, options);
  select.value = (sizes.find(({size}) => size === benchmark.size) ?? sizes.at(-1)).size;
  const control = sizes[0].at_size && element("label", {}, "n =", select);
  const draw = () => {
    const size = Number(select.value);
    return element("div", {}, phaseFigure(benchmark, size, control), caseNotes(benchmark, size));
  };
  let shown = draw();
  select.addEventListener("change", () => {
    const old = shown;
    discardCharts(old);
    old.replaceWith((shown = draw()));
    drawCharts();
    select.focus();
  });
  return shown;
}

function workloadSection({benchmarks}) {
  return benchmarks.map((benchmark) => {
    const sizes = groupBy(
      benchmark.series.flatMap((series) => series.cases),
      (measured) => measured.size,
    )
      .map(([first]) => first)
      .sort((a, b) => a.size - b.size);
    const words = benchmark.verdicts.map((verdict) => [
      paragraph(headline(verdict)),
      verdict.devices
        .filter((row) => row.sentences.length > 0)
        .map((row) => aside([chip(deviceOf(row)), " ", row.sentences.join(" ")])),
    ]);
    const text = [element("h3", {}, benchmark.title), words];
    const bars = sizes.length > 0 && phaseChooser(benchmark, sizes);
    const columns = sizes.length > 1 ? [[text, bars], scalingFigure(benchmark)] : [text, bars];
    return card(
      element(
        "div",
        {class: "pair"},
        columns.map((column) => element("div", {}, column)),
      ),
    );
  });
}

function bandwidthSection({devices}) {
  const charts = [
    {
      kind: "working-set",
      title: "Bandwidth against working set",
      axis: "working set",
      curves: [{key: "working_sets", name: "working set", dash: []}],
    },
    {
      kind: "transfer",
      title: "Bandwidth against transfer size",
      axis: "size of one copy",
      curves: [
        {key: "to_device", name: "to device", dash: []},
        {key: "readback", name: "readback", dash: [5, 4]},
      ],
    },
  ];
  return charts
    .map((chart) => bandwidthFigure(chart, devices))
    .filter(Boolean)
    .map((chart) => card(chart));
}

/** A card for each series. Its main cause comes first, and is the one that starts open. */
function findingSection({findings}) {
  const describe = ({at_size: size, code, gain, message, quotes, evidence, advice}, place) =>
    element(
      "details",
      place === 0 ? {open: ""} : {},
      element(
        "summary",
        {},
        element("span", {class: "code"}, code),
        element("span", {class: "muted"}, size, gain && `, ${gain}`),
      ),
      paragraph(message),
      quotes.length > 0 && element("pre", {}, quotes.join("\n")),
      aside(evidence),
      advice && paragraph("→ ", advice),
    );
  return groupBy(findings, ({name, device}) => `${device} ${name}`).map((group) =>
    card(element("h3", {}, group[0].name, " on ", chip(deviceOf(group[0]))), group.map(describe)),
  );
}

function unrankedSection({unranked}) {
  const groups = unranked.map((entry) => [
    [
      element("strong", {}, entry.name),
      chip(deviceOf(entry)),
      entry.sizes,
      element("span", entry.is_failure ? {class: "alarm"} : {}, entry.status),
      element(entry.reason.includes("\n") ? "pre" : "span", {}, entry.reason),
    ],
  ]);
  return [
    groups.length > 0 && card(table(["workload", "device", "n", "status", "reason"], groups)),
  ];
}

function predictionSection() {
  return report.predictions.map(({device, workload, total_s: total, arithmetic}) =>
    card(
      element("h3", {}, `${workload} ${device}: ${formatSeconds(total)}`),
      arithmetic.map((line) => aside(line)),
    ),
  );
}

function machineSection({devices}) {
  return report.machines.map(({facts, source_notice: notice}, machine) => [
    notice && element("p", {class: "caveat"}, onMachine(machine, notice)),
    facts.length > 0 && card(element("h3", {}, onMachine(machine, "Host")), factList(facts)),
    devices
      .filter((device) => device.machine === machine)
      .map((device) =>
        card(element("h3", {}, chip(device, fullName(device))), factList(device.facts)),
      ),
  ]);
}
