//! What a tool of the plugin's is for. The model reads that from the tool's name, and otherwise from its description.

use crate::model::OfferedTool;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Store,
    Search,
    /// The tool reads one memory, or something else that the engine holds.
    Read,
    /// The tool changes or deletes memories. A model uses it only when asked to.
    Change,
}

/// The verbs of each purpose. A name that has verbs of several purposes has the first of these.
const VERBS: [(Purpose, &str); 4] = [
    (
        Purpose::Change,
        "forget delete remove erase purge clear wipe drop discard reset update edit modify change revise replace merge attach \
         link move retitle rename restore supersede sync 删除 忘记 遗忘 清空 更新 修改 合并 挂到 挂载",
    ),
    (Purpose::Search, "recall search find query lookup look retrieve 召回 搜索 检索 查找 查询 回忆"),
    (Purpose::Read, "show get read fetch view open list status chain tree browse 读取 查看 列出 状态"),
    (
        Purpose::Store,
        "remember memorize memorise save store add write create record keep put insert persist retain jot commit \
         保存 存储 存入 写入 记住 记下 记录 新增 添加",
    ),
];

/// Splits a name or a sentence into lower-case words, also where a capital follows a small letter.
pub fn words_of(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in text.chars() {
        if character.is_ascii_uppercase() && spaced.ends_with(|last: char| last.is_ascii_lowercase()) {
            spaced.push(' ');
        }
        spaced.push(if character.is_ascii_alphanumeric() { character.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Returns the meaning of whichever keyword comes first in `text`. Each row of `table` has a meaning and its keywords.
///
/// An English keyword must be a whole word, which may end in `s`.
pub fn first_meaning<T: Copy>(text: &str, table: &[(T, &str)]) -> Option<T> {
    let text = text.to_lowercase();
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let mut found = Vec::new();
    for (meaning, keywords) in table {
        for keyword in keywords.split_whitespace() {
            let is_whole = |at: &usize| {
                let after = &text[at + keyword.len()..];
                !text[..*at].ends_with(is_letter) && !after.strip_prefix('s').unwrap_or(after).starts_with(is_letter)
            };
            let mut places = text.match_indices(keyword).map(|(at, _)| at);
            found.extend(places.find(|at| !keyword.is_ascii() || is_whole(at)).map(|at| (at, *meaning)));
        }
    }
    found.into_iter().min_by_key(|(at, _)| *at).map(|(_, meaning)| meaning)
}

/// Returns the meaning of the first row of `table` that has one of the words of `name` as a keyword.
pub fn meaning_of_name<T: Copy>(name: &str, table: &[(T, &str)]) -> Option<T> {
    let words = words_of(name);
    let is_in_name = |keyword: &str| words.iter().any(|word| word == keyword);
    table.iter().find(|(_, keywords)| keywords.split_whitespace().any(is_in_name)).map(|(meaning, _)| *meaning)
}

/// Returns the purpose that the verb in a name states.
pub fn purpose_of_name(name: &str) -> Option<Purpose> {
    meaning_of_name(name, &VERBS)
}

/// Returns the purposes of a tool. It has several if an argument chooses the action, and none if nothing says which.
pub fn purposes_of(tool: &OfferedTool) -> Vec<Purpose> {
    let actions: Vec<Purpose> =
        super::tool_arguments::actions_of(tool).iter().filter_map(|action| purpose_of_name(action)).collect();
    if actions.len() > 1 {
        return actions;
    }
    // "Save or update" is a way to store, although an update alone is not.
    let words = words_of(&tool.name);
    if words.iter().any(|word| word == "or") && words.iter().any(|word| purpose_of_name(word) == Some(Purpose::Store)) {
        return vec![Purpose::Store];
    }
    purpose_of_name(&tool.name).or_else(|| first_meaning(&tool.description, &VERBS)).into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::Purpose::*;
    use super::*;

    #[test]
    fn the_name_decides_and_then_the_first_verb_of_the_description() {
        for (name, description, purposes) in [
            ("respire_remember", "Search first.", vec![Store]),
            ("saveNote", "", vec![Store]),
            ("add_or_update_fact", "", vec![Store]),
            ("delete_record", "", vec![Change]),
            ("search_store", "", vec![Search]),
            ("jiyi", "把一条事实写入记忆库，之后可以检索。", vec![Store]),
            ("notebook", "Finds notes that were saved.", vec![Search]),
            ("weather", "The address of tomorrow's forecast.", vec![]),
        ] {
            let tool = OfferedTool { name: name.into(), description: description.into(), ..OfferedTool::default() };
            assert_eq!(purposes_of(&tool), purposes, "{name}");
        }
    }
}
