//! From the command line to plugins that are ready to be played.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::PackageReference;
use super::args::TargetArgs;
use super::error::CliError;
use crate::engine;
use crate::host::{self, Host, Unknowns};
use crate::model::CONFIG_FILE;
use crate::play::real::always_plays_itself;
use crate::plugin::{Settings, check_size, unpack};
use crate::run::{Baseline, find_real_host};
use crate::run::{Options, PluginUnderTest, RunEnv, Selection};
use crate::text::{TomlFile, name_of, shell_line};

const REFERENCE_FLAG: &str = "--reference";

/// The plugins of one command, and the place where they are played.
pub struct Invocation {
    pub targets: Vec<NamedPlugin>,
    pub run_env: RunEnv,
    seed: u64,
    jobs: usize,
    interrupted: Arc<AtomicBool>,
}

pub struct NamedPlugin {
    /// As the user named it.
    pub name: String,
    pub under_test: PluginUnderTest,
    pub settings: Settings,
    /// Empty if there is none.
    pub settings_file: TomlFile,
    /// Where a baseline can be saved; not in an archive.
    pub settings_path: Option<PathBuf>,
    /// The arguments that name this plugin again.
    words: Vec<String>,
}

impl Invocation {
    /// `creates_config` lets `--config` name a file that is yet to be written.
    pub fn prepare(args: &TargetArgs, reference: PackageReference, creates_config: bool) -> Result<Self, CliError> {
        args.plugins.iter().filter(|plugin| !plugin.is_file()).try_for_each(|folder| check_size(folder))?;
        args.config.iter().filter(|_| !creates_config).try_for_each(|file| TomlFile::read(file).map(drop))?;
        let interrupted = catch_interrupts()?;
        let mut run_env = RunEnv::create()?;
        if !args.allow_unconfined {
            run_env.require_confinement()?;
        }
        let loaded = load_targets(args, reference, &mut run_env);
        let mut targets = loaded.map_err(|error| error.blaming_machine(run_env.folder()))?;
        let hosts: Vec<PathBuf> =
            targets.iter().filter_map(|target| Some(target.under_test.real_host.as_ref()?.program.clone())).collect();
        run_env.hide(&authors_folders(&args.plugins), &hosts);
        for target in &mut targets {
            target.under_test.preflight(&run_env, &interrupted)?;
        }
        let cores = || std::thread::available_parallelism().ok();
        let (seed, jobs) =
            (args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000)), args.jobs.or_else(cores).map_or(1, usize::from));
        Ok(Self { targets, run_env, seed, jobs, interrupted })
    }

    /// Finds the config places of each plugin that promises none.
    pub fn find_config_places(&mut self) -> Result<(), CliError> {
        for target in &mut self.targets {
            target.under_test.find_config_places(&self.run_env, self.jobs, &self.interrupted)?;
        }
        Ok(())
    }

    pub fn only_target(&self) -> Result<&NamedPlugin, CliError> {
        match &self.targets[..] {
            [target] => Ok(target),
            _ => Err(CliError::Usage("this command takes one plugin".to_owned())),
        }
    }

    pub fn options(&self) -> Options<'_> {
        Options {
            selection: Selection::default(),
            seed: self.seed,
            jobs: self.jobs,
            strict: false,
            keep: false,
            conversations: false,
            confirms: true,
            interrupted: &self.interrupted,
        }
    }
}

