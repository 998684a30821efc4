// Fills the page, and again whenever the reader's choice, theme or screen changes.

const sections = {
  trace: traceSection,
  verdict: verdictSection,
  source: sourceSection,
  roofs: roofSection,
  rooflines: rooflineSection,
  workloads: workloadSection,
  bandwidth: bandwidthSection,
  findings: findingSection,
  unranked: unrankedSection,
  predictions: predictionSection,
  machines: machineSection,
};
const isOnlyInspected = report.inspections.length === report.machines.length;
const isOnlyTraced = report.traces.length === report.machines.length && report.benchmarks.length === 0;
const deviceChoice = document.getElementById("device");
const workloadChoice = document.getElementById("workload");

/** The part of the report that the controls select. A device keeps its baseline beside it. */
function selection() {
  const showsDevice = (place) => deviceChoice.value === "" || Number(deviceChoice.value) === place;
  const showsWorkload = ({workload}) => [workload, ""].includes(workloadChoice.value);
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

function render() {
  discardCharts(document);
  applyTheme();
  const chosen = selection();
  const links = [];
  for (const [id, fill] of Object.entries(sections)) {
    const section = document.getElementById(id);
    const parts = fill(chosen).flat(Infinity).filter(Boolean);
    section.querySelector(".content").replaceChildren(...parts);
    section.hidden = parts.length === 0;
    if (!section.hidden)
      links.push(element("a", {href: `#${id}`}, section.querySelector("h2").textContent));
  }
  document.querySelector("nav").replaceChildren(...links);
  drawCharts();
}

function chooseWorkload(workload) {
  workloadChoice.value = workload;
  render();
  document.getElementById("verdict").scrollIntoView();
}

function pageTitle() {
  if (severalMachines) return `${report.machines.length} runs side by side`;
  if (report.traces.length > 0) return `Where the time of ${report.traces[0].program} goes`;
  if (isOnlyInspected) return "What each line costs";
  const names = (...types) => [
    ...new Set(
      report.devices.filter((device) => types.includes(device.type)).map((device) => device.name),
    ),
  ];
  const cpu = new Map(report.machines[0].facts).get("CPU") ?? names("cpu", "native")[0];
  const others = names("gpu", "accelerator").join(" and ");
  if (!cpu) return others || "Results";
  return others ? `${others} against ${cpu}` : `OpenCL on ${cpu}`;
}

document.title = `clcompare: ${pageTitle()}`;
document.getElementById("title").append(pageTitle());
for (const device of report.devices) {
  document
    .getElementById("cast")
    .append(element("li", {}, chip(device), " ", element("span", {class: "muted"}, device.name)));
  deviceChoice.add(new Option(fullName(device), device.place));
}
for (const workload of new Set(report.benchmarks.map((benchmark) => benchmark.workload))) {
  workloadChoice.add(new Option(workload, workload));
}
for (const part of document.querySelectorAll(".of-workloads")) {
  part.hidden = report.benchmarks.length === 0;
}
deviceChoice.addEventListener("change", render);
workloadChoice.addEventListener("change", render);
for (const query of ["screen and (prefers-color-scheme: dark)", narrowScreen]) {
  matchMedia(query).addEventListener("change", render);
}
render();
