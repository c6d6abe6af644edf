//! The layouts in which MiniMax Code loads hooks. The layout decides many of its rules.

use super::load::OWN_MANIFEST;
use crate::model::{Hook, LoadedPlugin};

/// The manifests, in the order in which the host prefers them.
pub(super) const MANIFESTS: [&str; 3] = [OWN_MANIFEST, CLAUDE_MANIFEST, CODEX_MANIFEST];
const CLAUDE_MANIFEST: &str = ".claude-plugin/plugin.json";
const CODEX_MANIFEST: &str = ".codex-plugin/plugin.json";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Own,
    Claude,
    Codex,
}

impl Layout {
    pub fn of(plugin: &LoadedPlugin) -> Self {
        match plugin.manifest.as_str() {
            CLAUDE_MANIFEST => Self::Claude,
            CODEX_MANIFEST => Self::Codex,
            _ => Self::Own,
        }
    }

    /// Returns the layout that `hook` was loaded from. Every hook of the Claude layout has a shell, and every hook of
    /// the Codex layout has a limit for its context.
    pub fn of_hook(hook: &Hook) -> Self {
        match (&hook.shell, hook.context_limit) {
            (Some(_), _) => Self::Claude,
            (_, Some(_)) => Self::Codex,
            _ => Self::Own,
        }
    }
}
