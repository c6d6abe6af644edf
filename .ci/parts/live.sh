# The emulation agrees with the real Kimi Code and Codex, and the packaged adapter works inside them.
export LIVE_HOSTS=${LIVE_HOSTS:-kimi codex}
read -ra hosts <<< "$LIVE_HOSTS"
programs=$(.ci/install-hosts "${hosts[@]}")
export PATH=$programs:$PATH
cargo test --locked -p respire-conform --test live --no-run

.ci/offline cargo test --offline --locked -p respire-conform --test live -- --ignored --test-threads 1 probe:: adapter::
