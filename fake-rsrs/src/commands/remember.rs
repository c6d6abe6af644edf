//! `remember`: a new entry, or a line in the day's diary track.

use serde_json::json;

use super::dispatch::Handled;
use super::edit::{self, commit, find, is_trivial};
use super::{Context, similar, status};
use crate::FaultKind;
use crate::envelope::{Envelope, Item, Status};
use crate::library::{Entry, timestamp};

pub fn remember(cx: &mut Context) -> Handled {
    let args = cx.args;
    let trivial = is_trivial(args.text("importance").unwrap_or("trivial"))?;
    if cx.due.take(FaultKind::Blocked) {
        return Ok(blocked());
    }
    if cx.due.take(FaultKind::IndexPending) {
        return Ok(status::index_pending("remember"));
    }
    if trivial && args.value("title").trim().is_empty() {
        return Ok(append_to_track(cx));
    }
    let placed = ["parent", "merge-ids", "supersedes", "see-also"].iter().any(|flag| !args.value(flag).is_empty());
    if !(trivial || placed || args.flag("force")) {
        let delay = cx.due.take_with(|kind| match kind {
            FaultKind::SlowDuplicateCheck(ms) => Some(ms),
            _ => None,
        });
        cx.call.delay_ms = delay.unwrap_or(0);
        if let Some(pending) = similar::pending(cx) {
            return Ok(pending);
        }
    }
    create(cx, trivial)
}

fn create(cx: &mut Context, trivial: bool) -> Handled {
    let mut entry = draft(cx, trivial);
    let linked =
        |flag: &str| -> Result<Vec<Entry>, _> { cx.args.list(flag).iter().map(|name| find(cx, name)).collect() };
    let (merged, replaced) = (linked("merge-ids")?, linked("supersedes")?);
    entry.see_also = linked("see-also")?.into_iter().map(|other| other.id).collect();

    let library = &mut cx.world.library;
    let mut errors = Vec::new();
    match cx.args.text("parent").filter(|name| !name.is_empty()).map(|name| library.resolve(name)) {
        Some(Ok(parent)) => entry.parent_id = parent.id.clone(),
        Some(Err(why)) => errors.push(format!("parent (cause) cannot be resolved ({why}); stored independently")),
        None => {}
    }
    for old in replaced {
        entry.supersedes = Some(old.id.clone());
        library.put(Entry { superseded_by: Some(entry.id.clone()), ..old });
    }
    for old in merged {
        library.put(Entry { deleted: true, ..old });
    }

    commit(cx, &mut entry);
    let mut envelope = edit::receipt(cx, "remember", "created", &entry).items([write_item(&entry)]);
    envelope.summary["parent"] = json!(entry.parent_id);
    if !errors.is_empty() {
        envelope.status = Status::Warn;
    }
    Ok(Envelope { errors, ..envelope })
}

fn draft(cx: &Context, trivial: bool) -> Entry {
    let (args, text) = (cx.args, cx.args.value("CONTENT"));
    let title = match args.value("title") {
        blank if blank.trim().is_empty() => {
            text.trim().chars().take_while(|letter| !"\r\n。；".contains(*letter)).take(40).collect()
        }
        given => given.to_owned(),
    };
    let (day, time) = day_and_time(cx);
    let content = if trivial { format!("【日记】{day} {time} {text}") } else { text.to_owned() };
    let plain = Entry::new(cx.world.library.new_id(4), &title, &content, cx.call.at_ms);
    Entry {
        trivial,
        kind: args.text("type").unwrap_or(&plain.kind).to_lowercase(),
        tags: args.list("tags"),
        project: args.value("project").into(),
        computer: args.text("computer").unwrap_or(&plain.computer).into(),
        emotion: args.real("emotion").filter(|value| value.is_finite()).unwrap_or(plain.emotion),
        ..plain
    }
}

fn append_to_track(cx: &mut Context) -> Envelope {
    let (day, time) = day_and_time(cx);
    let title = format!("活动轨迹 {day}");
    let line = format!("【{time}】{}", cx.args.value("CONTENT"));
    let library = &cx.world.library;
    let (action, mut track) = match library.live().find(|entry| entry.trivial && entry.title == title) {
        Some(track) => ("diary_appended", Entry { content: format!("{}\n{line}", track.content), ..track.clone() }),
        None => ("created", Entry { trivial: true, ..Entry::new(library.new_id(5), &title, &line, cx.call.at_ms) }),
    };
    commit(cx, &mut track);
    let summary = json!({"action": action, "id": track.id, "index_state": edit::index_state(cx), "title": title});
    Envelope::ok("remember", summary).items([write_item(&track)]).details(track.to_json())
}

fn day_and_time(cx: &Context) -> (String, String) {
    let now = timestamp(cx.call.at_ms);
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
