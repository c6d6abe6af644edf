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
