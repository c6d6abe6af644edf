//! The conversations that are one step simpler than a given one.
//!
//! proptest would offer them one at a time; a play costs a core for a while, so we want several to try at once.

use super::conversation::{Act, Conversation, EngineFault, Move};
use crate::model::FaultKind;

/// The greatest savings first. The last move is where the failure showed, so it stays.
pub fn simpler(conversation: &Conversation) -> Vec<Conversation> {
    let length = conversation.moves.len();
    let mut candidates = Vec::new();
    let mut offer = |change: &dyn Fn(&mut Conversation)| {
        let mut candidate = conversation.clone();
        change(&mut candidate);
        if candidate != *conversation && !candidates.contains(&candidate) {
            candidates.push(candidate);
        }
    };
    for size in std::iter::successors(Some(length / 2), |size| Some(size / 2)).take_while(|size| *size > 0) {
        (0..length - 1)
            .step_by(size)
            .for_each(|start| offer(&|it| drop(it.moves.drain(start..(start + size).min(length - 1)))));
    }
    offer(&|it| it.config.clear());
    offer(&|it| it.moves.iter_mut().for_each(|one| one.session = 0));
    (0..conversation.config.len()).for_each(|index| offer(&|it| drop(it.config.remove(index))));
    for (index, one) in conversation.moves.iter().enumerate() {
        plainer(*one).into_iter().for_each(|plain| offer(&|it| it.moves[index] = plain));
    }
    candidates
}

fn plainer(one: Move) -> [Move; 4] {
    let act = if let Act::Store(_) = one.act { Act::Store(0) } else { one.act };
    let crash = if one.trouble == EngineFault::None { EngineFault::None } else { EngineFault::Fault(FaultKind::Crash) };
    [
        Move { trouble: EngineFault::None, ..one },
        Move { trouble: crash, ..one },
        Move { resumes: false, ..one },
        Move { act, ..one },
    ]
}
