name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # The linters' verdicts depend on their versions, so they run on Debian 12 alone.
  debian:
    name: Debian ${{ matrix.release }}, ${{ matrix.command }}
    runs-on: ubuntu-24.04
    container: debian:${{ matrix.release }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { release: 12, command: tools/test }
          - { release: 12, command: tools/test --sanitize }
          - { release: 12, command: tools/lint }
          - { release: 13, command: tools/run --device all --quick && tools/test }
    steps:
      # Without git, the checkout is an archive, and tools/lint cannot list its files.
      - run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - run: ${{ matrix.command }}

  ubuntu:
    name: Ubuntu 24.04, tools/test
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: tools/test
      - run: tools/run --device all --quick --markdown - >>"$GITHUB_STEP_SUMMARY"
