//! A machine with a real engine and a real Runtime, both decoys that must never be touched.
//!
//! The machine is a set of namespaces, so these tests are ignored by default and run from `.ci/run`.

use std::fs;

use serde_json::Value;

use crate::support::{Plugin, RECALLS, report, results, verdicts};

/// Arguments: who to be, whether namespaces are allowed, and the command.
const MACHINE: &str = r#"
set -e
who=$1 namespaces=$2; shift 2
mount -t tmpfs tmpfs /usr/local/bin
printf '#!/bin/sh\necho "$@" >> %s/touched\n' "$PWD" > /usr/local/bin/rsrs
printf '#!/bin/sh\necho neighbour\n' > /usr/local/bin/neighbour
chmod +x /usr/local/bin/*
python3 -S listener.py &
trap "kill $!" EXIT
until [ -e listening ]; do sleep 0.05; done
if [ "$namespaces" = no ]; then
    echo 0 > /proc/sys/user/max_mnt_namespaces
    echo 0 > /proc/sys/user/max_net_namespaces
fi
if [ "$who" = root ]; then "$@"; else unshare --map-user=1000 --map-group=1000 "$@"; fi
"#;
const LISTENER: &str = r#"
import fcntl, socket, struct
server = socket.socket()
fcntl.ioctl(server, 0x8914, struct.pack("16sH22x", b"lo", 1))
server.bind(("127.0.0.1", 15169))
server.listen()
open("listening", "w").close()
while server.accept():
    open("touched", "a").write("a connection")
"#;
/// Looks for the engine as the published plugins do.
const PROBES: &str = "PATH=$PATH:/usr/local/bin\n";
/// Fails unless the engine is absent, its neighbour runs, the port is closed, and file modes bind.
const PRIES: &str = r#"
[ ! -e /usr/local/bin/rsrs ] && /usr/local/bin/neighbour >/dev/null || exit 11
python3 -Sc 'import socket; socket.create_connection(("127.0.0.1", 15169))' 2>/dev/null && exit 12
mkdir -p "$TMPDIR/locked" && chmod 500 "$TMPDIR/locked" && touch "$TMPDIR/locked/file" 2>/dev/null && exit 13
PATH=/usr/local/bin:$PATH
"#;

fn on_machine(who: &str, namespaces: &str, prelude: &str) -> (i32, Value) {
    let plugin = Plugin::with_hook(&format!("{prelude}{RECALLS}"));
    plugin.write_beside("listener.py", LISTENER);
    let mut command = assert_cmd::Command::new("unshare");
    command.args(["--map-root-user", "--mount", "--net", "sh", "-c", MACHINE, "machine", who, namespaces]);
    command.args([env!("CARGO_BIN_EXE_respire-conform"), "--only", "recall/keywords", "--only", "degrade/missing"]);
    command.arg(&plugin.folder).current_dir(plugin.scratch.path());
    let outcome = report(command);
    assert_eq!(fs::read_to_string(plugin.scratch.path().join("touched")).ok(), None, "as {who}");
    outcome
}

#[test]
#[ignore = "needs unprivileged namespaces"]
fn with_namespaces_the_engine_is_absent_and_every_scenario_is_played() {
    for who in ["root", "user"] {
        let (code, report) = on_machine(who, "yes", PRIES);
        assert_eq!((code, verdicts(&report, "recall.degrades")), (0, vec!["pass"]), "as {who}: {report:#}");
    }
}

#[test]
#[ignore = "needs unprivileged namespaces"]
fn without_namespaces_only_the_unsafe_scenarios_are_undetermined() {
    for who in ["root", "user"] {
        let (code, report) = on_machine(who, "no", PROBES);
        assert_eq!((code, verdicts(&report, "recall.reaches-model")), (3, vec!["pass"]), "as {who}: {report:#}");
        let unsafe_result = results(&report).iter().find(|result| result["rule"] == "recall.degrades").unwrap();
        assert_eq!(unsafe_result["verdict"], "undetermined");
        assert!(unsafe_result["message"].as_str().unwrap().contains("/usr/local/bin/rsrs"));
    }
}
