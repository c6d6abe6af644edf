//! The files of a generated plugin: a sound plugin with one hook for each event, changed by some oddities.

use serde_json::{Value, json};

use super::json_text::{json_text, repeat_key, set_key};
use super::oddity::{Declaration, Document, Linked, Oddity, Place, Spelling};
use crate::model::Event;
use crate::play::real::ProbeLayout;
use crate::verify::case::{HOOKS_FILE, event_map, handler, merged};
use crate::verify::{Entry, Files};

pub(super) const SCRIPT_FILE: &str = "scripts/hook.sh";
const SCRIPT: &str = "#!/bin/sh\n. \"$TMPDIR/probe/functions\"; note \"script $*\"\n";
/// The longest timeout that every host accepts, so that a busy machine causes no difference.
const TIMEOUT_SECONDS: u32 = 10;
const UNFIRED_EVENT: &str = "PreCompact";

/// A plugin whose JSON is not yet text.
struct Draft {
    manifest: Value,
    manifest_file: String,
    /// The content of the hook file. It is `null` if the hooks are in the manifest.
    hooks: Value,
    hook_file: String,
    /// Whether the hooks are a flat list in the manifest.
    is_flat: bool,
    other_files: Files,
}

/// Returns the files of the plugin that has these oddities.
pub fn plugin_files(layout: &ProbeLayout, oddities: &[Oddity]) -> Files {
    let mut draft = Draft::sound(layout);
    for oddity in oddities {
        draft.change_content(oddity);
    }
    for oddity in oddities {
        draft.change_layout(oddity);
    }
    let mut files = draft.files(oddities);
    for oddity in oddities {
        if let Oddity::Link(linked) = oddity {
            draft.add_link(&mut files, *linked);
        }
    }
    files
}

fn command_handler(command: &str) -> Value {
    json!({"type": "command", "command": command, "timeout": TIMEOUT_SECONDS})
}

/// Returns a handler that runs `script` with the probe's shell functions.
fn probe_handler(script: &str) -> Value {
    merged(handler(script), &json!({"timeout": TIMEOUT_SECONDS}))
}

/// Returns a hook file with one prompt hook, which records `name`.
fn other_hooks(name: &str) -> Value {
    json!({"hooks": event_map(&[(Event::Prompt, probe_handler(&format!("note {name}")))])})
}

impl Draft {
    fn sound(layout: &ProbeLayout) -> Self {
        let handlers = Event::ALL.map(|event| match event {
            Event::Prompt => (event, probe_handler(&format!("note Prompt; \"$ROOT/{SCRIPT_FILE}\""))),
            _ => (event, probe_handler(&format!("note {}", event.name()))),
        });
        let mut other_files = layout.plugin(&handlers, &json!({}));
        let mut take = |path: &str| {
            other_files.remove(path).and_then(|file| serde_json::from_str(file.text()).ok()).unwrap_or_default()
        };
        let manifest = take(layout.manifest_file);
        let hooks = take(HOOKS_FILE);
        other_files.insert(SCRIPT_FILE.to_owned(), Entry::Program(SCRIPT.to_owned()));
        Self {
            manifest,
            manifest_file: layout.manifest_file.to_owned(),
            hooks,
            hook_file: HOOKS_FILE.to_owned(),
            is_flat: layout.inline_hooks,
            other_files,
        }
    }

    /// Returns the object at `place`, unless the layout or an earlier oddity has removed it.
    fn object_at(&mut self, place: Place) -> Option<&mut Value> {
        match place {
            Place::Manifest => Some(&mut self.manifest),
            Place::Group(event) | Place::Handler(event) if self.is_flat => {
                let handlers = self.manifest.get_mut("hooks")?.as_array_mut()?;
                handlers.iter_mut().find(|handler| handler["event"] == event.name())
            }
            Place::HookFile => Some(&mut self.hooks),
            Place::Events => self.hooks.get_mut("hooks"),
            Place::Group(event) => self.hooks.pointer_mut(&format!("/hooks/{}/0", event.name())),
            Place::Handler(event) => self.hooks.pointer_mut(&format!("/hooks/{}/0/hooks/0", event.name())),
        }
    }

    fn change_content(&mut self, oddity: &Oddity) {
        match oddity {
            Oddity::Key(place, key, value) => {
                if let Some(object) = self.object_at(*place) {
                    set_key(object, key, value.clone());
                }
            }
            Oddity::NoKey(place, key) => {
                if let Some(Value::Object(members)) = self.object_at(*place) {
                    members.shift_remove(key);
                }
            }
            Oddity::RepeatedKey { place, index, is_empty, goes_first } => {
                if let Some(object) = self.object_at(*place)
                    && let Some((key, value)) = object.as_object().and_then(|all| all.iter().cycle().nth(*index))
                {
                    let twin = if *is_empty { emptied(value) } else { value.clone() };
                    let key = key.clone();
                    repeat_key(object, &key, twin, *goes_first);
                }
            }
            // The hook leaves no trace, because the harness makes no claim about when a host fires other events.
            Oddity::HookOn(name) => self.add_handler(name, command_handler("true")),
            Oddity::UnfiredHandler(handler) => self.add_handler(UNFIRED_EVENT, handler.clone()),
            Oddity::Command(event, command) => self.add_handler(event.name(), command_handler(command)),
            _ => {}
        }
    }

