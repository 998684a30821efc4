// The times that `predict` worked out, and the sums behind them.

function predictionCard(predictions) {
  const [{machine, subject}] = predictions;
  const name = (prediction) =>
    prediction.device === null ? prediction.id : chip(deviceOf(prediction));
  const row = (prediction) => [
    name(prediction),
    ...["to_device_s", "kernel_s", "readback_s", "total_s"].map((key) =>
      prediction[key] > 0 ? formatSeconds(prediction[key]) : "-",
    ),
  ];
  const sums = (prediction) =>
    element(
      "details",
      {},
      element("summary", {}, "The sums for ", name(prediction)),
      element("pre", {}, prediction.arithmetic.join("\n")),
    );
  return card(
    table({
      title: onMachine(machine, `The least time for ${subject}`),
      headers: ["device", "to device", "kernel", "readback", "round trip"],
      groups: [predictions.map(row)],
      notes: ["These are best cases, worked out and not measured.", definitions.roundTrip],
      devices: predictions.map(deviceOf),
      isCompact: true,
    }),
    predictions.map(sums),
  );
}

function predictionSection() {
  return groupBy(report.predictions, ({machine, subject}) => `${machine} ${subject}`).map(
    predictionCard,
  );
}
