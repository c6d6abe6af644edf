# The workspace still compiles for macOS. Nothing is run there.
# A standard library fits only its own compiler, so both come from conda-forge.
target=aarch64-apple-darwin version=1.96.0
rust=$RESPIRE_CONFORM_CACHE/macos-rust
[ -d "$rust/lib/rustlib/$target" ] || micromamba create --quiet --yes --no-deps --prefix "$rust" --channel conda-forge \
    "rust=$version" "rust-std-$(rustc --print host-tuple)=$version" "rust-std-$target=$version"
RUSTC=$rust/bin/rustc RUSTFLAGS="-D warnings" cargo check --locked --workspace --target "$target" --target-dir target/macos
