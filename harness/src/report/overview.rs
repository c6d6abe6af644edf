//! The table that ends the text report on several plugins.

use super::layout::{Page, table};
use crate::model::{Run, Verdict};
use crate::text::clip;
use crate::tr;

const COUNTED: [Verdict; 4] = [Verdict::Fail, Verdict::Warn, Verdict::Known, Verdict::Undetermined];
const MAX_REASON_CHARACTERS: usize = 80;

/// Renders one row for each run, and one for each plugin in `unjudged`, which has its name and the reason.
pub fn render(runs: &[Run], unjudged: &[(String, String)]) -> String {
    let row = |plugin: &str, host: &str, counts: [String; 4], result: String| {
        [plugin.replace('\n', " "), host.to_owned()].into_iter().chain(counts).chain([result]).collect::<Vec<_>>()
    };
    let mut rows = vec![row(&tr!("plugin"), &tr!("host"), COUNTED.map(Verdict::label), tr!("result"))];
    for run in runs {
        let verdicts = run.verdicts();
        let counts = COUNTED.map(|verdict| verdicts.values().filter(|found| **found == verdict).count().to_string());
        rows.push(row(&run.plugin, &run.host, counts, run.conclusion_text()));
    }
    for (plugin, why) in unjudged {
        let why = clip(why.lines().next().unwrap_or_default(), MAX_REASON_CHARACTERS);
        rows.push(row(plugin, "", Default::default(), tr!("not judged: {why}", why = why)));
    }
    let mut page = Page::default();
    for line in table(&rows).lines() {
        page.line(&[(anstyle::Style::new(), line)]);
    }
    page.0
}
