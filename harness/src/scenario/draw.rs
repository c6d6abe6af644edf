//! Texts like those that people type, drawn from the seed. A plugin cannot be fitted to them, since each run has others.

use fastrand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Markers;

/// A kind of text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Draw {
    /// One line with capitals, a URL, colons, quotes, code and Chinese.
    Fact,
    /// Two words that no other kind of text has.
    Subject,
    /// Sentences about nothing, of almost this many characters.
    Chatter(u16),
    /// 36 random letters and digits.
    Secret,
    /// The hash of a Git commit.
    Hash,
    Uuid,
    /// The id of the memory with this name.
    IdOf(String),
}

const PRODUCTS: [&str; 8] = ["GitLab", "PostgreSQL", "macOS", "OpenTelemetry", "gRPC", "TypeScript", "iOS", "RabbitMQ"];
const SERVICES: [&str; 8] = ["billing", "checkout", "ledger", "gateway", "mailer", "catalog", "payroll", "intake"];
const OPENINGS: [&str; 4] = [
    "{Product} for {service} moved to https://{service}.example.org:8443/v2/Status?Region=EU&dry_run=1",
    "Note: the {service} docs for {Product} are at https://wiki.example.org/Teams/{service}#On-Call",
    "{Product} alerts of {service} go to https://chat.example.org/rooms/Ops%20Room at 09:30 UTC",
    "Decision: {service} stays on {Product} 3.14, see https://example.org/ADR/0042.md",
];
const MIDDLES: [&str; 4] = [
    r#"call `retryWith({ maxAttempts: 3 })`, and never "retryAll""#,
    r#"its "Slow Path" is C:\Builds\new\tools, so set `$OUT_DIR` first"#,
    r#"it's 50% faster with `SELECT * FROM "Orders" WHERE total > 100`"#,
    r#"run `make -j4 TARGET=Arm64` when the label says "don't merge""#,
];
const ENDINGS: [&str; 4] = [
    "发布前先问值班同事：不要跳过灰度。",
    "周五下午不发布（节假日同理）。",
    "预算是１２０元／月，别超过！",
    "回滚步骤见“应急手册”第三章。",
];
const THINGS: [&str; 8] = ["walrus", "lantern", "glacier", "saffron", "zeppelin", "quartz", "marmot", "bassoon"];
const TASKS: [&str; 8] =
    ["migration", "throttling", "sharding", "failover", "watermark", "indexing", "warmup", "escrow"];
const SENTENCES: [&str; 10] = [
    "I tried again this morning and got the same result.",
    "The log below is from the second attempt, after a restart.",
    "Nobody on the team has touched that part since March.",
    "It works on my laptop, but not on the shared runner.",
    "We talked about it on Tuesday and did not reach a decision.",
    "Please keep the answer short, because I am on my phone.",
    "There is no hurry, although I would like to finish today.",
    "My first guess was a stale cache, and that guess was wrong.",
    "这个问题上周也出现过一次。",
    "我已经把相关的文件都看了一遍。",
];

impl Draw {
    /// Returns the text for `name`. The same seed and name always give the same text.
    pub fn text(&self, name: &str, seed: u64) -> String {
        let markers = Markers::new(seed);
        let random = &mut markers.random("draw", name);
        match self {
            Self::Fact => {
                let opening = pick(random, &OPENINGS).replace("{Product}", pick(random, &PRODUCTS));
                let opening = opening.replace("{service}", pick(random, &SERVICES));
                format!("{opening} - {}; {}", pick(random, &MIDDLES), pick(random, &ENDINGS))
            }
            Self::Subject => format!("{} {}", pick(random, &THINGS), pick(random, &TASKS)),
            Self::Chatter(characters) => chatter(random, usize::from(*characters)),
            // The fixed start makes sure that the secret has a capital, a small letter and a digit.
            Self::Secret => "Xk7".chars().chain((0..33).map(|_| random.alphanumeric())).collect(),
            Self::Hash => (0..40).map(|_| random.digit(16)).collect(),
            Self::Uuid => markers.uuid("draw", name),
            Self::IdOf(memory) => markers.uuid("memory", memory),
        }
    }
}

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}

fn chatter(random: &mut Rng, characters: usize) -> String {
    let mut sentences = Vec::new();
    let mut length = 0;
    loop {
        let sentence = pick(random, &SENTENCES);
        length += sentence.chars().count() + 1;
        if length > characters {
            return sentences.join(" ");
        }
        sentences.push(sentence);
    }
}
