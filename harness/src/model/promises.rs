//! Promises: the features that a plugin is judged by. Each host has defaults, which `respire-conform.toml` can override.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ConfigPlace, EngineKind, Generation, Platform};
use crate::text::name_of;

/// The name of the file in which an author overrides promises and keeps the baseline.
pub const CONFIG_FILE: &str = "respire-conform.toml";

/// Declares each promise once, for both the resolved [`Promises`] and the optional [`Overrides`].
macro_rules! promises {
    ($($(#[$doc:meta])* $name:ident: $kind:ty,)*) => {
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(default)]
        pub struct Promises { $($(#[$doc])* pub $name: $kind,)* }

        /// The promises that differ from the host's defaults.
        #[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct Overrides { $($(#[$doc])* $name: Option<$kind>,)* }

        impl Overrides {
            /// Returns `defaults` with these promises in place of theirs.
            pub fn over(self, defaults: Promises) -> Promises {
                Promises { $($name: self.$name.unwrap_or(defaults.$name),)* }
            }
        }
    };
}

promises! {
    /// The engine that the plugin calls. This also chooses the defaults of the other promises.
    engine: EngineKind,
    /// The generation of `rsrs` that the plugin is made for.
    engine_generation: Generation,
    /// The platforms that the plugin works on. If left out, every `platform.*` rule applies, and only warns.
    platforms: Vec<Platform>,
    /// What a store prefix does.
    store: Store,
    /// A store prefix works only in the form `remember: [parent=ID] FACT`.
    store_needs_parent: bool,
    /// A tool hook denies the model's forced writes, and its important writes without a parent.
    guard: bool,
    /// The plugin gives the model no rules at the start of a session.
    no_session_rules: bool,
    /// What happens when a turn ends.
    end_of_turn: EndOfTurn,
    /// Hits are given as score, short id and title, never with the body.
    titles_only: bool,
    /// A store without an engine gives the model the install command.
    install_command: bool,
    /// The plugin keeps a `hook.log` of limited size.
    log: bool,
    /// A leading `$skill: name` is left out of the query.
    skill_token: bool,
    /// When semantic recall does not answer, the plugin searches with `diary --contains`.
    fallback: bool,
    /// The plugin waits at most 3.5 s for semantic recall, 7.5 s for all recall, 5 s for `status` and 8 s for a store.
    budgets: bool,
    /// The plugin has an MCP server. A declared server is judged in any case.
    mcp: bool,
    /// The plugin's MCP server tells the engine to write the host's instruction file.
    inject: bool,
    /// The keys of `respire.config.json` that have an effect.
    config_keys: Vec<ConfigKey>,
    /// Where the plugin looks for its config file, in order. If left out, a command-hook plugin's places are found
    /// by trying the known ones.
    config_places: Vec<ConfigPlace>,
    /// The plugin does not promise which of its config places wins.
    config_unordered: bool,
    /// Where the plugin looks for the engine.
    engine_places: Vec<EnginePlace>,
    /// The variable meant by the engine place `variable`.
    engine_variable: String,
    /// Whether the plugin may call the engine's HTTP Runtime, and how it is told the port.
    runtime: RuntimeUse,
    /// The plugin gives the model the user's profile at session start.
    profile: bool,
    /// The plugin sends every turn to the engine. A detached worker may do that.
    capture: bool,
    /// The plugin commits what it has captured at the end of each turn.
    commits_each_turn: bool,
    /// The plugin has the settings `isolation_mode` and `commit_*`, and captures a group's earlier history.
    chat_settings: bool,
    /// When the model reads a `viking://` URI with a file tool, the plugin sends it to the MCP tools.
    redirect: bool,
    /// On a chat bot, the plugin gives memories only to an administrator, and only in a private chat.
    owner_only: bool,
}

impl Overrides {
    pub fn engine(&self) -> Option<EngineKind> {
        self.engine
    }

    pub fn config_places(&self) -> Option<&[ConfigPlace]> {
        self.config_places.as_deref()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Store {
    Write,
    /// The plugin writes nothing, and tells the model to.
    HandOff,
    WriteOrHandOff,
    #[default]
    None,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EndOfTurn {
    /// The plugin continues the turn once with a reminder.
    Continues,
    /// The plugin adds a reminder to the session's next prompt.
    LaterPrompt,
    /// The plugin reviews the turn in the background.
    Background,
    /// `background` if the Stop hook is declared `async`, or on Pi if a first turn is not continued. Otherwise `continues`.
    ContinuesOrBackground,
    #[default]
    Nothing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConfigKey {
    Rsrs,
    Enabled,
    Log,
    RecallLimit,
    RecallThreshold,
    MinPromptChars,
    BudgetChars,
    SkipPrefixes,
    SessionRules,
    StoreNudgeEvery,
    StoreForce,
    SemanticTimeoutMs,
    AutoInject,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RuntimeUse {
    /// The plugin only runs `rsrs`.
    #[default]
    Never,
    /// At the port in `RSRS_RPC_PORT`.
    Variable,
    /// At the option `runtimeUrl`.
    Option,
    /// Always at port 15169.
    DefaultPort,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EnginePlace {
    /// The path in the config key `rsrs`.
    Config,
    /// The path in the promised `engine_variable`.
    Variable,
    Path,
    /// `~/.local/bin`
    LocalBin,
    /// `~/.rsrs/bin`
    RsrsBin,
    /// The desktop client's `~/.rsrs/client2/runtime/<version>`.
    Client,
}

impl Store {
    pub fn may_write(self) -> bool {
        matches!(self, Self::Write | Self::WriteOrHandOff)
    }

    pub fn may_hand_off(self) -> bool {
        matches!(self, Self::HandOff | Self::WriteOrHandOff)
    }
}

impl Promises {
    /// The default promises on command-hook hosts. `engine_variable` is the variable that holds the engine's path there.
    pub fn common(store: Store, engine_variable: &str) -> Self {
        use {ConfigKey as Key, EnginePlace as At};
        Self {
            store,
            end_of_turn: EndOfTurn::Continues,
            titles_only: true,
            install_command: true,
            log: true,
            config_keys: vec![
                Key::Rsrs,
                Key::Enabled,
                Key::Log,
                Key::RecallLimit,
                Key::RecallThreshold,
                Key::MinPromptChars,
                Key::BudgetChars,
                Key::SkipPrefixes,
                Key::SessionRules,
                Key::StoreNudgeEvery,
            ],
            config_places: vec![ConfigPlace::Variable],
            engine_places: vec![At::Config, At::Variable, At::Path, At::LocalBin, At::RsrsBin],
            engine_variable: engine_variable.to_owned(),
            ..Self::default()
        }
    }

    /// The default promises of plugins for OpenViking.
    pub fn openviking() -> Self {
        Self { engine: EngineKind::Openviking, profile: true, capture: true, ..Self::default() }
    }

    /// Whether the plugin names its platforms, and `platform` is not among them.
    pub fn leaves_out(&self, platform: Platform) -> bool {
        !self.platforms.is_empty() && !self.platforms.contains(&platform)
    }

    /// Returns the names of the promises that `defaults` has, and that these promises lack or have fewer of.
    pub fn switched_off_from(&self, defaults: &Self) -> Vec<String> {
        let own = serde_json::json!(self);
        let mut names = Vec::new();
        for (name, default) in serde_json::json!(defaults).as_object().into_iter().flatten() {
            match (default, &own[name]) {
                (Value::Array(items), Value::Array(kept)) if name != "config_places" || kept.is_empty() => {
                    let lost: Vec<String> = items.iter().filter(|item| !kept.contains(item)).map(name_of).collect();
                    if !lost.is_empty() {
                        names.push(format!("{name} ({})", lost.join(", ")));
                    }
                }
                (default, kept) if default != kept && (kept == false || kept == "none" || kept == "nothing") => {
                    names.push(name.clone());
                }
                _ => {}
            }
        }
        if self.no_session_rules && !defaults.no_session_rules {
            names.push("session rules".to_owned());
        }
        names
    }

    /// Returns one phrase for each promise, for reports.
    pub fn describe(&self) -> Vec<String> {
        fn list<T: Serialize>(label: &str, items: &[T]) -> Option<String> {
            let names: Vec<String> = items.iter().map(name_of).collect();
            if names.is_empty() { None } else { Some(format!("{label}: {}", names.join(" "))) }
        }
        let flags = [
            (self.titles_only, "titles only"),
            (self.install_command, "install command"),
            (self.store_needs_parent, "store needs a parent"),
            (self.guard, "guard"),
            (self.no_session_rules, "no session rules"),
            (self.log, "log"),
            (self.skill_token, "$skill:"),
            (self.fallback, "fallback"),
            (self.budgets, "budgets"),
            (self.mcp, "MCP"),
            (self.inject, "inject"),
            (self.engine == EngineKind::Openviking, "OpenViking"),
            (self.engine_generation == Generation::First, "engine 1.x"),
            (self.profile, "profile"),
            (self.capture, "capture"),
            (self.commits_each_turn, "commits each turn"),
            (self.chat_settings, "chat settings"),
            (self.redirect, "redirect"),
            (self.owner_only, "owner only"),
        ];
        let mut phrases =
            vec![format!("store: {}", name_of(self.store)), format!("end of turn: {}", name_of(self.end_of_turn))];
        phrases.extend(flags.iter().filter(|(promised, _)| *promised).map(|(_, name)| (*name).to_owned()));
        if self.runtime != RuntimeUse::Never {
            phrases.push(format!("Runtime: {}", name_of(self.runtime)));
        }
        phrases.extend(list("platforms", &self.platforms));
        phrases.extend(list("config keys", &self.config_keys));
        phrases.extend(list("config places", &self.config_places));
        phrases.extend(
            list("engine places", &self.engine_places).map(|text| text.replace("variable", &self.engine_variable)),
        );
        phrases
    }
}
