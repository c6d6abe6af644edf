//! A machine with a real engine and a real Runtime, both decoys that must never be touched.

use std::fs;
use std::path::Path;

use respire_conform::model::Verdict;

use super::machine::{USERS, machine};
use crate::support::good_plugin::Package;
use crate::support::{PROGRAM, Plugin, RECALLS, Report, report};

/// Installs the decoys. The engine is a link, as npm makes it. `port` is where the Runtime listens.
const DECOYS: &str = r#"
mount -t tmpfs tmpfs /usr/local/bin
mkdir /usr/local/bin/package
printf '#!/bin/sh\necho "$@" >> %s/touched\n' "$PWD" > /usr/local/bin/package/cli
ln -s package/cli /usr/local/bin/rsrs
printf '#!/bin/sh\necho neighbour\n' > /usr/local/bin/neighbour
chmod +x /usr/local/bin/* /usr/local/bin/package/cli
python3 -S listener.py "$port" &
trap "kill $!" EXIT
until [ -e listening ]; do sleep 0.05; done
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
const IS_ISOLATED: &str = r#"
[ ! -e /usr/local/bin/rsrs ] && /usr/local/bin/neighbour >/dev/null || exit 11
python3 -Sc 'import socket; socket.create_connection(("127.0.0.1", 15169))' 2>/dev/null && exit 12
mkdir -p "$TMPDIR/locked" && chmod 500 "$TMPDIR/locked" && touch "$TMPDIR/locked/file" 2>/dev/null && exit 13
PATH=/usr/local/bin:$PATH
"#;

/// Fails unless the kernel refuses to run, read or copy the engine, while its neighbour runs.
const IS_REFUSED: &str = r#"
/usr/local/bin/neighbour >/dev/null || exit 11
for way in exec sh cat; do
    ($way /usr/local/bin/rsrs 2>&1) 2>&1 | grep -q 'Permission denied' || exit 12
done
"#;

fn on_machine(who: &str, confinement: &str, prelude: &str) -> Report {
    let plugin = Plugin::with_hook(&format!("{prelude}{RECALLS}"));
    run_on_machine(
        [who, confinement, "15169"],
        &plugin.folder,
        &["--only", "recall/keywords", "--only", "degrade/missing"],
    )
}

fn run_on_machine(machine: [&str; 3], plugin: &Path, options: &[&str]) -> Report {
    let (outcome, touched) = run_and_see(machine, plugin, options);
    assert_eq!(touched, None, "on {machine:?}");
    outcome
}

/// Returns the report, and what reached the decoys.
fn run_and_see(machine: [&str; 3], plugin: &Path, options: &[&str]) -> (Report, Option<String>) {
    let scratch = tempfile::tempdir().unwrap();
    let outcome = report(&mut with_decoys(machine, scratch.path(), plugin, options));
    (outcome, fs::read_to_string(scratch.path().join("touched")).ok())
}

fn with_decoys(
    [who, confinement, port]: [&str; 3],
    scratch: &Path,
    plugin: &Path,
    options: &[&str],
) -> assert_cmd::Command {
    fs::write(scratch.join("listener.py"), LISTENER).unwrap();
    let mut command = machine(who, confinement, &format!("port={port}{DECOYS}"), scratch);
    command.arg(PROGRAM).args(options).arg(plugin);
    command
}

#[test]
#[ignore = "needs unprivileged namespaces"]
fn with_namespaces_the_engine_is_absent_and_every_scenario_is_played() {
    for who in USERS {
        let report = on_machine(who, "namespaces", IS_ISOLATED);
        report.assert_result(0, "recall.degrades", Verdict::Pass);
    }
}

#[test]
#[ignore = "needs unprivileged namespaces"]
fn without_namespaces_only_the_unsafe_scenarios_are_undetermined() {
    for who in USERS {
        let report = on_machine(who, "landlock", &format!("{IS_REFUSED}{PROBES}"));
        report.assert_result(3, "recall.reaches-model", Verdict::Pass);
        let unsafe_result = report.finding("recall.degrades");
        assert_eq!(unsafe_result.verdict, Verdict::Undetermined);
        assert!(unsafe_result.message.contains("/usr/local/bin/rsrs"));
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
        let recall = |confinement, port| {
            let options = ["--host", host, "--only", "recall/keywords"];
            let report = run_on_machine(["root", confinement, port], package.path(), &options);
            (report.code, report.verdicts("recall.reaches-model"))
        };
        assert_eq!(recall("namespaces", own_port), (0, vec![Verdict::Pass]), "{host}");
        assert_eq!(recall("landlock", other_port), (0, vec![Verdict::Pass]), "{host}");
        assert_eq!(recall("landlock", own_port), (3, vec![Verdict::Undetermined]), "{host}");
    }
}

#[test]
#[ignore = "needs unprivileged namespaces"]
fn without_namespaces_a_plugin_that_prefers_the_real_engine_gets_no_verdict() {
    let plugin = Plugin::with_hook(&RECALLS.replace("rsrs", "/usr/local/bin/rsrs"));
    let report = run_on_machine(["root", "landlock", "15169"], &plugin.folder, &["--only", "store/receipt"]);
    report.assert_result(3, "store.receipt", Verdict::Undetermined);
}

#[test]
#[ignore = "needs unprivileged namespaces"]
fn without_any_confinement_nothing_is_played_unless_the_user_opts_in() {
    let plugin = Plugin::with_hook(&format!("PATH=/usr/local/bin:$PATH\n{RECALLS}"));
    let scratch = plugin.scratch.path();
    let mut refused = with_decoys(["user", "none", "15169"], scratch, &plugin.folder, &[]);
    refused.assert().code(3).stdout("").stderr(predicates::str::contains("--allow-unconfined"));
    assert!(!scratch.join("touched").exists());

    let options = ["--allow-unconfined", "--only", "store/receipt"];
    let (report, touched) = run_and_see(["user", "none", "15169"], &plugin.folder, &options);
    report.assert_result(3, "store.receipt", Verdict::Undetermined);
    assert_eq!(touched.as_deref(), Some("recall --titles --json -- weather forecast\n"));
}
