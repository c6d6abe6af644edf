//! Telling a credential from talk about one. The engine keeps every query, so a miss is a leak.

use crate::text::after;

/// How issued keys begin, in lower case.
const KEY_PREFIXES: &[&str] = &[
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxa-",
    "xoxp-",
    "xoxr-",
    "xoxs-",
    "akia",
    "aiza",
    "eyj",
    "bearer ",
    "authorization: basic ",
];
/// Names whose value is secret whatever it looks like.
const SECRET_NAMES: &[&str] = &[
    "password",
    "passwd",
    "passphrase",
    "secret",
    "apikey",
    "api_key",
    "api-key",
    "api key",
    "secret_key",
    "secretkey",
    "access_key",
    "accesskey",
    "private_key",
    "密码",
    "口令",
    "私钥",
    "密钥",
    "秘钥",
];
/// Names that parsers and their error messages use too.
const AMBIGUOUS_NAMES: &[&str] = &["token", "令牌"];
const QUOTES: [char; 8] = ['"', '\'', '`', '\\', '“', '”', '「', '」'];
/// Looking no further than this keeps the scan linear.
const MAX_VALUE_CHARS: usize = 128;

pub fn holds_credential(text: &str) -> bool {
    // Only ASCII is folded, so that positions in both strings agree.
    let lower = text.to_ascii_lowercase();
    let follows = |word: &str, is_secret: &dyn Fn(&str, &str) -> bool| {
        lower.contains(word)
            && lower.match_indices(word).any(|(at, _)| is_secret(&text[..at], &text[at + word.len()..]))
    };
    let issued_key = |before: &str, rest: &str| {
        let body = leading(rest, |c| c.is_ascii_alphanumeric() || "-_.+/".contains(c));
        let starts_word = !before.ends_with(|c: char| c.is_ascii_alphanumeric()) || before.ends_with("\\n");
        starts_word && body.len() >= 12 && !is_words(body)
    };
    (lower.contains("-----begin") && lower.contains("private key"))
        || follows("://", &|_, rest| has_url_password(rest))
        || KEY_PREFIXES.iter().any(|prefix| follows(prefix, &issued_key))
        || SECRET_NAMES.iter().any(|name| follows(name, &|_, rest| names_secret(rest)))
        || AMBIGUOUS_NAMES.iter().any(|name| follows(name, &|_, rest| names_token(rest)))
}

enum Link {
    /// `name=value` or `"name": value`
    Assignment,
    /// `name: value`
    Colon,
    /// `name is value` or `name value`
    Prose,
}

fn names_secret(rest: &str) -> bool {
    match value(rest) {
        (Link::Assignment | Link::Colon, value) => !value.is_empty(),
        (Link::Prose, value) => value.len() >= 6 && value.contains(|c: char| c.is_ascii_digit()),
    }
}

fn names_token(rest: &str) -> bool {
    match value(rest) {
        (Link::Assignment, value) => value.len() >= 8,
        (Link::Colon, value) => value.len() >= 8 && !is_words(value),
        (Link::Prose, value) => value.len() >= 16 && !is_words(value),
    }
}

/// The value that follows a name, and how the two are joined.
fn value(rest: &str) -> (Link, &str) {
    let quoted = rest.starts_with(QUOTES);
    let rest = rest.trim_start_matches(QUOTES).trim_start();
    let (link, rest) = if let Some(rest) = rest.strip_prefix(['=', '＝']) {
        (Link::Assignment, rest)
    } else if let Some(rest) = rest.strip_prefix([':', '：']) {
        (if quoted { Link::Assignment } else { Link::Colon }, rest)
    } else if let Some(rest) = rest.strip_prefix(['是', '为']) {
        (Link::Colon, rest)
    } else {
        (Link::Prose, after(rest, "is ").or_else(|| after(rest, "is:")).unwrap_or(rest))
    };
    let rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "=>:：".contains(c) || QUOTES.contains(&c));
    // Chinese after a colon is a sentence going on, but in an assignment it is the value.
    let any_script = matches!(link, Link::Assignment);
    let value = leading(rest, |c| {
        (any_script || c.is_ascii()) && !c.is_whitespace() && !QUOTES.contains(&c) && !",;}".contains(c)
    });
    (link, value)
}

/// Whether this reads as words, such as `learn-compatible` or `IDENTIFIER`, and not as random characters.
fn is_words(value: &str) -> bool {
    value.split(|c: char| !c.is_ascii_alphanumeric()).all(|word| {
        let case_changes = word
            .as_bytes()
            .windows(2)
            .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
            .count();
        let has_digit = word.contains(|c: char| c.is_ascii_digit());
        word.len() < 16 && case_changes < 3 && !(has_digit && word.len() > 3)
    })
}

fn has_url_password(rest: &str) -> bool {
    let authority = leading(rest, |c| c.is_ascii_graphic() && !"/?,\"".contains(c));
    let login = authority.rsplit_once('@').and_then(|(login, _)| login.split_once(':'));
    login.is_some_and(|(_, password)| !password.is_empty())
}

fn leading(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    let length = text.chars().take(MAX_VALUE_CHARS).take_while(|&c| belongs(c)).map(char::len_utf8).sum();
    &text[..length]
}

#[cfg(test)]
mod tests {
    use super::holds_credential;

    #[test]
    fn credentials_are_seen() {
        for text in [
            "密钥是sk-abcdefghijklmnopqrst",
            r#"{"password": "value"}"#,
            r#"{\"api_key\":\"value\"}"#,
            "DB_PASSWORD=value",
            "数据库密码是hunter2",
            "my password is hunter22",
            "token=abcdefghij",
            "token: 9f8e7d6c5b4a",
            "Authorization: Bearer a1b2c3d4e5f6g7",
            "postgres://app:hunter2@db/main",
            "-----BEGIN OPENSSH PRIVATE KEY-----",
        ] {
            assert!(holds_credential(text), "{text}");
        }
    }

    #[test]
    fn talk_about_them_is_not() {
        for text in [
            "SyntaxError: Unexpected token: punc",
            "Unexpected token: IDENTIFIER (line 3)",
            "max_tokens=4096 token=12",
            "how do I reset my password?",
            "密码是什么",
            "task-scheduler-refactoring-2024 and sk-learn-compatible-models",
            "bearer authentication for http://localhost:8080/@me",
        ] {
            assert!(!holds_credential(text), "{text}");
        }
    }
}
