//! Manifests, file trees, marketplaces, skills and MCP declarations. Verdicts are those of [`Plugin::verdict`].

use respire_conform::model::Source;
use serde_json::json;

use crate::support::data::{json, rows};
use crate::support::emulation::plugin::{HOOK_HOSTS, Plugin, SKILL, marketplace, merged};
use crate::support::emulation::rig::{Rig, texts};

#[test]
fn manifest_fields() {
    let table = r#"
        kimi      | {"other":1,"version":5,"author":{}}  | 1
        kimi      | {"name":" My.Probe@shop "}           | 1
        kimi      | {"name":"my probe"}                  | refused
        kimi      | {"name":null}                        | refused
        kimi      | {"skills":"skills"}                  | refused
        kimi      | {"skills":5}                         | refused
        kimi      | {"agents":["./../x"]}                | refused
        kimi      | {"skills":["./missing"]}             | 1
        kimi      | {"commands":5,"systemPromptPath":5,"sessionStart":5,"mcpServers":5} | 1
        kimi      | {"hooks":"./hooks/hooks.json"}       | 0!
        kimi      | {"hooks":[{"event":"sessionStart","command":"x"}]} | 0!
        kimi      | {"hooks":[{"event":"SessionHeartbeat","command":"x"}]} | 0
        minimax   | {"homepage":"x","name":"a.b-c_d"}    | 1
        minimax   | {"schemaVersion":"1"}                | refused
        minimax   | {"name":"1probe"}                    | refused
        minimax   | {"name":"a--b"}                      | refused
        minimax   | {"version":"1.0"}                    | refused
        minimax   | {"description":""}                   | refused
        minimax   | {"author":{"name":"a"}}              | refused
        minimax   | {"icon":"missing.png"}               | refused
        minimax   | {"icon":"hooks/hooks.json"}          | refused
        minimax   | {"category":"Memory"}                | refused
        minimax   | {"apps":null}                        | refused
        minimax   | {"exampleQueries":"x"}               | refused
        minimax   | {"skills":null}                      | refused
        minimax   | {"mcpServers":["servers.json"]}      | refused
        minimax   | {"skills":["skills/notes"]}          | refused
        minimax   | {"hostCapabilities":{}}              | refused
        minimax   | {"hooks":"hooks/hooks.json"}         | refused
        minimax   | {"hooks":["missing.json"]}           | refused
        minimax   | {"hooks":["missing.json"],"skills":["skills/notes/SKILL.md"]} | 0!
        minimax   | {"hooks":null,"skills":["skills/notes/SKILL.md"]} | 0
        zcode     | {"other":1,"version":null,"name":"a.b"} | 1
        zcode     | {"name":"Probe"}                     | refused
        qoder     | {"other":1,"name":"Probe","homepage":"https://example.org"} | 1
        qoder     | {"name":"a b"}                       | refused
        qoder     | {"skills":"skills/"}                 | refused
        qoder     | {"repository":{"type":"git"}}        | refused
        qoder     | {"keywords":"memory"}                | refused
        qoder     | {"name":"记忆"}                      | refused
        qoder     | {"name":""}                          | refused
        qoder     | {"author":"a"}                       | refused
        qoder     | {"homepage":"home"}                  | refused
        qoder     | {"hooks":"./icon.png"}               | refused
        workbuddy | {"name":"Probe_1.x"}                 | 1
        workbuddy | {"name":"-probe"}                    | refused
        codex     | {"other":1,"version":null}           | 1"#;
    for row in rows(table) {
        let plugin = Plugin::simple(row[0]).file("skills/notes/SKILL.md", SKILL).with(&json(row[1]));
        assert_eq!(plugin.verdict(), row[2], "{row:?}");
    }
}

