// The terms of the page, and their definitions.

/** Those that a saved chart or a copied table takes with it. */
const definitions = {
  roundTrip:
    "A round trip copies the input to the device, runs the kernel, and reads the output back.",
  resident: "Resident data is on the device already, so the time is that of the kernel alone.",
  coldStart:
    "A cold start is a first round trip, with the time to open the device and build the kernel.",
  crossover: "A crossover is the size from which a device stays ahead of the baseline.",
  size: "n is the size of the problem, as each workload counts it. Ki is 1,024 and Mi is 1,048,576.",
  roofline:
    "Each line is a roof: the most that the device was measured to do. A point close under a roof " +
    "is limited by it.",
};

/** Each is a name, a pattern that finds its uses, and its definition. */
const terms = [
  [
    "at stake",
    /at stake/,
    "The time at stake is what a cause costs in one run, and so the most that its fix can " +
      "save.",
  ],
  [
    "atomic",
    /\batomics?\b/i,
    "An atomic operation updates a value that many work-items share, one work-item at a time.",
  ],
  [
    "bank",
    /\bbanks?\b/i,
    "Local memory is split into banks. Work-items that ask one bank for different addresses " +
      "take turns.",
  ],
  [
    "baseline",
    /\bbaseline\b/i,
    "The baseline is what each device is compared with: native code, unless a note says " +
      "otherwise.",
  ],
  ["cold start", /cold start/i, definitions.coldStart],
  [
    "compute unit",
    /compute units?/i,
    "A compute unit is one of the processors in a device. Each work-group runs on one.",
  ],
  ["crossover", /\bcrossovers?\b/i, definitions.crossover],
  [
    "f16, f32, f64",
    /\bf(16|32|64)\b/,
    "These are floating-point numbers of 16, 32 and 64 bits: half, float and double.",
  ],
  [
    "FLOP",
    /[GT]?FLOP(\/s)?/,
    "A FLOP is one floating-point operation. A GFLOP/s is a billion of them a second, and a " +
      "TFLOP/s a trillion.",
  ],
  [
    "gain",
    /(measured|estimated) gain/,
    "A gain is how many times faster a change makes the work. It is measured by running the " +
      "change, or estimated by a model.",
  ],
  ["host", /\bhost\b/i, "The host is the CPU with its memory, where the program itself runs."],
  [
    "lane",
    /\blanes?\b/i,
    "A GPU runs neighbouring work-items in step, often 32 at a time. Each has one lane.",
  ],
  [
    "launch",
    /\blaunch(es)?\b(?!])/i,
    "A launch is one start of a kernel. Its latency is the wait that even an empty kernel " +
      "costs.",
  ],
  [
    "link",
    /\blink\b/,
    "The link carries copies between the host's memory and the device's. It is usually PCI " +
      "Express.",
  ],
  ["n, Ki, Mi", /\bn = \w+|\b\d+[KM]i\b/, definitions.size],
  [
    "naive, tuned",
    /\b(naive|tuned)\b(?!\.\w)/,
    "A naive kernel is written the obvious way. A tuned one is the fastest of several that " +
      "were tried on that device.",
  ],
  [
    "native",
    /\bnative\b/,
    "Native code, or plain CPU code, does the same work as an ordinary compiled program, with " +
      "no OpenCL.",
  ],
  [
    "overrun, race",
    /\boverruns?\b|\braces?\b/,
    "An overrun is an access outside an array. In a race, work-items use one element in no " +
      "fixed order, and one of them writes it.",
  ],
  [
    "pageable, pinned",
    /\b(pageable|pinned)\b/i,
    "Pageable memory is ordinary host memory. Pinned memory is locked in place, so a GPU " +
      "copies it faster.",
  ],
  ["readback", /\breadback\b/i, "The readback copies the output from the device to the host."],
  ["resident data", /resident data/i, definitions.resident],
  [
    "ridge",
    /\bridge\b/,
    "The ridge is where the memory roof meets the arithmetic roof. Work to its left is " +
      "limited by memory.",
  ],
  [
    "roof",
    /\broofs?\b/i,
    "A roof is the most that a device was measured to do, such as the bytes that its memory " +
      "moves in a second.",
  ],
  ["round trip", /round trips?/i, definitions.roundTrip],
  ["transfer", /\btransfers?\b/i, "A transfer is a copy of data between the host and the device."],
  [
    "work-group",
    /work-groups?/i,
    "A work-group is a batch of work-items that run together on one compute unit.",
  ],
  [
    "work-item",
    /work-items?/i,
    "A work-item is one run of the kernel's code, usually for one element of the data.",
  ],
  [
    "workload",
    /\bworkloads?\b/i,
    "A workload is one computation, such as a matrix product, that is run on each device.",
  ],
  [
    "zero-copy",
    /zero-copy/i,
    "With zero-copy the device works on the host's own memory, so nothing is copied.",
  ],
].map(([name, pattern, definition]) => ({
  name,
  pattern,
  definition,
  id: `term-${name.replace(/\W+/g, "-")}`,
}));
