//! The search for a cause. It tries the most basic kinds of evidence first.

use super::{DISTRUSTED, SILENT, UNHOOKED, ending, engine, error_output, printed};
use crate::judge::check_result::Violation;
use crate::judge::checks::PlayedStep;
use crate::model::{Cause, Delivery, Diagnosis, Event, HookRun, Operation, Rule};

/// The rules about text that may come from the start hook as well as from the prompt hook.
const START_RULES: [Rule; 4] = [Rule::SessionRules, Rule::SessionCompaction, Rule::SessionNotice, Rule::SessionProfile];

/// A diagnosis, and the key that it shares with other failures of the same cause.
type Found = (Diagnosis, Option<String>);

/// One violation, with all that may explain it.
struct Search<'a> {
    rule: Rule,
    violation: &'a Violation,
    played: PlayedStep<'a>,
    /// The runs of the hooks that are responsible.
    hooks: Vec<&'a HookRun>,
    /// The scenario's advice for this rule, or else the rule's own.
    advice: &'a str,
}

/// Returns the cause of `violation` for the report, and the diagnosis if there is evidence for one.
pub fn explain(rule: Rule, violation: &Violation, played: PlayedStep) -> (Cause, Option<Diagnosis>) {
    let advice = played.scenario.fix.get(&rule).map_or(rule.how_to_fix(), String::as_str);
    let is_responsible =
        |hook: &&HookRun| hook.event == violation.event || (hook.event == Event::Start && START_RULES.contains(&rule));
    let hooks = played.record().all_hooks().filter(is_responsible).collect();
    match (Search { rule, violation, played, hooks, advice }).find() {
        Some((diagnosis, key)) => {
            (Cause { text: format!("{} {}", diagnosis.cause, diagnosis.fix), key }, Some(diagnosis))
        }
        None => {
            let key = if rule == Rule::PackageRootUntouched { Some(DISTRUSTED.to_owned()) } else { None };
            (Cause { text: advice.to_owned(), key }, None)
        }
    }
}

fn keyed(diagnosis: Diagnosis, key: impl Into<String>) -> Option<Found> {
    Some((diagnosis, Some(key.into())))
}

