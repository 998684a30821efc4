// Saves a chart as a PNG, between its title and the notes that let it stand alone.

/** Breaks at spaces. A word that is wider than a line stays whole. */
function linesWithin(ctx, text, width) {
  const lines = [];
  for (const word of text.split(/\s+/)) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && ctx.measureText(longer).width <= width)
      lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

function imageOf(canvas, title, notes) {
  const {clientWidth: width, clientHeight: height} = canvas;
  const margin = 16;
  const image = element("canvas", {});
  const ctx = image.getContext("2d");
  const typeset = (texts, size, weight, colour) => {
    const font = (ctx.font = `${weight} ${size}px ${Chart.defaults.font.family}`);
    return texts
      .flatMap((text) => linesWithin(ctx, text, width))
      .map((text) => ({text, font, colour: themeColour(colour), height: 1.45 * size}));
  };
  const above = typeset([title], 15, 600, "ink");
  const below = typeset(notes, 11, 400, "muted");
  const textHeight = [...above, ...below].reduce((sum, line) => sum + line.height, 0);

  const scale = canvas.width / width;
  image.width = (width + 2 * margin) * scale;
  image.height = (height + textHeight + 2.5 * margin) * scale;
  ctx.fillStyle = themeColour("card");
  ctx.fillRect(0, 0, image.width, image.height);
  ctx.scale(scale, scale);
  let top = margin;
  const write = (line) => {
    Object.assign(ctx, {font: line.font, fillStyle: line.colour, textBaseline: "top"});
    ctx.fillText(line.text, margin, top, width);
    top += line.height;
  };
  above.forEach(write);
  top = Math.round(top + margin / 2);
  ctx.drawImage(canvas, margin, top, width, height);
  top += height;
  below.forEach(write);
  return image.toDataURL("image/png");
}

function saveImage(canvas, title, notes) {
  const download = `${title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 100)}.png`;
  element("a", {href: imageOf(canvas, title, notes.filter(Boolean)), download}).click();
}
