//! The recall for an ordinary prompt. It searches by meaning, and by keyword if that search stalls.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use super::dispatch::{Context, PromptResult};
use super::hit_list;
use crate::engine::{Engine, Hit, Recalled};
use crate::prompt::keywords;

/// The time limit of a recall. The promised limit is 7.5 s, and the rest is for starting and for killing the engine.
const RECALL_BUDGET: Duration = Duration::from_millis(7400);
/// The upper limit of `semantic_timeout_ms`. It leaves more than a second for the keyword search.
const MAX_SEMANTIC_MS: u64 = 6000;

/// Searches for `query`, and returns the titles of the hits as text for the model.
pub fn titles(context: &Context<'_>, query: &str) -> PromptResult {
    let config = context.config;
    if config.recall_limit == 0 {
        return ("recall-off", None);
    }
    let Ok(engine) = context.engine() else {
        return ("no-engine", None);
    };
    let semantic_budget = Duration::from_millis(config.semantic_timeout_ms.min(MAX_SEMANTIC_MS));
    let (outcome, mut hits) = match engine.recall(query, config.recall_limit, context.deadline(semantic_budget)) {
        Recalled::Hits(hits) if hits.is_empty() => return ("no-hits", None),
        Recalled::Hits(hits) => ("recalled", hits),
        Recalled::Stalled => ("keyword-fallback", by_keyword(&engine, query, context.deadline(RECALL_BUDGET))),
        Recalled::Failed => return ("recall-failed", None),
    };
    if config.recall_threshold > 0.0 {
        // The engine's scores are 32-bit: its 0.7 is a little under a 64-bit 0.7.
        hits.retain(|hit| hit.score.is_none_or(|score| score as f32 >= config.recall_threshold as f32));
    }
    hits.truncate(config.recall_limit);
    (outcome, hit_list::render(&hits, config.budget_chars.min(context.delivery.max_chars), context.delivery.has_shell))
}

/// Returns the memories that contain keywords of the query. Those with the most keywords come first.
fn by_keyword(engine: &Engine, query: &str, deadline: Instant) -> Vec<Hit> {
    let mut found: Vec<(Hit, usize)> = Vec::new();
    for keyword in keywords(query) {
        let Some(hits) = engine.containing(&keyword, deadline) else { break };
        for hit in hits {
            match found.iter_mut().find(|(known, _)| known.short_id == hit.short_id) {
                Some((_, matches)) => *matches += 1,
                None => found.push((hit, 1)),
            }
        }
    }
    found.sort_by_key(|&(_, matches)| Reverse(matches));
    found.into_iter().map(|(hit, _)| hit).collect()
}
