# The emulation agrees with the real Kimi Code and Codex, and the packaged adapter works inside them.
export LIVE_HOSTS=${LIVE_HOSTS:-kimi codex}
read -ra hosts <<< "$LIVE_HOSTS"
programs=$(.ci/install-hosts "${hosts[@]}")
export PATH=$programs:$PATH
cargo build --locked -p respire-conform
cargo test --locked -p respire-conform --test live --no-run

# Each worker makes such a namespace too, but carries on without one where it cannot. Here that is an error.
offline() {
    local raise_loopback='import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))'
    # shellcheck disable=SC2016 # the inner shell expands them
    unshare --map-root-user --net sh -c 'python3 -c "$0" && exec "$@"' "$raise_loopback" "$@"
}

for host in "${hosts[@]}"; do
    offline cargo run --quiet --offline --locked -p respire-conform -- verify-host --host "$host"
done
offline cargo test --offline --locked -p respire-conform --test live -- --ignored adapter
