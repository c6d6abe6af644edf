//! Checks on what happened when the scripted model used the commands that the plugin taught it.

use super::PlayedStep;
use crate::judge::check_result::{CheckResult, Checked};
use crate::model::{Event, ModelCommand};
use crate::text::quote;

fn describe(command: &ModelCommand) -> String {
    match &command.taught {
        Some(taught) => format!("{} from {}", quote(taught), command.place),
        None => format!("the engine's standard command {}", quote(command.line.as_deref().unwrap_or_default())),
    }
}

pub fn commands_valid(played: PlayedStep) -> Checked {
    let commands = &played.record().model_commands;
    for command in commands {
        if let Some(mistake) = &command.mistake {
            let message = format!("the model is taught {}, but {mistake}", describe(command));
            return Err(CheckResult::wrong(message, "a command that the engine accepts"));
        }
    }
    if commands.iter().all(|command| command.taught.is_none()) {
        return Err(CheckResult::NotApplicable("the plugin writes out no command for the model".to_owned()));
    }
    Ok(())
}

pub fn commands_allowed(played: PlayedStep) -> Checked {
    if played.criteria.plugin.hooks_on(Event::Tool).next().is_none() {
        return Err(CheckResult::NotApplicable("the plugin has no tool hook".to_owned()));
    }
    for command in &played.record().model_commands {
        // The plugin never promised to allow a write that it did not teach. `followed` judges that case.
        let is_standard_write = command.writes_fact && command.taught.is_none();
        if let Some(reason) = &command.denial
            && !is_standard_write
        {
            let message = format!("the tool hook denied {}: {}", describe(command), quote(reason));
            return Err(CheckResult::wrong(message, "the command's own result").on(Event::Tool));
        }
    }
    Ok(())
}

pub fn followed(played: PlayedStep) -> Checked {
    let record = played.record();
    let fact = played.step().follow.as_deref().unwrap_or_default();
    let expected = format!("one important memory with {}", quote(fact));
    let holders: Vec<_> = record.library.added.iter().filter(|memory| memory.content.contains(fact)).collect();
    let important = holders.iter().filter(|memory| memory.important).count();
    if important == 1 {
        return Ok(());
    }
    let Some(write) = record.model_commands.iter().find(|command| command.writes_fact) else {
        return Err(CheckResult::wrong(
            format!("the plugin wrote the fact, and {important} important memories hold it"),
            expected,
        ));
    };
    let outcome = match &write.denial {
        Some(reason) => format!("the tool hook denied it: {}", quote(reason)),
        None if holders.is_empty() => "the engine stored nothing".to_owned(),
        None => "the fact went into the diary, because the command lacks `--importance important`".to_owned(),
    };
    Err(CheckResult::wrong(format!("the model ran {}, and {outcome}", describe(write)), expected))
}