impl Search<'_> {
    fn find(&self) -> Option<Found> {
        let record = self.played.record();
        if self.played.scenario.machine_at(self.played.index).is_some() {
            return Some((self.on_other_machine()?, None));
        }
        if let Some(server) = &record.observed.server {
            server.failure.as_ref()?;
            return Some((error_output::diagnose(&server.stderr, self.advice)?, None));
        }
        match self.rule {
            Rule::PackageRootUntouched | Rule::HookBounded => None,
            Rule::ToolGuard => Some((self.missing_hook()?, None)),
            Rule::ToolUnrelated | Rule::ToolTaught if self.hooks.iter().any(|hook| hook.misread.is_some()) => {
                self.lost_output()
            }
            Rule::StopActive => Some((self.endless_turn()?, None)),
            Rule::HookNoOrphans => Some((engine::orphan(self.played, self.advice)?, None)),
            Rule::HookOtherEvents => {
                let failed = self.hooks.iter().find(|hook| ending::has_failed(hook, record))?;
                Some((error_output::diagnose(&error_output::of(failed), self.advice)?, None))
            }
            Rule::HookOutputUnderstood => self.lost_output(),
            Rule::StoreExact | Rule::EngineArguments if self.violation.seen => {
                let refused = engine::wrong_arguments(record.calls_to(Operation::Usage).next()?);
                Some((Diagnosis::new(refused.cause, self.advice), None))
            }
            // A crash or a lost output does not explain something that the plugin did.
            _ if self.violation.seen && !Rule::INVARIANTS.contains(&self.rule) => None,
            _ => self.behind_omission(),
        }
    }

    /// Explains a turn that was continued too often, on a host for which the rule's advice names the wrong field.
    fn endless_turn(&self) -> Option<Diagnosis> {
        self.played.criteria.host.described()?;
        let printed = |hook: &&&HookRun| has_printed(hook) || hook.is_exit_code_accepted == Some(true);
        let name = self.hooks.iter().rfind(printed)?.event_name();
        Some(Diagnosis::new(
            format!("The {name} hook continued a turn that had already been continued."),
            "Continue a turn only once. `respire-conform try` shows how the payload changes after that on this host.",
        ))
    }

    /// Looks for an error on another machine. The difference between the machines is then the thing to fix.
    fn on_other_machine(&self) -> Option<Diagnosis> {
        let record = self.played.record();
        let diagnosis = match record.hooks().iter().find(|hook| ending::has_failed(hook, record)) {
            Some(hook) => ending::diagnose(hook, record),
            None => self.caught_error()?,
        };
        Some(Diagnosis::new(diagnosis.cause, self.advice))
    }

    /// Looks for the reason why the plugin left something out.
    fn behind_omission(&self) -> Option<Found> {
        let record = self.played.record();
        if let Some(distrust) = &record.observed.distrust {
            return keyed(Diagnosis::new(distrust, Rule::PackageRootUntouched.how_to_fix()), DISTRUSTED);
        }
        if let Some(diagnosis) = self.missing_hook() {
            return keyed(diagnosis, UNHOOKED);
        }
        if let Some(hook) = self.hooks.iter().find(|hook| ending::has_failed(hook, record)) {
            return keyed(ending::diagnose(hook, record), ending::key(hook));
        }
        if let Some(found) = self.lost_output() {
            return Some(found);
        }
        if let Some(call) = record.calls_to(Operation::Usage).next() {
            return keyed(engine::wrong_arguments(call), "usage");
        }
        let is_silent = self.prompt_hook_was_silent();
        let diagnosis = self
            .caught_error()
            .or_else(|| engine::refusal(self.played))
            .or_else(|| engine::answer_not_awaited(self.rule, self.played))
            .or_else(|| engine::hits_not_printed(self.rule, self.played, self.advice));
        if is_silent {
            return keyed(diagnosis.unwrap_or_else(|| self.silence()), SILENT);
        }
        Some((diagnosis?, None))
    }

    /// Explains why no hook ran for the event, on a host that runs commands.
    fn missing_hook(&self) -> Option<Diagnosis> {
        let host = self.played.criteria.host.hooks()?;
        self.played.record().observed.hooks.as_ref()?;
        let ran = |event: Event| self.hooks.iter().any(|hook| hook.event == event);
        let plugin = self.played.criteria.plugin;
        let misses_start = START_RULES.contains(&self.rule) && self.played.step().start.is_some() && !ran(Event::Start);
        let event = if misses_start && plugin.hooks_on(Event::Start).any(|hook| hook.matcher.is_some()) {
            Event::Start
        } else {
            self.violation.event
        };
        if ran(event) {
            return None;
        }
        let name = host.event_name(event);
        let Some(declared) = plugin.hooks_on(event).next() else {
            if self.rule == Rule::SessionRules && plugin.dropped_hooks.is_empty() && plugin.standing_text.is_empty() {
                let cause = format!("The plugin has no {name} hook, and no text that the host always gives the model.");
                return Some(Diagnosis::new(cause, self.advice));
            }
            let cause = format!("No {name} hook ran, because the host found none that it accepts in the plugin.");
            return Some(Diagnosis::new(cause, Rule::PackageHooks.how_to_fix()));
        };
        let Some(matcher) = &declared.matcher else {
            self.played.criteria.host.described()?;
            let cause = format!("No {name} hook ran, because `prepare` in the host's script returned nothing for it.");
            return Some(Diagnosis::new(cause, "If the real host runs this hook, correct the host's script."));
        };
        let cause = format!("No {name} hook ran. The declared one has the matcher `{matcher}`.");
        Some(Diagnosis::new(cause, "Remove the matcher, or let it match this step too."))
    }

    fn lost_output(&self) -> Option<Found> {
        let host = self.played.criteria.host.hooks();
        for hook in &self.hooks {
            let format = host.map(|host| host.advice(hook.event));
            if let Some(why) = &hook.misread {
                return keyed(printed::misread(hook, why, format), format!("misread {} {why}", hook.event_name()));
            }
            // A text that came with a blocked prompt is lost because of the block, and not because of its key.
            if let Some(format) = format
                && !matches!(self.played.record().observed.prompt, Some(Delivery::Blocked(_)))
                && let Some(diagnosis) = printed::under_unread_key(hook, self.played.record(), format)
            {
                return keyed(diagnosis, format!("unread key {}", hook.event_name()));
            }
        }
        None
    }

    /// Looks for an error that a hook caught, and then wrote to its error output or its log.
    fn caught_error(&self) -> Option<Diagnosis> {
        let record = self.played.record();
        // A correct plugin also reports errors when the scenario breaks the engine.
        if engine::is_broken_on_purpose(self.played) {
            return None;
        }
        let mut texts: Vec<String> = self.hooks.iter().map(|hook| error_output::of(hook)).collect();
        texts.push(record.log.new_lines.join("\n"));
        // An error that a hook also reports when it works explains nothing.
        let is_usual = |text: &String| {
            let mut earlier = self.played.earlier_steps().flat_map(|step| step.record().hooks());
            earlier.any(|hook| error_output::of(hook) == *text && !hook.output.stdout.trim().is_empty())
        };
        texts.iter().filter(|text| !is_usual(text)).find_map(|text| error_output::caught(text, self.advice))
    }

    /// Whether a command hook for the prompt ran, did nothing, and can explain the violation by that.
    ///
    /// It also explains a reminder that came only once, because the prompt hook clears the state that allows the next.
    fn prompt_hook_was_silent(&self) -> bool {
        let record = self.played.record();
        let was_reminded = self.played.earlier_steps().any(|earlier| earlier.record().observed.continuations > 0);
        let matters = self.violation.event == Event::Prompt || (self.violation.event == Event::Stop && was_reminded);
        let hooks: Vec<&HookRun> = record.hooks().iter().filter(|hook| hook.event == Event::Prompt).collect();
        let printed = hooks.iter().any(|hook| has_printed(hook));
        let mut callers = record.calls.iter().filter_map(|call| record.hook_behind(call));
        let called_engine = callers.any(|hook| hook.event == Event::Prompt);
        matters && self.played.criteria.host.hooks().is_some() && !hooks.is_empty() && !printed && !called_engine
    }

    fn silence(&self) -> Diagnosis {
        let recalled = |step: &PlayedStep| step.record().calls_to(Operation::Recall).next().is_some();
        if let Some(working) = self.played.earlier_steps().filter(recalled).last() {
            let cause = format!(
                "The prompt hook ran, but asked the engine nothing and printed nothing. In step {} it did recall.",
                working.index + 1
            );
            return Diagnosis::new(cause, self.advice);
        }
        let cause = "The prompt hook ran, but asked the engine nothing and printed nothing.";
        let has_parts = self.hooks.iter().any(|hook| hook.payload.contains("\"prompt\":["));
        if has_parts && self.rule == Rule::RecallReachesModel {
            let fix = "This host sends `prompt` as an array of content parts, never as a string. Check that the hook \
                       reads it so, and that it finds the engine.";
            return Diagnosis::new(cause, fix);
        }
        Diagnosis::new(cause, self.advice)
    }
}

/// Whether a hook printed more than an empty object, which some hosts want from a hook that has nothing to say.
fn has_printed(hook: &HookRun) -> bool {
    !matches!(hook.output.stdout.trim(), "" | "{}")
}
