//! The names under which a credential is given, and what its value must look like under each.

use super::shapes::{
    has_both_cases, has_symbol, is_base64, is_code, is_issued, is_literal, is_mixed, is_number, is_password, is_random,
    is_strong_password,
};
use super::words::{Value, is_in, parts};

const MAX_NAME_BYTES: usize = 64;
/// Words after which `key` means something that is not secret.
const PUBLIC_KEYS: &str = "cache primary foreign public pub idempotency partition sort object row unique routing redis \
    query message dedup shard hash host gpg pgp site publishable translation lookup lock s";
/// Words after which `token` means something that is not secret.
const PUBLIC_TOKENS: &str = "next continuation unexpected cancellation cancel eos bos pad design sync";
/// Words after which `pass` means success or one round of work.
const OTHER_PASSES: &str =
    "test tests first second render compiler should must all will to can not please i we you just then";
/// Last words that make a name describe a credential rather than hold one, as in `TOKEN_FILE`.
const DESCRIPTIONS: &str = "id ids file path dir url uri endpoint name names type hash hashed digest checksum sha \
    fingerprint length len size count limit ttl timeout expiry expires at policy field header env var ref arn version \
    algorithm prefix pattern regex label address";

/// The kind of credential that a name suggests.
#[derive(Clone, Copy, PartialEq)]
pub enum Name {
    /// A person chooses the value, so it may be short or a plain word.
    Password,
    /// The value may be several words.
    Phrase,
    /// The value is a few digits.
    Pin,
    /// A service issues the value.
    Token,
    /// The name has everyday meanings too, so only a long random value counts.
    Key,
    /// The text is about signing in, and a password may follow without a name.
    Login,
}

impl Name {
    /// Classifies an identifier such as `DB_PASS` or `apiKey`. `previous` is the word before it in the sentence.
    pub fn of(identifier: &str, previous: &str) -> Option<Self> {
        if identifier.len() > MAX_NAME_BYTES {
            return None;
        }
        let mut name = None;
        let mut previous = previous;
        let mut is_last = true;
        for part in parts(identifier) {
            let found = Self::of_word(part, previous);
            // In `PASSWORD_USER` the first word still decides.
            if found.is_some() && (name.is_none() || found != Some(Self::Login)) {
                name = found;
                is_last = true;
            } else if name.is_some() && !is_number(part) {
                is_last = false;
            }
            previous = part;
        }
        let name = name?;
        let is_constant = identifier.contains('_') && !identifier.contains(|c: char| c.is_ascii_lowercase());
        if is_last {
            return Some(if name == Self::Key && is_constant { Self::Token } else { name });
        }
        if is_in(DESCRIPTIONS, previous) || name == Self::Login {
            return None;
        }
        let is_variant = is_in("prod production dev test staging old new value plain admin root db", previous);
        Some(if is_variant { name } else { Self::Key })
    }

