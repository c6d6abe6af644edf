//! `verify-host` finds no case in which the emulation differs from the real host.

use super::live_hosts;
use crate::support::conform;

#[test]
#[ignore = "needs real hosts"]
fn the_emulation_agrees_in_every_case() {
    for host in live_hosts() {
        let finished = conform(&["verify-host", "--host", &host]).assert().success();
        println!("{}", String::from_utf8_lossy(&finished.get_output().stdout));
    }
}

#[test]
#[ignore = "needs real hosts"]
fn the_emulation_agrees_in_a_few_generated_cases() {
    for host in live_hosts() {
        let arguments = ["verify-host", "--host", &host, "--explore", "--seed", "1", "--cases", "16"];
        let finished = conform(&arguments).assert().success().stdout(predicates::str::contains("16 cases"));
        println!("{}", String::from_utf8_lossy(&finished.get_output().stdout));
    }
}
