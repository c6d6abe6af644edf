//! The platforms on which a package works.

/// The operating systems whose programs a package holds, under their names in the promise `platforms`.
pub struct Platforms(Vec<&'static str>);

impl Platforms {
    const NAMES: [&str; 3] = ["linux", "macos", "windows"];

    pub(super) fn all() -> Self {
        Self::of(&Self::NAMES)
    }

    pub(super) fn of(systems: &[&str]) -> Self {
        Self(Self::NAMES.into_iter().filter(|name| systems.contains(name)).collect())
    }

    pub(super) fn names(&self) -> &[&'static str] {
        &self.0
    }

    pub(super) fn has_windows(&self) -> bool {
        self.0.contains(&"windows")
    }

    pub(super) fn is_only_windows(&self) -> bool {
        self.0 == ["windows"]
    }
}
