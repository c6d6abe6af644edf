//! What the user sees while scenarios are played: a progress bar, and one line for each new kind of finding.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::io::Write;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::named_plugin::NamedPlugin;
use crate::model::Finding;
use crate::report::{Format, live_line};
use crate::run::{PluginUnderTest, Progress};
use crate::text::inert;
use crate::tr;

pub struct ProgressView<'a> {
    bar: ProgressBar,
    findings: Option<LiveFindings<'a>>,
}

/// Prints findings before the report does.
pub struct LiveFindings<'a> {
    targets: &'a [NamedPlugin],
    /// The format on stdout. Only the text report shares its stream with these lines.
    format: Format,
    /// The plugin's position with the cause, or else the rule, of each line so far.
    shown: RefCell<BTreeSet<(usize, String)>>,
}

impl<'a> ProgressView<'a> {
    pub fn new(findings: Option<LiveFindings<'a>>) -> Self {
        let style = ProgressStyle::with_template("{prefix} {bar:30} {pos}/{len} {elapsed} {wide_msg}");
        Self { bar: ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())), findings }
    }

    pub fn show(&self, progress: Progress) {
        match progress {
            Progress::Planned(count) => self.restart(tr!("playing"), count),
            Progress::Confirming(count) => self.restart(tr!("confirming"), count),
            Progress::Finished(id) => {
                self.bar.set_message(inert(id));
                self.bar.inc(1);
            }
            Progress::Found(under_test, finding) => {
                // After the last scenario, the report itself comes at once.
                if let Some(findings) = self.findings.as_ref().filter(|_| Some(self.bar.position()) < self.bar.length())
                {
                    self.bar.suspend(|| findings.show(under_test, finding));
                }
            }
        }
    }

    fn restart(&self, what: String, scenarios: usize) {
        self.bar.set_prefix(what);
        self.bar.set_length(scenarios as u64);
        self.bar.set_position(0);
        self.bar.enable_steady_tick(Duration::from_millis(500));
    }
}

impl Drop for ProgressView<'_> {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

impl<'a> LiveFindings<'a> {
    pub fn new(targets: &'a [NamedPlugin], format: Format) -> Self {
        Self { targets, format, shown: RefCell::default() }
    }

    fn show(&self, under_test: &PluginUnderTest, finding: &Finding) {
        let Some(index) = self.targets.iter().position(|target| std::ptr::eq(&target.under_test, under_test)) else {
            return;
        };
        let cause = finding.cause.as_ref().and_then(|cause| cause.key.clone());
        if !self.shown.borrow_mut().insert((index, cause.unwrap_or(finding.rule.to_string()))) {
            return;
        }
        let line = live_line((self.targets.len() > 1).then_some(&self.targets[index].name), finding);
        // If the stream is closed, writing the report will say so.
        let _ = match self.format {
            Format::Text => anstream::stdout().write_all(line.as_bytes()),
            _ => anstream::stderr().write_all(line.as_bytes()),
        };
    }
}
