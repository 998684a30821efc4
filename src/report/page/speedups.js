// The verdict's chart: each device against its baseline, a row for each workload.

/** Each device against its baseline, at the size of its machine's verdict. */
function speedupRows(benchmarks) {
  return benchmarks
    .map((benchmark) => {
      const marks = benchmark.series.flatMap((series) => {
        const device = deviceOf(series);
        const measured = caseAt(series, series.judged_size);
        return measured?.total.speedup ? [{device, measured}] : [];
      });
      return {title: benchmark.title, marks};
    })
    .filter((row) => row.marks.length > 0);
}

function speedupPair(title, {device, measured}, y) {
  const subject = [title + measured.at_size, fullName(device)];
  const point = (name, time) => ({
    x: time.speedup,
    y,
    tip: [...subject, `${name}: ${withStanding(time)}`],
  });
  const roundTrip = measured.copying ? "round trip with mapped buffers" : "round trip";
  return [point("kernel alone", measured.kernel), point(roundTrip, measured.total)];
}

/** `offset` is the device's lane within each row. */
function speedupDatasets(device, rows, offset) {
  const pairs = rows.flatMap(({title, marks}, row) =>
    marks
      .filter((mark) => mark.device === device)
      .map((mark) => speedupPair(title, mark, row + offset)),
  );
  const style = {pointRadius: 4.5, borderWidth: 1.5};
  return [
    deviceDataset(
      device,
      pairs.map((pair) => pair[0]),
      style,
    ),
    deviceDataset(
      device,
      pairs.map((pair) => pair[1]),
      {...style, ...hollow()},
    ),
    ...pairs.map((pair) =>
      guideLine(
        pair.map(({x, y}) => ({x, y})),
        translucent(colourOf(device), 0.45),
        {borderWidth: 2},
      ),
    ),
  ];
}

function speedupFigure({benchmarks}) {
  const rows = speedupRows(benchmarks);
  if (rows.length === 0) return null;
  const devices = report.devices.filter((device) =>
    rows.some((row) => row.marks.some((mark) => mark.device === device)),
  );
  const [lane, heading] = [11, isNarrow() ? 26 : 12];
  const rowHeight = heading + lane * devices.length;
  const datasets = devices.flatMap((device, place) => {
    const offset = ((place - (devices.length - 1) / 2) * lane + (isNarrow() ? 8 : 0)) / rowHeight;
    return speedupDatasets(device, rows, offset);
  });
  const range = span([0.4, 2.5, ...datasets.flatMap(({data}) => data.map(({x}) => x))], 1.5);
  datasets.push(
    guideLine(
      [
        {x: 1, y: -0.5},
        {x: 1, y: rows.length - 0.5},
      ],
      themeColour("ink"),
    ),
  );
  const titles = rows.map((row) => row.title);
  const hasMaps = rows.some((row) => row.marks.some((mark) => mark.measured.copying));
  const keys = [
    ...devices.map(deviceKey),
    hollowKey(`${hasMaps ? "round trip" : "with the copies"}, which decides`),
    neutralKey("kernel alone"),
  ];
  const options = chartOptions(
    {
      x: logAxis("← slower than the baseline · faster →", range, (factor) =>
        factor < 1 ? `1/${formatCount(1 / factor)}` : `${formatCount(factor)}x`,
      ),
      y: {
        reverse: true,
        min: -0.5,
        max: rows.length - 0.5,
        grid: {display: false, drawBorder: false},
        afterBuildTicks(axis) {
          axis.ticks = rows.map((_, value) => ({value}));
        },
        ticks: {
          display: !isNarrow(),
          autoSkip: false,
          color: themeColour("ink"),
          font: {size: 12},
          callback(row) {
            return fitted(this.ctx, titles[row], 200);
          },
        },
      },
    },
    keys,
  );
  // Only the top of this chart is on the first screen.
  options.plugins.legend.position = "top";
  options.scales.x.position = "top";
  const plugins = [stripePlugin(rows.length)];
  if (isNarrow()) plugins.push(rowTitlePlugin(titles, rowHeight / 2 - 11));
  const baselines = benchmarks.flatMap(({series}) => series.filter((one) => one.is_baseline)).map(deviceOf);
  const names = [...new Set(baselines.map((device) => device.label))].join(" or ");
  return figure({
    kind: "speedups",
    title: "Speed against the baseline, at the largest size compared",
    notes: [definitions.roundTrip, `The baseline is ${names}.`],
    devices: [...devices, ...baselines],
    height: rows.length * rowHeight + 95 + legendRoom(keys),
    config: {type: "scatter", data: {datasets}, options, plugins},
  });
}

const stripePlugin = (rows) => ({
  id: "stripes",
  beforeDraw({ctx, chartArea: {left, top, width, height}}) {
    ctx.save();
    ctx.fillStyle = translucent(themeColour("muted"), 0.07);
    for (let row = 0; row < rows; row += 2)
      ctx.fillRect(left, top + (row * height) / rows, width, height / rows);
    ctx.restore();
  },
});
