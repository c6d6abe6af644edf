//! A verdict on one rule in one scenario, with its evidence.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Captured, Delivery, EngineCall, Event, HookRun, Rule, Seen, ServerRun, StepRecord};
use crate::text::{clip, name_of, translate, translation_in};

/// The scenario id of the findings that come from the plugin's files.
pub const PACKAGE_SCENARIO: &str = "package/files";
/// The scenario id of the findings on other platforms that are predicted from the plugin's files.
pub const PLATFORM_SCENARIO: &str = "platform/files";
const KEPT_CHARACTERS: usize = 2000;
const KEPT_ITEMS: usize = 40;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub scenario: String,
    pub rule: Rule,
    pub level: Level,
    pub verdict: Verdict,
    pub message: String,
    /// Why the baseline accepts it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The broken rule that explains this result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caused_by: Option<Rule>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    /// The cause that the run showed. If there is none, `cause.text` is only general advice.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diagnosis: Option<Diagnosis>,
    /// What to do about an undetermined result, where the judge knows that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_step: Option<String>,
    /// The command that plays this scenario again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rerun: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<Box<Detail>>,
    /// A busy machine could have caused this failure, so the scenario was played again alone, and it failed again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub confirmed_alone: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Must,
    Should,
}

/// The verdicts, from the least to the most severe. A rule's verdict is the most severe among its findings.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// This host or this plugin makes no such promise.
    NotApplicable,
    /// Checked, and holds.
    Pass,
    /// Broken or undetermined, and listed in the baseline.
    Known,
    /// Could not be tested.
    Undetermined,
    /// The harness itself failed.
    Error,
    /// A SHOULD is broken.
    Warn,
    /// A MUST is broken.
    Fail,
}

/// The cause of a failure if the run showed one, and how to fix it, as one text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cause {
    pub text: String,
    /// Equal for failures that have one cause, whatever their rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

/// A cause that rests on evidence from the run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Diagnosis {
    /// What was seen to go wrong.
    pub cause: String,
    /// Advice on how to fix that.
    pub fix: String,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Detail {
    /// The scenario's title.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub title: String,
    /// What the scenario has changed up to this step, as its file writes it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub setup: Vec<String>,
    /// The scenario file, and the line of the check or step.
    pub file: String,
    pub line: usize,
    pub source: String,
    /// What the model should have seen, or what should have happened.
    pub expected: String,
    /// The event whose hooks are responsible.
    pub event: Event,
    pub step: StepView,
}

/// A step's record, shortened for people to read.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct StepView {
    /// The number of the step, from 1.
    pub number: usize,
    pub session: String,
    pub action: String,
    pub began_ms: u64,
    pub ended_ms: u64,
    /// Why the prompt did not reach the model.
    pub blocked: Option<String>,
    pub seen: Vec<Seen>,
    pub hooks: Vec<HookRun>,
    pub calls: Vec<EngineCall>,
    pub log: Vec<String>,
    pub server: Option<ServerRun>,
}

impl Finding {
    pub fn new(scenario: &str, rule: Rule, level: Level, verdict: Verdict, message: impl Into<String>) -> Self {
        Self {
            scenario: scenario.to_owned(),
            rule,
            level,
            verdict,
            message: message.into(),
            reason: None,
            caused_by: None,
            cause: None,
            diagnosis: None,
            next_step: None,
            rerun: None,
            detail: None,
            confirmed_alone: false,
        }
    }

    /// The baseline's reason where it gives one, or else the message.
    pub fn explanation(&self) -> &str {
        self.reason.as_ref().unwrap_or(&self.message)
    }

    /// The explanation in the current language. A reason that the user wrote stays as it is.
    pub fn translated_explanation(&self) -> String {
        match &self.reason {
            // The harness starts its own reasons with these words.
            Some(reason) if !reason.starts_with("not tested") => reason.clone(),
            _ => translate(self.explanation()),
        }
    }

    /// The cause, if there is evidence for one.
    pub fn likely_cause(&self) -> Option<&str> {
        Some(&self.diagnosis.as_ref()?.cause)
    }

    /// The advice that fits the diagnosis, or else the general advice.
    pub fn how_to_fix(&self) -> Option<&str> {
        match &self.diagnosis {
            Some(diagnosis) => Some(&diagnosis.fix),
            None => Some(&self.cause.as_ref()?.text),
        }
    }

    /// The title of a broken rule in a language other than English. The message is then shown beneath it, as evidence.
    pub fn translated_title(&self) -> Option<&'static str> {
        if self.is_broken() { translation_in("failure title", self.rule.id()) } else { None }
    }

    pub fn is_broken(&self) -> bool {
        matches!(self.verdict, Verdict::Fail | Verdict::Warn)
    }
}

impl Diagnosis {
    pub fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { cause: cause.into(), fix: fix.into() }
    }
}

impl Verdict {
    /// All verdicts, in the order of a report's summary.
    pub const ALL: [Self; 7] =
        [Self::Pass, Self::Fail, Self::Warn, Self::Known, Self::Undetermined, Self::Error, Self::NotApplicable];

    /// The verdict's name in the current language.
    pub fn label(self) -> String {
        let name = name_of(self);
        translation_in("verdict", &name).map_or(name, str::to_owned)
    }
}

impl Level {
    /// The verdict of a broken rule of this level.
    pub fn broken(self) -> Verdict {
        match self {
            Self::Must => Verdict::Fail,
            Self::Should => Verdict::Warn,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Must => "MUST",
            Self::Should => "SHOULD",
        }
    }
}

impl StepView {
    /// Makes the view of a step, with all that the model saw.
    pub fn new(index: usize, action: String, record: &StepRecord) -> Self {
        let blocked = match &record.observed.prompt {
            Some(Delivery::Blocked(why)) => Some(shorten(why)),
            _ => None,
        };
        Self {
            number: index + 1,
            session: record.session.clone(),
            action,
            began_ms: record.began_ms,
            ended_ms: record.ended_ms,
            blocked,
            seen: record.observed.seen.clone(),
            hooks: record.all_hooks().take(KEPT_ITEMS).cloned().collect(),
            calls: record.calls.iter().take(KEPT_ITEMS).map(shorten_call).collect(),
            log: record.log.new_lines.iter().take(KEPT_ITEMS).cloned().collect(),
            server: record.observed.server.clone().map(shorten_server_run),
        }
    }

    /// Shortens what the model saw too.
    pub fn shortened(self) -> Self {
        Self { seen: self.seen.iter().take(KEPT_ITEMS).map(shorten_seen).collect(), ..self }
    }
}

fn shorten(text: &str) -> String {
    clip(text, KEPT_CHARACTERS)
}

fn shorten_seen(seen: &Seen) -> Seen {
    Seen { source: seen.source, text: shorten(&seen.text), framed: shorten(&seen.framed) }
}

fn shorten_call(call: &EngineCall) -> EngineCall {
    EngineCall {
        request: call.request.iter().map(|word| clip(word, 200)).collect(),
        text: shorten(&call.text),
        title: shorten(&call.title),
        answer: if call.exit == 0 { clip(&call.answer, 400) } else { shorten(&call.answer) },
        messages: call.messages.iter().map(|sent| Captured { text: shorten(&sent.text), ..sent.clone() }).collect(),
        ..call.clone()
    }
}

fn shorten_server_run(mut run: ServerRun) -> ServerRun {
    for answer in &mut run.tools {
        answer.body = shorten(&answer.body);
    }
    run.result = run.result.as_deref().map(shorten);
    run
}
