# The README's test command, then what is too slow for it or needs namespaces.
cargo test
# These are whole suites. The part `in-process` runs the tests that this line skips.
.ci/ignored-tests tables --skip needs-hosts
.ci/ignored-tests integration safety::
.ci/ignored-tests integration cli::init::
.ci/ignored-tests integration cli::messages::
.ci/ignored-tests integration explore::a_short_seeded_run
