//! Tests that arguments are parsed as the real engine parses them.

use fake_rsrs::{Generation, Operation, State, refusal_of};

use crate::support::{Fake, Finished};

#[test]
fn text_that_looks_like_a_flag_is_a_usage_error() {
    let fake = Fake::ready();
    let texts = [
        "- buy milk",
        "-5 degrees",
        "--force is bad",
        "--version",
        "-v",
        "--json",
        "--titles",
        "--force",
        "--client-only",
    ];
    let mut lines: Vec<_> = texts.map(|text| vec!["recall", text, "--titles", "--json"]).into();
    lines.push(vec!["remember", "x", "--title", "- t", "--json"]);
    let others = [
        "recall a b --json",
        "recall a --nope --json",
        "recall a --tit --json",
        "diary --contains -x --json",
        "recall -- -x --json",
        "recall a --limit x --json",
        "recall a --limit -1 --json",
        "recall a --limit 1 --limit 2 --json",
        "recall a --titles --brief --json",
        "recall --json -- --client-only",
        "nonsense --json",
    ];
    lines.extend(others.map(|line| line.split(' ').collect()));
    for line in lines {
        let finished = fake.run(&line);
        assert_eq!(
            (finished.exit, finished.json()["summary"]["reason"].as_str()),
            (2, Some("invalid_input")),
            "{line:?}"
        );
        assert_eq!(fake.last_call().operation, Operation::Usage);
    }
}

#[test]
fn text_that_starts_with_h_prints_help_and_does_nothing() {
    let fake = Fake::ready();
    for text in ["--help", "-h", "-hello there"] {
        let finished = fake.run(&["remember", text, "--json"]);
        assert!(finished.exit == 0 && finished.stdout.starts_with("Usage: rsrs remember"), "{}", finished.stdout);
        let call = fake.last_call();
        assert_eq!((call.operation, call.committed), (Operation::Usage, None));
    }
}

#[test]
fn odd_and_protected_text_is_accepted() {
    let fake = Fake::ready();
    for text in ["-", "", "help", " -x"] {
        assert_eq!(fake.json(&["recall", text, "--json"])["summary"]["query"], text);
    }
    assert_eq!(fake.json(&["recall", "--titles", "--", "-x"])["summary"]["query"], "-x");
    assert_eq!(fake.json(&["remember", "x", "--title=- t"])["details"]["title"], "- t");
    assert_eq!(fake.json(&["diary", "--contains=-x"])["status"], "ok");
}

#[test]
fn the_calls_of_published_plugins_are_answered() {
    let fake = Fake::ready();
    for line in [
        "status --json",
        "review --due --json --limit 100",
        "resort --status --json",
        "audit --json",
        "doctor --json",
        "--client-only show 3f9a1c42 --json",
        "--client-only recall --json canary --limit 5 --titles",
        "list --limit 3 --json",
        "agent-config --json",
        "--json taxonomy --list",
        "tree --json --outline --depth 2",
        "chain 3f9a1c42 --depth 3 --json",
        "--json candidates -- canary",
        "query-log --json mark 3f9a1c42 --good",
        "diary-search x --limit 5 --max-chars 4000 --mode lexical --json",
        "model install --json",
        "v --json",
        "--client-only agent-config --json",
        "capabilities --json",
        "runtime autostart status --json",
    ] {
        let finished = fake.run(&line.split(' ').collect::<Vec<_>>());
        assert_eq!((finished.exit, finished.json()["status"].as_str()), (0, Some("ok")), "{line}");
    }
    assert_eq!(fake.json(&["review", "--due"])["summary"]["due_count"], 0);
    assert_eq!(fake.json(&["resort", "--status"])["summary"]["threshold"], 30);
}

#[test]
fn versions_are_plain_lines() {
    let fake = Fake::ready();
    for line in [&["--version", "--json"][..], &["-V"], &["-v"], &["version"]] {
        assert_eq!(fake.run(line).stdout, "rsrs 2.0.0\n");
        assert_eq!(fake.last_call().operation, Operation::Other);
    }
    fake.engine.set_generation(Generation::First).unwrap();
    assert_eq!(fake.run(&["--version"]).stdout, "rsrs 1.0.0\n");
}

