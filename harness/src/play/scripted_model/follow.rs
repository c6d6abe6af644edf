//! What the scripted model does after a turn: it checks each taught command, tries the everyday ones, and stores a fact.

use super::mentions::commands_in;
use super::taught_command::{TaughtCommand, Values};
use crate::engine::Engine;
use crate::host::InstalledPlugin;
use crate::model::{Generation, ModelCommand, Seen, Source};
use crate::play::{PlayError, Session};
use crate::scenario::ToolStep;
use crate::text::shell_line;

/// The most commands that go through the tool hooks in one step.
const MAX_TRIED: usize = 12;
const TITLE_WORDS: usize = 6;

/// A text of the plugin's that the model has read.
pub struct Lesson {
    /// Where the text is, in words.
    pub place: String,
    pub text: String,
}

pub struct ScriptedModel<'a> {
    pub session: &'a mut dyn Session,
    pub engine: &'a dyn Engine,
    pub generation: Generation,
    /// The id of a memory that can be a parent.
    pub parent: &'a str,
}

/// A command that the model can send, and its record.
struct Usable {
    arguments: Vec<String>,
    record: ModelCommand,
}

/// Returns the texts that the model has seen, the latest first, and then the plugin's skills.
pub fn lessons_in<'a>(seen: impl DoubleEndedIterator<Item = &'a Seen>, installed: &InstalledPlugin) -> Vec<Lesson> {
    let mut lessons = Vec::new();
    for Seen { source, text, .. } in seen.rev() {
        let place = match source {
            Source::Manifest => "the system prompt",
            Source::Start => "the text at session start",
            Source::Prompt | Source::Late => "the text for a prompt",
            Source::Tool => "the text for a tool call",
            Source::Reminder => "the reminder",
        };
        lessons.push(Lesson { place: place.to_owned(), text: text.clone() });
    }
    for skill in &installed.plugin.skills {
        if let Ok(bytes) = std::fs::read(installed.root.join(&skill.path)) {
            lessons.push(Lesson {
                place: format!("`{}`", skill.path),
                text: String::from_utf8_lossy(&bytes).into_owned(),
            });
        }
    }
    lessons
}

/// Returns the title that the model gives to `fact`.
pub fn title_of(fact: &str) -> String {
    let words = fact.split_whitespace().skip_while(|word| word.starts_with('-'));
    words.take(TITLE_WORDS).collect::<Vec<_>>().join(" ")
}

impl ScriptedModel<'_> {
    /// Goes through the lessons. If `must_write` is true, the model then stores `fact`. With an empty fact, it
    /// runs nothing.
    pub fn follow(&mut self, lessons: &[Lesson], fact: &str, must_write: bool) -> Result<Vec<ModelCommand>, PlayError> {
        let title = title_of(fact);
        let values = Values { fact, title: &title, id: self.parent };
        let mut records: Vec<ModelCommand> = Vec::new();
        let mut reads = vec![standard(&["recall", &title, "--json"]), standard(&["show", self.parent, "--json"])];
        let mut writes = Vec::new();
        for lesson in lessons {
            for text in commands_in(&lesson.text) {
                let Some(command) = TaughtCommand::parse(&text) else { continue };
                let mistake = command.mistake(self.generation);
                let record = ModelCommand {
                    taught: Some(text),
                    place: lesson.place.clone(),
                    mistake,
                    ..ModelCommand::default()
                };
                match command.filled(&values, self.generation) {
                    _ if fact.is_empty() => records.push(record),
                    Some(arguments) if command.is_write() => writes.push((command, Usable { arguments, record })),
                    Some(arguments) => reads.push(Usable { arguments, record }),
                    None => records.push(record),
                }
            }
        }

        if fact.is_empty() {
            return Ok(records);
        }
        // A model reads before it writes, and a guard may insist on that.
        reads.truncate(MAX_TRIED);
        for read in reads {
            self.try_once(read, &mut records)?;
        }
        let chosen = choose_write(&writes, lessons, &values);
        for (_, write) in writes.into_iter().take(MAX_TRIED) {
            self.try_once(write, &mut records)?;
        }
        if must_write {
            let mut record = self.ask(&chosen)?;
            record.writes_fact = true;
            if record.denial.is_none() {
                self.engine.run_for_model(&chosen.arguments)?;
            }
            records.push(record);
        }
        Ok(records)
    }

    /// Sends a command to the tool hooks, unless the same line was sent before.
    fn try_once(&mut self, command: Usable, records: &mut Vec<ModelCommand>) -> Result<(), PlayError> {
        let line = Some(line_of(&command.arguments));
        if !records.iter().any(|record| record.line == line) {
            records.push(self.ask(&command)?);
        }
        Ok(())
    }

    fn ask(&mut self, command: &Usable) -> Result<ModelCommand, PlayError> {
        let line = line_of(&command.arguments);
        let denial = self.session.denial_of(&ToolStep::Shell(line.clone()))?;
        Ok(ModelCommand { line: Some(line), denial, ..command.record.clone() })
    }
}

/// Returns the write that a model would use for a lasting fact.
///
/// That is the latest taught write that is important. If the lessons speak of importance only in prose, or teach no
/// complete write, it is the engine's standard one. Otherwise the model has no choice but the write that it was taught.
fn choose_write(writes: &[(TaughtCommand, Usable)], lessons: &[Lesson], values: &Values) -> Usable {
    let important =
        writes.iter().find(|(command, _)| command.has_importance("important") || command.has_importance("PLACEHOLDER"));
    let speaks_of_importance = lessons.iter().any(|lesson| {
        let words = lesson.text.replace(['=', '`', '"', ':'], " ").split_whitespace().collect::<Vec<_>>().join(" ");
        words.contains("importance important") || words.contains("importance to important")
    });
    match important.or(writes.first().filter(|_| !speaks_of_importance)) {
        Some((_, write)) => Usable { arguments: write.arguments.clone(), record: write.record.clone() },
        None => standard(&[
            "remember",
            values.fact,
            "--title",
            values.title,
            "--importance",
            "important",
            "--parent",
            values.id,
        ]),
    }
}

fn standard(arguments: &[&str]) -> Usable {
    Usable { arguments: arguments.iter().map(|word| (*word).to_owned()).collect(), record: ModelCommand::default() }
}

/// Returns the command line as a model writes it, with quotes around values only.
fn line_of(arguments: &[String]) -> String {
    let mut line = "rsrs".to_owned();
    for argument in arguments {
        match argument.split_once('=') {
            Some((flag, value)) if flag.starts_with("--") => line.push_str(&format!(" {flag}={}", shell_line([value]))),
            _ => line.push_str(&format!(" {}", shell_line([argument]))),
        }
    }
    line
}
