// What leaves the page: tables as Markdown for a forum post, and charts as PNG files.

const warnings = report.sections
  .flatMap((section) => section.cards.flatMap(({blocks}) => blocks))
  .filter((block) => block.kind === "warning");

/** The sentences that let a copy stand alone: the warnings, the hardware, and the runs. */
const provenance = (devices) => [
  ...warnings.map(({text}) => `Note: ${text}`),
  ...new Set([...devices.map((each) => each.description), ...devices.map((each) => each.origin)]),
];

const htmlEntities = {"<": "&lt;", ">": "&gt;", "&": "&amp;"};

/** On one line, with the escapes of the Markdown report. */
const markdownText = (text) =>
  text
    .trim()
    .replace(/\s+/g, " ")
    .replace(/[\\`*_[\]|~$#@]|:(?=\/\/)/g, "\\$&")
    .replace(/[<>&]/g, (sign) => htmlEntities[sign]);

/** At the start of a line, "-", "+" and "1." would open a list as well. */
const markdownLine = (text) =>
  markdownText(text)
    .replace(/^[-+=]/, "\\$&")
    .replace(/^(\d+)([.)])/, "$1\\$2");

/** The first of `rows` holds the headers. Cells are padded, to line up as plain text too. */
function markdownTable(title, rows, notes) {
  const escaped = rows.map((row) => row.map(markdownText));
  const widths = escaped[0].map((_, column) =>
    Math.min(40, Math.max(3, ...escaped.map((row) => row[column].length))),
  );
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`;
  const [headers, ...body] = escaped;
  return [
    `**${markdownText(title)}**`,
    "",
    ...[headers, widths.map((width) => "-".repeat(width)), ...body].map(line),
    "",
    ...notes.map((note) => `- ${markdownLine(note)}`),
    "",
  ].join("\n");
}

/** Where the browser withholds the clipboard, the text is shown for the reader to copy. */
async function copyText(text, button) {
  try {
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy as Markdown"), 2000);
  } catch {
    const box = element("textarea", {readonly: "", rows: 8, "aria-label": "Markdown"}, text);
    button.closest(".table").querySelector("textarea")?.remove();
    button.parentElement.after(box);
    box.focus();
    box.select();
  }
}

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
