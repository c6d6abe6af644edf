//! `diff` between folders and saved reports.

use std::fs;

use crate::support::good_plugin::Package;
use crate::support::{conform, stderr, stdout};

const ONLY: [&str; 4] = ["--only", "recall/keywords", "--only", "store/receipt-warn"];

fn deaf_plugin() -> Package {
    let package = Package::for_host("kimi");
    package.replace("scripts/recall.py", "text[:QUERY_CHARACTERS]", "'nothing'");
    package
}

#[test]
fn a_regression_is_named_even_if_the_new_baseline_accepts_it() {
    let (old, new) = (Package::for_host("kimi"), deaf_plugin());
    new.add("respire-conform.toml", "[[baseline]]\nrule = 'recall.reaches-model'\nscenario = 'recall/keywords'\n");
    let output = conform(&["diff"]).arg(old.path()).arg(new.path()).args(ONLY).assert().code(1);
    let text = String::from_utf8_lossy(&output.get_output().stdout);
    assert!(text.contains("Broke\n  recall.reaches-model (MUST)  recall/keywords"), "{text}");
}

#[test]
fn a_fix_and_a_changed_message_are_listed_against_a_saved_report() {
    let (old, new, folder) = (deaf_plugin(), Package::for_host("kimi"), tempfile::tempdir().unwrap());
    new.replace("scripts/hook.py", r#"payload["prompt"]))"#, r#"payload["prompt"]) + " <b>@all")"#);
    let saved = folder.path().join("old.json");
    fs::write(&saved, stdout(conform(&["--format", "json"]).arg(old.path()).args(ONLY))).unwrap();

    let page = stdout(conform(&["diff", "--format", "markdown"]).arg(&saved).arg(new.path()).args(ONLY));
    assert!(page.contains("### Fixed\n\n- **recall\\.reaches\\-model"), "{page}");
    assert!(page.contains("### Messages that changed") && page.contains("\\<b\\>\\@all"), "{page}");
    conform(&["diff"]).arg(&saved).arg(&saved).assert().success();
    assert!(stderr(conform(&["diff"]).arg(&saved), 2).contains("takes two"));
}
