# The README's test command, then the tests that need namespaces, and a short seeded exploration.
cargo test
cargo test --test safety -- --ignored
cargo test --test explore -- --ignored a_short_seeded_run
