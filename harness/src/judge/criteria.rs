//! What a plugin is judged against.

use crate::host::Host;
use crate::model::{ApprovedMessage, Cause, Finding, Level, LoadedPlugin, Need, Promises, Rule, Verdict};

/// The host, the plugin as that host loaded it, and what the plugin promises.
pub struct Criteria<'a> {
    pub host: &'static dyn Host,
    pub plugin: &'a LoadedPlugin,
    pub promises: &'a Promises,
    /// The messages that the author has approved for this host.
    pub approved: &'a [ApprovedMessage],
    /// The seed that the markers in the memories were made from.
    pub seed: u64,
}

impl Criteria<'_> {
    /// Returns the reason if the host or the plugin does not meet one of `needs`.
    pub fn unmet(&self, needs: &[Need]) -> Option<String> {
        needs.iter().find_map(|need| need.unmet(self.host.info().features, self.promises))
    }

    /// Whether `rule` applies to this host and plugin.
    pub fn applies(&self, rule: Rule) -> bool {
        self.unmet(rule.needs()).is_none()
    }

    /// The level that `rule` has on this host and under these promises.
    pub fn level(&self, rule: Rule) -> Level {
        let is_promised = rule.follows_platforms() && !self.promises.platforms.is_empty();
        if is_promised { Level::Must } else { rule.level_on(self.host.info()) }
    }

    /// Makes a finding with the level that `rule` has here.
    pub fn finding(&self, scenario: &str, rule: Rule, verdict: Verdict, message: impl Into<String>) -> Finding {
        Finding::new(scenario, rule, self.level(rule), verdict, message)
    }

    /// Makes the failure of `package.loads`, with the host's reason and advice on how to fix it.
    pub fn refused(&self, scenario: &str, why: &str, advice: &str) -> Finding {
        Finding {
            cause: Some(Cause { text: advice.to_owned(), key: None }),
            ..self.finding(scenario, Rule::PackageLoads, Verdict::Fail, format!("the host refuses the plugin: {why}"))
        }
    }

    /// Makes the finding of a rule that cannot be tested because the host refuses the plugin.
    pub fn unloaded(&self, scenario: &str, rule: Rule) -> Finding {
        Finding {
            caused_by: Some(Rule::PackageLoads),
            ..self.finding(scenario, rule, Verdict::Undetermined, "the host would not load the plugin")
        }
    }
}
