//! The grammar of the command line.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::host_choice::{HostChoice, HostChoiceParser, built_in_parser};
use super::schema::Schema;
use crate::host::{self, Host, HostFolderError};
use crate::model::{EngineKind, FaultKind, Run, State};
use crate::report::{DiffFormat, Format};
use crate::text::Language;

const EXIT_CODES: &str =
    "Exit codes: 0 conformant; 1 not conformant; 2 wrong usage or an unreadable file; 3 no verdict.";

/// Loads a Respire plugin as its host does, plays conversations against a fake engine,
/// and judges what the model saw and what the engine was asked.
#[derive(Parser)]
#[command(name = "respire-conform", version, args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, arg_required_else_help = true, after_help = EXIT_CODES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// The language of reports and explanations; JSON and JUnit are always English [default: from the locale]
    #[arg(long, global = true, value_name = "LANGUAGE", ignore_case = true, display_order = 900)]
    pub lang: Option<Language>,
    #[command(flatten)]
    pub target: TargetArgs,
    #[command(flatten)]
    pub suite: SuiteArgs,
    #[command(flatten)]
    pub edit_loop: LoopArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the rules, scenarios or hosts
    List {
        what: Listing,
        /// Also list the scenario files in this folder
        #[arg(long, value_name = "DIR")]
        scenarios: Vec<PathBuf>,
    },
    /// Say why a rule matters and how to fix a failure, or show what a scenario does
    Explain {
        #[arg(value_name = "RULE_OR_SCENARIO")]
        rule: String,
    },
    /// Play one prompt or one captured payload, and show everything that happened
    Try(TryArgs),
    /// Run the plugin once, and write a respire-conform.toml with its host and the promises that it keeps
    Init(InitArgs),
    /// List what broke, what was fixed and which messages changed; takes two folders, archives or JSON reports
    #[command(override_usage = "respire-conform diff [OPTIONS] OLD NEW")]
    Diff(DiffArgs),
    /// Record today's failures in respire-conform.toml, so that only new ones fail a run
    ///
    /// To record the failures of an earlier run, give its JSON report after the plugin, or in its place.
    Baseline(BaselineArgs),
    /// Show what the plugin tells the model in each situation, so that you can review and approve it
    Messages(MessagesArgs),
    /// Run a probe plugin through the real host and the emulation, and print each difference
    VerifyHost(VerifyArgs),
    /// Generate conversations until one breaks a rule, and shrink it to a scenario file
    Explore(ExploreArgs),
    /// Print a JSON Schema
    Schema { of: Schema },
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct TryArgs {
    #[command(flatten)]
    pub target: TargetArgs,
    /// What the user says; a whole turn is played
    #[arg(
        long,
        value_name = "TEXT",
        allow_hyphen_values = true,
        required_unless_present = "payload",
        conflicts_with = "payload"
    )]
    pub prompt: Option<String>,
    /// A hook's stdin as you captured it; only that event is fired
    #[arg(long, value_name = "FILE")]
    pub payload: Option<PathBuf>,
    /// The engine's state, such as empty, unregistered, signed-out, locked, read-only, off or missing [default: ready]
    #[arg(long, value_parser = as_in_a_file::<State>)]
    pub state: Option<State>,
    /// A fault of every engine call, such as hang, crash, junk or slow=2000; repeatable
    #[arg(long = "fault", value_name = "FAULT", value_parser = as_in_a_file::<FaultKind>)]
    pub faults: Vec<FaultKind>,
    /// A memory in the engine; repeatable [default: one that matches the prompt]
    #[arg(long = "memory", value_name = "TITLE")]
    pub memories: Vec<String>,
}

#[derive(Args)]
pub struct ExploreArgs {
    #[command(flatten)]
    pub target: TargetArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    /// How long to search and shrink
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..))]
    pub budget: u64,
    /// Stop after this many conversations, so that a seed does the same on any machine
    #[arg(long, value_name = "N")]
    pub conversations: Option<NonZeroUsize>,
    /// Let the engine hang too, which leaves time for far fewer conversations
    #[arg(long)]
    pub hangs: bool,
    /// Where to write the scenario files; none is overwritten
    #[arg(long, value_name = "DIR", default_value = "explored")]
    pub out: PathBuf,
    /// Judge only these rules, by id or glob; repeatable
    #[arg(long, value_name = "PATTERN")]
    pub only: Vec<String>,
    /// Leave out these rules, by id or glob; repeatable
    #[arg(long, value_name = "PATTERN")]
    pub skip: Vec<String>,
}

