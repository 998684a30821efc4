// Where a round trip's time goes, as stacked bars.

function hatched(colour) {
  const tile = element("canvas", {width: 6, height: 6});
  const pen = Object.assign(tile.getContext("2d"), {strokeStyle: colour, lineWidth: 1.6});
  for (const shift of [-6, 0, 6]) {
    pen.moveTo(shift - 1, 7);
    pen.lineTo(shift + 7, -1);
  }
  pen.stroke();
  return pen.createPattern(tile, "repeat");
}

const phases = [
  {
    name: "to device",
    seconds: (measured) => measured.to_device_s,
    paint: (colour) => translucent(colour, 0.4),
  },
  {name: "kernel", seconds: (measured) => measured.kernel.median_s, paint: (colour) => colour},
  {name: "readback", seconds: (measured) => measured.readback_s, paint: hatched},
];

const checks = {
  verified: "Its output matches the reference.",
  agreed: "Its output matches that of another device.",
  unchecked: "Its output was not checked.",
};

/** The round trip to which the phases belong. Beside `copying`, `total` is that of mapped buffers. */
const phasedTotal = (measured) => measured.copying ?? measured.total;

function phaseTitle({device, measured}) {
  const title = `${device.label}: ${withStanding(phasedTotal(measured))}`;
  if (measured.copying) return `${title} (mapped: ${withStanding(measured.total)})`;
  return measured.zero_copy ? `${title} (zero-copy)` : title;
}

/** Overlapped transfers make a round trip shorter than its phases, so it has a mark of its own. */
function phaseDatasets(rows) {
  const datasets = phases.map(({name, seconds, paint}) => ({
    label: name,
    barThickness: 14,
    order: 1,
    backgroundColor: rows.map(({device}) => paint(colourOf(device))),
    data: rows.map(({device, measured}, row) => ({
      x: seconds(measured) ?? 0,
      y: String(row),
      tip: [fullName(device), `${name}: ${formatSeconds(seconds(measured) ?? 0)}`],
    })),
  }));
  datasets.push({
    type: "line",
    label: "round trip",
    stack: "total",
    showLine: false,
    clip: false,
    pointStyle: "line",
    rotation: 90,
    pointRadius: 9,
    pointHoverRadius: 9,
    pointHitRadius: 4,
    borderColor: themeColour("ink"),
    pointBorderWidth: 2,
    data: rows.map(({device, measured}, row) => ({
      x: phasedTotal(measured).median_s,
      y: String(row),
      tip: [
        fullName(device),
        `round trip: ${withStanding(phasedTotal(measured))}`,
        checks[measured.check],
      ],
    })),
  });
  return datasets;
}

function describePhases({device, measured}) {
  const times = phases
    .filter(({seconds}) => seconds(measured))
    .map(({name, seconds}) => `${name} ${formatSeconds(seconds(measured))}`);
  return `${device.label} takes: ${times.join(", ")}.`;
}

function phaseFigure(benchmark, rows) {
  const datasets = phaseDatasets(rows);
  const titles = rows.map(phaseTitle);
  const keys = [
    ...phases.map(({name, paint}) => ({
      text: name,
      pointStyle: "rect",
      fillStyle: paint(themeColour("muted")),
      lineWidth: 0,
    })),
    neutralKey("round trip", {pointStyle: "line", rotation: 90, strokeStyle: themeColour("ink")}),
  ];
  const options = chartOptions(
    {
      x: {
        stacked: true,
        beginAtZero: true,
        grid: {drawBorder: false},
        ticks: {
          callback: (seconds) => (seconds ? formatSeconds(seconds) : "0"),
          maxRotation: 0,
          maxTicksLimit: 6,
        },
      },
      y: {stacked: true, display: false},
    },
    keys,
  );
  Object.assign(options, {indexAxis: "y", layout: {padding: {top: 6, right: 6}}});
  return figure({
    kind: "phases",
    title: `Where the time of ${benchmark.title} goes${rows[0].measured.at_size}`,
    caption: "Time by phase",
    notes: [...rows.map(describePhases), definitions.roundTrip],
    devices: rows.map((row) => row.device),
    height: rows.length * 44 + 76 + legendRoom(keys),
    config: {
      type: "bar",
      data: {labels: rows.map((_, row) => String(row)), datasets},
      options,
      plugins: [rowTitlePlugin(titles, 18)],
    },
  });
}

/** The phases at the chosen size, beside the times at all sizes. */
function timeFigures({benchmarks, size}, title) {
  const benchmark = benchmarks.find((each) => each.title === title);
  const rows = benchmark.series.flatMap((series) =>
    series.cases
      .filter((measured) => measured.size_text === size)
      .map((measured) => ({device: deviceOf(series), measured})),
  );
  const hasSizes = benchmark.series.some((series) => series.cases.length > 1);
  const figures = [rows.length > 0 && phaseFigure(benchmark, rows), hasSizes && scalingFigure(benchmark)];
  return figures.some(Boolean) && element("div", {class: "pair"}, figures);
}
