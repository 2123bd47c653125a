name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test

  # These machines have no OpenCL device, and the integration tests need Linux's drivers.
  no-device:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Unit tests
        run: cargo test --locked --features cli --lib
      - name: Find OpenCL and check kernels
        run: |
          cargo run --locked --features cli -- find
          cargo run --locked --features cli -- check examples/pipeline/kernels
      - name: Build and link examples
        run: |
          for example in pipeline link-ocl link-opencl3; do
            cargo build --manifest-path "examples/$example/Cargo.toml"
          done
      - name: Compile C against Apple's framework
        if: runner.os == 'macOS'
        run: cargo build --manifest-path examples/link-c/Cargo.toml
