//! Recall for an ordinary prompt: by meaning, and by keyword when that stalls.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use super::dispatch::{Setting, Told};
use super::hit_list;
use crate::engine::{Engine, Hit, Recalled};
use crate::prompt::keywords;

/// The promise is 7.5 s; the rest is for starting, and for ending the engine.
const RECALL_BUDGET: Duration = Duration::from_millis(7400);
/// However long the user allows the search by meaning, the keyword search keeps over a second.
const MAX_SEMANTIC_MS: u64 = 6000;

pub fn titles(setting: &Setting<'_>, query: &str) -> Told {
    let config = setting.config;
    if config.recall_limit == 0 {
        return ("recall-off", None);
    }
    let Some(engine) = setting.engine() else {
        return ("no-engine", None);
    };
    let semantic_budget = Duration::from_millis(config.semantic_timeout_ms.min(MAX_SEMANTIC_MS));
    let (outcome, mut hits) = match engine.recall(query, config.recall_limit, setting.deadline(semantic_budget)) {
        Recalled::Hits(hits) if hits.is_empty() => return ("no-hits", None),
        Recalled::Hits(hits) => ("recalled", hits),
        Recalled::Stalled => ("keyword-fallback", by_keyword(&engine, query, setting.deadline(RECALL_BUDGET))),
        Recalled::Failed => return ("recall-failed", None),
    };
    if config.recall_threshold > 0.0 {
        // The engine's scores are 32-bit: its 0.7 is a little under a 64-bit 0.7.
        hits.retain(|hit| hit.score.is_none_or(|score| score as f32 >= config.recall_threshold as f32));
    }
    hits.truncate(config.recall_limit);
    (outcome, hit_list::render(&hits, config.budget_chars.min(setting.delivery.max_chars)))
}

/// Memories that hold the query's keywords, those with the most first.
fn by_keyword(engine: &Engine, query: &str, deadline: Instant) -> Vec<Hit> {
    let mut found: Vec<(Hit, usize)> = Vec::new();
    for hit in keywords(query).iter().map_while(|keyword| engine.containing(keyword, deadline)).flatten() {
        match found.iter_mut().find(|(known, _)| known.short_id == hit.short_id) {
            Some((_, matches)) => *matches += 1,
            None => found.push((hit, 1)),
        }
    }
    found.sort_by_key(|&(_, matches)| Reverse(matches));
    found.into_iter().map(|(hit, _)| hit).collect()
}
