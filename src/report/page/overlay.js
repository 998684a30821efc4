// The rooflines of several devices in one chart, with a choice of which.

/** Until the reader chooses: all devices of one machine, or the fastest of each of several. */
function defaultOverlay(devices) {
  if (!severalRuns) return devices;
  return groupBy(devices, (device) => device.run).map((group) =>
    group.reduce((best, device) => (ridgeOf(device).y > ridgeOf(best).y ? device : best)),
  );
}

const describeRoofs = (device) =>
  `${formatBandwidth(slopeOf(device, "memory").bytes_per_s)}, ${formatFlopRate(ridgeOf(device).y)}`;

const cachesOf = (device) => device.roofs.slopes.filter((slope) => slope.kind === "cache");

function overlayDatasets(device, points, xRange) {
  const ridge = ridgeOf(device);
  const outline = [
    {x: xRange.min, y: (xRange.min * ridge.y) / ridge.x},
    ridge,
    {x: xRange.max, y: ridge.y},
  ];
  const marks = points.map((point) => ({
    ...onChart(point.kernel),
    tip: [
      point.name + point.at_size,
      fullName(device),
      describeRate(point.kernel),
      describeKernelLimit(point),
    ],
  }));
  return [
    deviceDataset(device, marks, {pointRadius: 4.5}),
    guideLine(outline, colourOf(device), {label: `${device.label} roof`, borderWidth: 2}),
    // A kernel whose data fits in a cache can lie above the memory's roof.
    ...cachesOf(device).map(({bytes_per_s: rate}) =>
      guideLine(
        [
          {x: xRange.min, y: xRange.min * rate},
          {x: ridge.y / rate, y: ridge.y},
        ],
        colourOf(device),
        {label: `${device.label} cache ${formatBandwidth(rate)}`, borderDash: slopeDashes.cache},
      ),
    ),
  ];
}

function overlayFigure(devices, showsWorkload) {
  const pointsOf = (device) =>
    device.points.filter((point) => point.kernel && showsWorkload(point));
  const ridges = devices.map(ridgeOf);
  // Each workload's marks, the highest first. A line joins them, and the highest bears the name.
  const columns = groupBy(devices.flatMap(pointsOf), (point) => point.name).map((points) =>
    points.map(({name, kernel}) => ({...onChart(kernel), text: name})).sort((a, b) => b.y - a.y),
  );
  const marks = columns.flat();
  const xRange = span([0.05, ...ridges.map(({x}) => x * 30), ...marks.map(({x}) => x)], 2.5);
  const feet = ridges.map(({x, y}) => (xRange.min * y) / x);
  const yRange = span([...feet, ...[...ridges, ...marks].map(({y}) => y)], 3);
  const datasets = [
    ...devices.flatMap((device) => overlayDatasets(device, pointsOf(device), xRange)),
    ...columns.map((column) =>
      guideLine(column, translucent(themeColour("muted"), 0.3), {faint: true}),
    ),
  ];
  const keys = devices.map((device) => ({
    ...deviceKey(device),
    text: `${device.label}: ${describeRoofs(device)}`,
  }));
  if (devices.flatMap(cachesOf).length > 0) keys.push(lineKey("cache", slopeDashes.cache));
  return figure({
    kind: "overlay",
    title: "Rooflines overlaid",
    notes: [
      definitions.roofline,
      marks.length > 0 && "Each point is a kernel alone, without copies.",
    ],
    devices,
    height: (isNarrow() ? 400 : 500) + legendRoom(keys),
    config: {
      type: "scatter",
      data: {datasets},
      options: chartOptions(rooflineAxes(xRange, yRange), keys),
      plugins: [labelPlugin(columns.map(([highest]) => highest))],
    },
  });
}

/** `devices` all have a roofline. */
function overlayCard(devices, showsWorkload) {
  const chosen = (readChoices().overlay ?? defaultOverlay(devices)).filter(hasRoofline);
  const checkbox = (device) => {
    const isChosen = chosen.includes(device);
    const overlay = isChosen ? chosen.filter((other) => other !== device) : [...chosen, device];
    const input = element("input", {
      type: "checkbox",
      id: `overlay-${device.place}`,
      onchange: () => choose({overlay, at: "overlay"}),
      ...(isChosen && {checked: ""}),
    });
    return element("label", {}, input, chip(device));
  };
  return element(
    "div",
    {class: "card", id: "overlay"},
    element("fieldset", {}, element("legend", {}, "Devices to overlay"), devices.map(checkbox)),
    chosen.length > 0
      ? overlayFigure(chosen, showsWorkload)
      : aside("Choose the devices to draw in one chart."),
  );
}
