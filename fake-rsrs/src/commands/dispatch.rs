//! Chooses a command's handler, unless the machine's state refuses the command.

use serde_json::json;

use super::{browse, diary, edit, inject, recall, remember, similar, status, upkeep};
use crate::envelope::{Envelope, Item};
use crate::fault::Due;
use crate::grammar::Args;
use crate::home::POLICY;
use crate::world::World;
use crate::{Call, ENGINE_VERSION, Operation, State};

const QUEUE_WAIT_MS: u64 = 120_000;
const WRITES: [&str; 6] = ["remember", "retitle", "update", "attach", "forget", "restore"];

/// What a handler works on. It notes hits, candidates and commits in `call`.
pub(crate) struct Context<'a> {
    pub world: &'a mut World,
    pub args: &'a Args,
    pub due: &'a mut Due,
    pub call: &'a mut Call,
    pub client_only: bool,
}

/// An error is a thrown one, in its envelope.
pub(super) type Handled = Result<Envelope, Box<Envelope>>;

pub(crate) fn run(cx: &mut Context) -> Envelope {
    let mut envelope =
        without_runtime(cx).or_else(|| refusal(cx)).unwrap_or_else(|| in_runtime(cx).unwrap_or_else(|thrown| *thrown));
    if envelope.command == "recall" {
        envelope.summary["reference"] =
            json!("Historical experience, reference only; present instructions come first.");
    }
    envelope
}

fn without_runtime(cx: &Context) -> Option<Envelope> {
    let command = cx.args.command.as_str();
    let host_only = |what: &str| {
        Envelope::runtime_error(format!("client_only: {what} is host-managed; run it in the host's own terminal"))
    };
    Some(match command {
        "version" => Envelope::ok(command, json!({"version": ENGINE_VERSION}))
            .items([Item::ok("version", ENGINE_VERSION)])
            .details(json!({"bin": ENGINE_VERSION})),
        "prompt" => Envelope::ok(command, json!({"instructions": POLICY})).items([Item::ok("instructions", POLICY)]),
        "roots" => Envelope::ok(command, json!({"data_dir": cx.world.home.data_dir()})),
        "inject" if cx.call.operation == Operation::InjectTargets => inject::targets(cx),
        "agent-config" if cx.client_only => host_only("agent configuration read"),
        "inject" | "config" | "keygen" | "login" | "register" if cx.client_only => host_only(command),
        "inject" => inject::inject(cx),
        "agent-config" => status::agent_config(cx),
        "config" | "doctor" | "keygen" | "login" | "model" | "register" => upkeep::nothing(command),
        _ => return None,
    })
}

fn refusal(cx: &mut Context) -> Option<Envelope> {
    let command = cx.args.command.as_str();
    let unanswered = |error: &str| Some(Envelope::runtime_error(error).unanswered());
    match cx.world.state {
        State::RuntimeDown if cx.client_only => {
            unanswered("runtime_unavailable: nothing listens at http://127.0.0.1:15169")
        }
        State::RuntimeDown => {
            cx.world.enter(State::Ready);
            None
        }
        _ if command == "status" => None,
        State::Unregistered | State::Locked => unanswered("supply private key material to open the library"),
        State::UnregisteredEarly => {
            Some(Envelope::runtime_error("no local session: start with keygen, register or login"))
        }
        State::Busy => {
            cx.call.delay_ms = QUEUE_WAIT_MS;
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

fn in_runtime(cx: &mut Context) -> Handled {
    Ok(match cx.args.command.as_str() {
        "status" => status::status(cx),
        "recall" => recall::recall(cx),
        "remember" => remember::remember(cx)?,
        "candidates" => similar::candidates(cx),
        "diary" => diary::diary(cx),
        "diary-search" => diary::search(cx),
        "diary-fragment" => diary::fragment(cx)?,
        "list" => browse::list(cx),
        "show" => browse::show(cx),
        "tree" => browse::tree(cx)?,
        "chain" => browse::chain(cx)?,
        "retitle" => edit::retitle(cx)?,
        "update" => edit::update(cx)?,
        "attach" => edit::attach(cx)?,
        "forget" => edit::forget(cx)?,
        "restore" => edit::restore(cx)?,
        "review" => Envelope::ok("review", json!({"due_count": 0})).details(json!([])),
        "resort" => upkeep::resort(cx),
        "taxonomy" => upkeep::taxonomy(),
        other => upkeep::nothing(other),
    })
}
