// Names the hardware behind a chart or a table, so that a copy of it stands alone.

const deviceRoles = {
  gpu: "a GPU",
  cpu: "the CPU, through OpenCL",
  accelerator: "an accelerator",
  native: "plain CPU code, with no OpenCL",
};
const roleOf = (device) => deviceRoles[device.type] ?? "an OpenCL device";
const hostFact = (machine, name) => new Map(report.machines[machine].facts).get(name);
const listed = (...parts) => parts.filter(Boolean).join(", ");

function describeDevice(device) {
  const facts = new Map(device.facts);
  const cores = hostFact(device.machine, "cores");
  const isHost = ["cpu", "native"].includes(device.type);
  const details = listed(
    device.name,
    isHost && cores && `${cores} ${cores === "1" ? "core" : "cores"}`,
    device.type !== "native" && facts.get("platform"),
    device.type !== "native" && facts.has("driver") && `driver ${facts.get("driver")}`,
  );
  return `${shortName(device)} is ${roleOf(device)}${details && `: ${details}`}.`;
}

function describeRun(machine) {
  const [version, cpu, date] = ["version", "CPU", "date"].map((name) => hostFact(machine, name));
  const tool = version ? `clcompare ${version}` : "clcompare";
  return onMachine(machine, `${listed(`From ${tool}`, cpu && `host ${cpu}`, date?.slice(0, 10))}.`);
}

/** A sentence for each device, and one for each run that they come from. */
function hardwareLines(devices) {
  const distinct = report.devices.filter((device) => devices.includes(device));
  const machines = new Set(distinct.map((device) => device.machine));
  return [...distinct.map(describeDevice), ...[...machines].map(describeRun)];
}
