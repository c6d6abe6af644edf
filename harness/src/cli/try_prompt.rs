//! `try`: one prompt or one captured payload, with everything that came of it.

use serde_json::Value;

use super::args::TryArgs;
use super::error::{CliError, Exit};
use super::invocation::Invocation;
use super::{PackageReference, output};
use crate::model::{Event, Fault, PACKAGE_SCENARIO, Rule, Verdict};
use crate::report::render_try;
use crate::run::{Options, Selection, run_suite};
use crate::scenario::{EngineChange, Fire, Memory, Scenario, ScenarioFile, Step};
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
    let played = run.scenarios.iter().any(|scenario| !scenario.conversation.is_empty());
    let refused = |finding: &crate::model::Finding| {
        finding.verdict == Verdict::Fail && (finding.scenario != PACKAGE_SCENARIO || !played)
    };
    Ok(match (run.results.iter().any(refused), played) {
        (true, _) => Exit::NotConformant,
        (false, true) => Exit::Success,
        (false, false) => Exit::NoVerdict,
    })
}

fn scenario(args: &TryArgs) -> Result<Scenario, CliError> {
    let faults = args.faults.iter().map(|kind| Fault { on: None, call: None, kind: *kind }).collect();
    let mut step = Step {
        engine: EngineChange { state: args.state, ..EngineChange::default() },
        faults,
        say: args.prompt.clone(),
        ..Step::default()
    };
    let mut words = args.prompt.clone().unwrap_or_default();
    if let Some(path) = &args.payload {
        let text = TomlFile::read(path)?.text.trim_start_matches('\u{feff}').to_owned();
        let payload: Value = serde_json::from_str(&text)
            .map_err(|cause| CliError::Usage(format!("{} is not JSON: {cause}", path.display())))?;
        step.fire = Some(match payload["hook_event_name"].as_str().map(Event::named) {
            Some(Some(Event::Start)) => Fire::Start,
            Some(Some(Event::Stop)) => Fire::Stop,
            Some(Some(Event::Prompt)) | None => Fire::Prompt,
            Some(_) => {
                return Err(CliError::Usage(format!(
                    "{} is not a SessionStart, UserPromptSubmit or Stop payload",
                    path.display()
                )));
            }
        });
        words = payload["prompt"].as_str().or(payload["prompt"][0]["text"].as_str()).unwrap_or_default().to_owned();
        step.say = (step.fire == Some(Fire::Prompt)).then(|| words.clone());
        step.stdin = Some(text);
    }
    // The default memory matches the prompt's start. It stops at a colon, so it is no duplicate of a fact to store.
    let start: String = words.split([':', '：', '\n']).next().unwrap_or_default().chars().take(30).collect();
    let titles = if args.memories.is_empty() { vec![start] } else { args.memories.clone() };
    let memories =
        titles.into_iter().enumerate().map(|(index, title)| (index.to_string(), Memory { title, ..Memory::default() }));
    Ok(Scenario {
        title: "One prompt".to_owned(),
        memories: memories.collect(),
        steps: vec![toml::Spanned::new(0..0, step)],
        ..Scenario::default()
    })
}
