// The report's data, and the pieces that every section is made of. Text from the result enters the
// page only through `element`, as text nodes.

const report = JSON.parse(document.getElementById("data").textContent);
report.devices.forEach((device, place) => Object.assign(device, report.charts.devices[place], {place}));
const severalRuns = report.devices.some((device) => device.run > 0);

/** Children that are null, false or empty are left out. */
function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made.addEventListener(name.slice(2), value);
    else made.setAttribute(name, value);
  }
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

const card = (...children) => element("div", {class: "card"}, children);
const paragraph = (...children) => element("p", {}, children);
const aside = (text) => text && element("p", {class: "muted"}, text);

/** A sentence of the report, in which backticks enclose code. */
const prose = (text) =>
  text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? element("code", {}, part) : part));

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return [...groups.values()];
}

const themeColour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const paletteSize = 8;
const colourOf = (device) => themeColour(`device-${device.place % paletteSize}`);

/** A second sign beside the colour. It shifts each time the palette starts again. */
function shapeOf(device) {
  const shapes = ["circle", "rect", "triangle", "rectRot"];
  return shapes[(device.place + Math.floor(device.place / paletteSize)) % shapes.length];
}

const fullName = ({label, name}) => (name && name !== label ? `${label}, ${name}` : label);

function chip(device, text = device.label) {
  const style = `--colour: var(--device-${device.place % paletteSize})`;
  return element("span", {class: "chip", style, title: device.name}, text);
}

/** Three digits at most. `value` is in the first unit, and each next is `step` times as large. */
function withUnit(value, step, units) {
  let unit = 0;
  for (; value >= step - 0.5 && unit + 1 < units.length; ++unit) value /= step;
  return `${Number(value.toPrecision(3))}${units[unit]}`;
}

const prefixes = ["", "k", "M", "G", "T", "P"];
const formatCount = (count) => withUnit(count, 1000, prefixes);
const formatSeconds = (seconds) => withUnit(seconds * 1e9, 1000, [" ns", " µs", " ms", " s"]);
const formatBytes = (bytes) => withUnit(bytes, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
const formatBandwidth = (rate) =>
  withUnit(
    rate,
    1000,
    prefixes.map((p) => ` ${p}B/s`),
  );
const formatFlopRate = (rate) =>
  withUnit(
    rate,
    1000,
    prefixes.map((p) => ` ${p}FLOP/s`),
  );

const deviceOf = (entry) => report.devices[entry.device];
const caseAt = (series, size) => series.cases.find((measured) => measured.size === size);
const withStanding = (time) =>
  formatSeconds(time.median_s) + (time.standing === "-" ? "" : `, ${time.standing}`);
