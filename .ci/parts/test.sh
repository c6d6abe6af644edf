# The README's test command, then the tests that make a machine of their own from namespaces.
cargo test
cargo test --test safety -- --ignored
