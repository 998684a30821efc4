// The first screen: the answer in sentences, what to do next, and which device is which.

/** `linked` holds the terms that an earlier sentence has linked to their definitions. */
const explained = (text, linked) => prose(text).map((part) => withTermLinks(part, linked));

/** Only the first sentence stands large. */
function headline(text, linked) {
  const [, first, rest] = /^(.*?\.)(?: (?=[A-Z`])(.*))?$/s.exec(text) ?? [text, text];
  return [
    element("p", {class: "headline"}, explained(first, linked)),
    rest && paragraph(explained(rest, linked)),
  ];
}

function nextStep({next_step: step, next_command: command}) {
  return (
    (step || command) &&
    element(
      "div",
      {class: "next"},
      element("h3", {}, "What to do next"),
      step && paragraph(prose(step)),
      command && element("pre", {class: "command"}, command),
    )
  );
}

function answerCard({label, answer}, linked) {
  const why = element(
    "div",
    {class: "why"},
    severalMachines && element("h3", {class: "run"}, label),
    headline(answer.headline, linked),
    answer.paragraphs.map((text) => paragraph(explained(text, linked))),
  );
  return element("div", {class: "card answer"}, why, nextStep(answer));
}

/** In the place of the whole run's answer, once the reader has chosen one of its workloads. */
function workloadAnswerCard(benchmark, verdict, linked) {
  const why = element(
    "div",
    {class: "why"},
    element("h3", {class: "run"}, onMachine(verdict.machine, benchmark.title)),
    headline(verdict.headline, linked),
    deviceSentences(verdict, (text) => explained(text, linked)),
  );
  return element("div", {class: "card answer"}, why);
}

function caveatBox(unranked) {
  const caveats = report.machines.flatMap((run, machine) =>
    run.caveats.map((text) => paragraph(prose(onMachine(machine, text)))),
  );
  if (unranked.some((entry) => entry.is_failure)) {
    const text = "Some cases failed or cannot be believed, and are not ranked: ";
    caveats.unshift(paragraph(text, linkTo("unranked", {}, "see why"), "."));
  }
  return caveats.length > 0 && element("div", {class: "caveat"}, caveats);
}

function deviceList() {
  const entries = report.devices.map((device) =>
    element("li", {}, chip(device), ` is ${roleOf(device)}`, aside(device.name)),
  );
  return entries.length > 0 && element("ul", {id: "devices"}, entries);
}

function answerSection({workload, benchmarks, unranked}) {
  const linked = new Set();
  const isNarrowed = workload !== null && workloads.length > 1 && benchmarks.length > 0;
  const cards = isNarrowed
    ? benchmarks.map((benchmark) =>
        benchmark.verdicts.map((verdict) => workloadAnswerCard(benchmark, verdict, linked)),
      )
    : report.machines.map((machine) => answerCard(machine, linked));
  return [
    !isNarrowed && report.fastest_run && element("p", {class: "headline"}, report.fastest_run),
    element("div", {class: "grid"}, cards),
    isNarrowed && paragraph(linkToChoice({workload: null, at: null}, {}, "Show all workloads")),
    caveatBox(unranked),
    !isOnlyInspected && deviceList(),
  ];
}
