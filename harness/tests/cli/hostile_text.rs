//! What a plugin prints stays text in every report.

use std::fs;

use crate::support::{Plugin, RECALLS};

const HOSTILE: &str = r#"
hostile() { printf '<script>alert(1)</script>]]>\033[2J\233\001\n::add-mask::x\n  ::stop-commands::y ##[error]z | [a](b) %%0A\n'; }
hostile; hostile >&2; hostile >> "$HOME/hook.log"; exit 2
"#;

#[test]
fn hostile_output_stays_text_in_every_format() {
    let plugin = Plugin::with_hook(HOSTILE);
    plugin.write(
        "respire-conform.toml",
        "[[baseline]]\nrule = 'hook.exit-zero'\nscenario = 'recall/keywords'\nreason = '<script>alert(2)</script>'\n",
    );
    let reports =
        ["json=json", "junit=junit", "github=github", "html=html"].into_iter().flat_map(|report| ["--report", report]);
    let summary = plugin.write_beside("summary", "earlier step\n");
    let mut command = plugin.conform(&["--only", "recall/keywords"]);
    let output = command
        .args(reports)
        .env("GITHUB_STEP_SUMMARY", summary)
        .env("CLICOLOR_FORCE", "1")
        .assert()
        .code(1)
        .get_output()
        .stdout
        .clone();
    let read = |name: &str| fs::read_to_string(plugin.scratch.path().join(name)).unwrap();

    let coloured = String::from_utf8(output).unwrap();
    assert!(coloured.contains("\u{1b}[1m") && coloured.contains("\\u{1b}[2J") && !coloured.contains("\u{1b}[2J"));
    let text = anstream::adapter::strip_str(&coloured).to_string();
    assert!(text.contains("::add-mask") && !text.lines().any(|line| line.trim_start().starts_with("::")), "{text}");
    for report in [&text, &read("json"), &read("junit"), &read("github"), &read("html"), &read("summary")] {
        assert!(report.contains("alert") && !report.contains(|c: char| c.is_control() && c != '\n'), "{report}");
    }
    assert!([&text, &read("json"), &read("github")].iter().all(|report| !report.contains("##[")));
    assert!(
        read("github")
            .lines()
            .all(|line| ["::error title=", "::notice title="].iter().any(|start| line.starts_with(start)))
    );
    assert!(read("github").contains("%250A") && !read("html").contains("<script"));
    assert!(read("summary").starts_with("earlier step\n## ") && read("summary").contains("\\<script\\>"));

    let xml = read("junit");
    let junit = roxmltree::Document::parse(&xml).unwrap();
    let failure = junit.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert!(failure.text().unwrap().contains("<script>alert(1)</script>]]>"));
}

#[test]
fn several_plugins_share_one_page_with_a_matrix() {
    let good = Plugin::with_hook(RECALLS);
    let bad = Plugin::with_hook("true");
    let output = good
        .conform(&["--only", "recall/keywords", "--format", "html", bad.folder.to_str().unwrap()])
        .assert()
        .code(1)
        .get_output()
        .stdout
        .clone();
    let page = String::from_utf8(output).unwrap();
    let row = page
        .split("<tr>")
        .find(|row| row.contains("<code>recall.reaches-model</code></th>"))
        .unwrap()
        .split("</tr>")
        .next()
        .unwrap();
    assert!(row.find("badge fail").unwrap() < row.find("badge pass").unwrap(), "{row}");
    assert!(
        page.contains("deploy pipeline builds with vite")
            && page.contains("class=\"timeline\"")
            && !page.contains("http://")
    );
}
