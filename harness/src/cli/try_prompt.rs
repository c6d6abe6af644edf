//! `try`: one prompt or one captured payload, with everything that happened.

use std::path::Path;

use serde_json::Value;

use super::args::TryArgs;
use super::error::{CliError, Exit};
use super::invocation::Invocation;
use super::{PackageReference, output};
use crate::host::Host;
use crate::model::{Event, Fault, Finding, PACKAGE_SCENARIO, Rule, Verdict};
use crate::report::render_try;
use crate::run::{Options, Selection, run_suite};
use crate::scenario::{Fire, Memory, Scenario, ScenarioFile, Step};
use crate::text::TomlFile;

const ID: &str = "try";

pub fn try_prompt(args: &TryArgs, reference: PackageReference) -> Result<Exit, CliError> {
    let scenarios = [ScenarioFile::of(ID, &scenario(args)?)?];
    let selection = Selection::new(&[ID, Rule::PackageHooks.id()].map(str::to_owned), &[], &scenarios)?;
    let invocation = Invocation::prepare(&args.target, reference, false)?;
    let target = invocation.only_target()?;
    let options = Options { selection, conversations: true, confirms: false, ..invocation.options() };
    let results = run_suite(&target.under_test, &scenarios, &invocation.run_env, &options, &|_| {})?;
    let run = results.into_run(&target.name, &target.under_test, &invocation.run_env, &options);
    output::print(&render_try(&run))?;
    let was_played = run.scenarios.iter().any(|scenario| !scenario.conversation.is_empty());
    // A fault in the plugin's files counts only if it kept the prompt from being played.
    let is_failure =
        |finding: &Finding| finding.verdict == Verdict::Fail && (finding.scenario != PACKAGE_SCENARIO || !was_played);
    if run.results.iter().any(is_failure) {
        return Ok(Exit::NotConformant);
    }
    Ok(if was_played { Exit::Success } else { Exit::NoVerdict })
}

/// Makes the scenario of one step that the arguments describe.
fn scenario(args: &TryArgs) -> Result<Scenario, CliError> {
    let mut step = match &args.payload {
        Some(path) => step_for_payload(path, args.target.named_host()?)?,
        None => Step { say: args.prompt.clone(), ..Step::default() },
    };
    step.engine.state = args.state;
    step.faults =
        args.faults.iter().map(|kind| Fault { on: None, call: None, after_store: false, kind: *kind }).collect();

    let mut titles = args.memories.clone();
    if titles.is_empty() {
        // The default memory matches the prompt's start. It ends at a colon, so that it is no duplicate of a fact.
        let prompt = step.say.as_deref().unwrap_or_default();
        titles.push(prompt.split([':', '：', '\n']).next().unwrap_or_default().chars().take(30).collect());
    }
    let memories =
        titles.into_iter().enumerate().map(|(index, title)| (index.to_string(), Memory { title, ..Memory::default() }));
    Ok(Scenario {
        title: "One prompt".to_owned(),
        memories: memories.collect(),
        steps: vec![toml::Spanned::new(0..0, step)],
        ..Scenario::default()
    })
}

/// Makes a step that fires the event of a captured payload, with that payload on stdin.
fn step_for_payload(path: &Path, host: Option<&dyn Host>) -> Result<Step, CliError> {
    let text = TomlFile::read(path)?.text.trim_start_matches('\u{feff}').to_owned();
    let payload: Value = serde_json::from_str(&text)
        .map_err(|cause| CliError::Usage(format!("{} is not JSON: {cause}", path.display())))?;
    let event = match event_of(&payload, host) {
        Some(Some(Event::Start)) => Fire::Start,
        Some(Some(Event::Stop)) => Fire::Stop,
        Some(Some(Event::Prompt)) | None => Fire::Prompt,
        Some(_) => {
            let problem = format!("{} is not a SessionStart, UserPromptSubmit or Stop payload", path.display());
            return Err(CliError::Usage(problem));
        }
    };
    let mut step = Step { fire: Some(event), stdin: Some(text), ..Step::default() };
    if event == Fire::Prompt {
        let prompt = payload["prompt"].as_str().or(payload["prompt"][0]["text"].as_str());
        step.say = Some(prompt.unwrap_or_default().to_owned());
    }
    Ok(step)
}

/// Returns the event that a payload names, if it names one. The inner value is `None` for an event outside a turn.
fn event_of(payload: &Value, host: Option<&dyn Host>) -> Option<Option<Event>> {
    let Some(described) = host.and_then(Host::described) else {
        return payload["hook_event_name"].as_str().map(Event::named);
    };
    // Each described host has its own key for the name.
    let mut texts = payload.as_object()?.values().filter_map(Value::as_str);
    texts.find_map(|text| described.description().moment_of(text)).map(|moment| Some(moment.event()))
}
