//! Plugin folders for tests, and what a host makes of them.

use std::path::{Path, PathBuf};

use respire_conform::host::{self, Assume, Host, LoadError, Unknowns};
use respire_conform::model::{Event, LoadedPlugin};
use respire_conform::os::write_file;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::data::json;

pub const HOOK_HOSTS: [&str; 7] = ["kimi", "minimax", "zcode", "dim", "qoder", "workbuddy", "codex"];
pub const HOOKS_FILE: &str = "hooks/hooks.json";
pub const SKILL: &str = "---\nname: notes\ndescription: Keeps notes\n---\nBODY\n";

pub struct Plugin {
    pub host: &'static dyn Host,
    scratch: TempDir,
}

impl Plugin {
    pub fn empty(host: &str) -> Self {
        let plugin = Self { host: host::by_id(host).unwrap(), scratch: tempfile::tempdir().unwrap() };
        std::fs::create_dir(plugin.folder()).unwrap();
        plugin
    }

    /// A good plugin called `probe`. Each handler has a group of its own, to which its group keys move.
    pub fn new(host: &str, handlers: &[(Event, Value)]) -> Self {
        let plugin = Self::empty(host);
        let mut flat = Vec::new();
        let mut events = json!({});
        for (event, handler) in handlers {
            flat.push(merged(json!({"event": event}), handler));
            let mut handler = merged(json!({"type": "command"}), handler);
            let mut group = json!({});
            for key in ["matcher", "sequential"] {
                group.as_object_mut().unwrap().extend(handler.as_object_mut().unwrap().remove_entry(key));
            }
            group["hooks"] = json!([handler]);
            events
                .as_object_mut()
                .unwrap()
                .entry(event.name())
                .or_insert(json!([]))
                .as_array_mut()
                .unwrap()
                .push(group);
        }
        let own = match host {
            "kimi" => json!({"hooks": flat}),
            "dim" => json!({"hooks": "./hooks/hooks.json"}),
            "general" => json!({"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"}),
            "minimax" => json!({
                "schemaVersion": 1, "author": "a", "icon": "icon.png", "category": "Tools", "exampleQueries": [],
                "apps": [], "mcpServers": [], "skills": [], "hooks": [HOOKS_FILE],
            }),
            _ => json!({}),
        };
        let manifest = merged(json!({"name": "probe", "version": "1.0.0", "description": "d"}), &own);
        let manifest_file = plugin.manifest_file();
        plugin.file("icon.png", "").file(HOOKS_FILE, json!({"hooks": events})).file(manifest_file, manifest)
    }

    /// A plugin with one prompt hook that does nothing.
    pub fn simple(host: &str) -> Self {
        Self::new(host, &[(Event::Prompt, handler("true"))])
    }

    pub fn manifest_file(&self) -> &'static str {
        match self.host.info().id {
            "kimi" => "kimi.plugin.json",
            "minimax" => ".minimax-plugin/plugin.json",
            "zcode" => ".zcode-plugin/plugin.json",
            "qoder" => ".qoder-plugin/plugin.json",
            "workbuddy" => ".codebuddy-plugin/plugin.json",
            "dim" | "codex" => ".codex-plugin/plugin.json",
            _ => "plugin.json",
        }
    }

    pub fn folder(&self) -> PathBuf {
        self.scratch.path().join("folder")
    }

    pub fn file(self, path: &str, content: impl ToString) -> Self {
        write_file(&self.folder().join(path), &content.to_string()).unwrap();
        self
    }

    /// Sets keys of the manifest; `null` removes one.
    pub fn with(self, keys: &Value) -> Self {
        let file = self.manifest_file();
        let manifest = json(&std::fs::read_to_string(self.folder().join(file)).unwrap());
        self.file(file, merged(manifest, keys))
    }

    pub fn moved(self, from: &str, to: &str) -> Self {
        std::fs::create_dir_all(self.folder().join(to).parent().unwrap()).unwrap();
        std::fs::rename(self.folder().join(from), self.folder().join(to)).unwrap();
        self
    }

    pub fn manifest_at(self, path: &str) -> Self {
        let file = self.manifest_file();
        self.moved(file, path)
    }

    pub fn in_subfolder(self, subfolder: &str) -> Self {
        std::fs::rename(self.folder(), self.scratch.path().join("aside")).unwrap();
        std::fs::create_dir(self.folder()).unwrap();
        let aside = self.scratch.path().join("aside");
        self.moved(aside.to_str().unwrap(), subfolder)
    }

    pub fn link(self, path: &str, target: impl AsRef<Path>) -> Self {
        std::fs::create_dir_all(self.folder().join(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.folder().join(path)).unwrap();
        self
    }

    /// Loads the plugin, and fails if the host refuses it or is in any doubt.
    pub fn loaded(&self) -> LoadedPlugin {
        let unknowns = Unknowns::default();
        let loaded = self.host.load(&self.folder(), &unknowns).unwrap();
        assert!(unknowns.asked().is_empty(), "{:?}", unknowns.asked());
        loaded
    }

    /// Returns `refused`, or the number of hooks that are left, with `!` if a loss is reported.
    /// If the host's behaviour is unknown, returns both cases: `<worst> ? <best>`.
    pub fn verdict(&self) -> String {
        let [(worst, in_doubt), (best, _)] = [Assume::Worst, Assume::Best].map(|assumption| {
            let unknowns = Unknowns::new(assumption);
            let verdict = match self.host.load(&self.folder(), &unknowns) {
                Ok(plugin) => {
                    format!("{}{}", plugin.hooks.len(), if plugin.dropped_hooks.is_empty() { "" } else { "!" })
                }
                Err(LoadError::Refused(_)) => "refused".to_owned(),
                Err(LoadError::SeveralPlugins(_)) => "several".to_owned(),
                Err(LoadError::NeedsScript) => panic!("a described host loads a plugin only in a run"),
            };
            (verdict, !unknowns.asked().is_empty())
        });
        if in_doubt { format!("{worst} ? {best}") } else { worst }
    }
}

pub fn handler(command: &str) -> Value {
    json!({"command": command, "timeout": 10})
}

/// `base` with the members of `keys`, less those that are `null`.
pub fn merged(mut base: Value, keys: &Value) -> Value {
    let members = base.as_object_mut().unwrap();
    members.extend(keys.as_object().unwrap().clone());
    members.retain(|_, value| !value.is_null());
    base
}

pub fn marketplace(source: &Value) -> Value {
    json!({"name": "shop", "owner": {"name": "o"}, "plugins": [{"name": "probe", "source": source, "description": "d"}]})
}