#[derive(Args)]
pub struct BaselineArgs {
    #[command(flatten)]
    pub target: TargetArgs,
    #[command(flatten)]
    pub suite: SuiteArgs,
    /// Let this rule or scenario stay undetermined; repeatable
    #[arg(long, value_name = "ID", requires = "reason")]
    pub accept: Vec<String>,
    /// Why it cannot be tested; printed on every run
    #[arg(long, value_name = "TEXT", requires = "accept")]
    pub reason: Option<String>,
}

#[derive(Args)]
pub struct InitArgs {
    #[command(flatten)]
    pub target: TargetArgs,
    /// Also write .github/workflows/respire-conform.yml in the plugin's repository
    #[arg(long)]
    pub workflow: bool,
}

#[derive(Args)]
pub struct DiffArgs {
    #[command(flatten)]
    pub target: TargetArgs,
    #[command(flatten)]
    pub suite: SuiteArgs,
    /// Text for a terminal, or Markdown for a pull request
    #[arg(long, value_enum, default_value_t = DiffFormat::Text)]
    pub format: DiffFormat,
}

#[derive(Args)]
pub struct MessagesArgs {
    #[command(flatten)]
    pub target: TargetArgs,
    /// Save the messages in respire-messages.toml; from then on, a change fails the run
    #[arg(long)]
    pub approve: bool,
    /// Also show the situations of the scenario files in this folder; repeatable
    #[arg(long, value_name = "DIR")]
    pub scenarios: Vec<PathBuf>,
}

