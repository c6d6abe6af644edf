//! The plugins that the command line names, loaded and ready to be played.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::PackageReference;
use super::args::TargetArgs;
use super::error::CliError;
use super::named_plugin::NamedPlugin;
use crate::plugin::{check_size, unpack};
use crate::run::{Options, RunEnv, Selection};
use crate::text::TomlFile;

const REFERENCE_FLAG: &str = "--reference";

/// The plugins of one command, and the place where they are played.
pub struct Invocation {
    pub targets: Vec<NamedPlugin>,
    pub run_env: RunEnv,
    seed: u64,
    jobs: usize,
    interrupted: Arc<AtomicBool>,
}

impl Invocation {
    /// Loads the plugins. If `creates_config` is true, `--config` may name a file that does not exist yet.
    pub fn prepare(args: &TargetArgs, reference: PackageReference, creates_config: bool) -> Result<Self, CliError> {
        Self::prepare_until(args, reference, creates_config, catch_interrupts()?)
    }

    /// Does the same as [`Self::prepare`], for work that ends as soon as `interrupted` is set.
    pub fn prepare_until(
        args: &TargetArgs,
        reference: PackageReference,
        creates_config: bool,
        interrupted: Arc<AtomicBool>,
    ) -> Result<Self, CliError> {
        for folder in args.plugins.iter().filter(|plugin| !plugin.is_file()) {
            check_size(folder)?;
        }
        if !creates_config && let Some(file) = &args.config {
            TomlFile::read(file)?;
        }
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
        let jobs = args.jobs.or_else(cores).map_or(1, usize::from);
        let seed = args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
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
            fail_fast: false,
            first: BTreeSet::new(),
            known: BTreeSet::new(),
            interrupted: &self.interrupted,
        }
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
    if args.reference
        && let Some(host) = args.host
    {
        let folder = run_env.fresh_path("reference");
        reference(host.info().id, &folder).map_err(CliError::Reference)?;
        let mut target = NamedPlugin::load(REFERENCE_FLAG.to_owned(), &folder, args, run_env)?;
        target.name = "the reference plugin".to_owned();
        targets.push(target);
    }
    Ok(targets)
}

/// Returns the folders that only the author has.
///
/// An archive was probably made from the current folder, or from the folder that it is in.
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

/// Returns a flag that Ctrl-C and similar signals set. They do not end the process, so that it can clean up.
pub fn catch_interrupts() -> Result<Arc<AtomicBool>, CliError> {
    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
        signal_hook::flag::register(signal, interrupted.clone()).map_err(CliError::Scratch)?;
    }
    Ok(interrupted)
}
