//! What a host's script can say, and what happens when it fails.

use respire_conform::model::Verdict;

use super::acme::Acme;
use crate::support::stderr;

const SCRIPT: &str = "host/host.mjs";
const RECALL: &str = "recall.reaches-model";
const CALLS_PLUGIN: &str = r#"const { value } = await callback({ event: "UserPromptSubmit", name: "on" }, () => this.plugin.on(prompt));
    seen("prompt", String(value));
    await new Promise((resolve) => setTimeout(resolve, 50));
    asked();"#;

#[test]
fn a_sound_plugin_passes_and_a_failed_hook_has_the_hosts_own_name() {
    let acme = Acme::new();
    let report = acme.play("recall/keywords");
    report.assert_passes(&[RECALL, "hook.no-orphans"]);
    assert_eq!(report.run.host, "custom:acme");

    acme.write("plugin/prompt.sh", "exit 5");
    assert_eq!(acme.play("recall/keywords").finding("hook.exit-zero").message, "the said hook failed: exit 5");
}

#[test]
fn the_harness_times_and_ends_a_hook() {
    let acme = Acme::new().with(SCRIPT, "5000", "300");
    acme.write("plugin/prompt.sh", "exec sleep 30");
    acme.play("recall/keywords").assert_result(1, "hook.in-time", Verdict::Fail);
}

#[test]
fn a_result_that_depends_on_an_unknown_is_undetermined() {
    let acme = Acme::new().with(
        SCRIPT,
        "{ context: output.stdout }",
        "unknown('whether text arrives') ? {} : { context: output.stdout }",
    );
    let report = acme.play("recall/keywords");
    report.assert_result(3, RECALL, Verdict::Undetermined);
    assert!(report.finding(RECALL).message.contains("whether text arrives"), "{report}");
}

#[test]
fn a_fact_that_is_left_out_is_unknown() {
    let acme = Acme::new().with("host/host.toml", "cwd = \"plugin\"", "");
    acme.play("recall/keywords").assert_result(3, RECALL, Verdict::Undetermined);
}

#[test]
fn the_script_says_which_exit_code_is_a_reply() {
    let acme = Acme::new();
    acme.write("plugin/stop.sh", r#"[ "$AGAIN" = true ] || { echo Save it with rsrs.; exit 7; }"#);
    acme.play("recall/keywords").assert_passes(&["hook.exit-zero"]);
    let acme = acme.with(SCRIPT, "{ block: output.stdout }", "{ block: output.stdout, failed: true }");
    acme.play("recall/keywords").assert_result(1, "hook.exit-zero", Verdict::Fail);

    let acme = Acme::new().with("plugin/prompt.sh", "-f4", "-f4; exit 10");
    let acme =
        acme.with(SCRIPT, "{ context: output.stdout }", "{ context: output.stdout, failed: output.code !== 10 }");
    acme.play("recall/keywords").assert_passes(&["hook.exit-zero", RECALL]);
}

#[test]
fn a_script_that_fails_while_it_loads_the_plugin_gives_no_verdict() {
    for (find, put, cause) in [
        ("serve({", "serve({{", "SyntaxError"),
        ("serve({", "({", "call `serve`"),
        ("timeout_ms", "timeout", "`hooks[0].timeout`"),
    ] {
        let error = stderr(&mut Acme::new().with(SCRIPT, find, put).playing("recall/keywords"), 3);
        assert!(error.contains("the host's script failed in `inspect`") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_script_that_fails_in_a_scenario_is_never_the_plugins_failure() {
    let broken = [
        (Acme::new().with(SCRIPT, "output.code", "output.nothing.code"), "host.mjs:10"),
        (Acme::new().with(SCRIPT, "stdin: step.prompt", "stdin: process.exit(9)"), "exit 9"),
        (Acme::new().with(SCRIPT, "stdin:", "files: { '/etc/acme': '' }, stdin:"), "`/etc/acme` is not"),
        (Acme::importing("process.exit(9);"), "outside any callback"),
        (Acme::importing(""), "neither `asked` nor `blocked`"),
    ];
    for (acme, cause) in broken {
        acme.write("plugin/index.mjs", "");
        let report = acme.play("recall/keywords");
        report.assert_result(3, RECALL, Verdict::Error);
        assert!(report.finding(RECALL).message.contains(cause), "{report}");
    }
}

#[test]
fn an_imported_plugin_that_ends_the_host_is_at_fault() {
    for code in ["process.exit(1)", "void setTimeout(() => { throw new Error('late'); })"] {
        let acme = Acme::importing(CALLS_PLUGIN);
        acme.write("plugin/index.mjs", &format!("export const on = () => {code};"));
        acme.play("recall/keywords").assert_result(1, "hook.exit-zero", Verdict::Fail);
    }
}