#[derive(Args)]
pub struct VerifyArgs {
    /// The host to verify
    #[arg(long, value_parser = built_in_parser())]
    pub host: &'static dyn Host,
    /// The real host's program [default: the one on PATH]
    #[arg(long, value_name = "FILE")]
    pub host_program: Option<PathBuf>,
    /// Write what the real host did into DIR/<host>, as in harness/recordings
    #[arg(long, value_name = "DIR")]
    pub record: Option<PathBuf>,
    /// Run only the cases whose name starts with this text; repeatable
    #[arg(long, value_name = "START", conflicts_with = "explore")]
    pub only: Vec<String>,
    /// Compare generated cases, and not the built-in ones; --record then adds those that do not agree
    #[arg(long)]
    pub explore: bool,
    /// The seed of the generated cases; the last line prints the one that was used [default: random]
    #[arg(long, requires = "explore")]
    pub seed: Option<u64>,
    /// How many cases to generate [default: 100]
    #[arg(long, value_name = "N", requires = "explore", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    pub cases: Option<u32>,
    /// Also record the generated cases that agree
    #[arg(long, requires = "explore", requires = "record")]
    pub record_all: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Listing {
    Rules,
    Scenarios,
    Hosts,
}

/// Which plugin, on which host.
#[derive(Args, Clone)]
pub struct TargetArgs {
    /// The plugin: a folder, an `npm pack` tarball or a zip
    #[arg(value_name = "PLUGIN", required_unless_present = "reference")]
    pub plugins: Vec<PathBuf>,
    /// The host to judge it for: an id, or a folder with a host.toml [default: `host` in its config, or the only one that fits the folder]
    #[arg(long, value_parser = HostChoiceParser)]
    pub host: Option<HostChoice>,
    /// The plugin's engine [default: the one that its code calls]
    #[arg(long, value_enum, conflicts_with = "reference")]
    pub engine: Option<EngineKind>,
    /// The interpreter that stands for `python3`, such as one in a virtual environment [default: the one on PATH]
    #[arg(long, value_name = "FILE")]
    pub python: Option<PathBuf>,
    /// Judge the built-in reference plugin
    #[arg(long, requires = "host")]
    pub reference: bool,
    /// Play the scenarios through the real host, with a mock model
    #[arg(long)]
    pub live: bool,
    /// The real host's program [default: the one on PATH]
    #[arg(long, value_name = "FILE")]
    pub host_program: Option<PathBuf>,
    /// Play even where nothing can keep the plugin away from your real engine and its memories
    #[arg(long)]
    pub allow_unconfined: bool,
    /// Read promises and baseline from this file, not from the plugin's respire-conform.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// The seed for the random ids and titles in the engine; a report prints the one that it used [default: random]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many scenarios may need a core at once; waiting ones do not count [default: the number of cores]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

/// Which scenarios and rules.
#[derive(Args, Default)]
pub struct SuiteArgs {
    /// Run only these rules or scenarios, by id or glob; repeatable
    #[arg(long, value_name = "PATTERN")]
    pub only: Vec<String>,
    /// Leave out these rules or scenarios, by id or glob; repeatable
    #[arg(long, value_name = "PATTERN")]
    pub skip: Vec<String>,
    /// Also play the scenario files in this folder; repeatable
    #[arg(long, value_name = "DIR")]
    pub scenarios: Vec<PathBuf>,
    /// Keep the sandbox of each failed scenario, with scripts that replay its hooks
    #[arg(long)]
    pub keep: bool,
}

/// How to rerun while you edit the plugin.
#[derive(Args, Default)]
pub struct LoopArgs {
    /// Stop at the first failure
    #[arg(long)]
    pub fail_fast: bool,
    /// Play only the scenarios that failed in this plugin's last run, with that run's seed
    #[arg(long, conflicts_with_all = ["reference", "watch"])]
    pub failed: bool,
    /// Run again whenever the plugin changes, with the last failures first; Ctrl-C ends it
    #[arg(long, conflicts_with = "reference")]
    pub watch: bool,
}

/// How to report the findings.
#[derive(Args)]
pub struct OutputArgs {
    /// Fail on a broken SHOULD too
    #[arg(long)]
    pub strict: bool,
    /// The report on stdout
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// Also write a report to a file; repeatable
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = report_target)]
    pub reports: Vec<(Format, PathBuf)>,
}

impl TargetArgs {
    /// Returns the host that `--host` names, if it is given.
    pub fn named_host(&self) -> Result<Option<&'static dyn Host>, HostFolderError> {
        self.host.as_ref().map(HostChoice::host).transpose()
    }

    /// Returns the folder that `--host` names, if it names one.
    pub fn host_folder(&self) -> Option<&Path> {
        match self.host.as_ref()? {
            HostChoice::BuiltIn(_) => None,
            HostChoice::Folder(path) => Some(path),
        }
    }

    /// Chooses the host as `run` had it. A report cannot name a host's folder, because such a folder is code.
    pub fn take_host_of(&mut self, run: &Run) {
        self.host = self.host.take().or(host::by_id(&run.host).map(HostChoice::BuiltIn));
        self.live = run.live.is_some();
    }
}

impl OutputArgs {
    pub fn formats(&self) -> impl Iterator<Item = Format> {
        self.reports.iter().map(|(format, _)| *format).chain([self.format])
    }
}

/// Parses a name, or `name=number`, as scenario files write it.
fn as_in_a_file<T: serde::de::DeserializeOwned>(value: &str) -> Result<T, Box<dyn std::error::Error + Send + Sync>> {
    Ok(serde_json::from_value(match value.split_once('=') {
        Some((name, number)) => serde_json::json!({name: number.parse::<u64>()?}),
        None => value.into(),
    })?)
}

fn report_target(value: &str) -> Result<(Format, PathBuf), String> {
    let formats: Vec<String> = Format::value_variants()
        .iter()
        .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()))
        .collect();
    let expected = || format!("expected FORMAT=FILE, where FORMAT is one of {}", formats.join(", "));
    let (format, file) = value.split_once('=').filter(|(_, file)| !file.is_empty()).ok_or_else(expected)?;
    Ok((Format::from_str(format, false).map_err(|_| expected())?, file.into()))
}
