//! Finds an interpreter that a hook or a server needs and that does not work on this machine.
//!
//! Only commands that never reached the engine are looked at. A missing script is not looked for here, because it
//! is the plugin's fault and not the machine's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::RunError;
use crate::lint::is_personal;
use crate::model::{Ending, LoadedPlugin, StepRecord};
use crate::plugin::{has_ending, is_script};
use crate::sandbox::{SHELLS, Tools, is_interpreter};
use crate::text::shell_line;

const MAX_SCRIPT_BYTES: u64 = 256 << 10;
/// Words that may stand before the program in a shell command.
const PREFIXES: [&str; 13] =
    ["exec", "env", "command", "nohup", "time", "if", "then", "elif", "else", "do", "while", "!", "{"];
/// Words that start a fallback: another way in which a shell text does the same job.
const BRANCHES: [&str; 4] = ["else", "elif", "fi", "exec"];
/// Words that take a file but are no programs.
const BUILT_INS: [&str; 8] = [".", "source", "cd", "test", "eval", "export", "for", "case"];
/// How shells, Python and Node say that a program does not exist.
const NOT_FOUND: [&str; 3] = ["not found", "No such file", "ENOENT"];

/// What was seen of each hook's or server's command.
#[derive(Default)]
pub struct CommandUse {
    reached_engine: BTreeSet<String>,
    /// The commands that ran without an engine call, with their error output.
    idle: BTreeMap<String, String>,
}

impl CommandUse {
    /// Notes the commands that ran in one step.
    pub fn note(&mut self, record: &StepRecord, plugin: &LoadedPlugin) {
        for hook in record.hooks() {
            let while_running = hook.began_ms..=hook.began_ms + hook.took_ms;
            let called_engine = record.calls.iter().any(|call| while_running.contains(&call.at_ms));
            let mut error_output = hook.output.stderr.clone();
            if let Ending::NotStarted(why) | Ending::Threw(why) = &hook.output.ending {
                error_output = format!("{why}\n{error_output}");
            }
            self.note_run(with_arguments(&hook.command, plugin), error_output, called_engine);
        }
        let called_engine = !record.calls.is_empty();
        if let Some(server) = &record.observed.server {
            let error_output = format!("{}\n{}", server.failure.as_deref().unwrap_or_default(), server.stderr);
            self.note_run(server.command.clone(), error_output, called_engine);
        } else if record.observed.hooks.is_none() {
            // A real host does not show which hooks it ran.
            for hook in &plugin.hooks {
                self.note_run(with_arguments(&hook.command, plugin), String::new(), called_engine);
            }
        }
    }

    fn note_run(&mut self, command: String, error_output: String, called_engine: bool) {
        if called_engine {
            self.reached_engine.insert(command);
        } else if self.idle.get(&command).is_none_or(String::is_empty) {
            self.idle.insert(command, error_output);
        }
    }

    /// Adds what was seen in one scenario. A command that did nothing counts only if that scenario did not pass.
    pub fn add(&mut self, scenario: &Self, passed: bool) {
        self.reached_engine.extend(scenario.reached_engine.iter().cloned());
        if !passed {
            self.idle.extend(scenario.idle.clone());
        }
    }

    /// Fails if a command could never work here. `root` is the plugin's folder.
    pub fn check_interpreters(&self, root: &Path, tools: &Tools) -> Result<(), RunError> {
        let search = Search { root, tools };
        for (command, error_output) in &self.idle {
            if !self.reached_engine.contains(command) {
                search.check(command, error_output)?;
            }
        }
        Ok(())
    }
}

/// A hook's command as one line, also where the plugin gives its arguments as a list.
fn with_arguments(command: &str, plugin: &LoadedPlugin) -> String {
    match plugin.hooks.iter().find(|hook| hook.command == command).and_then(|hook| hook.args.as_ref()) {
        Some(arguments) => format!("{} {}", shell_line([command]), shell_line(arguments)),
        None => command.to_owned(),
    }
}

struct Search<'a> {
    root: &'a Path,
    tools: &'a Tools,
}

