//! The processes of a sandbox. A supervisor process adopts all orphans, so that every process can be listed and ended.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process};

use super::{isolation, lock};

/// How much longer a process is awaited while it is not asleep. On a busy machine, a killed process needs a core to end.
const TIME_TO_END: Duration = Duration::from_secs(3);

/// The processes that work for the harness. The supervisor has no such list, so it ends them too.
static HELPERS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

/// All processes that a scenario has started. The supervisor and its child can both use it.
#[derive(Debug, Clone)]
pub struct ProcessTree {
    supervisor: Pid,
    /// The process that plays the scenario. On systems that cannot adopt orphans, it leads a process session.
    #[cfg_attr(target_os = "linux", allow(dead_code))]
    player: Pid,
    /// The sandbox's path. On systems that cannot adopt orphans, a process is also recognised by its HOME, which
    /// lies in there.
    #[cfg_attr(target_os = "linux", allow(dead_code))]
    sandbox: PathBuf,
}

/// The side of the fork that this process is on after [`split`].
pub enum Role {
    /// The new process, which plays the scenario.
    Child(ProcessTree),
    /// The original process. It gets this role only after the child and all other descendants have ended.
    Supervisor,
}

/// Forks this process, which must have only one thread, into a supervisor and a child.
///
/// The supervisor reaps orphans as init would, and ends all remaining processes however the child ends.
#[allow(unsafe_code)]
pub fn split(sandbox: &Path) -> io::Result<Role> {
    isolation::adopt_orphans()?;
    let supervisor = getpid();
    let tree_of = |player| ProcessTree { supervisor, player, sandbox: sandbox.to_owned() };
    // SAFETY: with a single thread, the child's copy of every lock and of the allocator is consistent.
    let child = match unsafe { libc::fork() } {
        -1 => return Err(io::Error::last_os_error()),
        child => child,
    };
    let Some(player) = Pid::from_raw(child) else {
        if cfg!(not(target_os = "linux")) {
            rustix::process::setsid()?;
        }
        return Ok(Role::Child(tree_of(getpid())));
    };
    let process_tree = tree_of(player);
    for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
        // SAFETY: ignoring a signal installs no handler.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
    while rustix::process::wait(WaitOptions::empty())?.is_none_or(|(ended, _)| ended.as_raw_pid() != child) {}
    while !process_tree.members().is_empty() {
        process_tree.kill_all();
        std::thread::sleep(Duration::from_millis(1));
    }
    while rustix::process::wait(WaitOptions::NOHANG).is_ok_and(|reaped| reaped.is_some()) {}
    Ok(Role::Supervisor)
}

/// Marks `pid` as the harness's own, so that it is neither taken for the plugin's nor killed with the plugin.
pub fn mark_as_helper(pid: Pid) {
    lock(&HELPERS).push(pid);
}

/// Whether this process is the parent of `pid`.
pub fn is_our_child(pid: Pid) -> bool {
    parent_of(pid) == Some(getpid())
}

/// Whether a process that descends from this one was started with `variable` set.
#[cfg(target_os = "linux")]
pub fn any_descendant_has(variable: &str) -> bool {
    let has_variable = |pid: Pid| {
        let environment = std::fs::read(format!("/proc/{}/environ", pid.as_raw_pid())).unwrap_or_default();
        environment.split(|byte| *byte == 0).any(|entry| entry.starts_with(format!("{variable}=").as_bytes()))
    };
    ProcessTree { supervisor: getpid(), player: getpid(), sandbox: PathBuf::new() }
        .members()
        .into_iter()
        .any(|(pid, _)| has_variable(pid))
}

#[cfg(not(target_os = "linux"))]
pub use super::process_table::any_descendant_has;

/// Whether `pid` is this process or one of its descendants.
pub fn descends_from_us(pid: Pid) -> bool {
    std::iter::successors(Some(pid), |pid| parent_of(*pid)).any(|ancestor| ancestor == getpid())
}

fn parent_of(pid: Pid) -> Option<Pid> {
    Pid::from_raw(status_of(pid)?.1)
}

/// Returns a process's state letter and the id of its parent.
#[cfg(target_os = "linux")]
fn status_of(pid: Pid) -> Option<(char, i32)> {
    let stat = std::fs::read(format!("/proc/{}/stat", pid.as_raw_pid())).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit(')').next()?.split_whitespace();
    Some((fields.next()?.chars().next()?, fields.next()?.parse().ok()?))
}

#[cfg(not(target_os = "linux"))]
use super::process_table::status_of;

impl ProcessTree {
    /// Whether the tree has processes, and none of them is running or waiting for a core.
    pub fn is_asleep(&self) -> bool {
        let members = self.members();
        !members.is_empty() && members.iter().all(|(pid, _)| status_of(*pid).is_some_and(|(state, _)| state == 'S'))
    }

    pub fn kill_all(&self) {
        for (pid, _) in self.members() {
            // The process may have ended by itself since it was listed.
            let _ = kill_process(pid, Signal::KILL);
        }
    }

    /// Waits up to `grace` for the `wanted` processes to end. Returns those that remain, with their command lines.
    pub fn remaining_after(&self, grace: Duration, wanted: impl Fn(Pid, &str) -> bool) -> Vec<(Pid, String)> {
        let deadline = Instant::now() + grace;
        loop {
            let mut members = self.members();
            members.retain(|(pid, command)| wanted(*pid, command));
            let is_running = |(pid, _): &(Pid, String)| status_of(*pid).is_none_or(|(state, _)| state != 'S');
            let may_be_ending = !grace.is_zero() && members.iter().any(is_running);
            if members.is_empty()
                || Instant::now() >= deadline + if may_be_ending { TIME_TO_END } else { Duration::ZERO }
            {
                return members;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Returns every living process except the supervisor and the caller, with its command line.
    #[cfg(target_os = "linux")]
    fn members(&self) -> Vec<(Pid, String)> {
        use std::fs;
        let mut members = Vec::new();
        let mut unvisited = vec![self.supervisor];
        while let Some(pid) = unvisited.pop() {
            let folder = PathBuf::from(format!("/proc/{}", pid.as_raw_pid()));
            for thread in fs::read_dir(folder.join("task")).into_iter().flatten().flatten() {
                let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
                unvisited.extend(children.split_whitespace().filter_map(|child| Pid::from_raw(child.parse().ok()?)));
            }
            if self.is_member(pid) && status_of(pid).is_some_and(|(state, _)| state != 'Z') {
                let command = fs::read(folder.join("cmdline")).unwrap_or_default();
                members.push((pid, String::from_utf8_lossy(&command).replace('\0', " ").trim_end().to_owned()));
            }
        }
        members
    }

    #[cfg(not(target_os = "linux"))]
    fn members(&self) -> Vec<(Pid, String)> {
        let mut members = super::process_table::members(self.player, &self.sandbox);
        members.retain(|(pid, _)| self.is_member(*pid));
        members
    }

    fn is_member(&self, pid: Pid) -> bool {
        pid != self.supervisor && pid != getpid() && !lock(&HELPERS).contains(&pid)
    }
}

/// Returns the CPU time of every process that this one has waited for, and of those that they have waited for.
#[allow(unsafe_code)]
pub fn children_cpu_seconds() -> f64 {
    let mut usage = std::mem::MaybeUninit::<libc::rusage>::zeroed();
    // SAFETY: all zeroes are a valid `rusage`, and the call only writes into it.
    let usage = unsafe {
        libc::getrusage(libc::RUSAGE_CHILDREN, usage.as_mut_ptr());
        usage.assume_init()
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum()
}
