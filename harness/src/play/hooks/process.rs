//! The process of one hook. It is awaited and ended in the way that the emulated host would.

use std::io;
use std::thread;
use std::time::{Duration, Instant};

use crate::host::{Behaviour, Finish, Launch, OnTimeout};
use crate::model::{Ending, Output};
use crate::os::child::{Child, ChildOptions, Signal, StartError, Stream, Wiring};
use crate::play::limits::{FLOOD_BYTES, MAX_WAIT_MS};

const MAX_WAIT: Duration = Duration::from_millis(MAX_WAIT_MS);
/// How long output is still read after the exit. Even a host that does not wait for the pipes gets what was written.
const DRAIN_TIME: Duration = Duration::from_millis(250);
/// The pause between SIGTERM and SIGKILL.
const TERM_TO_KILL: Duration = Duration::from_millis(100);

/// Runs a hook with `payload` on its stdin. `limit_ms` returns the hook's time limit, given its stdout so far.
///
/// An error is a failure of the harness. A hook that cannot start is the plugin's failure, and is a normal result.
pub fn run(
    launch: &Launch,
    payload: &str,
    limit_ms: &dyn Fn(&str) -> u64,
    behaviour: &Behaviour,
) -> io::Result<Output> {
    let wiring = if behaviour.socket_stdio { Wiring::Sockets } else { Wiring::Pipes };
    let mut hook = match Child::start(&mut launch.command(), ChildOptions::chunks(wiring, FLOOD_BYTES)) {
        Ok(hook) => hook,
        Err(StartError::Machine(cause)) => return Err(cause),
        Err(StartError::Program(cause)) => {
            let ending = Ending::NotStarted(format!("{}: {cause}", launch.argv[0]));
            return Ok(Output { ending, stdout: String::new(), stderr: String::new() });
        }
    };
    hook.send(payload);
    hook.close_input();
    let ending = supervise(&mut hook, limit_ms, behaviour);
    Ok(Output { ending, stdout: text_of(&hook, Stream::Stdout), stderr: text_of(&hook, Stream::Stderr) })
}

/// Waits until the host would take the hook for finished, or until the time is up, and returns how the hook ended.
fn supervise(hook: &mut Child, limit_ms: &dyn Fn(&str) -> u64, behaviour: &Behaviour) -> Ending {
    let began = Instant::now();
    let needs_closed_pipes = behaviour.finish == Finish::ExitAndClosedPipes;
    let is_finished = |hook: &Child| {
        hook.has_flooded() || (hook.status().is_some() && (hook.is_output_closed() || !needs_closed_pipes))
    };
    hook.wait_until(began + Duration::from_millis(limit_ms("")).min(MAX_WAIT), is_finished);
    // What the hook has printed by now can give it more time.
    let limit = Duration::from_millis(limit_ms(&text_of(hook, Stream::Stdout)));
    let finished = hook.wait_until(began + limit.min(MAX_WAIT), is_finished);

    if hook.has_flooded() {
        hook.signal_group(Signal::KILL);
        return Ending::Flooded;
    }
    if finished && let Some(status) = hook.status() {
        let pipes_held = !hook.drain(DRAIN_TIME);
        if behaviour.kills_group_after_exit || (pipes_held && behaviour.finish == Finish::ExitThenEndHolders) {
            hook.signal_group(Signal::KILL);
        }
        return status.into();
    }
    if limit > MAX_WAIT {
        hook.signal_group(Signal::KILL);
        return Ending::Abandoned;
    }
    end_after_timeout(hook, behaviour.on_timeout);
    if hook.status().is_some() { Ending::PipesHeld } else { Ending::TimedOut }
}

fn end_after_timeout(hook: &Child, how: OnTimeout) {
    match how {
        OnTimeout::TermShellOnly => hook.signal(Signal::TERM),
        OnTimeout::KillShellOnly => hook.signal(Signal::KILL),
        OnTimeout::KillGroup => hook.signal_group(Signal::KILL),
        OnTimeout::TermThenKillGroup => {
            hook.signal_group(Signal::TERM);
            thread::sleep(TERM_TO_KILL);
            hook.signal_group(Signal::KILL);
        }
    }
}

fn text_of(hook: &Child, stream: Stream) -> String {
    String::from_utf8_lossy(&hook.collected(stream)).into_owned()
}
