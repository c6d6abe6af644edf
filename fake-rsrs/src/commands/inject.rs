//! The command `inject`, which writes the engine's rules into the instruction files of hosts.

use serde_json::{Value, json};

use super::Context;
use crate::envelope::{Envelope, Item, Status};
use crate::instruction_files::{TARGETS, Target};
use crate::{Error, InjectState};

pub fn targets(context: &Context) -> Envelope {
    let home = &context.world.home;
    let mut envelope = Envelope::ok("inject", json!({"count": TARGETS.len()})).action("inject --all");
    let mut details = Vec::new();
    for target in &TARGETS {
        // The listing always succeeds, so a file that cannot be read counts as no file.
        let (state, status) = match target.state(home).unwrap_or(InjectState::Absent) {
            InjectState::Absent => ("absent", Status::Skip),
            InjectState::None => ("none", Status::Skip),
            InjectState::Stale => ("stale", Status::Warn),
            InjectState::Fresh => ("fresh", Status::Ok),
        };
        envelope.items.push(Item::new(target.id, status, format!("{state} {}", target.shown_path())));
        details.push(json!({
            "id": target.id, "name": target.name, "path": target.shown_path(), "mode": target.mode,
            "likely_installed": target.likely_installed(home), "state": state,
        }));
    }
    envelope.details(Value::Array(details))
}

pub fn inject(context: &Context) -> Envelope {
    let Some(id) = context.args.text("id") else {
        return every_detected(context);
    };
    let Some(target) = TARGETS.iter().find(|target| target.id == id) else {
        return Envelope::runtime_error(format!("unknown inject target: {id}"));
    };
    match apply(context, target) {
        Ok(changed) => Envelope::ok("inject", json!({"changed": changed, "id": id})).items([item(id, changed)]),
        Err(error) => Envelope::runtime_error(error),
    }
}

/// Runs `inject` for every host that seems to be installed.
fn every_detected(context: &Context) -> Envelope {
    let mut envelope = Envelope::ok("inject", Value::Null)
        .action("restart the host so that it reads the rules")
        .action("inject --targets");
    let mut details = Vec::new();
    for target in TARGETS.iter().filter(|target| target.likely_installed(&context.world.home)) {
        match apply(context, target) {
            Ok(changed) => {
                envelope.items.push(item(target.id, changed));
                details.push(json!({"id": target.id, "path": target.shown_path(), "changed": changed}));
            }
            Err(error) => {
                envelope.status = Status::Warn;
                envelope.items.push(Item::new(target.id, Status::Fail, error.to_string()));
            }
        }
    }
    let any = details.iter().any(|row| row["changed"] == true);
    envelope.summary = json!({"any": any, "count": envelope.items.len()});
    envelope.details(Value::Array(details))
}

/// Runs `inject` for one host, and returns whether its file changed.
fn apply(context: &Context, target: &Target) -> Result<bool, Error> {
    if context.args.flag("preview") {
        Ok(false)
    } else if context.args.flag("remove") {
        target.remove(&context.world.home)
    } else {
        target.inject(&context.world.home)
    }
}

fn item(id: &str, changed: bool) -> Item {
    Item::ok(id, if changed { "updated" } else { "unchanged" })
}
