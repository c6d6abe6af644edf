//! The Python and JavaScript files that run on Windows, read without their comments.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::command::WindowsHook;
use crate::judge::Criteria;
use crate::plugin::{has_ending, is_script, own_files};
use crate::text::pattern;

/// Larger files are bundles of other people's code.
const MAX_BYTES: u64 = 512 << 10;
const MAX_FILES: usize = 300;
const FOLDERS_NOT_RUN: [&str; 7] = ["test", "tests", "__tests__", "examples", "docs", ".github", "benchmarks"];
/// A comment or a docstring (the first group), or a string.
static PYTHON_TEXT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(#.*|(?s:""".*?"""|\x27{3}.*?\x27{3}))|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#));
static JAVASCRIPT_TEXT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"(//.*|(?s:/\*.*?\*/))|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`"#));

/// The new name that an import gives to a module.
static ALIAS: LazyLock<Regex> = LazyLock::new(|| pattern(r"\sas\s+\w+"));

pub struct Source {
    /// The path from the plugin's folder.
    pub name: String,
    pub is_python: bool,
    /// The code without comments. Every line keeps its number.
    pub text: String,
    /// The same without strings.
    pub bare: String,
}

/// Returns the files that the commands for Windows name, and those that these name in turn. If the plugin has no such
/// command, that is every file but its tests.
pub fn run_on_windows(criteria: &Criteria, root: &Path) -> Vec<Source> {
    let mut files = Vec::new();
    for path in own_files(root).filter(|path| is_script(path) || path.extension().is_none()) {
        let name = path.strip_prefix(root).unwrap_or(&path).to_owned();
        if !is_test(&name) && path.metadata().is_ok_and(|file| file.len() <= MAX_BYTES) && files.len() < MAX_FILES {
            files.extend(fs::read_to_string(&path).map(|text| (name, text)));
        }
    }
    let hooks = criteria.plugin.all_hooks().map(|(_, hook)| hook);
    let mut named: Vec<PathBuf> =
        hooks.filter_map(|hook| WindowsHook::of(criteria, hook)).flat_map(|hook| hook.files()).collect();
    for word in criteria.plugin.servers.iter().flat_map(|server| server.args.iter().chain([&server.command])) {
        named.extend(files.iter().map(|(name, _)| name.clone()).filter(|name| Path::new(word).ends_with(name)));
    }
    let mut reached: Vec<_> = files.extract_if(.., |(name, _)| named.is_empty() || named.contains(name)).collect();
    let mut next = 0;
    while let Some((importer, text)) = reached.get(next).cloned() {
        let text = Source::read(&importer, &text).map_or(text, |source| source.text);
        reached.extend(files.extract_if(.., |(name, _)| is_named_in(name, &text)));
        next += 1;
    }
    reached.iter().filter_map(|(name, text)| Source::read(name, text)).collect()
}

fn is_test(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let is_in_other_folder = file.iter().any(|part| FOLDERS_NOT_RUN.iter().any(|folder| part == *folder));
    is_in_other_folder
        || name.starts_with("test_")
        || [".test.", ".spec.", "_test."].iter().any(|part| name.contains(part))
}

/// Whether `text` imports the file, or has its whole name.
fn is_named_in(file: &Path, text: &str) -> bool {
    let is_index = file.file_stem().is_some_and(|stem| stem == "__init__" || stem == "index");
    let module = if is_index { file.parent().and_then(Path::file_name) } else { file.file_stem() };
    let module = module.unwrap_or_default().to_string_lossy();
    let has_word =
        |line: &str| line.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).any(|word| word == module);
    let mut imports = text.lines().filter(|line| ["import", "require", "from "].iter().any(|word| line.contains(word)));
    let has_name =
        file.extension().is_some() && text.contains(&*file.file_name().unwrap_or_default().to_string_lossy());
    has_name || imports.any(|line| has_word(&ALIAS.replace_all(line, "")))
}

impl Source {
    fn read(name: &Path, text: &str) -> Option<Self> {
        let first_line = text.lines().next().filter(|line| line.starts_with("#!")).unwrap_or_default();
        let is_python = has_ending(name, &["py"]) || first_line.contains("python");
        if !is_python && !has_ending(name, &["js", "mjs", "cjs", "ts"]) && !first_line.contains("node") {
            return None;
        }
        let comment_or_string = if is_python { &PYTHON_TEXT } else { &JAVASCRIPT_TEXT };
        let line_breaks = |found: &Captures| "\n".repeat(found[0].matches('\n').count());
        let keep_strings =
            |found: &Captures| if found.get(1).is_some() { line_breaks(found) } else { found[0].to_owned() };
        Some(Self {
            name: name.display().to_string(),
            is_python,
            text: comment_or_string.replace_all(text, keep_strings).into_owned(),
            bare: comment_or_string.replace_all(text, line_breaks).into_owned(),
        })
    }

    /// Names the line with this index, which counts from 0.
    pub fn place(&self, index: usize) -> String {
        format!("`{}` line {}", self.name, index + 1)
    }
}
