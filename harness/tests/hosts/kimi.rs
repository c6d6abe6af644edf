//! Kimi's rules for skills, links, servers and transcripts, which come from its source.

use respire_conform::model::Event;
use serde_json::json;

use crate::support::data::{json, rows};
use crate::support::emulation::plugin::{Plugin, SKILL, handler, merged};
use crate::support::emulation::rig::{Rig, runs};

#[test]
fn skills_are_found_where_kimi_looks() {
    let table = r"
        ./skills | skills/group/notes/SKILL.md | name: n\ndescription: d                                 | listed
        ./skills | skills/notes.md             | description: d                                          | listed
        -        | SKILL.md                    | name: n\ndescription: d                                 | listed
        -        | skills/notes/SKILL.md       | name: n\ndescription: d                                 | unlisted
        ./skills | skills/notes/SKILL.md       | description: d                                          | unlisted
        ./skills | skills/notes/SKILL.md       | name: n\ndescription: a: b                              | unlisted
        ./skills | skills/notes/SKILL.md       | name: n\ndescription: d\ntype: flow                     | unlisted
        ./skills | skills/notes/SKILL.md       | name: n\ndescription: d\ndisable-model-invocation: true | unlisted";
    for row in rows(table) {
        let text = format!("---\n{}\n---\nBODY\n", row[2].replace(r"\n", "\n"));
        let folder = if row[0] == "-" { None } else { Some(row[0]) };
        let skills = Plugin::simple("kimi").file(row[1], text).with(&json!({"skills": folder})).loaded().skills;
        let listed: Vec<_> = skills.iter().map(|skill| skill.unlisted.is_none()).collect();
        assert_eq!(listed, [row[3] == "listed"], "{row:?}");
    }
}

#[test]
fn a_path_through_a_link_leads_outside_the_installed_copy() {
    let plugin = || Plugin::simple("kimi").file("real/notes/SKILL.md", SKILL).link("linked", "real");
    assert_eq!(plugin().with(&json!({"skills": "./linked"})).verdict(), "refused");
    assert!(plugin().with(&json!({"systemPromptPath": "./linked/notes/SKILL.md"})).loaded().standing_text.is_empty());
}

#[test]
fn a_server_with_a_wrong_value_is_dropped() {
    let table = r#"
        {"type":"anything","cwd":"./","toolTimeoutMs":5} | 1
        {"cwd":"."}                                      | 0
        {"enabled":false}                                | 0
        {"transport":"http"}                             | 0
        {"startupTimeoutMs":"5"}                         | 0
        {"enabledTools":"recall"}                        | 0"#;
    for row in rows(table) {
        let server = merged(json!({"command": "node"}), &json(row[0]));
        let loaded = Plugin::simple("kimi").with(&json!({"mcpServers": {"s": server}})).loaded();
        assert_eq!(loaded.servers.len().to_string(), row[1], "{row:?}");
    }
}

#[test]
fn a_stop_hook_finds_the_turn_in_the_transcript() {
    let show = handler(r#"cat "$(sed 's/.*"transcript_path":"\([^"]*\)".*/\1/')" >&2"#);
    let observed = Rig::new(Plugin::new("kimi", &[(Event::Stop, show)])).say("QUESTION");
    let records: Vec<_> = runs(&observed, Event::Stop)[0].output.stderr.lines().map(json).collect();
    assert_eq!(records[1]["message"]["content"][0]["text"], "QUESTION");
    assert_eq!(records[2]["event"]["part"]["text"], "Done.");
}
