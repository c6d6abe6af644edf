//! The rows of `fixtures/good_plugin/variants.toml`: other correct designs of the good plugin, and faulty variants.

use std::collections::BTreeMap;

use respire_conform::model::{Rule, Verdict};
use serde::Deserialize;

use super::good_plugin::{Edit, Package, hosts};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    designs: BTreeMap<String, Vec<Edit>>,
    #[serde(rename = "sound")]
    good: Vec<GoodDesign>,
    variant: Vec<Variant>,
}

/// The good plugin, built in other correct ways.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GoodDesign {
    pub designs: Vec<String>,
    pub host: String,
    /// The scenarios that are about these designs.
    pub only: Vec<String>,
    #[serde(skip)]
    edits: Vec<Edit>,
}

/// The good plugin with one fault.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    pub fault: String,
    pub caught: ExpectedFinding,
    /// A part of the finding's message that shows that it is about this fault. A row that passes has none.
    pub reason: Option<String>,
    /// Where the report names the fault. Only a row that fails or warns has this.
    pub cause: Option<ExpectedCause>,
    design: Option<String>,
    #[serde(default)]
    openviking: bool,
    #[serde(default)]
    pub bun: bool,
    #[serde(default)]
    pub old_python: bool,
    #[serde(default)]
    edits: Vec<Edit>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExpectedFinding {
    pub host: String,
    pub scenario: String,
    pub rule: Rule,
    pub verdict: Verdict,
}

/// The parts of a report that name a variant's fault. The head of `variants.toml` explains them.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExpectedCause {
    #[serde(default)]
    reason: bool,
    pub evidence: Option<String>,
    pub advice: Option<String>,
    pub symptom: Option<String>,
}

impl ExpectedCause {
    pub fn is_named(&self) -> bool {
        self.reason || self.evidence.is_some() || self.advice.is_some()
    }
}

fn table() -> Table {
    toml::from_str(include_str!("../fixtures/good_plugin/variants.toml")).unwrap()
}

pub fn good_designs() -> Vec<GoodDesign> {
    let mut table = table();
    for row in &mut table.good {
        for name in &row.designs {
            row.edits.extend_from_slice(&table.designs[name]);
        }
    }
    table.good
}

/// The good plugin for Kimi, in the design that also works on Windows.
pub fn portable_plugin() -> Package {
    Package::for_host("kimi").with_edits(&table().designs["portable"])
}

pub fn variants() -> Vec<Variant> {
    let mut table = table();
    for variant in &mut table.variant {
        if let Some(name) = &variant.design {
            variant.edits.splice(..0, table.designs[name].iter().cloned());
        }
    }
    table.variant
}

impl GoodDesign {
    pub fn package(&self) -> Package {
        Package::for_host(&self.host).with_edits(&self.edits)
    }
}

impl Variant {
    pub fn package_for(&self, host: &str) -> Package {
        let package = if self.openviking { Package::for_openviking(host) } else { Package::for_host(host) };
        package.with_edits(&self.edits)
    }

    /// Whether the fault is in the scripts that every command-hook host runs.
    pub fn is_portable(&self) -> bool {
        let in_scripts = !self.edits.is_empty() && self.edits.iter().all(|edit| edit.file.starts_with("scripts/"));
        in_scripts && !self.openviking && hosts().contains(&self.caught.host)
    }
}
