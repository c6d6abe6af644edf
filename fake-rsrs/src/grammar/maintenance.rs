//! The commands that work on the whole library: tidying, import and export, snapshots and sync.

use clap::Command;

use super::parts::*;

pub const COMMANDS: &str = "resort split defrag classify tree-deepen tree-cure tree-float audit witness bench reembed \
    repack import export backup retitle-many extract share share-import book-material portrait-material grant \
    metadata snapshot sync sync-conflicts sync-resolve sync-history sync-restore sync-reset";

pub fn with_arguments(command: Command) -> Command {
    match command.get_name() {
        "resort" => command.args(switches("go status reset")).arg(option("spec")).args(counts("threshold")),
        "split" => command.args([positional("ID"), switch("go"), option("spec")]),
        "defrag" => command.arg(float("min")).args(counts("top")),
        "classify" => command
            .args(counts("limit max-chars samples batch tree-depth min-kids segments rounds"))
            .args(switches("all dry-run tree causal auto plan"))
            .args(options("root save backend out api-base model"))
            .args([float("min-confidence"), option("ds").num_args(0..=1).default_missing_value("")]),
        "tree-deepen" => command.args(options("root titles")).args(switches("go auto")).arg(float("min")),
        "tree-cure" => command.args(counts("top")).args(options("id parent")).args([switch("auto"), float("min")]),
        "tree-float" => command.args([switch("go"), integer("min")]),
        "witness" => command.arg(switch("verify")),
        "bench" => command.subcommand_required(true).subcommands([
            Command::new("run")
                .args([positional("FILE"), switch("verbose")])
                .args(counts("topk"))
                .args(options("save baseline")),
            Command::new("mine").args(required_options("out")).args(counts("limit")).arg(switch("strict")),
        ]),
        "import" | "export" | "backup" | "retitle-many" => command.arg(positional("FILE")),
        "extract" => command
            .args(switches("targets dry-run include-subagents force"))
            .arg(switch("tui").conflicts_with_all(["targets", "id", "all", "dry-run"]))
            .arg(switch("all").conflicts_with("id"))
            .args(options("id since cwd model session kind importance parent"))
            .args(counts("limit")),
        "share" => command.args(options("root out")).arg(switch("raw")),
        "share-import" => command.arg(positional("FILE")).args(options("parent title")).args(switches("go force")),
        "book-material" => command.arg(positional("ROOT")),
        "portrait-material" => command.args(counts("limit")),
        "grant" => command.subcommand_required(true).subcommands([
            Command::new("create").args(required_options("root label")),
            Command::new("list"),
            Command::new("revoke").arg(positional("ID")),
        ]),
        "metadata" => command.subcommand_required(true).subcommands(actions("status disable")).subcommand(
            Command::new("enable")
                .args([choice("mode", ["isolated", "controlled_writers"]), option("deployment-review")]),
        ),
        "snapshot" => command.subcommand_required(true).subcommands([
            Command::new("create").arg(option("note")),
            Command::new("list"),
            Command::new("restore").args([positional("ID"), switch("confirm")]),
            Command::new("recover").arg(switch("confirm")),
            Command::new("resume-sync").args(required_options("reviewed-revision")),
        ]),
        "sync-conflicts" => command.arg(option("id")).args(switches("all refresh")),
        "sync-resolve" => command
            .args(required_options("epoch"))
            .args(["rev", "head-rev"].map(|name| integer(name).required(true)))
            .args([choice("action", ["keep-current", "take-incoming", "merge"]).required(true), option("content")]),
        "sync-history" => command.args([option("id"), switch("remote")]),
        "sync-restore" => command.args([
            option("op-id").conflicts_with_all(["rev", "epoch"]),
            integer("rev").requires("epoch"),
            option("epoch").requires("rev"),
        ]),
        _ => command,
    }
}
