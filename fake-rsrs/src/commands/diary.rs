//! The command `diary`, which finds entries by substring and date, and the two commands for diary fragments.

use serde_json::{Value, json};

use super::Context;
use super::dispatch::CommandResult;
use super::edit::find;
use crate::envelope::{Envelope, Item};
use crate::ids::short;
use crate::library::{DEVICE, Entry};

const EXCERPT_CHARS: usize = 500;
/// The number of characters that an excerpt shows before the match.
const LEAD_CHARS: usize = 100;

pub fn diary(context: &mut Context) -> Envelope {
    let args = context.args;
    let word = args.value("contains");
    let entries: Vec<_> = (context.world.library.live().rev())
        .filter(|entry| position(&entry.title, word).or_else(|| position(&entry.content, word)).is_some())
        .filter(|entry| args.text("date").is_none_or(|day| entry.day() == day))
        .filter(|entry| args.text("from").is_none_or(|day| entry.day() >= day))
        .filter(|entry| args.text("to").is_none_or(|day| entry.day() <= day))
        .take(args.count("limit"))
        .collect();
    context.call.hits = entries.iter().map(|entry| entry.id.clone()).collect();
    let details = entries.iter().map(|entry| {
        let start = excerpt_start(entry, word);
        let content: String = entry.content.chars().skip(start).take(EXCERPT_CHARS).collect();
        json!({
            "id": entry.id, "created_at": entry.created_at, "day": entry.day(), "kind": entry.kind,
            "importance": entry.importance(), "title": entry.title, "content": content,
            "device": DEVICE, "modified_by": DEVICE,
        })
    });
    Envelope::ok("diary", json!({"count": entries.len()}))
        .items(entries.iter().map(|entry| Item::ok(&entry.id, entry.shown_title())))
        .details(details.collect())
}

pub fn search(context: &Context) -> Envelope {
    let query = context.args.value("QUERY");
    let found = context.world.library.overlapping(query).into_iter().filter(|(_, entry)| entry.trivial);
    let pieces = found.take(context.args.count("limit"));
    fragments(
        context,
        pieces.map(|(score, entry)| fragment_json(context, entry, excerpt_start(entry, query), score)).collect(),
    )
}

pub fn fragment(context: &Context) -> CommandResult {
    let entry = find(context, context.args.value("ID"))?;
    let name = context.args.value("FRAGMENT");
    let start = name.strip_prefix(short(&entry.id)).and_then(|rest| rest.strip_prefix('-')?.parse().ok());
    match start {
        Some(start) if entry.trivial && start <= entry.content.chars().count() => {
            Ok(fragments(context, vec![fragment_json(context, &entry, start, 1.0)]))
        }
        _ => Err(Envelope::invalid_input(format!("no such fragment: {name}")).into()),
    }
}

/// Returns the fragment of an entry that begins at the character `start`. The fragment's id records that position.
fn fragment_json(context: &Context, entry: &Entry, start: usize, score: f32) -> Value {
    let text: String = entry.content.chars().skip(start).take(context.args.count("max-chars")).collect();
    let end = start + text.chars().count();
    json!({
        "source_kind": "diary", "evidence_state": "recorded", "source_id": entry.id,
        "fragment_id": format!("{}-{start}", short(&entry.id)), "source_version": entry.updated_at,
        "date": entry.day(), "title": entry.title, "project": entry.project, "start": start, "end": end,
        "text": text, "score": score, "truncated": end < entry.content.chars().count(),
    })
}

fn fragments(context: &Context, items: Vec<Value>) -> Envelope {
    let truncated = items.iter().any(|item| item["truncated"] == true);
    Envelope::ok(&context.args.command, json!({"count": items.len()})).details(json!({
        "items": items, "semantic_ready": false, "pending_fragments": 0, "truncated": truncated,
        "max_chars": context.args.count("max-chars"), "offset_unit": "chars",
    }))
}

fn excerpt_start(entry: &Entry, word: &str) -> usize {
    position(&entry.content, word).unwrap_or(0).saturating_sub(LEAD_CHARS)
}

/// Returns the position of `word` in `text`, counted in characters and ignoring case.
fn position(text: &str, word: &str) -> Option<usize> {
    let text = text.to_lowercase();
    text.find(&word.to_lowercase()).map(|byte| text[..byte].chars().count())
}
