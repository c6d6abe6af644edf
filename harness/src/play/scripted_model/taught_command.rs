//! One command that a plugin teaches: whether the engine has it, and how a model fills its placeholders.

use fake_rsrs::{refusal_of, unknown_word_in};

use crate::model::Generation;

/// The shell words that end a command.
const OPERATORS: [&str; 8] = ["|", "||", "&&", ";", "&", ">", "2>", "2>&1"];
/// The flags with which a write replaces memories or skips the duplicate check. A model uses them only when asked to.
const SPECIAL_FLAGS: [&str; 3] = ["--force", "--merge-ids", "--supersedes"];
/// The commands that a model tries. The others change or delete memories, or are for the user.
const EVERYDAY_COMMANDS: [&str; 11] =
    ["remember", "recall", "show", "list", "status", "prompt", "tree", "chain", "diary", "taxonomy", "candidates"];
/// The words that are read as the name of a command wherever they follow `rsrs`. The engine has only some of them.
const COMMAND_WORDS: &str = "remember recall show list status prompt tree chain diary candidates update attach retitle \
    forget register login sync doctor save store add write put create new memorize search find query lookup get read \
    edit delete remove merge signup signin init setup";
/// The words that stand for a value of `--importance` without being marked as a placeholder.
const IMPORTANCE_PLACEHOLDERS: [&str; 4] = ["level", "importance", "value", "x"];

/// The values that the model puts in place of placeholders.
pub struct Values<'a> {
    pub fact: &'a str,
    pub title: &'a str,
    /// The id of a memory that exists.
    pub id: &'a str,
}

/// The words of a command after `rsrs`.
pub struct TaughtCommand {
    words: Vec<String>,
}

impl TaughtCommand {
    /// Splits a command into words. Returns `None` if a shell could not.
    ///
    /// Optional parts in brackets are left out, and a placeholder in angle brackets becomes one word.
    pub fn parse(text: &str) -> Option<Self> {
        let optional = regress::Regex::new(r"\s(\[[^\]]*\]|\([^)]*\))").ok()?;
        let placeholder = regress::Regex::new(r"<[^<>]+>").ok()?;
        let plain = placeholder.replace_all(&optional.replace_all(text, ""), "PLACEHOLDER");
        let words = shlex::split(&plain)?.into_iter().skip(1);
        let is_operator =
            |word: &String| OPERATORS.contains(&word.as_str()) || word.starts_with('>') || word.starts_with("2>");
        Some(Self { words: words.take_while(|word| !is_operator(word)).collect() })
    }

    /// Returns the name of the command, unless it is a placeholder or a list of alternatives.
    fn name(&self) -> Option<&str> {
        let first = self.words.iter().find(|word| !word.starts_with('-'))?;
        if is_plain_word(first) { Some(first) } else { None }
    }

    /// Returns the flags before any `--`, without their values.
    fn flags(&self) -> impl Iterator<Item = &str> {
        let names = self.words.iter().take_while(|word| *word != "--").filter_map(|word| word.split('=').next());
        names.filter(|name| name.strip_prefix("--").is_some_and(is_plain_word))
    }

    fn has(&self, flag: &str) -> bool {
        self.flags().any(|own| own == flag)
    }

    fn value_of(&self, flag: &str) -> Option<&str> {
        let at = self.words.iter().position(|word| word.split('=').next() == Some(flag))?;
        self.words[at].split_once('=').map(|(_, value)| value).or(self.words.get(at + 1).map(String::as_str))
    }

    /// Returns why the engine refuses this command, however it is completed.
    pub fn mistake(&self, generation: Generation) -> Option<String> {
        let name = self.name()?;
        let is_unknown = |words: &[&str]| {
            let arguments: Vec<String> = words.iter().map(|word| (*word).to_owned()).collect();
            unknown_word_in(&arguments, generation).as_deref() == words.last().copied()
        };
        if is_unknown(&[name]) {
            // Plain words alone, as in `rsrs was killed`, may be a quoted message.
            let is_sentence = self.words.iter().all(|word| is_plain_word(word)) && !resembles_command(name);
            return if is_sentence { None } else { Some(format!("the engine has no command `{name}`")) };
        }
        let action = self.words.iter().skip_while(|word| *word != name).nth(1).filter(|word| !word.starts_with('-'));
        for flag in self.flags() {
            // Some commands have actions with flags of their own, as in `model install --mirror`.
            if is_unknown(&[name, flag]) && action.is_none_or(|action| is_unknown(&[name, action, flag])) {
                return Some(format!("`rsrs {name}` has no flag `{flag}`"));
            }
        }
        let level = self.value_of("--importance").filter(|level| is_plain_word(level))?;
        if matches!(level, "important" | "trivial") || IMPORTANCE_PLACEHOLDERS.contains(&level) {
            return None;
        }
        Some(format!("`--importance` is `important` or `trivial`, and not `{level}`"))
    }

    pub fn is_write(&self) -> bool {
        self.name() == Some("remember")
    }

