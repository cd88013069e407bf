# The suites that need neither Qt nor Linux, with each system's own compiler. `.ci/run` is the
# whole check, on Debian.
name: Platforms

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  suites:
    name: ${{ matrix.system }}, ${{ matrix.type }}, shared ${{ matrix.shared }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        system: [windows-2022, macos-15, ubuntu-24.04]
        shared: ["OFF", "ON"]
        include:
          - { shared: "OFF", type: Debug }
          - { shared: "ON", type: Release }
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: google/googletest
          ref: v1.15.2
          path: build/googletest
      # With no generator named, CMake chooses Visual Studio on Windows, and so MSVC.
      - name: Configure
        run: >
          cmake -B build/native
          -DCMAKE_BUILD_TYPE=${{ matrix.type }} -DBUILD_SHARED_LIBS=${{ matrix.shared }}
          -DSOLO_GOOGLETEST_SOURCE="$GITHUB_WORKSPACE/build/googletest"
          -DSOLO_BUILD_EXAMPLES=OFF -DSOLO_WITH_LINT=OFF -DSOLO_WITH_QT=OFF
      - name: Build
        run: cmake --build build/native --config ${{ matrix.type }} -j 3
      - name: Test
        run: >
          ctest --test-dir build/native -C ${{ matrix.type }} -j 3 --output-on-failure
          --no-tests=error -LE '^(compile-fail|gdb|site|snippets)$'
