//! Several plugins and hosts in one run.

use serde_json::Value;

use crate::support::good_plugin::Package;
use crate::support::{conform, stderr, stdout};

#[test]
fn a_folder_that_cannot_be_judged_does_not_stop_the_others() {
    let (sound, empty) = (Package::for_host("qoder"), tempfile::tempdir().unwrap());
    let command = |format| {
        let mut command = conform(&["--only", "recall/keywords", "--format", format]);
        command.arg(empty.path()).arg(sound.path()).arg("no-such-folder");
        command
    };
    assert!(stderr(&mut command("text"), 2).contains("no host's manifest"));
    let text = stdout(&mut command("text"));
    let rows: Vec<&str> = text.lines().skip_while(|line| !line.starts_with("plugin ")).skip(1).collect();
    assert!(rows.len() == 3 && rows[0].contains("qoder") && rows[0].contains(" conformant"), "{text}");
    assert!(rows[1..].iter().all(|row| row.contains("not judged: ")), "{text}");
    let runs: Value = serde_json::from_str(&stdout(&mut command("json"))).unwrap();
    assert_eq!(runs.as_array().unwrap().len(), 1);
}

#[test]
fn the_config_names_the_hosts() {
    let package = Package::for_host("qoder");
    package.add("respire-conform.toml", "host = ['qoder', 'kimi']\n");
    let output = conform(&["--only", "recall/keywords", "--format", "json"]).arg(package.path()).assert().code(1);
    let runs: Value = serde_json::from_slice(&output.get_output().stdout).unwrap();
    let result = |index: usize| (runs[index]["host"].as_str().unwrap(), runs[index]["conclusion"].as_str().unwrap());
    assert_eq!([result(0), result(1)], [("kimi", "not-conformant"), ("qoder", "conformant")]);

    conform(&["--only", "recall/keywords", "--host", "qoder"]).arg(package.path()).assert().success();
    assert!(stderr(conform(&["baseline"]).arg(package.path()), 2).contains("name one with --host"));
    package.replace("respire-conform.toml", "kimi", "kimmi");
    assert!(stderr(conform(&[]).arg(package.path()), 2).contains("unknown host `kimmi`"));
}
