#!/usr/bin/env bash
# The part of action.yml that gates the plugins, after install.sh has got the program.
# Inputs arrive as GATE_* variables, so that none is ever read as shell.
set -euo pipefail
place=${RUNNER_TEMP:?}/respire-conform
rm -f "$place/report.html" "$place/annotations"

# Two artifacts of one run cannot share a name, and the jobs of a matrix may have the same inputs.
suffix=$(od -An -N4 -tx1 /dev/urandom | tr -d ' \n')
label=$(printf %s "${GITHUB_JOB:?}${GATE_HOST:+-$GATE_HOST}" | tr -c 'A-Za-z0-9_-' -)
echo "report-name=respire-conform-report-$label-$suffix" >> "${GITHUB_OUTPUT:?}"

options=(--report "html=$place/report.html" --report "github=$place/annotations")
[ -z "${GATE_HOST:-}" ] || options+=("--host=$GATE_HOST")
[ -z "${GATE_CONFIG:-}" ] || options+=("--config=$GATE_CONFIG")
[ -z "${GATE_SCENARIOS:-}" ] || options+=("--scenarios=$GATE_SCENARIOS")
case ${GATE_STRICT:-false} in
true) options+=(--strict) ;;
false) ;;
*) echo "error: the input 'strict' must be true or false" >&2 && exit 2 ;;
esac

# Each line is a path or a glob. A glob that matches nothing stays as it is, so that the program reports it.
options+=(--)
while read -r line; do
    if [ -e "$line" ]; then
        options+=("$line")
    elif [ -n "$line" ]; then
        # With no separators, the shell expands the glob and does not split it at spaces.
        IFS=
        for path in $line; do
            options+=("$path")
        done
        unset IFS
    fi
done <<< "${GATE_PLUGIN:-.}"

status=0
"$place/bin/respire-conform" "${options[@]}" || status=$?
[ ! -f "$place/annotations" ] || cat "$place/annotations"
exit "$status"
