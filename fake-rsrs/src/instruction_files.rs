//! The hosts' instruction files, into which `inject` writes the engine's rules.

use std::fs;
use std::ops::Range;

use crate::error::if_present;
use crate::home::Home;
use crate::{Error, InjectState};

const BEGIN: &str = "<!-- respire:begin -->";
const END: &str = "<!-- respire:end -->";
const OLD_POLICY: &str = "# Memory policy\n\nAn outdated edition.\n";
/// The rules that `prompt` prints and `inject` writes. They say in short what the real engine's long rules say.
pub const POLICY: &str = include_str!("policy.md");

/// A host whose instruction file `inject` writes.
pub struct Target {
    pub id: &'static str,
    pub name: &'static str,
    pub mode: &'static str,
    file: &'static str,
}

const fn target(id: &'static str, name: &'static str, mode: &'static str, file: &'static str) -> Target {
    Target { id, name, mode, file }
}

#[rustfmt::skip]
pub const TARGETS: [Target; 14] = [
    target("dsh", "dsh", "inject", ".dsh/AGENTS.md"),
    target("opencode", "opencode", "reference", ".local/share/respire/docs/respire.md"),
    target("codex", "codex", "block", ".codex/AGENTS.md"),
    target("claude", "claude code", "block", ".claude/CLAUDE.md"),
    target("codebuddy", "codebuddy", "block", ".codebuddy/AGENTS.md"),
    target("workbuddy", "workbuddy", "ref-block", ".workbuddy/MEMORY.md"),
    target("kylinbot", "kylinbot", "block", ".kylinbot/workspace/AGENTS.md"),
    target("pi", "pi agent", "block", ".pi/AGENTS.md"),
    target("zigcode", "zig code", "block", ".zcode/AGENTS.md"),
    target("deepseek", "deepseek harness", "block", ".deepseek/AGENTS.md"),
    target("qwen", "Qwen assistant", "block", ".qwen/AGENTS.md"),
    target("doubao", "Doubao office", "block", ".doubao/AGENTS.md"),
    target("grok", "grok build", "block", ".grok/AGENTS.md"),
    target("generic", "generic AGENTS.md", "block", "AGENTS.md"),
];

impl Target {
    pub fn shown_path(&self) -> String {
        format!("~/{}", self.file)
    }

    pub fn likely_installed(&self, home: &Home) -> bool {
        self.id == "generic" || home.0.join(self.file).parent().is_some_and(|dir| dir.is_dir())
    }

    pub fn state(&self, home: &Home) -> Result<InjectState, Error> {
        let Some(text) = self.read(home)? else {
            return Ok(InjectState::Absent);
        };
        Ok(match self.rules_in(&text) {
            None => InjectState::None,
            Some(span) if text[span.clone()] == self.wrap(POLICY) => InjectState::Fresh,
            Some(_) => InjectState::Stale,
        })
    }

    /// Writes the current rules and keeps the user's own text. Returns whether the file changed.
    pub fn inject(&self, home: &Home) -> Result<bool, Error> {
        let before = self.read(home)?.unwrap_or_default();
        let rules = self.wrap(POLICY);
        let mut text = before.clone();
        match self.rules_in(&before) {
            Some(span) => text.replace_range(span, &rules),
            None if self.owns_file() => text = rules,
            None if before.is_empty() => text = format!("{rules}\n"),
            None => text = format!("{before}\n{rules}\n"),
        }
        if text != before {
            self.write(home, &text)?;
        }
        Ok(text != before)
    }

    /// Takes the rules out. Returns whether the file changed.
    pub fn remove(&self, home: &Home) -> Result<bool, Error> {
        let mut text = self.read(home)?.unwrap_or_default();
        let Some(span) = self.rules_in(&text) else {
            return Ok(false);
        };
        text.replace_range(span, "");
        self.write(home, &text)?;
        Ok(true)
    }

    /// Replaces or removes the instruction file so that it is in the given state.
    pub fn put(&self, home: &Home, state: InjectState) -> Result<(), Error> {
        match state {
            InjectState::Absent => {
                let path = home.0.join(self.file);
                if_present(fs::remove_file(&path)).map_err(Error::io(&path))?;
                Ok(())
            }
            // Any text in a file that the engine owns would read as stale rules.
            InjectState::None if self.owns_file() => self.write(home, ""),
            InjectState::None => self.write(home, "# My own instructions\n"),
            InjectState::Stale => self.write(home, &self.wrap(OLD_POLICY)),
            InjectState::Fresh => self.write(home, &self.wrap(POLICY)),
        }
    }

    /// Returns whether the whole file is the engine's. Otherwise the rules are a marked block in the user's file.
    fn owns_file(&self) -> bool {
        !self.mode.ends_with("block")
    }

    fn wrap(&self, policy: &str) -> String {
        if self.owns_file() { policy.to_owned() } else { format!("{BEGIN}\n{policy}{END}") }
    }

    /// Returns the byte range of the engine's rules in the text of the file.
    fn rules_in(&self, text: &str) -> Option<Range<usize>> {
        if self.owns_file() {
            return if text.is_empty() { None } else { Some(0..text.len()) };
        }
        let start = text.rfind(BEGIN)?;
        Some(start..start + text[start..].find(END)? + END.len())
    }

    fn read(&self, home: &Home) -> Result<Option<String>, Error> {
        let path = home.0.join(self.file);
        if_present(fs::read_to_string(&path)).map_err(Error::io(&path))
    }

    fn write(&self, home: &Home, text: &str) -> Result<(), Error> {
        let path = home.0.join(self.file);
        if let Some(dir) = path.parent() {
            fs::create_dir_all(dir).map_err(Error::io(dir))?;
        }
        fs::write(&path, text).map_err(Error::io(&path))
    }
}
