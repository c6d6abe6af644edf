# Whole suites on the hosts that import their plugins, and the packaged adapter inside the real Hermes and OpenClaw.
programs=$(.ci/install-hosts hermes openclaw pi)
PATH=$programs:$PATH cargo test --locked --test drivers -- --ignored suites
PATH=$programs:$PATH cargo test --locked --test tester -- --ignored variant

# A real host gets a network with only loopback.
raise_loopback='import fcntl, socket, struct; fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))'
# shellcheck disable=SC2016 # the inner shell expands them
PATH=$programs:$PATH unshare --map-root-user --net sh -c 'python3 -c "$0" && exec "$@"' "$raise_loopback" \
    cargo test --offline --locked --test drivers -- --ignored real_
