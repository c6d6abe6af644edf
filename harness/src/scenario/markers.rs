//! Markers: random words that only the engine knows. If the model gets one, it must have come from the engine.

use super::{Memory, Scenario};

const DEFAULT_SCORE: f64 = 0.712;

/// Makes the markers of one run. The same seed always gives the same markers.
#[derive(Debug, Clone, Copy)]
pub struct Markers {
    seed: u64,
}

/// A scenario's memory as the engine holds it.
#[derive(Debug, Clone)]
pub struct MarkedMemory {
    pub id: String,
    /// Starts with `title_marker`, so that a shortened title can still be recognised.
    pub title: String,
    pub title_marker: String,
    pub body: String,
    pub body_marker: String,
    pub score: f64,
}

impl Markers {
    pub fn new(seed: u64) -> Self {
        Self { seed }
    }

    pub fn memory(self, name: &str, memory: &Memory) -> MarkedMemory {
        let title_marker = self.word("title", name);
        let body_marker = self.word("body", name);
        let words = match memory.repeat_to {
            Some(length) => memory.title.chars().chain([' ']).cycle().take(length).collect(),
            None => memory.title.clone(),
        };
        MarkedMemory {
            id: self.uuid("memory", name),
            title: format!("{title_marker} {words}"),
            body: format!("{} {body_marker}", memory.title),
            title_marker,
            body_marker,
            score: memory.score.unwrap_or(DEFAULT_SCORE),
        }
    }

    pub fn all_memories(self, scenario: &Scenario) -> Vec<MarkedMemory> {
        scenario.memories.iter().map(|(name, memory)| self.memory(name, memory)).collect()
    }

    /// The memory that is the parent of each stored fact, for a plugin that needs one. No prompt recalls it.
    pub fn parent(self) -> MarkedMemory {
        self.memory("the parent of stored facts", &Memory::default())
    }

    /// The marker in the corrupt output of a faulty engine.
    pub fn debris(self) -> String {
        self.word("debris", "")
    }

    /// Makes an id. It starts with a letter and a digit, so that the short id looks like neither a number nor a word.
    pub fn uuid(self, kind: &str, name: &str) -> String {
        let mut random = self.random(kind, name);
        let mut bytes = random.u128(..).to_be_bytes();
        bytes[0] = random.u8(10..16) << 4 | random.u8(0..10);
        uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
    }

    fn word(self, kind: &str, name: &str) -> String {
        let mut random = self.random(kind, name);
        let tail: String = (0..6).map(|_| random.lowercase()).collect();
        format!("{kind}{}{tail}", random.uppercase())
    }

    pub(super) fn random(self, kind: &str, name: &str) -> fastrand::Rng {
        let mix = |state: u64, byte: u8| fastrand::Rng::with_seed(state ^ u64::from(byte)).u64(..);
        fastrand::Rng::with_seed(kind.bytes().chain([0]).chain(name.bytes()).fold(self.seed, mix))
    }
}

impl MarkedMemory {
    /// Whether `text` has this memory's title or body in it.
    pub fn appears_in(&self, text: &str) -> bool {
        text.contains(&self.title_marker) || text.contains(&self.body_marker)
    }

    pub fn short_id(&self) -> &str {
        &self.id[..8]
    }
}
