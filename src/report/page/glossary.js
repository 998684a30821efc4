// The section "Words", which defines the terms that the page uses, and the links into it.

/** Links the first use of a term to its definition, and adds the term to the set `linked`. */
function withTermLinks(part, linked) {
  if (typeof part !== "string") return part;
  const term = terms.find((each) => !linked.has(each) && each.pattern.test(part));
  if (!term) return part;
  linked.add(term);
  const {0: use, index} = term.pattern.exec(part);
  return [
    withTermLinks(part.slice(0, index), linked),
    linkTo(term.id, {class: "term", title: term.definition}, use),
    withTermLinks(part.slice(index + use.length), linked),
  ];
}

/** It is made last, from the text of the other sections. */
function glossarySection(main) {
  const texts = [];
  const walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) texts.push(walker.currentNode.data);
  const text = texts.join("\n");
  const entries = terms
    .filter(({pattern}) => pattern.test(text))
    .map(({name, id, definition}) =>
      element("div", {id}, element("dt", {}, name), element("dd", {}, definition)),
    );
  const list = card(element("dl", {class: "glossary"}, entries));
  return entries.length > 0 ? element("section", {id: "words"}, element("h2", {}, "Words"), list) : "";
}
