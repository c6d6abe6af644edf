//! `recall`: the entries that share words with a query.

use serde_json::{Value, json};

use super::{Context, browse, status};
use crate::FaultKind;
use crate::envelope::{Envelope, Item, Status};
use crate::ids::{self, short};
use crate::library::{Entry, Library};

pub fn recall(cx: &mut Context) -> Envelope {
    if cx.due.take(FaultKind::IndexPending) {
        return status::index_pending("recall");
    }
    let unindexed = cx.due.take_unindexed().unwrap_or(0);
    let hits = ranked(cx);
    let mut summary = summary(cx, &hits, unindexed);
    if hits.is_empty() {
        return Envelope::new("recall", Status::Skip, summary).items([Item::new("results", Status::Skip, "0")]);
    }

    let (args, library) = (cx.args, &cx.world.library);
    let linked = hits.iter().filter(|_| !args.flag("no-related"));
    let related: Vec<_> = linked.flat_map(|(_, entry)| related(library, entry)).collect();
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
        cx.call.hits.push(entry.id.clone());
        entry.recall_count += 1;
        cx.world.library.put(entry);
    }
    envelope
}

fn ranked(cx: &Context) -> Vec<(f32, Entry)> {
    let args = cx.args;
    let found = cx.world.library.overlapping(args.value("QUERY")).into_iter();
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

fn related(library: &Library, source: &Entry) -> Vec<Value> {
    let newer = source.superseded_by.iter().map(|id| (id, "new_version"));
    let older = source.supersedes.iter().map(|id| (id, "old_version"));
    let others = source.see_also.iter().map(|id| (id, "see_also"));
    let link = |(id, relation): (&String, &str)| {
        let title = &library.get(id)?.title;
        Some(json!({"id": id, "title": title, "source_id": source.id, "relation": relation}))
    };
    newer.chain(older).chain(others).filter_map(link).collect()
}

fn summary(cx: &Context, hits: &[(f32, Entry)], unindexed: u32) -> Value {
    let best = hits.first().map_or(0.0, |(score, _)| *score);
    json!({
        "query": cx.args.value("QUERY"), "count": hits.len(), "budget": null,
        "query_log_id": ids::uuid(cx.call.at_ms, 0, 4),
        "recall_mode": cx.args.text("mode").unwrap_or("fast"), "selection_fallback": null,
        "embedding_model": "m3", "routing": {"ablate": "", "route_on": true, "temporal": false},
        "retrieval": {"best_cos": best, "best_pre_floor": best}, "best_cos": best, "best_pre_floor": best,
        "dropped_by_floor": null, "cos_gate": null, "filtered_by_score": null,
        "intent": if cx.args.value("intent") == "howto" { "howto" } else { "fact" },
        "procedure_pass": 0, "procedure_promoted": false, "index_pending": unindexed,
        "indexed_candidates": cx.world.library.alive().saturating_sub(unindexed as usize),
        "lexical_candidates": unindexed,
    })
}
