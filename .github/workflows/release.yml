# Builds the archives for a tag such as v0.1.0, and attaches them to a draft release.
# Started by hand, it only keeps them as artifacts.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  archive:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The program runs on this C library and later ones.
          - system: ubuntu-22.04
          # So that the program needs no Visual C++ runtime installed.
          - system: windows-2022
            rustflags: -C target-feature=+crt-static
          - system: macos-15
    runs-on: ${{ matrix.system }}
    env:
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95.0 --profile minimal --no-self-update && rustup default 1.95.0
      # Paths, locks and renames are what differs between systems.
      - run: cargo test --locked -p cna-pipeline -p cna-projects -- --skip corpus
      - run: scripts/package
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: |
            target/dist/*.tar.gz
            target/dist/*.zip
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum cna-content-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." cna-content-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
