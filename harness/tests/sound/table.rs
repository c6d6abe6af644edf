//! Reads `variants.toml`.

use std::collections::BTreeMap;

use respire_conform::model::Rule;
use serde::Deserialize;

use super::{Edit, Package};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    designs: BTreeMap<String, Vec<Edit>>,
    sound: Vec<Sound>,
    variant: Vec<Variant>,
}

/// The plugin built in other correct ways, and the scenarios that are about those ways.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(dead_code, reason = "not every test binary asks")]
pub struct Sound {
    pub designs: Vec<String>,
    pub host: String,
    pub only: Vec<String>,
}

fn table() -> Table {
    toml::from_str(include_str!("variants.toml")).unwrap()
}

#[allow(dead_code, reason = "not every test binary asks")]
pub fn sound_designs() -> Vec<(Sound, Package)> {
    let Table { designs, sound, .. } = table();
    let mut packages = Vec::new();
    for row in sound {
        let package = Package::for_host(&row.host);
        for edit in row.designs.iter().flat_map(|name| &designs[name]) {
            package.edit(edit);
        }
        packages.push((row, package));
    }
    packages
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    pub fault: String,
    pub caught: Catch,
    design: Option<String>,
    #[serde(default)]
    openviking: bool,
    #[serde(default)]
    pub bun: bool,
    #[serde(default)]
    edits: Vec<Edit>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catch {
    pub host: String,
    pub scenario: String,
    pub rule: Rule,
    /// As the JSON report spells it.
    pub verdict: String,
}

pub fn variants() -> Vec<Variant> {
    let Table { designs, variant: mut variants, .. } = table();
    for variant in &mut variants {
        if let Some(design) = &variant.design {
            variant.edits.splice(..0, designs[design].iter().cloned());
        }
    }
    variants
}

impl Variant {
    pub fn package(&self) -> Package {
        self.package_for(&self.caught.host)
    }

    pub fn package_for(&self, host: &str) -> Package {
        let package = if self.openviking { Package::for_openviking(host) } else { Package::for_host(host) };
        self.edits.iter().for_each(|edit| package.edit(edit));
        package
    }

    /// Whether its fault is in the scripts that every command-hook host runs.
    #[allow(dead_code, reason = "only the live tests ask")]
    pub fn is_portable(&self) -> bool {
        let in_scripts = !self.edits.is_empty() && self.edits.iter().all(|edit| edit.file.starts_with("scripts/"));
        in_scripts && !self.openviking && super::hosts().contains(&self.caught.host)
    }
}
