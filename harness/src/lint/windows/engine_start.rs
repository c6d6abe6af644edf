//! Whether the code can start the engine that npm installs on Windows, which is the script `rsrs.cmd`.

use std::sync::LazyLock;

use regex::Regex;

use super::source::Source;
use crate::text::pattern;

/// Signs that the code tells a `.cmd` file from a program, or goes to what is behind it.
static HANDLES_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"["'`]\.(?:cmd|bat)["'`]|\\\.\(?(?:\?:)?(?:cmd|bat)|cli\.js|win-x64|which\(\s*["']rsrs\.exe|["'](?:cross-spawn|execa)["']"#,
    )
});
static STARTS_PROGRAMS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\bsubprocess\b|create_subprocess_|child_process|\bos\.(?:system|popen)\b"));
static NAMES_ENGINE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"["'`/]rsrs(?:\.cmd)?["'` ]"#));
static SEARCHES_PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\bwhich\(|["']rsrs\.cmd["']\s*(?:if\b|:|\)|;)"#));
static USES_SHELL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\bshell\s*[=:]\s*(?:[Tt]rue|.*(?i:win|\bnt\b))|\bos\.(?:system|popen)\(|create_subprocess_shell")
});
static STARTS_BY_NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"\b(?:run|Popen|check_output|create_subprocess_exec|spawn|spawnSync|execFile|execFileSync)\(\s*\[?\s*["']rsrs["']"#,
    )
});

pub fn problems(sources: &[Source]) -> Vec<String> {
    let any_has = |sign: &Regex| sources.iter().any(|source| sign.is_match(&source.text));
    if any_has(&HANDLES_SCRIPT) || !any_has(&STARTS_PROGRAMS) || !any_has(&NAMES_ENGINE) {
        return Vec::new();
    }
    let injection = "`cmd` then reads the user's text, in which `&` starts a second command";
    let problem = if let Some((source, place)) = find(sources, &USES_SHELL)
        && NAMES_ENGINE.is_match(&source.text)
    {
        format!("{place} starts npm's `rsrs.cmd` through a shell. {injection}")
    } else if let Some((source, place)) = find(sources, &SEARCHES_PATH) {
        let result = if source.is_python { injection } else { "Node refuses to start such a file" };
        format!("{place} finds npm's `rsrs.cmd`, and no code treats it as a script. {result}")
    } else if let Some((_, place)) = find(sources, &STARTS_BY_NAME) {
        format!("{place} starts `rsrs` by its name, which does not find npm's `rsrs.cmd`")
    } else {
        return Vec::new();
    };
    vec![problem]
}

/// Returns the first line that has `sign`. A line that also names the engine comes first.
fn find<'a>(sources: &'a [Source], sign: &Regex) -> Option<(&'a Source, String)> {
    let lines = sources.iter().flat_map(|source| source.text.lines().enumerate().map(move |line| (source, line)));
    let (source, (index, _)) =
        lines.filter(|(_, (_, line))| sign.is_match(line)).min_by_key(|(_, (_, line))| !NAMES_ENGINE.is_match(line))?;
    Some((source, source.place(index)))
}
