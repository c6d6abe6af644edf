//! What can be asked of a rule.

use super::{Feature, HostInfo, Level, Need, Rule};

/// The rules that are judged from the plugin's files.
pub const PACKAGE_RULES: [Rule; 4] = [Rule::PackageLoads, Rule::PackageHooks, Rule::PackageSkill, Rule::PackageClean];

pub(super) struct Entry {
    pub id: &'static str,
    pub level: Level,
    pub needs: &'static [Need],
    pub holds: &'static str,
    pub why: &'static str,
    pub fix: &'static str,
}

impl Rule {
    /// Judged on every transcript, whatever the scenario asks for.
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

    pub fn level_on(self, host: &HostInfo) -> Level {
        match self {
            Self::PackageRootUntouched if host.has(Feature::TrustsContent) => Level::Must,
            Self::StopActive if host.has(Feature::NoActiveStop) => Level::Should,
            _ => self.usual_level(),
        }
    }

    pub fn needs(self) -> &'static [Need] {
        self.entry().needs
    }

    /// Completes "the rule holds when ...".
    pub fn holds_when(self) -> &'static str {
        self.entry().holds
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
