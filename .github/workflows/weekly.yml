# Compares the emulation with the latest release of each host. A failure means that the host has changed.
name: Latest hosts
on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  agreement:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        host: [kimi, minimax, codex, workbuddy]
    env:
      LIVE_HOSTS: ${{ matrix.host }}
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
      - name: Allow the namespaces that keep the host offline
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install the latest release
        run: .ci/install-hosts "$LIVE_HOSTS@latest" >> "$GITHUB_PATH"
      - run: cargo test --locked --test integration --no-run
      - name: Compare the host with its emulation
        env:
          CARGO_NET_OFFLINE: "true"
        run: ".ci/offline .ci/ignored-tests integration live:: --test-threads 1 --nocapture"
  qoder-loader:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
      - name: Allow the namespaces that keep the host offline
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install the latest release
        run: .ci/install-hosts qoder@latest >> "$GITHUB_PATH"
      - run: cargo build --locked --bin respire-conform
      - name: Compare the loader with its emulation
        run: .ci/offline target/debug/respire-conform verify-host --host qoder --explore
  astrbot:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v3
      - name: Allow the namespaces that keep the host offline
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install the latest release
        run: .ci/install-hosts astrbot@latest >> "$GITHUB_PATH"
      - run: cargo test --locked --test integration --no-run
      - name: Compare the host with its recording, and run the adapter in it
        env:
          CARGO_NET_OFFLINE: "true"
        run: .ci/offline .ci/ignored-tests integration real_astrbot --test-threads 1
