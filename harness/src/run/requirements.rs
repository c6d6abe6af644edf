//! Whether the sandbox's Python has the packages that a plugin declares.

use std::path::Path;
use std::process::Command;

use super::RunError;
use crate::os::Question;

const PRINT_MISSING: &str = "import importlib.metadata as m, sys
print(*(name for name in sys.argv[1:] if not list(m.distributions(name=name))))";

/// Returns the names of the `requirements` that are not installed.
pub fn missing(requirements: &[String], tools: &Path) -> Result<Vec<String>, RunError> {
    let names: Vec<&str> = requirements.iter().filter_map(|line| package_name(line)).collect();
    if names.is_empty() {
        return Ok(Vec::new());
    }
    // Like a sandbox, `-I` sees no packages in the caller's HOME.
    let mut python = Command::new(tools.join("python3"));
    python.args(["-Ic", PRINT_MISSING]).args(names).env_clear();
    let printed = Question::start(&mut python).and_then(Question::answer).map_err(|cause| {
        RunError::UnfitInterpreter(format!("the plugin needs `python3`, which cannot list its packages ({cause})"))
    })?;
    Ok(printed.split_whitespace().map(str::to_owned).collect())
}

/// Returns the package in one line of a requirements file. A line with an environment marker or a URL gives `None`.
fn package_name(line: &str) -> Option<&str> {
    let requirement = line.split('#').next()?.trim();
    if requirement.contains([';', ':']) || !requirement.starts_with(char::is_alphanumeric) {
        return None;
    }
    requirement.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next()
}