#[test]
fn an_early_engine_and_a_bare_call_report_errors_on_stderr() {
    let fake = Fake::ready();
    let bare = fake.run(&[]);
    assert_eq!((bare.exit, &*bare.stdout, bare.stderr.lines().count()), (2, "", 1));
    fake.engine.set_state(State::UnregisteredEarly).unwrap();
    let early = fake.run(&["recall", "-x", "--json"]);
    assert_eq!((early.exit, &*early.stdout), (2, ""));
    assert!(early.stderr.starts_with("error: unexpected argument"));
}

#[test]
fn the_engines_own_variables_stand_for_flags() {
    let fake = Fake::ready();
    let finished = Finished::of(
        fake.command(&["agent-config", "--set", "a=b"]).env("RSRS_JSON", "1").env("RESPIRE_CLIENT_ONLY", "yes"),
    );
    assert!(finished.json()["errors"][0].as_str().unwrap().starts_with("client_only:"));
}

#[test]
fn without_json_the_answer_is_a_table() {
    let fake = Fake::ready();
    assert_eq!(fake.run(&["show", "3f9a1c42"]).stdout, "ITEM   STATUS  VALUE\nentry  PASS    3f9a1c42\n");
    assert_eq!(
        fake.run(&["show", "3f9a"]).stdout,
        "ITEM   STATUS  VALUE\nentry  FAIL    not found\nERROR: entry: not found\n"
    );
    assert_eq!(fake.run(&["review", "--due"]).stdout, "ITEM       VALUE\ndue_count  0\n");
    let pending = fake.run(&["remember", "canary pool", "--importance", "important"]).stdout;
    assert!(pending.lines().next().unwrap().ends_with("  ACTION") && pending.contains("\nACTION: rsrs remember"));
    fake.run(&["retitle", "3f9a1c42", "--title", "two\nlines"]);
    assert!(fake.run(&["list"]).stdout.ends_with("PASS    two lines\n"));
    fake.engine.set_state(State::Off).unwrap();
    assert_eq!(fake.run(&["list"]).stdout, "");
}

fn refusal(line: &str) -> Option<String> {
    refusal_of(&line.split(' ').map(String::from).collect::<Vec<_>>(), Generation::Second)
}

#[test]
fn the_whole_grammar_is_accepted() {
    for line in [
        "memory-revision",
        "restart --timeout 10",
        "run-log 3f9a1c42 --status no_effect",
        "root-create Travel --yes",
        "promote 3f9a1c42",
        "update-check --force",
        "metadata status",
        "passport",
        "tree-cure --top 5",
        "logout --full",
        "export out.json",
        "account list",
        "space invite --readonly",
        "plugin test pre-remember",
        "tree --material x",
        "remember x --summary s --review-at 2027-01-02T03:04:05.000Z --type Skill",
        "update x --clear-summary",
        "remember x --importance important --see-also a,b --see-also c",
        "model install-granite --model 97m",
        "model engine gpu --model q4",
        "model install-m3",
        "recall x --brief --render-min-score 0.3",
        "classify --ds",
        "review x --check",
        "runtime install --version 2.0.0",
        "login --interactive --pass p",
        "remember --help",
    ] {
        assert_eq!(refusal(line), None, "{line}");
    }
}

#[test]
fn what_the_engine_refuses_is_refused_with_its_cause() {
    let fake = Fake::ready();
    for (line, cause) in [
        ("remember x --type fact", "unknown memory kind"),
        ("update x --kind note", "unknown memory kind"),
        ("remember x --importance high", "important/trivial"),
        ("remember x --merge-ids a --supersedes b", "cannot be used with"),
        ("remember x --see-also a", "need --importance important"),
        ("remember x --valid-until 2027-01-02", "YYYY-MM-DD"),
        ("recall x --render-min-score 0.3", "needs a render budget"),
        ("recall x --render-budget-base64 e30=", "needs --titles"),
        ("inject --all --id codex", "cannot be used with"),
        ("inject --preview --targets", "cannot be used with"),
        ("doctor --verbose", "--verbose"),
        ("model", "subcommand"),
        ("model engine tpu", "tpu"),
        ("review", "--due"),
        ("review x --due", "takes no id"),
        ("attach x", "--parent"),
        ("search x", "search"),
    ] {
        let reason = refusal(line).unwrap_or_default();
        assert!(reason.contains(cause), "{line}: {reason}");
        assert_eq!(fake.json(&line.split(' ').collect::<Vec<_>>())["status"], "fail", "{line}");
    }
    assert_eq!(fake.json(&["recall", "--", "--host-rpc-stdio"])["status"], "fail");
}
