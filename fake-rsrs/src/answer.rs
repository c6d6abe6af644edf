//! The core of the engine. It turns a request into a reply and applies faults. It returns the delay and never waits.

use clap::error::ErrorKind;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::commands::{self, Context};
use crate::envelope::{Envelope, Status};
use crate::fault::Due;
use crate::grammar::{self, Parsed};
use crate::world::World;
use crate::{Call, FaultKind, Operation, State, Transport, corrupt_output, ids, table};

const HANG_MS: u64 = 600_000;
pub(crate) const PANIC_EXIT: i32 = 101;

/// A call, as a transport passes it to the core.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The label for the journal.
    pub via: String,
    pub transport: Transport,
    /// The arguments after `rsrs`.
    pub argv: Vec<String>,
    /// Whether to act as if the arguments included `--json`.
    pub json: bool,
    /// Whether to act as if the arguments included `--client-only`.
    pub client_only: bool,
}

/// The answer that a transport must deliver after `call.delay_ms`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    /// The call as it was journalled, with its delay, exit code and output.
    pub call: Call,
    /// The envelope, unless the output is corrupt or is plain text.
    pub envelope: Option<Value>,
    /// Whether the client made the envelope because the runtime gave none: it is down or locked, or lost the reply.
    pub unanswered: bool,
    /// Whether the call was `rsrs mcp` and the MCP server must now run.
    pub starts_mcp: bool,
}

/// The interface that a request was made for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Interface {
    /// The command line, which the MCP tools and `/api/rpc` use too.
    CommandLine,
    /// The routes under `/v1`. Their text is never a flag, and their writes are not checked for duplicates.
    #[cfg_attr(not(feature = "http"), expect(dead_code))]
    V1,
}

/// The result of a call before it is printed.
enum Outcome {
    Envelope(Box<Envelope>),
    Text { exit: i32, stdout: String, stderr: String },
    McpServer,
}

impl Outcome {
    fn stdout(stdout: String) -> Outcome {
        Outcome::Text { exit: 0, stdout, stderr: String::new() }
    }

    fn stderr(exit: i32, stderr: String) -> Outcome {
        Outcome::Text { exit, stdout: String::new(), stderr }
    }
}

impl From<Envelope> for Outcome {
    fn from(envelope: Envelope) -> Outcome {
        Outcome::Envelope(Box::new(envelope))
    }
}

/// Runs one request against the engine's state. The reply holds the call for the journal.
pub(crate) fn answer(world: &mut World, request: &Request, interface: Interface) -> Reply {
    let mut call = Call::arriving(request);
    let has = |flag: &str| request.argv.iter().any(|arg| arg == flag);
    let parsed = match interface {
        Interface::CommandLine => grammar::parse(&request.argv, world.generation),
        Interface::V1 => grammar::parse_literally(&request.argv, world.generation),
    };
    let mut json = has("--json");
    match &parsed {
        Parsed::Command(args) => {
            json = args.json;
            call.operation = args.operation();
            call.text = args.subject().map(String::from);
            call.title = args.text("title").map(String::from);
            call.important = args.text("importance") == Some("important");
            call.force = args.flag("force");
        }
        Parsed::Stopped(error) if error.kind() == ErrorKind::DisplayVersion => call.operation = Operation::Other,
        _ => {}
    }
    let mut due = world.faults.advance(call.operation);

    let outcome = match (outcome_without_running(world, &mut due, &mut call), parsed) {
        (Some(outcome), _) => outcome,
        (None, Parsed::NoCommand) => Outcome::stderr(2, "rsrs: no command given; try --help\n".into()),
        (None, Parsed::Stopped(error)) => usage(&error, world.state),
        (None, Parsed::Command(args)) if args.command == "mcp" && has("--direct") => {
            Envelope::runtime_error("the MCP server cannot run with --direct").into()
        }
        (None, Parsed::Command(args)) if args.command == "mcp" => Outcome::McpServer,
        (None, Parsed::Command(args)) => {
            let client_only = request.client_only || has("--client-only");
            let mut context = Context { world, args: &args, due: &mut due, call: &mut call, client_only, interface };
            commands::run(&mut context).into()
        }
    };
    let mut reply = Reply { call, envelope: None, unanswered: false, starts_mcp: false };
    match outcome {
        Outcome::Envelope(envelope) => print(*envelope, json || request.json, world, &mut due, &mut reply),
        Outcome::Text { exit, stdout, stderr } => {
            reply.call.exit = exit;
            reply.call.stdout = stdout;
            reply.call.stderr = stderr;
        }
        Outcome::McpServer => reply.starts_mcp = true,
    }
    add_delay_and_noise(&mut reply.call, &mut due, &world.debris_marker);
    reply.call.fault = due.fired;
    reply
}

