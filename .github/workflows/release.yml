name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add "$TARGET"
      - run: cargo build --locked --release --workspace --target "$TARGET"
      - run: tar -czf "respire-conform-$GITHUB_REF_NAME-$TARGET.tar.gz" -C "target/$TARGET/release" respire-conform respire-adapter fake-rsrs
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: respire-conform-*.tar.gz
  # This job has not been run yet. The harness itself has no Windows build.
  build-windows:
    strategy:
      matrix:
        target: [x86_64-pc-windows-msvc, aarch64-pc-windows-msvc]
    runs-on: windows-2025
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      # Users then need no Visual C++ runtime.
      RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add "$TARGET"
      - run: cargo build --locked --release -p respire-adapter -p fake-rsrs --target "$TARGET"
      - run: tar -czf "respire-conform-$GITHUB_REF_NAME-$TARGET.tar.gz" -C "target/$TARGET/release" respire-adapter.exe fake-rsrs.exe
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: respire-conform-*.tar.gz
  publish:
    needs: [build, build-windows]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum respire-conform-*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes respire-conform-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
