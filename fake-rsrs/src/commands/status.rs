//! The commands `status`, `agent-config` and `capabilities`, which report the engine's state.

use serde_json::{Value, json};

use super::Context;
use crate::State;
use crate::envelope::{Envelope, Item, Status};

const SERVER: &str = "https://sync.example.invalid";

pub fn status(context: &Context) -> Envelope {
    let state = context.world.state;
    match state {
        State::Busy => Envelope::new("status", Status::Warn, json!({"state": "busy", "workers": 4}))
            .error("every worker is taken, so this status is partial"),
        State::Off => Envelope::ok("status", paused(context)),
        State::Locked | State::Unregistered => {
            let mut summary = paused(context);
            summary["credential_state"] = json!("required");
            summary["store_ready"] = json!(false);
            Envelope::new("status", Status::Warn, summary)
                .action("Supply private key material through the CLI or the desktop client")
        }
        _ => Envelope::ok("status", running(context)),
    }
}

pub fn agent_config(context: &Context) -> Envelope {
    let state = context.world.state;
    Envelope::ok(
        "agent-config",
        json!({
            "readonly": state == State::ReadOnly, "memory_off": state == State::Off,
            "workspace_mode": workspace(state),
        }),
    )
}

pub fn capabilities(context: &Context) -> Envelope {
    let capabilities = json!({
        "memory_list_metadata": true, "memory_metadata_flags": true, "memory_metadata_gate_default": false,
        "rerank": false, "model": {"install": true, "install_rerank": false},
    });
    let version = context.world.generation.version();
    Envelope::ok("capabilities", json!({"schema_version": 1, "cli_version": version, "capabilities": capabilities}))
}

/// Returns the answer to a command that needs the index while the index is being built.
pub fn index_pending(command: &str) -> Envelope {
    let summary = json!({"state": "index_pending", "retrieval_index": index("running")});
    Envelope::new(command, Status::Pending, summary)
        .items([Item::new("index", Status::Pending, "the index is still being built; try again later")])
        .action("status")
}

/// Returns the summary of `status` for an engine that serves its library.
fn running(context: &Context) -> Value {
    let state = context.world.state;
    let library = &context.world.library;
    let deleted = library.all().filter(|entry| entry.deleted).count();
    json!({
        "unlocked": state != State::UnregisteredEarly, "offline": state == State::SignedOut,
        "data_dir": context.world.home.data_dir(), "server_addr": SERVER, "autosync": true,
        "remote_configured": has_token(state),
        "local_total": library.live_count() + deleted, "local_alive": library.live_count(),
        "max_updated_at": library.all().map(|entry| &entry.updated_at).max(),
        "workspace": workspace(state), "session": session(state),
        "retrieval_index": index("ready"), "model_operation": {"active": false},
        "sync_scheduler": {"state": "idle", "last_success_unix": null, "manual_waiters": 0, "next_run_ms": null},
        "sync_live": {"phase": "idle", "pulled": 0, "pushed": 0, "pending": 0, "conflicts": 0, "remote_alive": null, "error": null},
        "recall_statistics": {"enqueued": 0, "persisted": 0, "pending": 0, "failed": 0, "rejected": 0},
    })
}

/// Returns the summary of `status` for an engine that is off, locked or unregistered.
fn paused(context: &Context) -> Value {
    let state = context.world.state;
    json!({
        "unlocked": state == State::Off, "data_dir": context.world.home.data_dir(), "autosync": false,
        "local_total": null, "local_alive": null, "workspace": workspace(state),
        "session": session(state), "retrieval_index": index("paused"),
        "sync_scheduler": {"phase": "paused"},
    })
}

fn has_keys(state: State) -> bool {
    !matches!(state, State::Unregistered | State::UnregisteredEarly)
}

fn has_token(state: State) -> bool {
    has_keys(state) && state != State::SignedOut
}

fn session(state: State) -> Value {
    let keys = has_keys(state);
    let token = has_token(state);
    let user = if token { "tester" } else { "" };
    let addr = if token { SERVER } else { "" };
    json!({
        "has_session": keys, "user": user, "addr": addr, "has_token": token,
        "secret_masked": if keys { "****" } else { "" }, "has_local_keys": keys,
    })
}

fn workspace(state: State) -> &'static str {
    match state {
        State::ReadOnly => "readonly",
        State::Off => "off",
        _ => "normal",
    }
}

fn index(state: &str) -> Value {
    json!({
        "state": state, "running": state == "running", "scheduled": false, "worker_active": true,
        "model_setup": null, "error": null,
    })
}
