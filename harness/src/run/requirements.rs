//! Whether the sandbox's Python has the packages that a plugin declares.

use std::path::Path;
use std::process::Command;

use super::RunError;
use crate::os::Question;

const PRINT_MISSING: &str = "import importlib.metadata as m, sys
print(*(name for name in sys.argv[1:] if not list(m.distributions(name=name))))";

/// The names of those that are not installed. One that depends on a marker or a URL is not looked for.
pub fn missing(requirements: &[String], tools: &Path) -> Result<Vec<String>, RunError> {
    let lines = requirements.iter().filter_map(|line| line.split('#').next()).filter(|line| !line.contains([';', ':']));
    let names = lines.filter_map(|line| line.trim().split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next());
    let names: Vec<&str> = names.filter(|name| name.starts_with(char::is_alphanumeric)).collect();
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
