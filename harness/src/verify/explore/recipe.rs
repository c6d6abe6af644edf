//! A generated case for a host that can play turns: either a plugin, or the result of one hook.

use proptest::prelude::*;
use serde::{Deserialize, Serialize};

use super::oddity::{Oddity, events, plugins};
use super::outputs::{OutputPart, hook_result, outputs};
use super::plugin::plugin_files;
use super::search::Shrink;
use crate::model::Event;
use crate::play::real::ProbeLayout;
use crate::verify::table::{self, HookResult};
use crate::verify::{Case, Files};

/// The oddities that a case is made of. Shrinking removes some of them.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Recipe {
    Plugin(Vec<Oddity>),
    Output(Event, Vec<OutputPart>),
}

/// What a recipe gives. A recording holds this, so that it stays valid when the generator changes.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Input {
    Plugin(Files),
    Output(Event, HookResult),
}

pub fn recipes(layout: &ProbeLayout) -> BoxedStrategy<Recipe> {
    let output = events().prop_flat_map(|event| outputs(event).prop_map(move |parts| Recipe::Output(event, parts)));
    prop_oneof![3 => plugins(layout).prop_map(Recipe::Plugin), 2 => output].boxed()
}

/// Returns the indices of the recipes, in groups that can share one process of the real host.
pub fn batches(recipes: &[Recipe]) -> Vec<Vec<usize>> {
    let mut outputs = Vec::new();
    let mut batches = Vec::new();
    for (index, recipe) in recipes.iter().enumerate() {
        match recipe {
            Recipe::Plugin(_) => batches.push(vec![index]),
            Recipe::Output(event, _) => outputs.push((event.name(), index)),
        }
    }
    if !outputs.is_empty() {
        // Neighbours with the same event may also share a session.
        outputs.sort_unstable();
        batches.insert(0, outputs.into_iter().map(|(_, index)| index).collect());
    }
    batches
}

impl Recipe {
    pub fn input(&self, layout: &ProbeLayout) -> Input {
        match self {
            Self::Plugin(oddities) => Input::Plugin(plugin_files(layout, oddities)),
            Self::Output(event, parts) => Input::Output(*event, hook_result(*event, parts)),
        }
    }
}

impl Shrink for Recipe {
    fn simpler(&self) -> Vec<Self> {
        match self {
            Self::Plugin(oddities) => oddities.simpler().into_iter().map(Self::Plugin).collect(),
            Self::Output(event, parts) => {
                parts.simpler().into_iter().map(|parts| Self::Output(*event, parts)).collect()
            }
        }
    }

    fn includes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Plugin(own), Self::Plugin(others)) => own.includes(others),
            (Self::Output(event, own), Self::Output(other_event, others)) => {
                event == other_event && own.includes(others)
            }
            _ => false,
        }
    }
}

impl Input {
    pub fn case(&self) -> Case {
        match self {
            Self::Plugin(files) => Case { calls_tool: true, ..Case::with_plugin("a generated plugin", files.clone()) },
            Self::Output(event, result) => table::case(*event, result.clone()),
        }
    }
}
