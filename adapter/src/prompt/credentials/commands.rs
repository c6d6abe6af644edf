//! Credentials that a command or a call takes by position or by a one-letter flag, as `mysql -p…` does.

use super::names::Name;
use super::shapes::{is_literal, is_number, is_password, is_strong_password};
use super::words::{Value, is_in, leading, parts, pieces, skip_spaces, trailing};

/// How far before a flag its command is looked for.
const COMMAND_BYTES: usize = 200;
const MYSQL: &str = "mysql mysqldump mysqladmin mariadb 7z 7za rar unrar";

/// Returns the credential in a flag's argument. `text` starts at the flag, and `before` is all the text before it.
pub fn after_flag<'a>(before: &str, flag: &str, text: &'a str) -> Option<&'a str> {
    let runs =
        |commands: &str| pieces(trailing(before, COMMAND_BYTES)).any(|word| word.len() > 1 && is_in(commands, word));
    let argument = || Value::read(skip_spaces(text[flag.len()..].trim_start_matches('=')));
    if matches!(flag, "-u" | "-U" | "--user" | "--proxy-user" | "-a" | "--auth")
        && let Some((_, password)) = argument().text.split_once([':', '%'])
    {
        // `docker run -u 1000:1000` gives a user and a group.
        let is_login = runs("curl wget http https smbclient lftp") || (is_password(password) && !is_number(password));
        return if is_login && is_literal(password) { Some(password) } else { None };
    }
    // MySQL takes the password only if no space separates it from the flag.
    if flag.starts_with("-p") && !text[2..].starts_with(' ') {
        let password = Value::read(&text[2..]).text;
        let is_port = password.contains(':') && password.starts_with(|c: char| c.is_ascii_digit());
        return if password.len() >= 3 && !is_port && runs(MYSQL) && is_literal(password) {
            Some(password)
        } else {
            None
        };
    }
    let commands = match flag {
        "-p" => "sshpass login mongo mongosh mongodump mongorestore cqlsh",
        "-P" => "sqlcmd bcp zip unzip ipmitool mosquitto",
        "-a" => "redis valkey",
        "-w" => "ldapsearch ldapadd ldapmodify ldapwhoami",
        _ if flag.starts_with("--")
            && text[flag.len()..].starts_with([' ', '='])
            && Name::of(flag, "").is_some_and(Name::is_chosen_by_a_person) =>
        {
            ""
        }
        _ => return None,
    };
    let password = argument().text;
    let is_port = is_number(password) && password.len() <= 5;
    let is_value = password.len() >= 4 && !password.starts_with('-') && !is_port && !password.contains(':');
    let is_given = if commands.is_empty() {
        argument().quoted || (trailing(before, COMMAND_BYTES).contains(" -") && argument().ends_clause())
    } else {
        runs(commands)
    };
    if is_value && is_given && is_literal(password) { Some(password) } else { None }
}

/// Returns the credential after a keyword of SQL, Redis or a shell. `rest` is the text after `word`.
pub fn after_keyword<'a>(previous: &str, word: &str, rest: &'a str) -> Option<&'a str> {
    let value = || Value::read(skip_spaces(rest));
    let password = match word {
        "BY" | "by" if previous.eq_ignore_ascii_case("identified") || previous.ends_with("_password") => {
            Some(value()).filter(|value| value.quoted || is_password(value.text))?.text
        }
        "PASSWORD" | "password" if is_in("with encrypted login", previous) => {
            Some(value()).filter(|value| value.quoted)?.text
        }
        "AUTH" | "ConvertTo-SecureString" => Some(value().text).filter(|text| is_password(text))?,
        // Windows programs take `/p:…`.
        "p" => Some(Value::read(rest.strip_prefix(':')?).text).filter(|text| is_strong_password(text))?,
        "echo" | "printf" => {
            let value = value();
            let reader = leading(skip_spaces(value.rest).strip_prefix('|')?, |c| c != '\n');
            if !["sudo -S", "chpasswd", "--password-stdin", "--stdin"].iter().any(|command| reader.contains(command)) {
                return None;
            }
            value.text
        }
        "htpasswd" => leading(rest, |c| c.is_ascii() && c != '\n').split(' ').skip(3).find(|word| is_password(word))?,
        _ => return None,
    };
    if is_literal(password) { Some(password) } else { None }
}

/// Returns the password or signing key among the arguments of a call. `rest` is the text after the function's name.
///
/// A password comes after a user name, as in `login("app", "…")` or `auth=("app", "…")`.
pub fn in_call<'a>(function: &str, rest: &'a str) -> Option<&'a str> {
    let arguments = rest.strip_prefix('=').unwrap_or(rest).strip_prefix('(')?;
    let takes_key = |word| is_in("sign jwt hmac fernet", word);
    let is_login =
        |word| is_in("login auth authenticate credential credentials connect connection mysqli pdo ftp wi", word);
    let arguments = leading(arguments, |c| c != '\n' && c != ')');
    if !arguments.bytes().any(|byte| matches!(byte, b'"' | b'\'')) {
        return None;
    }
    let mut follows_string = false;
    for argument in arguments.split(',') {
        let value = Value::read(skip_spaces(argument));
        if follows_string && value.quoted && parts(function).any(is_login) && Name::Password.fits(&value) {
            return Some(value.text);
        }
        if value.quoted && parts(function).any(takes_key) && Name::Token.fits(&value) {
            return Some(value.text);
        }
        follows_string = value.quoted;
    }
    None
}

/// Returns the password in a `.pgpass` line, `host:port:database:user:password`. `rest` is the text after the host.
pub fn in_pgpass(rest: &str) -> Option<&str> {
    let mut fields = leading(rest.strip_prefix(':')?, |c| c.is_ascii_graphic()).splitn(4, ':');
    let port = fields.next()?;
    let database = fields.next()?;
    let password = fields.nth(1)?;
    let is_hex = database.bytes().all(|byte| byte.is_ascii_hexdigit());
    if port.len() >= 4 && is_number(port) && !is_hex && is_literal(password) { Some(password) } else { None }
}
