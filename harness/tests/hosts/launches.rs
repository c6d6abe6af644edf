//! The argv, folder and environment of hooks and MCP servers.

use std::collections::BTreeMap;

use respire_conform::host::{self, Assume, Unknowns};
use respire_conform::model::{Ending, Event};
use respire_conform::os::write_script;
use respire_conform::scenario::Start;
use serde_json::{Value, json};

use super::payloads::without_ids;
use crate::support::data::{json, recording, rows};
use crate::support::emulation::plugin::{Plugin, handler, marketplace, merged};
use crate::support::emulation::rig::{Rig, runs};

/// Parts of the recorded `PATH`s that lead to the real host's files or out of the sandbox.
const OUTSIDE: [&str; 3] =
    [":/usr/local/sbin:/usr/local/bin:/usr/sbin:/sbin", "<HOST_PACKAGE>/internal-bin:", "<HOST_INSTALL>/codex-path:"];
/// What a recorded host had inherited, and what it set for its own service and telemetry.
const INHERITED: [&str; 13] = [
    "LANG",
    "TMPDIR",
    "LC_ALL",
    "CANARY_VAR",
    "RESPIRE_BIN",
    "RSRS_DATA_DIR",
    "KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START",
    "KIMI_CODE_NO_AUTO_UPDATE",
    "KIMI_DISABLE_TELEMETRY",
    "DO_NOT_TRACK",
    "MCODE_DISABLE_TELEMETRY",
    "MCODE_OFFLINE",
    "HOME",
];
const NOT_REPRODUCED: [&str; 3] = ["CODEBUDDY_SERVICE_PROXY_URL", "GALILEO_ENABLE", "GALILEO_SDK_READY"];

type Env = BTreeMap<String, String>;

/// Stands in for the recorded probe.
fn install_probe(rig: &Rig) {
    let body = format!(
        r#"to='{}'; printf '%s\n' "$@" > "$to/argv"; pwd > "$to/cwd"; env > "$to/env""#,
        rig.installed.tmp.display()
    );
    write_script(&rig.sandbox.bin().join("python3"), &body).unwrap();
}

fn recorded(rig: &Rig, host: &str) -> Value {
    let text = OUTSIDE.iter().fold(recording(host, "process.json"), |text, part| text.replace(part, ""));
    json(&without_ids(&rig.fill(&text.replace("/usr/bin:/bin", "<PATH>"))))
}

fn env_of(process: &Value) -> Env {
    let mut env: Env = serde_json::from_value(process["env"].clone()).unwrap();
    env.retain(|name, _| !NOT_REPRODUCED.contains(&name.as_str()));
    env
}

fn host_env(rig: &Rig, process: &Value) -> Env {
    let inherited = env_of(process).into_iter().filter(|(name, _)| INHERITED.contains(&name.as_str()));
    inherited.chain([("PATH".to_owned(), rig.installed.env["PATH"].clone())]).collect()
}

fn probed_env(rig: &Rig) -> Env {
    let listing = without_ids(&rig.note("env"));
    let variables = listing
        .lines()
        .filter_map(|line| line.split_once('='))
        .filter(|(name, _)| !["_", "SHLVL", "OLDPWD"].contains(name));
    variables.map(|(name, value)| (name.to_owned(), value.to_owned())).collect()
}

fn probed_argv(rig: &Rig) -> Value {
    rig.note("argv").lines().collect()
}

#[test]
fn kimi_and_minimax_start_hooks_and_servers_as_recorded() {
    for host in ["kimi", "minimax"] {
        let hook = &json(&recording(host, "process.json"))["hook"];
        let command = hook.get("declared_command").unwrap_or(&hook["shell_argv"][2]).as_str().unwrap();
        let plugin = Plugin::new(host, &[(Event::Start, handler(command))]);
        let mut rig = Rig::new(if host == "kimi" {
            let server = json!({"command": "python3", "args": ["./mcp.py", "<ARG>", "${KIMI_PLUGIN_ROOT}"], "env": {"A": "${KIMI_PLUGIN_ROOT}"}});
            plugin.with(&json!({"mcpServers": {"s": server}}))
        } else {
            let server = json!({"type": "stdio", "command": "python3", "args": ["./mcp.py", "${PLUGIN_ROOT}"], "env": {"A": "${PLUGIN_ROOT}"}});
            plugin
                .with(&json!({"mcpServers": ["s.mcp.json"]}))
                .file("s.mcp.json", json!({"schemaVersion": 1, "mcpServers": {"s": server}}))
        });
        let recorded = recorded(&rig, host);
        let hook = &recorded["hook"];
        let server = &recorded["mcp"];
        install_probe(&rig);
        rig.installed.env = host_env(&rig, server);
        rig.reopen_with(Start::Startup, rig.installed.env.clone());
        rig.say("hi");
        assert_eq!(
            (probed_argv(&rig), Value::from(rig.note("cwd"))),
            (hook["argv"].clone(), hook["cwd"].clone()),
            "{host}"
        );
        assert_eq!(probed_env(&rig), env_of(hook), "{host}");

        let launch = host::by_id(host).unwrap().launch_server(
            &rig.installed.plugin.servers[0],
            &rig.installed,
            &Unknowns::default(),
        );
        assert_eq!(
            json!([launch.argv[1..], launch.cwd, launch.env]),
            json!([server["argv"], server["cwd"], server["env"]]),
            "{host}"
        );
    }
}

