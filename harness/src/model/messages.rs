//! What a plugin tells the model in each situation, and what its author has approved.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The name of the file of approved messages. It is in the same folder as the config file.
pub const MESSAGES_FILE: &str = "respire-messages.toml";

/// What the model was told in one situation. Facts, ids, paths and times are replaced by placeholders.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Message {
    pub situation: String,
    /// The text. It is empty if the plugin said nothing.
    pub text: String,
}

/// One entry of the file of approved messages.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ApprovedMessage {
    pub host: String,
    pub situation: String,
    pub text: String,
    /// The wording changes by itself, so it is not compared.
    #[serde(default)]
    pub varies: bool,
}
