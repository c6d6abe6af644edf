//! The processes of a sandbox on a system that cannot adopt orphans, such as macOS.
//!
//! The player of a scenario leads a process session there. The members are its descendants, the processes of that
//! session, and those whose HOME is in the sandbox. A path in a command line never counts, because the author may have
//! opened a log of the sandbox in another program.

use std::path::Path;

use rustix::process::{Pid, getpid};
use sysinfo::{Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

/// Returns every living process of the sandbox, with its command line.
pub fn members(player: Pid, sandbox: &Path) -> Vec<(Pid, String)> {
    let table = read(ProcessesToUpdate::All);
    let has_home_inside =
        |process: &Process| variable(process, "HOME").is_some_and(|home| Path::new(&home).starts_with(sandbox));
    let mut members = Vec::new();
    for process in table.processes().values().filter(|process| process.status() != ProcessStatus::Zombie) {
        let Some(pid) = id_of(process) else { continue };
        let is_in_session = process.session_id().is_some_and(|id| id.as_u32().try_into() == Ok(player.as_raw_pid()));
        if is_in_session || descends_from(&table, process, player) || has_home_inside(process) {
            let words: Vec<_> = process.cmd().iter().map(|word| word.to_string_lossy()).collect();
            members.push((pid, words.join(" ")));
        }
    }
    members
}

/// Whether a process that descends from this one was started with the variable `name` set.
pub fn any_descendant_has(name: &str) -> bool {
    let table = read(ProcessesToUpdate::All);
    table
        .processes()
        .values()
        .any(|process| variable(process, name).is_some() && descends_from(&table, process, getpid()))
}

/// Returns a process's state letter as Linux has it, and the id of its parent.
pub fn status_of(pid: Pid) -> Option<(char, i32)> {
    let id = sysinfo::Pid::from_u32(pid.as_raw_pid().try_into().ok()?);
    let table = read(ProcessesToUpdate::Some(&[id]));
    let process = table.process(id)?;
    let state = if matches!(process.status(), ProcessStatus::Sleep | ProcessStatus::Idle) { 'S' } else { 'R' };
    Some((state, process.parent()?.as_u32().try_into().ok()?))
}

fn read(which: ProcessesToUpdate) -> System {
    let mut table = System::new();
    let facts =
        ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always).with_environ(UpdateKind::Always);
    table.refresh_processes_specifics(which, true, facts);
    table
}

fn id_of(process: &Process) -> Option<Pid> {
    Pid::from_raw(process.pid().as_u32().try_into().ok()?)
}

fn variable(process: &Process, name: &str) -> Option<String> {
    process.environ().iter().find_map(|entry| Some(entry.to_str()?.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
}

fn descends_from(table: &System, process: &Process, ancestor: Pid) -> bool {
    let mut parents =
        std::iter::successors(Some(process), |child| table.process(child.parent().filter(|id| *id != child.pid())?));
    parents.any(|parent| id_of(parent) == Some(ancestor))
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::process::{Child, Command, Stdio};

    use super::*;

    /// Starts a program that runs until its stdin closes. It is Node, as macOS hides the environment of its own programs.
    fn start(change: impl FnOnce(&mut Command) -> &mut Command) -> Child {
        let mut node = Command::new("node");
        node.args(["-e", "console.log(); process.stdin.resume()"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = change(&mut node).spawn().unwrap();
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        child
    }

    #[test]
    fn a_process_belongs_to_a_sandbox_by_its_home_and_not_by_its_arguments() {
        let sandbox = tempfile::tempdir().unwrap();
        let player = start(|node| node);
        let authors = start(|node| node.arg(sandbox.path().join("hook.log")));
        let orphan = start(|node| node.env("HOME", sandbox.path()));

        let found = members(Pid::from_child(&player), sandbox.path());
        let are_members = [player, authors, orphan].map(|mut child| {
            child.wait().unwrap();
            found.iter().any(|(pid, _)| *pid == Pid::from_child(&child))
        });
        assert_eq!(are_members, [true, false, true]);
    }
}
