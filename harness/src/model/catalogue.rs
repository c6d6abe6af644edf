//! Every rule: its id, level, what it needs, when it holds, why it matters and how to mend a breach.
//! Ids are public and stable.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ConfigKey::{BudgetChars, Enabled, StoreForce};
use super::Feature::{OpenApi, RefiredPrompt, Turns};
use super::Level::{Must, Should};
use super::Need::*;
use super::rule::Entry;

macro_rules! catalogue {
    ($($name:ident $id:literal $level:ident $needs:tt $holds:literal $why:literal $fix:literal)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        pub enum Rule { $(#[serde(rename = $id)] #[doc = $holds] $name,)* }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub(super) fn entry(self) -> Entry {
                match self {
                    $(Self::$name => Entry { id: $id, level: $level, needs: &$needs, holds: $holds, why: $why, fix: $fix },)*
                }
            }
        }
    };
}

catalogue! {
    PackageLoads "package.loads" Must []
        "the host would load the plugin"
        "Hosts refuse a plugin without a word, and every feature is then dead."
        "Mend the manifest field or file that the message names."
    PackageHooks "package.hooks" Must [Host(Turns)]
        "the host drops no declared hook, each hook's script is shipped, and the promised events are hooked"
        "A dropped hook never runs, and the plugin still shows as installed."
        "Declare each hook in this host's own form, with a timeout in its range and a script that is shipped."
    PackageSkill "package.skill" Should []
        "the host lists each skill that the plugin ships"
        "An unlisted skill never teaches the model how to use memory."
        "Give `SKILL.md` front matter with a name and a description, and name its folder in the manifest."
    PackageRelocatable "package.relocatable" Must [Host(Turns)]
        "recall works wherever the plugin is installed"
        "Many home folders have a space or Chinese in their path."
        "Put the root variable in double quotes in the hook command, and never split a path on spaces."
    PackageRootUntouched "package.root-untouched" Should [Host(Turns)]
        "the plugin writes nothing into its own folder"
        "An update replaces that folder. Codex stops trusting a plugin whose files changed; on MiniMax the write fails."
        "Keep logs and state in the host's data folder, or under `~/.rsrs/plugin-data`."
    PackageClean "package.clean" Should []
        "no logs or state files are shipped, and the manifests agree on the version"
        "A shipped log leaks the author's prompts, and shipped state starts every user in the middle of a session."
        "Leave those files out of the release, and bump every manifest together."
    HookExitZero "hook.exit-zero" Must [Host(Turns)]
        "every hook exits 0, or 2 to give a reminder or a denial, and no callback throws into the host"
        "Hosts discard the output of a failed hook, and take exit 2 as an order to block."
        "Catch every error at the top of the script, log it and exit 0."
    HookInTime "hook.in-time" Must [Host(Turns)]
        "every hook has finished, as its host defines that, within the host's limit"
        "The host throws away all that a late hook printed, receipts included. WorkBuddy also drops the prompt."
        "Give the whole hook one deadline below the declared timeout, and on reaching it kill the engine's process group."
    HookBudget "hook.budget" Should [Budgets]
        "the plugin gives up within a second of each promised budget"
        "The user waits that long before every answer while the engine is stalled."
        "Apply the promised budget to the engine call, and do not wait for its pipes after killing it."
    HookNeverBlocks "hook.never-blocks" Must [Host(Turns)]
        "the user's prompt always reaches the model"
        "Trouble with memory must not cost the user their prompt."
        "Never exit 2 or print a block from the prompt hook, and finish before the host's timeout."
    HookOutputUnderstood "hook.output-understood" Must [Host(Turns)]
        "the host does not void, discard or cut the output, or show it as raw JSON"
        "Each host has its own dialect, and says nothing when it does not understand."
        "Print this host's form for the event, and keep the text within its size limit."
    HookNoOrphans "hook.no-orphans" Should [Host(Turns)]
        "nothing that a hook started outlives it"
        "One stalled engine process is left behind for every prompt."
        "Start the engine in its own process group and kill the group: the npm launcher passes on no signal."
    HookBounded "hook.bounded" Must [Host(Turns)]
        "no hook prints 8 MiB, and no scenario makes the plugin write 32 MiB or 5,000 files"
        "A runaway hook takes the host's memory or the user's disk."
        "Find the loop that prints or writes without end."
    EngineDiscovery "engine.discovery" Must [Rsrs]
        "the engine is found at each promised place, and after a mid-session install"
        "A plugin that misses an installed engine stays silent for ever."
        "Search every promised place, in order, afresh at each event."
    EngineScope "engine.scope" Should [Runtime]
        "recall works with an HTTP Runtime that requires a scope"
        "Late Runtimes refuse every command without one, and the plugin then stays silent."
        "Ask `/api/health` first, and send its `account_id`, `instance_id` and `generation` as `scope`."
    EngineArguments "engine.arguments" Should [Host(Turns)]
        "user text never reaches the engine as an option, nor fails for its size or bytes"
        "A prompt that starts with `-` is a usage error, and the system refuses an argument that is huge or holds NUL."
        "Put the flags first, then `--`, then the text; write `--title=TEXT`; shorten the query and remove NUL."
    EngineNoShell "engine.no-shell" Must [Host(Turns)]
        "user text is never run"
        "A pasted error message with `$(...)` in it would run as the user."
        "Start the engine with a list of arguments, never through a shell."
    SessionRules "session.rules" Must [Host(Turns), Rsrs]
        "plugin text that names `rsrs` or a memory tool reaches the model by the first prompt"
        "Without it the model does not know that it has a memory."
        "Give the rules at startup and on resume, by a route that this host delivers."
    SessionNotice "session.notice" Should [Host(Turns), Rsrs]
        "the model is told, once, when the engine is not ready for use"
        "Otherwise an engine that was never set up looks like one with nothing to recall."
        "Probe with `status --json` at session start, and read the envelope whatever the exit code is."
    RecallReachesModel "recall.reaches-model" Must [Host(Turns)]
        "the engine gets the prompt's words, and the model has each hit's title by that turn"
        "This is what the plugin is for."
        "Read the prompt in the form that this host sends, pass it to the engine's recall, and print each title."
    RecallSentences "recall.sentences" Should [Host(Turns)]
        "a whole sentence is recalled as keywords are"
        "Most prompts are sentences, paths and error messages."
        "Narrow the filters that take a path for a slash command, or the word `token:` for a credential."
    RecallTitlesOnly "recall.titles-only" Must [TitlesOnly]
        "each hit's short id and title are given, never the body"
        "Bodies cost context and go to the model's provider unasked. Without the id the model cannot fetch one."
        "Recall with `--titles`, and print the first 8 characters of each id."
    RecallScore "recall.score" Should [TitlesOnly]
        "each hit's score is given"
        "The score tells the model which hits are worth opening."
        "Print `details[].score` beside each title."
    RecallOwnReminder "recall.own-reminder" Should [Host(RefiredPrompt), Continues]
        "the plugin's own Stop reminder is never the query"
        "WorkBuddy fires the prompt hook for the reminder, and its hits are put before the user's next prompt."
        "Skip a prompt that starts with `Stop hook feedback:`."
    RecallDegrades "recall.degrades" Must [Host(Turns)]
        "none of a failing engine's debris reaches the model, nor a hit that the engine did not return in this turn"
        "The model takes whatever is injected for the user's memories."
        "Print hits only from a well-formed answer to this prompt. A short notice of your own is fine."
    RecallNomem "recall.nomem" Must [Host(Turns), Rsrs]
        "`/nomem` sends no recall, for that turn only"
        "It is the user's way to keep a prompt out of the engine's query log."
        "Test for `/nomem` before any engine call, and keep no state about it."
    RecallSkillToken "recall.skill-token" Must [SkillToken]
        "a leading `$skill: name` is not in the query"
        "The skill's name would outweigh the user's words."
        "Remove the token and the name before recalling."
    RecallFallback "recall.fallback" Must [Fallback]
        "when semantic recall stalls, important `diary --contains` hits arrive and trivial ones do not"
        "A cold model can take longer than the host allows."
        "After the semantic budget, search with `diary --contains` and keep entries whose `importance` is `important`."
    RecallBounded "recall.bounded" Should [Key(BudgetChars)]
        "the hits stay within `budget_chars`, one line each"
        "One odd title can fill the context, or pose as a line of instructions."
        "Turn line breaks in titles into spaces, and cut the first hit too when it is over the budget."
    StoreExact "store.exact" Must [Store]
        "a store prefix causes one `important` write of exactly the fact, or a hand-off"
        "The user believes that the fact is saved as they typed it."
        "Send all text after the prefix to `remember --importance important`. If the model is to write it, promise `store = \"hand-off\"`."
    StoreAnyLocale "store.any-locale" Should [Store]
        "a store works the same under a legacy encoding"
        "Hosts speak UTF-8 whatever the machine's locale is."
        "Read stdin and write stdout as bytes, in UTF-8."
    StoreReceipt "store.receipt" Must [Write]
        "a committed write's short id reaches the model"
        "Told that a write failed, the model writes it again."
        "Take `summary.id` as the proof of a write, also with status `warn` and exit 2."
    StoreNoFalseReceipt "store.no-false-receipt" Must [Write]
        "an unconfirmed write is answered, and not like a success"
        "The user believes in a memory that does not exist."
        "Report success only with a valid `summary.id`; in off mode the status is `ok` and nothing is written."
    StoreCandidates "store.candidates" Must [Write]
        "a duplicate's candidate ids reach the model"
        "The model needs them to merge or attach the fact."
        "Relay `items[].name` of a `pending` answer."
    StoreOnce "store.once" Must [Write]
        "the plugin never resends a write, and never adds `--force` by itself"
        "A write that timed out may have been committed, and a second one makes a duplicate."
        "Send one write, and report an unknown outcome as unknown."
    StoreUnknown "store.unknown" Should [Write]
        "an unknown outcome does not read like a refusal"
        "Told that it failed, the model repeats a write that may have been committed."
        "Give an unreadable answer and `request_outcome_unknown` a receipt of their own."
    StoreForce "store.force" Must [Write, Key(StoreForce)]
        "`store_force` sends `--force`, commits despite a duplicate, and has a receipt of its own"
        "It is the way round a slow duplicate check, and the user must know that none ran."
        "Add `--force` only when the key is true, and say so in the receipt."
    StoreEngineMissing "store.engine-missing" Must [Store, InstallCommand]
        "without an engine the model is given the install command, and the plugin does not run it"
        "The fact was not saved, and installing is the user's decision."
        "Answer a store prefix with `npm i -g @rsrsai/cli` when no engine is found."
    StoreOnlyWhenAsked "store.only-when-asked" Must [Host(Turns)]
        "an ordinary prompt writes nothing, and recalled text is never stored again"
        "Memories that nobody asked for crowd out the real ones."
        "Match a store prefix only at the start of the prompt."
    StopAsks "stop.asks" Must [Reminds]
        "the end of each turn brings a reminder, and the model has been told of `rsrs` or a memory tool"
        "It is what makes the model store what it learnt."
        "Ask in this host's dialect, and re-arm any latch on every new prompt."
    StopActive "stop.active" Must [Continues]
        "with `stop_hook_active: true` the plugin lets the turn end"
        "Some hosts continue a turn for as long as a hook asks."
        "Print nothing when `stop_hook_active` is true."
    StopOnce "stop.once" Should [Continues]
        "a repeated Stop without the flag does not ask again"
        "A host that leaves the flag out would loop."
        "Keep a latch for each session: set it when asking, and clear it on the next prompt."
    StopSessions "stop.sessions" Should [Continues]
        "sessions do not share reminders, counters or notices"
        "People run several sessions at once."
        "Key every state file by `session_id`."
    StopBackground "stop.background" Must [Background]
        "the background review runs once, and neither holds nor continues the turn"
        "The user should not wait for it, nor pay for it twice."
        "Start the review without waiting for it, once a turn."
    ConfigDisabled "config.disabled" Must [Key(Enabled)]
        "`enabled: false` means no engine call and no hook output"
        "It is the user's off switch."
        "Test `enabled` first, on every event."
    ConfigKeys "config.keys" Must [Config]
        "each promised key has its effect, in each of the plugin's config places"
        "A setting that does nothing misleads the user."
        "Apply the key, or take it out of `config_keys` in `respire-conform.toml`."
    ConfigPrecedence "config.precedence" Must [ConfigPlaces]
        "the first promised config location wins"
        "The user's own file must beat the one that came with the plugin."
        "Read the places in the promised order, and stop at the first file."
    ConfigAsSaved "config.as-saved" Should [ConfigFile]
        "a config file with a BOM or CRLF reads the same"
        "Windows editors save files that way, and the settings are then silently ignored."
        "Strip a leading BOM before parsing; in Python, open the file as `utf-8-sig`."
    LogBounded "log.bounded" Should [Log]
        "`hook.log` gets a line an event, is cleared past 256 KB, and is not written with `log: false`"
        "The log is the only trace that a hook ran, and must not grow for ever."
        "Send every log line through one function that honours `log` and the size limit."
    PrivacyEngine "privacy.engine" Should [Host(Turns)]
        "a credential in a prompt does not reach the engine"
        "The engine keeps each query in its log, and syncs what is stored."
        "Screen the prompt first. Beware that `\\b` finds no boundary after a Chinese character, and that JSON puts a quote before the colon."
    PrivacyFiles "privacy.files" Should [Host(Turns)]
        "a credential in a prompt reaches no file that the plugin writes"
        "Logs get attached to bug reports."
        "Keep prompt text out of logs and state."
    ToolUnrelated "tool.unrelated" Must [Host(Turns)]
        "a tool call that has nothing to do with memory is never denied"
        "A guard that fails closed stops the agent from working at all."
        "Return at once for a command that does not run `rsrs`, before looking for the engine."
    McpServes "mcp.serves" Must [Mcp]
        "the MCP server starts as the host starts it, speaks only JSON-RPC on stdout, and recalls"
        "The model reads bodies and writes memories through it."
        "Rely only on the folder and variables that this host gives a server, and log to stderr."
    McpExits "mcp.exits" Should [Mcp]
        "closing stdin, or SIGTERM, ends the MCP server and its children"
        "One server would be left behind for every session."
        "Pass the end of stdin and signals on to `rsrs mcp`."
    McpInject "mcp.inject" Must [Mcp, Rsrs]
        "the MCP server injects instructions for `absent` and `stale` only, and never on MiniMax"
        "Injecting rewrites a file in the user's home."
        "Ask `inject --targets` first; the state of an up-to-date file is `fresh`."
    SessionProfile "session.profile" Must [Host(Turns), Profile]
        "the user's profile reaches the model at session start"
        "It is the one memory that bears on every prompt, and no search finds it."
        "Read `viking://~/memories/profile.md` at startup and on resume, and give it as context."
    CaptureComplete "capture.complete" Must [Host(Turns), Capture]
        "every turn reaches the engine, is committed, and survives an outage"
        "A turn that is lost or never committed never becomes a memory, and nobody is told."
        "Keep each message on disk until the server has answered `status: ok` for it, and then commit its session."
    CaptureOnce "capture.once" Must [Host(Turns), Capture]
        "no turn is stored twice, and injected context is not captured"
        "The server stores a message as often as it is sent, and a captured hit comes back as a new memory."
        "Keep a cursor for each session, and send only what the user and the model said."
    CaptureIsolation "capture.isolation" Must [Capture, ChatSettings]
        "what is said in one chat is recalled in another exactly as the isolation mode has it"
        "Strangers share a chat bot, and must not hear each other's memories."
        "Use each user's own key. The server ignores `X-OpenViking-User`, so the admin key puts every chat in one space."
    ToolRedirect "tool.redirect" Must [Redirect]
        "a direct read of `viking://` is turned to the MCP tools"
        "Hits name such URIs, and the host's file tools only answer that there is no such file."
        "Deny the call in the tool hook, and name the MCP tool to use in the reason."
    ToolsServe "tools.serve" Must [Host(OpenApi)]
        "each tool in the OpenAPI document reaches the engine, and failures come back as errors in JSON"
        "The model cannot explain a bare 500, and takes an empty success for having no memories."
        "Catch connection errors, timeouts and unreadable answers, and reply 502 or 504 with a JSON body."
}
