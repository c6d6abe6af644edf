//! The AstrBot dialect. The bot's model has no shell, so the package gives it tools.

use serde_json::json;

use super::shim::Shim;
use super::{Hooks, Host};
use crate::package::{File, NAME, Platforms};

pub const HOST: Host = Host {
    name: "astrbot",
    hooks: Some(hooks()),
    files,
    promises: || json!({"end_of_turn": "nothing", "config_places": ["options"], "owner_only": true}),
    ..Host::DEFAULT
};

const fn hooks() -> Hooks {
    let mut hooks = Shim::DEFAULT.hooks();
    hooks.delivery.has_shell = false;
    hooks
}

fn files(_: &Platforms) -> Vec<File> {
    // AstrBot's installer refuses a plugin that lacks one of the first four fields.
    let metadata = format!(
        "name: {NAME}\ndesc: Long-term memory with Respire.\nversion: \"{}\"\nauthor: respire-conform\nastrbot_version: \">=4.24,<5\"\n",
        env!("CARGO_PKG_VERSION")
    );
    vec![
        File::new("metadata.yaml", metadata),
        File::new("_conf_schema.json", include_str!("../../shims/astrbot-settings.json")),
        File::new("main.py", include_str!("../../shims/astrbot.py")),
    ]
}
