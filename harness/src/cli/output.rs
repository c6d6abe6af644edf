//! Writing to stdout and to report files.

use std::io::{self, Write};
use std::path::Path;

use super::args::OutputArgs;
use super::error::{CliError, Exit};
use crate::report::{Format, step_summary};
use crate::run::Run;

/// A reader that has gone, such as `head`, is no error.
pub fn print(text: &str) -> Result<(), CliError> {
    match anstream::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(CliError::Write { path: "stdout".into(), cause })
        }
        _ => Ok(()),
    }
}

pub fn write(path: &Path, text: &str) -> Result<(), CliError> {
    crate::sandbox::write_file(path, text).map_err(|cause| CliError::Write { path: path.to_owned(), cause })
}

/// Refuses a report file that cannot be written before the run, not after it.
pub fn check_destinations(output: &OutputArgs) -> Result<(), CliError> {
    output.reports.iter().try_for_each(|(_, path)| check_writable(path))
}

pub fn check_writable(path: &Path) -> Result<(), CliError> {
    let nearest = path.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(Path::new("."));
    let usable = match (nearest == path, nearest.is_dir()) {
        (true, true) => Err(io::ErrorKind::IsADirectory.into()),
        (false, false) => Err(io::ErrorKind::NotADirectory.into()),
        _ => rustix::fs::access(nearest, rustix::fs::Access::WRITE_OK).map_err(io::Error::from),
    };
    usable.map_err(|cause| CliError::Write { path: path.to_owned(), cause })
}

pub fn report(runs: &[Run], output: &OutputArgs) -> Result<Exit, CliError> {
    print(&output.format.render(runs))?;
    for (format, path) in &output.reports {
        write(path, &anstream::adapter::strip_str(&format.render(runs)).to_string())?;
    }
    if let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY")
        .filter(|path| !path.is_empty() && output.formats().any(|format| format == Format::Github))
    {
        let summary: String = runs.iter().map(step_summary).collect();
        let appended = std::fs::File::options()
            .append(true)
            .create(true)
            .open(&path)
            .and_then(|mut file| file.write_all(summary.as_bytes()));
        appended.map_err(|cause| CliError::Write { path: path.into(), cause })?;
    }
    Ok(runs.iter().map(|run| run.conclusion).max().map_or(Exit::NoVerdict, Exit::from))
}