impl NamedPlugin {
    fn load(name: String, folder: &Path, args: &TargetArgs, run_env: &RunEnv) -> Result<Self, CliError> {
        let host = args.host.map_or_else(|| detect(folder, &name), Ok)?;
        let path = args.config.clone().unwrap_or_else(|| settings_path(host, folder));
        let temporary = path.starts_with(run_env.folder());
        let mut settings_file = if path.exists() {
            TomlFile::read(&path)?
        } else {
            TomlFile { name: path.display().to_string(), text: String::new() }
        };
        if temporary {
            settings_file.name = format!("{name}/{CONFIG_FILE}");
        }
        let settings = Settings::parse(&settings_file, &host::ids())?;
        let mut words = vec!["--host".to_owned(), host.info().id.to_owned(), name.clone()];
        words.extend(args.config.iter().flat_map(|file| ["--config".to_owned(), file.display().to_string()]));
        words.extend(args.allow_unconfined.then(|| "--allow-unconfined".to_owned()));
        words.extend(args.live.then(|| "--live".to_owned()));
        words.extend(args.host_program.iter().flat_map(|file| ["--host-program".into(), file.display().to_string()]));
        words.extend(args.engine.iter().flat_map(|engine| ["--engine".to_owned(), name_of(engine)]));
        words.extend(args.python.iter().flat_map(|file| ["--python".to_owned(), file.display().to_string()]));
        let engine = args.engine.or(settings.promises.engine()).unwrap_or_else(|| engine::detect(folder));
        let defaults = host.promises_for(engine).ok_or_else(|| wrong_engine(host, &name))?;
        let is_real = args.live || always_plays_itself(host);
        if args.host_program.is_some() && !is_real {
            return Err(CliError::Usage("--host-program needs --live on this host".to_owned()));
        }
        let real_host = if is_real { Some(find_real_host(host, args.host_program.as_deref(), run_env)?) } else { None };
        let under_test = PluginUnderTest::load(host, defaults, real_host, folder, &settings, run_env)?;
        Ok(Self { name, under_test, settings, settings_file, settings_path: (!temporary).then_some(path), words })
    }

    /// The plugin's baseline, for a run of the `selection`.
    pub fn baseline<'a>(&'a self, selection: &'a Selection) -> Baseline<'a> {
        let host = self.under_test.host.info().id;
        Baseline { settings: &self.settings, file: &self.settings_file, host, mode: &self.under_test.mode, selection }
    }

    /// A command line for this plugin with further `arguments`.
    pub fn command(&self, arguments: &[String]) -> String {
        format!("respire-conform {}", shell_line(self.words.iter().chain(arguments)))
    }
}

fn load_targets(
    args: &TargetArgs,
    reference: PackageReference,
    run_env: &mut RunEnv,
) -> Result<Vec<NamedPlugin>, CliError> {
    if let Some(python) = &args.python {
        let program = which::which(python)
            .map_err(|_| CliError::Usage(format!("--python: {} is not a program", python.display())))?;
        run_env.tools.choose_python(&program).map_err(CliError::Scratch)?;
    }
    let mut targets = Vec::new();
    for plugin in &args.plugins {
        let folder = if plugin.is_file() { unpack(plugin, &run_env.fresh_path("archive"))? } else { plugin.clone() };
        targets.push(NamedPlugin::load(plugin.display().to_string(), &folder, args, run_env)?);
    }
    if let Some(host) = args.host.filter(|_| args.reference) {
        let folder = run_env.fresh_path("reference");
        reference(host.info().id, &folder).map_err(CliError::Reference)?;
        let target = NamedPlugin::load(REFERENCE_FLAG.to_owned(), &folder, args, run_env)?;
        targets.push(NamedPlugin { name: "the reference plugin".to_owned(), ..target });
    }
    Ok(targets)
}

/// The folders that only the author has. An archive's source is taken to be the current folder, or the one that it is in.
fn authors_folders(plugins: &[PathBuf]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for plugin in plugins {
        if plugin.is_file() {
            folders.push(PathBuf::from("."));
            folders.extend(plugin.parent().map(Path::to_owned));
        } else {
            folders.push(plugin.clone());
        }
    }
    folders
}

/// A flag that is raised in place of ending the process, so that it can clean up.
pub fn catch_interrupts() -> Result<Arc<AtomicBool>, CliError> {
    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
        signal_hook::flag::register(signal, interrupted.clone()).map_err(CliError::Scratch)?;
    }
    Ok(interrupted)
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

fn detect(folder: &Path, name: &str) -> Result<&'static dyn Host, CliError> {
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

/// In the folder that was given, unless only the plugin that its marketplace names has one.
fn settings_path(host: &dyn Host, folder: &Path) -> PathBuf {
    let in_plugin =
        host.load(folder, &Unknowns::default()).ok().map(|plugin| folder.join(plugin.subfolder).join(CONFIG_FILE));
    let at_top = folder.join(CONFIG_FILE);
    in_plugin.filter(|file| file.exists() && !at_top.exists()).unwrap_or(at_top)
}
