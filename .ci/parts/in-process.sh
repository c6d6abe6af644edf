# Whole suites on the hosts that import their plugins, and the packaged adapter inside the real Hermes and OpenClaw.
programs=$(.ci/install-hosts hermes openclaw pi bun)
export PATH=$programs:$PATH
cargo test --locked --test drivers --test tester --no-run
.ci/offline cargo test --offline --locked --test drivers --test tester -- --ignored --test-threads 1 --skip command_hook_hosts
