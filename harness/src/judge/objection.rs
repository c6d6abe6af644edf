//! Objections: a hook exits with 2 on purpose, to continue a turn or to deny a tool. A crash can have that exit code too.

use super::wording::{quotes, words};
use crate::model::{Delivery, Ending, Event, HookRun, StepRecord};

/// What shells and interpreters print when they exit 2 by themselves.
const CRASH_MESSAGES: [&str; 8] = [
    "Traceback (most recent call last)",
    "can't open file",
    ": cannot open ",
    ": No such file",
    ": Syntax error",
    ": syntax error",
    ": Illegal ",
    ": error: ",
];
/// A hook's output is kept only up to a limit, so only this many words of a reminder are looked for in it.
const COMPARED_WORDS: usize = 8;

/// Whether `hook` exited 2 with a reason, and its host continued the turn or denied the tool for that.
///
/// On a described host, the script says which exit codes are replies.
pub fn is_objection_by_exit_code(hook: &HookRun, record: &StepRecord) -> bool {
    if let Some(is_accepted) = hook.is_exit_code_accepted {
        return is_accepted && matches!(hook.output.ending, Ending::Exit(_)) && !is_crash(&hook.output.stderr);
    }
    let was_obeyed = match hook.event {
        Event::Stop => record.observed.continuations > 0,
        Event::Tool => matches!(record.observed.tool, Some(Delivery::Blocked(_))),
        _ => false,
    };
    let has_reason = !hook.output.stderr.trim().is_empty() || !hook.output.stdout.trim().is_empty();
    hook.output.ending == Ending::Exit(2) && was_obeyed && has_reason && !is_crash(&hook.output.stderr)
}

/// Whether the plugin wrote `reminder`. It did not if the text is an interpreter's error message, or the host's default
/// text for a hook that gave no reason. `command_hooks` is empty on hosts where hook output cannot be seen.
pub fn is_written_by_plugin(reminder: &str, command_hooks: &[HookRun]) -> bool {
    let Some(first_line) = reminder.trim().lines().next() else { return false };
    let start = words(first_line).into_iter().take(COMPARED_WORDS).collect::<Vec<_>>().join(" ");
    let printed_it = |hook: &HookRun| quotes(&hook.output.stdout, &start) || quotes(&hook.output.stderr, &start);
    !is_crash(reminder) && (command_hooks.is_empty() || command_hooks.iter().any(printed_it))
}

/// Whether `text` is the message of a shell or an interpreter that has failed.
pub fn is_crash(text: &str) -> bool {
    CRASH_MESSAGES.iter().any(|sign| text.contains(sign))
}
