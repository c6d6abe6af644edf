//! The choice of a command's handler, and the states in which a command is refused.

use serde_json::json;

use super::{browse, diary, edit, inject, maintenance, model, recall, remember, similar, status};
use crate::answer::Interface;
use crate::envelope::{Envelope, Item};
use crate::fault::Due;
use crate::grammar::{self, Args};
use crate::instruction_files::POLICY;
use crate::world::World;
use crate::{Call, Generation, Operation, State};

const QUEUE_WAIT_MS: u64 = 120_000;
const DOWNLOAD_MS: u64 = 60_000;
/// The commands that a read-only library refuses.
#[rustfmt::skip]
const WRITES: [&str; 24] = [
    "remember", "retitle", "update", "attach", "forget", "restore", "purge", "promote", "demote", "resort", "split",
    "import", "repack", "root-create", "tree-cure", "tree-deepen", "tree-float", "defrag", "grant", "reembed",
    "retitle-many", "sync-reset", "sync-resolve", "sync-restore",
];
/// The commands that fail with `--client-only`.
#[rustfmt::skip]
const HOST_ONLY: [&str; 10] = [
    "inject", "config", "keygen", "login", "register", "session", "plugin", "migrate", "classify-config", "super-reset",
];
/// The other commands that work in every state of the library.
#[rustfmt::skip]
const ALWAYS_WORKING: [&str; 11] = [
    "doctor", "runtime", "restart", "update-check", "web", "logout", "account", "space", "secret", "keys-export",
    "fivekeys",
];

/// The input of a handler. The handler records its hits, candidates and commit in `call`.
pub(crate) struct Context<'a> {
    pub world: &'a mut World,
    pub args: &'a Args,
    pub due: &'a mut Due,
    pub call: &'a mut Call,
    pub client_only: bool,
    pub interface: Interface,
}

/// The result of a handler. The error is the envelope of an error that the real engine throws.
pub(super) type CommandResult = Result<Envelope, Box<Envelope>>;

/// Runs a command and returns its envelope.
pub(crate) fn run(context: &mut Context) -> Envelope {
    if let Some(reason) = grammar::refusal(context.args, context.world.generation) {
        return Envelope::runtime_error(reason);
    }
    let mut envelope = match without_runtime(context).or_else(|| refusal(context)) {
        Some(envelope) => envelope,
        None => in_runtime(context).unwrap_or_else(|error| *error),
    };
    if envelope.command == "recall" {
        envelope.summary["reference"] =
            json!("Historical experience, reference only; present instructions come first.");
    }
    envelope
}

/// Answers the commands that need no runtime. Returns `None` for any other command.
fn without_runtime(context: &Context) -> Option<Envelope> {
    let command = context.args.command.as_str();
    let host_only = |what: &str| {
        Envelope::runtime_error(format!("client_only: {what} is host-managed; run it in the host's own terminal"))
    };
    let version = context.world.generation.version();
    let is_first = context.world.generation == Generation::First;
    Some(match command {
        "version" => Envelope::ok(command, json!({"version": version}))
            .items([Item::ok("version", version)])
            .details(json!({"bin": version})),
        "prompt" => Envelope::ok(command, json!({"instructions": POLICY})).items([Item::ok("instructions", POLICY)]),
        "capabilities" => status::capabilities(context),
        "host-rpc" => Envelope::invalid_input("--host-rpc-stdio expects an account request on stdin"),
        "roots" => Envelope::ok(command, json!({"data_dir": context.world.home.data_dir()})),
        "inject" if context.call.operation == Operation::InjectTargets => inject::targets(context),
        "agent-config" if context.client_only && (is_first || context.args.has("set")) => {
            host_only("agent configuration read")
        }
        _ if context.client_only && HOST_ONLY.contains(&command) => host_only(command),
        "inject" => inject::inject(context),
        "agent-config" => status::agent_config(context),
        "model" if context.args.action.as_deref() == Some("engine") => return None,
        _ if command == "model" || HOST_ONLY.contains(&command) || ALWAYS_WORKING.contains(&command) => {
            maintenance::empty_success(command)
        }
        _ => return None,
    })
}

/// Returns the answer of an engine whose state does not let the command run.
fn refusal(context: &mut Context) -> Option<Envelope> {
    let command = context.args.command.as_str();
    let unanswered = |error: &str| Some(Envelope::runtime_error(error).unanswered());
    match context.world.state {
        State::RuntimeDown | State::RuntimeNotDownloaded if context.client_only => {
            unanswered("runtime_unavailable: nothing listens at http://127.0.0.1:15169")
        }
        State::RuntimeDown => {
            context.world.enter(State::Ready);
            None
        }
        State::RuntimeNotDownloaded => {
            context.call.delay_ms = DOWNLOAD_MS;
            unanswered("the download of the runtime did not finish")
        }
        _ if matches!(command, "status" | "model") => None,
        State::Unregistered | State::Locked => unanswered("supply private key material to open the library"),
        State::UnregisteredEarly => {
            Some(Envelope::runtime_error("no local session: start with keygen, register or login"))
        }
        State::Busy => {
            context.call.delay_ms = QUEUE_WAIT_MS;
            unanswered("request queue deadline exceeded")
        }
        State::Off => {
            let name = if matches!(command, "recall" | "remember") { command } else { "memory" };
            Some(Envelope::ok(name, json!({"mode": "off", "skipped": true, "count": 0})).details(json!([])))
        }
        State::ReadOnly if WRITES.contains(&command) => Some(Envelope::runtime_error(
            "this space is read-only — entries can be read but not changed.\n  \
             Its owner can switch it back to normal.",
        )),
        _ => None,
    }
}

/// Runs a command that needs the runtime.
fn in_runtime(context: &mut Context) -> CommandResult {
    Ok(match context.args.command.as_str() {
        "status" => status::status(context),
        "recall" => recall::recall(context),
        "remember" => remember::remember(context)?,
        "candidates" => similar::candidates(context),
        "diary" => diary::diary(context),
        "diary-search" => diary::search(context),
        "diary-fragment" => diary::fragment(context)?,
        "list" => browse::list(context),
        "show" => browse::show(context),
        "tree" => browse::tree(context)?,
        "chain" => browse::chain(context)?,
        "retitle" => edit::retitle(context)?,
        "update" => edit::update(context)?,
        "model" => model::engine(context),
        "metadata" => edit::metadata(context),
        "attach" | "demote" => edit::attach(context)?,
        "forget" | "purge" => edit::forget(context)?,
        "restore" => edit::restore(context)?,
        "review" => Envelope::ok("review", json!({"due_count": 0})).details(json!({"due": []})),
        "resort" => maintenance::resort(context),
        "taxonomy" => maintenance::taxonomy(),
        other => maintenance::empty_success(other),
    })
}
