//! The plain data that the layers pass to each other. Nothing here reads a file or starts a process.

mod catalogue;
mod changes;
mod config_place;
mod engine_kind;
mod event;
mod example;
mod finding;
mod host_info;
mod library;
mod loaded_plugin;
mod messages;
mod mode;
mod need;
mod platform;
mod promises;
mod rule;
mod run;
mod transcript;

pub use catalogue::Rule;
pub use changes::Changes;
pub use config_place::{CONFIG_NAME, ConfigPlace, MAX_CONFIG_PLACES};
pub use engine_kind::EngineKind;
pub use event::Event;
pub use example::Example;
// These words fit every engine. The crate `fake-rsrs` defines them, because its own files use them too.
pub use fake_rsrs::{Fault, FaultKind, Generation, InjectState, Operation, State};
pub use finding::{Cause, Detail, Diagnosis, Finding, Level, PACKAGE_SCENARIO, PLATFORM_SCENARIO, StepView, Verdict};
pub use host_info::{CUSTOM_PREFIX, Evidence, Feature, HostInfo, HostSummary, SCRIPT_FAILED, is_custom_id};
pub use library::{HeldMemory, LibraryChange, ModelCommand, OfferedTool, OwnToolCall, ToolResult};
pub use loaded_plugin::{Hook, LoadedPlugin, Server, Skill, folder_name};
pub use messages::{ApprovedMessage, MESSAGES_FILE, Message};
pub use mode::Mode;
pub use need::Need;
pub use platform::{Machine, Platform};
pub use promises::{CONFIG_FILE, ConfigKey, EndOfTurn, EnginePlace, Overrides, Promises, RuntimeUse, Store};
pub use rule::{PACKAGE_RULES, PREDICTED_RULES};
pub use run::{Conclusion, RealHost, Run, ScenarioRun, StaleEntry, never_loaded, verdicts_by_rule};
pub use transcript::{
    Captured, Delivery, Ending, EngineCall, HookRun, LogState, Observed, Output, Seen, ServerRun, Source, StepRecord,
    ToolAnswer, Transcript, WrittenFile,
};
