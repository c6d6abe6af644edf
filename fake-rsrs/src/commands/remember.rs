//! The command `remember`, which adds an entry, merges entries, or appends a line to the day's diary entry.

use serde_json::json;

use super::dispatch::CommandResult;
use super::edit::{self, commit, find};
use super::{Context, similar, status};
use crate::FaultKind;
use crate::answer::Interface;
use crate::envelope::{Envelope, Item, Status};
use crate::library::{Entry, timestamp};

pub fn remember(context: &mut Context) -> CommandResult {
    let args = context.args;
    let trivial = args.text("importance") != Some("important");
    let is_checked = context.interface == Interface::CommandLine;
    edit::check_metadata_gate(context)?;
    if is_checked && context.due.take(FaultKind::Blocked) {
        return Ok(blocked());
    }
    if context.due.take(FaultKind::IndexPending) {
        return Ok(status::index_pending("remember"));
    }
    if args.has("merge-ids") {
        return merge(context, trivial);
    }
    if trivial && args.value("title").trim().is_empty() {
        return Ok(append_to_track(context));
    }
    let placed = ["parent", "supersedes", "see-also"].iter().any(|flag| !args.value(flag).is_empty());
    if is_checked && !(trivial || placed || args.flag("force")) {
        let delay = context.due.take_with(|kind| match kind {
            FaultKind::SlowDuplicateCheck(ms) => Some(ms),
            _ => None,
        });
        context.call.delay_ms = delay.unwrap_or(0);
        if let Some(pending) = similar::pending(context) {
            return Ok(pending);
        }
    }
    create(context, trivial)
}

fn create(context: &mut Context, trivial: bool) -> CommandResult {
    let mut entry = draft(context, trivial);
    let linked = |flag: &str| -> Result<Vec<Entry>, _> {
        context.args.list(flag).iter().map(|name| find(context, name)).collect()
    };
    let replaced = linked("supersedes")?;
    entry.see_also = linked("see-also")?.into_iter().map(|other| other.id).collect();

    let library = &mut context.world.library;
    let mut errors = Vec::new();
    match context.args.text("parent").filter(|name| !name.is_empty()).map(|name| library.resolve(name)) {
        Some(Ok(parent)) => entry.parent_id = parent.id.clone(),
        Some(Err(why)) => errors.push(format!("parent (cause) cannot be resolved ({why}); stored independently")),
        None => {}
    }
    for old in replaced {
        entry.supersedes = Some(old.id.clone());
        library.put(Entry { superseded_by: Some(entry.id.clone()), ..old });
    }

    commit(context, &mut entry);
    let mut envelope = edit::receipt(context, "remember", "created", &entry).items([write_item(&entry)]);
    envelope.summary["parent"] = json!(entry.parent_id);
    if !errors.is_empty() {
        envelope.status = Status::Warn;
    }
    Ok(Envelope { errors, ..envelope })
}

/// Replaces the listed entries with a new one, which takes the kind and the parent of the first.
fn merge(context: &mut Context, trivial: bool) -> CommandResult {
    let args = context.args;
    let merged: Vec<Entry> = args.list("merge-ids").iter().map(|name| find(context, name)).collect::<Result<_, _>>()?;
    let mut entry = Entry { content: args.value("CONTENT").into(), ..draft(context, trivial) };
    entry.parent_id = match args.value("parent") {
        "" => merged[0].parent_id.clone(),
        name => find(context, name)?.id,
    };
    if !args.has("type") {
        entry.kind.clone_from(&merged[0].kind);
    }
    let dropped = merged.len();
    let library = &mut context.world.library;
    for old in merged {
        let children: Vec<Entry> = library.children(&old.id).cloned().collect();
        for child in children {
            library.put(Entry { parent_id: old.parent_id.clone(), ..child });
        }
        library.put(Entry { deleted: true, ..old });
    }
    commit(context, &mut entry);
    let mut envelope = edit::receipt(context, "remember", "merged", &entry);
    let hint = envelope.summary["maintenance_hint"].take();
    envelope.summary = json!({
        "action": "merged", "dropped": dropped, "id": entry.id, "parent": entry.parent_id, "maintenance_hint": hint,
    });
    Ok(envelope.items([Item::ok("merge", format!("dropped={dropped} id={}", entry.id))]))
}

/// Builds the new entry from the arguments, without saving it.
fn draft(context: &Context, trivial: bool) -> Entry {
    let args = context.args;
    let text = args.value("CONTENT");
    let title = match args.value("title") {
        blank if blank.trim().is_empty() => {
            text.trim().chars().take_while(|letter| !"\r\n。；".contains(*letter)).take(40).collect()
        }
        given => given.to_owned(),
    };
    let (day, time) = day_and_time(context);
    let content = if trivial { format!("【日记】{day} {time} {text}") } else { text.to_owned() };
    let plain = Entry::new(context.world.library.new_id(4), &title, &content, context.call.at_ms);
    Entry {
        trivial,
        kind: args.text("type").unwrap_or(&plain.kind).to_lowercase(),
        tags: args.list("tags"),
        project: args.value("project").into(),
        computer: args.text("computer").unwrap_or(&plain.computer).into(),
        emotion: args.float("emotion").filter(|value| value.is_finite()).unwrap_or(plain.emotion),
        ..plain
    }
}

/// Appends the content to the day's activity track, the diary entry that collects untitled trivial notes.
fn append_to_track(context: &mut Context) -> Envelope {
    let (day, time) = day_and_time(context);
    let title = format!("活动轨迹 {day}");
    let line = format!("【{time}】{}", context.args.value("CONTENT"));
    let library = &context.world.library;
    let (action, mut track) = match library.live().find(|entry| entry.trivial && entry.title == title) {
        Some(track) => ("diary_appended", Entry { content: format!("{}\n{line}", track.content), ..track.clone() }),
        None => {
            ("created", Entry { trivial: true, ..Entry::new(library.new_id(5), &title, &line, context.call.at_ms) })
        }
    };
    commit(context, &mut track);
    let summary = json!({"action": action, "id": track.id, "index_state": edit::index_state(context), "title": title});
    Envelope::ok("remember", summary).items([write_item(&track)]).details(track.to_json())
}

fn day_and_time(context: &Context) -> (String, String) {
    let now = timestamp(context.call.at_ms);
    (now[..10].into(), now[11..16].into())
}

fn write_item(entry: &Entry) -> Item {
    Item::ok("write", format!("id={}", entry.id))
}

fn blocked() -> Envelope {
    let summary = json!({"event": "pre-remember", "state": "blocked", "reason": "looks like a credential"});
    Envelope::new("remember", Status::Pending, summary)
        .items([Item::new("pre-remember hook", Status::Pending, "write blocked")])
        .action("find out why the hook refused before you try again")
}
