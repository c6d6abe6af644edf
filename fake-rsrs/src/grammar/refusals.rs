//! The arguments that parse, but that a command refuses in every state of the engine.

use super::parts::is_timestamp;
use super::{Args, GATED_KINDS, KINDS};
use crate::Generation;

/// Returns why the command refuses these arguments.
pub fn refusal(args: &Args, generation: Generation) -> Option<String> {
    let command = args.command.as_str();
    if matches!(command, "remember" | "update")
        && let Some(level) = args.text("importance")
        && !matches!(level, "important" | "trivial")
    {
        return Some(format!("importance must be important/trivial (two levels), got {level:?}"));
    }
    // The first generation reads an unknown kind as `context`.
    if matches!(command, "remember" | "update" | "recall")
        && generation == Generation::Second
        && let Some(kind) = args.text("type").or(args.text("kind"))
        && !KINDS.iter().chain(&GATED_KINDS).any(|known| kind.trim().eq_ignore_ascii_case(known))
    {
        return Some(format!("unsupported_metadata: unknown memory kind {kind:?}"));
    }
    let cases = if command == "review" { review_cases(args) } else { other_cases(args) };
    cases.into_iter().find(|(applies, _)| *applies).map(|(_, reason)| reason.to_owned())
}

/// Returns each case that a command refuses, as whether it applies and the reason.
fn other_cases(args: &Args) -> Vec<(bool, &'static str)> {
    let has = |name: &str| args.has(name);
    match args.command.as_str() {
        "remember" => vec![
            (
                (has("supersedes") || has("see-also")) && args.text("importance") != Some("important"),
                "--supersedes and --see-also need --importance important",
            ),
            (has("merge-ids") && args.list("merge-ids").is_empty(), "a merge needs at least one entry"),
        ],
        "recall" => vec![
            (
                has("render-budget-base64") && !has("titles") && !has("brief"),
                "a render budget needs --titles or --brief",
            ),
            (
                has("render-min-score") && !has("render-budget-base64") && !has("brief"),
                "--render-min-score needs a render budget",
            ),
        ],
        "retitle" => vec![(!has("title"), "retitle needs --title")],
        "diary" => vec![(has("date") && (has("from") || has("to")), "--date cannot be used with --from or --to")],
        "inject" => vec![(
            (has("preview") || has("expected")) && args.text("id") != Some("codex"),
            "--preview and --expected need --id codex",
        )],
        "classify-config" => {
            vec![((has("key-stdin") || has("model")) && !has("set"), "--key-stdin and --model need --set")]
        }
        "snapshot" => vec![(
            matches!(args.action.as_deref(), Some("restore" | "recover")) && !has("confirm"),
            "this snapshot command needs --confirm",
        )],
        _ => Vec::new(),
    }
}

fn review_cases(args: &Args) -> Vec<(bool, &'static str)> {
    let has = |name: &str| args.has(name);
    let changes = has("revoke") || has("review-at") || has("clear");
    let has_scope = has("project") || has("device") || has("target-version");
    vec![
        (has("due") == has("ID"), "--due takes no id, and the other review actions need a full id"),
        (args.text("review-at").is_some_and(|time| !is_timestamp(time)), "--review-at needs YYYY-MM-DDTHH:MM:SS.SSSZ"),
        (has("input") && !has("draft") && !has("confirm"), "--input is only for --draft and --confirm"),
        (has("confirm") != has("approval"), "--confirm and --approval need each other"),
        (has("confirm") && !has("input"), "--confirm needs --input"),
        (has("revoke") != has("reason"), "--revoke and --reason need each other"),
        (changes != has("expected-memory-revision"), "--expected-memory-revision goes with --revoke and date changes"),
        (has_scope && !has("due"), "--project, --device and --target-version are only for --due"),
    ]
}
