#!/usr/bin/env bash
# The logic of action.yml: `key` prints a cache key, `build` installs the program, `run` gates the plugin.
# Inputs arrive as GATE_* variables, so that none is ever read as shell.
set -euo pipefail
sources=$(cd "$(dirname "$0")/.." && pwd)
place=${RUNNER_TEMP:?}/respire-conform

case ${1:-} in
key)
    cd "$sources"
    digest=$(find Cargo.toml Cargo.lock adapter fake-rsrs harness scenarios -type f -print0 | LC_ALL=C sort -z | xargs -0 shasum -a 256 | shasum -a 256)
    echo "key=${digest%% *}"
    ;;
build)
    [ -x "$place/bin/respire-conform" ] || cargo install --locked --path "$sources/harness" --root "$place"
    ;;
run)
    rm -f "$place/report.html" "$place/annotations"
    options=(--report "html=$place/report.html" --report "github=$place/annotations")
    [ -z "${GATE_HOST:-}" ] || options+=("--host=$GATE_HOST")
    [ -z "${GATE_CONFIG:-}" ] || options+=("--config=$GATE_CONFIG")
    [ -z "${GATE_SCENARIOS:-}" ] || options+=("--scenarios=$GATE_SCENARIOS")
    case ${GATE_STRICT:-false} in
    true) options+=(--strict) ;;
    false) ;;
    *) echo "error: the input 'strict' must be true or false" >&2 && exit 2 ;;
    esac
    status=0
    "$place/bin/respire-conform" "${options[@]}" -- "${GATE_PLUGIN:-.}" || status=$?
    [ ! -f "$place/annotations" ] || cat "$place/annotations"
    exit "$status"
    ;;
*)
    echo "usage: gate.sh key|build|run" >&2
    exit 2
    ;;
esac
