// A card for each workload: who wins it and why, where its time goes, and how that grows with size.

/** The time of each kernel, and the cores that a CPU kept busy. */
function caseNotes(benchmark, size) {
  return benchmark.series.map((series) => {
    const {kernels, cores} = caseAt(series, size) ?? {};
    return (
      (kernels || cores) &&
      aside([
        chip(deviceOf(series)),
        kernels && ` spends its kernel time on ${kernels}.`,
        cores && `${kernels ? " It" : ""} keeps ${cores} busy.`,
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
    const rows = phaseRows(benchmark, size);
    return element(
      "div",
      {},
      phaseFigure(benchmark, rows, control),
      phaseTable(benchmark, rows),
      caseNotes(benchmark, size),
    );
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

const deviceSentences = (verdict, typeset = prose) =>
  verdict.devices
    .filter((row) => row.sentences.length > 0)
    .map((row) => paragraph(chip(deviceOf(row)), " ", typeset(row.sentences.join(" "))));

/** Who wins on each machine, and behind a click the same for every device. */
function verdictSentences({verdicts}) {
  const reasons = verdicts.flatMap((verdict) => deviceSentences(verdict));
  return [
    verdicts.map((verdict) => paragraph(onMachine(verdict.machine, verdict.headline))),
    reasons.length > 0 &&
      element(
        "details",
        {class: "reasons"},
        element("summary", {}, "Each device in full"),
        reasons,
      ),
  ];
}

function workloadSection({benchmarks}) {
  return benchmarks.map((benchmark) => {
    const sizes = groupBy(
      benchmark.series.flatMap((series) => series.cases),
      (measured) => measured.size,
    )
      .map(([first]) => first)
      .sort((a, b) => a.size - b.size);
    const bars = sizes.length > 0 && phaseChooser(benchmark, sizes);
    const charts = [bars, sizes.length > 1 && scalingFigure(benchmark)].filter(Boolean);
    return card(
      element("h3", {}, benchmark.title),
      verdictSentences(benchmark),
      element("div", {class: "pair"}, charts),
    );
  });
}
