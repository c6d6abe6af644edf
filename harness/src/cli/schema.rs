//! JSON Schemas of the files that users write and read, generated from their types.

use schemars::generate::SchemaSettings;

use crate::host::Description;
use crate::model::Run;
use crate::plugin::Settings;
use crate::scenario::Scenario;

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Schema {
    /// The JSON report of one plugin
    Report,
    /// A scenario file
    Scenario,
    /// respire-conform.toml
    Config,
    /// The host.toml of a host that you describe
    Host,
}

impl Schema {
    pub fn render(self) -> String {
        // Draft 7 is what TOML editors understand.
        let read = SchemaSettings::draft07();
        let written = SchemaSettings::draft07().for_serialize();
        let schema = match self {
            Self::Report => written.into_generator().into_root_schema_for::<Run>(),
            Self::Scenario => read.into_generator().into_root_schema_for::<Scenario>(),
            Self::Config => read.into_generator().into_root_schema_for::<Settings>(),
            Self::Host => read.into_generator().into_root_schema_for::<Description>(),
        };
        format!("{:#}\n", schema.as_value())
    }
}
