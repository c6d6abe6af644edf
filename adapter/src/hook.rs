//! One run of a command hook: payload in, reply out, a line in the log.

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use crate::config::Config;
use crate::deadline::read_until;
use crate::dialect::{Hook, Host};
use crate::event::Reply;
use crate::flow::{self, Handled, Setting};
use crate::log;
use crate::places::Places;

/// Hosts close stdin at once; this only keeps one that does not from costing the user the prompt.
const PAYLOAD_BUDGET: Duration = Duration::from_secs(3);

pub fn answer(host: &Host, hook: Hook, places: &Places) {
    let started = Instant::now();
    let Some(hooks) = &host.hooks else { return };
    let mut payload = Vec::new();
    read_until(io::stdin().as_fd(), started + PAYLOAD_BUDGET, &mut payload, |_| false);

    let config = Config::load(places, hooks.options(&payload));
    let setting = Setting { config: &config, places, delivery: hooks.delivery, started };
    let handled = match hooks.decode(hook, &payload) {
        Ok(event) => flow::handle(&setting, &event),
        Err(outcome) => Handled { reply: Reply::Nothing, outcome },
    };
    if let Some(output) = hooks.encode(hook, &handled.reply) {
        // A host that has stopped listening cannot be told so.
        let mut stdout = io::stdout().lock();
        let _ = stdout.write_all(output.as_bytes()).and_then(|()| stdout.flush());
    }
    if let (true, Some(folder)) = (config.log, &places.state) {
        let _ = log::append(folder, hook.event_name(), handled.outcome, started.elapsed(), &config);
    }
}
