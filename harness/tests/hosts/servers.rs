//! How ZCode and Qoder find and start MCP servers, and what Qoder's install leaves out.

use respire_conform::host::{Assume, Launch, Unknowns};
use serde_json::{Value, json};

use crate::support::emulation::plugin::Plugin;
use crate::support::emulation::rig::Rig;

fn server(argument: &str) -> Value {
    json!({"command": "node", "args": [argument]})
}

/// Returns the process of each server, and checks that nothing about it is in doubt.
fn launches(rig: &Rig, host: &str) -> Vec<Launch> {
    let host = respire_conform::host::by_id(host).unwrap();
    let unknowns = Unknowns::default();
    let servers = rig.installed.plugin.servers.iter();
    let launches = servers.map(|server| host.launch_server(server, &rig.installed, &unknowns)).collect();
    assert!(unknowns.asked().is_empty());
    launches
}

#[test]
fn all_sources_are_merged_and_the_plugins_root_is_known() {
    for (host, default_file, variable) in
        [("zcode", ".mcp.json", "ZCODE_PLUGIN_ROOT"), ("qoder", "mcp.json", "QODER_PLUGIN_ROOT")]
    {
        let plugin = Plugin::simple(host)
            .file(default_file, json!({"mcpServers": {"a": server("replaced"), "b": server("default")}}))
            .file("more.json", json!({"c": server("file")}))
            .with(&json!({"mcpServers": ["./more.json", {"a": server(&format!("${{{variable}}}/mcp.js"))}]}));
        let rig = Rig::new(plugin);
        let root = rig.installed.root_text();
        let launches = launches(&rig, host);
        let arguments: Vec<&str> = launches.iter().map(|launch| launch.argv[1].as_str()).collect();
        assert_eq!(arguments, [&format!("{root}/mcp.js"), "default", "file"], "{host}");
        assert_eq!((&launches[0].env[variable], &launches[0].cwd), (&root, &rig.installed.project), "{host}");
    }
}

#[test]
fn zcode_fills_in_options_and_drops_a_server_whose_placeholder_has_no_value() {
    let options = json!({"level": {"default": 3}, "token": {"default": "x", "sensitive": true}, "unset": {}});
    for (argument, expected) in [
        ("${user_config.level}", Some("3")),
        ("${OTHER}", Some("${OTHER}")),
        ("${user_config.token}", None),
        ("${user_config.unset}", None),
        ("${ZCODE_SESSION_ID}", None),
    ] {
        let keys = json!({"userConfig": options, "mcpServers": {"s": server(argument)}});
        let plugin = Plugin::simple("zcode").with(&keys).loaded();
        assert_eq!(plugin.servers.first().map(|server| server.args[0].as_str()), expected, "{argument}");
        assert_eq!(plugin.dropped_servers.is_empty(), expected.is_some(), "{argument}");
    }
}

#[test]
fn qoder_may_leave_out_node_modules_unless_the_plugin_has_a_marketplace() {
    let left_out =
        |plugin: &Plugin, assumption| plugin.host.load(&plugin.folder(), &Unknowns::new(assumption)).unwrap().left_out;
    let plugin = Plugin::simple("qoder").file("node_modules/pad/index.js", "");
    assert_eq!(left_out(&plugin, Assume::Worst), ["node_modules"]);
    assert!(left_out(&plugin, Assume::Best).is_empty());
    let market = json!({"name": "tools", "owner": {"name": "a"}, "plugins": [{"name": "probe", "source": "./"}]});
    assert!(left_out(&plugin.file(".qoder-plugin/marketplace.json", market), Assume::Worst).is_empty());
}
