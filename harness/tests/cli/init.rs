//! `init` writes a config and a workflow, and overwrites neither.

use std::fs;

use respire_conform::model::Verdict;

use crate::support::good_plugin::Package;
use crate::support::{conform, report, stderr, stdout};

#[test]
#[ignore = "plays a whole suite"]
fn the_config_has_what_the_plugin_keeps_and_switches_nothing_off() {
    let package = Package::for_host("kimi");
    let guard = r#"words[:1] == ["rsrs"] and "remember" in words and ("--force" in words or "--parent" not in words)"#;
    package.replace("scripts/hook.py", r#"words[:2] == ["rsrs", "remember"] and "--force" in words"#, guard);
    package.replace("scripts/hook.py", "    log(settings, event)\n", "");
    conform(&["init"]).arg(package.path()).assert().success();

    let config = fs::read_to_string(package.path().join("respire-conform.toml")).unwrap();
    for line in ["host = \"kimi\"", "store = \"write\"", "guard = true", "mcp = true"] {
        assert!(config.lines().any(|own| own == line), "{line} is not in\n{config}");
    }
    assert!(["log =", "fallback =", "platforms ="].iter().all(|key| !config.contains(key)), "{config}");
    package.replace("scripts/hook.py", guard, "False");
    let later = report(conform(&["--only", "tool/guard", "--only", "log/*"]).arg(package.path()));
    later.assert_result(1, "tool.guard", Verdict::Fail);
    assert!(later.verdicts("log.bounded").contains(&Verdict::Warn), "{later}");
}

#[test]
fn a_plugin_that_does_not_load_gets_its_host_and_a_workflow_and_nothing_is_overwritten() {
    let package = Package::for_host("kimi");
    package.replace("kimi.plugin.json", "\"name\"", "\"title\"");
    let text = stdout(conform(&["init"]).arg(package.path()));
    assert!(text.contains("with 0 promises") && text.contains("messages"), "{text}");
    let path = package.path().join("respire-conform.toml");
    let config = fs::read_to_string(&path).unwrap();

    assert!(stderr(conform(&["init"]).arg(package.path()), 2).contains("already exists"));
    conform(&["init", "--workflow"]).arg(package.path()).assert().success();
    let workflow = fs::read_to_string(package.path().join(".github/workflows/respire-conform.yml")).unwrap();
    assert!(workflow.ends_with("plugin: \".\"\n"), "{workflow}");
    assert!(stderr(conform(&["init", "--workflow"]).arg(package.path()), 2).contains("already exists"));
    assert_eq!(fs::read_to_string(path).unwrap(), config);
}
