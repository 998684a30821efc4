#!/usr/bin/env bash
set -euo pipefail

# conda-forge has no Chart.js, which HTML reports embed.
npm pack --silent chart.js@3.9.1
echo "111e0751796f087a51e94dfed910ccfb1278fd30e584a6e48514dba9ae7e72c6  chart.js-3.9.1.tgz" | sha256sum --check
tar -xf chart.js-3.9.1.tgz package/dist/chart.min.js

# shellcheck disable=SC2086  # conda's compilers put several options into CMAKE_ARGS.
cmake -B build -G Ninja $CMAKE_ARGS -DCLCOMPARE_CHART_JS="$PWD/package/dist/chart.min.js"
cmake --build build --parallel "$CPU_COUNT" -- -k 0
cmake --install build --strip
