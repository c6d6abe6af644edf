//! Runs cases through the real host and the emulation, and says whether they agree.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::probe::{UUID, host_env, load, play, stage};
use super::{Case, Emulated, TurnResult, emulate, sandbox_in};
use crate::host::{Assume, Host, Unknowns};
use crate::model::Event;
use crate::play::real::LivePlayer;
use crate::play::real::live_host;
use crate::play::{PlayError, Player};
use crate::sandbox::Sandbox;
use crate::scenario::Start;

#[derive(Debug, Serialize, Deserialize)]
pub struct Comparison {
    pub real: Vec<TurnResult>,
    /// Under the harsh reading, and under the kind one too if there was a doubt.
    pub emulated: Vec<Emulated>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Agreement {
    Agrees,
    /// The emulation does not know, and the real host behaves as under this reading.
    Settles(Assume),
    Differs,
}

impl Comparison {
    pub fn agreement(&self) -> Agreement {
        match self.emulated.iter().map(|emulated| emulated.turns == self.real).collect::<Vec<_>>()[..] {
            [true] | [true, true] => Agreement::Agrees,
            [true, false] => Agreement::Settles(Assume::Worst),
            [false, true] => Agreement::Settles(Assume::Best),
            _ => Agreement::Differs,
        }
    }
}

/// Runs the built-in cases that have these names. A worker calls this, and sends the result back as JSON.
pub fn try_named_cases(
    host: &'static dyn Host,
    program: &Path,
    names: &[String],
    folders: (&Path, &Path),
) -> Result<serde_json::Value, PlayError> {
    let mut cases = live_host(host).map(super::cases).unwrap_or_default();
    cases.retain(|case| names.contains(&case.name));
    Ok(serde_json::json!(try_cases(host, program, &cases, folders)?))
}

/// `cases` have the same plugin, and share one process of the real host. Sandboxes are made under `top`.
pub fn try_cases(
    host: &'static dyn Host,
    program: &Path,
    cases: &[Case],
    (top, tools): (&Path, &Path),
) -> Result<Vec<Comparison>, PlayError> {
    let real = in_real_host(host, program, cases, &sandbox_in(top, "real", tools)?)?;
    let comparison = |(index, (case, real))| {
        let under =
            |assumption| emulate(host, case, assumption, &sandbox_in(top, &format!("{assumption:?}-{index}"), tools)?);
        let harsh = under(Assume::Worst)?;
        let kind = (!harsh.unknowns.is_empty()).then(|| under(Assume::Best)).transpose()?;
        Ok(Comparison { real, emulated: [harsh].into_iter().chain(kind).collect() })
    };
    cases.iter().zip(real).enumerate().map(comparison).collect()
}

fn in_real_host(
    host: &'static dyn Host,
    program: &Path,
    cases: &[Case],
    sandbox: &Sandbox,
) -> Result<Vec<Vec<TurnResult>>, PlayError> {
    let Some(first) = cases.first() else { return Ok(Vec::new()) };
    let folder = stage(host, first, sandbox)?;
    let plugin = load(host, &folder, &Unknowns::new(Assume::Best));
    let player = match LivePlayer::install(host, program, &plugin, &folder, sandbox) {
        Err(PlayError::Refused(_)) if first.plugin.is_some() => {
            return Ok(vec![vec![TurnResult { effect: "none".to_owned(), ..TurnResult::default() }]]);
        }
        installed => installed?,
    };
    let mut session = player.start(UUID, Start::Startup, host_env(player.installed()))?;
    // Where sessions are slow to open, the prompt cells are turns of one session, and so are the Stop cells.
    let (slow, mut previous) = (live_host(host).is_some_and(|live| live.one_session_a_process()), None);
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
