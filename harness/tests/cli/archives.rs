//! Plugins that are given as a tarball or a zip.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use predicates::str::contains;
use respire_conform::model::Verdict;
use tar::{EntryType, Header};
use zip::write::SimpleFileOptions;

use crate::support::{Plugin, RECALLS, conform, report};

enum Entry<'a> {
    File(&'a str),
    Symlink(&'a str),
    HardLink(&'a str),
    DeclaredSize(u64),
}

/// Writes a tarball. The names are copied straight into the headers, since the library would refuse the bad ones.
fn tarball(folder: &Path, entries: &[(&str, Entry)]) -> PathBuf {
    let path = folder.join("release.tgz");
    let mut builder = tar::Builder::new(GzEncoder::new(File::create(&path).unwrap(), Default::default()));
    for (name, entry) in entries {
        let mut header = Header::new_old();
        let (kind, link, content, size) = match entry {
            Entry::File(content) => (EntryType::Regular, "", *content, content.len() as u64),
            Entry::Symlink(target) => (EntryType::Symlink, *target, "", 0),
            Entry::HardLink(target) => (EntryType::Link, *target, "", 0),
            Entry::DeclaredSize(size) => (EntryType::Regular, "", "", *size),
        };
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.as_old_mut().linkname[..link.len()].copy_from_slice(link.as_bytes());
        header.set_entry_type(kind);
        header.set_size(size);
        header.set_mode(0o755);
        header.set_cksum();
        builder.append(&header, content.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap();
    path
}

fn zip(folder: &Path, entries: &[(&str, &str)]) -> PathBuf {
    let path = folder.join("release.ZIP");
    let mut writer = zip::ZipWriter::new(File::create(&path).unwrap());
    for (name, content) in entries {
        writer.start_file(*name, SimpleFileOptions::default()).unwrap();
        writer.write_all(content.as_bytes()).unwrap();
    }
    writer.finish().unwrap();
    path
}

fn gate(archive: &Path) -> assert_cmd::Command {
    conform(&["--host", "kimi", "--only", "recall/keywords", archive.to_str().unwrap()])
}

#[test]
fn a_release_passes_whole_and_fails_with_a_file_left_out() {
    let plugin = Plugin::with_hook(RECALLS);
    plugin.declare("./hook.sh", 20);
    let scratch = plugin.scratch.path();
    let manifest = fs::read_to_string(plugin.folder.join("kimi.plugin.json")).unwrap();
    let entries = [
        ("package/kimi.plugin.json", Entry::File(&manifest)),
        ("package/lib/recall.sh", Entry::File(RECALLS)),
        ("package/hook.sh", Entry::Symlink("lib/recall.sh")),
    ];
    gate(&tarball(scratch, &entries)).assert().code(0);
    let mut incomplete = gate(&tarball(scratch, &entries[..2]));
    report(incomplete.args(["--only", "package.hooks"])).assert_result(1, "package.hooks", Verdict::Fail);

    let manifest = manifest.replace("./hook.sh", "sh lib/recall.sh");
    gate(&zip(scratch, &[("kimi.plugin.json", &manifest), ("lib\\recall.sh", RECALLS)])).assert().code(0);
    gate(&zip(scratch, &[("插件/kimi.plugin.json", &manifest), ("插件/lib/recall.sh", RECALLS), ("__MACOSX/._x", "")]))
        .assert()
        .code(0);
}

#[test]
fn system_files_beside_the_plugins_folder_are_ignored() {
    let plugin = Plugin::with_hook(RECALLS);
    let manifest = fs::read_to_string(plugin.folder.join("kimi.plugin.json")).unwrap();
    let entries = [
        ("._package", Entry::File("")),
        (".DS_Store", Entry::File("")),
        ("Thumbs.db", Entry::File("")),
        ("package/kimi.plugin.json", Entry::File(&manifest)),
        ("package/hook.sh", Entry::File(RECALLS)),
    ];
    gate(&tarball(plugin.scratch.path(), &entries)).assert().code(0);
}

#[test]
fn no_entry_leaves_the_scratch_folder() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let victim = scratch.path().join("victim");
    let absolute = victim.to_str().unwrap();
    let tarballs: [&[(&str, Entry)]; 6] = [
        &[("../../victim", Entry::File("x"))],
        &[(absolute, Entry::File("x"))],
        &[("out", Entry::Symlink(folder.to_str().unwrap())), ("out/victim", Entry::File("x"))],
        &[("a/up", Entry::Symlink("../..")), ("a/up/victim", Entry::File("x"))],
        &[("a/top", Entry::Symlink("..")), ("out", Entry::Symlink("a/top/.."))],
        &[("copy", Entry::HardLink("../../release.tgz"))],
    ];
    for entries in tarballs {
        gate(&tarball(folder, entries))
            .env("TMPDIR", folder)
            .assert()
            .code(2)
            .stderr(contains("leads outside the archive"));
    }
    gate(&zip(folder, &[("..\\..\\victim", "x")]))
        .env("TMPDIR", folder)
        .assert()
        .code(2)
        .stderr(contains("leads outside the archive"));
    assert_eq!(fs::read_dir(folder).unwrap().count(), 2, "only the two archives are left");
}

#[test]
fn a_huge_broken_or_unknown_archive_is_refused() {
    let plugin = Plugin::with_hook(RECALLS);
    gate(&tarball(plugin.scratch.path(), &[("big", Entry::DeclaredSize(1 << 30))]))
        .assert()
        .code(2)
        .stderr(contains("more than 256 MiB"));
    for name in ["cut.zip", "cut.tar.gz"] {
        gate(&plugin.write_beside(name, "not an archive")).assert().code(2).stderr(contains("cannot unpack"));
    }
    gate(&plugin.folder.join("kimi.plugin.json")).assert().code(2).stderr(contains("a plugin is a folder, or a .tgz"));
}
