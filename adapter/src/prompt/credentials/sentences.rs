//! Credentials in English and Chinese sentences, such as "the password for staging is …" and "密码改成了…".

use super::names::Name;
use super::phrases::{is_unknown_word, passphrase};
use super::shapes::{is_code, is_literal, is_number, is_strong_password};
use super::words::{Value, is_in, leading, skip, skip_spaces, trailing};

/// How many words after a name are looked at.
const MAX_WORDS: usize = 10;
/// The words that introduce a value.
const LINKS: &str =
    "is was are be from to now as it's its s use using try still just probably becomes - -- = => -> / | --body --value";
const CHINESE_LINKS: [char; 17] =
    ['是', '从', 'は', '는', '为', '為', '成', '了', '用', '到', '叫', '填', '：', '＝', '下', '个', '码'];
/// The words after which a sentence is still about the credential. Any other word makes the name part of a longer term,
/// as in "password reset".
const CONTINUATIONS: &str = "for of on in at i we you they that which has have had should will would must got here \
    there changed set updated rotated with and";
/// The Chinese words that make the name part of a longer term.
const CHINESE_TERMS: [&str; 25] = [
    "不",
    "长度",
    "哈希",
    "算法",
    "字段",
    "文件",
    "学",
    "规则",
    "策略",
    "有效",
    "过期",
    "加密",
    "强度",
    "复杂",
    "管理",
    "框",
    "页",
    "接口",
    "模块",
    "功能",
    "错误码",
    "格式",
    "数量",
    "桶",
    "存",
];
const CHINESE_UNITS: [char; 9] = ['位', '个', '次', '秒', '天', '年', '条', '字', '毫'];

/// Returns the credential that a sentence gives after a name. `rest` is the text after `identifier`.
pub fn following<'a>(name: Name, identifier: &str, rest: &'a str) -> Option<&'a str> {
    // `root/…` gives a user and a password.
    if name == Name::Login
        && let Some(text) = rest.strip_prefix('/')
    {
        let password = Value::read(text);
        return if name.fits(&password) { Some(password.text) } else { None };
    }
    // A name directly before one of these is part of an address, a template or an assignment.
    if rest.starts_with(['@', '}', '/', '>', '[']) || skip_spaces(rest).starts_with('=') {
        return None;
    }
    let mut text = skip_spaces(rest);
    let mut is_linked = true;
    // Chinese needs no verb between a name and its value.
    let mut follows_verb = !identifier.is_ascii();
    for position in 0..MAX_WORDS {
        if text.starts_with(|c: char| !c.is_ascii() && !"“‘「【".contains(c)) {
            let words = leading(text, |c| !c.is_ascii() && !"“‘「【。！？；".contains(c));
            let subject = words.trim_start_matches('的');
            if words.is_empty() || CHINESE_TERMS.iter().any(|term| subject.starts_with(term)) {
                return None;
            }
            is_linked = words.ends_with(CHINESE_LINKS) && !words.ends_with("错误码");
            follows_verb = position == 0 && is_linked && words.chars().count() <= 3;
            text = skip_spaces(&text[words.len()..]);
            continue;
        }
        let value = Value::read(text);
        if (follows_verb || (is_linked && value.quoted))
            && let Some(words) = passphrase(name, text)
        {
            return Some(words);
        }
        if is_given(name, &value, is_linked, follows_verb) {
            return Some(value.text);
        }
        if position == 0 && !continues(name, text, &value) {
            return None;
        }
        let marks = leading(value.rest, |c| c.is_ascii_punctuation() && (c == '\'' || !matches!(c, '"' | '`')));
        let is_end = marks.contains(['.', '?', ';']) || is_in("where when if because", value.text);
        if is_end || (value.text.is_empty() && marks.is_empty()) {
            return None;
        }
        let is_verb = is_in("is was", value.text) || (position <= 3 && marks.ends_with(':'));
        follows_verb = is_verb || (follows_verb && is_in("now still just", value.text));
        is_linked = is_in(LINKS, value.text) || marks.ends_with(':') || (name == Name::Login && value.text == "with");
        if name == Name::Login && value.text == "/" {
            let password = Value::read(skip_spaces(value.rest));
            return if Name::Password.fits(&password) { Some(password.text) } else { None };
        }
        text = &value.rest[marks.len()..];
        text = if marks.ends_with(':') { skip(text, char::is_whitespace) } else { skip_spaces(text) };
    }
    None
}