    fn add_handler(&mut self, event: &str, mut handler: Value) {
        if self.is_flat {
            set_key(&mut handler, "event", event.into());
            if handler["type"] == "command" {
                handler = merged(handler, &json!({"type": null}));
            }
            if let Some(Value::Array(handlers)) = self.manifest.get_mut("hooks") {
                handlers.push(handler);
            }
        } else if let Some(Value::Object(events)) = self.hooks.get_mut("hooks")
            && let Value::Array(groups) = events.entry(event).or_insert(json!([]))
        {
            groups.push(json!({"hooks": [handler]}));
        }
    }

    fn change_layout(&mut self, oddity: &Oddity) {
        match oddity {
            Oddity::Declared(declaration, path) => self.declare(*declaration, path),
            Oddity::ManifestMoved(path) => self.manifest_file.clone_from(path),
            Oddity::SecondManifest(path) => {
                let manifest = json!({"name": self.manifest["name"], "version": "2.0.0", "hooks": "./second.json"});
                self.add_file(path, manifest.to_string());
                self.add_file("second.json", other_hooks("second").to_string());
            }
            Oddity::File(path, content) => self.add_file(path, content.clone()),
            Oddity::ScriptNotExecutable => {
                self.other_files.insert(SCRIPT_FILE.to_owned(), Entry::Text(SCRIPT.to_owned()));
            }
            _ => {}
        }
    }

    fn add_file(&mut self, path: &str, content: String) {
        self.other_files.insert(path.to_owned(), content.into());
    }

    fn declare(&mut self, declaration: Declaration, path: &str) {
        if self.hooks.is_null() {
            self.hooks = other_hooks("declared");
        }
        let file = path.trim_start_matches("./");
        let declared = match declaration {
            Declaration::Path | Declaration::ListOfPaths => {
                file.clone_into(&mut self.hook_file);
                if declaration == Declaration::Path { json!(path) } else { json!([path]) }
            }
            Declaration::SecondFile => {
                self.add_file(file, other_hooks("other").to_string());
                json!([path])
            }
            Declaration::Inline => self.hooks.take()["hooks"].clone(),
            Declaration::InlineWrapped => self.hooks.take(),
            Declaration::ListOfInline => json!([self.hooks.take()]),
            Declaration::InlineBesideFile => other_hooks("inline")["hooks"].clone(),
            Declaration::UnwrappedFile => {
                self.hooks = self.hooks["hooks"].clone();
                return;
            }
        };
        set_key(&mut self.manifest, "hooks", declared);
    }

    fn files(&self, oddities: &[Oddity]) -> Files {
        let mut files = self.other_files.clone();
        files.insert(self.manifest_file.clone(), spelled(&self.manifest, Document::Manifest, oddities).into());
        if !self.hooks.is_null() {
            files.insert(self.hook_file.clone(), spelled(&self.hooks, Document::HookFile, oddities).into());
        }
        files
    }

    fn add_link(&self, files: &mut Files, linked: Linked) {
        match linked {
            Linked::Script => move_behind_link(files, SCRIPT_FILE, "shared/hook.sh"),
            Linked::HookFile => move_behind_link(files, &self.hook_file, "shared/hooks.json"),
            Linked::Manifest => move_behind_link(files, &self.manifest_file, "shared/manifest.json"),
            Linked::ScriptFolder => {
                if let Some(script) = files.remove(SCRIPT_FILE) {
                    files.insert("tools/hook.sh".to_owned(), script);
                    files.insert("scripts".to_owned(), Entry::Link("tools".to_owned()));
                }
            }
            Linked::UnusedFile => {
                files.insert("NOTES.md".to_owned(), Entry::Text("# Notes\n".to_owned()));
                move_behind_link(files, "NOTES.md", "docs/notes.md");
            }
            Linked::MissingFile => {
                files.insert("LICENSE".to_owned(), Entry::Link("docs/LICENSE".to_owned()));
            }
        }
    }
}

/// Moves the file at `path` to `target`, and leaves a link in its place.
fn move_behind_link(files: &mut Files, path: &str, target: &str) {
    if let Some(file @ (Entry::Text(_) | Entry::Program(_))) = files.get(path).cloned() {
        files.insert(target.to_owned(), file);
        files.insert(path.to_owned(), Entry::Link("../".repeat(path.matches('/').count()) + target));
    }
}

/// Returns the empty value of the same type.
fn emptied(value: &Value) -> Value {
    match value {
        Value::Object(_) => json!({}),
        Value::Array(_) => json!([]),
        Value::String(_) => json!(""),
        _ => Value::Null,
    }
}

/// Returns the text of a document, with the spellings that `oddities` ask for.
fn spelled(content: &Value, document: Document, oddities: &[Oddity]) -> String {
    let has = |spelling| oddities.contains(&Oddity::Spelling(document, spelling));
    let mut text = json_text(content, has(Spelling::WindowsLineEnds)).replace('\n', "\r\n");
    if has(Spelling::LastComma)
        && let Some(end) = text.rfind('}')
    {
        text.insert(end, ',');
    }
    if has(Spelling::TextAfterEnd) {
        text.push_str("\n}\n");
    }
    if has(Spelling::Comment) {
        text.insert_str(0, "// A note\n");
    }
    if has(Spelling::Bom) {
        text.insert(0, '\u{feff}');
    }
    text
}
