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

#[test]
fn the_host_schema_and_its_tables_are_current() {
    let schema = current_schema("host");
    schema.validate(&toml::from_str(&read("harness/hosts/antigravity/host.toml")).unwrap()).unwrap();
    assert!(!schema.is_valid(&json!({"id": "acme"})));

    let schema: Value = serde_json::from_str(&read("docs/schemas/host.json")).unwrap();
    let definitions = &schema["definitions"];
    assert_section("docs/host-protocol.md", "keys", &table_of_keys(&schema, definitions));
    assert_section("docs/host-protocol.md", "commands", &table_of_keys(&definitions["Commands"], definitions));
}

/// The keys of an object in a schema, each with its meaning and with the names that it can hold.
fn table_of_keys(object: &Value, definitions: &Value) -> String {
    let mut table = heading(&["Key", "Meaning"]);
    for (key, property) in object["properties"].as_object().unwrap() {
        let is_required = object["required"].as_array().is_some_and(|keys| keys.contains(&json!(key)));
        let mut meaning = property["description"].as_str().unwrap().replace('\n', " ");
        let reference = [&property["allOf"][0], &property["anyOf"][0], &property["additionalProperties"]]
            .into_iter()
            .find_map(|part| part["$ref"].as_str()?.rsplit('/').next());
        let names = reference.filter(|name| *name != "Moment").map(|name| names_in(&definitions[name]));
        if let Some(names) = names.filter(|names| !names.is_empty()) {
            meaning += &format!(" One of `{}`.", names.join("`, `"));
        }
        table += &format!("| `{key}` | {}{meaning} |\n", if is_required { "Required. " } else { "" });
    }
    table
}

fn names_in(choice: &Value) -> Vec<&str> {
    let mut names = Vec::from_iter(choice["const"].as_str());
    names.extend(choice["enum"].as_array().into_iter().flatten().filter_map(Value::as_str));
    names.extend(choice["oneOf"].as_array().into_iter().flatten().flat_map(names_in));
    names
}
