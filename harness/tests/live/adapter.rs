//! The packaged adapter works inside each real host.

use respire_adapter::Program;
use respire_conform::model::Verdict;

use super::{live_hosts, play};
use crate::support::PROGRAM;

const EXPECTED: [(&str, &str, Verdict); 8] = [
    ("recall/keywords", "recall.reaches-model", Verdict::Pass),
    ("store/receipt", "store.receipt", Verdict::Pass),
    ("stop/every-turn", "stop.asks", Verdict::Pass),
    ("privacy/password", "privacy.engine", Verdict::Pass),
    ("tool/unrelated", "hook.no-orphans", Verdict::Pass),
    ("recall/keywords", "hook.exit-zero", Verdict::NotApplicable),
    ("recall/keywords", "hook.output-understood", Verdict::NotApplicable),
    ("hook/odd-stdin", "hook.no-orphans", Verdict::NotApplicable),
];

#[test]
#[ignore = "needs real hosts"]
fn the_adapter_recalls_stores_and_reminds() {
    for host in live_hosts() {
        let scratch = tempfile::tempdir().unwrap();
        let plugin = scratch.path().join("plugin");
        respire_adapter::package(&host, &plugin, &Program::Command(vec![PROGRAM.into(), "__adapter".into()])).unwrap();
        let report = play(&plugin, &host, &EXPECTED.map(|(scenario, ..)| scenario), true);
        for (scenario, rule, verdict) in EXPECTED {
            let found = report.finding_in(scenario, rule).map(|finding| finding.verdict);
            assert_eq!(found, Some(verdict), "{rule} in {scenario}\n{report}");
        }
        report.assert_passes(&[]);
    }
}
