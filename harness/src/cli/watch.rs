//! `--watch`: runs the suite again whenever the plugin changes. A change also ends a run that is under way.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use super::args::Cli;
use super::error::{CliError, Exit};
use super::invocation::catch_interrupts;
use super::{PackageReference, check, output};
use crate::model::MESSAGES_FILE;
use crate::plugin::{check_size, is_python_cache, own_files};
use crate::tr;

/// The pause between two looks at the files. Looking works on every disk, also in WSL and in containers.
const PAUSE: Duration = Duration::from_millis(200);

/// The size of each watched file, and the time of its last change.
type Snapshot = BTreeMap<PathBuf, (u64, SystemTime)>;

pub fn watch(cli: &Cli, reference: PackageReference) -> Result<Exit, CliError> {
    for folder in cli.target.plugins.iter().filter(|plugin| !plugin.is_file()) {
        check_size(folder)?;
    }
    let quits = catch_interrupts()?;
    while !quits.load(Ordering::Relaxed) {
        let before = snapshot(cli);
        let ends_run = Arc::new(AtomicBool::new(false));
        thread::scope(|scope| {
            scope.spawn(|| {
                await_change(cli, &before, &quits);
                ends_run.store(true, Ordering::Relaxed);
            });
            // A file that is half edited may be unreadable. The next change can fix that.
            match check::check(cli, reference, ends_run.clone()) {
                Err(error) if error.exit() == Exit::Interrupted => return,
                Err(error) => error.show(),
                Ok(_) => {}
            }
            anstream::eprintln!("\n{}", tr!("watching for changes; Ctrl-C ends this"));
        });
        if !quits.load(Ordering::Relaxed) {
            anstream::eprintln!("\n{}\n", tr!("the plugin has changed; running again"));
        }
    }
    Ok(Exit::Interrupted)
}

/// Returns when the files differ from `before` and have come to rest, or when the user quits.
fn await_change(cli: &Cli, before: &Snapshot, quits: &AtomicBool) {
    let mut previous = before.clone();
    while !quits.load(Ordering::Relaxed) {
        let began = Instant::now();
        let current = snapshot(cli);
        if current != *before && current == previous {
            return;
        }
        previous = current;
        // With very many files, looking must not take a core from the run.
        thread::sleep(PAUSE.max(began.elapsed() * 4));
    }
}

fn snapshot(cli: &Cli) -> Snapshot {
    let config = cli.target.config.iter().flat_map(|file| [file.clone(), file.with_file_name(MESSAGES_FILE)]);
    let host = cli.target.host_folder().map(Path::to_owned);
    let watched = cli.target.plugins.iter().chain(&cli.suite.scenarios).cloned().chain(config).chain(host);
    // This run's own output may be redirected into a watched folder.
    let streams = [rustix::fs::fstat(std::io::stdout()), rustix::fs::fstat(std::io::stderr())];
    let mut snapshot = Snapshot::new();
    for file in watched.flat_map(|path| own_files(&path)) {
        if !is_python_cache(&file)
            && !is_written_by_editor(&file)
            && let Ok(metadata) = file.metadata()
            && !streams.iter().flatten().any(|stream| stream.st_ino == metadata.ino())
            && !is_our_report(cli, &file)
            && let Ok(modified) = metadata.modified()
        {
            snapshot.insert(file, (metadata.len(), modified));
        }
    }
    snapshot
}

fn is_written_by_editor(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with('~') || name.ends_with(".swp") || name.starts_with('#') || name.starts_with(".#")
}

/// Whether this run writes the file as one of its reports.
fn is_our_report(cli: &Cli, file: &Path) -> bool {
    cli.output.reports.iter().any(|(_, report)| {
        report.file_name() == file.file_name()
            && output::folder_of(report).canonicalize().ok() == output::folder_of(file).canonicalize().ok()
    })
}
