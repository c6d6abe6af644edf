//! How MiniMax Code shortens a hook's long text in the Claude and Codex layouts. The middle of the text is cut out.

use super::layout::Layout;
use crate::host::Turn;
use crate::model::Hook;

const MARKER: &str = "\n... hook output truncated ...\n";
const CLAUDE_CHARACTERS: usize = 10_000;
/// The size of a token, and of a character outside ASCII, in the Codex layout. An ASCII character has the size 1.
const TOKEN_SIZE: usize = 4;

/// Returns the shortened text, or `None` if `text` is within the limit. `kind` is a part of the name of the file in
/// which the real host saves the whole text.
pub(super) fn shortened(text: &str, kind: &str, hook: &Hook, turn: &Turn) -> Option<String> {
    let layout = Layout::of(&turn.installed.plugin);
    let limit = match (layout, hook.context_limit.unwrap_or_default()) {
        (Layout::Own, _) | (Layout::Codex, 0) => return None,
        (Layout::Claude, _) => CLAUDE_CHARACTERS,
        (Layout::Codex, tokens) => (tokens as usize).saturating_mul(TOKEN_SIZE),
    };
    let size_of = |c: char| if layout == Layout::Codex && !c.is_ascii() { TOKEN_SIZE } else { c.len_utf16() };
    let size = |text: &str| text.chars().map(size_of).sum::<usize>();
    if size(text) <= limit {
        return None;
    }
    let digest = "5e".repeat(16);
    let file =
        turn.installed.tmp.join(format!("minimax-plugin-hooks/outputs/{digest}/{digest}/{}-{kind}.txt", turn.id));
    let footer = format!("\n\nFull hook output saved to: {}", file.display());
    let footer = if size(&footer) <= limit { footer.as_str() } else { "" };
    let marker = if size(MARKER) <= limit - size(footer) { MARKER } else { "" };
    let room = limit - size(footer) - size(marker);

    // Characters are taken from whichever end has given less so far.
    let mut middle = text.chars();
    let mut head = String::new();
    let mut tail = Vec::new();
    let mut head_size = 0;
    let mut tail_size = 0;
    while let Some(next) = if head_size <= tail_size { middle.next() } else { middle.next_back() } {
        if head_size + tail_size + size_of(next) > room {
            break;
        }
        if head_size <= tail_size {
            head.push(next);
            head_size += size_of(next);
        } else {
            tail.push(next);
            tail_size += size_of(next);
        }
    }
    Some(format!("{head}{marker}{}{footer}", tail.iter().rev().collect::<String>()))
}
