//! Tests of what a value looks like: a password, an issued key, or a placeholder for one.

use super::words::{is_in, parts, pieces};
use crate::text::after;

/// Words with which examples say that the real value goes here.
const PLACEHOLDER_WORDS: &str = "your yours here placeholder redacted removed hidden masked omitted replace changeme \
    todo tbd insert enter example dummy sample";
/// Values that only repeat the name.
const BARE_NAMES: &str = "password passwd pass pwd pw secret token key apikey user username change me my the new api \
    access db value string";
/// Algorithms and standards whose names have a digit.
const TECHNICAL_WORDS: &str = "sha md aes rsa base utf pbkdf argon oauth tls tlsv ssl sslv hs rs es ed ecdsa hmac iso rfc \
    pkcs fido ipv http wpa v int uint varchar char nvarchar bytes chacha blake cve caching scram error err ora utc";
/// Products and services. People make passwords of these too, so they count only before a `.` or a `-`.
const PRODUCTS: &str = "x python java node mysql postgres ubuntu windows ios android auth gpt";
const UNITS: &str = "ms s sec min h d px em rem k kb mb bit bits byte bytes char chars character characters digit digits day \
    days hour hours minute minutes am pm password";
const FILE_TYPES: &str = "txt json yaml yml toml env ini conf cfg xml pem key crt pub p12 jks kdbx py js ts tsx jsx rs go \
    java rb php sh sql md html vue log csv png jpg pdf zip gz com org net io cn dev local internal";

/// Returns whether the value stands in for a credential: a variable, a template, a mask or an instruction.
pub fn is_placeholder(value: &str) -> bool {
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "_.:[->".contains(c));
        let is_constant = !name.contains(|c: char| c.is_ascii_lowercase());
        name.starts_with(['{', '(']) || (is_name && (is_constant || !has_digit(name)))
    });
    let is_template = value.starts_with(['<', '{', '[', '('])
        || ["#{", "%(", "%s", "!vault", "!Ref", "ENC[", "ENC("].iter().any(|start| value.starts_with(start))
        || (value.starts_with('%') && value.ends_with('%'));
    if is_variable || is_template || value.contains("${") || value.contains("{{") || value.contains("***") {
        return true;
    }
    if pieces(value).any(|piece| (piece.len() >= 6 && is_mixed(piece)) || (piece.len() >= 16 && is_issued(piece, 16))) {
        return false;
    }
    let is_bare_name = value.is_ascii() && parts(value).all(|part| is_in(BARE_NAMES, part));
    is_bare_name
        || value.contains("...")
        || pieces(value).last().is_some_and(is_mask)
        || parts(value).any(|part| is_in(PLACEHOLDER_WORDS, part))
}

fn is_mask(piece: &str) -> bool {
    piece.len() >= 3 && piece.bytes().all(|byte| byte.eq_ignore_ascii_case(&b'x'))
}

/// Returns whether a value without quotes is an expression, such as `read()`, `form["pw"]` or `self.token`.
pub fn is_code(value: &str) -> bool {
    let expression = value.trim_start_matches(['&', '*', '!', '@', ':']);
    let name_length = expression.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(expression.len());
    let (name, rest) = expression.split_at(name_length);
    if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') || (name.len() >= 8 && is_random(name)) {
        return false;
    }
    if rest.starts_with(['(', '[', '<']) || ["::", "->", "?.", "!("].iter().any(|operator| rest.starts_with(operator)) {
        return true;
    }
    let is_member = |member: &str| {
        member.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && !(member.len() >= 8 && is_random(member))
    };
    rest.starts_with('.') && rest[1..].split('.').all(is_member) && (!has_digit(value) || rest.contains(['(', '_']))
}

/// Returns whether the value says where something is, or is a hash of it: a path, a URL, a file, a host or an email address.
pub fn is_reference(value: &str) -> bool {
    let is_path = ["./", "../", "~/", "$2a$", "$2b$", "$2y$", "$argon2", "$6$", "arn:", "sha256:"]
        .iter()
        .any(|start| value.starts_with(start))
        || value.contains("://")
        || value.contains(":\\");
    let has_folders = value.matches('/').count() >= 2 || value.starts_with('/');
    // Base64 has slashes too.
    let is_encoded =
        |piece: &str| piece.len() >= 6 && (is_random(piece) || (piece.len() >= 16 && has_both_cases(piece)));
    let is_wordy_path =
        has_folders && (value.starts_with('/') && value.contains(['.', '_', '-']) || !pieces(value).any(is_encoded));
    is_path || is_wordy_path || value.rsplit_once('.').is_some_and(|(_, ending)| is_in(FILE_TYPES, ending))
}

