// A device's roofs, and its workloads under them.

/** A point of higher intensity stands at this one, as an arrow: the roof there is the same. */
const highestIntensity = 1e4;
const slopeDashes = {memory: [], cache: [2, 3], link: [7, 4]};

const limits = {
  memory: "memory speed",
  cache: "cache speed",
  compute: "arithmetic",
  link: "the copies",
  latency: "the wait for each launch",
};

const describeKernelLimit = ({share, kernel_bound: bound}) =>
  `kernel alone: ${share} of its roof, limited by ${limits[bound]}`;
const onChart = (point) => ({...point, x: Math.min(point.x, highestIntensity)});
const describeRate = ({x, y}) => `${formatFlopRate(y)} at ${formatCount(x)} FLOP/byte`;

/** Each roof as a line with its label. A slope ends where it meets the highest ceiling. */
function roofLines({slopes, ceilings}, xRange, yRange) {
  const peak = Math.max(...ceilings.map((ceiling) => ceiling.flops_per_s));
  const fastest = Math.max(...slopes.map((slope) => slope.bytes_per_s));
  const rising = slopes.map(({kind, bytes_per_s: rate}) => {
    const start = Math.max(xRange.min, yRange.min / rate);
    return {
      text: `${kind} ${formatBandwidth(rate)}`,
      dash: slopeDashes[kind],
      main: kind === "memory",
      from: {x: start, y: start * rate},
      to: {x: peak / rate, y: peak},
    };
  });
  const level = ceilings.map(({kind, flops_per_s: rate}) => ({
    text: `${kind} ${formatFlopRate(rate)}`,
    dash: [],
    main: rate === peak,
    from: {x: xRange.max, y: rate},
    to: {x: rate / fastest, y: rate},
  }));
  return [...level, ...rising];
}

function workloadDatasets(device, points) {
  const marks = (key, describe) =>
    points
      .filter((point) => point[key])
      .map((point) => ({
        ...onChart(point[key]),
        beyond: point[key].x > highestIntensity,
        tip: [point.name + point.at_size, describeRate(point[key]), describe(point)],
      }));
  const style = {
    pointRadius: 5,
    pointHoverRadius: 7,
    borderWidth: 1.5,
    pointStyle: ({raw}) => (raw?.beyond ? "triangle" : "circle"),
    rotation: 90,
  };
  const ties = points
    .filter((point) => point.round_trip)
    .map((point) =>
      guideLine([point.kernel, point.round_trip].map(onChart), translucent(colourOf(device), 0.3), {
        faint: true,
      }),
    );
  return [
    deviceDataset(device, marks("kernel", describeKernelLimit), {...style, label: "kernel alone"}),
    deviceDataset(
      device,
      marks("round_trip", (point) => `round trip: limited by ${limits[point.round_trip_bound]}`),
      {...style, ...hollow(), label: "round trip"},
    ),
    ...ties,
  ];
}

function markKeys(device, points, probes) {
  return [
    points.length > 0 && {...deviceKey(device), pointStyle: "circle", text: "kernel alone"},
    points.some((point) => point.round_trip) && {
      ...hollowKey("round trip"),
      strokeStyle: colourOf(device),
    },
    points.some(
      ({kernel, round_trip: trip}) => Math.max(kernel.x, trip?.x ?? 0) > highestIntensity,
    ) && {...deviceKey(device), pointStyle: "triangle", rotation: 90, text: "further right"},
    probes.length > 0 && neutralKey("test kernel", {pointStyle: "crossRot", lineWidth: 1}),
  ].filter(Boolean);
}

const slopeOf = (device, kind) => device.roofs.slopes.find((slope) => slope.kind === kind);
const hasRoofline = (device) =>
  Boolean(slopeOf(device, "memory")) && device.roofs.ceilings.length > 0;

/** Where the memory roof meets the highest compute roof. */
function ridgeOf(device) {
  const peak = Math.max(...device.roofs.ceilings.map((ceiling) => ceiling.flops_per_s));
  return {x: peak / slopeOf(device, "memory").bytes_per_s, y: peak};
}

