# The workspace still compiles for macOS. Nothing is run there.
target=aarch64-apple-darwin
version=$(rustc --version | cut -d' ' -f2)
sysroot=$RESPIRE_CONFORM_CACHE/macos-std-$version
[ -d "$sysroot/lib/rustlib/$target" ] || micromamba create --quiet --yes --no-deps --prefix "$sysroot" --channel conda-forge "rust-std-$target=$version"
CARGO_TARGET_AARCH64_APPLE_DARWIN_RUSTFLAGS="--sysroot $sysroot" cargo clippy --locked --workspace --target "$target" -- -D warnings
