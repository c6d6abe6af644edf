//! Causes in what shells, Python and Node write when a program fails.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::{Diagnosis, HookRun};
use crate::text::{clip, pattern};

/// A kind of error that keeps a script from running at all.
struct StartError {
    /// What a shell or an interpreter writes. The first group that matches is the `{name}` in `cause`.
    sign: &'static str,
    cause: &'static str,
    fix: &'static str,
}

/// The more specific signs come first.
const START_ERRORS: [StartError; 8] = [
    StartError {
        sign: r"(?:\\r|\^M|\r)['’]?: (?:No such file|bad interpreter|(?:command )?not found)|Illegal option -\r",
        cause: "The script did not run, because it has Windows line ends (CRLF).",
        fix: "Save it with LF line ends, and add `* text=auto eol=lf` to `.gitattributes`.",
    },
    StartError {
        sign: r"(?m)sh: (?:(?:line )?\d+: )?(?:exec: )?(?:[^:\n]*/)?([^/:\n]+): Permission denied|([^/:\n]+): Permission denied \(os error",
        cause: "The script never ran, because `{name}` is not executable.",
        fix: "Run `chmod +x` and `git update-index --chmod=+x` on it, or put its interpreter first in the command.",
    },
    StartError {
        sign: r"(?m)No module named '([^']+)'|Cannot find (?:package|module) '([^'./][^']*)'",
        cause: "The code imports `{name}`, which is neither in the plugin nor installed.",
        fix: "Ship that module or package inside the plugin, or do without it. The host does not install it.",
    },
    StartError {
        sign: r"(?:can't open file|Cannot find module) '(?:[^']*/)?([^'/]+)'|sh: \d+: cannot open (?:.*/)?([^/:]+): No such",
        cause: "The file `{name}` is not at the path that the command or an import names.",
        fix: "Ship that file, or correct the path. In a command, start at the root variable, in double quotes.",
    },
    StartError {
        sign: r"(?m)env: ['‘]?([^'’:\n]+)['’]?: No such file|([^\s:]+): bad interpreter",
        cause: "The script never ran, because its interpreter `{name}` is not installed.",
        fix: "Start the script with `#!/usr/bin/env python3` or `#!/usr/bin/env node`.",
    },
    StartError {
        sign: r"(?m)/([^/:\n]+): (?:not found$|cannot execute: required file|No such file or directory \(os error)",
        cause: "The script never ran, because the system found no `{name}`, or no interpreter for its `#!` line.",
        fix: "Check the path in the command, and put it in double quotes. Then check that the `#!` line names an \
              installed program and does not end with CRLF.",
    },
    StartError {
        sign: r"(?m)(?:\d|sh|exec): ([^\s/:]+): (?:command )?not found$|^([^\s/:]+): No such file or directory \(os error",
        cause: "The program `{name}` is not installed.",
        fix: "Start the hook with `python3` or `node`, and use no program that a user may lack.",
    },
    StartError {
        sign: r"([^/:\n]+): Exec format error",
        cause: "The script never ran, because `{name}` does not start with a `#!` line.",
        fix: "Make `#!` the first two bytes of the file, with no byte order mark before them.",
    },
];
/// Parts of the paths that are not the plugin's own code.
const FOREIGN_PATHS: [&str; 5] = ["/lib/python", "site-packages", "node_modules", "node:", "<"];
const KEPT_CHARACTERS: usize = 400;

