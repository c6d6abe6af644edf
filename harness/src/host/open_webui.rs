//! Open WebUI, which calls the operations in a tool server's OpenAPI document. `drivers/open_webui.py` does the same.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::common::files;
use super::{Driver, Host, ImportingHost, InstalledPlugin, Interpreter, LoadError, Unknowns};
use crate::engine;
use crate::model::{EngineKind, Evidence, Feature, HostInfo, LoadedPlugin, Promises};

pub struct OpenWebUi;

const MANIFEST: &str = "pyproject.toml";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    project: Project,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Project {
    name: String,
    version: Option<String>,
    dependencies: Vec<String>,
    scripts: toml::Table,
}

/// Reads the manifest. Returns the project and the `module:function` that starts its server.
fn read(root: &Path) -> Result<(Project, String), String> {
    let Manifest { project } = toml::from_str(&files::text(root, MANIFEST)?)
        .map_err(|cause| format!("`{MANIFEST}` cannot be read: {}", cause.message()))?;
    let entry = project.scripts.get(&project.name).or(project.scripts.values().next()).and_then(toml::Value::as_str);
    let entry = entry.ok_or(format!("`{MANIFEST}` has no command under `[project.scripts]` to start"))?.to_owned();
    Ok((project, entry))
}

impl Host for OpenWebUi {
    fn info(&self) -> &'static HostInfo {
        &HostInfo {
            id: "open-webui",
            name: "Open WebUI",
            programs: &["open-webui"],
            evidence: Evidence::Specification,
            version: "OpenAPI 3.1",
            marker_files: &[],
            features: &[Feature::OpenApi],
        }
    }

    /// Whether the folder holds a tool server for this host's engine. Plugins for other hosts also have a
    /// `pyproject.toml`.
    fn fits(&self, folder: &Path) -> bool {
        read(folder).is_ok() && engine::detect(folder) == self.promises().engine
    }

    fn promises(&self) -> Promises {
        Promises { engine: EngineKind::Openviking, ..Promises::default() }
    }

    fn load(&self, root: &Path, _: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        let (Project { name, version, dependencies, .. }, _) = read(root)?;
        Ok(LoadedPlugin {
            name,
            version,
            manifest: MANIFEST.to_owned(),
            requirements: dependencies,
            ..LoadedPlugin::default()
        })
    }

    fn root(&self, _: &LoadedPlugin) -> PathBuf {
        "tool-server".into()
    }

    fn importing(&self) -> Option<&dyn ImportingHost> {
        Some(self)
    }
}

impl ImportingHost for OpenWebUi {
    fn driver(&self) -> &'static Driver {
        &Driver {
            interpreters: &[Interpreter::PYTHON],
            files: &[("open_webui.py", include_str!("../../drivers/open_webui.py"))],
            shared: true,
        }
    }

    fn setup(&self, installed: &InstalledPlugin, _: Map<String, Value>, _: &Unknowns) -> Value {
        json!({"entry": read(&installed.root).ok().map(|(_, entry)| entry)})
    }
}
