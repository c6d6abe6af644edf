//! Open WebUI, which calls the operations in a tool server's OpenAPI document. `drivers/open_webui.py` does the same.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::kit::files;
use super::{Doubts, DrivenHost, Driver, Evidence, Facts, Feature, Host, Interpreter, LoadError, Loaded, Site};
use crate::engine::EngineKind;
use crate::plugin::Promises;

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

/// The project, and the `module:function` that starts its server.
fn read(root: &Path) -> Result<(Project, String), String> {
    let Manifest { project } = toml::from_str(&files::text(root, MANIFEST)?)
        .map_err(|cause| format!("`{MANIFEST}` cannot be read: {}", cause.message()))?;
    let entry = project.scripts.get(&project.name).or(project.scripts.values().next()).and_then(toml::Value::as_str);
    let entry = entry.ok_or(format!("`{MANIFEST}` has no command under `[project.scripts]` to start"))?.to_owned();
    Ok((project, entry))
}

impl Host for OpenWebUi {
    fn facts(&self) -> &'static Facts {
        &Facts {
            id: "open-webui",
            name: "Open WebUI",
            programs: &["open-webui"],
            evidence: Evidence::Specification,
            version: "OpenAPI 3.1",
            signs: &[],
            features: &[Feature::OpenApi],
        }
    }

    /// Plugins for other hosts have a `pyproject.toml` too.
    fn fits(&self, folder: &Path) -> bool {
        read(folder).is_ok() && EngineKind::detect(folder) == EngineKind::Openviking
    }

    fn promises(&self) -> Promises {
        self.openviking_promises()
    }

    fn openviking_promises(&self) -> Promises {
        Promises { engine: EngineKind::Openviking, ..Promises::default() }
    }

    fn load(&self, root: &Path, _: &Doubts) -> Result<Loaded, LoadError> {
        let (Project { name, version, dependencies, .. }, _) = read(root)?;
        Ok(Loaded { name, version, manifest: MANIFEST.to_owned(), requirements: dependencies, ..Loaded::default() })
    }

    fn root(&self, _: &Loaded) -> PathBuf {
        "tool-server".into()
    }

    fn driven(&self) -> Option<&dyn DrivenHost> {
        Some(self)
    }
}

impl DrivenHost for OpenWebUi {
    fn driver(&self) -> &'static Driver {
        &Driver {
            interpreters: &[Interpreter::PYTHON],
            files: &[("open_webui.py", include_str!("../../drivers/open_webui.py"))],
            shared: true,
        }
    }

    fn setup(&self, site: &Site, _: Map<String, Value>, _: &Doubts) -> Value {
        json!({"entry": read(&site.root).ok().map(|(_, entry)| entry)})
    }
}
