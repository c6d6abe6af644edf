//! A plugin as its host loads it in the worst case and in the best case.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Assume, Unknowns};
use crate::model::LoadedPlugin;

/// The result of loading. If the host refuses the plugin, `plugin` is empty and `refusal` says why.
#[derive(Clone, Serialize, Deserialize)]
pub struct Loading {
    pub plugin: LoadedPlugin,
    pub refusal: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Loadings {
    pub worst_case: Loading,
    pub best_case: Loading,
    /// What is unknown about how the host loads this plugin. It is empty if both cases load the same.
    pub unknowns: BTreeSet<String>,
}

impl Loadings {
    /// Calls `load` for both cases. Its inner error is the reason why the host refuses the plugin.
    pub fn of<E>(mut load: impl FnMut(&Arc<Unknowns>) -> Result<Result<LoadedPlugin, String>, E>) -> Result<Self, E> {
        let mut unknowns = BTreeSet::new();
        let mut load_assuming = |assumption| {
            let asked = Arc::new(Unknowns::new(assumption));
            let loaded = load(&asked)?;
            unknowns.extend(asked.asked());
            Ok(Loading { refusal: loaded.as_ref().err().cloned(), plugin: loaded.unwrap_or_default() })
        };
        let (worst_case, best_case) = (load_assuming(Assume::Worst)?, load_assuming(Assume::Best)?);
        if serde_json::json!(worst_case) == serde_json::json!(best_case) {
            unknowns.clear();
        }
        Ok(Self { worst_case, best_case, unknowns })
    }
}
