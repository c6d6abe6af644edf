//! Commands that change an entry, and the steps that every write shares.

use serde_json::json;

use super::Context;
use super::dispatch::CommandResult;
use super::maintenance::TIDY_THRESHOLD;
use crate::FaultKind;
use crate::envelope::{Envelope, Item};
use crate::grammar::{GATED_KINDS, METADATA_FLAGS};
use crate::ids::short;
use crate::library::{Entry, timestamp};

pub fn retitle(context: &mut Context) -> CommandResult {
    let title = context.args.value("title");
    let mut entry = find(context, context.args.value("ID"))?;
    let old_title = std::mem::replace(&mut entry.title, title.into());
    commit(context, &mut entry);
    Ok(Envelope::ok("retitle", json!({"id": entry.id, "old_title": old_title, "new_title": title}))
        .items([Item::ok("entry", short(&entry.id))])
        .details(json!({"entry": entry.to_json()})))
}

pub fn update(context: &mut Context) -> CommandResult {
    let args = context.args;
    let mut entry = find(context, args.value("ID"))?;
    check_metadata_gate(context)?;
    entry.trivial = args.text("importance").unwrap_or(entry.importance()) == "trivial";
    entry.title = args.text("title").map_or(entry.title, String::from);
    entry.content = args.text("content").map_or(entry.content, String::from);
    entry.kind = args.text("kind").map_or(entry.kind, str::to_lowercase);
    if args.text("tags").is_some() {
        entry.tags = args.list("tags");
    }
    commit(context, &mut entry);
    let item = Item::ok("entry", format!("{} {}", short(&entry.id), entry.title));
    Ok(receipt(context, "update", "written", &entry).items([item]))
}

pub fn attach(context: &mut Context) -> CommandResult {
    let entry = find(context, context.args.value("ID"))?;
    let parent = find(context, context.args.value("parent"))?;
    if parent.id == entry.id || context.world.library.ancestors(&parent).any(|above| above.id == entry.id) {
        return Err(Envelope::invalid_input("an entry cannot be attached beneath itself").into());
    }
    Ok(changed(context, Entry { parent_id: parent.id, ..entry }))
}

pub fn forget(context: &mut Context) -> CommandResult {
    let entry = find(context, context.args.value("ID"))?;
    Ok(changed(context, Entry { deleted: true, ..entry }))
}

pub fn restore(context: &mut Context) -> CommandResult {
    let name = context.args.value("ID");
    let found = context.world.library.all().find(|entry| entry.deleted && short(&entry.id) == short(name));
    let entry = found.cloned().ok_or_else(|| Envelope::invalid_input(format!("no such entry: {name}")))?;
    Ok(changed(context, Entry { deleted: false, ..entry }))
}

/// Commits a changed entry and returns the command's envelope.
fn changed(context: &mut Context, mut entry: Entry) -> Envelope {
    commit(context, &mut entry);
    Envelope::ok(&context.args.command, json!({"id": entry.id})).items([Item::ok("entry", short(&entry.id))])
}

/// Returns a copy of the entry whose id or title is `name`.
pub fn find(context: &Context, name: &str) -> Result<Entry, Box<Envelope>> {
    context.world.library.resolve(name).cloned().map_err(|why| Envelope::invalid_input(why).into())
}

/// Answers `metadata`, which opens, closes or reports the gate for metadata.
pub fn metadata(context: &mut Context) -> Envelope {
    match context.args.action.as_deref() {
        Some("enable") => context.world.metadata_enabled = true,
        Some("disable") => context.world.metadata_enabled = false,
        _ => {}
    }
    Envelope::ok("metadata", json!({"enabled": context.world.metadata_enabled}))
}

/// Refuses a write that has metadata or one of the newer kinds, unless `metadata enable` was run.
pub fn check_metadata_gate(context: &Context) -> Result<(), Box<Envelope>> {
    let args = context.args;
    let kind = args.text("type").unwrap_or(args.value("kind")).trim().to_lowercase();
    let has_metadata = METADATA_FLAGS.iter().any(|(set, clear)| args.has(set) || args.has(clear));
    if (has_metadata || GATED_KINDS.contains(&kind.as_str())) && !context.world.metadata_enabled {
        return Err(Envelope::runtime_error("memory_metadata_v1_disabled").into());
    }
    Ok(())
}

/// Saves an entry in the library and records the write in the call.
pub fn commit(context: &mut Context, entry: &mut Entry) {
    entry.updated_at = timestamp(context.call.at_ms);
    context.call.committed = Some(entry.id.clone());
    context.world.library.writes += 1;
    context.world.library.put(entry.clone());
}

pub fn index_state(context: &mut Context) -> &'static str {
    if context.due.take_unindexed().is_some() { "pending" } else { "ready" }
}

/// Returns the envelope of a committed `remember` or `update`, without its item.
pub fn receipt(context: &mut Context, command: &str, action: &str, entry: &Entry) -> Envelope {
    let writes = context.world.library.writes;
    let mut hint = None;
    if context.due.take(FaultKind::TidyHint) || writes >= TIDY_THRESHOLD {
        hint = Some(format!("TIDY {} writes since the last tidy; it is time for another", writes.max(TIDY_THRESHOLD)));
    }
    let summary = json!({
        "action": action, "id": entry.id, "index_state": index_state(context),
        "maintenance_hint": hint, "skill_template_missing": [],
    });
    Envelope { actions: hint.into_iter().collect(), ..Envelope::ok(command, summary).details(entry.to_json()) }
}
