// The facts of each host and each device.

function machineSection({devices}) {
  return report.machines.map(({facts, source_notice: notice}, machine) => [
    notice && element("p", {class: "caveat"}, onMachine(machine, notice)),
    facts.length > 0 && card(element("h3", {}, onMachine(machine, "Host")), factList(facts)),
    devices
      .filter((device) => device.machine === machine && device.facts.length > 0)
      .map((device) =>
        card(element("h3", {}, chip(device, fullName(device))), factList(device.facts)),
      ),
  ]);
}
