//! The list of hosts, and the detection of the host that a folder was made for.

use std::path::Path;

use super::{
    Host, astrbot, codex, described, dim, dsh, general, hermes, kimi, magpie, minimax, open_webui, openclaw, pi, qoder,
    workbuddy, zcode,
};

pub static ALL: &[&dyn Host] = &[
    &kimi::Kimi,
    &minimax::MiniMax,
    &zcode::ZCode,
    &dim::Dim,
    &qoder::Qoder,
    &workbuddy::WorkBuddy,
    &codex::Codex,
    &pi::Pi,
    &dsh::Dsh,
    &openclaw::OpenClaw,
    &hermes::Hermes,
    &magpie::Magpie,
    &general::General,
    &astrbot::AstrBot,
    &open_webui::OpenWebUi,
    &described::ANTIGRAVITY,
];

/// Coding agents that the harness does not emulate, but that a plugin could start for a background review.
const OTHER_AGENTS: &[&str] = &["claude", "gemini", "opencode", "cursor-agent", "copilot", "qwen", "aider"];

/// Returns the commands that start a real coding agent. No sandbox has them on its PATH.
pub fn agent_programs() -> Vec<&'static str> {
    let mut programs = OTHER_AGENTS.to_vec();
    for host in ALL {
        programs.extend(host.info().programs);
    }
    programs
}

pub fn ids() -> Vec<&'static str> {
    ALL.iter().map(|host| host.info().id).collect()
}

pub fn by_id(id: &str) -> Option<&'static dyn Host> {
    ALL.iter().copied().find(|host| host.info().id == id)
}

/// Returns the hosts that `folder` seems to be made for.
pub fn detect(folder: &Path) -> Vec<&'static dyn Host> {
    let mut hosts: Vec<&dyn Host> = ALL.iter().copied().filter(|host| host.fits(folder)).collect();
    // The files of a described host have common names, so another host's own manifest says more.
    if hosts.iter().any(|host| host.described().is_none()) {
        hosts.retain(|host| host.described().is_none());
    }
    hosts
}
