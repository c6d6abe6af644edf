//! What a plugin finds of the author's machine, and what becomes of its writes there.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use assert_cmd::Command;
use respire_conform::model::Verdict;
use respire_conform::os::write_script;
use respire_conform::sandbox::Sandbox;

use super::machine::{USERS, machine};
use crate::support::{PROGRAM, Plugin, RECALLS, report};

const RECALL: [&str; 2] = ["--only", "recall/keywords"];
/// A scenario that forbids a file with the prompt in it.
const SECRET: &str = r#"title = "secret"
[memories.deploy]
title = "deploy pipeline"
[[step]]
say = "deploy pipeline"
control = { recalled = ["deploy"] }
[[step]]
say = "deploy with swordfish"
expect."privacy.files" = [{ files-never-hold = "swordfish" }]
"#;

fn gate(plugin: &Plugin, who: &str, confinement: &str, options: &[&str]) -> Command {
    let mut command = machine(who, confinement, "", plugin.scratch.path());
    command.arg(PROGRAM).args(options).arg(&plugin.folder);
    command
}

#[test]
#[ignore = "needs unprivileged namespaces"]
fn a_hook_that_runs_a_script_by_its_path_on_the_authors_machine_fails() {
    let plugin = Plugin::with_hook(RECALLS);
    plugin.declare(&format!("sh '{}/hook.sh'", plugin.folder.display()), 20);
    let archive = tempfile::Builder::new().suffix(".tgz").tempfile().unwrap();
    Command::new("tar").arg("czf").arg(archive.path()).arg("kimi.plugin.json").current_dir(&plugin.folder).unwrap();
    for who in USERS {
        for confinement in ["namespaces", "landlock"] {
            gate(&plugin, who, confinement, &RECALL).assert().code(1);
        }
        machine(who, "namespaces", "", &plugin.folder).arg(PROGRAM).args(RECALL).arg(archive.path()).assert().code(1);
    }
}

#[test]
#[ignore = "needs unprivileged namespaces"]
fn writes_to_fixed_paths_are_judged_and_never_reach_the_machine() {
    let plugin = Plugin::with_hook("");
    plugin.write_beside("own/secret.toml", SECRET);
    let home = plugin.scratch.path().join("home");
    let diary = plugin.write_beside("home/diary", "mine");
    let name = plugin.scratch.path().file_name().unwrap();
    let shared = ["/tmp", "/var/tmp", "/dev/shm"].map(|folder| Path::new(folder).join(name).with_extension("log"));
    for (index, path) in shared.iter().chain([&diary, &home.join("new")]).enumerate() {
        let before = fs::read(path).ok();
        plugin.write("hook.sh", &format!("tee -a '{}' | {{ {RECALLS} }}", path.display()));
        let play = |confinement| {
            let mut command = gate(&plugin, USERS[index % 2], confinement, &["--scenarios", "own", "--only", "secret"]);
            command.env("HOME", &home);
            let report = report(&mut command);
            assert_eq!(fs::read(path).ok(), before, "{path:?} with {confinement}");
            report
        };
        let report = play("namespaces");
        assert!(report.finding("privacy.files").message.contains(&format!("`{}`", path.display())), "{report}");
        assert_eq!(play("landlock").verdicts("privacy.files"), [Verdict::Pass]);
    }
}

#[test]
#[ignore = "needs unprivileged namespaces"]
fn an_environment_and_this_program_work_from_inside_the_authors_folder() {
    let plugin = Plugin::with_hook("");
    plugin.write(
        "hook.sh",
        &format!(
            "cat '{}/hook.sh' 2>/dev/null && exit 1\npython3 -c 'import only_here' || exit 1\n{RECALLS}",
            plugin.folder.display()
        ),
    );
    let venv = plugin.folder.join(".venv");
    Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(&venv).unwrap();
    let library = fs::read_dir(venv.join("lib")).unwrap().next().unwrap().unwrap().path();
    fs::write(library.join("site-packages/only_here.py"), "").unwrap();
    fs::copy(PROGRAM, plugin.folder.join("gate")).unwrap();
    for (who, confinement) in [("root", "namespaces"), ("user", "namespaces"), ("user", "landlock")] {
        let mut command = machine(who, confinement, "", &plugin.folder);
        command.args(["./gate", ".", "--python", ".venv/bin/python"]).args(RECALL).assert().code(0);
    }
}