#[test]
fn codex_and_workbuddy_start_hooks_as_recorded() {
    for host in ["codex", "workbuddy"] {
        let quoted = |process: &Value| process["single_quoted_placeholders_as_received"].as_object().unwrap().clone();
        let words: String =
            quoted(&json(&recording(host, "process.json"))).keys().map(|name| format!(" '${{{name}}}'")).collect();
        let mut rig = Rig::new(Plugin::new(host, &[(Event::Prompt, handler(&format!(r#"python3 "$0"{words}"#)))]));
        let recorded = recorded(&rig, host);
        install_probe(&rig);
        rig.reopen_with(Start::Startup, host_env(&rig, &recorded));
        rig.say("hi");
        let argv: Value = [&recorded["shell_argv"][0]].into_iter().chain(quoted(&recorded).values()).cloned().collect();
        assert_eq!((probed_argv(&rig), Value::from(rig.note("cwd"))), (argv, recorded["cwd"].clone()), "{host}");
        assert_eq!(probed_env(&rig), env_of(&recorded), "{host}");
    }
}

#[test]
fn shells_variables_and_substitution_follow_the_host() {
    let table = r#"
        zcode     | {} | $0 $PWD $CANARY ${PLUGIN_ROOT-unset} | /bin/sh <CWD> 1 unset
        zcode     | {} | '${ZCODE_PLUGIN_ROOT} ${CLAUDE_PLUGIN_DATA} ${ZCODE_PROJECT_DIR}' | <PLUGIN_ROOT> <PLUGIN_DATA> <CWD>
        zcode     | {} | '${CLAUDE_CODE_SESSION_ID} ${ZCODE_PLUGIN_ID}' $ZCODE_PLUGIN_ID $ZCODE_PLUGIN_NAME | sess_<UUID> ${ZCODE_PLUGIN_ID} probe@local probe
        zcode     | {} | '${MY_SKILL_DIR}' | ${MY_SKILL_DIR}
        zcode     | {"shell":"/bin/bash"} | $0 | /bin/bash
        qoder     | {} | $0 $PWD $CANARY ${PLUGIN_ROOT-unset} $QODER_HOOK_SOURCE | bash <CWD> 1 unset cli
        qoder     | {} | '${QODER_PLUGIN_ROOT}' ${QODER_PLUGIN_ROOT} $CLAUDE_PLUGIN_DATA | ${QODER_PLUGIN_ROOT} <PLUGIN_ROOT> <PLUGIN_DATA>
        qoder     | {"env":{"OWN":"1"}} | $OWN | 1
        dim       | {} | '${CLAUDE_PLUGIN_ROOT}' | <PLUGIN_ROOT>
        workbuddy | {} | $0 $CANARY | /usr/../bin/sh 1
        codex     | {} | $0 $CANARY | /bin/bash 1"#;
    for row in rows(table) {
        let hook = merged(handler(&format!("echo {} >&2", row[2])), &json(row[1]));
        let mut rig = Rig::new(Plugin::new(row[0], &[(Event::Prompt, hook)]));
        let more =
            [("CANARY", "1"), ("SHELL", "/usr/../bin/sh")].map(|(name, value)| (name.to_owned(), value.to_owned()));
        rig.reopen_with(Start::Startup, rig.sandbox.env().into_iter().chain(more).collect());
        assert_eq!(
            without_ids(runs(&rig.say("hi"), Event::Prompt)[0].output.stderr.trim()),
            rig.fill(row[3]),
            "{row:?}"
        );
    }
}

#[test]
fn a_hook_with_args_runs_without_a_shell() {
    for (host, kind) in [("zcode", "process"), ("qoder", "command")] {
        let hook = json!({"type": kind, "command": "echo", "args": ["${CLAUDE_PLUGIN_ROOT}", "$HOME;"]});
        let mut rig = Rig::new(Plugin::new(host, &[(Event::Prompt, hook)]));
        assert_eq!(runs(&rig.say("hi"), Event::Prompt)[0].output.stdout, rig.fill("<PLUGIN_ROOT> $HOME;\n"), "{host}");
    }
}

#[test]
fn zcode_fails_a_hook_that_names_the_skill_folder() {
    let observed = Rig::new(Plugin::new("zcode", &[(Event::Prompt, handler("echo ${ZCODE_SKILL_DIR}"))])).say("hi");
    assert_eq!(runs(&observed, Event::Prompt)[0].output.ending, Ending::Exit(1));
}

#[test]
fn plugins_are_installed_where_the_host_puts_them() {
    let table = "
        kimi      | .kimi-code/plugins/managed/probe          | -
        zcode     | .zcode/cli/plugins/cache/shop/probe/1.0.0 | .zcode/cli/plugins/data/probe@shop
        dim       | .dim/v2/plugins/probe                     | -
        workbuddy | .codebuddy/plugins/cache/shop/probe/1.0.0 | .codebuddy/plugins/data/probe-shop
        codex     | .codex/plugins/cache/shop/probe/1.0.0     | .codex/plugins/data/probe-shop";
    for row in rows(table) {
        let plugin = Plugin::simple(row[0]).file(".claude-plugin/marketplace.json", marketplace(&json!("./")));
        let loaded = plugin.loaded();
        assert_eq!(
            json!([plugin.host.root(&loaded), plugin.host.data(&loaded).unwrap_or("-".into())]),
            json!(row[1..])
        );
    }
    let qoder = Plugin::simple("qoder");
    assert_eq!(json!(qoder.host.root(&qoder.loaded())), ".qoder/plugins/cache/local/probe/1.0.0");
}

#[test]
fn an_undocumented_server_launch_is_in_doubt() {
    let host = "dim";
    let servers = json!({"mcpServers": {"s": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}"]}}});
    let rig = Rig::new(Plugin::simple(host).file(".mcp.json", servers));
    let [worst, best] = [Assume::Worst, Assume::Best].map(|assumption| {
        host::by_id(host).unwrap().launch_server(
            &rig.installed.plugin.servers[0],
            &rig.installed,
            &Unknowns::new(assumption),
        )
    });
    assert!(worst.cwd != best.cwd && worst.argv != best.argv && best.argv[1] == rig.installed.root_text(), "{host}");
}

#[test]
fn codex_gives_a_server_no_placeholders_and_few_variables() {
    let servers = json!({"mcpServers": {
        "plain": {"command": "./serve", "args": ["${PLUGIN_ROOT}"]},
        "placed": {"command": "./serve", "cwd": ".", "env_vars": ["RSRS_RPC_PORT"]},
    }});
    let installed = Rig::new(Plugin::simple("codex").file(".mcp.json", servers)).installed;
    let [plain, placed] = [0, 1].map(|index| {
        host::by_id("codex").unwrap().launch_server(&installed.plugin.servers[index], &installed, &Unknowns::default())
    });
    assert_eq!(plain.argv, [format!("{}/./serve", installed.project_text()), "${PLUGIN_ROOT}".to_owned()]);
    assert_eq!(plain.env.keys().collect::<Vec<_>>(), ["HOME", "LANG", "PATH", "TMPDIR"]);
    assert!(placed.cwd == installed.root && placed.argv[0].starts_with(&installed.root_text()));
    assert!(placed.env.contains_key("RSRS_RPC_PORT"));
}

#[test]
fn workbuddy_starts_a_server_in_the_project_with_its_path_variables() {
    let servers =
        json!({"mcpServers": {"s": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}", "${PLUGIN_ROOT}"]}}});
    let rig = Rig::new(Plugin::simple("workbuddy").file(".mcp.json", servers));
    let unknowns = Unknowns::default();
    let launch =
        host::by_id("workbuddy").unwrap().launch_server(&rig.installed.plugin.servers[0], &rig.installed, &unknowns);
    assert_eq!(launch.argv, ["node", &rig.installed.root_text(), "${PLUGIN_ROOT}"]);
    assert_eq!(
        (&launch.cwd, &launch.env["CODEBUDDY_PLUGIN_DATA"]),
        (&rig.installed.project, &rig.installed.data_text())
    );
    assert!(unknowns.asked().is_empty());
}

#[test]
fn only_minimax_runs_a_script_that_was_shipped_without_its_executable_bit() {
    for (host, texts) in [("minimax", 1), ("workbuddy", 0)] {
        let hooks = [(Event::Prompt, handler("${CLAUDE_PLUGIN_ROOT}/hook.sh"))];
        let mut rig = Rig::new(Plugin::new(host, &hooks).file("hook.sh", "#!/bin/sh\necho TEXT"));
        assert_eq!(rig.say("hi").seen.len(), texts, "{host}");
    }
}
