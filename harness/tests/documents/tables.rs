//! The generated tables and JSON Schemas.

use assert_cmd::assert::OutputAssertExt;
use respire_conform::host;
use respire_conform::model::Rule;
use respire_conform::play::real::live_host;
use respire_conform::scenario::{Check, built_in};
use respire_conform::text::{Language, translate};
use serde_json::{Value, json};

use crate::pages::{assert_current, assert_section, project, read};
use crate::program::{conform, report};

fn heading(columns: &[&str]) -> String {
    format!("| {} |\n|{}\n", columns.join(" | "), "---|".repeat(columns.len()))
}

fn table_of_rules(columns: &[&str]) -> String {
    let mut table = heading(columns);
    for rule in Rule::ALL {
        let level = translate(rule.usual_level().label());
        // In a table of Markdown, a bar ends the cell.
        table += &format!("| `{rule}` | {level} | {} |\n", translate(rule.holds_when()).replace('|', "\\|"));
    }
    table
}

#[test]
fn the_tables_of_rules_and_promises_are_current() {
    assert_section("docs/rules.md", "rules", &table_of_rules(&["Rule", "Level", "It passes when"]));
    let chinese = Language::Chinese.during(|| table_of_rules(&["规则", "级别", "通过条件"]));
    assert_section("docs/rules.zh-CN.md", "rules", &chinese);

    let mut promises = heading(&["Host", "Default promises"]);
    for host in host::ALL {
        let described = host.promises().describe().join("; ").replace('$', "\\$");
        promises += &format!("| `{}` | {described} |\n", host.info().id);
    }
    assert_section("docs/rules.md", "promises", &promises);
}

#[test]
fn the_table_of_hosts_is_current() {
    let mut table = heading(&["`--host`", "Host", "Known from"]);
    for host in host::ALL {
        let info = host.info();
        table += &format!("| `{0}` | [{1}](hosts/{0}.md) | {2} |\n", info.id, info.name, info.summary().known_from());
    }
    assert_section("docs/hosts.md", "hosts", &table);
}

#[test]
fn the_table_of_checks_is_current() {
    let mut table = heading(&["Check", "It passes when"]);
    for (name, meaning) in Check::meanings() {
        table += &format!("| `{name}` | {meaning} |\n");
    }
    assert_section("docs/scenarios.md", "checks", &table);
}

#[test]
fn the_table_of_recorded_cases_is_current() {
    let mut table = heading(&["Host", "Version", "Recorded cases"]);
    for host in host::ALL {
        if live_host(*host).is_none() {
            continue;
        }
        let info = host.info();
        let lines_in = |file| read(&format!("harness/recordings/{}/{file}", info.id)).lines().count();
        let cases = lines_in("outcomes.jsonl") + lines_in("habits.jsonl");
        table += &format!("| {} | {} | {cases} |\n", info.name, info.version);
    }
    assert_section("docs/live.md", "cases", &table);
}

/// Checks that the saved schema is the one that the program prints, and returns a validator for it.
fn current_schema(name: &str) -> jsonschema::Validator {
    let printed = conform(&project(""), &["schema", name]).assert().success();
    let schema = str::from_utf8(&printed.get_output().stdout).unwrap();
    assert_current(&format!("docs/schemas/{name}.json"), schema);
    jsonschema::validator_for(&serde_json::from_str(schema).unwrap()).unwrap()
}

#[test]
fn the_scenario_schema_is_current_and_accepts_the_built_in_scenarios() {
    let schema = current_schema("scenario");
    for file in built_in().unwrap() {
        let scenario: Value = toml::from_str(&file.source.text).unwrap();
        schema.validate(&scenario).unwrap_or_else(|error| panic!("{}: {error}", file.id));
    }
    assert!(!schema.is_valid(&json!({"title": "t", "step": [{"sai": "hi"}]})));
}

#[test]
fn the_config_schema_is_current_and_accepts_the_example() {
    let schema = current_schema("config");
    schema.validate(&toml::from_str(&read("examples/deaf-plugin/respire-conform.toml")).unwrap()).unwrap();
    assert!(!schema.is_valid(&json!({"promises": {"store": "sometimes"}})));
}

#[test]
fn the_report_schema_is_current_and_accepts_a_real_report() {
    let report = report(&mut conform(&project(""), &["examples/deaf-plugin", "--only", "recall/*"]));
    current_schema("report").validate(&report).unwrap();
}
