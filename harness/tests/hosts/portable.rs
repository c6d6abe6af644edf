//! The rules of Agent Plugins 1.0, and what a fault costs there.

use respire_conform::host::Unknowns;
use respire_conform::sandbox::Sandbox;
use serde_json::{Value, json};

use crate::support::data::{json, rows};
use crate::support::emulation::plugin::{Plugin, SKILL, merged};

fn servers(server: &Value) -> Value {
    let good = json!({"type": "stdio", "command": "node"});
    let servers = json!({"odd": merged(good.clone(), server), "good": good});
    json!({"$schema": "https://agent-plugins.org/schemas/1.0.0/mcp.schema.json", "mcpServers": servers})
}

#[test]
fn manifest_faults() {
    let table = r#"
        {"hooks":"./hooks/hooks.json","skills":1,"extensions":1} | 0
        {"version":"one","homepage":"home","name":"a.b-c"}       | 0
        {"author":{"name":"a","email":"b","url":"c"},"keywords":["k"]} | 0
        {"$schema":null}     | refused
        {"name":"a--b"}      | refused
        {"name":"a..b"}      | refused
        {"name":"a_b"}       | refused
        {"name":"a-"}        | refused
        {"version":1}        | refused
        {"author":"a"}       | refused
        {"author":{"x":"a"}} | refused
        {"keywords":"k"}     | refused"#;
    for row in rows(table) {
        assert_eq!(Plugin::simple("general").with(&json(row[0])).verdict(), row[1], "{row:?}");
    }
    assert_eq!(
        [64, 65].map(|length| Plugin::simple("general").with(&json!({"name": "a".repeat(length)})).verdict()),
        ["0", "refused"]
    );
    assert_eq!(
        Plugin::simple("general").manifest_at("../outside.json").link("plugin.json", "../outside.json").verdict(),
        "refused"
    );
}

#[test]
fn a_bad_server_is_skipped_and_a_bad_file_costs_them_all() {
    let table = r#"
        {"command":"./bin/s","args":["../x","/y"],"env":{"A":"/z"}} | 2 0
        {"cwd":"./sub"}                   | 2 0
        {"cwd":"${PLUGIN_DATA}/sub"}      | 2 0
        {"cwd":"${PLUGIN_ROOT}"}          | 2 0
        {"type":"streamable-http","command":null,"url":"https://example.org"} | 1 0
        {"url":"https://example.org"}     | 1 1
        {"type":null}                     | 1 1
        {"timeout":5}                     | 1 1
        {"command":"node x.js"}           | 1 1
        {"command":"/bin/sh"}             | 1 1
        {"command":"${PLUGIN_ROOT}/s"}    | 1 1
        {"command":"./../s"}              | 1 1
        {"args":[1]}                      | 1 1
        {"env":{"PLUGIN_DATA":"x"}}       | 1 1
        {"cwd":"sub"}                     | 1 1
        {"cwd":"${PLUGIN_ROOT}x"}         | 1 1
        {"cwd":"${PLUGIN_DATA}/.."}       | 1 1"#;
    let counts = |file: Value| {
        let loaded = Plugin::simple("general").file("mcp.json", file).loaded();
        format!("{} {}", loaded.servers.len(), loaded.dropped_servers.len())
    };
    for row in rows(table) {
        assert_eq!(counts(servers(&json(row[0]))), row[1], "{row:?}");
    }
    for fault in [json!({"other": 1}), json!({"$schema": "2.0"}), json!({"mcpServers": []})] {
        assert_eq!(counts(merged(servers(&json!({})), &fault)), "0 1", "{fault}");
    }
}

#[test]
fn a_server_gets_two_placeholders_and_two_variables() {
    let server = json!({"command": "./s", "args": ["${PLUGIN_ROOT}/a", "${HOME}"], "env": {"A": "${PLUGIN_DATA}"}, "cwd": "${PLUGIN_DATA}"});
    let plugin = Plugin::simple("general").file("mcp.json", servers(&server));
    let installed = respire_conform::host::InstalledPlugin::new(plugin.host, &plugin.loaded(), &Sandbox::imagined());
    let [odd, good] = [0, 1]
        .map(|index| plugin.host.launch_server(&installed.plugin.servers[index], &installed, &Unknowns::default()));
    let root = installed.root_text();
    let data = installed.data_text();
    assert_eq!(odd.argv, [format!("{root}/s"), format!("{root}/a"), "${HOME}".to_owned()]);
    assert_eq!(
        json!([odd.cwd, odd.env["A"], odd.env["PLUGIN_DATA"], odd.env["PLUGIN_ROOT"], good.cwd]),
        json!([data, data, data, root, root])
    );
}

#[test]
fn a_bad_skill_is_skipped() {
    let cases = [
        ("skills/notes/SKILL.md", SKILL.to_owned(), true),
        ("skills/other/SKILL.md", SKILL.to_owned(), false),
        ("skills/notes/skill.md", SKILL.to_owned(), false),
        ("skills/SKILL.md", SKILL.to_owned(), false),
        ("skills/a--b/SKILL.md", SKILL.replace("name: notes", "name: a--b"), false),
        ("skills/notes/SKILL.md", SKILL.replace("name: notes\n", ""), false),
        ("skills/notes/SKILL.md", SKILL.replace("Keeps notes", &"记".repeat(1024)), true),
        ("skills/notes/SKILL.md", SKILL.replace("Keeps notes", &"x".repeat(1025)), false),
        ("skills/notes/SKILL.md", SKILL.replace("Keeps notes", "Use: when: asked"), false),
        (
            "skills/notes/SKILL.md",
            SKILL.replace("Keeps notes", &format!("d\ncompatibility: {}", "x".repeat(501))),
            false,
        ),
    ];
    for (path, text, listed) in cases {
        assert_eq!(
            Plugin::simple("general").file(path, &text).loaded().skills[0].unlisted.is_none(),
            listed,
            "{path} {text}"
        );
    }
    let linked = Plugin::simple("general").file("../notes/SKILL.md", SKILL).link("skills/notes", "../../notes");
    assert!(linked.loaded().skills[0].unlisted.is_some());
}
