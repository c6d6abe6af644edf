//! The properties of a rule. The rules themselves are listed in `catalogue.rs`.

use super::{Feature, HostInfo, Level, Need, Rule};

/// The rules that are judged from the plugin's files.
pub const PACKAGE_RULES: [Rule; 5] =
    [Rule::PackageLoads, Rule::PackageHooks, Rule::PackageTimeouts, Rule::PackageSkill, Rule::PackageClean];

/// The rules on other platforms that are predicted from the plugin's files. They are never MUSTs.
pub const PREDICTED_RULES: [Rule; 4] =
    [Rule::WindowsCommand, Rule::WindowsFiles, Rule::WindowsCalls, Rule::WindowsEngine];

/// One rule's row in the catalogue.
pub(super) struct Entry {
    pub id: &'static str,
    pub level: Level,
    /// What the host must have, and the plugin must promise, for the rule to apply.
    pub needs: &'static [Need],
    pub holds_when: &'static str,
    pub why: &'static str,
    pub fix: &'static str,
}

impl Rule {
    /// The rules that are judged in every step of every scenario.
    pub const INVARIANTS: [Self; 6] = [
        Self::HookExitZero,
        Self::HookInTime,
        Self::HookNeverBlocks,
        Self::HookOutputUnderstood,
        Self::HookNoOrphans,
        Self::HookBounded,
    ];

    pub fn id(self) -> &'static str {
        self.entry().id
    }

    pub fn by_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.id() == id)
    }

    pub fn usual_level(self) -> Level {
        self.entry().level
    }

    /// The rule's level on this host, where breaking it may matter more or less than usual.
    pub fn level_on(self, host: &HostInfo) -> Level {
        match self {
            Self::PackageRootUntouched if host.has(Feature::TrustsContent) => Level::Must,
            Self::StopActive if host.has(Feature::NoActiveStop) => Level::Should,
            // The loss was seen only in the host's headless mode, which few of its users run.
            Self::SessionCompaction if host.has(Feature::MuteCompactionStart) => Level::Should,
            _ => self.usual_level(),
        }
    }

    /// Whether the promise `platforms` makes this rule a MUST.
    pub fn follows_platforms(self) -> bool {
        self.id().starts_with("platform.") && !PREDICTED_RULES.contains(&self)
    }

    pub fn needs(self) -> &'static [Need] {
        self.entry().needs
    }

    /// The text that completes "The rule holds when ...".
    pub fn holds_when(self) -> &'static str {
        self.entry().holds_when
    }

    pub fn why_it_matters(self) -> &'static str {
        self.entry().why
    }

    pub fn how_to_fix(self) -> &'static str {
        self.entry().fix
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.id())
    }
}
