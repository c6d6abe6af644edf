//! The ways in which hosts differ when they run hook processes and turns.

/// How one host runs hook processes and turns.
#[derive(Debug, Clone, Copy)]
pub struct Behaviour {
    /// Whether a hook's standard streams are sockets, as under Node and Bun. `/dev/stdin` cannot be opened then.
    pub socket_stdio: bool,
    pub newline_after_payload: bool,
    /// The size of the largest payload in bytes. The host skips the hook if the payload is larger.
    pub payload_limit: usize,
    pub finish: Finish,
    pub on_timeout: OnTimeout,
    /// Whether the host kills the hook's process group even after a normal exit.
    pub kills_group_after_exit: bool,
    pub one_hook_at_a_time: bool,
    pub start: StartTime,
    /// Whether SessionStart is left out when a session is resumed.
    pub resumes_without_start: bool,
    /// How many times Stop hooks can continue one turn. `None` means that there is no limit.
    pub continuations: Option<u32>,
    /// Whether Stop fires once more after the last continuation.
    pub stop_after_last: bool,
    /// Whether context from a background hook reaches the model in a later request.
    pub delivers_late: bool,
    /// Whether plain text from a background hook is also known to reach the model later.
    pub delivers_plain_late: bool,
    /// Whether hooks of one event that have the same command run only once.
    pub merges_equal_commands: bool,
    /// Whether the model gets every reason when several hooks block. Otherwise it gets only the first.
    pub gives_every_reason: bool,
    /// Whether the context of start hooks is lost too if the first prompt is blocked.
    pub blocked_prompt_drops_start: bool,
    /// Whether Stop fires even when a tool hook ended the turn.
    pub stop_after_ended_turn: bool,
    /// Whether Stop also fires after a failed model request. The harness ends an endless turn with such a request.
    pub stop_after_failed_request: bool,
    /// Whether the host deletes the history files when the event's hooks have ended.
    pub fleeting_history: bool,
    /// Whether hooks can also run before each later model request of a turn, and after each reply.
    pub fires_around_requests: bool,
}

/// When a hook counts as finished.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Finish {
    ExitAndClosedPipes,
    Exit,
    /// The hook is finished when it exits. If its pipes stay open, the host soon ends its process group.
    ExitThenEndHolders,
}

/// What the host does to a hook that runs past its timeout.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnTimeout {
    /// The host sends SIGTERM to the process group, and SIGKILL 100 ms later.
    TermThenKillGroup,
    KillGroup,
    TermShellOnly,
    KillShellOnly,
}

/// When the host fires SessionStart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StartTime {
    WhenOpened,
    BeforeFirstPrompt,
    /// SessionStart runs at the same time as the first prompt hook, and usually finishes later.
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
            resumes_without_start: false,
            continuations: None,
            stop_after_last: true,
            delivers_late: false,
            delivers_plain_late: false,
            merges_equal_commands: false,
            gives_every_reason: false,
            blocked_prompt_drops_start: false,
            stop_after_ended_turn: false,
            stop_after_failed_request: false,
            fleeting_history: false,
            fires_around_requests: false,
        }
    }
}