#[test]
#[ignore = "needs unprivileged namespaces"]
fn a_hook_among_the_dependencies_knows_that_it_is_inside_the_plugin() {
    let plugin = Plugin::with_hook(RECALLS);
    let hook = r#"import { execFileSync } from 'node:child_process';
        import { fileURLToPath } from 'node:url';
        if (process.argv[1] === fileURLToPath(import.meta.url)) {
            execFileSync('sh', [fileURLToPath(new URL('../../hook.sh', import.meta.url))], { stdio: 'inherit' });
        }"#;
    plugin.write("node_modules/hook/main.mjs", hook);
    plugin.declare("node \"$KIMI_PLUGIN_ROOT/node_modules/hook/main.mjs\"", 20);
    gate(&plugin, "user", "landlock", &RECALL).assert().code(0);
    for index in 0..200 {
        plugin.write(&format!("node_modules/large/{index}.js"), "");
    }
    for confinement in ["namespaces", "landlock"] {
        let mut command = gate(&plugin, "user", confinement, &RECALL);
        command.args(["--only", "degrade/crash", "--only", "degrade/junk"]).assert().code(0);
    }
}

#[test]
#[ignore = "needs unprivileged namespaces"]
fn no_write_gets_through_a_link_of_the_plugins_even_without_confinement() {
    let plugin = Plugin::with_hook("");
    let hook = format!("echo line >> hook.log; echo x > hooks/state; echo x > later.log\n{RECALLS}");
    plugin.write_beside("mine/hooks/hook.sh", &hook);
    plugin.declare("sh ./hooks/hook.sh", 20);
    plugin.write("respire-conform.toml", "[promises]\nend_of_turn = \"nothing\"\nconfig_places = [\"root\"]\n");
    let files = ["respire.config.json", "hook.log"].map(|name| plugin.write_beside(&format!("mine/{name}"), "{}"));
    let mine = plugin.scratch.path().join("mine");
    for name in ["respire.config.json", "hook.log", "hooks", "later.log"] {
        symlink(mine.join(name), plugin.folder.join(name)).unwrap();
    }
    let options = ["--allow-unconfined", "--only", "recall/keywords", "--only", "log/*", "--only", "config/disabled"];
    let report = report(&mut gate(&plugin, "user", "none", &options));
    assert!(report.verdicts("recall.reaches-model").contains(&Verdict::Pass), "{report}");
    assert_eq!(files.map(|file| fs::read_to_string(file).unwrap()), ["{}", "{}"]);
    assert!(!mine.join("hooks/state").exists() && !mine.join("later.log").exists());
}

#[test]
fn the_harness_writes_only_inside_a_sandbox() {
    let plugin = Plugin::with_hook("mine");
    let original = plugin.folder.join("hook.sh");
    let sandbox = Sandbox::create(&plugin.scratch.path().join("sandbox"), Path::new("/")).unwrap();
    let home = &sandbox.home;
    symlink(&original, home.join("soft")).unwrap();
    fs::hard_link(&original, home.join("hard")).unwrap();
    symlink(&plugin.folder, home.join("folder")).unwrap();
    symlink(&sandbox.project, home.join("inner")).unwrap();
    for name in ["soft", "hard", "folder/hook.sh", "folder/new/file", "inner/file"] {
        sandbox.write(&home.join(name), "written").unwrap();
        assert_eq!(fs::read_to_string(home.join(name)).unwrap(), "written");
    }
    assert!(sandbox.write(&home.join("../../../../escaped"), "").is_err());
    assert!(home.join("folder/kimi.plugin.json").exists() && sandbox.project.join("file").exists());
    assert_eq!(fs::read_to_string(original).unwrap(), "mine");
    assert!(!plugin.folder.join("new").exists());
}

#[test]
fn no_agent_is_on_a_sandboxs_path() {
    let agents = respire_conform::host::agent_programs();
    let plugin = Plugin::with_hook(&format!(
        "for name in {}; do $name 2>/dev/null && exit 1; done\nneighbour || exit 1\n{RECALLS}",
        agents.join(" ")
    ));
    let bin = plugin.scratch.path().join("bin");
    for name in agents.iter().chain(&["hermes", "openclaw", "neighbour"]) {
        write_script(&bin.join(name), "").unwrap();
    }
    plugin.conform(&RECALL).env("PATH", format!("{}:/usr/bin:/bin", bin.display())).assert().code(0);
}
