//! Runs cases through the real host and the emulation, and says whether they agree.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::bench::{UUID, host_env, load, play, stage};
use super::{Case, Emulated, Sighting, emulate, sandbox_in};
use crate::host::{Doubts, Event, Host, Reading};
use crate::play::live::LivePlayer;
use crate::play::{PlayError, Player};
use crate::sandbox::Sandbox;
use crate::scenario::Start;

#[derive(Debug, Serialize, Deserialize)]
pub struct Trial {
    pub real: Vec<Sighting>,
    /// Under the harsh reading, and under the kind one too if there was a doubt.
    pub emulated: Vec<Emulated>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Agreement {
    Agrees,
    /// The emulation does not know, and the real host behaves as under this reading.
    Settles(Reading),
    Differs,
}

impl Trial {
    pub fn agreement(&self) -> Agreement {
        match self.emulated.iter().map(|emulated| emulated.turns == self.real).collect::<Vec<_>>()[..] {
            [true] | [true, true] => Agreement::Agrees,
            [true, false] => Agreement::Settles(Reading::Harsh),
            [false, true] => Agreement::Settles(Reading::Kind),
            _ => Agreement::Differs,
        }
    }
}

/// `cases` have the same plugin, and share one process of the real host. Sandboxes are made under `top`.
pub fn try_cases(
    host: &'static dyn Host,
    program: &Path,
    cases: &[Case],
    (top, tools): (&Path, &Path),
) -> Result<Vec<Trial>, PlayError> {
    let real = in_real_host(host, program, cases, &sandbox_in(top, "real", tools)?)?;
    let trial = |(index, (case, real))| {
        let under = |reading| emulate(host, case, reading, &sandbox_in(top, &format!("{reading:?}-{index}"), tools)?);
        let harsh = under(Reading::Harsh)?;
        let kind = (!harsh.doubts.is_empty()).then(|| under(Reading::Kind)).transpose()?;
        Ok(Trial { real, emulated: [harsh].into_iter().chain(kind).collect() })
    };
    cases.iter().zip(real).enumerate().map(trial).collect()
}

fn in_real_host(
    host: &'static dyn Host,
    program: &Path,
    cases: &[Case],
    sandbox: &Sandbox,
) -> Result<Vec<Vec<Sighting>>, PlayError> {
    let Some(first) = cases.first() else { return Ok(Vec::new()) };
    let folder = stage(host, first, sandbox)?;
    let plugin = load(host, &folder, &Doubts::new(Reading::Kind));
    let player = match LivePlayer::install(host, program, &plugin, &folder, sandbox) {
        Err(PlayError::Refused(_)) if first.plugin.is_some() => {
            return Ok(vec![vec![Sighting { effect: "none".to_owned(), ..Sighting::default() }]]);
        }
        installed => installed?,
    };
    let mut session = player.start(UUID, Start::Startup, host_env(player.site()))?;
    // Where sessions are slow to open, the prompt cells are turns of one session, and so are the Stop cells.
    let (slow, mut previous) = (host.live().is_some_and(|live| live.one_session_a_process()), None);
    let one = |case: &Case| {
        let column = case
            .cell
            .as_ref()
            .map(|(event, _)| *event)
            .filter(|event| slow && matches!(event, Event::Prompt | Event::Stop));
        if std::mem::replace(&mut previous, column) != column || column.is_none() {
            session.renew();
        }
        play(case, &player, &mut session).map_err(|cause| PlayError::Host(format!("{}: {cause}", case.name)))
    };
    cases.iter().map(one).collect()
}
