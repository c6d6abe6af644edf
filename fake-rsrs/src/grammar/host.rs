//! The commands that manage the machine: accounts, settings, models, instruction files and the Runtime.

use clap::{Arg, Command, value_parser};

use super::parts::*;

pub const COMMANDS: &str = "inject agent-config config classify-config doctor update-check web plugin model runtime \
    restart keygen register login logout session account space migrate secret keys-export super-reset fivekeys";
const PROCESSORS: [&str; 3] = ["cpu", "gpu", "npu"];

pub fn with_arguments(command: Command) -> Command {
    match command.get_name() {
        "inject" => command.args(switches("targets remove")).args([
            option("id"),
            switch("tui").conflicts_with_all(["targets", "id", "preview", "expected"]),
            switch("all").conflicts_with_all(["id", "preview", "expected"]),
            switch("preview").conflicts_with("targets"),
            option("expected").conflicts_with_all(["targets", "preview"]),
        ]),
        "agent-config" => command.arg(option("set")),
        "config" => command
            .args(options("data-dir addr"))
            .args(["autosync", "cure-auto"].map(|name| choice(name, ["true", "false"])))
            .args(counts("rpc-parallelism")),
        "classify-config" => command
            .arg(choice("backend", ["jev", "ds"]))
            .args(options("api-base model"))
            .args(switches("set key-stdin")),
        "doctor" => command.args(switches("remote check-update fix")),
        "update-check" => command.args(switches("force clear")),
        "web" => command.arg(switch("no-open")),
        "plugin" => command
            .subcommand_required(true)
            .subcommands([Command::new("list"), Command::new("test").args([positional("EVENT"), option("payload")])]),
        "model" => model(command),
        "runtime" => runtime(command),
        "restart" => command.arg(option("timeout").value_parser(value_parser!(u64).range(1..=300))),
        _ => account(command),
    }
}

fn account(command: Command) -> Command {
    match command.get_name() {
        "keygen" => command.args([option("pass"), switch("force")]),
        "register" => command.args(options("addr user pass super")),
        "login" => command
            .args(options("addr user super dashboard"))
            .arg(option("pass").requires("interactive").conflicts_with("oauth"))
            .args(switches("interactive oauth no-open migrate-local")),
        "logout" => command.arg(switch("full")),
        "session" => command
            .subcommand_required(true)
            .subcommands([Command::new("list"), Command::new("revoke").arg(positional("ID"))]),
        "account" => command.args([positional("ACTION"), Arg::new("NAME"), switch("yes")]),
        "space" => command
            .args([positional("ACTION"), Arg::new("NAME")])
            .args(options("note code session"))
            .args(switches("readonly all yes")),
        "migrate" => command
            .args([option("source").requires("account").conflicts_with("vault"), option("account").requires("source")])
            .arg(switch("vault"))
            .args(options("addr user pass super secret-key new-super").map(|arg| arg.requires("vault"))),
        "secret" => command.arg(switch("reveal")),
        "keys-export" => command.arg(option("out")),
        "super-reset" => command.arg(option("super")),
        "fivekeys" => command
            .args(options("addr user secret super"))
            .args(required_options("pass kdf-salt wrapped-urk urk-nonce")),
        _ => command,
    }
}

fn model(command: Command) -> Command {
    let processor = || Arg::new("ENGINE").value_parser(PROCESSORS);
    command
        .subcommand_required(true)
        .subcommands(actions("catalog progress resume reset-cpu install-engines"))
        .subcommands([
            Command::new("configure").arg(positional("FILE")),
            Command::new("switch")
                .args([positional("MODEL"), choice("engine", PROCESSORS)])
                .args(options("backend variant")),
            Command::new("install")
                .visible_alias("install-m3")
                .args(options("mirror model"))
                .arg(choice("for-engine", PROCESSORS)),
            Command::new("install-granite").args([choice("model", ["311m", "97m"]), option("mirror")]),
            Command::new("activate").arg(positional("MODEL").value_parser(["m3"])),
            Command::new("engine").args([processor(), option("model")]),
            Command::new("load").arg(processor().required(true)).args(required_options("model")),
            Command::new("probe").args(options("model text")),
            Command::new("uninstall").visible_alias("uninstall-m3"),
        ])
}

fn runtime(command: Command) -> Command {
    let channel = || choice("channel", ["stable", "dev"]);
    let about_operation = |name: &'static str| Command::new(name).args(required_options("operation-id"));
    command.subcommand_required(true).subcommands(actions("start stop restart status unlock list clean")).subcommands([
        Command::new("run").args(options("managed installation-root")).arg(switch("supervised-child")),
        Command::new("operation").args([positional("ID"), switch("follow")]),
        Command::new("result").args(required_options("context")),
        Command::new("core-config-result").args(required_options("context source-profile")),
        about_operation("auth-result").arg(switch("force")),
        about_operation("key-result")
            .args([option("source-profile"), switch("verify-custody").requires("source-profile")]),
        about_operation("key-rollback").arg(switch("confirm")),
        about_operation("account-result").args(required_options("source-profile")).arg(switch("register")),
        about_operation("account-rollback").args(required_options("source-profile")).args(switches("register confirm")),
        Command::new("autostart").subcommand_required(true).subcommands([
            Command::new("enable").arg(switch("now")),
            Command::new("disable").arg(switch("stop")),
            Command::new("remove").arg(switch("stop")),
            Command::new("status"),
        ]),
        Command::new("install")
            .args(options("file mirror"))
            .args([option("version").conflicts_with("channel"), channel().conflicts_with("file")]),
        Command::new("update").arg(channel()),
        Command::new("supervise").args(required_options("data-dir")),
    ])
}
