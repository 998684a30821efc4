// A table as Markdown for a forum post. Every text is escaped, so that a name stays a name.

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
