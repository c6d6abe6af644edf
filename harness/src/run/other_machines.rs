//! Prepares the plugin as it would be on another user's machine, for the steps that have `machine`.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{PluginUnderTest, RunEnv};
use crate::host::Assume;
use crate::lint::stand_in;
use crate::model::Machine;
use crate::os::Question;
use crate::play::OtherInstall;
use crate::plugin::checkout::{self, Tracked};
use crate::plugin::{has_ending, own_files};

/// The start of the reason of a check that this machine lacks a program for. The conclusion repeats such a reason.
pub const NOT_CHECKED: &str = "not checked: ";
const WHERE_IS_OLD_PYTHON: &str = "import sys; assert sys.version_info[:2] == (3, 9); print(sys.executable)";

impl PluginUnderTest {
    /// Returns what is installed on `machine`, or why that machine cannot be played.
    pub(super) fn install_for(
        &self,
        machine: Machine,
        assumption: Assume,
        run_env: &RunEnv,
    ) -> Result<OtherInstall, String> {
        if machine == Machine::Proxy && self.mode.is_real() {
            return Err("the real host would send its own requests to the proxy".to_owned());
        }
        let mut plugin = self.loading(assumption).plugin.clone();
        let mut refusal = None;
        let mut staged = self.current_copy().clone();
        if machine.is_windows()
            && let Some(host) = self.host.hooks()
        {
            let mut on_windows = plugin.hooks.iter().filter_map(|hook| host.on_windows(hook));
            if machine == Machine::Gbk && on_windows.any(|host| host.sets_python_utf8) {
                return Err("this host makes Python use UTF-8".to_owned());
            }
            plugin = stand_in(host, &plugin)?;
        }
        if matches!(machine, Machine::Crlf | Machine::Cloned) {
            let folder = run_env.fresh_path("checkout");
            self.check_out(machine, &staged.folder, &folder)?;
            let root = folder.join(&plugin.subfolder);
            let is_lost =
                |file: &str| !root.join(file).exists() && self.folder.join(&plugin.subfolder).join(file).exists();
            let mut declarations = plugin.hooks.iter().map(|hook| &hook.file).chain([&plugin.manifest]);
            refusal = declarations.find(|file| is_lost(file)).map(|file| format!("Git does not track `{file}`"));
            staged = staged.like_this(&folder);
        }
        let python = if machine == Machine::OldPython { Some(self.old_python()?) } else { None };
        Ok(OtherInstall { staged: staged.part_for(&plugin), plugin, python, refusal })
    }

    fn check_out(&self, machine: Machine, copy: &Path, to: &Path) -> Result<(), String> {
        let failed = |cause: io::Error| format!("{NOT_CHECKED}a checkout, because Git failed ({cause})");
        if machine == Machine::Crlf {
            return checkout::with_crlf(&self.folder, copy, to).map_err(failed);
        }
        let tracked = Tracked::in_folder(&self.folder).ok_or("Git tracks no file in the plugin's folder")?;
        let installs_packages = self.host.hooks().is_none();
        if installs_packages && is_built_by_npm(&self.folder) {
            return Err("npm builds this plugin before it is published".to_owned());
        }
        tracked.write(copy, to, installs_packages).map_err(failed)
    }

    fn old_python(&self) -> Result<PathBuf, String> {
        let names_python = self.plugin().hooks.iter().any(|hook| hook.command.contains("python"));
        if !names_python && !own_files(&self.folder).any(|file| has_ending(&file, &["py"])) {
            return Err("the plugin has no Python".to_owned());
        }
        let answer =
            Question::start(Command::new("python3.9").args(["-Sc", WHERE_IS_OLD_PYTHON])).and_then(Question::answer);
        answer
            .map(PathBuf::from)
            .map_err(|_| format!("{NOT_CHECKED}Python 3.9, because no working `python3.9` is on PATH"))
    }
}

fn is_built_by_npm(folder: &Path) -> bool {
    let manifest = fs::read(folder.join("package.json")).unwrap_or_default();
    let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap_or_default();
    ["prepare", "prepack", "prepublishOnly"].iter().any(|script| manifest["scripts"][script].is_string())
}