#[test]
fn where_the_manifest_may_lie() {
    let table = "
        .kimi-plugin/plugin.json      | 1       | refused | refused | refused     | 1 | refused | refused ? 1
        .claude-plugin/plugin.json    | refused | 1       | 1       | refused ? 1 | 1 | 1       | 1
        .codex-plugin/plugin.json     | refused | 1       | 1       | 1           | 1 | refused | 1
        .workbuddy-plugin/plugin.json | refused | refused | refused | refused     | 1 | 1       | refused ? 1
        plugin.json                   | refused | refused | refused | refused     | 1 | refused | refused ? 1";
    for row in rows(table) {
        for (host, verdict) in HOOK_HOSTS.iter().zip(&row[1..]) {
            assert_eq!(Plugin::simple(host).manifest_at(row[0]).verdict(), *verdict, "{host} {}", row[0]);
        }
    }
    assert_eq!(Plugin::simple("qoder").manifest_at("elsewhere.json").loaded().name, "folder");
    for host in HOOK_HOSTS {
        let plugin = Plugin::simple(host).file(".claude-plugin/plugin.json", "{").file(".kimi-plugin/plugin.json", "{");
        assert_eq!(plugin.loaded().manifest, plugin.manifest_file(), "{host}");
    }
}

#[test]
fn a_portable_manifest_in_the_root_costs_the_hooks() {
    let portable = json!({"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "probe"});
    for (host, verdict) in [("minimax", "0!"), ("codex", "0!"), ("kimi", "1")] {
        assert_eq!(Plugin::simple(host).file("plugin.json", &portable).verdict(), verdict, "{host}");
        assert_eq!(Plugin::simple(host).file("plugin.json", json!({"name": "probe"})).verdict(), "1", "{host}");
    }
    assert_eq!(Plugin::empty("codex").file("plugin.json", portable).verdict(), "0");
}

#[test]
fn one_odd_file_makes_minimax_refuse_the_tree() {
    let good = || Plugin::simple("minimax");
    for name in ["a b", "记.md", "a.", "nul.txt", "COM1", &format!("{}f", "d/".repeat(16))] {
        assert_eq!(good().file(name, "").verdict(), "refused", "{name}");
    }
    assert_eq!(good().file(&format!("{}f", "d/".repeat(15)), "").file(".git/HEAD", "").verdict(), "1");
    assert_eq!(good().link("link", "icon.png").verdict(), "refused");
    for manifest in [".claude-plugin/plugin.json", ".codex-plugin/plugin.json"] {
        assert_eq!(good().file("a b", "").manifest_at(manifest).verdict(), "1");
        assert_eq!(good().link("link", "icon.png").manifest_at(manifest).verdict(), "refused");
        assert_eq!(good().file("nul.txt", "").manifest_at(manifest).verdict(), "1");
        assert_eq!(good().file("ICON.png", "").manifest_at(manifest).verdict(), "refused");
    }
    let linked = good();
    std::fs::hard_link(linked.folder().join("icon.png"), linked.folder().join("twin.png")).unwrap();
    assert_eq!(linked.verdict(), "refused");
    // The plugin has three files of its own.
    for (count, bytes, verdict) in [
        (1021, 0, "1"),
        (1022, 0, "refused"),
        (3, 16 << 20, "1"),
        (1, (16 << 20) + 1, "refused"),
        (4, 16 << 20, "refused"),
    ] {
        let plugin = good();
        for n in 0..count {
            std::fs::File::create(plugin.folder().join(format!("f{n}"))).unwrap().set_len(bytes).unwrap();
        }
        assert_eq!(plugin.verdict(), verdict, "{count} of {bytes}");
    }
}

#[test]
fn marketplaces_lead_to_a_subfolder() {
    let table = "
        .claude-plugin/marketplace.json    | zcode dim qoder workbuddy codex
        marketplace.json                   | zcode qoder
        .agents/plugins/marketplace.json   | dim codex
        .qoder-plugin/marketplace.json     | qoder
        .codebuddy-plugin/marketplace.json | workbuddy
        .workbuddy-plugin/marketplace.json | workbuddy
        .codex-plugin/marketplace.json     | -";
    for row in rows(table) {
        for host in HOOK_HOSTS {
            let plugin =
                Plugin::simple(host).in_subfolder("plugins/p").file(row[0], marketplace(&json!("./plugins/p")));
            assert_eq!(plugin.verdict(), if row[1].contains(host) { "1" } else { "refused" }, "{host} {}", row[0]);
        }
    }
}

#[test]
fn marketplace_entries() {
    let listed = |host, market| {
        Plugin::simple(host).in_subfolder("p").file("q/x", "").file(".claude-plugin/marketplace.json", market)
    };
    let local = listed("codex", marketplace(&json!({"source": "local", "path": "./p"})));
    assert_eq!(json!(local.loaded().subfolder), "p");
    let entries = |plugins| merged(marketplace(&json!("")), &json!({"plugins": plugins}));
    assert_eq!(listed("codex", entries(json!([{"name": "other", "source": "./p"}]))).verdict(), "refused");
    assert_eq!(
        listed("zcode", entries(json!([{"name": "probe", "source": "./p"}, {"name": "q", "source": "./q"}]))).verdict(),
        "several"
    );
    for source in ["./missing", "../folder/p"] {
        assert_eq!(listed("workbuddy", marketplace(&json!(source))).verdict(), "refused", "{source}");
    }
    for (kind, verdict) in [("npm", "refused"), ("pip", "refused"), ("github", "1")] {
        assert_eq!(
            Plugin::simple("zcode").file("marketplace.json", marketplace(&json!({"source": kind}))).verdict(),
            verdict
        );
    }
    assert_eq!(
        Plugin::simple("codex").file(".codex-plugin/marketplace.json", marketplace(&json!("./"))).verdict(),
        "refused"
    );
}

#[test]
fn skills_are_listed_or_not() {
    let listed =
        |plugin: Plugin| plugin.loaded().skills.iter().map(|skill| skill.unlisted.is_none()).collect::<Vec<_>>();
    let with_skill = |host, text: &str| Plugin::simple(host).file("skills/notes/SKILL.md", text);
    for host in ["kimi", "zcode", "dim", "qoder", "workbuddy", "codex"] {
        let declared = |text: &str| with_skill(host, text).with(&json!({"skills": "./skills/"}));
        assert_eq!(listed(declared(&format!("\u{feff}{}", SKILL.replace('\n', "\r\n")))), [true], "{host}");
        assert_eq!(listed(declared("no front matter")), [false], "{host}");
    }
    assert_eq!(listed(with_skill("minimax", SKILL)), [false]);
    let named = |text: &str| with_skill("minimax", text).with(&json!({"skills": ["skills/notes/SKILL.md"]}));
    assert_eq!(listed(named("---\ndescription: d\n---\n")), [true]);
    assert_eq!(named("---\nname: notes\n---\n").verdict(), "refused");
    assert_eq!(named("---\nname: other\ndescription: d\n---\n").verdict(), "refused");
}

#[test]
fn kimi_gives_the_model_the_system_prompt_and_the_start_skill_once() {
    let keys = json!({"skills": "./skills/", "systemPrompt": "INLINE", "systemPromptPath": "./S.md", "sessionStart": {"skill": "notes"}});
    let plugin =
        |system: String| Plugin::simple("kimi").file("skills/notes/SKILL.md", SKILL).file("S.md", system).with(&keys);
    let mut rig = Rig::new(plugin("FILE".into()));
    let first = rig.say("one");
    assert_eq!((texts(&first), first.seen[0].source), (vec!["INLINE", "FILE", "BODY"], Source::Manifest));
    assert!(rig.say("two").seen.is_empty());
    assert_eq!([32_768, 32_769].map(|bytes| plugin("x".repeat(bytes)).loaded().standing_text.len()), [3, 2]);
}

#[test]
fn server_declarations() {
    for (command, kept) in [("node", true), ("./bin/s", true), ("/usr/bin/node", false), ("bin/s", false), ("", false)]
    {
        let loaded = Plugin::simple("kimi")
            .with(&json!({"mcpServers": {"s": {"command": command}, "web": {"url": "https://example.org"}}}))
            .loaded();
        assert_eq!((loaded.servers.len(), loaded.dropped_servers.len()), (kept.into(), (!kept).into()), "{command}");
    }
    let table = r#"
        {"env":{"A":"1"},"description":"d","timeout":5,"tools":[]} | 1
        {"args":["/abs/x.mjs"]} | refused
        {"command":"./s"}       | refused
        {"cwd":"./"}            | refused
        {"type":null}           | refused"#;
    for row in rows(table) {
        let server = merged(json!({"type": "stdio", "command": "node", "args": ["./x.mjs"]}), &json(row[0]));
        let plugin = Plugin::simple("minimax").with(&json!({"mcpServers": ["s.mcp.json"]}));
        assert_eq!(
            plugin.file("s.mcp.json", json!({"schemaVersion": 1, "mcpServers": {"s": server}})).verdict(),
            row[1],
            "{row:?}"
        );
    }
}
