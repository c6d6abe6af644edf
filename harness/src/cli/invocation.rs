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
use crate::host::Host;
use crate::model::is_custom_id;
use crate::plugin::{check_size, unpack};
use crate::run::{Options, RunEnv, Selection};
use crate::text::TomlFile;

const REFERENCE_FLAG: &str = "--reference";

/// The plugins of one command, and the place where they are played.
pub struct Invocation {
    pub targets: Vec<NamedPlugin>,
    /// The plugins that could not be loaded, each with its name.
    pub unloaded: Vec<(String, CliError)>,
    pub run_env: RunEnv,
    seed: u64,
    jobs: usize,
}

impl Invocation {
    /// Loads the plugins. If `creates_config` is true, `--config` may name a file that does not exist yet.
    pub fn prepare(args: &TargetArgs, reference: PackageReference, creates_config: bool) -> Result<Self, CliError> {
        let mut invocation = Self::prepare_each(args, reference, creates_config, catch_interrupts()?)?;
        match std::mem::take(&mut invocation.unloaded).into_iter().next() {
            Some((_, error)) => Err(error),
            None => Ok(invocation),
        }
    }

    /// Loads each plugin that can be loaded. The work ends as soon as `interrupted` is set.
    pub fn prepare_each(
        args: &TargetArgs,
        reference: PackageReference,
        creates_config: bool,
        interrupted: Arc<AtomicBool>,
    ) -> Result<Self, CliError> {
        let (mut plugins, mut unloaded) = (Vec::new(), Vec::new());
        for plugin in &args.plugins {
            match if plugin.is_file() { Ok(()) } else { check_size(plugin) } {
                Ok(()) => plugins.push(plugin.clone()),
                Err(error) if args.plugins.len() == 1 => return Err(error.into()),
                Err(error) => unloaded.push((plugin.display().to_string(), error.into())),
            }
        }
        if !creates_config && let Some(file) = &args.config {
            TomlFile::read(file)?;
        }
        let host = args.named_host()?;
        let agents = host.map(|host| host.info().programs).unwrap_or_default();
        let mut run_env = RunEnv::create(agents, interrupted)?;
        if !args.allow_unconfined {
            run_env.require_confinement()?;
        }
        if let Some(python) = &args.python {
            let program = which::which(python)
                .map_err(|_| CliError::Usage(format!("--python: {} is not a program", python.display())))?;
            run_env
                .tools
                .choose_python(&program)
                .map_err(|cause| CliError::Scratch(cause).blaming_machine(run_env.folder()))?;
        }
        let mut targets = Vec::new();
        for (name, loaded) in load_targets(&plugins, host, args, reference, &run_env) {
            match loaded {
                Ok(target) => targets.push(target),
                Err(error) => unloaded.push((name, error.blaming_machine(run_env.folder()))),
            }
        }
        let hosts: Vec<PathBuf> =
            targets.iter().filter_map(|target| Some(target.under_test.real_host.as_ref()?.program.clone())).collect();
        run_env.hide(&authors_folders(&plugins), &hosts);
        for target in &mut targets {
            target.under_test.preflight(&run_env)?;
        }
        let cores = || std::thread::available_parallelism().ok();
        let jobs = args.jobs.or_else(cores).map_or(1, usize::from);
        let seed = args.seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
        Ok(Self { targets, unloaded, run_env, seed, jobs })
    }

    /// Finds the config places of each plugin that promises none.
    pub fn find_config_places(&mut self) -> Result<(), CliError> {
        for target in &mut self.targets {
            target.under_test.find_config_places(&self.run_env, self.jobs)?;
        }
        Ok(())
    }

    pub fn only_target(&self) -> Result<&NamedPlugin, CliError> {
        match &self.targets[..] {
            [target] => Ok(target),
            [first, second, ..] if first.name == second.name => {
                Err(CliError::Usage(format!("{} is for several hosts; name one with --host", first.name)))
            }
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
            interrupted: &self.run_env.interrupted,
        }
    }
}

/// Returns the name of each plugin with the result of loading it, once for each of its hosts.
fn load_targets(
    plugins: &[PathBuf],
    host: Option<&'static dyn Host>,
    args: &TargetArgs,
    reference: PackageReference,
    run_env: &RunEnv,
) -> Vec<(String, Result<NamedPlugin, CliError>)> {
    let mut targets = Vec::new();
    for plugin in plugins {
        let name = plugin.display().to_string();
        let folder = if plugin.is_file() { unpack(plugin, &run_env.fresh_path("archive")) } else { Ok(plugin.clone()) };
        let loaded = match folder {
            Ok(folder) => NamedPlugin::load_for_each_host(&name, host, &folder, args, run_env),
            Err(error) => vec![Err(error.into())],
        };
        targets.extend(loaded.into_iter().map(|target| (name.clone(), target)));
    }
    if args.reference
        && let Some(host) = host
    {
        let load = || {
            if is_custom_id(host.info().id) {
                return Err(CliError::Usage("--reference needs a built-in host".to_owned()));
            }
            let folder = run_env.fresh_path("reference");
            reference(host.info().id, &folder).map_err(CliError::Reference)?;
            let mut target = NamedPlugin::load(REFERENCE_FLAG.to_owned(), host, &folder, args, run_env)?;
            target.name = "the reference plugin".to_owned();
            Ok(target)
        };
        targets.push((REFERENCE_FLAG.to_owned(), load()));
    }
    targets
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
