//! The places where a line of Chinese text may end. Chinese has no spaces between its words.

use textwrap::WordSeparator;
use textwrap::core::{Word, display_width};

const NEVER_FIRST: &str = " ，。、；：！？）”》,.;:!?)]";
const NEVER_LAST: &str = "（“《([";

/// Lets a line end at a space or beside a wide character, but never separates punctuation from its text.
pub const CHINESE_WORDS: WordSeparator = WordSeparator::Custom(words);

fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let is_wide = |character: char| display_width(character.encode_utf8(&mut [0; 4])) > 1;
    let mut words = Vec::new();
    let mut start = 0;
    for (before, (index, after)) in line.chars().zip(line.char_indices().skip(1)) {
        let is_gap = before == ' ' || is_wide(before) || is_wide(after);
        if is_gap && !NEVER_LAST.contains(before) && !NEVER_FIRST.contains(after) {
            words.push(Word::from(&line[start..index]));
            start = index;
        }
    }
    words.push(Word::from(&line[start..]));
    Box::new(words.into_iter())
}

#[cfg(test)]
mod tests {
    use super::CHINESE_WORDS;

    #[test]
    fn lines_are_full_and_keep_code_and_punctuation_together() {
        let options = textwrap::Options::new(12).word_separator(CHINESE_WORDS);
        let lines = textwrap::wrap("用 `a/b` 读取提示词钩子，再输出（标题）。", options);
        assert_eq!(lines, ["用 `a/b` 读", "取提示词钩", "子，再输出", "（标题）。"]);
    }
}
