//! The docs cannot drift: tables and schemas are generated, and the README's commands are run.
//!
//! `UPDATE_DOCS=1 cargo test --test cli documents` rewrites what is generated.

use std::fs;
use std::path::{Path, PathBuf};

use respire_conform::model::Rule;
use respire_conform::scenario::{Check, built_in};
use respire_conform::{host, text};
use serde_json::{Value, json};

use crate::support::{DEAF, Plugin, conform, stdout};

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn assert_current(path: &str, fresh: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(project(path), fresh).unwrap();
    }
    assert!(
        fs::read_to_string(project(path)).unwrap() == fresh,
        "{path} is out of date; run this test with UPDATE_DOCS=1"
    );
}

fn assert_table(path: &str, name: &str, head: &[&str], rows: impl Iterator<Item = Vec<String>>) {
    let (page, start) = (fs::read_to_string(project(path)).unwrap(), format!("<!-- generated: {name} -->\n"));
    let (before, rest) = page.split_once(&start).unwrap();
    let rows: String = rows.map(|row| format!("| {} |\n", row.join(" | "))).collect();
    let after = &rest[rest.find("<!-- end generated -->").unwrap()..];
    assert_current(
        path,
        &format!("{before}{start}| {} |\n|{}\n{rows}{after}", head.join(" | "), "---|".repeat(head.len())),
    );
}

#[test]
fn the_tables_of_rules_hosts_and_checks_are_current() {
    let rule =
        |rule: &Rule| vec![format!("`{rule}`"), rule.usual_level().label().to_owned(), rule.holds_when().to_owned()];
    assert_table("docs/rules.md", "rules", &["Rule", "Level", "Holds when"], Rule::ALL.iter().map(rule));
    let promises = |host: &&dyn host::Host| {
        vec![format!("`{}`", host.info().id), host.promises().describe().join("; ").replace('$', "\\$")]
    };
    assert_table("docs/rules.md", "promises", &["Host", "Default promises"], host::ALL.iter().map(promises));
    let known = |host: &&dyn host::Host| {
        vec![format!("`{}`", host.info().id), host.info().name.to_owned(), host.info().summary().known_from()]
    };
    assert_table("docs/hosts.md", "hosts", &["`--host`", "Host", "Known from"], host::ALL.iter().map(known));
    let checks = Check::meanings().into_iter().map(|(name, meaning)| vec![format!("`{name}`"), meaning]);
    assert_table("docs/scenarios.md", "checks", &["Check", "Holds when"], checks);
}

#[test]
fn the_schemas_are_current_and_accept_real_files() {
    let validator = |name: &str| {
        let schema = stdout(conform(&["schema", name]));
        assert_current(&format!("docs/schemas/{name}.json"), &schema);
        jsonschema::validator_for(&serde_json::from_str(&schema).unwrap()).unwrap()
    };
    let (scenario, config, report) = (validator("scenario"), validator("config"), validator("report"));
    for file in built_in().unwrap() {
        scenario
            .validate(&toml::from_str(&file.source.text).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", file.id));
    }
    assert!(!scenario.is_valid(&json!({"title": "t", "step": [{"sai": "hi"}]})));
    let settings: Value =
        toml::from_str(&fs::read_to_string(project("examples/deaf-plugin/respire-conform.toml")).unwrap()).unwrap();
    assert!(config.is_valid(&settings) && !config.is_valid(&json!({"promises": {"store": "sometimes"}})));
    report.validate(&Plugin::with_hook(DEAF).report(&["--only", "recall/*"]).1).unwrap();
}

#[test]
fn the_toml_in_the_docs_is_valid() {
    let plugin = Plugin::with_hook(DEAF);
    let blocks = |path: &str| blocks(&fs::read_to_string(project(path)).unwrap(), "toml");
    assert!(!blocks("docs/scenarios.md").is_empty() && !blocks("docs/ci.md").is_empty());
    for block in blocks("docs/scenarios.md") {
        plugin.write_beside("own/example.toml", &block);
        conform(&["list", "scenarios", "--scenarios", "own"]).current_dir(plugin.scratch.path()).assert().success();
    }
    for block in [blocks("docs/ci.md"), blocks("docs/rules.md")].concat() {
        plugin.write("respire-conform.toml", &block);
        plugin.conform(&["--only", "package.loads"]).assert().success();
    }
}

/// In a `console` block, each `$` line is run in a copy of the examples, and the lines after it must be in its output.
#[test]
fn the_readme_commands_print_what_it_shows() {
    let program = Path::new(env!("CARGO_BIN_EXE_respire-conform"));
    let path = format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let timeless = |text: &str| {
        text.split_whitespace()
            .map(|word| if word.contains('.') && word.parse::<f64>().is_ok() { "N" } else { word })
            .collect::<Vec<_>>()
            .join(" ")
    };
    for readme in ["README.md", "README.zh-CN.md"] {
        let scratch = tempfile::tempdir().unwrap();
        respire_conform::plugin::copy_tree(&project("examples"), &scratch.path().join("examples")).unwrap();
        let session = format!("\n{}", blocks(&fs::read_to_string(project(readme)).unwrap(), "console").concat());
        assert!(session.contains("\n$ respire-conform"), "{readme} shows no command");
        for (command, shown) in
            session.split("\n$ ").skip(1).map(|exchange| exchange.split_once('\n').unwrap_or((exchange, "")))
        {
            let output = std::process::Command::new("sh")
                .args(["-c", command])
                .env("PATH", &path)
                .env("NO_COLOR", "1")
                .current_dir(scratch.path())
                .output()
                .unwrap();
            let printed = String::from_utf8_lossy(&output.stdout);
            assert_eq!(
                output.status.code(),
                Some(i32::from(shown.contains("fail["))),
                "{readme}: {command}\n{printed}"
            );
            for piece in shown.lines().flat_map(|line| line.split('…')) {
                assert!(
                    timeless(&printed).contains(&timeless(piece)),
                    "{readme}: {command} does not print {}:\n{printed}",
                    text::quote(piece)
                );
            }
        }
    }
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    page.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}