const rooflineAxes = (xRange, yRange) => ({
  x: logAxis("operations for each byte moved (FLOP/byte)", xRange, formatCount),
  y: logAxis("operations a second (FLOP/s)", yRange, formatCount),
});

function rooflineFigure(device, points) {
  const {slopes, intensities} = device.roofs;
  const memory = slopeOf(device, "memory");
  const ridge = ridgeOf(device);
  const peak = ridge.y;
  const marks = points
    .flatMap((point) => [point.kernel, point.round_trip])
    .filter(Boolean)
    .map(onChart);
  const corners = slopes.map((slope) => peak / slope.bytes_per_s);
  const xRange = span([0.05, ridge.x * 30, ...corners, ...marks.map(({x}) => x)], 2.5);
  const yRange = span([peak, memory.bytes_per_s * xRange.min, ...marks.map(({y}) => y)], 3);

  const [ink, muted, colour] = [themeColour("ink"), themeColour("muted"), colourOf(device)];
  const roofs = roofLines(device.roofs, xRange, yRange);
  const ridgeLine = {
    text: `ridge ${formatCount(ridge.x)} FLOP/byte`,
    from: {x: ridge.x, y: yRange.min},
    to: ridge,
  };
  const probes = intensities
    .filter(({x}) => x > xRange.min && x < xRange.max)
    .map((point) => ({
      ...point,
      tip: ["a test kernel that measures the roofs", describeRate(point)],
    }));
  const outline = [
    {x: xRange.min, y: xRange.min * memory.bytes_per_s},
    ridge,
    {x: xRange.max, y: peak},
  ];
  const datasets = [
    ...workloadDatasets(device, points),
    {label: "probe", data: probes, pointStyle: "crossRot", borderColor: muted, pointHitRadius: 4},
    ...roofs.map(({text, from, to, dash, main}) =>
      guideLine([from, to], main ? ink : muted, {
        label: text,
        borderDash: dash,
        borderWidth: main ? 2 : 1.2,
      }),
    ),
    guideLine([ridgeLine.from, ridge], muted, {borderDash: [1, 3]}),
    guideLine(outline, "transparent", {
      fill: "start",
      backgroundColor: translucent(colour, 0.07),
      order: 2,
      faint: true,
    }),
  ];
  const keys = markKeys(device, points, probes);
  // A phone has no room to write along the roofs, so there the legend names them.
  if (isNarrow()) {
    keys.push(
      ...roofs.map(({text, dash, main}) => lineKey(text, dash, main ? ink : muted, main ? 2 : 1)),
    );
  }
  const labels = [
    ...[...(isNarrow() ? [] : roofs), ridgeLine].map((line) => ({...line, muted: true})),
    ...points.map((point) => ({...onChart(point.kernel), text: point.name})),
  ];
  const options = chartOptions(rooflineAxes(xRange, yRange), keys);
  return figure({
    kind: "roofline",
    title: `Roofline of ${fullName(device)}`,
    caption: chip(device, fullName(device)),
    notes: [
      definitions.roofline,
      points.some((point) => point.round_trip) && definitions.roundTrip,
    ],
    devices: [device],
    height: isNarrow() ? 420 + legendRoom(keys) : 520,
    config: {type: "scatter", data: {datasets}, options, plugins: [labelPlugin(labels)]},
  });
}

function rooflineCard(device, points) {
  const absent = points.filter((point) => !point.kernel).map((point) => point.name);
  return card(
    rooflineFigure(
      device,
      points.filter((point) => point.kernel),
    ),
    absent.length > 0 &&
      aside(`Not shown, since they count no arithmetic or no bytes: ${absent.join(", ")}.`),
  );
}

function rooflineFigures({devices, shows: showsWorkload}) {
  const measured = devices.filter(hasRoofline);
  if (measured.length === 0) return [];
  const others = devices.filter((device) => !hasRoofline(device)).map((device) => device.label);
  const cards = measured.map((device) => rooflineCard(device, device.points.filter(showsWorkload)));
  const apart = element("div", {class: "grid"}, cards);
  const together = measured.length > 1 && overlayCard(measured, showsWorkload);
  return [
    severalRuns ? [together, apart] : [apart, together],
    others.length > 0 && aside(`The roofs of ${others.join(", ")} were not measured.`),
  ];
}
