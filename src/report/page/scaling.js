// Time against size, with intervals and crossovers.

/** A curve of medians within the band of their intervals. `key` is "kernel" or "total". */
function curveDatasets(series, key, name, style) {
  const device = deviceOf(series);
  const points = (bound) =>
    series.cases.map((measured) => ({x: measured.size, y: measured[key][bound]}));
  const medians = series.cases.map(({size, size_text: sizeText, [key]: time}) => ({
    x: size,
    y: time.median_s,
    tip: [
      fullName(device),
      `n = ${sizeText}, ${name}: ${withStanding(time)}`,
      `interval ${formatSeconds(time.low_s)} to ${formatSeconds(time.high_s)}`,
    ],
  }));
  const band = {faint: true, order: 2, backgroundColor: translucent(colourOf(device), 0.2)};
  return [
    deviceDataset(device, medians, {
      showLine: true,
      label: `${device.label} ${name}`,
      ...style,
    }),
    guideLine(points("low_s"), "transparent", {...band, fill: "+1"}),
    guideLine(points("high_s"), "transparent", band),
  ];
}

/** A cold start has no curve here, so its crossover is only in the verdict's table. */
function crossoverMarks(series) {
  const curves = {resident: "kernel", "round-trip": "total"};
  return series.crossovers.flatMap(({scenario, size, reason}) => {
    const measured = caseAt(series, size);
    if (!measured || !curves[scenario]) return [];
    const text = `${scenario === "resident" ? "kernel" : "round trip"} wins from ${measured.size_text}`;
    return {x: size, y: measured[curves[scenario]].median_s, text, tip: [fullName(deviceOf(series)), text, reason]};
  });
}

const roundTripName = (series) =>
  series.cases.some((measured) => measured.copying) ? "round trip, mapped where faster" : "round trip";

function scalingFigure(benchmark) {
  const timed = benchmark.series.filter((series) => series.cases.length > 0);
  const copying = timed.filter((series) => !deviceOf(series).is_native);
  const datasets = [
    ...timed.flatMap((series) => curveDatasets(series, "total", roundTripName(series), {})),
    ...copying.flatMap((series) =>
      curveDatasets(series, "kernel", "kernel", {
        borderDash: [5, 4],
        borderWidth: 1.5,
        pointRadius: 0,
      }),
    ),
  ];
  const points = datasets.flatMap((dataset) => dataset.data);
  const marks = timed.map(crossoverMarks);
  datasets.push(
    ...timed.map((series, i) =>
      deviceDataset(deviceOf(series), marks[i], {
        label: `${deviceOf(series).label} crossovers`,
        pointStyle: "circle",
        pointRadius: 7,
        pointHoverRadius: 8,
        backgroundColor: "transparent",
        order: -1,
      }),
    ),
  );
  const keys = timed.map((series) => deviceKey(deviceOf(series)));
  if (copying.length > 0) keys.push(lineKey("round trip", []), lineKey("kernel alone", [5, 4]));
  if (marks.flat().length > 0) keys.push(hollowKey("crossover"));
  const options = chartOptions(
    {
      x: logAxis(
        `n: ${benchmark.size_meaning}`,
        span(
          points.map(({x}) => x),
          1.5,
        ),
        formatCount,
      ),
      y: logAxis(
        "",
        span(
          points.map(({y}) => y),
          2,
        ),
        formatSeconds,
      ),
    },
    keys,
  );
  return figure({
    kind: "scaling",
    title: `Time against size of ${benchmark.title}`,
    caption: "Time against size",
    notes: [definitions.roundTrip, definitions.crossover],
    devices: timed.map(deviceOf),
    height: (isNarrow() ? 340 : 410) + legendRoom(keys),
    config: {type: "scatter", data: {datasets}, options, plugins: [labelPlugin(marks.flat())]},
  });
}
