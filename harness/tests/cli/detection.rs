//! Telling the host from a package of the adapter.

use respire_adapter::{Program, package};

use crate::support::{conform, report};

#[test]
fn a_package_names_its_host_where_only_one_fits() {
    for (id, detected) in [
        ("kimi", true),
        ("minimax", true),
        ("zcode", true),
        ("qoder", true),
        ("workbuddy", true),
        ("general", true),
        ("codex", false),
    ] {
        let folder = tempfile::tempdir().unwrap();
        package(id, folder.path(), &Program::Command(vec!["true".into()])).unwrap();
        let mut command = conform(&["--only", "package.loads"]);
        command.arg(folder.path());
        if detected {
            assert_eq!(report(&mut command).run.host, id);
        } else {
            command
                .assert()
                .code(2)
                .stderr(predicates::str::contains("fits several hosts; name one with --host: dim, codex"));
        }
    }
}
