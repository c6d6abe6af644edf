//! The list of hosts, and finding the one that a folder was made for.

use std::path::Path;

use super::{
    Host, astrbot, codex, dim, dsh, general, hermes, kimi, magpie, minimax, open_webui, openclaw, pi, qoder, workbuddy,
    zcode,
};

pub const ALL: &[&dyn Host] = &[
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
];

pub fn by_id(id: &str) -> Option<&'static dyn Host> {
    ALL.iter().copied().find(|host| host.facts().id == id)
}

/// The hosts that have a file of their own in `folder`.
pub fn detect(folder: &Path) -> Vec<&'static dyn Host> {
    ALL.iter().copied().filter(|host| host.fits(folder)).collect()
}
