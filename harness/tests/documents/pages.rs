//! Reading the pages of the manual, and comparing their generated parts with the code.

use std::fs;
use std::path::{Path, PathBuf};

use snapbox::assert::Action;
use snapbox::data::DataFormat;
use snapbox::{Assert, Data};

/// A fenced block of code in a page.
pub struct CodeBlock {
    pub language: String,
    /// The file that the block shows. It follows the language, as in `js index.js`.
    pub file: Option<String>,
    pub text: String,
}

/// The absolute form of a path in the repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

pub fn read(path: &str) -> String {
    fs::read_to_string(project(path)).unwrap_or_else(|cause| panic!("cannot read {path}: {cause}"))
}

/// The path of a host's page.
pub fn host_page(id: &str) -> String {
    format!("docs/hosts/{id}.md")
}

pub fn code_blocks(path: &str) -> Vec<CodeBlock> {
    let mut blocks = Vec::new();
    for fenced in read(path).split("\n```").skip(1).step_by(2) {
        let (label, text) = fenced.split_once('\n').unwrap();
        let mut words = label.split_whitespace().map(str::to_owned);
        let language = words.next().unwrap_or_default();
        blocks.push(CodeBlock { language, file: words.next(), text: format!("{text}\n") });
    }
    blocks
}

/// Fails with a diff unless the file holds `fresh`. With `UPDATE_DOCS` set, it writes the file instead.
pub fn assert_current(path: &str, fresh: &str) {
    let action = if std::env::var_os("UPDATE_DOCS").is_some() { Action::Overwrite } else { Action::Verify };
    let saved = Data::read_from(&project(path), Some(DataFormat::Text)).raw();
    if let Err(difference) = Assert::new().action(action).try_eq(Some(&"generated"), Data::text(fresh), saved) {
        panic!("{path} is out of date. Run this test with UPDATE_DOCS=1.\n{difference}");
    }
}

/// Does the same for the part of a page between `<!-- generated: NAME -->` and `<!-- end generated -->`.
pub fn assert_section(path: &str, name: &str, fresh: &str) {
    let page = read(path);
    let start = format!("<!-- generated: {name} -->\n");
    let (before, rest) = page.split_once(&start).unwrap_or_else(|| panic!("{path} lacks the line {start}"));
    let end = rest.find("<!-- end generated -->").unwrap();
    assert_current(path, &format!("{before}{start}{fresh}{}", &rest[end..]));
}

pub fn fenced(language: &str, text: &str) -> String {
    format!("```{language}\n{text}\n```\n\n")
}
