//! The cases about processes: what a hook receives, how the host waits for it and ends it, and what reaches the next
//! turn.

use serde_json::{Value, json};

use super::Case;
use super::case::{SecondTurn, default_handlers, handler, merged};
use crate::model::Event;
use crate::play::real::ProbeLayout;

const NOTE_ENVIRONMENT: &str = r#"note "shell ${0##*/}"; note "cwd $PWD"
[ -S /dev/stdin ] && note "stdin is a socket"; [ -p /dev/stdin ] && note "stdin is a pipe"
note "newlines on stdin: $(($(wc -l)))"
env | grep -E '^[A-Z_]*(PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR|CANARY)=' >> "$NOTES"; true"#;
/// A script that blocks the first time it runs. As a Stop hook, it continues the turn on every host.
const BLOCK_ONCE: &str = r#"[ -e "$PROBE/once" ] || { : > "$PROBE/once"; echo 'MK_<again> & again' >&2; exit 2; }"#;
/// Files that an installer might leave out, or copy without their mode.
const SHIPPED: [(&str, &str); 8] = [
    ("shipped/run.sh", "#!/bin/sh\n"),
    ("shipped/plain.sh", "true\n"),
    ("shipped/.env", "a=1\n"),
    ("shipped/.gitignore", "dist\n"),
    ("shipped/dist/a.js", "1\n"),
    ("shipped/__pycache__/a.pyc", "1\n"),
    ("shipped/tests/a.py", "1\n"),
    ("node_modules/a/index.js", "1\n"),
];
const INSTALLED_FILES: &str = r#"cd "$ROOT"; for file in $(find shipped node_modules -type f); do
    if [ -x "$file" ]; then note "$file runs"; else note "$file"; fi
done"#;
const DETACH: &str = r#"{"async":true}"#;

pub fn cases(layout: &ProbeLayout) -> Vec<Case> {
    [default_probe_cases(), declaration_cases(layout), condition_cases(layout), changed_folder_cases(layout)].concat()
}

fn default_probe_cases() -> Vec<Case> {
    let on_prompt = |name: &str, script: &str| Case {
        name: format!("process/{name}"),
        scripts: vec![(Event::Prompt, script.to_owned())],
        lingers: script.contains("outlive"),
        ..Case::default()
    };
    let payloads = Event::ALL.map(|event| match event {
        Event::Stop => (event, format!("payload; {BLOCK_ONCE}")),
        _ => (event, "payload".to_owned()),
    });
    let twice = Some(SecondTurn::SameSession);
    vec![
        on_prompt("surroundings", NOTE_ENVIRONMENT),
        on_prompt("child-holds-output-briefly", "echo MK_TEXT; sleep 0.5 &"),
        on_prompt("child-holds-output", "echo MK_TEXT; outlive &"),
        on_prompt("quiet-child", "echo MK_TEXT; outlive >/dev/null 2>&1 </dev/null &"),
        on_prompt("child-at-timeout", "outlive >/dev/null 2>&1 </dev/null & wait"),
        on_prompt("broken-utf-8", r"printf 'MK_\377_TEXT'"),
        on_prompt("detaches", &format!("echo '{DETACH}'; after_the_turn; echo MK_LATE")),
        Case {
            name: "process/detaches-at-stop".into(),
            scripts: vec![(Event::Stop, format!("echo '{DETACH}'; after_the_turn; {BLOCK_ONCE}"))],
            ..Case::default()
        },
        Case { second_turn: twice, ..on_prompt("context-each-turn", "echo MK_TEXT") },
        Case { second_turn: twice, ..on_prompt("turn-after-blocked-prompt", BLOCK_ONCE) },
        Case { prompt: Some("  one\ntwo\r\n\n\tthree \n"), ..on_prompt("prompt-with-line-breaks", "payload") },
        Case { prompt: Some("<b>a</b> & \"c\" \\ $d `e` 🚀 @f #g"), ..on_prompt("prompt-with-markup", "payload") },
        Case { name: "process/payloads".into(), scripts: payloads.into(), calls_tool: true, ..Case::default() },
    ]
}

/// A command that prints `text` as a prompt hook's `additionalContext`.
fn print_context(text: &str) -> String {
    format!("echo '{}'", json!({"hookSpecificOutput": {"hookEventName": Event::Prompt, "additionalContext": text}}))
}

