//! Generated hook commands. Each starts the plugin's script, which records its arguments.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::plugin::SCRIPT_FILE;
use super::vocabulary::word;

/// Returns the commands, which differ in shell syntax, quoting, placeholders and variables.
pub fn commands() -> BoxedStrategy<String> {
    let quotes = select(vec!["\"", "\"", "\"", "", "'"]);
    let script = (word("plugin_root"), quotes).prop_map(|(root, quote)| format!("{quote}{root}/{SCRIPT_FILE}{quote}"));
    (word("command_start"), word("interpreter"), script, vec(word("argument"), 1..=3), word("command_end"))
        .prop_map(|(start, interpreter, script, arguments, end)| {
            format!("{start}{interpreter}{script} {}{end}", arguments.join(" "))
        })
        .boxed()
}
