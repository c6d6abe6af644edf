//! Writing packages, and their launchers.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use respire_adapter::{PackageError, Program, package};
use serde_json::json;

use crate::installed::{ADAPTER, Installed, feed};

#[test]
fn a_folder_with_other_files_is_left_unchanged() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("respire.sh"), "mine").unwrap();
    let result = package("kimi", folder.path(), &Program::Binary(ADAPTER.into()));
    assert!(matches!(result, Err(PackageError::Occupied(_))), "{result:?}");
    assert_eq!(fs::read_to_string(folder.path().join("respire.sh")).unwrap(), "mine");
}

#[test]
fn packaging_again_keeps_the_config_and_drops_the_old_manifest() {
    let plugin = Installed::new("general");
    plugin.configure(json!({"log": false}));
    let output = Command::new(ADAPTER).args(["package", "--host", "minimax"]).arg(&plugin.root).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let exists = |path| plugin.root.join(path).exists();
    assert!(exists("respire.config.json") && exists("bin/respire-adapter") && !exists("plugin.json"));

    let file: toml::Table = fs::read_to_string(plugin.root.join("respire-conform.toml")).unwrap().parse().unwrap();
    assert_eq!(file["promises"]["config_places"], toml::Value::from(vec!["data", "root"]));
}

#[test]
fn packaging_again_keeps_all_that_the_author_wrote_in_the_settings() {
    let plugin = Installed::new("kimi");
    let path = plugin.root.join("respire-conform.toml");
    let entries = "\n# Known.\n[[baseline]]\nrule = 'stop.asks'\nscenario = 'stop/asks' # Why.\n\n\
                   [[accept_undetermined]]\nrule = 'mcp.inject'\nreason = 'none'\n";
    let promises = fs::read_to_string(&path).unwrap().replace("log = true", "log = false\nprofile = true");
    let written = format!("version = 1\n{}{entries}", promises.replace("mcp = true", "# Above.\nmcp = true # Beside."));
    let again = |host: &str, text: &str| {
        fs::write(&path, text).unwrap();
        let result = package(host, &plugin.root, &Program::Command(vec![ADAPTER.into()]));
        (result, fs::read_to_string(&path).unwrap())
    };

    let saved_on_windows = format!("\u{feff}{}", written.replace('\n', "\r\n"));
    let (result, text) = again("kimi", &saved_on_windows);
    assert!(result.is_ok() && text == saved_on_windows, "{result:?} {text}");

    let (_, text) = again("magpie", &written);
    for kept in ["version = 1\n", "log = false\nprofile = true", "# Above.\nmcp = false # Beside.", entries] {
        assert!(text.contains(kept), "{kept} in {text}");
    }
    assert!(text.contains("store = \"hand-off\"") && !text.contains("engine_variable"), "{text}");
    assert_eq!(again("magpie", &text.replace("hand-off", "write")).1, text);

    let (result, text) = again("kimi", "[[baseline");
    assert!(matches!(result, Err(PackageError::Settings { .. })) && text == "[[baseline", "{result:?}");
    assert!(!plugin.root.join("kimi.plugin.json").exists());
}

#[test]
fn a_program_without_its_executable_bit_still_runs() {
    let plugin = Installed::with("kimi", &Program::Binary(ADAPTER.into()));
    plugin.engine("say recall-hit");
    for file in ["respire.sh", "bin/respire-adapter"] {
        fs::set_permissions(plugin.root.join(file), fs::Permissions::from_mode(0o644)).unwrap();
    }
    assert!(plugin.prompt("a", "lighthouse").contains("3f9a1c42"));
    assert_eq!(fs::metadata(plugin.root.join("bin/respire-adapter")).unwrap().permissions().mode() & 0o111, 0);
}

#[test]
fn the_launcher_picks_this_platforms_build_or_says_that_there_is_none() {
    let builds = tempfile::tempdir().unwrap();
    let build = |target: &str| {
        let path = builds.path().join(target);
        fs::write(&path, format!("#!/bin/sh\nprintf {target}")).unwrap();
        (target.to_owned(), path)
    };
    let targets =
        ["x86_64-unknown-linux-musl", "aarch64-apple-darwin", "aarch64-pc-windows-msvc", "x86_64-pc-windows-gnu"];
    let plugin = Installed::with("kimi", &Program::PerTarget(targets.map(build).into()));
    let on = |platform: &str| {
        fs::remove_file(plugin.home.join("tools/uname")).unwrap();
        plugin.engine_at("tools/uname", &format!("echo {platform}"));
        plugin.prompt("a", "lighthouse")
    };
    assert_eq!(on("Darwin arm64"), "aarch64-apple-darwin");
    assert_eq!(on("Linux x86_64"), "x86_64-unknown-linux-musl");
    assert_eq!(on("MINGW64_NT-10.0-26100 x86_64"), "x86_64-pc-windows-gnu");
    assert!(on("Linux riscv64").starts_with("Respire notice"));

    // Git on Windows may check the launcher out like this.
    let launcher = plugin.root.join("respire.sh");
    fs::write(&launcher, fs::read_to_string(&launcher).unwrap().replace('\n', "\r\n")).unwrap();
    assert_eq!(on("MINGW64_NT-10.0-26100 x86_64"), "x86_64-pc-windows-gnu");
    assert!(on("Linux riscv64").starts_with("Respire notice"));

    let promised = || fs::read_to_string(plugin.root.join("respire-conform.toml")).unwrap();
    assert!(promised().contains(r#"platforms = ["linux", "macos", "windows"]"#));
    package("kimi", &plugin.root, &Program::PerTarget(vec![build("x86_64-apple-darwin")])).unwrap();
    assert!(promised().contains(r#"platforms = ["macos"]"#));
    assert!(!plugin.root.join("bin/respire-adapter.exe").exists() && !plugin.root.join("respire-mcp.mjs").exists());
}

#[test]
fn a_program_that_is_started_without_the_launcher_finds_its_package() {
    let plugin = Installed::with("zcode", &Program::Binary(ADAPTER.into()));
    plugin.engine("say recall-hit");
    let output = feed(&mut plugin.shell("cd && plugin/bin/respire-adapter hook prompt"), r#"{"prompt": "lighthouse"}"#);
    let reply = String::from_utf8(output.stdout).unwrap();
    assert!(reply.contains("additionalContext") && reply.contains("3f9a1c42"), "{reply}");
}

#[test]
fn a_wrong_request_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let builds = |targets: &[&str]| {
        Program::PerTarget(targets.iter().map(|&target| (target.to_owned(), ADAPTER.into())).collect())
    };
    for (host, program, message) in [
        ("vim", builds(&["x86_64-apple-darwin"]), "unknown host `vim`"),
        ("kimi", builds(&["i686-pc-windows-msvc"]), "unknown target"),
        ("kimi", builds(&["x86_64-unknown-linux-gnu", "x86_64-unknown-linux-musl"]), "same platform"),
        ("kimi", Program::Binary(folder.path().join("missing")), "cannot read"),
    ] {
        let error = package(host, folder.path(), &program).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
