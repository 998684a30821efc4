name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  # Debian 12 is the oldest system that the archive is for, and it has Oclgrind.
  package:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: tools/test
      - name: The tag names the version
        run: test "$(build/clcompare --version)" = "clcompare ${GITHUB_REF_NAME#v}"
      - run: |
          tools/package
          cpack --config build/CPackConfig.cmake -B build/packages
          mkdir release
          cp build/*.tar.xz build/packages/*.deb release
          cd release && sha256sum -- * >../SHA256SUMS && mv ../SHA256SUMS .
      - name: The version's part of the changelog
        run: |
          awk -v heading="## ${GITHUB_REF_NAME#v}" \
            '/^## / { inside = $0 == heading; next } inside' CHANGELOG.md >notes.md
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: |
            release
            notes.md

  publish:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: release
      # A release that was made on GitHub's pages exists before its tag is pushed.
      - run: |
          gh release view "$GITHUB_REF_NAME" >/dev/null ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file notes.md
          gh release upload "$GITHUB_REF_NAME" --clobber release/*
