//! A host's folder on the command line: it runs only when it is named, and only in the sandbox.

use std::fs;

use respire_conform::model::Verdict;

use super::acme::Acme;
use crate::support::{report, rerun, stderr, stdout};

#[test]
fn a_config_cannot_name_a_hosts_folder() {
    let acme = Acme::new();
    for (host, cause) in [("custom:acme", "name it yourself with --host"), ("../host", "unknown host")] {
        acme.write("plugin/respire-conform.toml", &format!("host = {host:?}"));
        let error = stderr(&mut acme.conform(&["plugin"]), 2);
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_script_cannot_write_outside_the_sandbox() {
    let acme = Acme::new();
    let outside = acme.path("written");
    let write = format!("try {{ fs.writeFileSync({:?}, ''); }} catch {{}}\nserve({{", outside.display().to_string());
    let acme = acme.with("host/host.mjs", "serve({", &write);
    acme.play("recall/keywords").assert_passes(&["recall.reaches-model"]);
    assert!(!outside.exists());
    assert_eq!(fs::read_dir(acme.path("host")).unwrap().count(), 2);
}

#[test]
fn a_failure_can_be_rerun_and_put_into_a_baseline() {
    let acme = Acme::new();
    let failed = acme.play("recall/nomem");
    report(rerun(failed.finding("recall.nomem")).current_dir(acme.path(""))).assert_result(
        1,
        "recall.nomem",
        Verdict::Fail,
    );
    acme.conform(&["baseline", "--host", "host", "plugin", "--only", "recall/nomem"]).assert().success();
    assert!(fs::read_to_string(acme.path("plugin/respire-conform.toml")).unwrap().contains("custom:acme"));
    acme.playing("recall/nomem").assert().success();
}

#[test]
fn try_shows_the_error_of_a_script() {
    let acme = Acme::importing("throw new Error('my own mistake');");
    acme.write("plugin/index.mjs", "");
    let page = stdout(&mut acme.conform(&["try", "--host", "host", "plugin", "--prompt", "deploy"]));
    assert!(page.contains("my own mistake"), "{page}");
}

#[test]
fn a_workflow_names_the_hosts_folder_only_if_the_repository_has_it() {
    let acme = Acme::new();
    acme.write("plugin/respire-conform.toml", "");
    let init = ["init", "--host", "host", "plugin", "--workflow"];
    acme.write("plugin/.git/HEAD", "");
    let error = stderr(&mut acme.conform(&init), 2);
    assert!(error.contains("a workflow would not find"), "{error}");
    assert!(!acme.path("plugin/.github").exists());

    fs::rename(acme.path("plugin/.git"), acme.path(".git")).unwrap();
    acme.conform(&init).assert().success();
    let workflow = fs::read_to_string(acme.path(".github/workflows/respire-conform.yml")).unwrap();
    assert!(workflow.contains("plugin: \"plugin\"\n          host: \"host\"\n"), "{workflow}");
}