/// Returns the new password in "from … to …". `rest` is the text after the old password.
pub fn replacement(rest: &str) -> Option<&str> {
    let rest = skip_spaces(rest.strip_prefix(['"', '\'', '`', '”']).unwrap_or(rest));
    let text = ["to ", "换成", "改成", "改为"].iter().find_map(|link| rest.strip_prefix(link))?;
    let value = Value::read(skip_spaces(text.trim_start_matches('了')));
    if Name::Password.fits(&value) { Some(value.text) } else { None }
}

/// Returns whether the sentence is still about the credential after `word`, the first word after the name.
fn continues(name: Name, text: &str, word: &Value<'_>) -> bool {
    name == Name::Login
        || text.starts_with(['\'', '(', ':'])
        || is_in(LINKS, word.text)
        || is_in(CONTINUATIONS, word.text)
}

/// Returns whether `value` is the credential. `is_linked` means that a word such as "is" or "to" introduces it.
fn is_given(name: Name, value: &Value<'_>, is_linked: bool, follows_verb: bool) -> bool {
    let text = value.text;
    if name == Name::Login {
        return name.fits(value) || (is_linked && is_user_and_password(text));
    }
    if is_number(text) && skip_spaces(value.rest).starts_with(CHINESE_UNITS) {
        return false;
    }
    if !is_linked {
        return name.is_chosen_by_a_person() && is_strong_password(text) && name.fits(value);
    }
    if name.fits(value) {
        // A word with a digit, such as `oauth2client`, follows "token" too often to count.
        return name != Name::Token || text.len() >= 12 || (follows_verb && value.ends_clause());
    }
    let stands_alone =
        value.quoted || value.ends_clause() || value.rest.starts_with(" and ") || value.rest.starts_with(" but ");
    if !name.is_chosen_by_a_person() || !follows_verb || !stands_alone || text.chars().count() < 4 {
        return false;
    }
    is_literal(text) && !is_code(text) && (is_number(text) || (is_unknown_word(text) && !text.contains([' ', '_'])))
}

/// Returns whether this is a pair such as `admin/…` or `admin:…`.
fn is_user_and_password(text: &str) -> bool {
    let Some((user, password)) = text.split_once(['/', ':']) else {
        return false;
    };
    let is_user = user.starts_with(char::is_alphabetic) && !password.contains(['/', ':']);
    is_user && !is_number(password) && Name::Password.fits(&Value::read(password))
}

/// Returns the credential before a name, as in "use … as the password". `before` ends at the name.
pub fn preceding(name: Name, before: &str) -> Option<&str> {
    let before = trailing(before, 120).trim_end();
    let mut text = ["作为", "当作", "是", "当", "做"].iter().find_map(|link| before.strip_suffix(link));
    let mut words = before;
    for _ in 0..4 {
        let Some((earlier, word)) = words.rsplit_once(' ') else { break };
        if is_in("as is are", word) {
            text = text.or(Some(earlier));
            break;
        }
        words = earlier;
    }
    let text = text?.trim_end_matches([' ', '"', '\'', '`', '”']);
    let word = text.rsplit(|c: char| !c.is_ascii_graphic() || matches!(c, '"' | '\'' | '`')).next()?;
    let value = Value::read(word);
    let is_given = match name {
        Name::Login => is_user_and_password(value.text),
        // People also say "… is the key" about a hash.
        Name::Key => false,
        Name::Token => word.len() >= 16 && name.fits(&value),
        _ => name.fits(&value),
    };
    if is_given { Some(value.text) } else { None }
}
