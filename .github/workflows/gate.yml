name: gate

on: pull_request

permissions:
  contents: read

jobs:
  bench:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          # The gate builds the base commit too.
          fetch-depth: 0
      - name: Install valgrind for runners without a PMU, and LLD to vary the layout
        run: sudo apt-get update && sudo apt-get install --yes valgrind lld
      - name: Compare the pull request with its base
        env:
          RUSTFLAGS: -Clink-arg=-fuse-ld=lld
          BASE: ${{ github.event.pull_request.base.sha }}
        run: cargo run --release --locked -- bench --against "$BASE" --out reports/gate
      - name: Show the verdict
        if: always()
        run: if [ -f reports/gate/summary.md ]; then cat reports/gate/summary.md >> "$GITHUB_STEP_SUMMARY"; fi
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report-${{ matrix.runner }}
          path: reports/gate
