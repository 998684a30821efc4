// The charts of how long the workloads took: speed-ups, phases, and time against size.

const deviceOf = (entry) => report.devices[entry.device];
const caseAt = (series, size) => series.cases.find((measured) => measured.size === size);
const withStanding = (time) => formatSeconds(time.median_s) +
  (time.standing === "-" ? "" : `, ${time.standing}`);

/** Writes a line of text at the top left of each row, which leaves a phone's width to the marks. */
const rowTitlePlugin = (titles, rise) => ({
  id: "rowTitles",
  afterDatasetsDraw({ctx, chartArea, scales}) {
    ctx.save();
    Object.assign(ctx, {
      font: `12px ${Chart.defaults.font.family}`, textBaseline: "middle", lineJoin: "round", lineWidth: 4,
      fillStyle: themeColour("ink"), strokeStyle: themeColour("card"),
    });
    titles.forEach((title, row) => {
      const at = [fitted(ctx, title, chartArea.width - 4), chartArea.left + 2, scales.y.getPixelForValue(row) - rise];
      ctx.strokeText(...at);
      ctx.fillText(...at);
    });
    ctx.restore();
  },
});

/** Each device against its baseline, at the size of its machine's verdict. */
function speedupRows(matchups) {
  return matchups.map((matchup) => {
    const marks = matchup.series.flatMap((series) => {
      const device = deviceOf(series);
      const {size} = matchup.verdicts.find((verdict) => verdict.machine === device.machine);
      const measured = caseAt(series, size);
      return measured?.total.speedup ? [{device, measured}] : [];
    });
    return {title: matchup.title, marks};
  }).filter((row) => row.marks.length > 0);
}

function speedupFigure(matchups) {
  const rows = speedupRows(matchups);
  if (rows.length === 0) return null;
  const devices = report.devices.filter((device) =>
    rows.some((row) => row.marks.some((mark) => mark.device === device)));
  const [lane, heading] = [11, isNarrow() ? 26 : 12];
  const rowHeight = heading + lane * devices.length;
  const datasets = devices.flatMap((device, place) => {
    const offset = ((place - (devices.length - 1) / 2) * lane + (isNarrow() ? 8 : 0)) / rowHeight;
    const pairs = rows.flatMap(({title, marks}, row) =>
      marks.filter((mark) => mark.device === device).map(({measured}) =>
        [[measured.kernel, "kernel alone"], [measured.total, "with transfers"]].map(([time, name]) => ({
          x: time.speedup, y: row + offset,
          tip: [`${title}, n = ${measured.size_text}`, fullName(device), `${name}: ${withStanding(time)}`],
        }))));
    const style = {pointRadius: 4.5, borderWidth: 1.5};
    return [
      deviceDataset(device, pairs.map((pair) => pair[0]), style),
      deviceDataset(device, pairs.map((pair) => pair[1]), {...style, ...hollow()}),
      ...pairs.map((pair) => guideLine(pair.map(({x, y}) => ({x, y})), translucent(colourOf(device), 0.45), {borderWidth: 2})),
    ];
  });
  const range = span([0.4, 2.5, ...datasets.flatMap(({data}) => data.map(({x}) => x))], 1.5);
  datasets.push(guideLine([{x: 1, y: -0.5}, {x: 1, y: rows.length - 0.5}], themeColour("ink")));
  const titles = rows.map((row) => row.title);
  const keys = [...devices.map(deviceKey), neutralKey("kernel alone"), hollowKey("with transfers")];
  const options = chartOptions({
    x: logAxis("speed-up; the baseline is 1x", range,
      (factor) => factor < 1 ? `1/${formatCount(1 / factor)}` : `${formatCount(factor)}x`),
    y: {
      reverse: true, min: -0.5, max: rows.length - 0.5, grid: {display: false, drawBorder: false},
      afterBuildTicks(axis) { axis.ticks = rows.map((_, value) => ({value})); },
      ticks: {
        display: !isNarrow(), autoSkip: false, color: themeColour("ink"), font: {size: 12},
        callback(row) { return fitted(this.ctx, titles[row], 200); },
      },
    },
  }, keys);
  const plugins = [stripePlugin(rows.length)];
  if (isNarrow()) plugins.push(rowTitlePlugin(titles, rowHeight / 2 - 11));
  return figure({
    kind: "speedups", title: "Speed against the baseline, at the largest common size",
    height: rows.length * rowHeight + 95 + legendRoom(keys),
    config: {type: "scatter", data: {datasets}, options, plugins},
  });
}

const stripePlugin = (rows) => ({
  id: "stripes",
  beforeDraw({ctx, chartArea: {left, top, width, height}}) {
    ctx.save();
    ctx.fillStyle = translucent(themeColour("muted"), 0.07);
    for (let row = 0; row < rows; row += 2) ctx.fillRect(left, top + row * height / rows, width, height / rows);
    ctx.restore();
  },
});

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
  {name: "to device", seconds: (measured) => measured.to_device_s, paint: (colour) => translucent(colour, 0.4)},
  {name: "kernel", seconds: (measured) => measured.kernel.median_s, paint: (colour) => colour},
  {name: "readback", seconds: (measured) => measured.readback_s, paint: hatched},
];

