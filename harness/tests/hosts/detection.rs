//! Telling from a folder which host it was made for.

use respire_conform::host;

use crate::support::data::rows;
use crate::support::emulation::plugin::Plugin;

#[test]
fn a_host_is_known_by_a_file_of_its_own() {
    let table = "
        kimi.plugin.json                   | kimi
        .kimi-plugin/plugin.json           | kimi
        .minimax-plugin/plugin.json        | minimax
        .zcode-plugin/plugin.json          | zcode
        .qoder-plugin/plugin.json          | qoder
        .codebuddy-plugin/marketplace.json | workbuddy
        .workbuddy-plugin/plugin.json      | workbuddy
        .codex-plugin/plugin.json          | dim codex
        .agents/plugins/marketplace.json   | dim codex
        plugin.json                        | -
        .claude-plugin/plugin.json         | -";
    for row in rows(table) {
        let plugin = Plugin::empty("kimi").file(row[0], "{}");
        let found: Vec<_> = host::detect(&plugin.folder()).iter().map(|host| host.info().id).collect();
        assert_eq!(found.join(" "), row[1].trim_matches('-'), "{}", row[0]);
    }
}

#[test]
fn a_root_manifest_is_portable_only_if_it_names_the_specification() {
    let manifest = r#"{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"}"#;
    let plugin = Plugin::empty("kimi").file("plugin.json", manifest);
    let found: Vec<_> = host::detect(&plugin.folder()).iter().map(|host| host.info().id).collect();
    assert_eq!(found, ["general"]);
}
