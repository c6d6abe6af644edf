//! `list rules`, `list scenarios` and `list hosts`.

use std::path::PathBuf;

use super::args::Listing;
use super::error::{CliError, Exit};
use super::{check, output};
use crate::host;
use crate::model::Rule;
use crate::report::table;

pub fn list(what: Listing, folders: &[PathBuf]) -> Result<Exit, CliError> {
    let rows: Vec<Vec<String>> = match what {
        Listing::Rules => Rule::ALL
            .iter()
            .map(|rule| vec![rule.to_string(), rule.usual_level().label().to_owned(), rule.holds_when().to_owned()])
            .collect(),
        Listing::Scenarios => {
            check::scenarios(folders)?.into_iter().map(|file| vec![file.id, file.scenario.title]).collect()
        }
        Listing::Hosts => host::ALL
            .iter()
            .map(|host| host.info())
            .map(|info| {
                vec![info.id.to_owned(), info.name.to_owned(), format!("known from {}", info.summary().known_from())]
            })
            .collect(),
    };
    output::print(&table(&rows))?;
    Ok(Exit::Success)
}
