// Two versions of a kernel against each other: the verdict, their times as bars, and the details.

function versionBars({device, versions}) {
  const longest = Math.max(...versions.map((version) => version.seconds));
  const colour = `--colour: var(--device-${(device ?? 0) % paletteSize})`;
  return versions.map(({name, seconds}) =>
    element(
      "div",
      {class: "activity", style: colour},
      element("div", {}, element("strong", {}, name), ` takes ${formatSeconds(seconds)}`),
      element("div", {class: "length", style: `width: ${((100 * seconds) / longest).toFixed(1)}%`}),
    ),
  );
}

function comparisonSection({comparisons}) {
  return comparisons.map((comparison) =>
    card(
      paragraph(prose(comparison.answer)),
      versionBars(comparison),
      comparison.details.map((text) => aside(prose(text))),
      comparison.log && element("pre", {}, comparison.log),
    ),
  );
}