/** Overlapped transfers make a round trip shorter than its phases, so it has a mark of its own. */
function phaseFigure(matchup, size, control) {
  const rows = matchup.series.map((series) => ({device: deviceOf(series), measured: caseAt(series, size)}))
    .filter((row) => row.measured);
  const datasets = phases.map(({name, seconds, paint}) => ({
    label: name, barThickness: 14, order: 1,
    backgroundColor: rows.map(({device}) => paint(colourOf(device))),
    data: rows.map(({device, measured}, row) => ({
      x: seconds(measured) ?? 0, y: String(row),
      tip: [fullName(device), `${name}: ${formatSeconds(seconds(measured) ?? 0)}`],
    })),
  }));
  datasets.push({
    type: "line", label: "round trip", stack: "total", showLine: false, clip: false,
    pointStyle: "line", rotation: 90, pointRadius: 9, pointHoverRadius: 9, pointHitRadius: 4,
    borderColor: themeColour("ink"), pointBorderWidth: 2,
    data: rows.map(({device, measured}, row) => ({
      x: measured.total.median_s, y: String(row),
      tip: [fullName(device), `round trip: ${withStanding(measured.total)}`, `output ${measured.check}`],
    })),
  });
  const titles = rows.map(({device, measured}) =>
    `${shortName(device)}: ${withStanding(measured.total)}${measured.zero_copy ? " (zero-copy)" : ""}`);
  const keys = [
    ...phases.map(({name, paint}) =>
      ({text: name, pointStyle: "rect", fillStyle: paint(themeColour("muted")), lineWidth: 0})),
    neutralKey("round trip", {pointStyle: "line", rotation: 90, strokeStyle: themeColour("ink")}),
  ];
  const options = chartOptions({
    x: {
      stacked: true, beginAtZero: true, grid: {drawBorder: false},
      ticks: {callback: (seconds) => seconds ? formatSeconds(seconds) : "0", maxRotation: 0, maxTicksLimit: 6},
    },
    y: {stacked: true, display: false},
  }, keys);
  Object.assign(options, {indexAxis: "y", layout: {padding: {top: 6, right: 6}}});
  return figure({
    kind: "phases", title: `Phases of ${matchup.title} at n = ${rows[0].measured.size_text}`,
    caption: "Phases", control, height: rows.length * 44 + 76 + legendRoom(keys),
    config: {
      type: "bar", data: {labels: rows.map((_, row) => String(row)), datasets}, options,
      plugins: [rowTitlePlugin(titles, 18)],
    },
  });
}

/** A curve of medians within the band of their intervals. `key` is "kernel" or "total". */
function curveDatasets(series, key, name, style) {
  const device = deviceOf(series);
  const points = (bound) => series.cases.map((measured) => ({x: measured.size, y: measured[key][bound]}));
  const medians = series.cases.map(({size, size_text: sizeText, [key]: time}) => ({
    x: size, y: time.median_s,
    tip: [fullName(device), `n = ${sizeText}, ${name}: ${withStanding(time)}`,
      `interval ${formatSeconds(time.low_s)} to ${formatSeconds(time.high_s)}`],
  }));
  const band = {faint: true, order: 2, backgroundColor: translucent(colourOf(device), 0.2)};
  return [
    deviceDataset(device, medians, {showLine: true, label: `${shortName(device)} ${name}`, ...style}),
    guideLine(points("low_s"), "transparent", {...band, fill: "+1"}),
    guideLine(points("high_s"), "transparent", band),
  ];
}

/** A cold start has no curve here, so its crossover is only in the verdict's table. */
function crossoverMarks(series) {
  const curves = {"resident": "kernel", "round-trip": "total"};
  return series.crossovers.flatMap(({scenario, size, size_text: sizeText, reason}) => {
    const time = caseAt(series, size)?.[curves[scenario]];
    const text = `${scenario.replace("-", " ")} from ${sizeText}`;
    return time ? [{x: size, y: time.median_s, text, tip: [fullName(deviceOf(series)), text, reason]}] : [];
  });
}

function scalingFigure(matchup) {
  const timed = matchup.series.filter((series) => series.cases.length > 0);
  const copying = timed.filter((series) => deviceOf(series).type !== "native");
  const datasets = [
    ...timed.flatMap((series) => curveDatasets(series, "total", "round trip", {})),
    ...copying.flatMap((series) =>
      curveDatasets(series, "kernel", "kernel", {borderDash: [5, 4], borderWidth: 1.5, pointRadius: 0})),
  ];
  const points = datasets.flatMap((dataset) => dataset.data);
  const marks = timed.map(crossoverMarks);
  datasets.push(...timed.map((series, i) => deviceDataset(deviceOf(series), marks[i], {
    label: `${shortName(deviceOf(series))} crossovers`, pointStyle: "circle", pointRadius: 7,
    pointHoverRadius: 8, backgroundColor: "transparent", order: -1,
  })));
  const keys = timed.map((series) => deviceKey(deviceOf(series)));
  if (copying.length > 0) keys.push(lineKey("round trip", []), lineKey("kernel", [5, 4]));
  if (marks.flat().length > 0) keys.push(hollowKey("crossover"));
  const options = chartOptions({
    x: logAxis("n", span(points.map(({x}) => x), 1.5), formatCount),
    y: logAxis("", span(points.map(({y}) => y), 2), formatSeconds),
  }, keys);
  return figure({
    kind: "scaling", title: `Time against size of ${matchup.title}`, caption: "Time against size",
    height: (isNarrow() ? 340 : 410) + legendRoom(keys),
    config: {type: "scatter", data: {datasets}, options, plugins: [labelPlugin(marks.flat())]},
  });
}
