//! Measures the speed targets side by side: `cargo bench`. `cargo bench -- steady` repeats a run under load.
//!
//! Further arguments are plugin folders: their prompt hooks are timed too, and the first is the one that `steady` runs.

mod calls;
mod edit_loop;
mod measure;
// The module is public because the benchmark uses only a part of it.
#[path = "../../tests/support/good_plugin.rs"]
pub mod good_plugin;
mod steady;
mod suite;

use std::path::PathBuf;

fn main() {
    let (modes, plugins): (Vec<String>, Vec<String>) = std::env::args()
        .skip(1)
        .filter(|arg| arg != "--bench")
        .partition(|arg| ["suite", "scale", "calls", "loop", "earlier", "steady"].contains(&arg.as_str()));
    let plugins: Vec<PathBuf> = plugins.into_iter().map(PathBuf::from).collect();
    let wanted = |mode: &str| {
        modes.iter().any(|given| given == mode) || (modes.is_empty() && !["steady", "earlier"].contains(&mode))
    };
    println!("{} cores", measure::cores());
    if wanted("calls") {
        calls::measure(&plugins);
    }
    if wanted("loop") {
        edit_loop::waits();
    }
    if wanted("earlier") {
        let program = std::env::var_os("EARLIER_PROGRAM").expect("set EARLIER_PROGRAM to an earlier build");
        edit_loop::against_an_earlier_build(program.as_ref(), &plugins);
    }
    if wanted("suite") {
        suite::against_its_floor(&plugins);
    }
    if wanted("scale") {
        suite::ten_times_the_scenarios();
    }
    if wanted("steady") {
        steady::repeat_under_load(plugins.first());
    }
}
