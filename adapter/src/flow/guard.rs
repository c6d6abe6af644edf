//! The guard on the model's own writes, which is active with `hand_off`.
//!
//! It reads the command line, and does not run it. A script that calls the engine is not seen.

use super::{Context, Handled};
use crate::event::Reply;

const FORCED: &str = "Respire denied this write: `--force` skips the search for duplicates. Read the similar memories, and save under one of them with `--parent ID`.";
const PARENTLESS: &str = "Respire denied this write: an important memory needs a parent. Search for a related memory, read it, and add `--parent ID`. If there is none, save nothing and tell the user.";

/// Denies a forced write, and an important write without a parent.
pub fn check(context: &Context<'_>, command: &str) -> Handled {
    match fault_of(command).filter(|_| context.config.hand_off) {
        Some(reason) => Handled { reply: Reply::Deny(reason.to_owned()), outcome: "denied" },
        None => Handled::silently("allowed"),
    }
}

fn fault_of(command: &str) -> Option<&'static str> {
    let words = shlex::split(command)?;
    for call in words.split(|word| ["&&", "||", ";", "|"].contains(&word.as_str())) {
        let Some((program, arguments)) = call.split_first() else { continue };
        let is_engine = program.rsplit('/').next().is_some_and(|name| name.split('.').next() == Some("rsrs"));
        let options: Vec<&str> =
            arguments.iter().take_while(|word| *word != "--").flat_map(|word| split_option(word)).collect();
        if !is_engine || options.iter().find(|word| !word.starts_with('-')) != Some(&"remember") {
            continue;
        }
        if options.contains(&"--force") {
            return Some(FORCED);
        }
        if options.windows(2).any(|pair| pair == ["--importance", "important"]) && !options.contains(&"--parent") {
            return Some(PARENTLESS);
        }
    }
    None
}

/// Splits `--name=value` into its two words. Any other word stays whole.
fn split_option(word: &str) -> impl Iterator<Item = &str> {
    word.splitn(if word.starts_with("--") { 2 } else { 1 }, '=')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_forced_and_parentless_writes_are_denied() {
        let cases = [
            ("rsrs remember tea --importance important", Some(PARENTLESS)),
            ("cd src && /opt/bin/rsrs --json remember tea --importance=important", Some(PARENTLESS)),
            ("rsrs remember tea --importance important --parent=0a1b2c3d --force", Some(FORCED)),
            ("rsrs remember tea --importance important --parent 0a1b2c3d", None),
            ("rsrs remember 'use git push --force' --title x", None),
            ("rsrs remember -- --force", None),
            ("git commit -m 'rsrs remember --force' && git push --force", None),
            ("echo it's", None),
        ];
        for (command, fault) in cases {
            assert_eq!(fault_of(command), fault, "{command}");
        }
    }
}