    /// Classifies a single word.
    pub fn of_word(word: &str, previous: &str) -> Option<Self> {
        let mut buffer = [0; 24];
        let lower = buffer.get_mut(..word.len())?;
        lower.copy_from_slice(word.as_bytes());
        lower.make_ascii_lowercase();
        match &*lower {
            b"key" | b"keys" if is_in(PUBLIC_KEYS, previous) => None,
            b"key" | b"keys" if is_in("api secret access private app license licence master", previous) => {
                Some(Self::Token)
            }
            b"token" if is_in(PUBLIC_TOKENS, previous) => None,
            b"pass" if is_in(OTHER_PASSES, previous) => None,
            b"phrase" | b"words" if is_in("seed recovery pass secret", previous) => Some(Self::Phrase),
            b"code" | b"codes" if is_in("recovery backup", previous) => Some(Self::Token),
            b"code" if is_in("door alarm access unlock security", previous) => Some(Self::Pin),
            b"in" | b"on" if is_in("log logged sign signed", previous) => Some(Self::Login),
            b"passphrase" | b"mnemonic" => Some(Self::Phrase),
            b"pin" | b"otp" | b"cvv" => Some(Self::Pin),
            b"pass" | b"pw" | b"psk" | b"passwort" | b"passcode" | b"psw" | b"pswd" | b"passwords" | b"requirepass"
            | b"masterauth" | b"storepass" | b"keypass" | b"sshpass" | b"dbpass" | b"rootpw" | b"bindpw" => {
                Some(Self::Password)
            }
            b"apikey" | b"appkey" | b"secretkey" | b"accesskey" | b"privatekey" | b"authkey" | b"bearer" => {
                Some(Self::Token)
            }
            b"key" | b"keys" | b"auth" | b"authorization" | b"cookie" | b"sessionid" | b"jsessionid" | b"phpsessid"
            | b"sid" | b"sig" | b"pat" | b"sk" | b"ak" | b"jwt" | b"pepper" | b"secrets" => Some(Self::Key),
            b"login" | b"creds" | b"credential" | b"credentials" | b"ssh" | b"wifi" | b"vpn" | b"username"
            | b"user" | b"root" | b"admin" | b"rdp" => Some(Self::Login),
            [.., b'p', b'a', b's', b's', b'w', b'o', b'r', b'd']
            | [.., b'p', b'a', b's', b's', b'w', b'd']
            | [.., b'p', b'w', b'd'] => Some(Self::Password),
            [.., b't', b'o', b'k', b'e', b'n'] | [.., b's', b'e', b'c', b'r', b'e', b't'] => Some(Self::Token),
            _ => None,
        }
    }

    /// Reads a name in Chinese, Japanese, Korean or full-width letters at the start of `text`.
    /// Returns its kind and the text after it.
    pub fn of_other_script(text: &str) -> Option<(Self, &str)> {
        let (word, name) = match text.chars().next()? {
            '密' if text.starts_with("密码") => ("密码", Self::Password),
            '密' if text.starts_with("密碼") => ("密碼", Self::Password),
            '密' => ("密钥", Self::Token),
            '口' => ("口令", Self::Password),
            '秘' => ("秘钥", Self::Token),
            '私' => ("私钥", Self::Token),
            '金' => ("金鑰", Self::Token),
            '令' => ("令牌", Self::Token),
            '凭' if text.starts_with("凭据") => ("凭据", Self::Token),
            '凭' => ("凭证", Self::Token),
            '授' => ("授权码", Self::Password),
            '助' => ("助记词", Self::Phrase),
            '账' if text.starts_with("账密") => ("账密", Self::Password),
            '账' => ("账号", Self::Login),
            '帐' => ("帐号", Self::Login),
            '用' => ("用户名", Self::Login),
            '登' => ("登录", Self::Login),
            'パ' => ("パスワード", Self::Password),
            '비' => ("비밀번호", Self::Password),
            'ｐ' => ("ｐａｓｓｗｏｒｄ", Self::Password),
            _ => return None,
        };
        Some((name, text.strip_prefix(word)?))
    }

    /// Returns whether the value looks like a credential of this kind, whatever joins it to the name.
    pub fn fits(self, value: &Value<'_>) -> bool {
        let text = value.text;
        let has_shape = match self {
            Self::Password | Self::Phrase => is_password(text),
            Self::Pin => is_number(text) && (4..=12).contains(&text.len()),
            Self::Token => {
                text.len() >= 8 && (is_issued(text, 6) || is_base64(text) || (is_mixed(text) && has_symbol(text)))
            }
            Self::Key => is_issued(text, 14) || is_base64(text),
            // A user's id may be a hash or a UUID.
            Self::Login => {
                has_both_cases(text) && (is_strong_password(text) || (is_issued(text, 20) && is_random(text)))
            }
        };
        has_shape && text.is_ascii() && is_literal(text) && (value.quoted || !is_code(text))
    }

    pub fn is_chosen_by_a_person(self) -> bool {
        matches!(self, Self::Password | Self::Phrase)
    }
}
