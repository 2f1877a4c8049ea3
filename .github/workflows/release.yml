name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # The Linux program needs the C library that it was built with, or a later one.
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: cargo xtask dist
      - name: Check that the tag is the program's version
        run: test "$(dist/snapshot-tool --version)" = "snapshot-tool ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/uescope*

  try-on-windows:
    needs: build
    runs-on: windows-latest
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - run: |
          Expand-Archive uescope-*-windows-*.zip unpacked
          & (Resolve-Path unpacked/*/snapshot-tool.exe) list

  publish:
    needs: try-on-windows
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
      - run: |
          sha256sum uescope* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes uescope* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
