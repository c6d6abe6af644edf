//! The relative links between the pages.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::pages::project;

/// The text of a page without its blocks of code.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

/// The anchor that GitHub gives to a heading.
fn anchor(heading: &str) -> String {
    let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    words.chars().filter(|c| c.is_alphanumeric() || matches!(c, '-' | '_')).collect()
}

/// The relative links in `page` that lead to no file, or to no heading in it.
fn broken_links(page: &Path) -> Vec<String> {
    let mut broken = Vec::new();
    for rest in prose(page).split("](").skip(1) {
        let link = rest.split(')').next().unwrap();
        if link.contains("://") {
            continue;
        }
        let (file, fragment) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
        let is_wanted_heading = |line: &str| line.starts_with('#') && anchor(line) == fragment;
        let found = target.exists() && (fragment.is_empty() || prose(&target).lines().any(is_wanted_heading));
        if !found {
            broken.push(link.to_owned());
        }
    }
    broken
}

#[test]
fn no_relative_link_is_broken() {
    let mut broken = Vec::new();
    for start in ["README.md", "README.zh-CN.md", "CHANGELOG.md", "harness/recordings/README.md", "docs"] {
        for entry in WalkDir::new(project(start)) {
            let page = entry.unwrap().into_path();
            if page.extension().is_some_and(|extension| extension == "md") {
                broken.extend(broken_links(&page).iter().map(|link| format!("{}: {link}", page.display())));
            }
        }
    }
    assert!(broken.is_empty(), "these links are broken:\n{}", broken.join("\n"));
}

#[test]
fn a_missing_file_and_a_missing_heading_are_found() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.md");
    fs::write(&page, "# The `--live` run\n[a](#the---live-run) [b](page.md) [c](gone.md) [d](page.md#gone)").unwrap();
    assert_eq!(broken_links(&page), ["gone.md", "page.md#gone"]);
}
