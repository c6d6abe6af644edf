//! A bad and a good example for each rule. The examples themselves are in `examples.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Rule;

/// Two short pieces of code or configuration. One breaks a rule, and the other keeps it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Example {
    pub bad: String,
    pub good: String,
}

impl Example {
    pub fn of(rule: Rule) -> Option<Self> {
        toml::from_str::<BTreeMap<Rule, Self>>(include_str!("examples.toml")).ok()?.remove(&rule)
    }
}

#[cfg(test)]
mod tests {
    use super::{Example, Rule};

    #[test]
    fn every_rule_has_two_different_examples() {
        for rule in Rule::ALL {
            let example = Example::of(*rule).unwrap_or_else(|| panic!("examples.toml is broken, or lacks {rule}"));
            assert!(!example.bad.is_empty() && !example.good.is_empty() && example.bad != example.good, "{rule}");
        }
    }
}
