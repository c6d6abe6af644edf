//! `verify-host` finds no case in which the emulation differs from the real host.

use std::process::Command;

use crate::run::live_hosts;

#[test]
#[ignore = "needs real hosts"]
fn the_emulation_agrees_in_every_case() {
    for host in live_hosts() {
        let mut command = Command::new(env!("CARGO_BIN_EXE_respire-conform"));
        assert!(command.args(["verify-host", "--host", &host]).status().unwrap().success(), "{host}");
    }
}
