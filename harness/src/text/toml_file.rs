//! Reading the TOML files that users write, with errors that point at a line.

use std::fmt;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::de::DeserializeOwned;

use crate::text;

/// The version of the scenario and config formats that this release writes and reads.
pub const FORMAT_VERSION: u32 = 1;
const MAX_BYTES: u64 = 1 << 20;

/// The text of a file, and its name for messages.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct TomlFile {
    pub name: String,
    pub text: String,
}

/// A mistake in a file, rendered with the line that holds it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FileError(String);

impl TomlFile {
    /// Reads a file that is optional. If it does not exist, its text is empty.
    pub fn read_or_empty(path: &Path) -> Result<Self, FileError> {
        if path.exists() {
            Self::read(path)
        } else {
            Ok(Self { name: path.display().to_string(), text: String::new() })
        }
    }

    pub fn read(path: &Path) -> Result<Self, FileError> {
        let name = path.display().to_string();
        let mut text = String::new();
        let read = std::fs::File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_string(&mut text));
        match read {
            Ok(bytes) if bytes as u64 > MAX_BYTES => Err(FileError(format!("{name} is over the limit of 1 MiB"))),
            Ok(_) => Ok(Self { name, text }),
            Err(cause) => Err(FileError(format!("cannot read {name}: {cause}"))),
        }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            version: Option<toml::Spanned<u32>>,
        }
        // The version is read first: a newer format's keys would otherwise be reported as misspellings.
        if let Some(version) = self.deserialize::<Versioned>()?.version
            && *version.get_ref() != FORMAT_VERSION
        {
            let problem = format!("this release reads format version {FORMAT_VERSION}; upgrade respire-conform");
            return Err(self.error(version.span(), problem));
        }
        self.deserialize()
    }

    fn deserialize<T: DeserializeOwned>(&self) -> Result<T, FileError> {
        toml::from_str(&self.text)
            .map_err(|error| self.error(error.span().unwrap_or(0..0), with_nearest(error.message())))
    }

    /// Makes an error that shows the line with the bytes `span`.
    pub fn error(&self, span: Range<usize>, problem: impl fmt::Display) -> FileError {
        let problem = text::inert(&problem.to_string());
        let snippet = Snippet::source(&self.text).path(&self.name).annotation(AnnotationKind::Primary.span(span));
        let report = [Level::ERROR.no_name().primary_title(problem).element(snippet)];
        FileError(Renderer::plain().render(&report))
    }

    /// Returns the number (from 1) and the text of the line that holds byte `offset`.
    pub fn line_at(&self, offset: usize) -> (usize, &str) {
        let index = self.text[..offset].matches('\n').count();
        (index + 1, self.text.lines().nth(index).unwrap_or_default())
    }
}

/// Adds the nearest valid name to serde's message "unknown field `x`, expected one of `a`, `b`".
pub fn with_nearest(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    let unknown = message.starts_with("unknown field") || message.starts_with("unknown variant");
    match (names.next(), message.split_once(", expected")) {
        (Some(wrong), Some((problem, expected))) if unknown => {
            let problem = problem.replace("unknown field", "unknown key").replace("unknown variant", "unknown name");
            format!("{problem}{} (expected{expected})", text::suggestion(wrong, names))
        }
        _ => message.to_owned(),
    }
}