impl Search<'_> {
    /// Fails if `command`, or a shell script of the plugin that it runs, needs an interpreter that does not work.
    fn check(&self, command: &str, error_output: &str) -> Result<(), RunError> {
        let mut texts = vec![(command.to_owned(), true)];
        for (_, words) in simple_commands(command) {
            let scripts = words.iter().filter_map(|word| self.shipped(word)).filter(|file| is_shell_script(file));
            texts.extend(scripts.map(|script| (start_of(&script), false)));
        }
        let mut named = BTreeSet::new();
        for (text, is_declared) in texts {
            let mut programs = Vec::new();
            for (branch, words) in simple_commands(&text) {
                programs.extend(self.interpreter_of(&words, is_declared).map(|program| (branch, program)));
            }
            for (branch, program) in &programs {
                // `jq` only reads the payload, so it is not a fallback for an interpreter.
                let mut others = programs.iter().filter(|(other, name)| other != branch && name != "jq");
                if !others.any(|(_, fallback)| self.tools.fault_of(fallback).is_none()) {
                    self.require(program)?;
                }
            }
            named.extend(programs.into_iter().map(|(_, program)| program));
        }
        // A script in another language shows what it tried to start only in its error output.
        for line in error_output.lines().filter(|line| NOT_FOUND.iter().any(|phrase| line.contains(phrase))) {
            for word in line.split(|c: char| c.is_whitespace() || ":'\"`‘’".contains(c)) {
                if is_interpreter(word) && !named.contains(word) && is_system_program(word) {
                    self.require(word)?;
                }
            }
        }
        Ok(())
    }

    /// Returns the interpreter that a simple command starts.
    ///
    /// `is_declared` is true for the hook's own command line. Inside a script, an unknown word may be a function.
    fn interpreter_of(&self, words: &[String], is_declared: bool) -> Option<String> {
        let (program, arguments) = words.split_first()?;
        if let Some(script) = self.shipped(program) {
            return shebang_of(&script).filter(|interpreter| is_system_program(interpreter));
        }
        let runs_shipped_script = is_declared
            && !program.contains('/')
            && !BUILT_INS.contains(&program.as_str())
            && !is_script(program.as_ref())
            && arguments.iter().any(|word| self.shipped(word).is_some());
        if is_system_program(program) && (is_interpreter(program) || runs_shipped_script) {
            return Some(program.clone());
        }
        None
    }

    /// The plugin's file that a word ends with, whatever way the word names the plugin's folder.
    fn shipped(&self, word: &str) -> Option<PathBuf> {
        let tails = word.match_indices('/').map(|(index, _)| &word[index + 1..]);
        let relative = [word].into_iter().chain(tails).filter(|tail| !tail.starts_with('/'));
        relative.map(|tail| self.root.join(tail)).find(|file| file.is_file())
    }

    fn require(&self, program: &str) -> Result<(), RunError> {
        match self.tools.fault_of(program) {
            Some(fault) => Err(RunError::MissingInterpreter { program: program.to_owned(), fault }),
            None => Ok(()),
        }
    }
}

/// Whether the machine, and not the plugin, must provide this program. That is so for a plain name, and for a path
/// that is the same for all users.
fn is_system_program(program: &str) -> bool {
    let path = Path::new(program);
    let is_plain = program.chars().all(|c| c.is_ascii_alphanumeric() || "/._+-".contains(c));
    let is_authors_own =
        is_personal(path) || path.iter().any(|name| name == "node_modules" || name.to_string_lossy().ends_with("venv"));
    is_plain && (!program.contains('/') || (path.is_absolute() && !is_authors_own))
}

/// Splits a shell text roughly into simple commands. Each has the number of its branch, and its words from the program on.
fn simple_commands(text: &str) -> Vec<(usize, Vec<String>)> {
    let mut commands = Vec::new();
    let mut branch = 0;
    for line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
        for part in line.replace("||", "; else ").split([';', '|', '&', '(', ')', '`']) {
            let unquoted = || part.split_whitespace().map(|word| word.replace(['"', '\''], "")).collect();
            let words: Vec<String> = shlex::split(part).unwrap_or_else(unquoted);
            if words.first().is_some_and(|word| BRANCHES.contains(&word.as_str())) {
                branch += 1;
            }
            commands.push((branch, words.into_iter().skip_while(|word| is_prefix(word)).collect()));
        }
    }
    commands
}

fn is_prefix(word: &str) -> bool {
    PREFIXES.contains(&word) || word.contains('=') || word.starts_with('-')
}

/// The interpreter in a script's first line. A carriage return stays in it, as it does for the kernel.
fn shebang_of(script: &Path) -> Option<String> {
    let mut line = String::new();
    BufReader::new(File::open(script).ok()?.take(256)).read_line(&mut line).ok()?;
    let mut words = line.strip_prefix("#!")?.split([' ', '\t', '\n']).filter(|word| !word.is_empty());
    words.find(|word| !word.ends_with("/env") && !is_prefix(word)).map(str::to_owned)
}

fn is_shell_script(file: &Path) -> bool {
    let is_shell = |program: String| SHELLS.iter().any(|shell| Path::new(&program).ends_with(shell));
    has_ending(file, &SHELLS) || shebang_of(file).is_some_and(is_shell)
}

fn start_of(script: &Path) -> String {
    File::open(script).and_then(|file| std::io::read_to_string(file.take(MAX_SCRIPT_BYTES))).unwrap_or_default()
}
