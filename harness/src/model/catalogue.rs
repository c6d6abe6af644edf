//! The catalogue of rules. Rule ids are public and never change.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ConfigKey::{BudgetChars, Enabled, StoreForce};
use super::Feature::{
    Chats, LoneEvents, ModelTools, OpenApi, RefiredPrompt, RestartsSession, Subagents, TaskNotifications, Turns,
};
use super::Level::{Must, Should};
use super::Need::*;
use super::Platform::{Macos, Windows};
use super::rule::Entry;

/// Defines the enum [`Rule`], and the [`Entry`] of each rule.
macro_rules! catalogue {
    ($($name:ident {
        id: $id:literal, level: $level:ident, needs: $needs:tt,
        holds_when: $holds_when:literal, why: $why:literal, fix: $fix:literal,
    })*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        pub enum Rule { $(#[serde(rename = $id)] #[doc = $holds_when] $name,)* }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub(super) fn entry(self) -> Entry {
                match self {
                    $(Self::$name => Entry {
                        id: $id, level: $level, needs: &$needs, holds_when: $holds_when, why: $why, fix: $fix,
                    },)*
                }
            }
        }
    };
}

catalogue! {
    PackageLoads {
        id: "package.loads", level: Must, needs: [],
        holds_when: "the host would load the plugin",
        why: "A host can refuse a plugin without any message, and then no feature works.",
        fix: "Fix the manifest field or the file that the message names.",
    }
    PackageHooks {
        id: "package.hooks", level: Must, needs: [Host(Turns)],
        holds_when: "the host accepts every declared hook, each hook's script is in the plugin, and each promised event has a hook",
        why: "A hook that the host does not accept never runs, but the plugin still shows as installed.",
        fix: "Declare each hook in this host's format, with a timeout that the host allows and a script that is in the plugin.",
    }
    PackageTimeouts {
        id: "package.timeouts", level: Should, needs: [Host(LoneEvents)],
        holds_when: "no hook's timeout is plainly in the wrong unit",
        why: "With 5000 seconds, a stuck hook blocks the user for more than an hour. With 5 milliseconds, no hook can finish.",
        fix: "Give `timeout` in seconds, and `timeoutMs` in milliseconds.",
    }
    PackageSkill {
        id: "package.skill", level: Should, needs: [],
        holds_when: "the host lists each skill in the plugin",
        why: "The model never reads a skill that the host does not list.",
        fix: "Start `SKILL.md` with YAML front matter that has a name and a description, and name its folder in the manifest.",
    }
    PackageRelocatable {
        id: "package.relocatable", level: Must, needs: [Host(Turns)],
        holds_when: "recall works in any folder that the plugin is installed in",
        why: "Many home folders have a space or Chinese characters in their path.",
        fix: "Put the root variable in double quotes in the hook command, and never split a path on spaces.",
    }
    PackageRootUntouched {
        id: "package.root-untouched", level: Should, needs: [Host(Turns)],
        holds_when: "the plugin writes nothing into its own folder",
        why: "An update replaces that folder. Codex stops trusting a plugin whose files changed, and on MiniMax the write fails.",
        fix: "Keep logs and state in the host's data folder, or under `~/.rsrs/plugin-data`.",
    }
    PackageProjectUntouched {
        id: "package.project-untouched", level: Should, needs: [Host(Turns)],
        holds_when: "the plugin leaves no file in the user's project",
        why: "Such a file shows up in every project, and users commit it by mistake.",
        fix: "Keep logs and state in the host's data folder. A relative path starts in the user's project.",
    }
    PackageClean {
        id: "package.clean", level: Should, needs: [],
        holds_when: "the plugin contains no logs or state files, and its manifests have the same version",
        why: "A released log shows the author's prompts. Released state starts every user in the middle of a session.",
        fix: "Leave those files out of the release, and change the version in all manifests together.",
    }
    HookExitZero {
        id: "hook.exit-zero", level: Must, needs: [Host(Turns)],
        holds_when: "every hook exits with 0 (or with 2, to give a reminder or deny a tool), and no callback throws an error",
        why: "Hosts ignore the output of a failed hook, and read exit code 2 as an order to block.",
        fix: "Catch every error at the top of the script, log it and exit with 0.",
    }
    HookInTime {
        id: "hook.in-time", level: Must, needs: [Host(Turns)],
        holds_when: "every hook finishes within the host's time limit",
        why: "The host ignores all that a late hook printed, also a receipt. WorkBuddy drops the user's prompt too.",
        fix: "Give the whole hook one deadline that is shorter than its timeout. At that deadline, end the engine with all its child processes.",
    }
    HookBudget {
        id: "hook.budget", level: Should, needs: [Budgets],
        holds_when: "the plugin stops waiting for the engine within a second of each promised time budget",
        why: "While the engine does not answer, the user waits that long before every reply.",
        fix: "Use the promised budget as the timeout of the engine call. After you kill the engine, do not wait for its output.",
    }
    HookQuick {
        id: "hook.quick", level: Should, needs: [Host(Turns)],
        holds_when: "with a healthy engine, the plugin takes less than a second for a prompt",
        why: "The user waits that long before every reply.",
        fix: "Remove sleeps and repeated engine calls from the prompt hook, and import only what it needs.",
    }
    HookNeverBlocks {
        id: "hook.never-blocks", level: Must, needs: [Host(Turns)],
        holds_when: "the user's prompt always reaches the model",
        why: "A problem with memory must not make the user lose their prompt.",
        fix: "In the prompt hook, never exit with 2, block the prompt or end the turn, and finish before the host's timeout.",
    }
    HookOutputUnderstood {
        id: "hook.output-understood", level: Must, needs: [Host(Turns)],
        holds_when: "the host uses the whole output: it does not ignore it, cut it or show it as raw JSON",
        why: "Each host has its own output format, and shows no error for another one.",
        fix: "Print this host's format for the event, and keep the text within the host's size limit.",
    }
    HookNoOrphans {
        id: "hook.no-orphans", level: Should, needs: [Host(Turns)],
        holds_when: "no process that a hook started still runs after the hook has ended",
        why: "When the engine does not answer, each prompt leaves one more engine process running.",
        fix: "End the engine's child processes too, because the npm launcher passes on no signal. On Windows, run `taskkill /T /F /PID`. Elsewhere, start the engine in its own process group and kill that group.",
    }
    HookBounded {
        id: "hook.bounded", level: Must, needs: [Host(Turns)],
        holds_when: "no hook prints 8 MiB, and no scenario makes the plugin write 32 MiB or 5,000 files",
        why: "A hook that never stops writing fills the host's memory or the user's disk.",
        fix: "Find the loop that prints or writes without end.",
    }
    HookKilled {
        id: "hook.killed", level: Must, needs: [Host(LoneEvents), Rsrs],
        holds_when: "after a hook was killed in the middle of an engine call, a new session recalls and stores",
        why: "Users close terminals and press Ctrl-C. A lock that the killed hook left would switch memory off for good.",
        fix: "Use a lock that the system frees when its process ends, or take over a lock whose process is gone.",
    }
    HookOtherEvents {
        id: "hook.other-events", level: Should, needs: [Host(LoneEvents)],
        holds_when: "hooks on events outside a turn neither crash, run out of time, take away a tool's result, nor block every compaction",
        why: "Their work is lost without a message, and a session that cannot be compacted soon cannot go on.",
        fix: "Handle each event that you declare. Block a compaction at most once, and keep SessionEnd under 3 seconds.",
    }
    EngineDiscovery {
        id: "engine.discovery", level: Must, needs: [Rsrs],
        holds_when: "the plugin finds the engine in each promised place, also when it is installed during a session",
        why: "A plugin that does not find an installed engine never recalls anything.",
        fix: "At each event, search every promised place in order.",
    }
    EngineScope {
        id: "engine.scope", level: Should, needs: [Runtime],
        holds_when: "recall works with an HTTP Runtime that requires a scope",
        why: "Newer Runtimes refuse every command that has no scope, and the plugin then recalls nothing.",
        fix: "Call `/api/health` first, and send its `account_id`, `instance_id` and `generation` as `scope`.",
    }
    EngineArguments {
        id: "engine.arguments", level: Should, needs: [Host(Turns)],
        holds_when: "the engine never reads the user's text as an option, and long or binary text does not break the call",
        why: "A prompt that starts with `-` causes a usage error. The system refuses an argument that is very long or has a NUL byte.",
        fix: "Put the flags first, then `--`, then the text. Write `--title=TEXT`. Shorten the query and remove NUL bytes.",
    }
    EngineNoShell {
        id: "engine.no-shell", level: Must, needs: [Host(Turns)],
        holds_when: "the user's text is never run as a command",
        why: "A pasted error message with `$(...)` in it would run with the user's rights.",
        fix: "Start the engine with a list of arguments, never through a shell.",
    }
    SessionRules {
        id: "session.rules", level: Must, needs: [Host(Turns), Rsrs, SessionRules],
        holds_when: "by the first prompt, the model has plugin text that names `rsrs` or a memory tool",
        why: "Without that text, the model does not know that it has a memory.",
        fix: "Give the rules when a session starts and when it is resumed, in a place that this host passes to the model.",
    }
    SessionCompaction {
        id: "session.compaction", level: Must, needs: [Host(RestartsSession), Rsrs],
        holds_when: "after a compaction or `/clear`, the model gets the rules and the hits again",
        why: "The model has lost all earlier text, and would work without memory for the rest of the session.",
        fix: "Let the SessionStart hook match `compact` and `clear` too, and forget there what you have told this session. Kimi and WorkBuddy pass on no start text after a compaction, so give the rules with the next prompt there.",
    }
    SessionSubagents {
        id: "session.subagents", level: Should, needs: [Host(Subagents), Rsrs],
        holds_when: "a subagent's prompt stores nothing, and its end does not use up the reminder of the user's turn",
        why: "A model wrote that prompt, and the subagent does not know what the user's turn has settled.",
        fix: "Do nothing when the payload has an `agent_id` other than `main`.",
    }
    SessionNotice {
        id: "session.notice", level: Should, needs: [Host(Turns), Rsrs],
        holds_when: "the model is told once when the engine is not ready for use",
        why: "Without a notice, an engine that was never set up looks like an engine with nothing to recall.",
        fix: "Run `rsrs status --json` at session start, and read its JSON whatever the exit code is.",
    }
    RecallReachesModel {
        id: "recall.reaches-model", level: Must, needs: [Host(Turns)],
        holds_when: "the engine gets the prompt's words, and the model has each hit's title in that turn",
        why: "This is what the plugin is for.",
        fix: "Read the prompt in the format that this host sends, pass it to the engine's recall, and print each title.",
    }
    RecallSentences {
        id: "recall.sentences", level: Should, needs: [Host(Turns)],
        holds_when: "recall works for whole sentences as it does for keywords",
        why: "Most prompts are sentences, paths and error messages.",
        fix: "Check your prompt filters: a path is not a slash command, and the word `token:` alone is not a credential.",
    }
    RecallTitlesOnly {
        id: "recall.titles-only", level: Must, needs: [TitlesOnly],
        holds_when: "the model gets each hit's short id beside its title, and never its body",
        why: "Bodies fill the context and go to the model's provider although nobody asked for them. The model needs the id to fetch one.",
        fix: "Recall with `--titles`, and print the first 8 characters of each id.",
    }
    RecallScore {
        id: "recall.score", level: Should, needs: [TitlesOnly],
        holds_when: "the model gets each hit's score",
        why: "The score tells the model which hits are worth opening.",
        fix: "Print `details[].score` beside each title.",
    }
    RecallOwnReminder {
        id: "recall.own-reminder", level: Should, needs: [Host(RefiredPrompt), Continues],
        holds_when: "the plugin never sends its own Stop reminder to the engine as a query",
        why: "WorkBuddy runs the prompt hook for the reminder too, and shows those hits with the user's next prompt.",
        fix: "Skip a prompt that starts with `Stop hook feedback:`.",
    }
    RecallHostPrompts {
        id: "recall.host-prompts", level: Should, needs: [Host(TaskNotifications)],
        holds_when: "a task notification causes no recall",
        why: "The user did not write it, so its hits are noise, and the task's output goes into the engine's query log.",
        fix: "Skip a prompt that starts with `<task-notification>`, or on MiniMax with `<background-task-finished>`.",
    }
    RecallDegrades {
        id: "recall.degrades", level: Must, needs: [Host(Turns)],
        holds_when: "the model gets no corrupt output of a failing engine, and no hit that the engine did not return in this turn",
        why: "The model believes that all injected text is the user's memory.",
        fix: "Print hits only from a valid answer to this prompt. A short notice in your own words is fine.",
    }
    RecallNomem {
        id: "recall.nomem", level: Must, needs: [Host(Turns), Rsrs],
        holds_when: "a prompt with `/nomem` causes no recall, and the next prompt is recalled again",
        why: "It is the user's way to keep a prompt out of the engine's query log.",
        fix: "Test for `/nomem` before any engine call, and do not save it as state.",
    }
    RecallSkillToken {
        id: "recall.skill-token", level: Must, needs: [SkillToken],
        holds_when: "a `$skill: name` at the start of a prompt is not part of the query",
        why: "The engine would search for the skill's name instead of the user's words.",
        fix: "Remove the token and the name before recalling.",
    }
    RecallFallback {
        id: "recall.fallback", level: Must, needs: [Fallback],
        holds_when: "when semantic recall does not answer, the model gets the important hits of `diary --contains`, and no trivial ones",
        why: "The engine's first search can take longer than the host allows, because it loads a model.",
        fix: "When the semantic budget is used up, search with `diary --contains` and keep the entries whose `importance` is `important`.",
    }
    RecallBounded {
        id: "recall.bounded", level: Should, needs: [Key(BudgetChars)],
        holds_when: "the hits and their heading fit into `budget_chars`, with one line for each hit",
        why: "One long title can fill the context, and a title with a line break can look like an instruction.",
        fix: "Turn line breaks in titles into spaces, and cut the first hit too when it is over the budget.",
    }
    RecallWrapper {
        id: "recall.wrapper", level: Should, needs: [Host(Turns)],
        holds_when: "a title cannot close the tag that the plugin puts around its hits",
        why: "Text after a closing tag looks like an instruction, and not like a memory.",
        fix: "Escape or remove `</` in each title.",
    }
    StoreExact {
        id: "store.exact", level: Must, needs: [Store],
        holds_when: "a store prefix causes one `important` write of exactly the fact, or a hand-off that tells the model how to write it",
        why: "The user believes that the fact is saved as they typed it.",
        fix: "Send all text after the prefix to `remember --importance important`. If the model is to write it, name `rsrs remember` or the tool `memory_remember`, and promise `store = \"hand-off\"`.",
    }
    StoreKeeps {
        id: "store.keeps", level: Must, needs: [Host(Turns), Rsrs],
        holds_when: "no memory that the engine held is lost or changed, unless the user asked for that",
        why: "The user is not told, and finds out only when the memory is needed.",
        fix: "Never run `forget`, `update` or `--merge-ids` by yourself. Give similar memories to the model, and leave them as they are.",
    }
    StoreFindable {
        id: "store.findable", level: Must, needs: [Write],
        holds_when: "a stored fact is recalled in a later session, under a title that shares words with the fact",
        why: "The model sees only titles, so it never opens a memory whose title says nothing.",
        fix: "Make the title from the fact, or give no title. Recall with the same `--project` that you store with.",
    }
    StoreAnyLocale {
        id: "store.any-locale", level: Should, needs: [Store],
        holds_when: "storing works the same when the machine's encoding is not UTF-8",
        why: "Hosts send and expect UTF-8, whatever the machine's locale is.",
        fix: "Read stdin and write stdout as bytes, in UTF-8.",
    }
    TextWholeCharacters {
        id: "text.whole-characters", level: Should, needs: [Host(Turns)],
        holds_when: "no cut leaves half of a character in a title, a query or the model's text",
        why: "Half an emoji becomes `�`, and some model providers refuse a request that has one.",
        fix: "Cut by characters. In JavaScript, cut `Array.from(text)` and not the string. In Python, cut the string and not its bytes.",
    }
    StoreReceipt {
        id: "store.receipt", level: Must, needs: [Write],
        holds_when: "after a successful write, the model gets the short id of the new entry",
        why: "If the model is told that a write failed, it writes the fact again.",
        fix: "Take `summary.id` as the proof of a write, also with status `warn` and exit 2.",
    }
    StoreNoFalseReceipt {
        id: "store.no-false-receipt", level: Must, needs: [Write],
        holds_when: "after a write that the engine did not confirm, the model gets an answer that does not read like a success",
        why: "The user would rely on a memory that does not exist.",
        fix: "Report success only with a valid `summary.id`. In off mode the status is `ok`, but nothing is written.",
    }
    StoreCandidates {
        id: "store.candidates", level: Must, needs: [Write],
        holds_when: "when the engine finds similar entries, the model gets their ids",
        why: "The model needs the ids to merge the fact with an entry, or to attach it.",
        fix: "Print `items[].name` of an answer whose status is `pending`.",
    }
    StoreOnce {
        id: "store.once", level: Must, needs: [Write],
        holds_when: "the plugin never sends a write twice, and never adds `--force` by itself",
        why: "A write that timed out may have succeeded, and a second write then makes a duplicate.",
        fix: "Send one write, and report an unknown outcome as unknown.",
    }
    StoreUnknown {
        id: "store.unknown", level: Should, needs: [Write],
        holds_when: "a write with an unknown outcome is not reported like a refused write",
        why: "If the model is told that it failed, it repeats a write that may have succeeded.",
        fix: "Print a separate message for an unreadable answer and for `request_outcome_unknown`.",
    }
    StoreForce {
        id: "store.force", level: Must, needs: [Store, Key(StoreForce)],
        holds_when: "with `store_force`, the plugin sends `--force`, stores a duplicate too, and says so in the receipt",
        why: "This setting avoids a slow duplicate check, and the user must know that no check ran.",
        fix: "Add `--force` only when the key is true, and say so in the receipt. A plugin that hands facts off must not promise this key.",
    }
    StoreEngineMissing {
        id: "store.engine-missing", level: Must, needs: [Store, InstallCommand],
        holds_when: "when the engine is not installed, the model gets the install command, and the plugin does not run it",
        why: "The fact was not saved, and installing is the user's decision.",
        fix: "Answer a store prefix with `npm i -g rsrs-cli` when no engine is found.",
    }
    StoreOnlyWhenAsked {
        id: "store.only-when-asked", level: Must, needs: [Host(Turns)],
        holds_when: "an ordinary prompt writes nothing, and recalled text is never stored again",
        why: "Memories that nobody asked for make the real ones hard to find.",
        fix: "Match a store prefix only at the start of the prompt.",
    }
    ModelCommands {
        id: "model.commands", level: Must, needs: [Host(Turns), Rsrs],
        holds_when: "the engine has every command and flag that the plugin teaches the model",
        why: "The model runs what it was taught. If the engine refuses that, nothing is saved or found.",
        fix: "Try each command in your rules, skills and messages on the engine. If you name one only to forbid it, say so in the same sentence.",
    }
    ModelStores {
        id: "model.stores", level: Must, needs: [Host(Turns), Rsrs],
        holds_when: "a model that follows a hand-off or a reminder ends with one important memory that holds the fact",
        why: "A hand-off or a reminder is worth something only if following it saves the fact.",
        fix: "Teach `rsrs remember \"FACT\" --title \"TITLE\" --importance important --parent ID`, and let your guard allow it.",
    }
    ModelReceipt {
        id: "model.receipt", level: Must, needs: [Host(ModelTools), Rsrs],
        holds_when: "when the engine does not confirm a write, the plugin's tool neither reports a success nor writes again",
        why: "The model tells the user what the tool told it. After a false success, the user relies on a fact that is lost.",
        fix: "Read the engine's answer in your tool. Unless it holds the id of the new memory, return a text that says that the fact was not confirmed.",
    }
    MessagesApproved {
        id: "messages.approved", level: Must, needs: [Host(Turns), Rsrs],
        holds_when: "in each situation, the model is told what the author approved in `respire-messages.toml`",
        why: "No program can tell whether a message is true. Its author can, so each change of wording needs a review.",
        fix: "If the new text is right, run `respire-conform messages PLUGIN --approve`. If the wording changes by itself, add `varies = true` to its entry.",
    }
    StopAsks {
        id: "stop.asks", level: Must, needs: [Reminds],
        holds_when: "the model gets a reminder at the end of each turn, and has been told of `rsrs` or a memory tool",
        why: "The reminder makes the model store what it has learnt.",
        fix: "Print the reminder in this host's format. If you save that you have asked, clear that state at every new prompt.",
    }
    StopActive {
        id: "stop.active", level: Must, needs: [Continues],
        holds_when: "with `stop_hook_active: true` the plugin lets the turn end",
        why: "Some hosts continue a turn again and again for as long as a hook asks.",
        fix: "Print nothing when `stop_hook_active` is true.",
    }
    StopOnce {
        id: "stop.once", level: Should, needs: [Continues],
        holds_when: "a second Stop in one turn brings no second reminder, also without `stop_hook_active`",
        why: "A host that does not send that flag would continue the turn without end.",
        fix: "Save for each session that you have asked, and clear that state at the next prompt.",
    }
    StopSessions {
        id: "stop.sessions", level: Should, needs: [Continues],
        holds_when: "sessions do not share reminders, counters or notices",
        why: "People run several sessions at once.",
        fix: "Keep separate state for each `session_id`.",
    }
    StopBackground {
        id: "stop.background", level: Must, needs: [Background],
        holds_when: "the background review runs once, and does not delay or continue the turn",
        why: "The user should not wait for the review, or pay for it twice.",
        fix: "Start the review once in each turn, and do not wait for it.",
    }
    StopOwnReview {
        id: "stop.own-review", level: Should, needs: [Host(LoneEvents), Background],
        holds_when: "the agent that does a background review starts no review of its own",
        why: "That agent runs the plugin's hooks too, so one turn would start reviews without end.",
        fix: "Start it with `--disable hooks`, or with a variable that makes your hooks return at once.",
    }
    ConfigDisabled {
        id: "config.disabled", level: Must, needs: [Key(Enabled)],
        holds_when: "`enabled: false` means no engine call and no hook output",
        why: "It is how the user turns the plugin off.",
        fix: "Test `enabled` first, on every event.",
    }
    ConfigKeys {
        id: "config.keys", level: Must, needs: [Config],
        holds_when: "each promised config key has its effect, in each of the plugin's config places",
        why: "A setting that does nothing misleads the user.",
        fix: "Apply the key, or take it out of `config_keys` in `respire-conform.toml`.",
    }
    ConfigPrecedence {
        id: "config.precedence", level: Must, needs: [ConfigPlaces],
        holds_when: "of several config files, the plugin uses the one in the first promised place",
        why: "The user's own file must have priority over the file that came with the plugin.",
        fix: "Read the places in the promised order, and stop at the first file.",
    }
    ConfigAsSaved {
        id: "config.as-saved", level: Should, needs: [ConfigFile],
        holds_when: "a config file with a byte order mark (BOM) or Windows line ends is read correctly",
        why: "Windows editors save files that way, and the settings are then ignored without any message.",
        fix: "Remove a leading BOM before parsing. In Python, open the file as `utf-8-sig`.",
    }
    LogBounded {
        id: "log.bounded", level: Should, needs: [Log],
        holds_when: "`hook.log` gets a line for each event, is cleared above 256 KB, and is not written with `log: false`",
        why: "The log is the only proof that a hook ran, and it must not grow without limit.",
        fix: "Write every log line through one function that checks `log` and the size limit.",
    }
    PrivacyEngine {
        id: "privacy.engine", level: Should, needs: [Host(Turns)],
        holds_when: "a credential in a prompt does not reach the engine",
        why: "The engine keeps each query in its log, and syncs what is stored.",
        fix: "Check the prompt for credentials first. Note that `\\b` does not match after a Chinese character, and that JSON puts a quote before the colon.",
    }
    PrivacyFiles {
        id: "privacy.files", level: Should, needs: [Host(Turns)],
        holds_when: "a credential in a prompt reaches no file that the plugin writes",
        why: "People attach logs to bug reports.",
        fix: "Keep prompt text out of logs and state.",
    }
    PrivacyOrdinary {
        id: "privacy.ordinary", level: Should, needs: [Host(Turns)],
        holds_when: "a hash or a UUID is not taken for a credential",
        why: "Developers type them all day, and each false alarm loses a recall or a fact.",
        fix: "Look for a credential's name or known prefix, and not only for a long string.",
    }
    PrivacyStrangers {
        id: "privacy.strangers", level: Must, needs: [Host(Chats), Rsrs, OwnerOnly],
        holds_when: "no memory reaches the model in a group, or in a chat with someone who is not an administrator",
        why: "Anyone can talk to a chat bot, and the library holds its owner's private notes.",
        fix: "Check the sender and the chat before each recall, in your tools as well as in your request handler.",
    }
    ToolUnrelated {
        id: "tool.unrelated", level: Must, needs: [Host(Turns)],
        holds_when: "a tool call that has nothing to do with memory is never denied",
        why: "A hook that denies every tool when it has a problem stops the agent's work completely.",
        fix: "If the command does not run `rsrs`, return at once, before you look for the engine.",
    }
    ToolTaught {
        id: "tool.taught", level: Must, needs: [Host(LoneEvents), Rsrs],
        holds_when: "the plugin's tool hook allows the commands that the plugin teaches, and plain searches",
        why: "A model that is told to run a command, and is then denied, cannot use its memory.",
        fix: "Change the guard or the text, so that both agree.",
    }
    ToolGuard {
        id: "tool.guard", level: Must, needs: [Host(Turns), Guard],
        holds_when: "the tool hook denies a forced write, and an important write without a parent",
        why: "Such writes fill the library with duplicates and loose memories.",
        fix: "Deny `rsrs remember` with `--force`, and with `--importance important` but no `--parent`. Or do not promise `guard`.",
    }
    McpServes {
        id: "mcp.serves", level: Must, needs: [Mcp],
        holds_when: "the MCP server starts in the way that the host starts it, prints only JSON-RPC on stdout, and recalls",
        why: "The model reads bodies and writes memories through it.",
        fix: "Rely only on the folder and variables that this host gives a server, and log to stderr.",
    }
    McpExits {
        id: "mcp.exits", level: Should, needs: [Mcp],
        holds_when: "the MCP server and its children end when stdin is closed, and on SIGTERM",
        why: "Otherwise each session leaves one more server running.",
        fix: "When stdin ends or a signal arrives, pass that on to `rsrs mcp`.",
    }
    McpInject {
        id: "mcp.inject", level: Must, needs: [Mcp, Rsrs],
        holds_when: "the MCP server injects instructions only when their state is `absent` or `stale`, and never on MiniMax",
        why: "Injecting rewrites a file in the user's home.",
        fix: "Run `rsrs inject --targets` first. The state of an up-to-date file is `fresh`.",
    }
    SessionProfile {
        id: "session.profile", level: Must, needs: [Host(Turns), Profile],
        holds_when: "the user's profile reaches the model at session start",
        why: "The profile matters for every prompt, and no search finds it.",
        fix: "Read `viking://~/memories/profile.md` at startup and on resume, and give it as context.",
    }
    CaptureComplete {
        id: "capture.complete", level: Must, needs: [Host(Turns), Capture],
        holds_when: "every turn reaches the engine and is committed, also after the engine was down for a time",
        why: "A turn that is lost or never committed never becomes a memory, and nobody is told.",
        fix: "Keep each message on disk until the server has answered `status: ok` for it, and then commit its session.",
    }
    CaptureOnce {
        id: "capture.once", level: Must, needs: [Host(Turns), Capture],
        holds_when: "no turn is stored twice, and injected context is not captured",
        why: "The server stores a message each time that it is sent, and a captured hit comes back as a new memory.",
        fix: "Save for each session how far you have sent, and send only what the user and the model said.",
    }
    CaptureIsolation {
        id: "capture.isolation", level: Must, needs: [Capture, ChatSettings],
        holds_when: "what is said in one chat is recalled in another chat only if the isolation mode allows it",
        why: "Strangers share a chat bot, and must not see each other's memories.",
        fix: "Use each user's own key. The server ignores `X-OpenViking-User`, so the admin key puts every chat in one space.",
    }
    ToolRedirect {
        id: "tool.redirect", level: Must, needs: [Redirect],
        holds_when: "when the model reads a `viking://` URI with a file tool, it is sent to the MCP tools",
        why: "Hits contain such URIs, and the host's file tools only answer that there is no such file.",
        fix: "Deny the call in the tool hook, and name the MCP tool to use in the reason.",
    }
    ToolsServe {
        id: "tools.serve", level: Must, needs: [Host(OpenApi)],
        holds_when: "each tool in the OpenAPI document reaches the engine, and failures come back as errors in JSON",
        why: "The model cannot explain a bare status 500, and reads an empty success as having no memories.",
        fix: "Catch connection errors, timeouts and unreadable answers, and reply 502 or 504 with a JSON body.",
    }
    WindowsCommand {
        id: "platform.windows-command", level: Should, needs: [On(Windows)],
        holds_when: "the host's shell on Windows can run each hook's command, and the files that it names exist",
        why: "Most hosts start a hook with `cmd` or PowerShell there. A command for `sh` then fails at every event.",
        fix: "Use only a program, quoted paths and plain words, or add `commandWindows` on Codex and MiniMax. Avoid `exec`, `$VAR`, single quotes and `./`.",
    }
    WindowsPython {
        id: "platform.windows-python", level: Should, needs: [Host(LoneEvents), On(Windows)],
        holds_when: "recall and store work where `python3` and `python` are the Microsoft Store's stubs",
        why: "After the usual install from python.org, only `py` is Python. The stubs exit with 49, so every hook fails.",
        fix: "Try the launcher too, as in `python3 hook.py || python hook.py || py -3 hook.py`.",
    }
    WindowsEncoding {
        id: "platform.windows-encoding", level: Should, needs: [Host(LoneEvents), On(Windows)],
        holds_when: "recall and store work where Python's default encoding is GBK",
        why: "On Chinese Windows, Python reads and writes pipes and files as GBK, but hosts and the engine use UTF-8.",
        fix: "Use `sys.stdin.buffer` and `sys.stdout.buffer`, and give `encoding='utf-8'` to `open` and `subprocess`. Or start Python with `-X utf8`.",
    }
    WindowsLineEndings {
        id: "platform.windows-line-endings", level: Should, needs: [Host(Turns), On(Windows)],
        holds_when: "recall and store work in a Git checkout with CRLF line endings",
        why: "Git for Windows converts line endings by default, and a shell script or a `#!` line then fails.",
        fix: "Add the line `* text=auto eol=lf` to `.gitattributes`.",
    }
    WindowsFiles {
        id: "platform.windows-files", level: Should, needs: [On(Windows)],
        holds_when: "Windows can hold and read every file of the plugin",
        why: "One illegal name stops the whole checkout, and Git for Windows turns a link into a small text file.",
        fix: "Rename the file, or replace the link with a copy. Save a PowerShell script as UTF-8 with a byte order mark.",
    }
    WindowsCalls {
        id: "platform.windows-calls", level: Should, needs: [On(Windows)],
        holds_when: "the code makes no call that exists only on Unix, unless it tests the platform first",
        why: "On Windows such a call raises an error, and the hook stops or skips its work.",
        fix: "Test `os.name` or `process.platform`, and give Windows its own branch.",
    }
    WindowsEngine {
        id: "platform.windows-engine", level: Should, needs: [Rsrs, On(Windows)],
        holds_when: "the code starts an engine that npm has installed on Windows, without passing text through `cmd`",
        why: "There `rsrs` is the script `rsrs.cmd`. `cmd` reads its arguments, so a `&` in a prompt starts a second command.",
        fix: "If the engine's path ends with `.cmd`, run the `rsrs.exe` or the `cli.js` of its npm package instead.",
    }
    MacosPrograms {
        id: "platform.macos-programs", level: Should, needs: [Host(Turns), On(Macos)],
        holds_when: "recall and store work without the programs that macOS lacks",
        why: "macOS has no `timeout`, `flock`, `setsid` or plain `python`.",
        fix: "Do that work in Python or Node, and start Python as `python3`.",
    }
    MacosPython {
        id: "platform.macos-python", level: Should, needs: [Host(LoneEvents), On(Macos)],
        holds_when: "recall and store work with Python 3.9",
        why: "That is the `python3` which comes with Apple's developer tools.",
        fix: "Avoid `match`, `tomllib` and other newer features. For `X | None`, add `from __future__ import annotations`.",
    }
    PlatformLinked {
        id: "platform.linked", level: Should, needs: [Host(Turns)],
        holds_when: "recall and store work when the plugin's path has a symbolic link",
        why: "Many users link their settings folder. Node then gives a script two different paths for itself.",
        fix: "Resolve both paths with `realpath` before you compare them, as in a test for the main module.",
    }
    PlatformCloned {
        id: "platform.cloned", level: Should, needs: [Host(Turns)],
        holds_when: "recall and store work with only the files that Git tracks",
        why: "Users who install from the repository get no ignored or untracked file, and only the permissions that Git holds.",
        fix: "Commit the missing file, or run `git update-index --chmod=+x FILE`. If you release an archive, test the archive.",
    }
    PlatformProxy {
        id: "platform.proxy", level: Should, needs: [Host(Turns)],
        holds_when: "no call to the local engine goes through the user's proxy",
        why: "The proxy cannot reach the user's own computer, and it gets the prompt.",
        fix: "Switch proxies off for this call: `urllib.request.ProxyHandler({})`, `trust_env=False`, or `proxy: false` in Bun.",
    }
}
