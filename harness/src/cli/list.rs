//! `list rules`, `list scenarios` and `list hosts`.

use std::path::PathBuf;

use super::args::Listing;
use super::error::{CliError, Exit};
use super::{check, output};
use crate::host;
use crate::model::Rule;
use crate::report::table;
use crate::text::translate;
use crate::tr;

pub fn list(what: Listing, folders: &[PathBuf]) -> Result<Exit, CliError> {
    let rows: Vec<Vec<String>> = match what {
        Listing::Rules => Rule::ALL
            .iter()
            .map(|rule| vec![rule.to_string(), translate(rule.usual_level().label()), translate(rule.holds_when())])
            .collect(),
        Listing::Scenarios => {
            check::scenarios(folders)?.into_iter().map(|file| vec![file.id, translate(&file.scenario.title)]).collect()
        }
        Listing::Hosts => host::ALL
            .iter()
            .map(|host| host.info())
            .map(|info| {
                vec![
                    info.id.to_owned(),
                    info.name.to_owned(),
                    tr!("known from {source}", source = translate(&info.summary().known_from())),
                ]
            })
            .collect(),
    };
    output::print(&table(&rows))?;
    Ok(Exit::Success)
}
