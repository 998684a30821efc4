// Draws the document's sections, cards and blocks. A `view` holds the reader's choices, and where
// in the document the drawing stands.

/** In the answer, the first use of each term leads to its definition. */
const explained = (text, {linked}) =>
  prose(text).map((part) => (linked ? withTermLinks(part, linked) : part));

/** Of a headline, only the first sentence stands large. */
function paragraphBlock({text, tone, lead}, view) {
  if (tone !== "strong")
    return element("p", {class: tone}, lead.text && [cellText(lead), ": "], explained(text, view));
  const [, first, rest] = /^(.*?\.)(?: (?=[A-Z`])(.*))?$/s.exec(text) ?? [text, text];
  return [
    element("p", {class: "headline"}, explained(first, view)),
    rest && paragraph(explained(rest, view)),
  ];
}

function findingBlock({rank, title, code, stake, message, quotes, evidence, advice}) {
  const labelled = (label, text) =>
    text && paragraph(element("strong", {}, `${label}: `), prose(text));
  return element(
    "details",
    {class: "finding", ...(rank === 1 && {open: ""})},
    element(
      "summary",
      {},
      element("strong", {}, `${rank}. ${title} `),
      element("span", {class: "code", title: "Its code in JSON results"}, code),
      stake && element("span", {class: "stake muted"}, stake),
    ),
    paragraph(prose(message)),
    quotes.length > 0 && element("pre", {}, quotes.join("\n")),
    labelled("Evidence", evidence),
    labelled("Change", advice),
  );
}

const chartMakers = {
  speedups: speedupFigure,
  times: timeFigures,
  rooflines: rooflineFigures,
  bandwidth: bandwidthFigures,
};

const blockMakers = {
  paragraph: paragraphBlock,
  warning: ({text}) => element("p", {class: "caveat"}, prose(text)),
  log: ({text}) => text && element("pre", {}, text),
  command: ({step, line}) =>
    element(
      "div",
      {class: "next"},
      element("h3", {}, "What to do next"),
      paragraph(prose(step)),
      line && element("pre", {class: "command"}, line),
    ),
  table: tableBlock,
  listing: listingBlock,
  finding: findingBlock,
  chart: ({name, benchmark}, view) => chartMakers[name](view, benchmark),
};

function sizeChoice(sizes, workload, view) {
  const id = `${view.section}-${view.card}`;
  const onchange = ({target}) =>
    choose({sizes: new Map([...view.sizes, [workload, target.value]]), at: null}, id);
  const options = sizes.map((size) => new Option(size, size, false, size === view.size));
  return element("label", {}, "n =", element("select", {id, class: "size", onchange}, options));
}

/** Detail is folded away, but for findings, which fold by themselves, and for the chosen size. */
function drawCard({title, subject, blocks}, view) {
  const sizes = blocks.map((block) => block.subject.size).filter(Boolean);
  const wishes = [view.sizes.get(subject.workload), subject.size, sizes.at(-1)];
  view.size = wishes.find((size) => sizes.includes(size));
  const isFolded = (block) =>
    block.depth === "detail" && block.kind !== "finding" && !block.subject.size;
  const draw = (folded) =>
    blocks
      .filter((block) => isFolded(block) === folded && view.shows(block.subject))
      .filter((block) => ["", view.size].includes(block.subject.size))
      .map((block) => blockMakers[block.kind](block, view))
      .flat(Infinity)
      .filter(Boolean);
  const [open, folded] = [draw(false), draw(true)];
  if (open.length + folded.length === 0) return null;
  const hasFrames = open.every((part) => part.matches(".card, .grid, .caveat, .muted, .faint"));
  return element(
    "div",
    {class: hasFrames && !title && open.length > 0 ? "content" : "card"},
    title &&
      element(
        "div",
        {class: "caption"},
        element("h3", {}, prose(title)),
        sizes.length > 1 && sizeChoice(sizes, subject.workload, view),
      ),
    open,
    folded.length > 0 && element("details", {}, element("summary", {}, "More detail"), folded),
  );
}

function drawSection({id, title, guide, cards}, choices) {
  const isNarrowed = choices.workload !== null && cards.some(({depth}) => depth === "chosen");
  const hasWarning = ({blocks}) => blocks.some((block) => block.kind === "warning");
  const view = {...choices, section: id, linked: id === "answer" && new Set()};
  const drawn = cards
    .filter((each) => choices.shows(each.subject))
    .filter((each) => (each.depth === "chosen") === isNarrowed || hasWarning(each))
    .map((each) => drawCard(each, {...view, card: cards.indexOf(each), title: each.title || title}))
    .filter(Boolean);
  if (isNarrowed)
    drawn.push(paragraph(linkToChoice({workload: null, at: null}, {}, "Show all workloads")));
  return (
    drawn.length > 0 &&
    element(
      "section",
      {id},
      element("h2", {}, title),
      guide && element("p", {class: "guide"}, guide),
      element("div", {class: "content"}, drawn),
    )
  );
}
