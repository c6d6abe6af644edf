//! The processes of a sandbox on a system that cannot adopt orphans, such as macOS.
//!
//! The player of a scenario leads a process session there. The members are its descendants, the processes of that
//! session, and those whose HOME is in the sandbox. A path in a command line never counts, because the author may have
//! opened a log of the sandbox in another program.

use std::path::Path;

use rustix::process::{Pid, getpid, getsid};
use sysinfo::{Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

/// Returns every living process of the sandbox, with its command line.
pub fn members(player: Pid, sandbox: &Path) -> Vec<(Pid, String)> {
    let table = read(ProcessesToUpdate::All);
    let has_home_inside =
        |process: &Process| variable(process, "HOME").is_some_and(|home| Path::new(&home).starts_with(sandbox));
    let mut members = Vec::new();
    for process in table.processes().values().filter(|process| process.status() != ProcessStatus::Zombie) {
        let Some(pid) = id_of(process) else { continue };
        if getsid(Some(pid)) == Ok(player) || descends_from(&table, process, player) || has_home_inside(process) {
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
    use std::process::Command;

    use super::*;

    #[test]
    fn a_process_belongs_to_a_sandbox_by_its_home_and_not_by_its_arguments() {
        let sandbox = tempfile::tempdir().unwrap();
        let log = sandbox.path().join("hook.log");
        std::fs::write(&log, "").unwrap();
        let mut player = Command::new("sleep").arg("60").spawn().unwrap();
        let mut authors = Command::new("tail").arg("-f").arg(&log).spawn().unwrap();
        // macOS hides the environment of its own programs, such as `sleep`.
        let wait = "console.log(); setTimeout(() => {}, 60000)";
        let mut orphan = Command::new("node");
        let mut orphan =
            orphan.args(["-e", wait]).env("HOME", sandbox.path()).stdout(std::process::Stdio::piped()).spawn().unwrap();
        std::io::Read::read_exact(orphan.stdout.as_mut().unwrap(), &mut [0]).unwrap();

        let found: Vec<Pid> =
            members(Pid::from_child(&player), sandbox.path()).into_iter().map(|(pid, _)| pid).collect();
        let expected = [true, false, true];
        let children = [&mut player, &mut authors, &mut orphan];
        let are_members = children.map(|child| {
            let is_member = found.contains(&Pid::from_child(child));
            child.kill().unwrap();
            child.wait().unwrap();
            is_member
        });
        assert_eq!(are_members, expected);
    }
}
