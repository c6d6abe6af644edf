//! The loading of a plugin by the script of a described host.

use std::path::Path;

use super::PlayError;
use super::driver::{Order, Script};
use crate::host::{DescribedHost, Inspection, Loadings};
use crate::sandbox::Sandbox;

/// Asks the host's script what it finds in the folder `root`, in the worst case and in the best case.
pub fn inspect(host: &DescribedHost, root: &Path, sandbox: &Sandbox) -> Result<Loadings, PlayError> {
    Loadings::of(|unknowns| {
        if let Err(why) = host.manifest_in(root) {
            return Ok(Err(why));
        }
        let inspection: Inspection = Script::start(host, sandbox, unknowns.clone())?.ask(&Order::Inspect { root })?;
        Ok(inspection.into_plugin(host, root, unknowns))
    })
}
