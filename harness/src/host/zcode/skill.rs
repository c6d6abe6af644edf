//! What ZCode demands of a skill. It reads front matter line by line, so that need not be valid YAML.

use crate::host::common::files;
use crate::host::common::skills::Document;

/// The longest description, in UTF-16 units.
const MAX_DESCRIPTION: usize = 1024;

/// Says why ZCode would not list this skill.
pub(super) fn check(document: &Document) -> Result<(), String> {
    files::require(document.name.is_some(), || "its front matter has no `name`".to_owned())?;
    let description = document.description.as_ref().ok_or("its front matter has no `description`")?;
    files::require(description.encode_utf16().count() <= MAX_DESCRIPTION, || {
        format!("its `description` is longer than {MAX_DESCRIPTION} characters")
    })
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::host::common::skills;

    fn is_listed(front_matter: &str) -> bool {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("SKILL.md"), format!("---\n{front_matter}\n---\nText")).unwrap();
        check(&skills::read(folder.path(), Path::new("SKILL.md")).unwrap()).is_ok()
    }

    #[test]
    fn a_skill_needs_a_name_and_a_short_description_but_no_valid_yaml() {
        assert!(is_listed("name: memory\ndescription: Recalls. Triggers: memory"));
        assert!(!is_listed("description: Recalls."));
        assert!(!is_listed(&format!("name: memory\ndescription: {}", "x".repeat(MAX_DESCRIPTION + 1))));
    }
}
