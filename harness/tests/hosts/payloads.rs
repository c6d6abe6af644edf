//! What hooks read: every recorded payload byte for byte, and the keys of the hosts that were never run.

use respire_conform::model::{Event, Observed};
use respire_conform::scenario::{Action, Prompt, Start};
use respire_conform::verify::replace_all;
use serde_json::{Value, json};

use crate::support::data::{json, recording, recordings, rows};
use crate::support::emulation::plugin::{Plugin, handler};
use crate::support::emulation::rig::{Rig, runs};

/// Copies stdin to stderr, and continues the turn once.
const ECHO: &str = r#"tee "$TMPDIR/$$" >&2; if grep -q '"stop_hook_active":false' "$TMPDIR/$$"; then echo '{"decision":"block","reason":"MK_stop reason"}'; fi"#;

fn echoing(host: &str) -> Plugin {
    let plugin = Plugin::new(host, &Event::ALL.map(|event| (event, handler(ECHO))));
    if host != "kimi" {
        return plugin;
    }
    let skill = "---\nname: probe\ndescription: A probe\n---\nMK_SKILL_BODY\n";
    plugin.file("skills/probe/SKILL.md", skill).with(&json!({"skills": "./skills"}))
}

fn stdin(observed: &Observed, event: Event, index: usize) -> String {
    runs(observed, event)[index].output.stderr.clone()
}

