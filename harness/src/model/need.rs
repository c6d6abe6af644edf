//! What a rule or scenario needs of host and plugin before it applies.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ConfigKey, ConfigPlace, EndOfTurn, EngineKind, EnginePlace, Feature, Platform, Promises, RuntimeUse, Store,
};
use crate::text::name_of;

/// One need. A need without a description is the promise of the same name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Need {
    /// The host has this feature.
    Host(Feature),
    /// The plugin does not leave this platform out of its promise.
    On(Platform),
    /// The plugin promises this config key.
    Key(ConfigKey),
    /// The plugin promises to find the engine here.
    EngineAt(EnginePlace),
    /// A store prefix writes, or hands the fact to the model.
    Store,
    /// A store prefix may write by itself.
    Write,
    /// The plugin continues the turn with a reminder.
    Continues,
    /// The plugin reminds the model, by continuing the turn or with the next prompt.
    Reminds,
    /// The plugin reviews the turn in the background.
    Background,
    /// The plugin gives the model rules at the start of a session.
    SessionRules,
    StoreNeedsParent,
    Guard,
    TitlesOnly,
    InstallCommand,
    Log,
    SkillToken,
    Fallback,
    Budgets,
    Mcp,
    Inject,
    /// The plugin may call the HTTP Runtime.
    Runtime,
    /// The plugin has settings.
    Config,
    /// The plugin has settings, and the host does not check their types.
    UncheckedConfig,
    /// The plugin reads its settings from a file itself.
    ConfigFile,
    /// The plugin looks for its config file in several places, in a promised order.
    ConfigPlaces,
    /// The plugin has at least this many config places.
    ConfigPlace(usize),
    /// The plugin's engine is `rsrs`.
    Rsrs,
    Profile,
    Capture,
    CommitsEachTurn,
    ChatSettings,
    Redirect,
    OwnerOnly,
}

impl Need {
    /// Returns the reason if this need is not met.
    pub fn unmet(self, features: &[Feature], promises: &Promises) -> Option<String> {
        let (is_met, what) = match self {
            Self::Host(feature) if features.contains(&feature) => return None,
            Self::Host(feature) => return Some(format!("this host {}", feature.lack())),
            Self::On(platform) => (!promises.leaves_out(platform), format!("the platform `{}`", name_of(platform))),
            Self::Key(key) => (promises.config_keys.contains(&key), format!("the config key `{}`", name_of(key))),
            Self::EngineAt(place) => {
                (promises.engine_places.contains(&place), format!("the engine place `{}`", name_of(place)))
            }
            Self::Store => (promises.store != Store::None, "store prefixes".into()),
            Self::Write => (promises.store.may_write(), "to write on a store prefix".into()),
            Self::Continues => (promises.end_of_turn == EndOfTurn::Continues, "to continue the turn".into()),
            Self::Reminds => {
                (matches!(promises.end_of_turn, EndOfTurn::Continues | EndOfTurn::LaterPrompt), "a reminder".into())
            }
            Self::Background => (promises.end_of_turn == EndOfTurn::Background, "a background review".into()),
            Self::Rsrs => (promises.engine == EngineKind::Rsrs, "this, which belongs to the engine `rsrs`".into()),
            Self::Profile => (promises.profile, "the user's profile".into()),
            Self::Capture => (promises.capture, "to capture turns".into()),
            Self::CommitsEachTurn => (promises.commits_each_turn, "a commit after each turn".into()),
            Self::ChatSettings => (promises.chat_settings, "isolation modes and commit triggers".into()),
            Self::Redirect => (promises.redirect, "to redirect `viking://`".into()),
            Self::OwnerOnly => (promises.owner_only, "to keep memories from strangers".into()),
            Self::SessionRules => (!promises.no_session_rules, "session rules".into()),
            Self::StoreNeedsParent => (promises.store_needs_parent, "that a store needs a parent".into()),
            Self::Guard => (promises.guard, "a guard".into()),
            Self::TitlesOnly => (promises.titles_only, "titles only".into()),
            Self::InstallCommand => (promises.install_command, "the install command".into()),
            Self::Log => (promises.log, "a log".into()),
            Self::SkillToken => (promises.skill_token, "to strip `$skill:`".into()),
            Self::Fallback => (promises.fallback, "a lexical fallback".into()),
            Self::Budgets => (promises.budgets, "time budgets".into()),
            Self::Mcp => (promises.mcp, "an MCP server".into()),
            Self::Inject => (promises.inject, "to inject instructions".into()),
            Self::Runtime => (promises.runtime != RuntimeUse::Never, "to call the HTTP Runtime".into()),
            Self::Config => (!promises.config_places.is_empty(), "settings".into()),
            Self::UncheckedConfig
                if features.contains(&Feature::ChecksOptions)
                    && promises.config_places.first() == Some(&ConfigPlace::Options) =>
            {
                return Some("this host checks a plugin's options itself".to_owned());
            }
            Self::UncheckedConfig => return Self::Config.unmet(features, promises),
            Self::ConfigFile => (
                promises.config_places.first().is_some_and(|place| *place != ConfigPlace::Options),
                "a config file".into(),
            ),
            Self::ConfigPlaces => (
                promises.config_places.len() > 1 && !promises.config_unordered,
                "an order of several config places".into(),
            ),
            Self::ConfigPlace(number) => (promises.config_places.len() >= number, format!("{number} config places")),
        };
        if is_met { None } else { Some(format!("the plugin does not promise {what}")) }
    }
}
