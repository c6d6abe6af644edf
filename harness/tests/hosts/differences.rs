//! How `verify-host` shows a difference between a real host and its emulation.

use respire_conform::verify::TurnResult;

fn with_notes(notes: &[&str]) -> TurnResult {
    TurnResult { notes: notes.iter().map(|note| note.to_string()).collect(), ..TurnResult::default() }
}

#[test]
fn a_difference_is_shown_without_the_notes_that_agree() {
    let difference = with_notes(&["Stop", "Stop", "a", "b"]).beyond(&with_notes(&["Stop", "b", "c"]));
    assert_eq!(difference, with_notes(&["Stop", "a"]));
}