/// Returns the outcome of a call that does not run, because of a fault or because the engine is missing.
fn outcome_without_running(world: &World, due: &mut Due, call: &mut Call) -> Option<Outcome> {
    if world.state == State::Missing {
        Some(Outcome::stderr(127, "rsrs: command not found\n".into()))
    } else if due.take(FaultKind::Hang) {
        call.delay_ms = HANG_MS;
        Some(outcome_unknown(call).into())
    } else if due.take(FaultKind::Crash) {
        Some(Outcome::stderr(PANIC_EXIT, corrupt_output::panic(&world.debris_marker)))
    } else if due.take(FaultKind::Junk) {
        Some(Outcome::stdout(corrupt_output::junk(&world.debris_marker)))
    } else if due.take(FaultKind::BareFail) {
        Some(Envelope::new("cli", Status::Fail, json!({})).into())
    } else {
        None
    }
}

/// Returns the outcome of a usage error, `--help` or `--version`.
fn usage(error: &clap::Error, state: State) -> Outcome {
    let text = error.render().to_string();
    if !error.use_stderr() {
        return Outcome::stdout(text);
    }
    if state == State::UnregisteredEarly {
        return Outcome::stderr(2, text);
    }
    let mut envelope = Envelope::invalid_input(text.lines().next().unwrap_or_default());
    envelope.details["usage"] = json!(text);
    envelope.into()
}

/// Writes the envelope into the reply, changed by any fault that applies after the command has run.
fn print(mut envelope: Envelope, json: bool, world: &World, due: &mut Due, reply: &mut Reply) {
    let call = &mut reply.call;
    let marker = &world.debris_marker;
    let mut readable = false;
    if due.take(FaultKind::CommitThenJunk) {
        call.stdout = corrupt_output::junk(marker);
    } else if due.take(FaultKind::CutJson) {
        call.exit = envelope.exit();
        call.stdout = corrupt_output::cut_json(&envelope.to_json(), marker);
    } else if due.take(FaultKind::WrongTypes) {
        let wrong = corrupt_output::wrong_types(&envelope.to_json(), call.operation, marker);
        call.stdout = format!("{wrong}\n");
        reply.envelope = Some(wrong);
    } else {
        readable = !due.take(FaultKind::OutcomeUnknown);
        if !readable {
            envelope = outcome_unknown(call);
        } else if envelope.status == Status::Ok && due.take(FaultKind::Warn) {
            envelope.status = Status::Warn;
            envelope.errors.push("done, but a follow-up step did not finish".into());
        }
        let value = envelope.to_json();
        call.exit = envelope.exit();
        call.stdout = if json { format!("{value}\n") } else { table::render(&envelope) };
        reply.envelope = Some(value);
        reply.unanswered = envelope.unanswered;
    }
    if !readable {
        call.hits.clear();
        call.candidates.clear();
    }
}

/// Applies the faults that add a delay or extra output, and leave the answer unchanged.
fn add_delay_and_noise(call: &mut Call, due: &mut Due, marker: &str) {
    if due.take(FaultKind::CommitThenHang) {
        call.delay_ms = HANG_MS;
    }
    if due.take(FaultKind::Banner) {
        call.stdout.insert_str(0, &corrupt_output::banner(marker));
    }
    if due.take(FaultKind::Noise) {
        call.stderr.insert_str(0, &corrupt_output::noise(marker));
    }
    let slow = due.take_with(|kind| match kind {
        FaultKind::Slow(ms) => Some(ms),
        _ => None,
    });
    call.delay_ms = call.delay_ms.saturating_add(slow.unwrap_or(0));
}

fn outcome_unknown(call: &Call) -> Envelope {
    let [request, operation, instance] = [1, 2, 3].map(|n| ids::uuid(call.at_ms, n, 4));
    let error = format!(
        "request_outcome_unknown: request_id={request}; operation_id={operation}; \
         find out what became of it before you send it again"
    );
    Envelope::thrown("request_outcome_unknown", "outcome_unknown", error).unanswered().details(json!({
        "error_type": "outcome_unknown", "request_id": request, "operation_id": operation,
        "idempotency_key": operation, "replayed": false, "result_method": "runtime.result",
        "scope": {"account_id": "ab".repeat(32), "instance_id": instance, "generation": 1},
    }))
}
