//! Why a folder could not be loaded as a plugin.

#[derive(Debug, Clone, thiserror::Error)]
pub enum LoadError {
    /// The host would refuse the plugin. This is reported as a finding.
    #[error("{0}")]
    Refused(String),
    /// The folder holds several plugins, and the user must choose one. This is a usage error.
    #[error("the marketplace lists several plugins; give the folder of one: {}", .0.join(", "))]
    SeveralPlugins(Vec<String>),
    /// The host is described in a folder. Its script is code, so it is asked in a sandbox and not here.
    #[error("only this host's script can load a plugin")]
    NeedsScript,
}

impl From<String> for LoadError {
    fn from(why: String) -> Self {
        Self::Refused(why)
    }
}
