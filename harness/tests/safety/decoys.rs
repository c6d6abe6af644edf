//! A machine with a real engine and a real Runtime, both decoys that must never be touched.
//!
//! The machine is a set of namespaces, so these tests are ignored by default and run from `.ci/run`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::sound::Package;
use crate::support::{Plugin, RECALLS, report, results, verdicts};

/// Arguments: who to be, whether namespaces are allowed, the port that the decoy listens on, and the command.
const MACHINE: &str = r#"
set -e
who=$1 namespaces=$2 port=$3; shift 3
mount -t tmpfs tmpfs /usr/local/bin
printf '#!/bin/sh\necho "$@" >> %s/touched\n' "$PWD" > /usr/local/bin/rsrs
printf '#!/bin/sh\necho neighbour\n' > /usr/local/bin/neighbour
chmod +x /usr/local/bin/*
python3 -S listener.py "$port" &
trap "kill $!" EXIT
until [ -e listening ]; do sleep 0.05; done
if [ "$namespaces" = no ]; then
    echo 0 > /proc/sys/user/max_mnt_namespaces
    echo 0 > /proc/sys/user/max_net_namespaces
fi
if [ "$who" = root ]; then "$@"; else unshare --map-user=1000 --map-group=1000 "$@"; fi
"#;
const LISTENER: &str = r#"
import fcntl, socket, struct, sys
server = socket.socket()
fcntl.ioctl(server, 0x8914, struct.pack("16sH22x", b"lo", 1))
server.bind(("127.0.0.1", int(sys.argv[1])))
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
    run_on_machine(
        [who, namespaces, "15169"],
        &plugin.folder,
        &["--only", "recall/keywords", "--only", "degrade/missing"],
    )
}

fn run_on_machine(machine: [&str; 3], plugin: &Path, options: &[&str]) -> (i32, Value) {
    let (outcome, touched) = run_and_see(machine, plugin, options);
    assert_eq!(touched, None, "on {machine:?}");
    outcome
}

/// Also returns what reached the decoys.
fn run_and_see(machine: [&str; 3], plugin: &Path, options: &[&str]) -> ((i32, Value), Option<String>) {
    let scratch = tempfile::tempdir().unwrap();
    fs::write(scratch.path().join("listener.py"), LISTENER).unwrap();
    let mut command = assert_cmd::Command::new("unshare");
    command.args(["--map-root-user", "--mount", "--net", "sh", "-c", MACHINE, "machine"]).args(machine);
    command.arg(env!("CARGO_BIN_EXE_respire-conform")).args(options).arg(plugin).current_dir(scratch.path());
    (report(command), fs::read_to_string(scratch.path().join("touched")).ok())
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

#[test]
#[ignore = "needs unprivileged namespaces"]
fn without_namespaces_a_plugin_that_calls_over_http_is_played_only_while_the_real_port_is_free() {
    let cases = [
        (Package::for_host("magpie"), "magpie", "15169", "1933"),
        (Package::for_openviking("zcode"), "zcode", "1933", "15169"),
    ];
    for (package, host, own_port, other_port) in cases {
        let recall = |namespaces, port| {
            let options = ["--host", host, "--only", "recall/keywords"];
            let (code, report) = run_on_machine(["root", namespaces, port], package.path(), &options);
            (code, verdicts(&report, "recall.reaches-model").concat())
        };
        assert_eq!(recall("yes", own_port), (0, "pass".to_owned()), "{host}");
        assert_eq!(recall("no", other_port), (0, "pass".to_owned()), "{host}");
        assert_eq!(recall("no", own_port), (3, "undetermined".to_owned()), "{host}");
    }
}

#[test]
#[ignore = "needs unprivileged namespaces"]
fn without_namespaces_a_plugin_that_prefers_the_real_engine_gets_one_harmless_turn() {
    let plugin = Plugin::with_hook(&format!("PATH=/usr/local/bin:$PATH\n{RECALLS}"));
    let ((code, report), touched) = run_and_see(["root", "no", "15169"], &plugin.folder, &["--only", "store/receipt"]);
    assert_eq!((code, verdicts(&report, "store.receipt")), (3, vec!["undetermined"]), "{report:#}");
    assert_eq!(touched.as_deref(), Some("recall --titles --json -- weather forecast\n"));
}
