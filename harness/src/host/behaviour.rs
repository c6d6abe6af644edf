//! How a host runs hook processes and turns.

#[derive(Debug, Clone, Copy)]
pub struct Behaviour {
    /// Node and Bun give a child sockets, on which `/dev/stdin` cannot be opened.
    pub socket_stdio: bool,
    pub newline_after_payload: bool,
    /// A hook is skipped for a larger payload.
    pub payload_limit: usize,
    pub finish: Finish,
    pub on_timeout: OnTimeout,
    pub kills_group_after_exit: bool,
    pub one_hook_at_a_time: bool,
    pub start: StartTime,
    /// How often one turn can be continued; `None` for no limit.
    pub continuations: Option<u32>,
    /// Stop fires once more after the last continuation.
    pub stop_after_last: bool,
    /// Context from a hook that was not awaited reaches a later request.
    pub delivers_late: bool,
    /// That is known to hold for plain text too.
    pub delivers_plain_late: bool,
    /// Of the hooks that an event selects, those with the same command run once.
    pub merges_equal_commands: bool,
    /// When several hooks object, the model gets every reason and not only the first.
    pub gives_every_reason: bool,
    /// The reason for blocking a prompt goes to the model with the next one.
    pub tells_of_blocked_prompt: bool,
    /// Stop fires although a tool hook ended the turn.
    pub stop_after_ended_turn: bool,
    /// Stop fires after a failed model request too, which is how an endless turn is ended.
    pub stop_after_failed_request: bool,
    /// History files are deleted when the event's hooks have ended.
    pub fleeting_history: bool,
}

/// When a hook counts as finished.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finish {
    ExitAndClosedPipes,
    Exit,
    /// At exit; if its pipes stay open, its group is ended soon after.
    ExitThenEndHolders,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnTimeout {
    /// SIGTERM to the group, and SIGKILL 100 ms later.
    TermThenKillGroup,
    KillGroup,
    TermShellOnly,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StartTime {
    WhenOpened,
    BeforeFirstPrompt,
    /// It races with the first prompt hook and usually loses.
    AfterFirstPrompt,
}

impl Default for Behaviour {
    fn default() -> Self {
        Self {
            socket_stdio: true,
            newline_after_payload: false,
            payload_limit: usize::MAX,
            finish: Finish::ExitAndClosedPipes,
            on_timeout: OnTimeout::KillGroup,
            kills_group_after_exit: false,
            one_hook_at_a_time: false,
            start: StartTime::WhenOpened,
            continuations: None,
            stop_after_last: true,
            delivers_late: false,
            delivers_plain_late: false,
            merges_equal_commands: false,
            gives_every_reason: false,
            tells_of_blocked_prompt: false,
            stop_after_ended_turn: false,
            stop_after_failed_request: false,
            fleeting_history: false,
        }
    }
}
