// Writes labels into a chart where they cover no point and no other label.
//
// `labelPlugin` takes them most important first. Each has a `text`, and either a point {x, y} to
// stand near or a line {from, to} to run along. One that fits nowhere is left to its tooltip.
// `chart.placedLabels` keeps where the others went.

const labelHeight = 13;
const labelFont = () => `11px ${Chart.defaults.font.family}`;

/** Discs that cover a label, which make the test for overlap the same at any angle. */
function discsOver({x, y, width, angle}) {
  const r = labelHeight / 2;
  const steps = Math.max(1, Math.ceil(width / r));
  return Array.from({length: steps + 1}, (_, step) => {
    const along = (step / steps - 0.5) * Math.max(0, width - r);
    return {x: x + along * Math.cos(angle), y: y + along * Math.sin(angle), r};
  });
}

function discsAlong(from, to) {
  const steps = Math.min(400, Math.ceil(Math.hypot(to.x - from.x, to.y - from.y) / 5) || 1);
  return Array.from({length: steps + 1}, (_, step) => ({
    x: from.x + (to.x - from.x) * step / steps, y: from.y + (to.y - from.y) * step / steps, r: 0.5,
  }));
}

const touches = (a, b) => (a.x - b.x) ** 2 + (a.y - b.y) ** 2 < (a.r + b.r) ** 2;
const anyTouch = (discs, others) => discs.some((a) => others.some((b) => touches(a, b)));

/** Rings of places around a point, nearest first. From the far ones a line leads back to it. */
function spotsAround(point, width) {
  const turns = [0, 8, 12, 4, 14, 2, 10, 6, 15, 1, 9, 7, 13, 3, 11, 5];
  const clamp = (value) => Math.max(-1, Math.min(1, value));
  return [9, 20, 32, 46, 62, 82, 106].flatMap((distance) => turns.map((turn) => {
    const [dx, dy] = [Math.cos(turn * Math.PI / 8), Math.sin(turn * Math.PI / 8)];
    const edge = {x: point.x + dx * distance, y: point.y + dy * distance};
    return {
      x: edge.x + clamp(dx * 2) * width / 2, y: edge.y + clamp(dy * 2) * labelHeight / 2,
      width, angle: 0, cost: distance, leader: distance > 9 ? [point, edge] : null,
    };
  }));
}

/** Places above and below a line, from its start on. */
function spotsAlong(from, to, width) {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
  const upright = dx < -1e-6 ? angle + Math.PI : angle;
  const room = Math.hypot(to.x - from.x, to.y - from.y) - width / 2;
  const spots = [];
  for (let along = width / 2 + 4; along <= room; along += 10) {
    for (const side of [-1, 1]) {
      const offset = side * (labelHeight / 2 + 2.5);
      spots.push({
        x: from.x + dx * along - Math.sin(upright) * offset,
        y: from.y + dy * along + Math.cos(upright) * offset,
        width, angle: upright, cost: along / 20 + (side > 0 ? 15 : 0),
      });
    }
  }
  return spots;
}

/** What the chart has drawn: `solid` things may never be covered, and `lines` at a price. */
function obstaclesIn(chart) {
  const solid = [];
  const lines = [];
  for (const meta of chart.getSortedVisibleDatasetMetas()) {
    const dataset = chart.data.datasets[meta.index];
    meta.data.forEach((point, i) => {
      if (point.options.radius > 0) solid.push({x: point.x, y: point.y, r: point.options.radius + 1});
      if (dataset.showLine && !dataset.faint && i > 0) lines.push(...discsAlong(meta.data[i - 1], point));
    });
  }
  return {solid, lines};
}

function placeLabels(chart, list) {
  const {ctx, chartArea: area, scales} = chart;
  const pixel = ({x, y}) => ({x: scales.x.getPixelForValue(x), y: scales.y.getPixelForValue(y)});
  const inside = ({x, y, r}) =>
    x - r >= area.left && x + r <= area.right && y - r >= area.top && y + r <= area.bottom;
  const {solid, lines} = obstaclesIn(chart);
  const written = [];
  const placed = [];
  ctx.save();
  ctx.font = labelFont();
  for (const label of list) {
    const width = ctx.measureText(label.text).width;
    const spots = label.from ? spotsAlong(pixel(label.from), pixel(label.to), width)
                             : spotsAround(pixel(label), width);
    let best = null;
    for (const spot of spots) {
      if (best && spot.cost >= best.cost) continue;
      const discs = discsOver(spot);
      if (!discs.every(inside) || anyTouch(discs, solid)) continue;
      if (spot.leader && anyTouch(discsAlong(...spot.leader), written)) continue;
      if (anyTouch(discs, lines)) spot.cost += 60;
      if (!best || spot.cost < best.cost) best = spot;
    }
    if (!best) continue;
    written.push(...discsOver(best));
    solid.push(...discsOver(best), ...(best.leader ? discsAlong(...best.leader) : []));
    placed.push({...best, text: label.text, muted: label.muted});
  }
  ctx.restore();
  return placed;
}

function drawLabel(ctx, label) {
  ctx.save();
  if (label.leader) {
    ctx.strokeStyle = themeColour("muted");
    ctx.lineWidth = 0.7;
    ctx.beginPath();
    for (const end of label.leader) ctx.lineTo(end.x, end.y);
    ctx.stroke();
  }
  ctx.translate(label.x, label.y);
  ctx.rotate(label.angle);
  Object.assign(ctx, {
    font: labelFont(), textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 4,
    strokeStyle: themeColour("card"), fillStyle: themeColour(label.muted ? "muted" : "ink"),
  });
  ctx.strokeText(label.text, 0, 0);
  ctx.fillText(label.text, 0, 0);
  ctx.restore();
}

const labelPlugin = (list) => ({
  id: "labels",
  afterUpdate(chart) { chart.placedLabels = placeLabels(chart, list); },
  afterDatasetsDraw(chart) { for (const label of chart.placedLabels) drawLabel(chart.ctx, label); },
});
