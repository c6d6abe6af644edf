//! The commands that read and write single memories.

use clap::{Arg, ArgAction, ArgGroup, Command, value_parser};

use super::parts::*;

pub const COMMANDS: &str = "status prompt mcp recall remember candidates diary diary-search diary-fragment list show \
    chain tree history retitle update attach demote promote forget restore purge root-create taxonomy review run-log \
    query-log memory-revision capabilities passport";

pub fn with_arguments(command: Command) -> Command {
    match command.get_name() {
        "show" | "forget" | "restore" | "purge" | "promote" => command.arg(positional("ID")),
        "recall" => command
            .args([positional("QUERY"), count("limit", "20"), float("render-min-score")])
            .args(switches("titles no-related trace"))
            .arg(switch("brief").conflicts_with("titles"))
            .args([choice("mode", ["fast", "quality"]), choice("intent", ["auto", "howto", "fact"])])
            .args(options("type project render-budget-base64")),
        "remember" => command
            .args([positional("CONTENT"), switch("force"), float("emotion")])
            .args(options("title importance parent type tags project computer merge-ids"))
            .arg(option("supersedes").conflicts_with("merge-ids"))
            .arg(option("see-also").action(ArgAction::Append).conflicts_with("merge-ids"))
            .args(metadata_flags()),
        "candidates" => command.arg(positional("CONTENT")),
        "diary" => command.arg(count("limit", "10")).args(options("contains date from to")),
        "diary-search" => command
            .args([positional("QUERY"), count("limit", "5"), count("max-chars", "4000")])
            .arg(choice("mode", ["lexical", "hybrid"])),
        "diary-fragment" => {
            command.args(["ID", "FRAGMENT"].map(positional)).args([count("neighbors", "0"), count("max-chars", "4000")])
        }
        "list" => command.args([count("limit", "20"), option("since")]).args(switches("since-resort metadata")),
        "chain" => command.args([positional("ID"), count("depth", "3")]),
        "tree" => command.args([switch("outline"), count("depth", "3")]).args(options("from material")),
        "history" => command.args([Arg::new("ID"), count("limit", "20")]),
        "retitle" => command.args([positional("ID"), option("title")]),
        "update" => {
            command.arg(positional("ID")).args(options("title content tags kind importance")).args(metadata_flags())
        }
        "attach" | "demote" => command.arg(positional("ID")).args(required_options("parent")),
        "root-create" => command.args([positional("TITLE"), option("content"), switch("yes")]),
        "taxonomy" => command.args([switch("list"), option("ensure")]),
        "review" => review(command),
        "run-log" => command.args([
            positional("ID"),
            option("note"),
            choice("status", ["ok", "fail", "confounded", "no_effect"]),
        ]),
        "query-log" => command.args([count("limit", "20"), switch("stats")]).subcommand(
            Command::new("mark")
                .args([positional("IDS"), option("query-log-id"), choice("source", ["human", "model", "task_outcome"])])
                .args(switches("good bad")),
        ),
        _ => command,
    }
}

fn review(command: Command) -> Command {
    let actions = ["due", "draft", "confirm", "revoke", "history", "review-at", "clear"];
    command
        .args([Arg::new("ID"), choice("clear", ["review_at"]), switch("draft").visible_aliases(["prepare", "check"])])
        .args(switches("due confirm revoke history"))
        .args(options("review-at reason input approval expected-memory-revision project device target-version"))
        .arg(option("limit").value_parser(value_parser!(u16).range(1..=200)))
        .group(ArgGroup::new("action").required(true).args(actions))
}