fn declaration_cases(layout: &ProbeLayout) -> Vec<Case> {
    let case = |name: &str, handlers: &[(Event, Value)]| {
        Case::with_plugin(format!("process/{name}"), layout.plugin(handlers, &json!({})))
    };
    let matchers = [
        (Event::Start, &["startup|resume", "resume", "tart", "^sta.*", "*"][..]),
        (Event::Prompt, &["nothing", "^hello"]),
        (Event::Tool, &["Bash", "as", "*"]),
        (Event::Stop, &[".+"]),
    ];
    let matching = |event: Event, matcher: &str| {
        (event, merged(handler(&format!("note '{} {matcher}'", event.name())), &json!({"matcher": matcher})))
    };
    let matchers: Vec<_> =
        matchers.into_iter().flat_map(|(event, all)| all.iter().map(move |one| matching(event, one))).collect();
    let blocking = |name: &str| (Event::Stop, handler(&BLOCK_ONCE.replace("once", name).replace("<again>", name)));
    let on_prompt = |commands: &[&str]| commands.iter().map(|one| (Event::Prompt, handler(one))).collect::<Vec<_>>();
    let several = on_prompt(&["sleep 0.3; echo MK_FIRST", "echo MK_SECOND", "note equal", "note equal", "payload"]);
    let detached = |event, command: &str| (event, merged(handler(command), &json!({"async": true, "timeout": 60})));
    // If a host waits for this background hook anyway, it gets the text when `after_the_turn` times out.
    let first_turn_only = |name: &str, command: &str| {
        detached(
            Event::Prompt,
            &format!("[ -e \"$PROBE/{name}\" ] || {{ : > \"$PROBE/{name}\"; after_the_turn; {command}; }}"),
        )
    };
    let background = [first_turn_only("json", &print_context("MK_JSON")), detached(Event::Stop, BLOCK_ONCE)];
    let later = Some(SecondTurn::SameSession);
    let placeholders = "note '${PLUGIN_ROOT} ${CLAUDE_PLUGIN_ROOT} ${PLUGIN_DATA} ${CLAUDE_PLUGIN_DATA}'";
    let mut shipping = layout.plugin(&[(Event::Prompt, handler(INSTALLED_FILES))], &json!({}));
    shipping.extend(SHIPPED.map(|(path, content)| (path.to_owned(), content.to_owned().into())));
    vec![
        Case::with_plugin("process/installed-files", shipping),
        Case { calls_tool: true, ..case("matchers", &matchers) },
        case("several-hooks", &[&several[..], &[blocking("one"), blocking("two")]].concat()),
        case("two-objects", &on_prompt(&[&print_context("MK_FIRST"), &print_context("MK_SECOND")])),
        case("object-and-text", &on_prompt(&["echo MK_FIRST", &print_context("MK_SECOND"), "echo MK_THIRD"])),
        case("text-beside-quiet-hooks", &on_prompt(&["echo '{}'", "echo MK_TEXT", "echo MK_ERR >&2; exit 1", "echo"])),
        case("start-and-prompt", &[(Event::Start, handler("echo MK_START")), (Event::Prompt, handler("echo MK_TEXT"))]),
        case("placeholders", &[(Event::Prompt, handler(placeholders))]),
        Case { second_turn: later, ..case("async", &background) },
        Case { second_turn: later, ..case("async-plain-text", &[first_turn_only("plain", "echo MK_PLAIN")]) },
        Case {
            scripts: vec![(Event::Start, "payload".to_owned())],
            second_turn: Some(SecondTurn::Resumed),
            ..case("resume", &default_handlers())
        },
    ]
}

/// Returns the cases for handler keys that decide whether and how a hook runs. Each has its own plugin, because a host
/// may refuse the key.
fn condition_cases(layout: &ProbeLayout) -> Vec<Case> {
    let case = |name: &str, handlers: &[(Event, &str, Value)]| {
        let keyed = |(event, command, keys): &(Event, &str, Value)| (*event, merged(handler(command), keys));
        let handlers: Vec<_> = handlers.iter().map(keyed).collect();
        Case::with_plugin(format!("process/{name}"), layout.plugin(&handlers, &json!({})))
    };
    let rules = ["Bash", "Read", "Bash(touch *)", "Bash(TOUCH*)", "Bash(touch:*)", "Bash(touch)", "Bash(git *)", "a b"];
    let noting = rules.map(|rule| format!("note '{rule}'"));
    let mut conditional: Vec<_> =
        rules.iter().zip(&noting).map(|(rule, note)| (Event::Tool, note.as_str(), json!({"if": rule}))).collect();
    conditional.push((Event::Prompt, "note prompt", json!({"if": "Bash"})));
    let once = ["note passing", "note failing; exit 1"].map(|command| (Event::Prompt, command, json!({"once": true})));
    vec![
        Case { calls_tool: true, ..case("if", &conditional) },
        Case { second_turn: Some(SecondTurn::SameSession), ..case("once", &once) },
        case("negative-timeout", &[(Event::Prompt, "sleep 0.5; echo MK_TEXT", json!({"timeout": -1}))]),
        case("allowed-variables", &[(Event::Prompt, NOTE_ENVIRONMENT, json!({"allowedEnvVars": ["LANG"]}))]),
    ]
}

/// Returns the cases in which a hook writes into the plugin's folder. Each hook records that it still runs.
fn changed_folder_cases(layout: &ProbeLayout) -> Vec<Case> {
    let case = |name: &str, change: &str, writer: Event, second_turn| {
        let change = format!("{{ cd \"$ROOT\" && {change}; }} 2>/dev/null; true");
        let script = |event: Event| format!("note {}; {}", event.name(), if event == writer { &change } else { "" });
        Case {
            scripts: Event::ALL.map(|event| (event, script(event))).into(),
            second_turn: Some(second_turn),
            ..Case::with_plugin(format!("process/writes-{name}"), layout.plugin(&default_handlers(), &json!({})))
        }
    };
    let log = "echo x > hook.log";
    let bytecode = "mkdir -p __pycache__ && echo x > __pycache__/a.pyc && echo x > b.pyc";
    vec![
        case("log", log, Event::Stop, SecondTurn::NewProcess),
        case("log-in-session", log, Event::Stop, SecondTurn::SameSession),
        case("log-at-start", log, Event::Start, SecondTurn::SameSession),
        case("log-at-prompt", log, Event::Prompt, SecondTurn::SameSession),
        case("pycache", bytecode, Event::Prompt, SecondTurn::NewProcess),
        case("empty-folder", "mkdir -p empty", Event::Stop, SecondTurn::SameSession),
        case("node-modules", "mkdir -p node_modules && echo x > node_modules/a", Event::Stop, SecondTurn::NewProcess),
    ]
}
