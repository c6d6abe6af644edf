//! A hook that the host kills while it waits for the engine.

use std::fs;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::installed::Installed;

/// Starts a prompt hook, and signals it or its group once the engine has written to the FIFO `started`.
fn kill_hook(plugin: &Installed, signal: Signal, whole_group: bool) {
    let started = plugin.home.join("started");
    assert!(Command::new("mkfifo").arg(&started).status().unwrap().success());
    let mut hook = plugin.shell("exec sh ./respire.sh hook prompt").process_group(0).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(br#"{"prompt": "lighthouse"}"#).unwrap();
    fs::read(started).unwrap();
    // The watchdog starts just after the engine, and a busy machine can delay it.
    std::thread::sleep(std::time::Duration::from_millis(200));
    let kill = if whole_group { kill_process_group } else { kill_process };
    kill(Pid::from_child(&hook), signal).unwrap();
    hook.wait().unwrap();
}

#[test]
fn the_engine_behind_a_launcher_ends_with_the_hook() {
    for signal in [Signal::KILL, Signal::TERM] {
        for whole_group in [false, true] {
            let plugin = Installed::new("kimi");
            let alive = plugin.watch_alive();
            plugin.engine("{ echo >started; sleep 20; echo survived >&3; } 3>alive & wait");
            kill_hook(&plugin, signal, whole_group);
            assert_eq!(alive.join().unwrap(), "", "{signal:?} {whole_group}");
            assert_eq!(plugin.calls().lines().count(), 1, "{signal:?} {whole_group}");
        }
    }
}

/// Only Linux has a `setsid` program.
#[cfg(target_os = "linux")]
#[test]
fn a_runtime_in_its_own_session_outlives_the_hook() {
    let plugin = Installed::new("kimi");
    let alive = plugin.watch_alive();
    // The stand-in Runtime reads a pipe from the engine, so it goes on only when the engine has ended.
    plugin.engine("sleep 20 | /usr/bin/setsid sh -c 'echo >started; cat; echo survived >&3' 3>alive");
    kill_hook(&plugin, Signal::KILL, true);
    assert_eq!(alive.join().unwrap(), "survived\n");
}