    /// Whether the command says how important its memory is, and says `level`.
    pub fn has_importance(&self, level: &str) -> bool {
        self.value_of("--importance").is_some_and(|value| value.contains(level))
    }

    /// Returns the arguments that a model would send. Returns `None` for a fragment, and for a command that a model
    /// does not use by itself.
    pub fn filled(&self, values: &Values, generation: Generation) -> Option<Vec<String>> {
        let name = self.name().filter(|name| EVERYDAY_COMMANDS.contains(name))?;
        if SPECIAL_FLAGS.iter().any(|flag| self.has(flag)) {
            return None;
        }
        let mut arguments = Vec::new();
        let mut words = self.words.iter().peekable();
        while let Some(word) = words.next() {
            if let Some((flag, value)) = word.split_once('=').filter(|_| word.starts_with("--")) {
                arguments.push(format!("{flag}={}", fill_value(flag, value, values)));
            } else if word.starts_with('-') || word == name {
                arguments.push(word.clone());
                if word != "--"
                    && word != name
                    && takes_value(name, word, generation)
                    && let Some(value) = words.next_if(|value| !value.starts_with("--"))
                {
                    arguments.push(fill_value(word, value, values));
                }
            } else {
                arguments.push(if matches!(name, "show" | "chain") { values.id } else { values.fact }.to_owned());
            }
        }
        if refusal_of(&arguments, generation).is_some() { None } else { Some(arguments) }
    }
}

/// Whether `word` is one of [`COMMAND_WORDS`], or a typing error of one. A verb form such as "saves" is neither.
pub fn resembles_command(word: &str) -> bool {
    const SHORTEST_WITH_TYPOS: usize = 6;
    let is_typo_of = |known: &str| {
        known.len() >= SHORTEST_WITH_TYPOS && strsim::osa_distance(known, word) == 1 && !word.starts_with(known)
    };
    COMMAND_WORDS.split_whitespace().any(|known| known == word || is_typo_of(known))
}

fn is_plain_word(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_lowercase())
        && word.chars().all(|letter| letter.is_ascii_lowercase() || letter == '-')
}

fn takes_value(command: &str, flag: &str, generation: Generation) -> bool {
    // With `--help` after it, only a flag that needs a value is refused.
    refusal_of(&[command, flag, "--help"].map(str::to_owned), generation).is_some()
}

fn fill_value(flag: &str, value: &str, values: &Values) -> String {
    let filled = match flag {
        "--title" | "--contains" => values.title,
        "--parent" | "--from" | "--see-also" => values.id,
        "--importance" if value != "trivial" => "important",
        "--limit" | "--depth" if value.parse::<u32>().is_err() => "5",
        "--type" if !is_plain_word(value) => "decision",
        _ => value,
    };
    filled.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mistake(text: &str) -> Option<String> {
        TaughtCommand::parse(text)?.mistake(Generation::Second)
    }

    fn filled(text: &str) -> Option<String> {
        let values = Values { fact: "F", title: "T", id: "a1b2c3d4" };
        Some(TaughtCommand::parse(text)?.filled(&values, Generation::Second)?.join(" "))
    }

    #[test]
    fn an_unknown_command_flag_or_importance_is_a_mistake() {
        for (text, named) in [
            ("rsrs save --important", "`save`"),
            ("rsrs remeber", "`remeber`"),
            ("rsrs --json store \"<fact>\"", "`store`"),
            ("rsrs remember <the whole fact> --important", "`--important`"),
            ("rsrs recall project key terms --top-k=3", "`--top-k`"),
            ("rsrs remember \"x\" --importance high", "`high`"),
        ] {
            assert!(mistake(text).is_some_and(|why| why.contains(named)), "{text}");
        }
    }

    #[test]
    fn fragments_alternatives_and_placeholders_are_no_mistake() {
        for text in [
            "rsrs chain",
            "rsrs show --json",
            "rsrs retitle <short-id> --title",
            "rsrs --client-only ...",
            "rsrs tree/resort/retitle",
            "rsrs <command> --help",
            "rsrs was killed",
            "rsrs binary",
            "rsrs query-log mark <id> --good",
            "rsrs remember ... --importance important|trivial",
            "rsrs recall \"q\" --json | jq --raw-output .id",
            "rsrs remember -- --anything",
        ] {
            assert_eq!(mistake(text), None, "{text}");
        }
    }

    #[test]
    fn placeholders_are_filled_and_fragments_are_not_run() {
        let write =
            "rsrs remember \"content\" --title \"fact sentence\" --importance important --parent <read id> [--tags a]";
        assert_eq!(filled(write).unwrap(), "remember F --title T --importance important --parent a1b2c3d4");
        assert_eq!(filled("rsrs recall --titles \"q\" --limit=N").unwrap(), "recall --titles F --limit=5");
        assert_eq!(filled("rsrs show ID --json").unwrap(), "show a1b2c3d4 --json");
        for text in ["rsrs remember --importance important", "rsrs forget <id>", "rsrs remember x --force"] {
            assert_eq!(filled(text), None, "{text}");
        }
    }
}
