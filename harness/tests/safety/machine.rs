//! A simulated machine, made of namespaces. The tests that use it are ignored by default and run from `.ci/run`.

use std::path::Path;

use assert_cmd::Command;

/// Arguments: who to be, the best confinement that is allowed, shell code that sets the machine up, and the command.
const MACHINE: &str = r#"
set -e
who=$1 confinement=$2 setup=$3 no_landlock=$4; shift 4
eval "$setup"
if [ "$confinement" != namespaces ]; then
    echo 0 > /proc/sys/user/max_mnt_namespaces
    echo 0 > /proc/sys/user/max_net_namespaces
fi
if [ "$confinement" = none ]; then set -- python3 -Sc "$no_landlock" "$@"; fi
if [ "$who" = root ]; then "$@"; else unshare --map-user=1000 --map-group=1000 "$@"; fi
"#;
/// Runs a command for which `landlock_create_ruleset`, system call 444, does not exist.
const NO_LANDLOCK: &str = r#"
import ctypes, os, struct, sys
rules = [(0x20, 0, 0, 0), (0x15, 0, 1, 444), (6, 0, 0, 0x50000 | 38), (6, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
assert ctypes.CDLL(None).prctl(38, 1, 0, 0, 0) == 0
assert ctypes.CDLL(None).prctl(22, 2, struct.pack("HP", len(rules), ctypes.addressof(code)), 0, 0) == 0
os.execvp(sys.argv[1], sys.argv[1:])
"#;

pub const USERS: [&str; 2] = ["root", "user"];

/// A command to which the program and its arguments are to be added. `confinement` is `namespaces`, `landlock` or `none`.
pub fn machine(who: &str, confinement: &str, setup: &str, current: &Path) -> Command {
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--mount", "--net", "sh", "-c", MACHINE, "machine"]);
    command.args([who, confinement, setup, NO_LANDLOCK]).current_dir(current);
    command
}
