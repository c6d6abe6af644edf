//! Why a folder could not be loaded as a plugin.

#[derive(Debug, Clone, thiserror::Error)]
pub enum LoadError {
    /// The host would not load it. This is a finding.
    #[error("{0}")]
    Refused(String),
    /// The user must choose. This is a usage error.
    #[error("the marketplace lists several plugins; give the folder of one: {}", .0.join(", "))]
    SeveralPlugins(Vec<String>),
}

impl From<String> for LoadError {
    fn from(why: String) -> Self {
        Self::Refused(why)
    }
}
