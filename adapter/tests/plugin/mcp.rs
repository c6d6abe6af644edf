//! The MCP bridge.

use std::fs;
use std::io::{BufRead, BufReader};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::installed::{Installed, feed};

const SERVE: &str = "exec sh ./respire.sh mcp";
const MESSAGE: &str = "{\"jsonrpc\":\"2.0\",\"id\":1}\n";

#[test]
fn only_json_rpc_reaches_stdout_and_the_engines_children_end() {
    for by_signal in [false, true] {
        let plugin = Installed::new("kimi");
        let alive = plugin.watch_alive();
        plugin.engine(&format!(
            "echo banner; {{ echo '{}'; sleep 20; echo survived >&3; }} 3>alive & wait",
            MESSAGE.trim()
        ));
        let mut bridge = plugin.shell(SERVE).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(bridge.stdout.take().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, MESSAGE);

        // `wait` closes stdin, unless it has been taken.
        let mut _open_stdin = None;
        if by_signal {
            _open_stdin = bridge.stdin.take();
            kill_process(Pid::from_child(&bridge), Signal::TERM).unwrap();
        }
        assert!(bridge.wait().unwrap().success());
        assert_eq!(alive.join().unwrap(), "");
    }
}

#[test]
fn a_missing_engine_is_a_clear_failure() {
    let output = feed(&mut Installed::new("general").shell(SERVE), MESSAGE);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert!(String::from_utf8_lossy(&output.stderr).contains("npm i -g"));
}

#[test]
fn rules_are_injected_only_where_absent_or_stale() {
    for (config, variable, injected) in [
        (json!({}), "CLAUDECODE", true),
        (json!({}), "ZCODE_HOME", true),
        (json!({}), "CODEX_HOME", false),
        (json!({}), "PI_HOME", false),
        (json!({"inject_target": "qwen"}), "OTHER", true),
        (json!({"inject_target": "qwen"}), "MINIMAX_PLUGIN_ROOT", false),
        (json!({"auto_inject": false}), "CLAUDECODE", false),
    ] {
        let plugin = Installed::new("general");
        plugin.configure(config.clone());
        plugin.engine("case $1 in mcp) cat ;; *) say inject-targets ;; esac");
        let output = feed(plugin.shell(SERVE).env(variable, "1"), MESSAGE);
        assert_eq!(output.stdout, MESSAGE.as_bytes());
        assert_eq!(plugin.calls().contains("inject|--id|"), injected, "{config} {variable}");
    }
}

#[test]
fn the_engine_is_never_asked_to_replace_the_users_instructions() {
    const NOT_UTF_8: &[u8] = b"\xce\xd2\xb5\xc4 rules";
    // The engine reports each of these files as `absent`.
    for (target, content, injected) in [
        ("dsh", None, true),
        ("dsh", Some(NOT_UTF_8), false),
        ("dsh", Some(b"my rules"), false),
        ("qwen", Some(NOT_UTF_8), false),
    ] {
        let plugin = Installed::new("general");
        plugin.configure(json!({"inject_target": target}));
        plugin.engine("case $1 in mcp) cat ;; *) say inject-targets ;; esac");
        if let Some(content) = content {
            let folder = plugin.home.join(format!(".{target}"));
            fs::create_dir(&folder).unwrap();
            fs::write(folder.join("AGENTS.md"), content).unwrap();
        }
        assert_eq!(feed(&mut plugin.shell(SERVE), MESSAGE).stdout, MESSAGE.as_bytes());
        assert_eq!(plugin.calls().contains("inject|--id|"), injected, "{target} {content:?}");
    }
}
