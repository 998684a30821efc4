// The reader's choices live in the address, after the "#", so that Back works and a link can be
// shared: "#workload=matmul&device=gpu0&at=rooflines".

const workloads = [...new Set(report.benchmarks.map((benchmark) => benchmark.workload))];

/** A device's name in the address. Only two runs with one label need the place. */
function deviceInAddress(device) {
  const first = report.devices.find((other) => shortName(other) === shortName(device));
  return first === device ? shortName(device) : `${shortName(device)}-${device.place}`;
}

/**
 * `workload` and `device` are null for all of them, as they are where the address names one that
 * the report lacks. `overlay` is null until the reader chooses. `at` is the id of an element.
 */
function readChoices() {
  const given = new URLSearchParams(location.hash.slice(1));
  const devicesIn = (key) =>
    report.devices.filter((device) => given.getAll(key).includes(deviceInAddress(device)));
  return {
    workload: workloads.find((workload) => workload === given.get("workload")) ?? null,
    device: devicesIn("device")[0] ?? null,
    overlay: given.has("overlay") ? devicesIn("overlay") : null,
    at: given.get("at"),
  };
}

/** The address of the present choices with some of them changed. */
function addressWith(changes) {
  const {workload, device, overlay, at} = {...readChoices(), ...changes};
  const given = new URLSearchParams();
  if (workload) given.set("workload", workload);
  if (device) given.set("device", deviceInAddress(device));
  if (overlay?.length === 0) given.set("overlay", "");
  for (const each of overlay ?? []) given.append("overlay", deviceInAddress(each));
  if (at) given.set("at", at);
  return `#${String(given).replaceAll("%2F", "/")}`;
}
