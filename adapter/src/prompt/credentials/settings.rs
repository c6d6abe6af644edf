//! Credentials that are assigned to a name: in the environment, code, JSON, YAML, TOML, XML, headers and URLs.

use super::names::Name;
use super::phrases::{is_unknown_word, is_unlisted_word, passphrase};
use super::shapes::{is_code, is_literal, is_number, is_password};
use super::words::{Value, is_in, leading, parts, skip, skip_spaces};
use crate::text::after;

/// The words that come before the credential in an `Authorization` header.
const SCHEMES: &str = "basic bearer token apikey api-key key bot oauth ssws";

/// How a value is joined to its name.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `name=value` and `<name>value`, where even a value without quotes is literal.
    Tight,
    /// `name = value` and `name: value`, where a word may be a variable, a type or the rest of a sentence.
    Loose,
}

/// Returns the credential that is assigned to a name. `rest` is the text after `identifier`.
pub fn assigned<'a>(name: Name, identifier: &str, rest: &'a str) -> Option<&'a str> {
    let (link, mut text) = link(rest)?;
    let mut value = Value::read(text);
    // Any cookie in the header may be the session, so all are removed if one looks like a key.
    if identifier.eq_ignore_ascii_case("cookie") {
        let cookies = leading(text, |c| c.is_ascii() && !matches!(c, '\n' | '"' | '\''));
        let mut values = cookies.split(';').filter_map(|cookie| Some(Value::read(cookie.split_once('=')?.1)));
        if values.any(|value| Name::Key.fits(&value)) {
            return Some(cookies);
        }
    }
    // A scheme, as in `Authorization: Basic …`, says that the value is a token.
    let may_have_scheme = if value.quoted { value.text.contains(' ') } else { is_in(SCHEMES, value.text) };
    if may_have_scheme {
        let header = if value.quoted { value.text } else { text };
        let scheme = leading(header, |c| c != ' ');
        let token = Value::read(skip_spaces(&header[scheme.len()..]));
        let is_encoded = scheme.eq_ignore_ascii_case("basic") && token.text.ends_with('=');
        if is_in(SCHEMES, scheme) && (is_encoded || Name::Token.fits(&token)) {
            return Some(token.text);
        }
    }
    // A type may come first, as in `password: str = "…"`.
    if let Some(default) = skip_spaces(value.rest).strip_prefix("= ") {
        text = skip_spaces(default);
        value = Value::read(text);
    }
    if let Some(words) = passphrase(name, text) {
        return Some(words);
    }
    // `form.password = password2` copies a variable.
    if !value.quoted && identifier.contains('.') && rest.starts_with(" = ") && Name::of(value.text, "").is_some() {
        return None;
    }
    // The last argument of a call, as in `connect(password=db_pass2)`, is a variable.
    if !value.quoted && value.rest.starts_with(')') && value.text.contains('_') {
        return None;
    }
    if name.fits(&value) || is_plain_secret(name, identifier, link, &value) { Some(value.text) } else { None }
}

/// Returns the link at the start of `rest`, and the text after the link.
fn link(rest: &str) -> Option<(Link, &str)> {
    let closed = skip(rest, |c| matches!(c, '"' | '\'' | '`' | '\\' | ']' | '*' | '”'));
    let is_quoted_name = rest.starts_with(['"', '\'']);
    let spaced = skip_spaces(closed);
    if let Some(text) = value_field(closed) {
        return Some((Link::Loose, text));
    }
    if let Some(text) = closed.strip_prefix('>') {
        let is_element = Value::read(text).rest.starts_with("</");
        return if is_element { Some((Link::Tight, text)) } else { None };
    }
    // These are calls, such as `define('DB_PASSWORD', '…')` and `setPassword("…")`.
    let argument = if is_quoted_name { spaced.strip_prefix(',') } else { closed.strip_prefix('(') };
    if let Some(text) = argument.map(skip_spaces) {
        let value = Value::read(text);
        return if value.quoted && value.rest.starts_with(')') { Some((Link::Loose, text)) } else { None };
    }
    // `#define WIFI_PASSWORD "…"` has no operator.
    if rest.starts_with(' ') && Value::read(spaced).quoted && !spaced.starts_with('`') {
        return Some((Link::Loose, spaced));
    }
    if spaced.starts_with("::") {
        return None;
    }
    let operator = ["===", "==", "=>", ":=", "?=", "->", ":-", "=", "＝", ":", "：", "|", "→"]
        .into_iter()
        .find(|operator| spaced.starts_with(operator))?;
    let text = &spaced[operator.len()..];
    if operator == "=" && spaced.len() == closed.len() && !text.starts_with(' ') {
        return Some((Link::Tight, text));
    }
    let text = skip_spaces(text.strip_prefix("** ").unwrap_or(text));
    // The value may be alone on the next line.
    let next_line = skip(text, char::is_whitespace);
    let is_alone = Value::read(next_line).ends_clause() && !Value::read(next_line).text.contains('=');
    Some((Link::Loose, if is_alone && operator != "=" { next_line } else { text }))
}

/// Returns the text after `value:` or `value=`. Kubernetes and XML put a name and its value in separate fields.
fn value_field(rest: &str) -> Option<&str> {
    let field = skip(rest, |c| c.is_whitespace() || matches!(c, ',' | '"'));
    let text = after(field, "value")?.trim_start_matches('"').strip_prefix([':', '='])?;
    Some(skip_spaces(text))
}

/// Returns whether an ordinary value, such as `swordfish` or `1234`, is a credential because of its position.
fn is_plain_secret(name: Name, identifier: &str, link: Link, value: &Value<'_>) -> bool {
    let text = value.text;
    let is_constant = identifier.is_ascii() && !identifier.contains(|c: char| c.is_ascii_lowercase());
    let is_data = value.quoted || (link == Link::Tight && is_constant);
    let min_length = match name {
        Name::Password | Name::Phrase => 4,
        Name::Token
            if is_data
                && parts(identifier).any(|part| is_in("secret api auth access encryption signing master", part)) =>
        {
            8
        }
        _ => return false,
    };
    if text.chars().count() < min_length || !is_literal(text) || (!value.quoted && is_code(text)) {
        return false;
    }
    if is_number(text) || (is_data && is_password(text) && !text.contains('_')) {
        return true;
    }
    if !text.is_ascii() {
        return !text.contains(['密', '请', '入']);
    }
    let is_word = if is_data { is_unlisted_word(text) } else { is_unknown_word(text) };
    if text.contains(' ') || !is_word {
        return false;
    }
    // `password=new_password` passes a variable on, and `"password": "DB_PASSWORD"` names one.
    let is_identifier = text.contains('_') || parts(text).count() > 1 && !text.contains('-');
    if Name::of(text, "").is_some() && is_identifier {
        return false;
    }
    let is_argument = value.rest.strip_prefix(',').is_some_and(|next| !next.starts_with(char::is_alphabetic));
    let ends_value = value.ends_clause() || (link == Link::Tight && !value.rest.starts_with(')'));
    is_data || (ends_value && !is_identifier && !is_argument)
}
