//! The program, as a test in another language would use it.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Finished, PROGRAM};

fn control(dir: &Path, line: &str) -> Finished {
    Finished::of(Command::new(PROGRAM).current_dir(dir).args(line.split(' ')))
}

#[test]
fn an_engine_is_set_up_changed_and_read() {
    let scratch = TempDir::new().unwrap();
    let dir = scratch.path();
    let setup =
        "\u{feff}[[memories]]\r\ntitle = 'Canary first'\r\n[[faults]]\r\non = 'store'\r\nkind = { slow = 1 }\r\n";
    fs::write(dir.join("setup.toml"), setup).unwrap();
    assert_eq!(control(dir, "setup e --from setup.toml").stderr, "");
    let script = dir.join("e/bin/rsrs");
    let recall = || Finished::of(Command::new(&script).env_clear().args(["recall", "canary", "--titles", "--json"]));
    assert_eq!(recall().json()["details"][0]["title"], "Canary first");

    control(dir, "set e --fault recall@2:crash --fault slow=1");
    assert_eq!([recall().exit, recall().exit], [0, 101]);
    control(dir, "set e --no-faults --state missing");
    assert!(!script.exists());
    control(dir, "set e --state locked");
    assert_eq!(recall().exit, 1);

    let journal = control(dir, "journal e").stdout;
    let faults =
        journal.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["fault"].to_string());
    assert_eq!(faults.collect::<Vec<_>>(), ["null", r#"{"slow":1}"#, r#""crash""#, "null"]);
}

#[test]
fn bad_input_is_named() {
    let scratch = TempDir::new().unwrap();
    for (setup, line, cause) in [
        ("", "journal nowhere", "nowhere is not the folder of a fake engine"),
        ("", "setup .", "holds other files"),
        ("", "setup e --from gone.toml", "gone.toml"),
        ("", "setup e --fault recall:melt", "unknown variant `melt`"),
        ("stat = 'off'", "setup e --from s.toml", "unknown field `stat`"),
        ("home = 'h'", "setup e --from s.toml", "`home` cannot be set"),
        ("[[memories]]\nid = '12'", "setup e --from s.toml", "not a lower-case UUID"),
        ("[[faults]]\ncall = 0\nkind = 'hang'", "setup e --from s.toml", "counts from 1"),
    ] {
        fs::write(scratch.path().join("s.toml"), setup).unwrap();
        let finished = control(scratch.path(), line);
        assert!(finished.exit == 2 && finished.stderr.contains(cause), "{line}: {}", finished.stderr);
    }
}
