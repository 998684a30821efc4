// What all charts share: axes, legends, and the frame with its caption.

/** Charts that wait for their canvas to be in the page, where it has a size. */
const undrawn = [];
const narrowScreen = "(max-width: 700px)";
const isNarrow = () => matchMedia(narrowScreen).matches;

function applyTheme() {
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.defaults.font.size = 11;
  Chart.defaults.color = themeColour("muted");
  Chart.defaults.borderColor = themeColour("rule");
}

/** `opacity` is from 0 to 1. */
const translucent = (colour, opacity) =>
  colour +
  Math.round(opacity * 255)
    .toString(16)
    .padStart(2, "0");

/** The ends of a logarithmic axis that holds the values with a factor to spare. */
function span(values, spare) {
  const positive = values.filter((value) => value > 0);
  return {
    min: positive.reduce((a, b) => Math.min(a, b)) / spare,
    max: positive.reduce((a, b) => Math.max(a, b)) * spare,
  };
}

/** Whole powers of `base`, thinned to the room; or 1, 2, 5 where the axis holds too few. */
function logTicks({min, max}, base, room) {
  const [first, last] = [min, max].map((end) => Math.log(end) / Math.log(base));
  const stride = Math.max(1, Math.ceil((last - first) / room));
  const steps = base === 10 && (last - first) * 3 <= room ? [1, 2, 5] : [1];
  const values = [];
  for (let power = Math.floor(first / stride) * stride; power <= last + 1e-9; power += stride) {
    values.push(...steps.map((step) => step * base ** power));
  }
  return values.filter((value) => value >= min && value <= max).map((value) => ({value}));
}

function logAxis(title, range, format, base = 10) {
  return {
    type: "logarithmic",
    ...range,
    title: {display: Boolean(title), text: title},
    grid: {drawBorder: false},
    ticks: {callback: (value) => format(value), maxRotation: 0, autoSkip: false},
    afterBuildTicks(axis) {
      const room = axis.isHorizontal() ? axis.chart.width / 85 : axis.chart.height / 38;
      axis.ticks = logTicks(range, base, room);
    },
  };
}

/** A dataset in a device's colour and shape. Its points carry their tooltips, as `tip`. */
function deviceDataset(device, data, style = {}) {
  const colour = colourOf(device);
  return {
    label: device.label,
    data,
    borderColor: colour,
    backgroundColor: colour,
    borderWidth: 2,
    pointStyle: shapeOf(device),
    pointRadius: 2.5,
    pointHoverRadius: 6,
    pointHitRadius: 8,
    ...style,
  };
}

const hollow = () => ({backgroundColor: themeColour("card")});

/** A line that the pointer passes over. */
function guideLine(ends, colour, style = {}) {
  return {
    data: ends,
    showLine: true,
    borderColor: colour,
    borderWidth: 1,
    pointRadius: 0,
    pointHoverRadius: 0,
    pointHitRadius: 0,
    order: 1,
    ...style,
  };
}

// Entries of a legend. The neutral ones explain a style that all devices share.
const deviceKey = (device) => ({
  text: device.label,
  pointStyle: shapeOf(device),
  fillStyle: colourOf(device),
  lineWidth: 0,
});
const neutralKey = (text, style) => ({
  text,
  strokeStyle: themeColour("muted"),
  fillStyle: themeColour("muted"),
  lineWidth: 2,
  ...style,
});
const hollowKey = (text) =>
  neutralKey(text, {pointStyle: "circle", fillStyle: themeColour("card")});

function lineKey(text, dash, strokeStyle = themeColour("muted"), lineWidth = 2) {
  const sample = element("canvas", {width: 14, height: 4});
  const pen = Object.assign(sample.getContext("2d"), {strokeStyle, lineWidth});
  pen.setLineDash(dash);
  pen.moveTo(0, 2);
  pen.lineTo(14, 2);
  pen.stroke();
  return {text, pointStyle: sample};
}

/** Shortens a text in its middle, since names tend to differ at their ends. */
function fitted(ctx, text, width) {
  let shown = text;
  for (
    let half = text.length >> 1;
    half > 0 && ctx.measureText(shown).width > width;
    half = (half * 0.9) | 0
  ) {
    shown = `${text.slice(0, half - 1)}…${text.slice(-half)}`;
  }
  return shown;
}

function wrapped(text, columns = 44) {
  return text.match(new RegExp(`\\S.{0,${columns - 1}}(?=\\s|$)|\\S{${columns}}`, "g")) ?? [];
}

function chartOptions(scales, keys) {
  const generateLabels = (chart) =>
    keys.map((key) => ({
      ...key,
      fontColor: themeColour("ink"),
      text: fitted(chart.ctx, key.text, chart.width - 60),
    }));
  return {
    scales,
    animation: false,
    maintainAspectRatio: false,
    layout: {padding: {right: 6}},
    interaction: {mode: "nearest", intersect: true},
    plugins: {
      legend: {
        position: "bottom",
        onClick: null,
        labels: {usePointStyle: true, boxHeight: 7, padding: 14, generateLabels},
      },
      tooltip: {
        displayColors: false,
        filter: (item) => item.raw.tip,
        callbacks: {
          title: () => "",
          label: (item) => item.raw.tip.flatMap((line) => wrapped(line)),
        },
      },
    },
  };
}

/**
 * `title` names the chart outside the page, and `caption` within it. Its saved image also has the
 * sentences of `notes`, and the hardware of `devices`.
 */
function figure({kind, title, caption = title, notes = [], devices, height, config}) {
  const canvas = element("canvas", {role: "img", "aria-label": title, "data-kind": kind});
  const save = () => saveImage(canvas, title, [...notes, ...provenance(devices)]);
  undrawn.push(() => new Chart(canvas, config));
  return element(
    "figure",
    {},
    element(
      "figcaption",
      {class: "caption"},
      element("span", {}, caption),
      element("button", {class: "save", onclick: save}, "Save image"),
    ),
    element("div", {class: "plot", style: `height: ${height}px`}, canvas),
  );
}

function drawCharts() {
  for (const draw of undrawn.splice(0)) draw();
}

function discardCharts(container) {
  for (const canvas of container.querySelectorAll("canvas")) Chart.getChart(canvas)?.destroy();
}

/** The height that a legend takes beyond its first line, generously. */
function legendRoom(keys) {
  const width = keys.reduce((sum, key) => sum + 40 + 7 * key.text.length, 0);
  return 24 * Math.floor(width / (isNarrow() ? 300 : 520));
}

/** Writes a line of text at the top left of each row, which leaves a phone's width to the marks. */
const rowTitlePlugin = (titles, rise) => ({
  id: "rowTitles",
  afterDatasetsDraw({ctx, chartArea, scales}) {
    ctx.save();
    Object.assign(ctx, {
      font: `12px ${Chart.defaults.font.family}`,
      textBaseline: "middle",
      lineJoin: "round",
      lineWidth: 4,
      fillStyle: themeColour("ink"),
      strokeStyle: themeColour("card"),
    });
    titles.forEach((title, row) => {
      const at = [
        fitted(ctx, title, chartArea.width - 4),
        chartArea.left + 2,
        scales.y.getPixelForValue(row) - rise,
      ];
      ctx.strokeText(...at);
      ctx.fillText(...at);
    });
    ctx.restore();
  },
});
