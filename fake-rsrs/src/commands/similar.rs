//! The duplicate check: `candidates`, and the pending answers of `remember`.

use serde_json::{Value, json};

use super::Context;
use crate::envelope::{Envelope, Item, Status};
use crate::ids::short;
use crate::library::{Entry, Library};

const DUPLICATE_SHARE: f32 = 0.8;
const PARENT_SHARE: f32 = 0.6;
const MAX_CANDIDATES: usize = 3;

/// The advice in a pending answer. It is about as long as the real engine's, because it uses up a plugin's budget.
const ADVICE: [&str; 7] = [
    "Read each candidate in full with `rsrs show` and then decide; repeating the call with --force and no reason is not a decision.",
    "① duplicate (bool): when the new text and a candidate state one and the same fact, merge them into a single entry with --merge-ids.",
    "② contradiction (bool): when the new text and a candidate cannot both be true, merge them and let the newer statement stand.",
    "③ obsolete (bool): when a candidate has been overtaken by events, update it so that its history stays, and do not remove it.",
    "④ linkable (bool): when the new text follows from a candidate or adds detail to it, store it beneath that entry with --parent.",
    "⑤ representation (keep_separate|merge|promote|uncertain): choose the one form that will serve a later reader of both best.",
    "Prefer an update, then a merge, then an attachment, then a new entry. While this answer is pending, nothing has been saved.",
];

type Scored<'a> = Vec<(f32, &'a Entry)>;

/// Returns the near duplicates of a text, and the entries that are only loosely similar.
fn similar<'a>(library: &'a Library, text: &str) -> (Scored<'a>, Scored<'a>) {
    let found = library.overlapping(text).into_iter();
    found
        .filter(|(share, entry)| !entry.trivial && *share >= PARENT_SHARE)
        .partition(|(share, _)| *share >= DUPLICATE_SHARE)
}

pub fn candidates(context: &Context) -> Envelope {
    let (merge, parent) = similar(&context.world.library, context.args.value("CONTENT"));
    let rows = |found: &Scored| -> Value {
        found.iter().map(|(score, entry)| json!({"score": score, "entry": entry.to_json()})).collect()
    };
    Envelope::ok("candidates", json!({"merge_count": merge.len(), "parent_count": parent.len()}))
        .details(json!({"merge": rows(&merge), "parent": rows(&parent)}))
}

/// Returns the pending answer that postpones a write, if similar entries exist.
pub fn pending(context: &mut Context) -> Option<Envelope> {
    let (merge, parent) = similar(&context.world.library, context.args.value("CONTENT"));
    let (named, action, summary) = match (merge.len(), parent.len()) {
        (0, 0) => return None,
        (0, count) => {
            (&parent, "attach with --parent", json!({"state": "parent_candidates", "count": count, "written": false}))
        }
        (merges, parents) => (
            &merge,
            "merge or attach",
            json!({
                "state": "candidates", "merge_count": merges, "parent_count": parents, "written": false,
            }),
        ),
    };
    let mut envelope = Envelope::new("remember", Status::Pending, summary);
    for (share, entry) in named.iter().take(MAX_CANDIDATES) {
        let value = format!("similarity={:.0}% title={}", share * 100.0, entry.title);
        envelope.items.push(Item { action: Some(action), ..Item::new(short(&entry.id), Status::Pending, value) });
        context.call.candidates.push(entry.id.clone());
    }
    if !merge.is_empty() {
        let ids = context.call.candidates.join(",");
        envelope.actions.push(format!(r#"rsrs remember "<combined content>" --merge-ids "{ids}""#));
    }
    envelope.actions.push(r#"rsrs remember "<content>" --parent <candidate id>"#.into());
    envelope.actions.extend(ADVICE.map(String::from));
    Some(envelope)
}
