// Fills the page, and again whenever the reader's choice, theme or screen changes.

const deviceChoice = document.getElementById("device");
const workloadChoice = document.getElementById("workload");
let renderedAddress = null;

/** Adds what the choices select. In a benchmark, a device keeps its run's baseline beside it. */
function selection(choices) {
  const shows = ({workload, devices = []}) =>
    (!choices.workload || !workload || choices.workload === workload) &&
    (!choices.device || devices.length === 0 || devices.includes(choices.device.place));
  const showsSeries = (series) =>
    shows({devices: [series.device]}) ||
    (series.is_baseline && deviceOf(series).run === choices.device.run);
  return {
    ...choices,
    shows,
    devices: report.devices.filter(({place}) => shows({devices: [place]})),
    benchmarks: report.charts.benchmarks
      .filter(shows)
      .map((benchmark) => ({...benchmark, series: benchmark.series.filter(showsSeries)})),
  };
}

function fillSections(choices) {
  const main = document.querySelector("main");
  main.replaceChildren(...report.sections.map((each) => drawSection(each, choices)).filter(Boolean));
  main.append(glossarySection(main));
  const links = [...main.children].map((section) =>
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

document.title = `clcompare: ${report.title}`;
document.getElementById("title").append(report.title);
for (const device of report.devices) deviceChoice.add(new Option(fullName(device), device.place));
for (const workload of workloads) workloadChoice.add(new Option(workload, workload));
deviceChoice.parentElement.hidden = report.devices.length < 2;
workloadChoice.parentElement.hidden = workloads.length < 2;

deviceChoice.addEventListener("change", () =>
  choose({device: report.devices[deviceChoice.value] ?? null, at: sectionInView()}, "device"),
);
workloadChoice.addEventListener("change", () =>
  choose({workload: workloadChoice.value || null, at: sectionInView()}, "workload"),
);
document.addEventListener("copy", copySelectedRows);
for (const query of ["screen and (prefers-color-scheme: dark)", narrowScreen]) {
  matchMedia(query).addEventListener("change", render);
}
startNavigation();
