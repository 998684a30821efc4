// The reader's choices live in the address, after the "#", so that Back works and a link can be
// shared: "#workload=matmul&device=gpu0&n=matmul:512&at=rooflines".

const workloads = [...new Set(report.charts.benchmarks.map((benchmark) => benchmark.workload))];

/** A device's name in the address. Only two runs with one label need the place. */
function deviceInAddress(device) {
  const first = report.devices.find((other) => other.label === device.label);
  return first === device ? device.label : `${device.label}-${device.place}`;
}

/**
 * `workload` and `device` are null for all of them, as they are where the address names one that
 * the report lacks. `overlay` is null until the reader chooses. `sizes` maps workloads to sizes.
 * `at` is the id of an element.
 */
function readChoices() {
  const given = new URLSearchParams(location.hash.slice(1));
  const devicesIn = (key) =>
    report.devices.filter((device) => given.getAll(key).includes(deviceInAddress(device)));
  return {
    workload: workloads.find((workload) => workload === given.get("workload")) ?? null,
    device: devicesIn("device")[0] ?? null,
    overlay: given.has("overlay") ? devicesIn("overlay") : null,
    sizes: new Map(given.getAll("n").map((pair) => pair.split(/:(?=[^:]*$)/))),
    at: given.get("at"),
  };
}

/** The address of the present choices with some of them changed. */
function addressWith(changes) {
  const {workload, device, overlay, sizes, at} = {...readChoices(), ...changes};
  const given = new URLSearchParams();
  if (workload) given.set("workload", workload);
  if (device) given.set("device", deviceInAddress(device));
  if (overlay?.length === 0) given.set("overlay", "");
  for (const each of overlay ?? []) given.append("overlay", deviceInAddress(each));
  for (const pair of sizes) given.append("n", pair.join(":"));
  if (at) given.set("at", at);
  return `#${String(given).replace(/%2F|%3A/g, decodeURIComponent)}`;
}
