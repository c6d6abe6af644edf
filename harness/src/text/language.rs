//! The language of the text that people read. It is English until the command line selects another.

use std::cell::Cell;
use std::sync::OnceLock;

static SELECTED: OnceLock<Language> = OnceLock::new();

thread_local! {
    /// The language that takes the place of the selected one inside [`Language::during`].
    static TEMPORARY: Cell<Option<Language>> = const { Cell::new(None) };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    #[value(name = "en")]
    English,
    #[value(name = "zh", aliases = ["zh-CN", "zh_CN"])]
    Chinese,
}

impl Language {
    pub fn current() -> Self {
        TEMPORARY.get().or(SELECTED.get().copied()).unwrap_or(Self::English)
    }

    /// Makes this the language of the whole process. Only the first call counts.
    pub fn select(self) {
        let _ = SELECTED.set(self);
    }

    /// Runs `work` in this language, whichever language is selected.
    pub fn during<T>(self, work: impl FnOnce() -> T) -> T {
        let before = TEMPORARY.replace(Some(self));
        let result = work();
        TEMPORARY.set(before);
        result
    }

    /// The language that the locale asks for. `variable` reads one variable of the environment.
    ///
    /// As in gettext, the list in `LANGUAGE` comes first, unless the locale is `C` or `POSIX`.
    pub fn of_locale(variable: impl Fn(&str) -> Option<String>) -> Self {
        let value_of = |name: &str| variable(name).filter(|value| !value.is_empty());
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"].into_iter().find_map(value_of).unwrap_or_default();
        if locale == "C" || locale == "POSIX" {
            return Self::English;
        }
        let preferred = value_of("LANGUAGE").unwrap_or_default();
        for name in preferred.split(':').chain([locale.as_str()]) {
            match name.split(['_', '-', '.', '@']).next() {
                Some("zh") => return Self::Chinese,
                Some("en") => return Self::English,
                _ => {}
            }
        }
        Self::English
    }

    /// The value of HTML's `lang` attribute.
    pub fn tag(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Chinese => "zh",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Language::{self, Chinese, English};

    #[test]
    fn the_variables_of_the_locale_count_in_their_usual_order() {
        let cases = [
            ("", English),
            ("LANG=zh_CN.UTF-8", Chinese),
            ("LANG=zh_CN.UTF-8 LC_ALL=", Chinese),
            ("LANG=zh_CN.UTF-8 LC_MESSAGES=de_DE", English),
            ("LC_MESSAGES=en_US LC_ALL=zh_TW", Chinese),
            ("LANG=en_US LANGUAGE=fr:zh_CN:en", Chinese),
            ("LANG=zh_CN LANGUAGE=en", English),
            ("LC_ALL=C LANGUAGE=zh", English),
            ("LANG=zha_CN", English),
        ];
        for (environment, expected) in cases {
            let variable = |name: &str| {
                let mut pairs = environment.split(' ').filter_map(|pair| pair.split_once('='));
                pairs.find(|(key, _)| *key == name).map(|(_, value)| value.to_owned())
            };
            assert_eq!(Language::of_locale(variable), expected, "{environment}");
        }
    }
}
