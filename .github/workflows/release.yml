# Builds and tests on each system, packs the binaries, and installs the packages
# on each system. It publishes nothing: the packages are the run's artifact.
name: Release

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build and test ${{ matrix.system }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: linux-x64
            runner: ubuntu-24.04
            target: x86_64-unknown-linux-musl
          - system: linux-arm64
            runner: ubuntu-24.04-arm
            target: aarch64-unknown-linux-musl
          - system: darwin-arm64
            runner: macos-15
            target: aarch64-apple-darwin
          - system: darwin-x64
            runner: macos-15-intel
            target: x86_64-apple-darwin
          - system: win32-x64
            runner: windows-2025
            target: x86_64-pc-windows-msvc
            suffix: .exe
    env:
      TARGET: ${{ matrix.target }}
      EMULATOR_BIN: ${{ github.workspace }}/target/${{ matrix.target }}/release/emulator${{ matrix.suffix }}
      # So that Windows needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      CC_aarch64_unknown_linux_musl: musl-gcc
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET"
      - run: npm ci
      - run: npm run build:pages
      - run: npm run build --workspace emulator/testing
      - run: cargo +1.95 build --release --locked --target "$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: ${{ env.EMULATOR_BIN }}
          if-no-files-found: error
      - run: npm run test:conformance

  pack:
    needs: build
    # A failing test fails the run, and the packages are still there to try.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/download-artifact@v5
        with:
          path: target/binaries
      - run: npm run release -- --binaries target/binaries
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: release

  install:
    name: Install on ${{ matrix.runner }}
    needs: pack
    if: ${{ !cancelled() && needs.pack.result == 'success' }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        runner:
          - ubuntu-24.04
          - ubuntu-24.04-arm
          - macos-15
          - macos-15-intel
          - windows-2025
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v5
        with:
          name: packages
      - name: Serve the demo from the npm packages
        run: |
          npm init --yes
          for system in linux-x64 linux-arm64 darwin-arm64 darwin-x64 win32-x64; do
            npm pkg set "optionalDependencies.supabase-emulator-$system=file:$(echo npm/*-"$system"-*.tgz)"
          done
          npm install --save-dev ./npm/supabase-emulator-[0-9]*.tgz
          npx emulator exec -- curl --fail --silent --show-error http://127.0.0.1:54321/
      - name: Run a bundle
        run: |
          npx emulator bundle demo.exe
          ./demo.exe sql -c "select count(*) from auth.users"
      - name: Load the demo from the wheel
        run: |
          python -m pip install "pytest>=8"
          python -m pip install --no-index --find-links wheels supabase-emulator
          emulator check
      - name: Load the demo on Alpine
        if: runner.os == 'Linux'
        run: docker run --rm -v "$(command -v emulator):/emulator" alpine /emulator check
