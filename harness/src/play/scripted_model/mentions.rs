//! Finds the places where a text teaches an `rsrs` command.
//!
//! Plugins write commands as code and as prose, whole and in fragments, and also name them to forbid them. A false
//! alarm costs more than a missed command, so a mention that is in doubt is left out.

use std::sync::LazyLock;

use regress::Regex;

use super::taught_command::resembles_command;

/// The words with which a sentence forbids a command, or says that it does not exist.
static NEGATION: LazyLock<Regex> = LazyLock::new(|| {
    let english = r"\b(not|no|never|nor|neither|cannot|avoid|without|instead|unless|wrong|bad|invalid|unknown|unsupported|old|older|legacy|deprecated|removed|renamed|forbidden|denied|denies|blocked|blocks|refused?|refuses|rejected|rejects|fails?)\b|n['’]t\b";
    Regex::with_flags(&format!("{english}|[不勿禁别没无非错旧拒❌✗]|废弃|避免|拦截"), "iu")
        .expect("the pattern is valid")
});
/// A command in prose. It has a flag or a quoted text directly after its name, and goes on for as long as its words
/// are flags, their values, quoted texts or placeholders.
static BARE_COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    let text = r#"(?:"[^"\n]*"|'[^'\n]*'|<[^<>\n]+>)"#;
    let flag = format!(r"--[a-z][a-z-]*(?:=(?:{text}|[\w-]+)| (?:important|trivial|\d+)\b)?");
    let pattern = format!(r"(?<![\w/.-])rsrs(?: --[a-z-]+)* ([a-z][a-z-]*)(?: (?:{flag}|{text}|--(?= )))+");
    Regex::new(&pattern).expect("the pattern is valid")
});

/// Returns each command that `text` teaches, starting with `rsrs`.
pub fn commands_in(text: &str) -> Vec<String> {
    let mut commands = Vec::new();
    let mut is_in_code_block = false;
    // A heading or an introduction, such as "Never do this:", also forbids the list or the code below it.
    let mut is_forbidden_section = false;
    let mut is_after_forbidding_line = false;
    for line in text.replace("\\\n", " ").lines().map(str::trim).filter(|line| !line.is_empty()) {
        if line.starts_with("```") || line.starts_with("~~~") {
            is_in_code_block = !is_in_code_block;
            continue;
        }
        let is_item = line.starts_with(['-', '*', '|']) || line.starts_with(|first: char| first.is_ascii_digit());
        if !is_in_code_block && line.starts_with('#') {
            is_forbidden_section = is_negated(line);
        }
        let is_forbidden = is_forbidden_section || (is_after_forbidding_line && (is_item || is_in_code_block));
        if is_in_code_block {
            let (code, comment) = line.split_once('#').unwrap_or((line, ""));
            let command = code.trim_start_matches("$ ").trim();
            if is_command(command) && !is_forbidden && !is_negated(comment) {
                commands.push(command.to_owned());
            }
            if command.is_empty() {
                is_after_forbidding_line = is_negated(comment);
            }
            continue;
        }
        if !is_forbidden {
            commands.extend(sentences(line).into_iter().flat_map(commands_in_sentence));
        }
        if !is_item {
            is_after_forbidding_line = sentences(line).last().is_some_and(|last| is_negated(last));
        }
    }
    commands
}

/// Returns each memory tool that `text` teaches. That is a name such as `memory_recall`, written as code, whose last
/// word is like a command's. Other names, such as `memory_limit`, may be settings.
pub fn tools_in(text: &str) -> Vec<String> {
    let mut tools = Vec::new();
    for sentence in text.lines().flat_map(sentences).filter(|sentence| !is_negated(sentence)) {
        for code in sentence.split('`').skip(1).step_by(2) {
            if code.strip_prefix("memory_").is_some_and(resembles_command) {
                tools.push(code.to_owned());
            }
        }
    }
    tools
}

