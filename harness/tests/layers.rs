//! The top-level modules of the harness are layers, and none imports from a later one.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// The layers, from the most basic one up.
const LAYERS: [&str; 17] = [
    "text", "os", "model", "scenario", "plugin", "sandbox", "engine", "host", "play", "judge", "lint", "worker", "run",
    "verify", "explore", "report", "cli",
];

/// The top-level modules that a source file names. `depth` is how many `super::` lead from it to the crate's root.
fn modules_named(source: &str, depth: usize) -> Vec<&'static str> {
    let code: Vec<&str> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.join(" ").replace(&"super::".repeat(depth), "crate::");
    let mut modules = Vec::new();
    for path in code.split("crate::").skip(1) {
        let names = match path.strip_prefix('{') {
            Some(list) => list.split(';').next().unwrap(),
            None => path.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap(),
        };
        for name in names.split(|c: char| !c.is_alphanumeric() && c != '_') {
            modules.extend(LAYERS.iter().find(|layer| **layer == name));
        }
    }
    modules
}

#[test]
fn no_layer_imports_from_a_later_one() {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let position = |name: &str| LAYERS.iter().position(|layer| *layer == name);
    let mut wrong = Vec::new();
    for entry in WalkDir::new(&sources) {
        let entry = entry.unwrap();
        let file = entry.path().strip_prefix(&sources).unwrap();
        if entry.file_type().is_dir() || file == Path::new("lib.rs") || file == Path::new("main.rs") {
            continue;
        }
        let layer = file.iter().next().unwrap().to_str().unwrap();
        assert!(position(layer).is_some(), "{} is in no layer", file.display());
        let depth = entry.depth() - usize::from(file.ends_with("mod.rs"));
        for module in modules_named(&fs::read_to_string(entry.path()).unwrap(), depth) {
            if position(module) > position(layer) {
                wrong.push(format!("{} imports from `{module}`", file.display()));
            }
        }
    }
    assert_eq!(wrong, [] as [String; 0]);
}

#[test]
fn every_way_to_write_an_import_is_seen() {
    let source =
        "use crate::play::Player;\nuse crate::{engine, host::Host};\n// crate::cli\nsuper::super::run::start();";
    assert_eq!(modules_named(source, 2), ["play", "engine", "host", "run"]);
}
