//! The hosts. Each has one module, which holds its hook dialect and the files of its package.

mod antigravity;
mod astrbot;
mod codex;
mod dim;
mod dsh;
mod general;
mod hermes;
mod hooks;
mod host;
mod kimi;
mod magpie;
mod minimax;
mod openclaw;
mod pi;
mod qoder;
mod shim;
mod workbuddy;
mod zcode;

pub use hooks::{Hook, Hooks};
pub use host::Host;

pub const HOSTS: &[Host] = &[
    kimi::HOST,
    minimax::HOST,
    zcode::HOST,
    dim::HOST,
    qoder::HOST,
    workbuddy::HOST,
    codex::HOST,
    antigravity::HOST,
    pi::HOST,
    dsh::HOST,
    openclaw::HOST,
    hermes::HOST,
    magpie::HOST,
    astrbot::HOST,
    general::HOST,
];