static SIGNS: LazyLock<Vec<Regex>> = LazyLock::new(|| START_ERRORS.iter().map(|error| pattern(error.sign)).collect());
static ERROR_LINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^(?:[\w.]*(?:Error|Exception|Expired|\.error)\b(?: \[\w+\])?(?:[:(].*)?|\S+: (?:.*: )?(?:error|[Ss]yntax error).*)$",
    )
});
static MISSING_PROGRAM: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\d|sh): [^\s/:]+: (?:command )?not found\s*$"));
static NAMED_ERROR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b[A-Z]\w*(?:Error|Exception)\b.*|\bError: .*"));
static PYTHON_FRAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"File "([^"]+)", line (\d+)"#));
static NODE_FRAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)(?:^|\(|at (?:async )?)((?:file://)?/[^\n()]+?\.[cm]?[jt]s):(\d+)"));

/// Returns a hook's error output. For a command such as `a || b`, it leaves out the complaints about missing programs,
/// unless all of them are missing.
pub fn of(hook: &HookRun) -> String {
    let (missing, rest): (Vec<&str>, Vec<&str>) =
        hook.output.stderr.split_inclusive('\n').partition(|line| MISSING_PROGRAM.is_match(line));
    if missing.len() <= hook.command.matches("||").count() { rest.concat() } else { hook.output.stderr.clone() }
}

/// Explains the error output of a program that has failed. `advice` is for an error of no special kind.
pub fn diagnose(text: &str, advice: &str) -> Option<Diagnosis> {
    if let Some(diagnosis) = start_error(text) {
        return Some(diagnosis);
    }
    let error = error_line(text)?;
    let Some(place) = own_place(text) else {
        return Some(Diagnosis::new(format!("The program stopped with `{error}`."), advice));
    };
    if is_syntax_error(text, &error) {
        let cause = format!("The code cannot be loaded, because {place} has a syntax error: `{error}`.");
        return Some(Diagnosis::new(cause, "Correct that line. No `try` in the same file can catch this error."));
    }
    Some(Diagnosis::new(format!("The code at {place} raised `{error}`."), advice))
}

/// Explains the error output or the log of a hook that exited with 0, if it names an error.
pub fn caught(text: &str, advice: &str) -> Option<Diagnosis> {
    if let Some(diagnosis) = start_error(text) {
        return Some(diagnosis);
    }
    let error = error_line(text)
        .or_else(|| Some(clip(NAMED_ERROR.find(text)?.as_str().trim_end_matches("\"}"), KEPT_CHARACTERS)))?;
    let cause = match own_place(text) {
        Some(place) => format!("The hook exited with 0, but reported `{error}` from {place}."),
        None => format!("The hook exited with 0, but reported `{error}`."),
    };
    Some(Diagnosis::new(cause, format!("Find what raises that error. If it is expected here: {advice}")))
}

fn start_error(text: &str) -> Option<Diagnosis> {
    // If the plugin's code has run, a program that a shell missed before is not the cause.
    let lines = text.split_inclusive('\n');
    let code_ran = own_place(text).is_some();
    let text: &str = &lines.filter(|line| !code_ran || !MISSING_PROGRAM.is_match(line)).collect::<String>();
    for (error, sign) in START_ERRORS.iter().zip(SIGNS.iter()) {
        let Some(groups) = sign.captures(text) else { continue };
        let name = groups.iter().skip(1).flatten().next().map_or("", |name| name.as_str());
        let mut cause = error.cause.replace("{name}", &clip(name, KEPT_CHARACTERS));
        if let Some(place) = own_place(text) {
            cause.push_str(&format!(" The error comes from {place}."));
        }
        return Some(Diagnosis::new(cause, error.fix));
    }
    None
}

/// Returns the line that names the error. Python writes it last, and Node writes it before the stack.
fn error_line(text: &str) -> Option<String> {
    let mut lines = ERROR_LINE.find_iter(text);
    let line = if PYTHON_FRAME.is_match(text) { lines.last() } else { lines.next() };
    Some(clip(line?.as_str().trim(), KEPT_CHARACTERS))
}

/// Returns `file:line` of the innermost frame in the plugin's own code.
fn own_place(text: &str) -> Option<String> {
    let mut frames: Vec<_> = PYTHON_FRAME.captures_iter(text).collect();
    frames.reverse();
    frames.extend(NODE_FRAME.captures_iter(text));
    let frame = frames.iter().find(|frame| !FOREIGN_PATHS.iter().any(|part| frame[1].contains(part)))?;
    Some(format!("{}:{}", frame[1].rsplit('/').next()?, &frame[2]))
}

/// Whether the source cannot be parsed. Node also calls bad JSON a `SyntaxError`.
fn is_syntax_error(text: &str, error: &str) -> bool {
    ["SyntaxError", "IndentationError", "TabError"].iter().any(|name| error.starts_with(name))
        && !text.contains("at JSON.parse")
}

#[cfg(test)]
mod tests {
    use super::{caught, diagnose, of};
    use crate::model::{Event, HookRun};

    #[test]
    fn each_kind_of_error_output_is_named() {
        let python = "Traceback (most recent call last):\n  File \"/p/hook.py\", line 9, in <module>\n  File \
                      \"/p/read.py\", line 4, in read\n  File \"/usr/lib/python3.11/json/decoder.py\", line 355, in \
                      raw_decode\njson.decoder.JSONDecodeError: Expecting value\nbye\n";
        let node = "<anonymous_script>:1\n\nSyntaxError: Unexpected end of JSON input\n    at JSON.parse \
                    (<anonymous>)\n    at read (file:///p/a b/hook.mjs:12:7)\n    at file:///p/a b/hook.mjs:30:1\n\n\
                    Node.js v24.0.0\n";
        let cases = [
            (python, "read.py:4 raised `json.decoder.JSONDecodeError: Expecting value`"),
            (node, "hook.mjs:12 raised `SyntaxError: Unexpected end of JSON input`"),
            ("file:///p/hook.mjs:3\nlet = ;\n\nSyntaxError: Unexpected token ';'\n", "hook.mjs:3 has a syntax error"),
            ("/bin/sh: 1: exec: /p/run.sh: Permission denied\n", "`run.sh` is not executable"),
            ("/usr/bin/env: 'node\\r': No such file or directory\n", "CRLF"),
            ("bash: /p/hook.py: /usr/bin/python3^M: bad interpreter: No such file or directory\n", "CRLF"),
            ("/usr/bin/env: 'python2': No such file or directory\n", "interpreter `python2`"),
            ("/bin/sh: 1: /p/hook.py: not found\n", "no `hook.py`, or no interpreter"),
            ("bash: line 1: uv: command not found\n", "`uv` is not installed"),
            ("Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'zod' imported from /p/a.mjs\n", "imports `zod`"),
            ("Error: Cannot find module '/p/lib/a.js'\n", "The file `a.js`"),
            ("PermissionError: [Errno 13] Permission denied: '/p/log'\n", "stopped with `PermissionError"),
        ];
        for (text, expected) in cases {
            let cause = diagnose(text, "").unwrap().cause;
            assert!(cause.contains(expected), "{cause}");
        }
    }

    #[test]
    fn a_missing_program_is_no_cause_if_its_fallback_ran() {
        let mut hook = HookRun::begun(Event::Prompt, "pwsh a.ps1 || python3 a.py".to_owned(), 0, 0);
        hook.output.stderr = "/bin/sh: 1: pwsh: not found\n".to_owned();
        assert_eq!(caught(&of(&hook), ""), None);
        hook.output.stderr.push_str("/bin/sh: 1: python3: not found\n");
        assert!(diagnose(&of(&hook), "").unwrap().cause.contains("is not installed"));
    }

    #[test]
    fn ordinary_logging_names_no_error() {
        assert_eq!(caught("recall: 0 hits, no error\nengine not found\nconfig: not found\n", ""), None);
    }
}
