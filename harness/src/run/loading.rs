//! The loading of a plugin by its host. A described host's script is code, so a worker asks it in a sandbox.

use std::path::Path;

use super::{RunEnv, RunError};
use crate::host::{Host, ImportingHost, LoadError, Loadings};
use crate::worker::{HostName, Inspect, Pool, Work};

/// Returns the name by which workers find `host`. The folder of a described host is copied for them.
pub fn stage_host(host: &dyn Host, run_env: &RunEnv) -> Result<HostName, RunError> {
    let id = host.info().id.to_owned();
    let Some(described) = host.described() else { return Ok(HostName { id, folder: None }) };
    described.driver().interpreter(&run_env.tools.folder).map_err(RunError::UnfitInterpreter)?;
    let copy = run_env.fresh_path("host");
    described.stage(&copy).map_err(|cause| RunError::HostScript(format!("cannot copy the host's folder: {cause}")))?;
    Ok(HostName { id, folder: Some(copy) })
}

/// Loads the plugin in `folder`. A script gets only the `copy`.
pub fn load_plugin(
    host: &dyn Host,
    host_name: &HostName,
    (folder, copy): (&Path, &Path),
    run_env: &RunEnv,
) -> Result<Loadings, RunError> {
    if host.described().is_none() {
        return Loadings::of(|unknowns| match host.load(folder, unknowns) {
            Ok(plugin) => Ok(Ok(plugin)),
            Err(LoadError::Refused(why)) => Ok(Err(why)),
            Err(choice) => Err(choice.into()),
        });
    }
    let task = Inspect { host: host_name.clone(), plugin: copy.to_owned(), tools: run_env.tools.folder.clone() };
    let answer =
        Pool::new(1, &run_env.interrupted).answer(run_env.job(Work::Inspect(task))).map_err(RunError::HostScript)?;
    serde_json::from_value(answer.ok_or(RunError::Interrupted)?)
        .map_err(|cause| RunError::HostScript(cause.to_string()))
}
