//! From the command line to plugins that are ready to be played.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::PackageReference;
use super::args::TargetArgs;
use super::error::CliError;
use crate::engine::EngineKind;
use crate::host::{self, Doubts, Host};
use crate::plugin::{CONFIG_FILE, Settings, check_size, unpack};
use crate::run::{Options, RealHost, Selection, Subject, Workplace};
use crate::text::{name_of, shell_line};
use crate::toml_file::TomlFile;

const REFERENCE_FLAG: &str = "--reference";

/// The plugins of one command, and the place where they are played.
pub struct Stage {
    pub targets: Vec<Target>,
    pub workplace: Workplace,
    seed: u64,
    jobs: usize,
    interrupted: Arc<AtomicBool>,
}

pub struct Target {
    /// As the user named it.
    pub name: String,
    pub subject: Subject,
    pub settings: Settings,
    /// Empty if there is none.
    pub settings_file: TomlFile,
    /// Where a baseline can be saved; not in an archive.
    pub settings_path: Option<PathBuf>,
    /// The arguments that name this plugin again.
    words: Vec<String>,
}

impl Stage {
    /// `creates_config` lets `--config` name a file that is yet to be written.
    pub fn set(args: &TargetArgs, reference: PackageReference, creates_config: bool) -> Result<Self, CliError> {
        args.plugins.iter().filter(|plugin| !plugin.is_file()).try_for_each(|folder| check_size(folder))?;
        args.config.iter().filter(|_| !creates_config).try_for_each(|file| TomlFile::read(file).map(drop))?;
        let interrupted = catch_interrupts()?;
        let mut workplace = Workplace::create()?;
        if !args.allow_unconfined {
            workplace.require_confinement()?;
        }
        let loaded = load_targets(args, reference, &mut workplace);
        let mut targets = loaded.map_err(|error| error.blaming_machine(workplace.folder()))?;
        let hosts: Vec<PathBuf> =
            targets.iter().filter_map(|target| Some(target.subject.live.as_ref()?.program.clone())).collect();
        workplace.hide(&authors_folders(&args.plugins), &hosts);
        for target in &mut targets {
            target.subject.rehearse(&workplace, &interrupted)?;
        }
        let cores = || std::thread::available_parallelism().ok();
        let (seed, jobs) =
            (args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000)), args.jobs.or_else(cores).map_or(1, usize::from));
        Ok(Self { targets, workplace, seed, jobs, interrupted })
    }

    /// Finds the config places of each plugin that promises none.
    pub fn find_config_places(&mut self) -> Result<(), CliError> {
        for target in &mut self.targets {
            target.subject.find_config_places(&self.workplace, self.jobs, &self.interrupted)?;
        }
        Ok(())
    }

    pub fn only_target(&self) -> Result<&Target, CliError> {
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

impl Target {
    fn load(name: String, folder: &Path, args: &TargetArgs, workplace: &Workplace) -> Result<Self, CliError> {
        let host = args.host.map_or_else(|| detect(folder, &name), Ok)?;
        let path = args.config.clone().unwrap_or_else(|| settings_path(host, folder));
        let temporary = path.starts_with(workplace.folder());
        let mut settings_file = if path.exists() {
            TomlFile::read(&path)?
        } else {
            TomlFile { name: path.display().to_string(), text: String::new() }
        };
        if temporary {
            settings_file.name = format!("{name}/{CONFIG_FILE}");
        }
        let settings = Settings::parse(&settings_file)?;
        let mut words = vec!["--host".to_owned(), host.facts().id.to_owned(), name.clone()];
        words.extend(args.config.iter().flat_map(|file| ["--config".to_owned(), file.display().to_string()]));
        words.extend(args.allow_unconfined.then(|| "--allow-unconfined".to_owned()));
        words.extend(args.live.then(|| "--live".to_owned()));
        words.extend(args.host_program.iter().flat_map(|file| ["--host-program".into(), file.display().to_string()]));
        words.extend(args.engine.iter().flat_map(|engine| ["--engine".to_owned(), name_of(engine)]));
        words.extend(args.python.iter().flat_map(|file| ["--python".to_owned(), file.display().to_string()]));
        let engine = args.engine.or(settings.promises.engine()).unwrap_or_else(|| EngineKind::detect(folder));
        if engine == EngineKind::Rsrs && host.promises().engine != engine {
            let host = host.facts().name;
            return Err(CliError::Usage(format!(
                "on {host} only plugins for OpenViking are judged; if {name} is one, say --engine openviking"
            )));
        }
        let mut subject = Subject::load(host, engine, folder, &settings, workplace)?;
        let is_live = args.live || host.real_only().is_some();
        if args.host_program.is_some() && !is_live {
            return Err(CliError::Usage("--host-program needs --live on this host".to_owned()));
        }
        subject.live = is_live.then(|| RealHost::find(host, args.host_program.as_deref(), workplace)).transpose()?;
        Ok(Self { name, subject, settings, settings_file, settings_path: (!temporary).then_some(path), words })
    }

    /// A command line for this plugin with further `arguments`.
    pub fn command(&self, arguments: &[String]) -> String {
        format!("respire-conform {}", shell_line(self.words.iter().chain(arguments)))
    }
}

fn load_targets(
    args: &TargetArgs,
    reference: PackageReference,
    workplace: &mut Workplace,
) -> Result<Vec<Target>, CliError> {
    if let Some(python) = &args.python {
        let program = which::which(python)
            .map_err(|_| CliError::Usage(format!("--python: {} is not a program", python.display())))?;
        workplace.tools.choose_python(&program).map_err(CliError::Scratch)?;
    }
    let mut targets = Vec::new();
    for plugin in &args.plugins {
        let folder = if plugin.is_file() { unpack(plugin, &workplace.fresh_path("archive"))? } else { plugin.clone() };
        targets.push(Target::load(plugin.display().to_string(), &folder, args, workplace)?);
    }
    if let Some(host) = args.host.filter(|_| args.reference) {
        let folder = workplace.fresh_path("reference");
        reference(host.facts().id, &folder).map_err(CliError::Reference)?;
        let target = Target::load(REFERENCE_FLAG.to_owned(), &folder, args, workplace)?;
        targets.push(Target { name: "the reference plugin".to_owned(), ..target });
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

fn detect(folder: &Path, name: &str) -> Result<&'static dyn Host, CliError> {
    let ids = |hosts: &[&dyn Host]| hosts.iter().map(|host| host.facts().id).collect::<Vec<_>>().join(", ");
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
        host.load(folder, &Doubts::default()).ok().map(|plugin| folder.join(plugin.subfolder).join(CONFIG_FILE));
    let at_top = folder.join(CONFIG_FILE);
    in_plugin.filter(|file| file.exists() && !at_top.exists()).unwrap_or(at_top)
}
