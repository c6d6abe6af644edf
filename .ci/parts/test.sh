# The README's test command, then the tests that need namespaces, the sound OpenViking plugins' suites, and a short seeded exploration.
cargo test
cargo test --test safety -- --ignored
cargo test --test openviking -- --ignored
cargo test --test explore -- --ignored a_short_seeded_run
