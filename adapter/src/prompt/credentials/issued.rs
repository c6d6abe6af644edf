//! Credentials that are recognised by their form alone, such as API keys and private keys.

use super::shapes::{has_both_cases, has_digit, is_issued, is_number, is_random};
use super::words::{is_in, leading, parts, pieces, trailing};

/// The prefixes of the keys of well-known services.
const KEY_PREFIXES: &str = "sk- sk_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- glptt- \
    glsa_ glc_ xoxb- xoxa- xoxp- xoxr- xoxs- xoxc- xoxe xapp- npm_ pypi- hf_ r8_ gsk_ xai- pplx- nvapi- tvly- AIza ya29. \
    GOCSPX- SG. dop_v1_ doo_v1_ dckr_pat_ shpat_ shpss_ shpca_ sq0atp- sq0csp- lin_api_ ntn_ secret_ sbp_ sb_secret_ \
    hvs. hvb. dp.pt. dp.st. pul- PMAK- ATATT ATBB NRAK- figd_ nfp_ sntrys_ sntryu_ tskey- xkeysib- rubygems_ lsv2_ pcsk_ \
    pscale_ squ_ sqp_ key- dapi AGE-SECRET-KEY- cli_ pat-";
/// The prefixes of the key ids of cloud providers. Letters and digits follow directly.
const KEY_ID_PREFIXES: [&str; 4] = ["AKIA", "ASIA", "LTAI", "AKID"];
/// Words that introduce a random text that is not secret.
const PUBLIC_WORDS: &str = "id ids hash sha md checksum digest integrity fingerprint commit nonce etag trace request \
    public pub rsa ed ecdsa base address wallet cid h version build file folder doc cursor uuid site verification";
const MIN_KEY_BYTES: usize = 16;
/// The lengths at which a random text without a name or prefix counts as a key. A longer text is encoded data.
const BARE_KEY_BYTES: std::ops::RangeInclusive<usize> = 30..=128;

/// Returns the key at the start of `text`. `before` is all the text before it.
pub fn key<'a>(before: &str, text: &'a str) -> Option<&'a str> {
    let key =
        leading(text, |c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.' | '+' | '/' | '=' | ':' | '~'))
            .trim_end_matches(['.', ':']);
    // A key has a digit or a long run of letters, which most identifiers and paths lack.
    if key.len() < MIN_KEY_BYTES || !(has_digit(key) || pieces(key).any(|piece| piece.len() >= 12)) {
        return None;
    }
    let word = leading(key, |c| !matches!(c, '/' | '=' | ':'));
    if has_known_prefix(word) || is_web_token(word) || is_telegram_token(key) || is_bare_key(before, key) {
        return Some(key);
    }
    None
}

fn has_known_prefix(word: &str) -> bool {
    if word.len() < MIN_KEY_BYTES || !is_issued(word, 10) {
        return false;
    }
    let is_key_id = KEY_ID_PREFIXES.iter().any(|prefix| word.starts_with(prefix)) && !word.contains(['_', '-']);
    is_key_id || KEY_PREFIXES.split(' ').any(|prefix| word.starts_with(prefix))
}

/// Returns whether this is a JSON Web Token: encoded JSON in parts that are joined by dots.
fn is_web_token(word: &str) -> bool {
    word.starts_with("eyJ") && (word.len() > 100 || word.split_once('.').is_some_and(|(_, claims)| claims.len() >= 8))
}

fn is_telegram_token(key: &str) -> bool {
    let Some((bot, secret)) = key.trim_start_matches("bot").split_once(':') else {
        return false;
    };
    bot.len() >= 6 && is_number(bot) && secret.len() >= 30 && has_both_cases(secret)
}

/// Returns whether this is a long random text in both cases. Hashes and UUIDs have one case, and paths have words.
fn is_bare_key(before: &str, key: &str) -> bool {
    let body = key.trim_end_matches('=');
    if !BARE_KEY_BYTES.contains(&body.len()) || !has_both_cases(body) || !has_digit(body) || body.contains([':', '=']) {
        return false;
    }
    let is_long_and_random = pieces(body).any(|piece| piece.len() >= 12 && is_random(piece)) && is_random(body);
    // A part of a path or a URL, or of encoded data, is not a key by itself.
    if !is_long_and_random || before.ends_with(['/', '+', '\\', ',']) || body.matches('/').count() > 3 {
        return false;
    }
    let is_public_id =
        ["0x", "_Z", "Qm", "AAAA", "sha", "pk_", "pk.", "MI", "chatcmpl-", "toolu_", "msg_", "req_", "call_", "cs_"]
            .iter()
            .any(|prefix| body.starts_with(prefix));
    let line = trailing(before, 40).rsplit('\n').next().unwrap_or_default();
    let is_wrapped_data = line.is_empty() && !before.is_empty() && matches!(key.len(), 64 | 76);
    !is_public_id && !is_wrapped_data && !parts(line).any(|word| is_in(PUBLIC_WORDS, word))
}

/// Returns the body of the private key whose `-----BEGIN` line starts `text`.
/// The body ends at the first plain word, or at `-----END`.
pub fn private_key(text: &str) -> Option<&str> {
    let label = leading(text.trim_start_matches('-'), |c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == ' ');
    if !label.starts_with("BEGIN") || !label.contains("PRIVATE KEY") {
        return None;
    }
    let body = text.trim_start_matches('-')[label.len()..].trim_start_matches('-');
    let mut length = 0;
    for word in body.split_inclusive(|c: char| !c.is_ascii_graphic() || c == '-') {
        let is_plain = word.trim_end().bytes().all(|byte| byte.is_ascii_lowercase()) && (3..16).contains(&word.len());
        if is_plain || body[length..].starts_with("----") {
            break;
        }
        length += leading_ascii(word);
        if !word.is_ascii() {
            break;
        }
    }
    let body = &body[..length];
    if pieces(body).any(|piece| piece.len() >= 8 && (has_digit(piece) || has_both_cases(piece))) {
        Some(body)
    } else {
        None
    }
}

fn leading_ascii(word: &str) -> usize {
    word.bytes().take_while(u8::is_ascii).count()
}
