//! The command `recall`, which finds the entries that share words with a query.

use serde_json::{Value, json};

use super::{Context, browse, status};
use crate::FaultKind;
use crate::envelope::{Envelope, Item, Status};
use crate::ids::{self, short};
use crate::library::{Entry, Library};

pub fn recall(context: &mut Context) -> Envelope {
    if context.due.take(FaultKind::IndexPending) {
        return status::index_pending("recall");
    }
    let unindexed = context.due.take_unindexed().unwrap_or(0);
    let hits = ranked(context);
    let mut summary = summary(context, &hits, unindexed);
    if hits.is_empty() {
        return Envelope::new("recall", Status::Skip, summary).items([Item::new("results", Status::Skip, "0")]);
    }

    let args = context.args;
    let library = &context.world.library;
    let mut related = Vec::new();
    if !args.flag("no-related") {
        for (_, entry) in &hits {
            related.extend(links_of(library, entry));
        }
    }
    summary["limit"] = json!(args.count("limit"));
    summary["project"] = json!(args.text("project"));
    summary["related"] = json!(related.len());
    let items = hits.iter().map(|(score, entry)| {
        let note = if entry.superseded_by.is_some() { " [superseded]" } else { "" };
        Item::ok(short(&entry.id), format!("{score:.3} {}{note}", entry.shown_title()))
    });
    let details = hits.iter().map(|(score, entry)| {
        if args.flag("titles") {
            json!({"id": entry.id, "title": entry.title, "score": score, "superseded_by": entry.superseded_by})
        } else {
            json!({
                "score": score, "entry": entry.to_json(),
                "ancestors": browse::ancestors(library, entry), "superseded_by": entry.superseded_by,
            })
        }
    });
    let envelope = Envelope { related, ..Envelope::ok("recall", summary).items(items).details(details.collect()) };

    for (_, mut entry) in hits {
        context.call.hits.push(entry.id.clone());
        entry.recall_count += 1;
        context.world.library.put(entry);
    }
    envelope
}

/// Returns the matching entries with their scores, best first.
fn ranked(context: &Context) -> Vec<(f32, Entry)> {
    let args = context.args;
    let found = context.world.library.overlapping(args.value("QUERY")).into_iter();
    let mut hits: Vec<_> = found
        .filter(|(_, entry)| args.text("type").is_none_or(|kind| kind.eq_ignore_ascii_case(&entry.kind)))
        .filter(|(_, entry)| args.text("project").is_none_or(|project| project == entry.project))
        // One shared word scores over 0.5, so that it clears the plugins' default thresholds.
        .map(|(share, entry)| (entry.fixed_score.unwrap_or(0.5 + 0.45 * share), entry.clone()))
        .collect();
    hits.sort_by(|a, b| b.0.total_cmp(&a.0));
    hits.truncate(args.count("limit"));
    hits
}

/// Returns the entries that `source` links to, as rows of the envelope's `related` list.
fn links_of(library: &Library, source: &Entry) -> Vec<Value> {
    let newer = source.superseded_by.iter().map(|id| (id, "new_version"));
    let older = source.supersedes.iter().map(|id| (id, "old_version"));
    let others = source.see_also.iter().map(|id| (id, "see_also"));
    let link = |(id, relation): (&String, &str)| {
        let title = &library.get(id)?.title;
        Some(json!({"id": id, "title": title, "source_id": source.id, "relation": relation}))
    };
    newer.chain(older).chain(others).filter_map(link).collect()
}

fn summary(context: &Context, hits: &[(f32, Entry)], unindexed: u32) -> Value {
    let best = hits.first().map_or(0.0, |(score, _)| *score);
    json!({
        "query": context.args.value("QUERY"), "count": hits.len(), "budget": null,
        "query_log_id": ids::uuid(context.call.at_ms, 0, 4),
        "recall_mode": context.args.text("mode").unwrap_or("fast"), "selection_fallback": null,
        "embedding_model": context.world.model_name(), "routing": {"ablate": "", "route_on": true, "temporal": false},
        "retrieval": {"best_cos": best, "best_pre_floor": best}, "best_cos": best, "best_pre_floor": best,
        "dropped_by_floor": null, "cos_gate": null, "filtered_by_score": null,
        "intent": if context.args.value("intent") == "howto" { "howto" } else { "fact" },
        "procedure_pass": 0, "procedure_promoted": false, "index_pending": unindexed,
        "indexed_candidates": context.world.library.live_count().saturating_sub(unindexed as usize),
        "lexical_candidates": unindexed,
    })
}
