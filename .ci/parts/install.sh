# An install from a git URL runs its main job from any folder, and the action's script gates a plugin with it.
repository=$PWD
RUNNER_TEMP=$(mktemp -d)
trap 'rm -rf "$RUNNER_TEMP"' EXIT
export RUNNER_TEMP GITHUB_STEP_SUMMARY=$RUNNER_TEMP/summary.md
place=$RUNNER_TEMP/respire-conform
cargo install --locked --git "file://$repository" --rev "$(git rev-parse HEAD)" --root "$place" respire-conform respire-adapter

cd "$RUNNER_TEMP" || exit
"$place/bin/respire-conform" --host kimi --reference --strict

gate() { bash "$repository/action/gate.sh" "$@"; }
gate key | grep -Eq '^key=[0-9a-f]{64}$'
gate build
"$place/bin/respire-adapter" package --host kimi "a plugin"
tar -czf release.tgz "a plugin"
GATE_PLUGIN=release.tgz GATE_STRICT=true gate run

status=0
GATE_PLUGIN=$repository/examples/deaf-plugin gate run > log || status=$?
[ "$status" = 1 ]
grep -q '^::error title=fail recall.reaches-model' log
grep -q 'not conformant' "$GITHUB_STEP_SUMMARY" "$place/report.html"
echo "the gate is green on the adapter and red on the deaf example"
