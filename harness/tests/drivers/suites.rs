//! The adapter on the hosts that import it, and a machine that lacks a program.

use assert_cmd::Command;
use respire_conform::os::write_script;
use snapbox::assert_data_eq;

use crate::support::{conform, report, stderr};

fn reference(host: &str) -> Command {
    conform(&["--host", host, "--reference", "--strict", "--seed", "1"])
}

#[test]
fn the_adapter_recalls_and_stores() {
    for host in ["hermes", "magpie", "dsh", "openclaw"] {
        let only = ["--only", "recall/later-turn", "--only", "store/receipt", "--only", "store/emoji"];
        // On Magpie the adapter hands a store to the model, so there is no receipt.
        let store_rule = if host == "magpie" { "store.exact" } else { "store.receipt" };
        report(reference(host).args(only)).assert_passes(&["recall.reaches-model", store_rule]);
    }
}

#[test]
fn a_missing_pi_is_one_message_and_no_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let message = stderr(reference("pi").env("PATH", folder.path()), 3);
    assert_data_eq!(message, "error: [..]`npm install --global @earendil-works/pi-coding-agent`[..]\n");
}

#[test]
fn a_missing_or_old_interpreter_is_one_message_and_no_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let message = || stderr(reference("magpie").env("PATH", folder.path()), 3);
    assert_data_eq!(message(), "error: [..]`node` 20.6 or newer, and none is on PATH[..]\n");
    let node = folder.path().join("node");
    write_script(&node, &format!("[ \"$1\" = --version ] && echo v18.20.0 || echo '{}'", node.display())).unwrap();
    assert_data_eq!(message(), "error: [..]the one on PATH is `v18.20.0`[..]\n");
}
