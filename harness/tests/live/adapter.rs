//! The packaged adapter works inside each real host.

use respire_adapter::Program;

use crate::run::{conform, live_hosts};

const WANTED: [(&str, &str, &str); 8] = [
    ("recall/keywords", "recall.reaches-model", "pass"),
    ("store/receipt", "store.receipt", "pass"),
    ("stop/every-turn", "stop.asks", "pass"),
    ("privacy/password", "privacy.engine", "pass"),
    ("tool/unrelated", "hook.no-orphans", "pass"),
    ("recall/keywords", "hook.exit-zero", "not-applicable"),
    ("recall/keywords", "hook.output-understood", "not-applicable"),
    ("hook/odd-stdin", "hook.no-orphans", "not-applicable"),
];

#[test]
#[ignore = "needs real hosts"]
fn the_adapter_recalls_stores_and_reminds() {
    for host in live_hosts() {
        let scratch = tempfile::tempdir().unwrap();
        let (plugin, program) = (scratch.path().join("plugin"), env!("CARGO_BIN_EXE_respire-conform"));
        respire_adapter::package(&host, &plugin, &Program::Command(vec![program.into(), "__adapter".into()])).unwrap();
        let findings = conform(&plugin, &host, &WANTED.map(|(scenario, ..)| scenario), true);
        for (scenario, rule, verdict) in WANTED {
            let found = findings.get(&(scenario.to_owned(), rule.to_owned()));
            assert_eq!(
                found.map(|(verdict, _)| verdict.as_str()),
                Some(verdict),
                "{host} {scenario} {rule}: {found:?}"
            );
        }
        let bad: Vec<_> = findings.iter().filter(|(_, (got, _))| got != "pass" && got != "not-applicable").collect();
        assert!(bad.is_empty(), "{host}: {bad:#?}");
    }
}
