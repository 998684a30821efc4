// Writes labels into a chart where they cover no point and no other label.
//
// `labelPlugin` takes a list of them. Each has a `text`, and either a point {x, y} to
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
    x: from.x + ((to.x - from.x) * step) / steps,
    y: from.y + ((to.y - from.y) * step) / steps,
    r: 0.5,
  }));
}

const grown = (discs, margin) => discs.map((disc) => ({...disc, r: disc.r + margin}));
const touches = (a, b) => (a.x - b.x) ** 2 + (a.y - b.y) ** 2 < (a.r + b.r) ** 2;
const anyTouch = (discs, others) => discs.some((a) => others.some((b) => touches(a, b)));

/** Rings of places around a point, nearest first. From the far ones a line leads back to it. */
function spotsAround(point, width) {
  const turns = [0, 8, 12, 4, 14, 2, 10, 6, 15, 1, 9, 7, 13, 3, 11, 5];
  const clamp = (value) => Math.max(-1, Math.min(1, value));
  return [9, 20, 32, 46, 62, 82, 106, 135].flatMap((distance) =>
    turns.map((turn) => {
      const [dx, dy] = [Math.cos((turn * Math.PI) / 8), Math.sin((turn * Math.PI) / 8)];
      const edge = {x: point.x + dx * distance, y: point.y + dy * distance};
      return {
        x: edge.x + (clamp(dx * 2) * width) / 2,
        y: edge.y + (clamp(dy * 2) * labelHeight) / 2,
        width,
        angle: 0,
        cost: distance,
        leader: distance > 9 ? [point, edge] : null,
      };
    }),
  );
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
        width,
        angle: upright,
        cost: along / 20 + (side > 0 ? 15 : 0),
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
      if (point.options.radius > 0)
        solid.push({x: point.x, y: point.y, r: point.options.radius + 1});
      if (dataset.showLine && !dataset.faint && i > 0)
        lines.push(...discsAlong(meta.data[i - 1], point));
    });
  }
  return {solid, lines};
}

/** A label's possible places, cheapest first, judged against all but the other labels. */
function spotsFor(label, chart, {solid, lines}) {
  const {ctx, chartArea: area, scales} = chart;
  const pixel = ({x, y}) => ({x: scales.x.getPixelForValue(x), y: scales.y.getPixelForValue(y)});
  const inside = ({x, y, r}) =>
    x - r >= area.left && x + r <= area.right && y - r >= area.top && y + r <= area.bottom;
  const width = ctx.measureText(label.text).width;
  const spots = label.from
    ? spotsAlong(pixel(label.from), pixel(label.to), width)
    : spotsAround(pixel(label), width);
  const strangers = label.from
    ? []
    : solid.filter((disc) => !touches(disc, {...pixel(label), r: 2}));
  return spots
    .flatMap((spot) => {
      const discs = discsOver(spot);
      if (!discs.every(inside) || anyTouch(discs, solid)) return [];
      const trail = spot.leader ? discsAlong(...spot.leader) : [];
      // Beside another point, a label could be taken for that one's.
      const misleads = anyTouch(spot.leader ? trail : grown(discs, 2), strangers);
      const reach = {x: spot.x, y: spot.y, r: width / 2 + labelHeight};
      const near = lines.filter((disc) => touches(disc, reach));
      const cost = spot.cost + (anyTouch(grown(discs, 1.5), near) ? 70 : 0) + (misleads ? 30 : 0);
      return [{...spot, text: label.text, muted: label.muted, discs, trail, cost}];
    })
    .sort((a, b) => a.cost - b.cost);
}

/** Gives each label in turn the cheapest of its places that is still free. */
function arrange(choices) {
  const costOfLeavingOut = 1000;
  const placed = [];
  let cost = 0;
  for (const spots of choices) {
    const spot = spots.find(
      ({discs, trail}) =>
        !placed.some(
          (other) =>
            anyTouch(discs, other.discs) ||
            anyTouch(discs, other.trail) ||
            anyTouch(trail, other.discs),
        ),
    );
    cost += spot ? spot.cost : costOfLeavingOut;
    if (spot) placed.push(spot);
  }
  return {placed, cost};
}

/** An early label can box in a later one, so several orders are tried. */
function placeLabels(chart, list) {
  const obstacles = obstaclesIn(chart);
  chart.ctx.save();
  chart.ctx.font = labelFont();
  const choices = list
    .map((label) => spotsFor(label, chart, obstacles))
    .filter((spots) => spots.length > 0);
  chart.ctx.restore();
  const by = (rank) => [...choices].sort((a, b) => rank(a) - rank(b));
  const orders = [
    choices,
    by((spots) => spots.length),
    by(([best]) => best.y),
    by(([best]) => -best.y),
  ];
  return orders.map(arrange).reduce((a, b) => (b.cost < a.cost ? b : a)).placed;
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
    font: labelFont(),
    textAlign: "center",
    textBaseline: "middle",
    lineJoin: "round",
    lineWidth: 4,
    strokeStyle: themeColour("card"),
    fillStyle: themeColour(label.muted ? "muted" : "ink"),
  });
  ctx.strokeText(label.text, 0, 0);
  ctx.fillText(label.text, 0, 0);
  ctx.restore();
}

const labelPlugin = (list) => ({
  id: "labels",
  afterUpdate(chart) {
    chart.placedLabels = placeLabels(chart, list);
  },
  afterDatasetsDraw(chart) {
    for (const label of chart.placedLabels) drawLabel(chart.ctx, label);
  },
});
