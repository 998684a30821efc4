// Who wins each workload, by how much, and from which size.

const baselinesOf = (benchmarks) =>
  report.devices.filter((device) =>
    benchmarks.some(({verdicts}) => verdicts.some((verdict) => verdict.baseline === device.place)),
  );

function baselineNote(benchmarks) {
  const names = baselinesOf(benchmarks).map(shortName);
  if (names.length === 0) return "";
  return severalMachines
    ? `Each device is compared with the baseline of its own machine: ${names.join(", ")}.`
    : `The baseline, with which each device is compared, is ${names.join(" or ")}.`;
}

/** A workload's later rows name it too, unseen, so that each is whole when copied or read out. */
function verdictRows(benchmark) {
  const link = linkToChoice(
    {workload: benchmark.workload, at: "verdict"},
    {id: `choose-${benchmark.place}`, class: "workload", title: "Show only this workload"},
    benchmark.title,
  );
  return benchmark.verdicts
    .flatMap((verdict) => verdict.devices)
    .map((row, place) => [
      place === 0 ? link : element("span", {class: "unseen"}, benchmark.title),
      chip(deviceOf(row)),
      row.round_trip,
      row.resident,
      row.cold,
      row.bound,
    ]);
}

function verdictTable(benchmarks) {
  const isCompared = ({baseline, devices}) => devices.some(({device}) => device !== baseline);
  if (!benchmarks.some(({verdicts}) => verdicts.some(isCompared))) return null;
  const groups = benchmarks.map(verdictRows).filter((rows) => rows.length > 0);
  const notes = [
    baselineNote(benchmarks),
    definitions.roundTrip,
    definitions.resident,
    definitions.coldStart,
    definitions.size,
    "A speed-up is that at the largest size compared.",
  ];
  return card(
    table({
      title: "Does the device beat the baseline, and from which size?",
      headers: [
        "workload",
        "device",
        "on a round trip",
        "with resident data",
        "from a cold start",
        "what limits it",
      ],
      groups,
      notes,
      devices: benchmarks.flatMap((benchmark) => benchmark.series.map(deviceOf)),
    }),
    aside(notes.slice(2).join(" ")),
  );
}

function verdictSection({benchmarks}) {
  const chart = speedupFigure(benchmarks);
  return [chart && card(chart), verdictTable(benchmarks)];
}
