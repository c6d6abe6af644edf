//! A described host, as the rest of the harness uses it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde_json::{Map, Value, json};

use super::commands::Commands;
use super::description::{Description, Kind, Moment};
use super::folder::{DESCRIPTION_FILE, HostFolder};
use super::mistakes;
use crate::host::{Driver, HookHost, Host, ImportingHost, InstalledPlugin, Interpreter, LoadError, Unknowns};
use crate::model::{
    CUSTOM_PREFIX, EngineKind, EnginePlace, Feature, HostInfo, LoadedPlugin, Promises, Store, folder_name, is_custom_id,
};
use crate::os::write_file;
use crate::text::FileError;

pub static ANTIGRAVITY: DescribedHost = DescribedHost {
    folder: HostFolder::BuiltIn(&[
        (DESCRIPTION_FILE, include_str!("../../../hosts/antigravity/host.toml")),
        ("host.py", include_str!("../../../hosts/antigravity/host.py")),
        ("loading.py", include_str!("../../../hosts/antigravity/loading.py")),
        ("output.py", include_str!("../../../hosts/antigravity/output.py")),
        ("payload.py", include_str!("../../../hosts/antigravity/payload.py")),
    ]),
    facts: OnceLock::new(),
    tools: None,
};

/// A host that a `host.toml` and a script describe.
pub struct DescribedHost {
    folder: HostFolder,
    facts: OnceLock<&'static Facts>,
    /// The folder with this machine's programs. Only a copy that is made for the sandboxes has it.
    tools: Option<PathBuf>,
}

/// The description of a host, and what follows from it.
pub(super) struct Facts {
    pub description: &'static Description,
    pub commands: Commands,
    info: HostInfo,
    driver: Driver,
}

impl DescribedHost {
    /// Reads a user's host. No script is run. Like every host, it lives until the program ends.
    pub fn read(folder: HostFolder) -> Result<&'static Self, FileError> {
        let facts = Facts::read(&folder, CUSTOM_PREFIX)?;
        Ok(Box::leak(Box::new(Self { folder, facts: facts.into(), tools: None })))
    }

    /// Reads the copy that [`Self::stage`] made of the host with this id. `tools` has the script's interpreter.
    pub fn read_staged(id: &str, copy: &Path, tools: &Path) -> Result<&'static Self, FileError> {
        let folder = HostFolder::OnDisk(copy.to_owned());
        let facts = Facts::read(&folder, if is_custom_id(id) { CUSTOM_PREFIX } else { "" })?;
        Ok(Box::leak(Box::new(Self { folder, facts: facts.into(), tools: Some(tools.to_owned()) })))
    }

    /// Copies the host's files to `copy`, and puts the protocol module beside the script.
    pub fn stage(&self, copy: &Path) -> io::Result<()> {
        self.folder.copy_to(copy)?;
        let (name, source) = self.driver().interpreters[0].protocol;
        write_file(&copy.join(self.description().script.get_ref()).with_file_name(name), source)
    }

    /// Returns the folder of a staged copy, and the command that runs its script.
    ///
    /// The interpreter has its full path, because a scenario may put another one on the plugin's PATH.
    pub fn staged_command(&self) -> Option<(PathBuf, Vec<String>)> {
        let HostFolder::OnDisk(folder) = &self.folder else { return None };
        let mut argv = self.driver().interpreters[0].command(&folder.join(self.description().script.get_ref()));
        argv[0] = self.tools.as_ref()?.join(&argv[0]).display().to_string();
        Some((folder.clone(), argv))
    }

    pub fn description(&self) -> &'static Description {
        self.facts().description
    }

    /// A mistake in a built-in description shows in any test that uses a host.
    #[allow(clippy::expect_used)]
    pub(super) fn facts(&self) -> &'static Facts {
        self.facts.get_or_init(|| Facts::read(&self.folder, "").expect("a built-in description is valid"))
    }
}

impl Facts {
    fn read(folder: &HostFolder, id_prefix: &str) -> Result<&'static Self, FileError> {
        let description = mistakes::parse(&folder.description_file()?, &|path| folder.has_file(path))?;
        let description: &'static Description = Box::leak(Box::new(description));
        let commands = description.commands.as_ref().map(|table| table.get_ref().clone()).unwrap_or_default();
        let words = |words: &'static [String]| &*Vec::from_iter(words.iter().map(String::as_str)).leak();
        let info = HostInfo {
            id: format!("{id_prefix}{}", description.id.get_ref()).leak(),
            name: &description.name,
            evidence: description.evidence,
            version: &description.host_version,
            programs: words(&description.programs),
            marker_files: words(description.marker_files.get_ref()),
            features: features_of(description, &commands).leak(),
        };
        let is_python = description.script.get_ref().ends_with(".py");
        let driver = Driver {
            interpreters: if is_python { &[Interpreter::PYTHON] } else { &[Interpreter::NODE] },
            files: &[],
            shared: !description.process_per_session.as_ref().is_some_and(|value| *value.get_ref()),
        };
        Ok(Box::leak(Box::new(Self { description, commands, info, driver })))
    }
}

fn features_of(description: &Description, commands: &Commands) -> Vec<Feature> {
    let implied = [
        (Feature::Turns, true),
        (Feature::LoneEvents, description.kind == Kind::Commands),
        (Feature::FleetingText, description.kind == Kind::Commands),
        (Feature::InheritedEnv, commands.passes_only.is_none()),
        (Feature::NoActiveStop, commands.continues_only_once()),
        (Feature::HookBeforeEachRequest, description.has_moment(Moment::Request)),
    ];
    let implied = implied.into_iter().filter(|(_, has_it)| *has_it).map(|(feature, _)| feature);
    implied.chain(description.features.iter().map(|feature| *feature.get_ref())).collect()
}

impl Host for DescribedHost {
    fn info(&self) -> &'static HostInfo {
        &self.facts().info
    }

    /// Another host's plugin may have one of the files too, so a folder needs all of them.
    fn fits(&self, folder: &Path) -> bool {
        self.info().marker_files.iter().all(|file| folder.join(file).is_file())
    }

    fn promises(&self) -> Promises {
        let overrides = self.description().promises.clone();
        let least = match overrides.engine() {
            Some(EngineKind::Openviking) => Promises::openviking(),
            _ => {
                Promises { store: Store::WriteOrHandOff, engine_places: vec![EnginePlace::Path], ..Promises::default() }
            }
        };
        overrides.over(least)
    }

    fn load(&self, _: &Path, _: &Unknowns) -> Result<LoadedPlugin, LoadError> {
        Err(LoadError::NeedsScript)
    }

    fn root(&self, plugin: &LoadedPlugin) -> PathBuf {
        Path::new(self.description().install_in.get_ref()).join(folder_name(&plugin.name))
    }

    fn data(&self, plugin: &LoadedPlugin) -> Option<PathBuf> {
        Some(Path::new(self.description().data_in.as_ref()?.get_ref()).join(folder_name(&plugin.name)))
    }

    fn hooks(&self) -> Option<&dyn HookHost> {
        if self.description().kind == Kind::Commands { Some(self) } else { None }
    }

    fn importing(&self) -> Option<&dyn ImportingHost> {
        if self.description().kind == Kind::Imports { Some(self) } else { None }
    }

    fn described(&self) -> Option<&DescribedHost> {
        Some(self)
    }
}

impl ImportingHost for DescribedHost {
    fn driver(&self) -> &'static Driver {
        &self.facts().driver
    }

    fn setup(&self, installed: &InstalledPlugin, options: Map<String, Value>, _: &Unknowns) -> Value {
        json!({"options": options, "data": installed.data})
    }
}
