//! One plugin that the user named, with its host and its `respire-conform.toml`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::args::TargetArgs;
use super::error::CliError;
use crate::engine;
use crate::host::{self, Host, Unknowns};
use crate::model::{CONFIG_FILE, MESSAGES_FILE, Rule, is_custom_id};
use crate::play::real::always_plays_itself;
use crate::plugin::{Settings, approved_messages};
use crate::run::{Baseline, PluginUnderTest, RunEnv, Selection, find_real_host};
use crate::text::{TomlFile, name_of, shell_line};

pub struct NamedPlugin {
    /// The plugin as the user named it.
    pub name: String,
    pub under_test: PluginUnderTest,
    pub settings: Settings,
    /// The file that `settings` came from. Its text is empty if there is no such file.
    pub settings_file: TomlFile,
    /// Where a baseline can be saved. A plugin in an archive has no such place.
    pub settings_path: Option<PathBuf>,
    /// The arguments that name this plugin and its host again.
    arguments: Vec<String>,
}

impl NamedPlugin {
    /// Loads the plugin in `folder` once for each of its hosts.
    pub fn load_for_each_host(
        name: &str,
        named_host: Option<&'static dyn Host>,
        folder: &Path,
        args: &TargetArgs,
        run_env: &RunEnv,
    ) -> Vec<Result<Self, CliError>> {
        match named_host.map_or_else(|| hosts_of(folder, name, args), |host| Ok(vec![host])) {
            Ok(hosts) => {
                hosts.into_iter().map(|host| Self::load(name.to_owned(), host, folder, args, run_env)).collect()
            }
            Err(error) => vec![Err(error)],
        }
    }

    pub fn load(
        name: String,
        host: &'static dyn Host,
        folder: &Path,
        args: &TargetArgs,
        run_env: &RunEnv,
    ) -> Result<Self, CliError> {
        let path = args.config.clone().unwrap_or_else(|| settings_path(host, folder));
        let mut settings_file = TomlFile::read_or_empty(&path)?;
        let messages_path = path.with_file_name(MESSAGES_FILE);
        let messages_file = TomlFile::read_or_empty(&messages_path)?;
        let is_temporary = path.starts_with(run_env.folder());
        if is_temporary {
            settings_file.name = format!("{name}/{CONFIG_FILE}");
        }
        let settings = Settings::parse(&settings_file, &host::ids())?;
        let settings_path = if is_temporary { None } else { Some(path) };

        let engine = args.engine.or(settings.promises.engine()).unwrap_or_else(|| engine::detect(folder));
        let defaults = host.promises_for(engine).ok_or_else(|| wrong_engine(host, &name))?;
        let is_real = args.live || always_plays_itself(host);
        if args.host_program.is_some() && !is_real {
            return Err(CliError::Usage("--host-program needs --live on this host".to_owned()));
        }
        let real_host = if is_real { Some(find_real_host(host, args.host_program.as_deref(), run_env)?) } else { None };
        let mut under_test = PluginUnderTest::load(host, defaults, real_host, folder, &settings, run_env)?;
        under_test.approved = approved_messages(&messages_file, host.info().id)?;
        let arguments = arguments_for(&name, host, args);
        Ok(Self { name, under_test, settings, settings_file, settings_path, arguments })
    }

    /// The plugin's baseline, for a run of the `selection`.
    pub fn baseline<'a>(&'a self, selection: &'a Selection) -> Baseline<'a> {
        let host = self.under_test.host.info().id;
        Baseline { settings: &self.settings, file: &self.settings_file, host, mode: &self.under_test.mode, selection }
    }

    /// Returns the rule and the scenario of each failure that the baseline accepts on this host.
    pub fn known_failures(&self) -> BTreeSet<(Rule, String)> {
        let entries = self.settings.baseline.iter().map(|entry| entry.get_ref());
        let for_host = entries.filter(|entry| entry.is_for(self.under_test.host.info().id));
        for_host.map(|entry| (entry.rule, entry.scenario.clone())).collect()
    }

