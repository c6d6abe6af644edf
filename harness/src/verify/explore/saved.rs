//! The recordings of generated cases. Each is one line of `recordings/<host>/explored.jsonl`.

use std::fs;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::os::write_file;
use crate::verify::parse;

pub const EXPLORED_FILE: &str = "explored.jsonl";

/// A generated case, and what the real host did with it.
#[derive(Serialize, Deserialize)]
pub struct SavedCase<Input, Real> {
    /// The oddities of the case. They are only for the reader.
    pub oddities: Value,
    pub input: Input,
    pub real: Real,
}

/// Adds a case to the recordings in `folder`. It replaces an earlier recording of the same input.
pub fn add_saved<Input: Serialize, Real: Serialize>(folder: &Path, case: &SavedCase<Input, Real>) -> io::Result<()> {
    let file = folder.join(EXPLORED_FILE);
    let mut lines = if file.exists() { parse(&fs::read_to_string(&file)?)? } else { Vec::new() };
    let line = serde_json::to_value(case)?;
    match lines.iter_mut().find(|earlier| earlier["input"] == line["input"]) {
        Some(earlier) => *earlier = line,
        None => lines.push(line),
    }
    write_file(&file, &lines.iter().map(|line| format!("{line}\n")).collect::<String>())
}
