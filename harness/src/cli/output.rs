//! Writing to stdout and to report files.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::args::OutputArgs;
use super::error::{CliError, Exit};
use crate::model::Run;
use crate::report::{Format, step_summary};

/// Prints to stdout. It is not an error if the reader, such as `head`, has closed the pipe.
pub fn print(text: &str) -> Result<(), CliError> {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(CliError::Write { path: "stdout".into(), cause })
        }
        _ => Ok(()),
    }
}

pub fn write(path: &Path, text: &str) -> Result<(), CliError> {
    crate::os::write_file(path, text).map_err(|cause| CliError::Write { path: path.to_owned(), cause })
}

/// Checks before the run that each report file can be written.
pub fn check_destinations(output: &OutputArgs) -> Result<(), CliError> {
    for (_, path) in &output.reports {
        check_writable(path)?;
    }
    match summary_file(output) {
        Some(path) => check_writable(&path),
        None => Ok(()),
    }
}

/// Fails if `path` cannot be written. Permissions do not tell everything, so it really tries, and leaves nothing behind.
pub fn check_writable(path: &Path) -> Result<(), CliError> {
    let tried = match path.metadata() {
        Ok(found) if found.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(found) if found.is_file() => File::options().append(true).open(path).map(drop),
        // To open a pipe would wait for its reader, and to close it would end the reader's input.
        Ok(_) => rustix::fs::access(path, rustix::fs::Access::WRITE_OK).map_err(io::Error::from),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
        Err(_) if path.to_string_lossy().ends_with('/') => Err(io::ErrorKind::IsADirectory.into()),
        // Missing folders are made for a path, but not for the target of a link.
        Err(_) if path.is_symlink() => tempfile::tempfile_in(folder_of(path)).map(drop),
        Err(_) => {
            let folder = folder_of(path);
            let nearest = folder.ancestors().find(|ancestor| ancestor.symlink_metadata().is_ok());
            tempfile::tempfile_in(nearest.unwrap_or(Path::new("."))).map(drop)
        }
    };
    tried.map_err(|cause| CliError::Write { path: path.to_owned(), cause })
}

/// Like [`check_writable`], for a file that will be replaced by a new file in the same folder.
pub fn check_replaceable(path: &Path) -> Result<(), CliError> {
    check_writable(path)?;
    if path.exists() {
        tempfile::tempfile_in(folder_of(path)).map_err(|cause| CliError::Write { path: path.to_owned(), cause })?;
    }
    Ok(())
}

/// The folder that holds the file at `path`, after following a link there.
pub fn folder_of(path: &Path) -> PathBuf {
    let parent_of = |path: &Path| Path::new(".").join(path.parent().unwrap_or(path));
    match (path.canonicalize(), path.read_link()) {
        (Ok(real), _) => parent_of(&real),
        (Err(_), Ok(target)) => parent_of(&parent_of(path).join(target)),
        (Err(_), Err(_)) => parent_of(path),
    }
}

/// GitHub's file for the step summary, if one is to be written.
fn summary_file(output: &OutputArgs) -> Option<PathBuf> {
    let path = std::env::var_os("GITHUB_STEP_SUMMARY")?;
    let is_wanted = !path.is_empty() && output.formats().any(|format| format == Format::Github);
    if is_wanted { Some(path.into()) } else { None }
}

/// Writes all reports on one plugin, and returns its exit code.
pub fn report(runs: &[Run], output: &OutputArgs) -> Result<Exit, CliError> {
    write_reports(runs, output, &|format| format.render(runs))
}

/// Writes all reports on several plugins, and returns the exit code of the worst run. `unjudged` has the name of each
/// plugin without a run, and the reason.
pub fn report_several(runs: &[Run], unjudged: &[(String, String)], output: &OutputArgs) -> Result<Exit, CliError> {
    write_reports(runs, output, &|format| format.render_several(runs, unjudged))
}

fn write_reports(runs: &[Run], output: &OutputArgs, render: &dyn Fn(Format) -> String) -> Result<Exit, CliError> {
    print(&render(output.format))?;
    for (format, path) in &output.reports {
        write(path, &anstream::adapter::strip_str(&render(*format)).to_string())?;
    }
    if let Some(path) = summary_file(output) {
        let summary: String = runs.iter().map(step_summary).collect();
        let appended = File::options()
            .append(true)
            .create(true)
            .open(&path)
            .and_then(|mut file| file.write_all(summary.as_bytes()));
        appended.map_err(|cause| CliError::Write { path, cause })?;
    }
    Ok(runs.iter().map(|run| run.conclusion).max().map_or(Exit::NoVerdict, Exit::from))
}

/// Locks the folder that holds the file, until the result is dropped. The file itself is replaced, so a lock on it
/// would not last.
pub fn lock_folder_of(path: &Path) -> io::Result<File> {
    let folder = folder_of(path);
    std::fs::create_dir_all(&folder)?;
    let lock = File::open(folder)?;
    lock.lock()?;
    Ok(lock)
}

/// Replaces the file at `path` in one step, so that an error never leaves half a file.
pub fn replace(path: &Path, text: &str) -> io::Result<()> {
    let Ok(real) = path.canonicalize() else { return crate::os::write_file(path, text) };
    let mut file = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?;
    file.write_all(text.as_bytes())?;
    file.as_file().set_permissions(real.metadata()?.permissions())?;
    file.persist(real)?;
    Ok(())
}
