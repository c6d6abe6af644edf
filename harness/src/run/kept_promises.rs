//! Finds the promises that a plugin keeps, from one run in which it is held to every promise that it might keep.

use serde_json::{Value, json};

use super::PluginUnderTest;
use crate::model::{ConfigKey, EndOfTurn, EngineKind, EnginePlace, Finding, Need, Promises, Rule, Store, Verdict};
use crate::scenario::ScenarioFile;

/// The promises that are switched on or off, each with its key in the config.
const SWITCHES: [(&str, Need); 13] = [
    ("titles_only", Need::TitlesOnly),
    ("install_command", Need::InstallCommand),
    ("log", Need::Log),
    ("guard", Need::Guard),
    ("skill_token", Need::SkillToken),
    ("fallback", Need::Fallback),
    ("budgets", Need::Budgets),
    ("mcp", Need::Mcp),
    ("inject", Need::Inject),
    ("profile", Need::Profile),
    ("capture", Need::Capture),
    ("chat_settings", Need::ChatSettings),
    ("redirect", Need::Redirect),
];
const FURTHER_PLACES: [EnginePlace; 4] =
    [EnginePlace::Variable, EnginePlace::LocalBin, EnginePlace::RsrsBin, EnginePlace::Client];

/// The findings of a run under [`PluginUnderTest::promise_more`].
pub struct Trial<'a> {
    pub under_test: &'a PluginUnderTest,
    /// The promises that the plugin has without a config.
    pub defaults: &'a Promises,
    pub scenarios: &'a [ScenarioFile],
    pub findings: &'a [Finding],
}

impl PluginUnderTest {
    /// Adds the promises that a plugin can keep without telling.
    pub fn promise_more(&mut self) {
        let promises = &mut self.promises;
        if promises.engine != EngineKind::Rsrs {
            return;
        }
        let switches =
            [&mut promises.titles_only, &mut promises.install_command, &mut promises.log, &mut promises.guard];
        for switch in
            switches.into_iter().chain([&mut promises.skill_token, &mut promises.fallback, &mut promises.budgets])
        {
            *switch = true;
        }
        // A host that imports its plugins may refuse an option that the plugin does not declare.
        if self.host.hooks().is_some() {
            add_missing(&mut promises.engine_places, FURTHER_PLACES);
            if !promises.config_places.is_empty() {
                add_missing(&mut promises.config_keys, Promises::common(Store::None, "").config_keys);
                add_missing(&mut promises.config_keys, [ConfigKey::StoreForce, ConfigKey::SemanticTimeoutMs]);
            }
        }
    }
}

fn add_missing<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

impl Trial<'_> {
    /// Returns the key and the value of each promise that was seen kept. None of them is less than its default.
    pub fn kept(&self) -> Vec<(&'static str, Value)> {
        let tried = &self.under_test.promises;
        let mut kept = Vec::new();
        if self.passed_somewhere(Rule::StoreExact) {
            let writes = self.verdicts_of(Rule::StoreReceipt).any(|verdict| verdict != Verdict::NotApplicable);
            kept.push(("store", json!(if writes { Store::Write } else { Store::HandOff })));
        }
        let ends_turn = if tried.end_of_turn == EndOfTurn::Background { Rule::StopBackground } else { Rule::StopAsks };
        if self.passed_somewhere(ends_turn) {
            kept.push(("end_of_turn", json!(tried.end_of_turn)));
        }
        kept.extend(SWITCHES.iter().filter(|(_, need)| self.keeps(*need)).map(|(key, _)| (*key, json!(true))));

        let keys: Vec<_> = tried.config_keys.iter().filter(|key| self.stands(Need::Key(**key))).collect();
        if keys.iter().any(|key| self.keeps(Need::Key(**key))) {
            kept.push(("config_keys", json!(keys)));
        }
        if self.under_test.has_found_config_places() {
            kept.push(("config_places", json!(tried.config_places)));
            kept.extend(tried.config_unordered.then_some(("config_unordered", json!(true))));
        }
        let places: Vec<_> = tried.engine_places.iter().filter(|place| self.stands(Need::EngineAt(**place))).collect();
        if places.iter().any(|place| self.keeps(Need::EngineAt(**place))) {
            kept.push(("engine_places", json!(places)));
        }
        // To name only some platforms would switch off the warnings about the others.
        let mut on_platforms = self.findings.iter().filter(|finding| finding.rule.id().starts_with("platform."));
        if self.passed_somewhere(Rule::WindowsPython) && on_platforms.all(|finding| finding.verdict <= Verdict::Pass) {
            kept.push(("platforms", json!(["linux", "macos", "windows"])));
        }
        kept
    }

    /// Returns the findings that the plugin has under the kept and the default promises.
    pub fn remaining_findings(&self) -> Vec<&Finding> {
        let mut needs = Vec::new();
        add_missing(&mut needs, self.findings.iter().flat_map(|finding| self.needs_of(finding)));
        needs.retain(|need| self.stands(*need));
        let remains = |finding: &&Finding| self.needs_of(finding).iter().all(|need| needs.contains(need));
        self.findings.iter().filter(remains).collect()
    }

    /// Whether the plugin has this need by default, or was seen to keep it.
    fn stands(&self, need: Need) -> bool {
        let features = self.under_test.host.info().features;
        let was_added =
            need.unmet(features, self.defaults).is_some() && need.unmet(features, &self.under_test.promises).is_none();
        let is_optional =
            matches!(need, Need::Key(_) | Need::EngineAt(_)) || SWITCHES.iter().any(|(_, switch)| *switch == need);
        !was_added || !is_optional || self.keeps(need)
    }

    /// Whether something passed that needs the promise, and nothing of the kind went wrong.
    fn keeps(&self, need: Need) -> bool {
        let is_about_it =
            |finding: &&Finding| !Rule::INVARIANTS.contains(&finding.rule) && self.needs_of(finding).contains(&need);
        self.findings.iter().filter(is_about_it).map(|finding| finding.verdict).max() == Some(Verdict::Pass)
    }

    fn needs_of(&self, finding: &Finding) -> Vec<Need> {
        let file = self.scenarios.iter().find(|file| file.id == finding.scenario);
        [file.map(ScenarioFile::needs).unwrap_or_default(), finding.rule.needs().to_vec()].concat()
    }

    fn verdicts_of(&self, rule: Rule) -> impl Iterator<Item = Verdict> {
        self.findings.iter().filter(move |finding| finding.rule == rule).map(|finding| finding.verdict)
    }

    fn passed_somewhere(&self, rule: Rule) -> bool {
        self.verdicts_of(rule).any(|verdict| verdict == Verdict::Pass)
    }
}
