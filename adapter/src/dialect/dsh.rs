//! The DSH dialect. A patch file names the package, and options are in camel case.

use serde_json::{Value, json};

use super::Host;
use super::shim::{Shim, camel_case, javascript};
use crate::package::{File, NAME, Platforms};

pub const HOST: Host =
    Host { name: "dsh", hooks: Some(Shim { option_name }.hooks()), files, promises, ..Host::DEFAULT };

fn option_name(key: &str) -> String {
    camel_case(if key == "rsrs" { "rsrs_path" } else { key })
}

fn promises() -> Value {
    json!({"config_places": ["options"]})
}

fn files(_: &Platforms) -> Vec<File> {
    let manifest = json!({"exports": {".": "./index.js", "./package.json": "./package.json"}, "dsh": {"bundle": {"patch": "./cordis.patch.yml"}}});
    let mut files = javascript("index.js", include_str!("../../shims/dsh.js"), manifest);
    let patch = format!("- insert:\n    - id: respire-memory\n      name: {NAME}\n      config: {{}}\n");
    files.push(File::new("cordis.patch.yml", patch));
    files
}
