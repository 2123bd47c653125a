name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # The README's commands, on the releases that they are known to pass on.
  linux:
    strategy:
      fail-fast: false
      matrix:
        debian: [bookworm, trixie]
    runs-on: ubuntu-24.04
    container: rust:1.95-slim-${{ matrix.debian }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: scripts/example
      - run: scripts/test

  # Machine code for every vendor's GPUs, for `Build::prebuilt`. In your own project, give
  # `cargo install` clforge's `--git` URL in place of `--path`, and give `clforge compile` no path.
  gpu-pack:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: cargo install --locked --path . --features cli
      - name: Compile for all GPUs
        run: |
          # The runner has conda, which fetches the tools.
          variables=$(PATH="$PATH:$CONDA/bin" clforge fetch-tools "$RUNNER_TEMP/gpu-tools")
          eval "$variables"
          clforge compile examples/pipeline/kernels -o gpus.clpack --nvidia-gpu all --amd-gpu all --intel-gpu all
      - uses: actions/upload-artifact@v4
        with:
          name: gpus.clpack
          path: gpus.clpack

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
      - run: cargo test --locked
      - name: Find OpenCL and check kernels
        run: |
          cargo run --locked --features cli -- find
          cargo run --locked --features cli -- check examples/pipeline/kernels
      - name: Build and link examples
        run: |
          for example in pipeline link-ocl link-opencl3; do
            cargo build --manifest-path "examples/$example/Cargo.toml"
          done
