//! From the command line to plugins that are ready to be played.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::PackageReference;
use super::args::TargetArgs;
use super::error::CliError;
use crate::host::{self, Doubts, Host};
use crate::plugin::{CONFIG_FILE, Settings, check_size};
use crate::run::{Options, Selection, Subject, Workplace};
use crate::text::shell_line;
use crate::toml_file::TomlFile;

/// The plugins of one command, and the place where they are played.
pub struct Stage {
    pub targets: Vec<Target>,
    pub workplace: Workplace,
    pub seed: u64,
    pub jobs: usize,
    interrupted: Arc<AtomicBool>,
}

pub struct Target {
    /// As the user named it.
    pub name: String,
    pub subject: Subject,
    /// The arguments that name this plugin again.
    words: Vec<String>,
}

impl Stage {
    pub fn set(args: &TargetArgs, reference: PackageReference) -> Result<Self, CliError> {
        args.plugins.iter().try_for_each(|folder| check_size(folder))?;
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            signal_hook::flag::register(signal, interrupted.clone()).map_err(CliError::Scratch)?;
        }
        let workplace = Workplace::create().map_err(CliError::Scratch)?;
        let mut targets = Vec::new();
        for folder in &args.plugins {
            let name = folder.display().to_string();
            targets.push(Target::load(name.clone(), name, folder, args, &workplace)?);
        }
        if let Some(host) = args.host.filter(|_| args.reference) {
            let folder = workplace.fresh_path("reference");
            reference(host.facts().id, &folder).map_err(CliError::Reference)?;
            targets.push(Target::load(
                "the reference plugin".to_owned(),
                "--reference".to_owned(),
                &folder,
                args,
                &workplace,
            )?);
        }
        let cores = || std::thread::available_parallelism().ok();
        let (seed, jobs) =
            (args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000)), args.jobs.or_else(cores).map_or(1, usize::from));
        Ok(Self { targets, workplace, seed, jobs, interrupted })
    }

    pub fn options(&self) -> Options<'_> {
        let (seed, jobs) = (self.seed, self.jobs);
        Options {
            selection: Selection::default(),
            seed,
            jobs,
            strict: false,
            keep: false,
            conversations: false,
            interrupted: &self.interrupted,
        }
    }
}

impl Target {
    fn load(
        name: String,
        word: String,
        folder: &Path,
        args: &TargetArgs,
        workplace: &Workplace,
    ) -> Result<Self, CliError> {
        let host = args.host.map_or_else(|| detect(folder), Ok)?;
        let settings: Settings = match args.config.clone().or_else(|| settings_file(host, folder)) {
            Some(path) => TomlFile::read(&path)?.parse()?,
            None => Settings::default(),
        };
        let mut words = vec!["--host".to_owned(), host.facts().id.to_owned(), word];
        words.extend(args.config.iter().flat_map(|file| ["--config".to_owned(), file.display().to_string()]));
        Ok(Self { name, subject: Subject::load(host, folder, &settings, workplace)?, words })
    }

    /// A command line for this plugin with further `arguments`.
    pub fn command(&self, arguments: &[String]) -> String {
        format!("respire-conform {}", shell_line(self.words.iter().chain(arguments)))
    }
}

fn detect(folder: &Path) -> Result<&'static dyn Host, CliError> {
    let ids = |hosts: &[&dyn Host]| hosts.iter().map(|host| host.facts().id).collect::<Vec<_>>().join(", ");
    match host::detect(folder)[..] {
        [host] => Ok(host),
        [] => Err(CliError::Usage(format!(
            "no host's manifest is in {}; name one with --host: {}",
            folder.display(),
            ids(host::ALL)
        ))),
        ref several => Err(CliError::Usage(format!(
            "{} fits several hosts; name one with --host: {}",
            folder.display(),
            ids(several)
        ))),
    }
}

/// In the folder that was given, or else in the plugin that its marketplace names.
fn settings_file(host: &dyn Host, folder: &Path) -> Option<PathBuf> {
    let in_plugin = || Some(folder.join(host.load(folder, &Doubts::default()).ok()?.subfolder).join(CONFIG_FILE));
    Some(folder.join(CONFIG_FILE)).filter(|file| file.exists()).or_else(|| in_plugin().filter(|file| file.exists()))
}
