#!/usr/bin/env bash
# The part of action.yml that gets the program.
#   download  takes it from the release of these sources; prints `found=true`, or `found=false` and a cache key
#   build     builds it, unless the cache has restored it
#   version   prints the version of these sources
#   digest    prints the digest of these sources, which a release keeps in its file SOURCES
set -euo pipefail
sources=$(cd "$(dirname "$0")/.." && pwd)

fail() {
    echo "error: $1" >&2
    exit 2
}

# macOS has only `shasum`, and a small Linux image has only `sha256sum`.
sha256=(shasum -a 256)
if command -v sha256sum > /dev/null; then
    sha256=(sha256sum)
fi

version() {
    sed -n 's/^version = "\(.*\)"$/\1/p' "$sources/Cargo.toml"
}

digest() (
    cd "$sources"
    find Cargo.toml Cargo.lock adapter fake-rsrs harness scenarios -type f -print0 | LC_ALL=C sort -z |
        xargs -0 "${sha256[@]}" | "${sha256[@]}" | cut -d ' ' -f 1
)

# Prints the name of this platform, as npm/launcher/platforms.js spells it.
platform() {
    local os cpu
    case $(uname -s) in
    MINGW* | MSYS* | CYGWIN*) fail "respire-conform does not run on Windows; use a Linux or macOS runner" ;;
    esac
    os=$(uname -s | tr '[:upper:]' '[:lower:]')
    cpu=$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
    echo "$os-$cpu"
}

# Prints the system's C library. A program that was built for one does not start with an older one.
system() {
    { getconf GNU_LIBC_VERSION || sw_vers -productVersion || echo other; } 2> /dev/null | tr ' ' -
}

# Downloads one file of the release to the current folder. Returns 1 if the release does not have it.
fetch() {
    local url status
    url=$GATE_RELEASES/v$(version)/$1
    status=$(curl --silent --show-error --location --retry 3 --connect-timeout 30 --max-time 300 \
        --output "$1" --write-out '%{http_code}' "$url") || fail "cannot download $url"
    [ "$status" != 404 ] || return 1
    [ "$status" = 200 ] || fail "cannot download $url: the server answered $status"
}

# Returns whether a release was made from these sources and has this tarball. A branch that is ahead of its last release
# has the same version, but its action may need a newer program.
is_released() {
    [ -n "${GATE_RELEASES:-}" ] && fetch SOURCES && [ "$(cat SOURCES)" = "$(digest)" ] && fetch "$1"
}

download() {
    local platform tarball expected actual
    platform=$(platform)
    tarball=respire-conform-$platform-$(version).tgz
    # An earlier step of this job may have left the program of another version.
    rm -rf "${place:?}/bin" "$place/download"
    mkdir -p "$place/download"
    cd "$place/download"
    if ! is_released "$tarball"; then
        echo "No release has the program of these sources for $platform, so it is built." >&2
        echo "found=false"
        echo "key=respire-conform-$platform-$(system)-$(digest)"
        return
    fi

    fetch SHA256SUMS || fail "the release has no SHA256SUMS, so $tarball cannot be checked"
    expected=$(awk -v name="$tarball" '$2 == name { print $1 }' SHA256SUMS)
    actual=$("${sha256[@]}" "$tarball" | cut -d ' ' -f 1)
    [ "$actual" = "$expected" ] || fail "$tarball has the checksum $actual, but the release lists ${expected:-none}"
    tar -xzf "$tarball"
    mv package/bin "$place/bin"
    echo "found=true"
}

build() {
    [ ! -x "$place/bin/respire-conform" ] || return 0
    command -v cargo > /dev/null || fail "building needs Rust; install it first, or use the action at a release's tag"
    cargo install --locked --path "$sources/harness" --root "$place"
}

case ${1:-} in
version | digest) "$1" ;;
download | build)
    place=${RUNNER_TEMP:?}/respire-conform
    "$1"
    ;;
*) fail "usage: install.sh download|build|version|digest" ;;
esac