    /// Returns the command line that plays one scenario again. `folders` hold the user's own scenario files.
    pub fn rerun_command(&self, folders: &[PathBuf], scenario: &str, seed: u64, strict: bool) -> String {
        let mut words = self.arguments.clone();
        for folder in folders {
            words.extend(["--scenarios".to_owned(), folder.display().to_string()]);
        }
        words.extend(["--only".to_owned(), scenario.to_owned(), "--seed".to_owned(), seed.to_string()]);
        if strict {
            words.push("--strict".to_owned());
        }
        format!("respire-conform {}", shell_line(words))
    }
}

fn arguments_for(name: &str, host: &dyn Host, args: &TargetArgs) -> Vec<String> {
    let folder = args.host_folder();
    let host = folder.map_or(host.info().id.to_owned(), |folder| folder.display().to_string());
    let mut words = vec!["--host".to_owned(), host, name.to_owned()];
    if let Some(file) = &args.config {
        words.extend(["--config".to_owned(), file.display().to_string()]);
    }
    if args.allow_unconfined {
        words.push("--allow-unconfined".to_owned());
    }
    if args.live {
        words.push("--live".to_owned());
    }
    if let Some(file) = &args.host_program {
        words.extend(["--host-program".to_owned(), file.display().to_string()]);
    }
    if let Some(engine) = args.engine {
        words.extend(["--engine".to_owned(), name_of(engine)]);
    }
    if let Some(file) = &args.python {
        words.extend(["--python".to_owned(), file.display().to_string()]);
    }
    words
}

/// The error for a plugin whose engine cannot be judged on `host`.
fn wrong_engine(host: &dyn Host, plugin: &str) -> CliError {
    let engine = engine::profile(host.promises().engine);
    CliError::Usage(format!(
        "on {} only plugins for {} are judged; if {plugin} is one, say --engine {}",
        host.info().name,
        engine.name,
        name_of(engine.kind)
    ))
}

/// Returns the hosts in the plugin's config, or else the one that fits.
fn hosts_of(folder: &Path, name: &str, args: &TargetArgs) -> Result<Vec<&'static dyn Host>, CliError> {
    let mut paths = vec![args.config.clone().unwrap_or(folder.join(CONFIG_FILE))];
    if !paths[0].exists() {
        paths.extend(host::detect(folder).into_iter().map(|host| settings_path(host, folder)));
    }
    for path in paths {
        let settings = Settings::parse(&TomlFile::read_or_empty(&path)?, &host::ids())?;
        let is_named = |host: &&dyn Host| settings.hosts().iter().any(|id| id == host.info().id);
        if let Some(id) = settings.hosts().iter().find(|id| is_custom_id(id)) {
            return Err(CliError::Usage(format!(
                "{name} is for the host `{id}`. A host's folder is code, so name it yourself with --host FOLDER"
            )));
        }
        if !settings.hosts().is_empty() {
            return Ok(host::ALL.iter().copied().filter(is_named).collect());
        }
    }
    Ok(vec![detect_host(folder, name)?])
}

/// Returns the only host that the plugin in `folder` fits.
fn detect_host(folder: &Path, name: &str) -> Result<&'static dyn Host, CliError> {
    let ids = |hosts: &[&dyn Host]| hosts.iter().map(|host| host.info().id).collect::<Vec<_>>().join(", ");
    match host::detect(folder)[..] {
        [host] => Ok(host),
        [] if folder.join("plugin.json").is_file() => Err(CliError::Usage(format!(
            "{name} is for an unknown host: its `plugin.json` has no `$schema` of Agent Plugins, and no known host's \
             manifest is there. If it is for one of these, name it with --host: {}",
            ids(host::ALL)
        ))),
        [] => {
            Err(CliError::Usage(format!("no host's manifest is in {name}; name one with --host: {}", ids(host::ALL))))
        }
        ref several => {
            Err(CliError::Usage(format!("{name} fits several hosts; name one with --host: {}", ids(several))))
        }
    }
}

/// Returns the path of `respire-conform.toml`. It is in the folder that the user named, unless that folder is a
/// marketplace without the file and the plugin inside has it.
fn settings_path(host: &dyn Host, folder: &Path) -> PathBuf {
    let at_top = folder.join(CONFIG_FILE);
    if !at_top.exists()
        && let Ok(plugin) = host.load(folder, &Unknowns::default())
    {
        let in_plugin = folder.join(plugin.subfolder).join(CONFIG_FILE);
        if in_plugin.exists() {
            return in_plugin;
        }
    }
    at_top
}
