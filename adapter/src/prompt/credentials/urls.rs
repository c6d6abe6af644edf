//! Credentials inside addresses: a password before the `@`, and the secret part of a webhook's path.

use super::shapes::{has_both_cases, has_digit, is_issued, is_literal, is_password, is_random};
use super::words::leading;

/// Returns the credential in a URL. `rest` is the text after `://`.
pub fn in_url(rest: &str) -> Option<&str> {
    let url = leading(rest, is_in_address);
    login(url).or_else(|| webhook(url)).or_else(|| key_in_path(url))
}

/// Returns the password in an address without a scheme, such as `app:…@tcp(db:3306)` or `scott/…@orcl`.
pub fn in_address(text: &str) -> Option<&str> {
    let (login, host) = leading(text, is_in_address).rsplit_once('@')?;
    let (user, password) = login.split_once([':', '/'])?;
    // `node:20@sha256:…` is an image, `actions/checkout@v4` a package, and `mailto:…` a link.
    let is_version =
        host.starts_with("sha256") || (login.contains('/') && has_digit(host) && !host.contains([':', '/']));
    if is_version || user == "mailto" || password.contains('/') || !is_literal(password) {
        return None;
    }
    let is_server = login.contains('/') || host.contains(['.', ':', '/']);
    if host.starts_with("tcp(") || (is_server && is_password(password)) { Some(password) } else { None }
}

fn is_in_address(c: char) -> bool {
    c.is_ascii_graphic() && !matches!(c, '"' | '\'' | '`' | ',')
}

fn login(url: &str) -> Option<&str> {
    // People paste passwords that hold `@` and `/` without encoding them, so the host starts after the last `@`.
    let first_at = url.find('@')?;
    let host_end = url[first_at..].find('/').map_or(url.len(), |slash| first_at + slash);
    let (login, _) = url[..host_end].rsplit_once('@')?;
    let Some((user, password)) = login.split_once(':') else {
        return if !login.contains('/') && is_issued(login, 16) { Some(login) } else { None };
    };
    let after_digits = password.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_port = after_digits.starts_with(['/', '?', ';']);
    if user.contains(['/', '?']) || is_port {
        return None;
    }
    if is_issued(user, 16) {
        return Some(login);
    }
    if is_literal(password) { Some(password) } else { None }
}

/// Returns the path of a webhook's URL if it contains a key. Anyone who has the URL can post to the webhook.
fn webhook(url: &str) -> Option<&str> {
    let (host, path) = url.split_once('/')?;
    let is_webhook =
        host.contains("hook") || path.contains("hook/") || path.contains("hooks/") || path.contains("webhook");
    let is_source_code = ["/blob/", "/commit/", "/tree/"].iter().any(|part| path.contains(part));
    let is_title = |part: &str| has_both_cases(part) && !is_random(part) && part.len() < 20;
    let has_key = path.split(['/', '?']).any(|part| !part.contains('.') && is_issued(part, 14) && !is_title(part));
    // A host that serves only webhooks needs no long key.
    let is_hook_host =
        host.starts_with("hooks.") && path.len() >= 24 && has_digit(path) && !path.contains(['<', '{', '$']);
    if is_hook_host || (is_webhook && has_key && !is_source_code) { Some(path) } else { None }
}

/// Returns the key in the path of an API's URL. The ids in such paths are shorter, or use only one case.
fn key_in_path(url: &str) -> Option<&str> {
    let (host, path) = url.split_once('/')?;
    let is_node_provider = host.contains("infura") || host.contains("alchemy");
    if !host.contains("api") && !is_node_provider {
        return None;
    }
    let is_key = |part: &&str| part.len() >= 30 && is_random(part) && (has_both_cases(part) || is_node_provider);
    path.split(['/', '.', '?', '=', '&']).find(is_key)
}
