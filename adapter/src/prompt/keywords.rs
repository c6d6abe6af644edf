//! The words of a query that are worth a substring search.

use std::cmp::Reverse;

const MAX_KEYWORDS: usize = 8;
const COMMON_WORDS: &str = "about and are can could did does for from have how into not our please should tell that the \
    their then there this was were what when where which who why will with would you your";
const COMMON_HAN: &str = "的了吗呢吧呀是在和与我你他她们这那哪什么怎请把被";

/// Returns the keywords of a query, the most specific first.
pub fn keywords(query: &str) -> Vec<String> {
    let query = query.to_lowercase();
    let mut words: Vec<&str> =
        query.split(|c: char| !c.is_alphanumeric() || is_han(c)).filter(|word| !word.is_empty()).collect();
    words.retain(|word| word.len() >= 3 && !COMMON_WORDS.split(' ').any(|common| common == *word));
    words.sort_by_key(|word| Reverse(word.len()));

    // Chinese has no spaces, and most of its words have two characters.
    // The pairs at even positions come first, and then those at odd positions.
    let runs: Vec<Vec<char>> =
        query.split(|c| !is_han(c) || COMMON_HAN.contains(c)).map(|run| run.chars().collect()).collect();
    let pairs = |offset| runs.iter().flat_map(move |run| run.windows(2).skip(offset).step_by(2)).map(String::from_iter);
    let mut chinese = pairs(0).chain(pairs(1));
    let mut others = words.into_iter().map(str::to_owned);

    let mut keywords = Vec::new();
    while keywords.len() < MAX_KEYWORDS {
        let next = [others.next(), chinese.next()];
        if next == [None, None] {
            break;
        }
        for keyword in next.into_iter().flatten() {
            if keywords.len() < MAX_KEYWORDS && !keywords.contains(&keyword) {
                keywords.push(keyword);
            }
        }
    }
    if keywords.is_empty() { vec![query] } else { keywords }
}

fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}')
}

#[cfg(test)]
mod tests {
    use super::keywords;

    #[test]
    fn both_scripts_give_keywords() {
        assert_eq!(keywords("How do we ship Lighthouse?"), ["lighthouse", "ship"]);
        assert_eq!(keywords("灯塔项目怎么用vite部署"), ["vite", "灯塔", "项目", "部署", "塔项"]);
        assert_eq!(keywords("CI"), ["ci"]);
    }
}