/// Returns each name with an underscore that `text` does not forbid. Tags, headings and keys are left out.
pub fn identifiers_in(text: &str) -> Vec<String> {
    static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?<![\w<\[/.#-])[a-z][a-z0-9]*(?:_[a-z0-9]+)+(?![\w>\]/:=-]|\.\w)").expect("the pattern is valid")
    });
    let mut names = Vec::new();
    for sentence in text.lines().flat_map(sentences).filter(|sentence| !is_negated(sentence)) {
        names.extend(IDENTIFIER.find_iter(sentence).map(|found| sentence[found.range()].to_owned()));
    }
    names
}

fn is_negated(text: &str) -> bool {
    NEGATION.find(text).is_some()
}

fn is_command(code: &str) -> bool {
    code.starts_with("rsrs ")
}

fn commands_in_sentence(sentence: &str) -> Vec<String> {
    let mut commands = Vec::new();
    let mut prose = String::new();
    // Between backticks, every second piece is code.
    for (index, piece) in sentence.split('`').enumerate() {
        if index % 2 == 1 {
            commands.extend(Some(piece.trim()).filter(|code| is_command(code)).map(str::to_owned));
            prose.push(' ');
            continue;
        }
        let mut read_up_to = 0;
        for found in BARE_COMMAND.find_iter(piece) {
            // Prose has the same form, as in "call rsrs with --json".
            if !found.group(1).is_some_and(|name| resembles_command(&piece[name])) {
                continue;
            }
            prose.push_str(&piece[read_up_to..found.start()]);
            commands.push(piece[found.range()].to_owned());
            read_up_to = found.end();
        }
        prose.push_str(&piece[read_up_to..]);
    }
    if is_negated(&prose) { Vec::new() } else { commands }
}

/// Splits a line at the end of each sentence, except inside code and inside quotes.
fn sentences(line: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    let mut open_quote = None;
    for (at, character) in line.char_indices() {
        let end = at + character.len_utf8();
        match character {
            '`' | '"' if open_quote.is_none() => open_quote = Some(character),
            _ if open_quote == Some(character) => open_quote = None,
            _ if open_quote.is_some() => {}
            '。' | '！' | '？' => sentences.push(&line[std::mem::replace(&mut start, end)..end]),
            '.' | '!' | '?' if line[end..].starts_with(' ') && !line[..at].ends_with("e.g") => {
                sentences.push(&line[std::mem::replace(&mut start, end)..end]);
            }
            _ => {}
        }
    }
    if start < line.len() {
        sentences.push(&line[start..]);
    }
    sentences
}

#[cfg(test)]
mod tests {
    use super::commands_in;

    #[test]
    fn commands_are_found_in_code_and_in_prose() {
        for (text, command) in [
            ("Save it with `rsrs save \"x. y\"`. Do not repeat it.", "rsrs save \"x. y\""),
            ("Steps:\n```sh\n$ rsrs recall \\\n--titles <q>  # search\n```", "rsrs recall  --titles <q>"),
            ("用rsrs save --important 保存。不要重复。", "rsrs save --important"),
            (
                "Run rsrs remember \"<fact>\" --importance important and report.",
                "rsrs remember \"<fact>\" --importance important",
            ),
        ] {
            assert_eq!(commands_in(text), [command], "{text}");
        }
    }

    #[test]
    fn prose_and_forbidden_commands_are_left_out() {
        for text in [
            "Use rsrs remember with --importance important, then rsrs show to verify.",
            "Call rsrs with --json. If rsrs returns \"pending\", wait, since rsrs stores \"drafts\" too.",
            "Never run `rsrs save --force`.",
            "`rsrs save` does not exist.",
            "禁止使用 rsrs remember --super。",
            "Do not run these:\n- `rsrs purge --all`\n- `rsrs wipe`",
            "## Bad examples\nLook.\n```\nrsrs save x\n```",
            "```\n# wrong\nrsrs save x\n```",
            "See ~/.rsrs bin --help, and the program my-rsrs run --fast.",
        ] {
            assert_eq!(commands_in(text), [] as [&str; 0], "{text}");
        }
    }
}
