// Fills the page, and again whenever the reader's choice, theme or screen changes.

const sections = {
  answer: answerSection,
  trace: traceSection,
  comparisons: comparisonSection,
  predictions: predictionSection,
  source: sourceSection,
  verdict: verdictSection,
  roofs: roofSection,
  rooflines: rooflineSection,
  workloads: workloadSection,
  bandwidth: bandwidthSection,
  findings: findingSection,
  unranked: unrankedSection,
  machines: machineSection,
  words: glossarySection,
};
const deviceChoice = document.getElementById("device");
const workloadChoice = document.getElementById("workload");
let renderedAddress = null;

/** The part of the report that the choices select. A device keeps its baseline beside it. */
function selection(choices) {
  const showsDevice = (place) => choices.device === null || choices.device.place === place;
  const showsWorkload = ({workload}) => [workload, null].includes(choices.workload);
  const shows = (entry) => showsDevice(entry.device) && showsWorkload(entry);
  const benchmarks = report.benchmarks
    .filter(showsWorkload)
    .map((benchmark) => {
      const chosen = benchmark.series.filter((series) => showsDevice(series.device));
      const machines = new Set(chosen.map((series) => deviceOf(series).machine));
      const verdicts = benchmark.verdicts
        .filter((verdict) => machines.has(verdict.machine))
        .map((verdict) => ({
          ...verdict,
          devices: verdict.devices.filter((row) => showsDevice(row.device)),
        }));
      const series = benchmark.series.filter(
        ({device}) =>
          showsDevice(device) || verdicts.some((verdict) => verdict.baseline === device),
      );
      return {...benchmark, verdicts, series};
    })
    .filter((benchmark) => benchmark.series.length > 0);
  return {
    workload: choices.workload,
    benchmarks,
    showsWorkload,
    devices:
      isOnlyInspected || isOnlyTraced
        ? []
        : report.devices.filter((device) => showsDevice(device.place)),
    findings: report.findings.filter(shows),
    comparisons: report.comparisons.filter(shows),
    unranked: report.unranked.filter(shows),
  };
}

function fillSections(chosen) {
  for (const [id, fill] of Object.entries(sections)) {
    const section = document.getElementById(id);
    const parts = fill(chosen).flat(Infinity).filter(Boolean);
    section.querySelector(".content").replaceChildren(...parts);
    section.hidden = parts.length === 0;
  }
  const links = [...document.querySelectorAll("section:not([hidden])")].map((section) =>
    linkTo(section.id, {}, section.querySelector("h2").textContent),
  );
  document.querySelector("nav").replaceChildren(...links);
}

function render() {
  const choices = readChoices();
  renderedAddress = addressWith({at: null});
  deviceChoice.value = choices.device?.place ?? "";
  workloadChoice.value = choices.workload ?? "";
  discardCharts(document);
  applyTheme();
  keepingFocus(() => fillSections(selection(choices)));
  drawCharts();
}

function pageTitle() {
  if (severalMachines) return `${report.machines.length} runs side by side`;
  if (report.traces.length > 0) return `Where the time of ${report.traces[0].program} goes`;
  if (isOnlyInspected) return "What each line costs";
  if (report.comparisons.length > 0)
    return `Versions of ${report.comparisons[0].workload} compared`;
  if (report.predictions.length > 0) return `A prediction for ${report.predictions[0].subject}`;
  const names = (...types) => [
    ...new Set(
      report.devices.filter((device) => types.includes(device.type)).map((device) => device.name),
    ),
  ];
  const cpu = hostFact(0, "CPU") ?? names("cpu", "native")[0];
  const others = names("gpu", "accelerator").join(" and ");
  if (!cpu) return others || "Results";
  return others ? `${others} against ${cpu}` : `OpenCL on ${cpu}`;
}

document.body.classList.toggle("several-machines", severalMachines);
document.title = `clcompare: ${pageTitle()}`;
document.getElementById("title").append(pageTitle());
for (const device of report.devices) deviceChoice.add(new Option(fullName(device), device.place));
for (const workload of workloads) workloadChoice.add(new Option(workload, workload));
deviceChoice.parentElement.hidden = report.devices.length < 2 || isOnlyInspected || isOnlyTraced;
workloadChoice.parentElement.hidden = workloads.length < 2;
for (const part of document.querySelectorAll(".of-workloads")) part.hidden = workloads.length === 0;

// A run of one or two workloads asks why they are slow, so there the causes come before the charts.
if (workloads.length <= 2)
  document.getElementById("source").after(document.getElementById("findings"));

deviceChoice.addEventListener("change", () =>
  choose({device: report.devices[deviceChoice.value] ?? null, at: sectionInView()}),
);
workloadChoice.addEventListener("change", () =>
  choose({workload: workloadChoice.value || null, at: sectionInView()}),
);
document.addEventListener("copy", copySelectedRows);
for (const query of ["screen and (prefers-color-scheme: dark)", narrowScreen]) {
  matchMedia(query).addEventListener("change", render);
}
startNavigation();
