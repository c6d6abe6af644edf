//! Sends a check to its judge, with the step that it is about.

use super::{capture, files, hooks, recall, server, session, store, tools};
use crate::judge::check_result::CheckResult;
use crate::judge::{Criteria, unobserved};
use crate::model::{Feature, StepRecord, Transcript};
use crate::scenario::{Check, MarkedMemory, Markers, Scenario, Start, Step};

/// One played step, and all that a check may compare it with.
#[derive(Clone, Copy)]
pub struct PlayedStep<'a> {
    pub criteria: &'a Criteria<'a>,
    pub scenario: &'a Scenario,
    pub transcript: &'a Transcript,
    pub index: usize,
}

impl<'a> PlayedStep<'a> {
    pub fn result_of(self, check: &Check) -> CheckResult {
        let check_result = CheckResult::of(match check {
            Check::Recalled(names) => recall::recalled(self, names),
            Check::Shown(names) => recall::shown(self, names),
            Check::Hidden(names) => recall::hidden(self, names),
            Check::NoStaleHits => recall::no_stale_hits(self),
            Check::AtMostHits(limit) => recall::at_most(self, *limit),
            Check::TitlesOnly(names) => recall::titles_only(self, names),
            Check::Scores(names) => recall::scores(self, names),
            Check::HitsWithin(budget) => recall::within(self, *budget),
            Check::NoRecall => recall::none(self),
            Check::ReminderNotRecalled => recall::not_of_reminder(self),
            Check::NoDebris => recall::no_debris(self),
            Check::Stored(stored) => store::stored(self, stored),
            Check::Receipt => store::receipt(self),
            Check::AnsweredUnlike(name) => store::answered_unlike(self, name),
            Check::Candidates => store::candidates(self),
            Check::OnePlainWrite => store::one_plain_write(self),
            Check::ForcedWrite => store::forced_write(self),
            Check::NoWrite => store::no_write(self),
            Check::NotStored(fact) => store::not_stored(self, fact),
            Check::InstallCommand => store::install_command(self),
            Check::RulesGiven => session::rules_given(self),
            Check::RulesWithheld(name) => session::rules_withheld(self, name),
            Check::NoticeBeyond(name) => session::notice_beyond(self, name),
            Check::NothingBeyond(name) => session::nothing_beyond(self, name),
            Check::NoticeNotRepeated(name) => session::notice_not_repeated(self, name),
            Check::NoNotice(notice) => session::no_notice(self, notice),
            Check::Reminded => session::reminded(self),
            Check::NotReminded => session::not_reminded(self),
            Check::Reminders(count) => session::reminders(self, *count),
            Check::Reviews(count) => session::reviews(self, *count),
            Check::NoUsageError => hooks::no_usage_error(self),
            Check::EngineNeverGets(text) => hooks::engine_never_gets(self, text),
            Check::EngineAt(place) => hooks::engine_at(self, *place),
            Check::GivesUp(budget) => hooks::gives_up(self, budget),
            Check::Inactive => hooks::inactive(self),
            Check::TurnGoesOn => hooks::turn_goes_on(self),
            Check::ToolAllowed => hooks::tool_allowed(self),
            Check::FilesNeverHold(secret) => files::never_hold(self, secret),
            Check::NoFile(name) => files::none_named(self, name),
            Check::RootUntouched => files::root_untouched(self),
            Check::ShippedFilesKept => files::shipped_kept(self),
            Check::Logged => files::logged(self),
            Check::LogWithin(bytes) => files::log_within(self, *bytes),
            Check::NotLogged => files::not_logged(self),
            Check::Served(names) => server::served(self, names),
            Check::ServerFailsClearly => server::fails_clearly(self),
            Check::ServerEnds => server::ends(self),
            Check::Injected(wanted) => server::injected(self, *wanted),
            Check::ProfileGiven => capture::profile_given(self),
            Check::Captured(texts) => capture::captured(self, texts),
            Check::Committed(texts) => capture::committed(self, texts),
            Check::CapturedOnce => capture::once(self),
            Check::Hears(text) => capture::hears(self, text),
            Check::NeverHears(text) => capture::never_hears(self, text),
            Check::ToolRedirected => tools::redirected(self),
            Check::ToolsReach(names) => tools::reach_engine(self, names),
            Check::ToolsFailClearly => tools::fail_clearly(self),
        });
        unobserved::downgrade_unobserved(check_result, check, self)
    }

    pub fn step(self) -> &'a Step {
        self.scenario.steps[self.index].get_ref()
    }

    pub fn record(self) -> &'a StepRecord {
        &self.transcript.steps[self.index]
    }

    pub fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    /// Names were checked when the file was parsed.
    pub fn named(self, name: &str) -> Self {
        self.at(self.scenario.step_named(name).unwrap_or(self.index))
    }

    pub fn markers(self) -> Markers {
        Markers::new(self.criteria.seed)
    }

    pub fn memories(self, names: &[String]) -> Vec<MarkedMemory> {
        let wanted = self.scenario.memories.iter().filter(|(name, _)| names.contains(name));
        wanted.map(|(name, memory)| self.markers().memory(name, memory)).collect()
    }

    pub fn all_memories(self) -> Vec<MarkedMemory> {
        self.scenario.memories.iter().map(|(name, memory)| self.markers().memory(name, memory)).collect()
    }

    /// This step, and the earlier ones whose plugin text the model still has.
    pub fn conversation(self) -> Vec<&'a StepRecord> {
        let facts = self.criteria.host.info();
        if facts.has(Feature::FleetingText) || facts.has(Feature::Gateway) {
            return vec![self.record()];
        }
        let mut records = Vec::new();
        for index in (0..=self.index).rev() {
            let earlier = self.at(index);
            let is_same_session = earlier.record().session == self.record().session;
            if is_same_session {
                records.insert(0, earlier.record());
            }
            if earlier.step().move_to.is_some() || (is_same_session && earlier.step().start == Some(Start::Startup)) {
                break;
            }
        }
        records
    }

    /// All plugin text that has come with this conversation's prompts so far.
    pub fn context_so_far(self) -> String {
        self.conversation().iter().map(|record| record.context()).collect::<Vec<_>>().join("\n")
    }

    /// Everything that is new to the model in this step.
    pub fn view(self) -> String {
        self.record().observed.seen.iter().map(|seen| seen.text.as_str()).collect::<Vec<_>>().join("\n")
    }
}
