//! Executable files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// The npm packages that hold the engine. An installation has only the one for its processor.
const ENGINE_PACKAGES: [&str; 2] = ["win-x64", "win-arm64"];

/// Creates a file that does not exist yet. Windows has no use for a mode.
pub fn create_new(path: &Path, _mode: u32) -> io::Result<File> {
    File::create_new(path)
}

/// Returns the `.exe` file that the command `path` stands for.
///
/// A batch file is never the result, because `cmd` would read the user's text as commands.
pub fn program_at(path: &Path) -> Option<PathBuf> {
    let program = path.with_extension("exe");
    if program.is_file() { Some(program) } else { behind_shim(&path.with_extension("cmd")) }
}

/// Returns the engine behind the batch file that npm, pnpm or Yarn wrote for it.
///
/// That file names the engine's JavaScript launcher in quotes, relative to its own folder.
fn behind_shim(shim: &Path) -> Option<PathBuf> {
    let text = fs::read(shim).ok()?;
    let text = String::from_utf8_lossy(&text);
    let launcher = text.split('"').find(|word| word.ends_with(".js"))?;
    let launcher = launcher.trim_start_matches("%dp0%").trim_start_matches("%~dp0").trim_start_matches('\\');
    // pnpm links to the launcher's package, and keeps the engine's package next to the link's target.
    let launcher = shim.parent()?.join(launcher).canonicalize().ok()?;
    for folder in launcher.ancestors() {
        for package in ENGINE_PACKAGES {
            let program = folder.join(format!(r"node_modules\@rsrsai\{package}\bin\rsrs.exe"));
            if program.is_file() {
                return Some(program);
            }
        }
    }
    None
}