/// Ids and times differ from run to run; their shapes must not.
pub fn without_ids(text: &str) -> String {
    let shapes = [
        (r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", "<UUID>"),
        (r"\b[0-9a-f]{32}\b|(?<=mvs_)[0-9a-f]{32}\b", "<HEX32>"),
        (r"(?<=wd_project_|kimi-file://f_)[0-9a-f]+", "<DIGEST>"),
        (r"\d{4}/\d\d/\d\d/rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d", "<TIME>"),
    ];
    shapes.iter().fold(text.to_owned(), |text, (shape, name)| replace_all(&text, shape, |_| (*name).to_owned()))
}

/// What the user sent in the recording.
fn prompt_of(file: &str, recorded: &Value) -> Prompt {
    match &recorded["prompt"] {
        Value::Array(parts) => Prompt {
            parts: parts
                .iter()
                .filter(|part| part.get("meta").is_none())
                .filter_map(|part| part["text"].as_str())
                .map(str::to_owned)
                .collect(),
            image: parts.iter().find_map(|part| part["imageUrl"]["url"].as_str()).map(str::to_owned),
        },
        text => Prompt {
            parts: text
                .as_str()
                .or(recorded["session_title"].as_str())
                .unwrap_or("hello")
                .split("\n\n")
                .map(str::to_owned)
                .collect(),
            image: file.contains("image").then(|| "data:image/png;base64,".to_owned()),
        },
    }
}

fn emulated(rig: &mut Rig, file: &str, recorded: &Value) -> String {
    let event = Event::named(recorded["hook_event_name"].as_str().unwrap()).unwrap();
    let prompt = prompt_of(file, recorded);
    rig.reopen(Start::Startup);
    // A session has a title before its prompt only if it has had an earlier turn.
    if let Some(title) = recorded["session_title"].as_str()
        && event.opens_turn()
    {
        rig.say(title);
    }
    if recorded["source"] == "resume" {
        rig.reopen(Start::Resume);
    }
    let command = recorded["tool_input"]["command"].as_str().unwrap_or("ls").to_owned();
    let tool = if event == Event::Tool { Some(command) } else { None };
    stdin(
        &rig.act(&Action::turn(prompt, tool)),
        event,
        usize::from(file.contains("continued") || file.contains("feedback")),
    )
}

/// The recording with what the emulated model does in place of what the recorded one did.
fn with_our_model(host: &str, text: &str) -> String {
    let text = replace_all(text, r"ANSWER\d|reply \d", |_| "Done.".to_owned());
    let command = Value::from(ECHO).to_string();
    let ours = [
        (r#""read","tool_input":{"path":"a.txt"}"#, r#""bash","tool_input":{"command":"ls"}"#),
        (r#""Read","tool_input":{"path":"a.txt"}"#, r#""Bash","tool_input":{"command":"ls"}"#),
        (r#""description":"probe""#, r#""description":"Run a command""#),
        ("<HOOK_COMMAND>", command.trim_matches('"')),
        ("<SESSION_ID>", if host == "kimi" { "session_<UUID>" } else { "mvs_<HEX32>" }),
        ("<TURN_ID>", "<UUID>"),
    ];
    replace_all(&ours.iter().fold(text, |text, (from, to)| text.replace(from, to)), r"call_\d", |_| "call_1".to_owned())
}

#[test]
fn every_recorded_payload_is_reproduced() {
    for (host, count) in [("kimi", 12), ("minimax", 16), ("codex", 6), ("workbuddy", 7)] {
        let files =
            std::fs::read_dir(recordings(host)).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
        let files: Vec<_> = files
            .filter(|file| file.ends_with(".json") && file != "process.json" && !file.starts_with("model-"))
            .collect();
        assert_eq!(files.len(), count, "{host}");
        for file in files {
            let mut rig = Rig::new(match file.split_once("-layout") {
                Some((layout, _)) => echoing(host).manifest_at(&format!(".{layout}-plugin/plugin.json")),
                None => echoing(host),
            });
            let recorded = rig.fill(recording(host, &file).strip_suffix('\n').unwrap());
            // These starts have the id of a prompt that arrived first. `habits.jsonl` has starts without one.
            let recorded = match (host, file.starts_with("session-start")) {
                ("workbuddy", true) => replace_all(&recorded, r#""generation_id":"\w+","#, |_| String::new()),
                _ => recorded,
            };
            let sent = emulated(&mut rig, &file, &json(&recorded));
            assert_eq!(without_ids(&sent), without_ids(&with_our_model(host, &recorded)), "{host}/{file}");
        }
    }
}

#[test]
fn hosts_without_recordings_send_their_documented_keys() {
    let zcode = "cwd hookEventName mode sessionId timestamp traceId transcriptPath hook_event_name permission_mode session_id transcript_path";
    let qoder = "session_id transcript_path cwd hook_event_name permission_mode";
    let dim = "hook_event_name session_id transcript_path cwd model permission_mode agent_id run_id";
    let table = "
        zcode | SessionStart     | source model
        zcode | UserPromptSubmit | turnId prompt
        zcode | PreToolUse       | turnId toolName toolInput toolCallId riskLevel tool_name tool_input tool_use_id
        zcode | Stop             | turnId responseText responsePreview stopHookActive toolCallCount last_assistant_message stop_hook_active
        qoder | SessionStart     | source
        qoder | UserPromptSubmit | prompt
        qoder | PreToolUse       | tool_use_id tool_name tool_input
        qoder | Stop             | stop_hook_active last_assistant_message
        dim   | SessionStart     | source
        dim   | UserPromptSubmit | prompt
        dim   | PreToolUse       | tool_name tool_input
        dim   | Stop             | stop_hook_active";
    for (host, common) in [("zcode", zcode), ("qoder", qoder), ("dim", dim)] {
        let observed = Rig::new(echoing(host)).say_and_run("hi", "ls");
        for row in rows(table).filter(|row| row[0] == host) {
            let sent = stdin(&observed, Event::named(row[1]).unwrap(), 0);
            let keys: std::collections::BTreeSet<_> = json(&sent).as_object().unwrap().keys().cloned().collect();
            assert_eq!(keys, common.split(' ').chain(row[2].split(' ')).map(str::to_owned).collect(), "{row:?}");
            assert_eq!(sent.ends_with('\n'), host == "zcode", "{row:?}");
        }
        let continued = json(&stdin(&observed, Event::Stop, 1));
        assert!(continued["stop_hook_active"] == true && (host != "zcode" || continued["stopHookActive"] == true));
        assert_eq!(runs(&observed, Event::Prompt).len(), 1, "{host}");
    }
}

#[test]
fn a_turn_keeps_its_id_and_the_next_gets_another() {
    for (host, key) in [("minimax", "turn_id"), ("codex", "turn_id"), ("workbuddy", "generation_id")] {
        let mut rig = Rig::new(echoing(host));
        let first = rig.say("one");
        let second = rig.say("two");
        let id = |observed, event, index| json(&stdin(observed, event, index))[key].clone();
        assert_eq!(id(&first, Event::Prompt, 0), id(&first, Event::Stop, 1), "{host}");
        assert_ne!(id(&first, Event::Prompt, 0), id(&second, Event::Prompt, 0), "{host}");
    }
}

/// The role and text of each message that is not the host's own.
fn conversation(messages: impl Iterator<Item = Value>) -> Vec<(String, String)> {
    let parts = |message: Value| {
        let texts = message["content"].as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
        let texts = texts.filter(|text| *text != "<HOST_TEXT>" && !text.starts_with("<environment_context>"));
        texts.map(|text| (message["role"].as_str().unwrap().to_owned(), text.to_owned())).collect::<Vec<_>>()
    };
    messages.flat_map(parts).collect()
}

#[test]
fn the_model_and_the_transcript_get_the_recorded_messages() {
    for host in ["codex", "workbuddy"] {
        let commands = ["printf 'MK_session context'", "printf 'MK_prompt context'", "true", ECHO];
        let handlers: Vec<_> = Event::ALL.into_iter().zip(commands.map(handler)).collect();
        let mut rig = Rig::new(Plugin::new(host, &handlers));
        let observed = rig.say_and_run("hello 记忆", "ls");
        let recorded = |file| with_our_model(host, &rig.fill(&recording(host, file)));
        let request =
            conversation(json(&recorded("model-messages-after-stop-block.json")).as_array().unwrap().iter().cloned());
        let from_hooks: Vec<_> = request.iter().map(|(_, text)| text).filter(|text| text.contains("MK_")).collect();
        assert_eq!(observed.seen.iter().map(|seen| &seen.framed).collect::<Vec<_>>(), from_hooks, "{host}");

        let written =
            std::fs::read_to_string(json(&stdin(&observed, Event::Stop, 1))["transcript_path"].as_str().unwrap())
                .unwrap();
        let messages = |lines: &str| {
            conversation(lines.lines().map(json).map(|line| line.get("payload").unwrap_or(&line).clone()))
        };
        assert_eq!(messages(&written), messages(&recorded("transcript-at-continued-stop.jsonl")), "{host}");
        assert_eq!(written.contains("<environment_context>"), host == "codex");
    }
}

#[test]
fn zcodes_transcript_holds_one_message_and_goes_with_the_hook() {
    let show = handler(r#"file=$(sed 's/.*"transcript_path":"\([^"]*\)".*/\1/'); echo "$file"; cat "$file" >&2"#);
    let observed = Rig::new(Plugin::new("zcode", &Event::ALL.map(|event| (event, show.clone())))).say("hi");
    let line = |role, text| {
        format!("{{\"message\":{{\"content\":[{{\"text\":\"{text}\",\"type\":\"text\"}}],\"role\":\"{role}\"}}}}\n")
    };
    let shown = [Event::Start, Event::Prompt, Event::Stop].map(|event| stdin(&observed, event, 0));
    assert_eq!(shown, [String::new(), line("user", "hi"), line("assistant", "Done.")]);

    let mut rig = Rig::new(Plugin::new("zcode", &[(Event::Stop, show)]));
    let observed = rig.say("hi");
    let file = std::path::Path::new(runs(&observed, Event::Stop)[0].output.stdout.trim());
    assert!(file.starts_with(&rig.installed.tmp) && !file.exists());
}
