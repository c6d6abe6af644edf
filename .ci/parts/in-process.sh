# Whole suites on the hosts that import their plugins, and the packaged adapter inside the real Hermes and OpenClaw.
programs=$(.ci/install-hosts hermes openclaw pi bun python39)
export PATH=$programs:$PATH
cargo test --locked --test integration --test tables --test documents --no-run

export CARGO_NET_OFFLINE=true
.ci/offline .ci/ignored-tests integration drivers:: --skip real_astrbot --test-threads 1
.ci/offline .ci/ignored-tests tables needs-hosts --test-threads 1
.ci/offline .ci/ignored-tests documents
