# Builds, packs, tries and publishes a release. It has not been run yet. Publishing needs the secret NPM_TOKEN.
name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  build:
    strategy:
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { platform: darwin-x64, runner: macos-15, target: x86_64-apple-darwin }
          - { platform: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: win32-x64, runner: windows-2025, target: x86_64-pc-windows-msvc }
          - { platform: win32-arm64, runner: windows-2025, target: aarch64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      # The C library is linked in, so that users need no particular glibc and no Visual C++ runtime.
      RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v6
      - run: rustup target add "$TARGET"
      - if: runner.os != 'Windows'
        run: cargo build --locked --release --workspace --target "$TARGET"
      # The harness itself has no Windows build.
      - if: runner.os == 'Windows'
        run: cargo build --locked --release -p respire-adapter -p fake-rsrs --target "$TARGET"
      - if: runner.os == 'Linux'
        run: .ci/old-glibc "target/$TARGET/release/"{respire-conform,respire-adapter,fake-rsrs}
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: |
            target/${{ matrix.target }}/release/respire-conform
            target/${{ matrix.target }}/release/respire-adapter
            target/${{ matrix.target }}/release/fake-rsrs
            target/${{ matrix.target }}/release/*.exe
  pack:
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - name: Check that the tag is the version in Cargo.toml
        run: test "$GITHUB_REF_NAME" = "v$(bash action/install.sh version)"
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          pattern: "*-{x64,arm64}"
          path: programs
      - run: node npm/pack.js programs release
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: release
  try:
    needs: pack
    strategy:
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025 }
          - { platform: win32-arm64, runner: windows-11-arm }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: release
      - name: Install the tarballs, and start each program
        run: .ci/start-programs release "$PLATFORM"
        env:
          PLATFORM: ${{ matrix.platform }}
      - name: Gate a plugin
        if: runner.os != 'Windows'
        run: node --test npm/tests/first-use.test.js
        env:
          RESPIRE_RELEASE: release
  publish:
    needs: try
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: release
      # The launcher goes last, so that nobody can install it without its programs.
      - name: Publish to npm
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for tarball in ./release/respire-conform-{linux,darwin,win32}-*.tgz "./release/respire-conform-${GITHUB_REF_NAME#v}.tgz"; do
            npm publish --access public --provenance "$tarball"
          done
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes release/*
        env:
          GH_TOKEN: ${{ github.token }}
