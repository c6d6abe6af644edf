//! The value of `--host`: the id of a built-in host, or a folder that describes one.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::error::{ContextKind, ContextValue};

use crate::host::{self, DescribedHost, Host, HostFolder, HostFolderError};

#[derive(Clone)]
pub enum HostChoice {
    BuiltIn(&'static dyn Host),
    Folder(PathBuf),
}

impl HostChoice {
    /// Returns the host. A folder's `host.toml` is read each time, so that `--watch` sees a change in it.
    pub fn host(&self) -> Result<&'static dyn Host, HostFolderError> {
        match self {
            Self::BuiltIn(host) => Ok(*host),
            Self::Folder(path) => Ok(DescribedHost::read(HostFolder::named(path)?)?),
        }
    }
}

/// Parses the id of a built-in host.
pub fn built_in_parser() -> impl TypedValueParser<Value = &'static dyn Host> {
    PossibleValuesParser::new(host::ids()).try_map(|id| host::by_id(&id).ok_or("no such host"))
}

/// Parses an id or a folder. An id wins, so a folder of the same name needs a `./`.
#[derive(Clone)]
pub struct HostChoiceParser;

impl TypedValueParser for HostChoiceParser {
    type Value = HostChoice;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<HostChoice, clap::Error> {
        let looks_like_path = value.as_encoded_bytes().contains(&b'/') || Path::new(value).exists();
        match built_in_parser().parse_ref(command, arg, value) {
            Ok(host) => Ok(HostChoice::BuiltIn(host)),
            Err(_) if looks_like_path => Ok(HostChoice::Folder(value.into())),
            Err(mut error) => {
                let tip = "for another host, give the path of a folder with a `host.toml`";
                error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
                Err(error)
            }
        }
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(host::ids().into_iter().map(PossibleValue::new)))
    }
}
