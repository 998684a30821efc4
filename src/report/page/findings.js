// The causes of slowness: each with its title in words, its evidence, and the change to make.

function findingEntry({title, code, stake, message, quotes, evidence, advice}, isOpen) {
  const labelled = (label, text) =>
    text && paragraph(element("strong", {}, `${label}: `), prose(text));
  return element(
    "details",
    {class: "finding", ...(isOpen && {open: ""})},
    element(
      "summary",
      {},
      element("strong", {}, title),
      " ",
      element("span", {class: "code", title: "Its code in JSON results"}, code),
      stake && element("span", {class: "stake muted"}, stake),
    ),
    paragraph(prose(message)),
    quotes.length > 0 && element("pre", {}, quotes.join("\n")),
    labelled("Evidence", evidence),
    labelled("What to do", advice),
  );
}

/** A card for each series. Its main cause comes first, and starts open if the cards are few. */
function findingSection({findings}) {
  const groups = groupBy(findings, ({name, device}) => `${device} ${name}`);
  const entry = (finding, place) =>
    findingEntry(
      {...finding, stake: listed(finding.at_size.trim(), finding.stake)},
      place === 0 && groups.length <= 6,
    );
  return groups.map((group) => {
    const device = deviceOf(group[0]);
    const place = isOnlyInspected ? device.name : chip(device);
    return card(element("h3", {}, group[0].name, " on ", place), group.map(entry));
  });
}
