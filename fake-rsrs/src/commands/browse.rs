//! The commands `list`, `show`, `tree` and `chain`, which read entries without a search.

use serde_json::{Value, json};

use super::Context;
use super::dispatch::CommandResult;
use super::edit::find;
use crate::envelope::{Envelope, Item, Status};
use crate::ids::short;
use crate::library::{Entry, Library};

pub fn list(context: &Context) -> Envelope {
    let args = context.args;
    let mut entries: Vec<_> = (context.world.library.live().rev())
        .filter(|entry| entry.updated_at.as_str() >= args.value("since"))
        .filter(|entry| !(args.flag("since-resort") && entry.seeded))
        .collect();
    entries.sort_by(|a, b| b.updated_at.cmp(&a.updated_at));
    entries.truncate(args.count("limit"));
    let details = entries.iter().map(|entry| {
        let mut row = entry.to_json();
        row["recall_count"] = json!(entry.recall_count);
        if args.flag("metadata")
            && let Some(fields) = row.as_object_mut()
        {
            fields.shift_remove("content");
        }
        row
    });
    let summary = json!({
        "count": entries.len(), "limit": args.count("limit"), "filter": args.text("since"),
        "profile": context.world.home.data_dir(),
    });
    Envelope::ok("list", summary).items(entries.iter().copied().map(title_item)).details(details.collect())
}

pub fn show(context: &Context) -> Envelope {
    let library = &context.world.library;
    let id = context.args.value("ID");
    let Some(entry) = library.live().find(|entry| short(&entry.id) == short(id)) else {
        return Envelope::new("show", Status::Fail, json!({"id": id}))
            .items([Item::new("entry", Status::Fail, "not found")])
            .error("entry: not found");
    };
    let children = library.children(&entry.id).map(|child| {
        let summary: String = child.content.chars().take(80).collect();
        json!({"id": child.id, "title": child.title, "summary": summary})
    });
    Envelope::ok("show", json!({"id": entry.id, "title": entry.title}))
        .items([Item::ok("entry", short(&entry.id))])
        .details(json!({
            "entry": entry.to_json(), "ancestors": ancestors(library, entry),
            "children": children.collect::<Value>(), "recall_count": entry.recall_count,
        }))
}

pub fn tree(context: &Context) -> CommandResult {
    let library = &context.world.library;
    let roots = match context.args.text("from") {
        Some(name) => vec![find(context, name)?],
        None => library.live().filter(|entry| library.get(&entry.parent_id).is_none()).cloned().collect(),
    };
    let depth = context.args.count("depth").min(library.live().count());
    Ok(Envelope::ok("tree", json!({"count": roots.len()}))
        .items(roots.iter().map(title_item))
        .details(roots.iter().map(|root| node(library, root, depth)).collect()))
}

pub fn chain(context: &Context) -> CommandResult {
    let library = &context.world.library;
    let depth = context.args.count("depth");
    let entry = find(context, context.args.value("ID"))?;
    Ok(Envelope::ok("chain", json!({"id": entry.id, "depth": depth})).items([title_item(&entry)]).details(json!({
        "entry": entry.to_json(),
        "ancestors": library.ancestors(&entry).map(Entry::to_json).collect::<Value>(),
        "descendants": descendants(library, &entry, depth).map(Entry::to_json).collect::<Value>(),
    })))
}

pub fn ancestors(library: &Library, entry: &Entry) -> Value {
    library.ancestors(entry).map(|above| json!({"id": above.id, "title": above.title})).collect()
}

fn descendants<'a>(library: &'a Library, root: &Entry, depth: usize) -> impl Iterator<Item = &'a Entry> {
    library.live().filter(move |entry| library.ancestors(entry).take(depth).any(|above| above.id == root.id))
}

/// Returns an entry as a node of `tree`, with `depth` levels of children.
fn node(library: &Library, entry: &Entry, depth: usize) -> Value {
    let below = descendants(library, entry, usize::MAX).count();
    let mut children = Vec::new();
    if depth > 0 {
        children.extend(library.children(&entry.id).map(|child| node(library, child, depth - 1)));
    }
    json!({
        "id": entry.id, "title": entry.title, "kind": entry.kind, "is_leaf": below == 0, "descendants": below,
        "children": children,
    })
}

fn title_item(entry: &Entry) -> Item {
    Item::ok(short(&entry.id), entry.shown_title())
}
