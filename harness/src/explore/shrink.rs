//! The simpler variants of a conversation.
//!
//! Proptest would produce them one at a time. Playing a conversation is slow, so this module returns them all and
//! several can be played in parallel.

use super::conversation::{Conversation, EngineFault, GeneratedStep, UserAction};
use crate::model::FaultKind;

/// Returns the simpler variants, with the largest reductions first. The last step is never removed, because the failure
/// showed there.
pub fn simpler(conversation: &Conversation) -> Vec<Conversation> {
    let length = conversation.steps.len();
    let mut candidates = Vec::new();
    let mut size = length / 2;
    while size > 0 {
        for start in (0..length - 1).step_by(size) {
            let end = (start + size).min(length - 1);
            let mut shorter = conversation.clone();
            shorter.steps.drain(start..end);
            candidates.push(shorter);
        }
        size /= 2;
    }
    candidates.push(Conversation { config: Vec::new(), ..conversation.clone() });
    let mut in_one_session = conversation.clone();
    for step in &mut in_one_session.steps {
        step.session = 0;
    }
    candidates.push(in_one_session);
    for index in 0..conversation.config.len() {
        let mut candidate = conversation.clone();
        candidate.config.remove(index);
        candidates.push(candidate);
    }
    for (index, step) in conversation.steps.iter().enumerate() {
        for simpler_step in simpler_steps(*step) {
            let mut candidate = conversation.clone();
            candidate.steps[index] = simpler_step;
            candidates.push(candidate);
        }
    }
    let mut distinct = Vec::new();
    for candidate in candidates {
        if candidate != *conversation && !distinct.contains(&candidate) {
            distinct.push(candidate);
        }
    }
    distinct
}

fn simpler_steps(step: GeneratedStep) -> [GeneratedStep; 4] {
    let action = if let UserAction::Store(_) = step.action { UserAction::Store(0) } else { step.action };
    let crash = if step.fault == EngineFault::None { EngineFault::None } else { EngineFault::Fault(FaultKind::Crash) };
    [
        GeneratedStep { fault: EngineFault::None, ..step },
        GeneratedStep { fault: crash, ..step },
        GeneratedStep { resumes: false, ..step },
        GeneratedStep { action, ..step },
    ]
}
