//! A mistake in a `host.toml` is an error with its line.

use super::acme::Acme;
use crate::support::stderr;

#[test]
fn each_mistake_names_its_cause_and_its_line() {
    let mistakes = [
        ("marker_files", "markerfiles", 8, "did you mean `marker_files`?"),
        ("\"acme\"", "\"My host\"", 1, "lower-case letters"),
        ("host.mjs", "gone.mjs", 6, "no such file"),
        ("host.mjs", "../plugin/x.mjs", 6, "no such file"),
        ("host.mjs", "host.sh", 6, "must end in"),
        ("protocol = 1", "protocol = 2", 7, "speaks protocol 1"),
        ("[\"prompt.sh\"]", "[]", 8, "at least one file"),
        ("\".acme\"", "\"/etc\"", 9, "under the user's home"),
        ("\".acme\"", "\"~/.acme\"", 9, "without `~`"),
        ("\".acme\"", "\".acme\"\nfeatures = [\"rollout\"]", 10, "only these features"),
        ("\"commands\"", "\"imports\"", 11, "only for `kind = \"commands\"`"),
        ("\"prompt\"", "\"tool\"", 11, "no plugin could recall"),
        ("\"stop\"", "\"stopp\"", 13, "did you mean `stop`?"),
        ("cwd = \"plugin\"", "variables = { D = \"data\" }", 15, "no `data_in`"),
        ("cwd = \"plugin\"", "continuations = \"many\"", 16, "a whole number"),
        ("store = \"none\"", "config_places = [\"options\"]", 19, "no config place `options`"),
    ];
    for (find, put, line, cause) in mistakes {
        let error = stderr(&mut Acme::new().with("host/host.toml", find, put).playing("recall/keywords"), 2);
        assert!(error.contains(cause) && error.contains(&format!("host.toml:{line}:")), "{put}: {error}");
    }
}

#[test]
fn a_folder_without_a_description_is_no_host() {
    let error = stderr(&mut Acme::new().conform(&["--host", "plugin", "plugin"]), 2);
    assert!(error.contains("has no `host.toml`"), "{error}");
}
