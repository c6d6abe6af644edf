//! One run of a command hook. It reads the payload, prints the reply and writes a line to the log.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use crate::config::Config;
use crate::deadline::read_until;
use crate::dialect::{Hook, Host};
use crate::event::Reply;
use crate::flow::{self, Context, Handled};
use crate::log;
use crate::os::Pipe;
use crate::places::Places;

/// The time limit for reading the payload. Hosts close stdin at once, but one that does not must not block the prompt.
const PAYLOAD_BUDGET: Duration = Duration::from_secs(3);

pub fn answer(host: &Host, hook: Hook, places: &Places) {
    let started = Instant::now();
    let Some(hooks) = &host.hooks else { return };
    let mut payload = Vec::new();
    read_until(&Pipe::new(io::stdin()), started + PAYLOAD_BUDGET, &mut payload, |_| false);

    let config = Config::load(places, hooks.options(&payload));
    let context = Context { config: &config, places, delivery: hooks.delivery, started };
    let handled = match hooks.decode(hook, &payload) {
        Ok(event) => flow::handle(&context, &event),
        Err(outcome) => Handled { reply: Reply::Nothing, outcome },
    };
    if let Some(output) = hooks.encode(hook, &handled.reply) {
        // A write error is ignored, because it means that the host has stopped reading.
        let mut stdout = io::stdout().lock();
        let _ = stdout.write_all(output.as_bytes()).and_then(|()| stdout.flush());
    }
    if config.log
        && let Some(folder) = &places.state
    {
        let _ = log::append(folder, hook.event_name(), handled.outcome, started.elapsed(), &config);
    }
}
