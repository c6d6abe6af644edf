//! The odd things that a generated plugin can have, and how often each is picked.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde::Serialize;
use serde_json::Value;

use super::commands::commands;
use super::vocabulary::{listed_member, member, value, word};
use crate::model::Event;
use crate::play::real::ProbeLayout;

/// One way in which a generated plugin differs from the sound one.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Oddity {
    Key(Place, String, Value),
    NoKey(Place, String),
    /// The key at this index stands twice. Its twin has the same value or an empty one.
    RepeatedKey {
        place: Place,
        index: usize,
        is_empty: bool,
        goes_first: bool,
    },
    /// A hook for an event with this name, which may be one of another host.
    HookOn(String),
    /// This handler on an event that the probe never fires.
    UnfiredHandler(Value),
    /// One more hook, with this command.
    Command(Event, String),
    /// The hooks are declared in this way. The path is used if the way needs one.
    Declared(Declaration, String),
    Spelling(Document, Spelling),
    ManifestMoved(String),
    /// A second manifest at this path, whose hook file is another one.
    SecondManifest(String),
    File(String, String),
    ScriptNotExecutable,
    Link(Linked),
}

/// A JSON object in a plugin.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Place {
    Manifest,
    HookFile,
    Events,
    Group(Event),
    Handler(Event),
}

/// How a manifest declares the hooks.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Declaration {
    Path,
    ListOfPaths,
    /// The manifest names a second hook file, and the default file stays.
    SecondFile,
    Inline,
    InlineWrapped,
    ListOfInline,
    /// The manifest has one more hook, and the default file stays.
    InlineBesideFile,
    /// The hook file has no outer `hooks` object.
    UnwrappedFile,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Document {
    Manifest,
    HookFile,
}

/// How the text of a JSON file is written.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Spelling {
    Bom,
    WindowsLineEnds,
    Comment,
    LastComma,
    TextAfterEnd,
}

/// What is a symbolic link. Each target is inside the plugin.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Linked {
    Script,
    ScriptFolder,
    HookFile,
    Manifest,
    UnusedFile,
    MissingFile,
}

/// Returns the oddities of a plugin. Most plugins have a few of any kind, and some have several commands.
pub fn plugins(layout: &ProbeLayout) -> BoxedStrategy<Vec<Oddity>> {
    let command = (events(), commands()).prop_map(|(event, command)| Oddity::Command(event, command));
    let settings = value("user_config").prop_map(|value| Oddity::Key(Place::Manifest, "userConfig".to_owned(), value));
    let with_commands = (vec(command, 2..=4), proptest::option::of(settings))
        .prop_map(|(commands, settings)| commands.into_iter().chain(settings).collect());
    prop_oneof![3 => vec(oddities(layout), 2..=4), 1 => with_commands].boxed()
}

pub(super) fn events() -> impl Strategy<Value = Event> {
    select(Event::ALL.to_vec())
}

fn oddities(layout: &ProbeLayout) -> BoxedStrategy<Oddity> {
    let file = listed_member("file")
        .prop_map(|(path, content)| Oddity::File(path, content.as_str().unwrap_or_default().to_owned()));
    prop_oneof![
        28 => keys(layout),
        3 => word("event_name").prop_map(Oddity::HookOn),
        2 => value("unfired_handler").prop_map(Oddity::UnfiredHandler),
        // A host whose hooks are a list in the manifest understands none of the other declarations.
        if layout.inline_hooks { 1 } else { 4 } => declarations(),
        2 => spellings(),
        1 => word("manifest_file").prop_map(Oddity::ManifestMoved),
        1 => word("manifest_file").prop_map(Oddity::SecondManifest),
        4 => file,
        1 => Just(Oddity::ScriptNotExecutable),
        2 => links(),
    ]
    .boxed()
}

fn keys(layout: &ProbeLayout) -> BoxedStrategy<Oddity> {
    let set = |place: BoxedStrategy<Place>, section: &str| {
        (place, member(section)).prop_map(|(place, (key, value))| Oddity::Key(place, key, value))
    };
    let remove = |place: BoxedStrategy<Place>, section: &str| {
        (place, word(section)).prop_map(|(place, key)| Oddity::NoKey(place, key))
    };
    let manifest = || Just(Place::Manifest).boxed();
    let group = || events().prop_map(Place::Group).boxed();
    let handler = || events().prop_map(Place::Handler).boxed();
    let any_place = prop_oneof![manifest(), Just(Place::HookFile), Just(Place::Events), group(), handler()];
    let repeated = (any_place, 0..12_usize, any::<bool>(), any::<bool>())
        .prop_map(|(place, index, is_empty, goes_first)| Oddity::RepeatedKey { place, index, is_empty, goes_first });
    let in_hook_file =
        prop_oneof![set(Just(Place::HookFile).boxed(), "hook_file"), set(Just(Place::Events).boxed(), "events")];
    prop_oneof![
        24 => set(manifest(), "manifest"),
        12 => set(handler(), "handler"),
        8 => set(group(), "group"),
        if layout.inline_hooks { 0 } else { 6 } => in_hook_file,
        1 => remove(manifest(), "needed_in_manifest"),
        1 => remove(handler(), "needed_in_handler"),
        3 => repeated,
    ]
    .boxed()
}

fn declarations() -> impl Strategy<Value = Oddity> {
    use Declaration::*;
    let all = vec![Path, ListOfPaths, SecondFile, Inline, InlineWrapped, ListOfInline, InlineBesideFile, UnwrappedFile];
    (select(all), word("hook_path")).prop_map(|(declaration, path)| Oddity::Declared(declaration, path))
}

fn spellings() -> impl Strategy<Value = Oddity> {
    use Spelling::*;
    let documents = select(vec![Document::Manifest, Document::HookFile]);
    (documents, select(vec![Bom, Bom, WindowsLineEnds, WindowsLineEnds, Comment, LastComma, TextAfterEnd]))
        .prop_map(|(document, spelling)| Oddity::Spelling(document, spelling))
}

fn links() -> impl Strategy<Value = Oddity> {
    use Linked::*;
    select(vec![Script, ScriptFolder, HookFile, Manifest, UnusedFile, MissingFile]).prop_map(Oddity::Link)
}
