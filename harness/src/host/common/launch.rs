//! Functions that build the command line and environment of hooks and MCP servers.

use std::collections::BTreeMap;
use std::path::Path;

use crate::host::{InstalledPlugin, Launch};
use crate::model::Server;

pub type Variables = BTreeMap<String, String>;

/// Returns a variable for each name with each prefix, such as `ZCODE_PLUGIN_ROOT` and `CLAUDE_PLUGIN_ROOT`.
pub fn prefixed(prefixes: &[&str], values: &[(&str, String)]) -> Variables {
    let mut variables = Variables::new();
    for prefix in prefixes {
        for (name, value) in values {
            variables.insert(format!("{prefix}{name}"), value.clone());
        }
    }
    variables
}

/// Returns the variables for the plugin's root, its data folder and the project folder.
pub fn path_variables(prefixes: &[&str], installed: &InstalledPlugin) -> Variables {
    prefixed(
        prefixes,
        &[
            ("PLUGIN_ROOT", installed.root_text()),
            ("PLUGIN_DATA", installed.data_text()),
            ("PROJECT_DIR", installed.project_text()),
        ],
    )
}

/// Replaces `${NAME}` as text, in one pass. Other names stay as they are.
pub fn substitute(text: &str, variables: &Variables) -> String {
    let mut pieces = text.split("${");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once('}').and_then(|(name, rest)| Some((variables.get(name)?, rest))) {
            Some((value, rest)) => result.extend([value, rest]),
            None => result.extend(["${", piece]),
        }
    }
    result
}

/// Returns the process `shell -c command`, with the host's environment and the variables in `added`.
pub fn in_shell(shell: &str, command: String, cwd: &Path, installed: &InstalledPlugin, added: Variables) -> Launch {
    with_host_env(vec![shell.to_owned(), "-c".to_owned(), command], cwd, installed, added)
}

pub fn with_host_env(argv: Vec<String>, cwd: &Path, installed: &InstalledPlugin, added: Variables) -> Launch {
    Launch { argv, cwd: cwd.to_owned(), env: installed.env.clone().into_iter().chain(added).collect() }
}

/// Returns the process of an MCP server. `expand` replaces placeholders in the declaration. A `./` command and a
/// relative `cwd` start from the plugin's root.
pub fn server(
    server: &Server,
    installed: &InstalledPlugin,
    default_cwd: &Path,
    expand: impl Fn(&str) -> String,
) -> Launch {
    let command = match server.command.strip_prefix("./") {
        Some(relative) => installed.root.join(relative).display().to_string(),
        None => expand(&server.command),
    };
    let argv = [command].into_iter().chain(server.args.iter().map(|arg| expand(arg))).collect();
    let cwd = server.cwd.as_ref().map_or(default_cwd.to_owned(), |cwd| installed.root.join(expand(cwd)));
    with_host_env(argv, &cwd, installed, server.env.iter().map(|(name, value)| (name.clone(), expand(value))).collect())
}

/// Returns the process of an MCP server, for hosts that provide `variables` both as placeholders and in the environment.
pub fn server_with_variables(
    declared: &Server,
    installed: &InstalledPlugin,
    default_cwd: &Path,
    variables: Variables,
) -> Launch {
    let mut launch = server(declared, installed, default_cwd, |text| substitute(text, &variables));
    launch.env.extend(variables);
    launch
}
