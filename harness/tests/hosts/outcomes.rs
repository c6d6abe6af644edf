//! Every case that `verify-host` recorded from a real host, played again through the emulation.

use std::path::Path;

use respire_conform::host::{self, Reading};
use respire_conform::verify::{self, FILES};
use serde_json::Value;

use crate::cases::{json, recording, recordings, run_each};

#[test]
fn every_recorded_outcome_is_reproduced() {
    let mut recorded = Vec::new();
    for (host, live) in host::ALL.iter().filter_map(|host| Some((*host, host.live()?))) {
        let (mut cases, text) = (verify::cases(live), FILES.map(|file| recording(host.facts().id, file)).concat());
        let unrecorded =
            std::fs::read_to_string(recordings(host.facts().id).join("unrecorded.txt")).unwrap_or_default();
        cases.retain(|case| !unrecorded.lines().any(|name| name == case.name));
        assert_eq!(text.lines().count(), cases.len(), "record {} again with verify-host", host.facts().id);
        recorded.extend(cases.into_iter().zip(text.lines().map(json)).map(|(case, line)| (host, case, line)));
    }
    run_each(
        &recorded,
        |(_, case, line)| line["exit"] == "timeout" || case.name.starts_with("process/"),
        |(host, case, line)| {
            let under = |reading| -> (Value, bool) {
                let scratch = tempfile::tempdir_in("/tmp").unwrap();
                let sandbox =
                    verify::sandbox_in(&scratch.path().canonicalize().unwrap(), "", Path::new("/usr/bin:/bin"));
                let emulated = verify::emulate(*host, case, reading, &sandbox.unwrap()).unwrap();
                (verify::line_of(case, &emulated.turns), !emulated.doubts.is_empty())
            };
            let emulated = match under(Reading::Harsh) {
                (harsh, true) if harsh != *line => under(Reading::Kind).0,
                (harsh, _) => harsh,
            };
            assert_eq!(emulated, *line, "{} {}", host.facts().id, case.name);
        },
    );
}
