// The cases that have no time, and why.

const statusWords = {
  unsupported: "the device cannot run it",
  skipped: "skipped",
  "build-failed": "it did not compile",
  "launch-failed": "it did not start",
  wrong: "wrong output",
  crashed: "it crashed",
  "timed-out": "it took too long",
  implausible: "an impossible time",
};

function unrankedSection({unranked}) {
  if (unranked.length === 0) return [];
  const row = ({name, device, sizes, status, reason, is_failure: isFailure}) => [
    element("strong", {}, name),
    chip(report.devices[device]),
    sizes,
    element("span", isFailure ? {class: "alarm"} : {}, statusWords[status] ?? status),
    element(reason.includes("\n") ? "pre" : "span", {}, reason),
  ];
  return [
    card(
      table({
        title: "Cases that have no time",
        headers: ["workload", "device", "size", "what happened", "why"],
        groups: unranked.map((entry) => [row(entry)]),
        devices: unranked.map(deviceOf),
      }),
    ),
  ];
}
