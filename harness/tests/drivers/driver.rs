//! Runs a driver on a probe plugin, without the rest of the harness.

use std::io::{BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

pub const SESSION: &str = "s1";

/// `files` is the plugin, and each turn a prompt with the shell command that the model runs, if any.
pub fn play(driver: &str, files: &[(&str, &str)], setup: Value, turns: &[(&str, Option<&str>)]) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    for (name, text) in files {
        std::fs::write(root.join(name), text).unwrap();
    }
    let mut orders = vec![
        json!({"do": "load", "root": root, "name": "probe", "home": root, "project": root, "setup": setup}),
        json!({"do": "open", "session": SESSION, "resumed": false}),
    ];
    orders.extend(
        turns.iter().map(|(prompt, tool)| json!({"do": "turn", "session": SESSION, "prompt": prompt, "tool": tool})),
    );
    orders.push(json!({"do": "close"}));
    run_orders(driver, root, &orders).concat()
}

/// Starts a driver with `home` as the host's folder, and returns its reports for each order.
pub fn run_orders(driver: &str, home: &Path, orders: &[Value]) -> Vec<Vec<Value>> {
    let (mut channel, its_channel) = UnixStream::pair().unwrap();
    let mut child = Command::new("sh")
        .args(["-c", "exec \"$@\" 3<&0", "sh", if driver.ends_with(".py") { "python3" } else { "node" }])
        .arg(format!("{}/drivers/{driver}", env!("CARGO_MANIFEST_DIR")))
        .env("HERMES_HOME", home)
        .env("PYTHONDONTWRITEBYTECODE", "1")
        .stdin(OwnedFd::from(its_channel))
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(channel.try_clone().unwrap()).lines();
    let mut all_reports = Vec::new();
    for order in orders {
        let mut reports = Vec::<Value>::new();
        writeln!(channel, "{order}").unwrap();
        loop {
            let report: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
            assert_ne!(report["is"], "broken", "{report}");
            reports.push(report);
            if reports[reports.len() - 1]["is"] == "done" {
                break;
            }
        }
        all_reports.push(reports);
    }
    channel.shutdown(Shutdown::Write).unwrap();
    assert!(child.wait().unwrap().success());
    all_reports
}

/// One field of each report of a kind.
pub fn fields<'a>(reports: &'a [Value], kind: &str, field: &str) -> Vec<&'a str> {
    reports.iter().filter(|report| report["is"] == kind).map(|report| report[field].as_str().unwrap()).collect()
}
