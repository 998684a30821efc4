// Bandwidth against working set, and against the size of a copy.

/** `curves` are {key, name, dash}: a list in the devices' roofs, and how to show it. */
function bandwidthFigure({kind, title, axis, curves}, devices) {
  const measured = devices.filter((device) => device.roofs[curves[0].key].length > 0);
  if (measured.length === 0) return null;
  const datasets = measured.flatMap((device) =>
    curves.map(({key, name, dash}) => {
      const tip = ({x, y}) => [
        fullName(device),
        `${name} ${formatBytes(x)}: ${formatBandwidth(y)}`,
      ];
      return deviceDataset(
        device,
        device.roofs[key].map((point) => ({...point, tip: tip(point)})),
        {showLine: true, borderDash: dash, ...(dash.length > 0 && hollow())},
      );
    }),
  );
  const points = datasets.flatMap((dataset) => dataset.data);
  const keys = measured.map(deviceKey);
  if (curves.length > 1) keys.push(...curves.map(({name, dash}) => lineKey(name, dash)));
  const options = chartOptions(
    {
      x: logAxis(
        axis,
        span(
          points.map(({x}) => x),
          1.4,
        ),
        formatBytes,
        2,
      ),
      y: logAxis(
        "",
        span(
          points.map(({y}) => y),
          1.6,
        ),
        formatBandwidth,
      ),
    },
    keys,
  );
  return figure({
    kind,
    title,
    devices: measured,
    height: 340 + legendRoom(keys),
    config: {type: "scatter", data: {datasets}, options},
  });
}

function bandwidthFigures({devices}) {
  const charts = [
    {
      kind: "working-set",
      title: "Memory speed, by the amount of data in use",
      axis: "data in use (the working set)",
      curves: [{key: "working_sets", name: "working set", dash: []}],
    },
    {
      kind: "transfer",
      title: "Copy speed, by the size of the copy",
      axis: "size of one copy",
      curves: [
        {key: "to_device", name: "to device", dash: []},
        {key: "readback", name: "readback", dash: [5, 4]},
      ],
    },
  ];
  const figures = charts.map((chart) => bandwidthFigure(chart, devices)).filter(Boolean);
  return figures.length > 0 && element("div", {class: "grid"}, figures.map((each) => card(each)));
}
