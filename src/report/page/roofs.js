// Every roof of the chosen devices, side by side.

function roofSection({devices}) {
  if (!report.roof_table) return [];
  const {columns, lines, vendor_note: vendorNote, guide} = report.roof_table;
  const isShown = (_, column) => devices.some((device) => device.place === columns[column]);
  const shown = columns.filter(isShown).map((place) => report.devices[place]);
  if (shown.length === 0) return [];
  const headers = ["roof", ...shown.map((device) => shortName(device)), "what it measures"];
  const groups = lines.map(({label, meaning, cells}) => [
    [
      element("strong", {}, label),
      ...cells.filter(isShown).map((cell) => element("span", {class: "whole"}, cell)),
      element("span", {class: "muted"}, meaning),
    ],
  ]);
  const notes = shown.flatMap((device) =>
    device.roofs.notes.map((note) => aside([chip(device), " ", note])),
  );
  const roofs = table({
    title: "The most that each device can do",
    headers,
    groups,
    notes: [guide, vendorNote],
    devices: shown,
  });
  return [card(roofs, aside(guide), aside(vendorNote), notes)];
}
