# The README's test command, then what is too slow for it or needs namespaces.
cargo test
cargo test --test cli --test tester -- --ignored command_hook_hosts
cargo test --test safety -- --ignored
cargo test --test explore -- --ignored a_short_seeded_run
# The sound plugins for OpenViking, on their whole suites.
cargo test --test openviking -- --ignored
