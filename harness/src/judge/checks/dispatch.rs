//! The table that names the function for each check.

use super::{PlayedStep, capture, end_of_turn, files, hooks, recall, server, session, store, tools};
use crate::judge::check_result::CheckResult;
use crate::judge::unobserved;
use crate::scenario::Check;

impl PlayedStep<'_> {
    /// Runs `check` on this step.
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
            Check::NoDebris => recall::no_corrupt_output(self),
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
            Check::Reminded => end_of_turn::reminded(self),
            Check::NotReminded => end_of_turn::not_reminded(self),
            Check::Reminders(count) => end_of_turn::reminders(self, *count),
            Check::Reviews(count) => end_of_turn::reviews(self, *count),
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
}
