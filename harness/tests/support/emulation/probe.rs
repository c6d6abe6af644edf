//! One hook that prints what it is told to, and the effect that this has on a turn.

use respire_conform::host::Assume;
use respire_conform::model::{Delivery, Event, Observed};
use respire_conform::verify::effect_of;
use serde_json::json;

use super::plugin::{Plugin, handler, merged};
use super::rig::{Rig, runs};

/// A hook with a given output and exit code.
#[derive(Debug, Clone)]
pub struct Probe {
    pub host: &'static str,
    pub event: Event,
    pub stdout: String,
    pub stderr: String,
    /// The exit code, or `None` for a hook that runs past its timeout.
    pub exit: Option<i64>,
}

/// What the host did with a [`Probe`].
pub struct Played {
    pub observed: Observed,
    pub in_doubt: bool,
    event: Event,
}

impl Probe {
    pub fn printing(host: &'static str, event: Event, stdout: impl ToString) -> Self {
        Self { host, event, stdout: stdout.to_string(), stderr: String::new(), exit: Some(0) }
    }

    pub fn play(&self, assumption: Assume) -> Played {
        let ending = self.exit.map_or("exec sleep 30".to_owned(), |code| format!("exit {code}"));
        let [stdout, stderr] = [&self.stdout, &self.stderr].map(|text| text.replace('\'', r"'\''"));
        let timeout = json!({"timeout": if self.exit.is_some() { 10 } else { 2 }});
        // The script uses only shell builtins, because there are hundreds of probes.
        let mut handlers = vec![(self.event, merged(handler(r#". "$TMPDIR/probe""#), &timeout))];
        if self.event != Event::Stop {
            handlers.push((Event::Stop, handler("true")));
        }
        let mut rig = Rig::under(assumption, Plugin::new(self.host, &handlers));
        std::fs::write(
            rig.installed.tmp.join("probe"),
            format!("printf %s '{stdout}'; printf %s '{stderr}' >&2; {ending}"),
        )
        .unwrap();
        let observed = rig.say_and_run("hello", "ls");
        assert!(!runs(&observed, self.event).is_empty(), "{self:?} did not run");
        Played { observed, in_doubt: !rig.unknowns().is_empty(), event: self.event }
    }
}

impl Played {
    /// The effect on the turn, as the recordings name it.
    pub fn effect(&self) -> &'static str {
        match &self.observed.prompt {
            Some(Delivery::Blocked(why)) if why == "the hook ended the turn" => "turn_ended",
            _ => effect_of(&self.observed),
        }
    }

    pub fn text(&self) -> Option<&str> {
        self.observed.seen.first().map(|seen| seen.text.as_str())
    }

    pub fn framed(&self) -> Option<&str> {
        self.observed.seen.first().map(|seen| seen.framed.as_str())
    }

    pub fn stop_calls(&self) -> usize {
        runs(&self.observed, Event::Stop).len()
    }

    pub fn misread(&self) -> Option<&str> {
        runs(&self.observed, self.event)[0].misread.as_deref()
    }
}
