# The emulation agrees with the real Kimi Code and Codex: in the built-in cases, in a few generated ones, and in the
# good plugin's verdicts. The packaged adapter works inside both.
export LIVE_HOSTS=${LIVE_HOSTS:-kimi codex}
read -ra hosts <<< "$LIVE_HOSTS"
programs=$(.ci/install-hosts "${hosts[@]}")
export PATH=$programs:$PATH
cargo test --locked --test integration --no-run

export CARGO_NET_OFFLINE=true
.ci/offline .ci/ignored-tests integration live::probe:: --test-threads 1
.ci/offline .ci/ignored-tests integration live::agreement::the_main_scenarios --test-threads 1
.ci/offline .ci/ignored-tests integration live::adapter:: --test-threads 1
