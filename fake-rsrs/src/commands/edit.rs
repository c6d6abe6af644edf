//! Commands that change an entry, and the steps that every write shares.

use serde_json::json;

use super::Context;
use super::dispatch::Handled;
use super::upkeep::TIDY_THRESHOLD;
use crate::FaultKind;
use crate::envelope::{Envelope, Item};
use crate::ids::short;
use crate::library::{Entry, timestamp};

pub fn retitle(cx: &mut Context) -> Handled {
    let title = cx.args.text("title").ok_or_else(|| Envelope::runtime_error("retitle needs --title"))?;
    let mut entry = find(cx, cx.args.value("ID"))?;
    let old_title = std::mem::replace(&mut entry.title, title.into());
    commit(cx, &mut entry);
    Ok(Envelope::ok("retitle", json!({"id": entry.id, "old_title": old_title, "new_title": title}))
        .items([Item::ok("entry", short(&entry.id))])
        .details(json!({"entry": entry.to_json()})))
}

pub fn update(cx: &mut Context) -> Handled {
    let args = cx.args;
    let mut entry = find(cx, args.value("ID"))?;
    entry.trivial = is_trivial(args.text("importance").unwrap_or(entry.importance()))?;
    entry.title = args.text("title").map_or(entry.title, String::from);
    entry.content = args.text("content").map_or(entry.content, String::from);
    entry.kind = args.text("kind").map_or(entry.kind, str::to_lowercase);
    entry.tags = args.text("tags").map_or(entry.tags, |_| args.list("tags"));
    commit(cx, &mut entry);
    let item = Item::ok("entry", format!("{} {}", short(&entry.id), entry.title));
    Ok(receipt(cx, "update", "written", &entry).items([item]))
}

pub fn attach(cx: &mut Context) -> Handled {
    let entry = find(cx, cx.args.value("ID"))?;
    let parent = find(cx, cx.args.value("parent"))?;
    if parent.id == entry.id || cx.world.library.ancestors(&parent).any(|above| above.id == entry.id) {
        return Err(Envelope::invalid_input("an entry cannot be attached beneath itself").into());
    }
    Ok(changed(cx, Entry { parent_id: parent.id, ..entry }))
}

pub fn forget(cx: &mut Context) -> Handled {
    let entry = find(cx, cx.args.value("ID"))?;
    Ok(changed(cx, Entry { deleted: true, ..entry }))
}

pub fn restore(cx: &mut Context) -> Handled {
    let name = cx.args.value("ID");
    let found = cx.world.library.all().find(|entry| entry.deleted && short(&entry.id) == short(name));
    let entry = found.cloned().ok_or_else(|| Envelope::invalid_input(format!("no such entry: {name}")))?;
    Ok(changed(cx, Entry { deleted: false, ..entry }))
}

fn changed(cx: &mut Context, mut entry: Entry) -> Envelope {
    commit(cx, &mut entry);
    Envelope::ok(&cx.args.command, json!({"id": entry.id})).items([Item::ok("entry", short(&entry.id))])
}

/// A copy of the entry that `name` stands for.
pub fn find(cx: &Context, name: &str) -> Result<Entry, Box<Envelope>> {
    cx.world.library.resolve(name).cloned().map_err(|why| Envelope::invalid_input(why).into())
}

pub fn is_trivial(importance: &str) -> Result<bool, Box<Envelope>> {
    match importance {
        "trivial" => Ok(true),
        "important" => Ok(false),
        other => {
            Err(Envelope::runtime_error(format!("importance must be important/trivial (two levels), got {other:?}"))
                .into())
        }
    }
}

pub fn commit(cx: &mut Context, entry: &mut Entry) {
    entry.updated_at = timestamp(cx.call.at_ms);
    cx.call.committed = Some(entry.id.clone());
    cx.world.library.writes += 1;
    cx.world.library.put(entry.clone());
}

pub fn index_state(cx: &mut Context) -> &'static str {
    if cx.due.take_unindexed().is_some() { "pending" } else { "ready" }
}

/// The envelope of a committed `remember` or `update`, without its item.
pub fn receipt(cx: &mut Context, command: &str, action: &str, entry: &Entry) -> Envelope {
    let writes = cx.world.library.writes;
    let hint = (cx.due.take(FaultKind::TidyHint) || writes >= TIDY_THRESHOLD)
        .then(|| format!("TIDY {} writes since the last tidy; it is time for another", writes.max(TIDY_THRESHOLD)));
    let summary = json!({
        "action": action, "id": entry.id, "index_state": index_state(cx),
        "maintenance_hint": hint, "skill_template_missing": [],
    });
    Envelope { actions: hint.into_iter().collect(), ..Envelope::ok(command, summary).details(entry.to_json()) }
}
