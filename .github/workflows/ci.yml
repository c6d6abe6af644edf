name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  checks:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 20
      - uses: mamba-org/setup-micromamba@v3
      # A newer Clippy has new lints, and the part `lint` fails on any.
      - run: rustup toolchain install 1.95.0 --profile default && rustup default 1.95.0
      - name: Allow the namespaces that the isolation tests need
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # The part `windows` needs Debian. The job `windows` runs its tests without Wine.
      - run: bash .ci/run lint test in-process macos install live
  # The next two jobs have not been run yet.
  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: cargo test --locked
  windows:
    runs-on: windows-2025
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: cargo build --locked -p respire-adapter -p fake-rsrs
      - run: node --test --test-timeout 90000 --test-force-exit adapter/tests/windows/adapter.test.mjs
        env:
          RESPIRE_PROGRAMS: target/debug
  action:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - run: cargo run --locked --release -p respire-adapter -- package --host kimi "$RUNNER_TEMP/plugin"
      - uses: ./
        with:
          plugin: ${{ runner.temp }}/plugin
          host: kimi
          strict: true