/// Returns whether the value is a technical term, a version, a date, an amount or a ticket number.
fn is_technical(value: &str) -> bool {
    if has_symbol(value) {
        return false;
    }
    let is_ticket = value.split_once('-').is_some_and(|(project, number)| {
        project.bytes().all(|byte| byte.is_ascii_uppercase()) && is_number(number) && number.len() <= 5
    });
    let mut words = parts(value).filter(|part| !is_number(part));
    let Some(first) = words.next() else {
        return !is_number(value);
    };
    if value.starts_with(|c: char| c.is_ascii_digit()) {
        return is_in(UNITS, first) && words.all(|word| is_in(UNITS, word));
    }
    let few_parts = parts(value).count() <= 5 && parts(value).all(|part| !is_number(part) || part.len() <= 5);
    let is_known = is_in(TECHNICAL_WORDS, first) || (is_in(PRODUCTS, first) && value.contains(['.', '-']));
    is_ticket || (is_known && few_parts && !is_random_password(value))
}

/// Returns whether a short value changes between both cases and digits as only a generated one does.
fn is_random_password(value: &str) -> bool {
    has_both_cases(value) && value.len() >= 6 && parts(value).count() * 2 >= value.len()
}

/// Returns whether the value looks like a password that a person or a generator chose, and unlike any word.
pub fn is_password(value: &str) -> bool {
    let has_letter = value.contains(|c: char| c.is_ascii_alphabetic());
    let has_inner_symbol = has_symbol(value.trim_end_matches('!').trim_matches('*'));
    let is_generated = (value.len() >= 10 && is_random(value)) || is_long_run(value);
    let is_unusual = has_digit(value) || (has_letter && has_inner_symbol) || is_generated;
    value.len() >= 6 && is_unusual && !value.contains(' ') && !is_technical(value)
}

/// Returns whether the value has letters, digits and a symbol, as password rules demand.
pub fn is_strong_password(value: &str) -> bool {
    // `react@18.2` and `root@10.0.0.1` are a package and a machine.
    let is_address = value.split_once('@').is_some_and(|(_, place)| place.contains(['.', '-', ':']));
    (8..=40).contains(&value.len()) && is_mixed(value) && has_symbol(value) && !is_address && !value.contains('=')
}

/// Returns whether the value looks like a key that a service issued.
/// `min_run` is the number of letters and digits in a row that is enough.
pub fn is_issued(value: &str, min_run: usize) -> bool {
    let is_key = |piece: &str| {
        piece.len() >= min_run && (is_mixed(piece) || (piece.len() >= 12 && is_random(piece)) || is_long_run(piece))
    };
    // A UUID and a licence key come in short groups.
    let groups = pieces(value).filter(|piece| piece.len() >= 4 && has_digit(piece)).count();
    let is_grouped = groups >= 2 && value.len() >= 16 && !value.contains([':', '/']);
    !value.contains(' ') && !is_technical(value) && (pieces(value).any(is_key) || is_grouped)
}

/// Returns whether the value is Base64 with padding.
pub fn is_base64(value: &str) -> bool {
    let is_encoded =
        value.trim_end_matches('=').bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte));
    value.len() >= 12 && value.ends_with('=') && is_encoded && has_both_cases(value)
}

/// Returns whether this is one run of a single case, or of digits, that is longer than words and numbers usually are.
fn is_long_run(piece: &str) -> bool {
    piece.len() >= 16 && parts(piece).next() == Some(piece) && !is_mask(piece)
}

/// Returns whether the value breaks into parts that are too short for words.
pub fn is_random(value: &str) -> bool {
    let letters_and_digits = value.bytes().filter(u8::is_ascii_alphanumeric).count();
    let in_words: usize = parts(value).filter(|part| is_word(part)).map(str::len).sum();
    parts(value).count() >= 4 && in_words * 2 < letters_and_digits
}

fn is_word(part: &str) -> bool {
    let ends_in_lower_case = part.ends_with(|c: char| c.is_ascii_lowercase());
    let min_length = if ends_in_lower_case { 3 } else { 4 };
    part.len() >= min_length && part.contains(['a', 'e', 'i', 'o', 'u', 'A', 'E', 'I', 'O', 'U'])
}

pub fn is_number(value: &str) -> bool {
    !value.is_empty() && value.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn has_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
}

pub fn has_both_cases(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_lowercase()) && value.bytes().any(|byte| byte.is_ascii_uppercase())
}

/// Returns whether the value has both letters and digits.
pub fn is_mixed(value: &str) -> bool {
    has_digit(value) && value.bytes().any(|byte| byte.is_ascii_alphabetic())
}

pub fn has_symbol(value: &str) -> bool {
    value.contains(['!', '@', '#', '$', '%', '^', '&', '*'])
}

/// Returns whether the value could be the secret itself, and is not something that stands for it.
pub fn is_literal(value: &str) -> bool {
    let is_public = ["pk_", "ssh-", "pk."].iter().any(|start| after(value, start).is_some());
    !value.is_empty() && !is_public && !is_placeholder(value) && !is_reference(value)
}
